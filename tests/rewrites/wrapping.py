"""Rewrites that add syntax which changes nothing: type parameters, and lambdas around callbacks."""

import ast

from rewrites.project import DEFINITIONS, FUNCTIONS, insert

_TYPE_PARAMETERS = ("[Tq]", "[Tq: (int, str), *Tqs]", "[Tq: dict[str, int], **Pq]")
_SCHEDULERS = {
    # By the last name of the call: the callback's position, which is the last, and its keyword.
    "Timer": (1, "function"),
    "Thread": (None, "target"),
    "LoopingCall": (0, None),
    "after": (1, None),
    "after_idle": (0, None),
    "callLater": (1, None),
    "call_at": (1, None),
    "call_later": (1, None),
    "call_soon": (0, None),
    "call_soon_threadsafe": (0, None),
    "do": (0, None),
    "run_in_executor": (1, None),
    "singleShot": (1, None),
    "submit": (0, None),
    "timeout_add": (1, None),
    "to_thread": (0, None),
}


def type_parameters(module, random):
    """`def tick[T](self)` and `class Poller[T]`. Enums and generic classes cannot have them."""
    edits = []
    for definition in module.find(*DEFINITIONS):
        bases = " ".join(ast.unparse(base) for base in getattr(definition, "bases", []))
        if not any(word in bases for word in ("Enum", "Flag", "Generic[", "Protocol[")):
            edits.append(insert(module.name_of(definition).end, random.choice(_TYPE_PARAMETERS)))
    return module.edited(edits)


def _last_name(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def _scheduled(call):
    """The callback that a library call will run with no arguments, or None."""
    if _last_name(call.func) not in _SCHEDULERS:
        return None
    position, keyword = _SCHEDULERS[_last_name(call.func)]
    keywords = {argument.arg: argument.value for argument in call.keywords}
    if keywords.keys() - {keyword, "daemon", "name", "interval"} - {None} or None in keywords:
        return None
    if position is not None and len(call.args) == position + 1:
        return call.args[position]
    return keywords.get(keyword)


def _passed_to_wrapper(call, function):
    """The arguments that a function of the project only calls, or schedules, with no arguments."""
    calls = [node for node in ast.walk(function) if isinstance(node, ast.Call)]
    run = {inner.func for inner in calls if not inner.args and not inner.keywords}
    run.update(_scheduled(inner) for inner in calls)
    for parameter, argument in zip(function.args.args, call.args, strict=False):
        uses = {node for node in ast.walk(function) if getattr(node, "id", None) == parameter.arg}
        if uses and uses <= run:
            yield argument


def lambdas(project, random):
    """`Timer(5, tick)` becomes `Timer(5, lambda: tick())`."""
    functions = {}
    for function in project.find(*FUNCTIONS):
        functions.setdefault(function.name, []).append(function)
    # A lambda looks its callback up later, so the name must keep its value.
    reassigned = {
        _last_name(node) for node in project.find(ast.Name, ast.Attribute) if type(node.ctx) is ast.Store
    }

    def can_wrap(callback):
        is_method = isinstance(callback, ast.Attribute) and _last_name(callback.value) == "self"
        if not (is_method or isinstance(callback, ast.Name)) or _last_name(callback) in reassigned:
            return False
        # A callback that lacks an argument would turn into a faulty call, which is another finding.
        return all(
            len(function.args.args) - len(function.args.defaults) <= is_method
            and all(function.args.kw_defaults)
            for function in functions.get(_last_name(callback), [])
        )

    def edits(module):
        for call in module.find(ast.Call):
            own = functions.get(_last_name(call.func), [])
            if not own:
                callbacks = [_scheduled(call)]
            elif len(own) == 1 and isinstance(call.func, ast.Name) and not own[0].decorator_list:
                callbacks = _passed_to_wrapper(call, own[0])
            else:
                continue
            for callback in filter(can_wrap, callbacks):
                yield module.replace(callback, f"lambda: {ast.unparse(callback)}()")

    return project.edited(edits)
