"""What catches an error: handlers, context managers, decorators and wrappers, and what they do with it."""

from collections.abc import Iterable, Iterator

import libcst as cst

from hostlint.analysis.handlers import Catcher, Handler, catchers, catches, caught_by
from hostlint.analysis.timers.operations import is_error
from hostlint.analysis.timers.spelling import spellings
from hostlint.flow.scheduling import timer_of
from hostlint.resolve.calls import function_behind, parameter_for, uses_of
from hostlint.resolve.classes import decorator_names, find_method
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.names import names_of
from hostlint.resolve.scopes import Class, Function, function_of
from hostlint.resolve.values import Instance, Method
from hostlint.source.syntax import call_of, is_name, last_name, receiving_call, statements
from hostlint.source.tree import ancestors, contains, descendants, find, parent

_LOGGING = ("log", "print", "warn", "traceback", "debug", "stderr", "capture_", "echo")
_LEVELS = ("exception", "error", "critical", "info", "str", "repr", "type", "format", "exc_info")


def is_broad(catcher: Catcher) -> bool:
    """Whether it catches `Exception`. A context manager other than `suppress` is a guard only if it does."""
    return (isinstance(catcher, cst.WithItem) and not _is_suppress(catcher)) or catches(catcher, "Exception")


def handler_around(node: cst.CSTNode) -> Handler | None:
    """The nearest `except` clause in whose body a node stands."""
    return next((above for above, _ in ancestors(node) if isinstance(above, Handler)), None)


def is_idle(handler: Handler | None) -> bool:
    """Whether a handler is for a wait that brought nothing, which is no failure."""
    return handler is not None and last_name(handler.type).endswith(("Empty", "TimeoutError"))


def expects_errors(node: cst.CSTNode) -> bool:
    """Whether a handler around a node names a kind of error, rather than a cancellation or an interrupt."""
    names = (name for one in catchers(node) if not is_broad(one) for name in caught_by(one))
    return any(is_error(name) for name in names)


def _is_suppress(item: cst.WithItem) -> bool:
    return type(item.item) is cst.Call and "contextlib.suppress" in names_of(item.item.func)


def raises_again(catcher: Catcher) -> bool:
    return not isinstance(catcher, cst.WithItem) and type(statements(catcher.body)[-1]) is cst.Raise


def guard_of(node: cst.CSTNode, raises: Iterable[str] = ("Exception",)) -> Catcher | None:
    """Where an error at `node` ends, within its function. A broad handler that raises again is passed."""
    found, passed = None, None
    for catcher in catchers(node):
        if (passed is None or parent(catcher) is not passed) and any(catches(catcher, one) for one in raises):
            if not (is_broad(catcher) and raises_again(catcher) and not acts_on_error(catcher)):
                found = catcher
                break
            passed = parent(catcher)
    for above, child in ancestors(node):
        if found and above is parent(found):
            break
        items = above.items if type(above) is cst.With and child is above.body else ()
        if item := next(filter(_swallows, items), None):
            return item
    return found


@memoised(False)
def _swallows(item: cst.WithItem) -> bool:
    manager = item.item
    callee = manager.func if type(manager) is cst.Call else manager
    if project().catalogue["guards"].has_any(spellings(callee)):
        return True
    made = value_of(callee) if callee is not manager else None
    function = made.function if isinstance(made, Method) else made
    if isinstance(function, Function) and any("contextmanager" in one for one in decorator_names(function)):
        return any(_ends_at_guard(one) for one in find(function.node.body, cst.Yield))
    value = value_of(manager)
    if not isinstance(value, Instance):
        return False
    leave = find_method(value.cls, "__exit__") or find_method(value.cls, "__aexit__")
    return leave is not None and not all(is_name(one, "None", "False") for one in leave.returned)


def _ends_at_guard(node: cst.CSTNode) -> bool:
    return (guard := guard_of(node)) is not None and not raises_again(guard)


@memoised(False)
def guards_parameter(parameter: cst.Param) -> bool:
    """Whether the function, or one inside it, runs what is passed here under a guard and nowhere else."""
    runs = []
    for use in uses_of(parameter):
        if call := call_of(use):
            runs.append(_ends_at_guard(call) or _handed_to_guard(call))
        elif type(parent(use)) is cst.Await:
            runs.append(_ends_at_guard(use))
        elif _handed_to_guard(use):
            runs.append(True)
    return bool(runs) and all(runs)


def _handed_to_guard(node: cst.CSTNode) -> bool:
    call = receiving_call(node)
    if call is None:
        return False
    onward = parameter_for(node)
    return is_guard(call.func) if onward is None else guards_parameter(onward)


@memoised(False)
def is_guard(wrapper: cst.BaseExpression) -> bool:
    """Whether a decorator or wrapper catches what the function given to it raises."""
    callee = wrapper.func if type(wrapper) is cst.Call else wrapper
    if project().catalogue["guards"].has_any(spellings(callee)):
        return True
    value = value_of(callee)
    if isinstance(value, Class | Instance):
        run = find_method(value if isinstance(value, Class) else value.cls, "__call__")
        return has_guard(run)
    found = function_behind(value)
    return (
        found is not None
        and found[0].module.is_own
        and any(map(guards_parameter, _parameters_within(found[0])))
    )


def has_guard(function: Function | None) -> bool:
    """Whether any call in a function, or in one inside it, is guarded."""
    return function is not None and any(map(_ends_at_guard, _calls_in(function)))


def _calls_in(function: Function) -> Iterator[cst.Call]:
    return (node for node in descendants(function.node.body) if type(node) is cst.Call)


def _parameters_within(function: Function) -> list[cst.Param]:
    inner = [function_of(node) for node in descendants(function.node) if type(node) is cst.FunctionDef]
    return [parameter for one in inner for parameter in one.parameters]


def is_plain(decorator: cst.BaseExpression) -> bool:
    """Whether a decorator is known to leave calls of the function as they are."""
    callee = decorator.func if type(decorator) is cst.Call else decorator
    return project().catalogue["plain-decorators"].has_any(names_of(callee)) or timer_of(callee) is not None


def may_be_guarded(function: Function) -> bool:
    """Whether it has a decorator that guards it, or one whose source cannot be read."""
    for decorator in function.decorators:
        callee = decorator.func if type(decorator) is cst.Call else decorator
        found = function_behind(value_of(callee))
        if not is_plain(decorator) and (found is None or not found[0].module.is_own or is_guard(decorator)):
            return True
    return False


def is_logging(call: cst.Call) -> bool:
    spelled = " ".join([last_name(call.func), *spellings(call.func)]).lower()
    return last_name(call.func) in _LEVELS or any(word in spelled for word in _LOGGING)


def error_uses(handler: Handler) -> list[cst.Name]:
    """Where a handler reads the error that it caught."""
    name = last_name(handler.name.name) if handler.name else ""
    return [node for node in descendants(handler.body) if type(node) is cst.Name and node.value == name]


@memoised(False)
def acts_on_error(catcher: Catcher) -> bool:
    """Whether a handler does more than log, count and wait: it stops, restarts, or passes the error on."""
    if isinstance(catcher, cst.WithItem):
        return False
    calls = find(catcher.body, cst.Call)
    harmless = [
        one for one in calls if is_logging(one) or last_name(one.func) in project().catalogue["sleeps"]
    ]
    raised = find(catcher.body, cst.Raise)
    if any(not any(contains(outer, call) for outer in (*harmless, *raised)) for call in calls):
        return True
    if any(is_name(node, "SystemExit") for one in raised for node in descendants(one)):
        return True
    if any(type(one.target) is not cst.Name for one in find(catcher.body, cst.AssignTarget)):
        return True
    flags = [one.value for one in find(catcher.body, cst.Assign)]
    results = [one.value for one in find(catcher.body, cst.Return) if one.value]
    return any(is_name(one, "True", "False") for one in flags) or any(
        contains(one, use) for use in error_uses(catcher) for one in (*flags, *results)
    )


def is_silent(catcher: Catcher) -> bool:
    """Whether a broad guard leaves no trace of the error."""
    if isinstance(catcher, cst.WithItem):
        return _is_suppress(catcher) and is_broad(catcher)
    raised = find(catcher.body, cst.Raise)
    if raised or error_uses(catcher) or not is_broad(catcher):
        return False
    counts = any(type(one.target) is not cst.Name for one in find(catcher.body, cst.AugAssign))
    return (
        not counts and not acts_on_error(catcher) and not any(map(is_logging, find(catcher.body, cst.Call)))
    )
