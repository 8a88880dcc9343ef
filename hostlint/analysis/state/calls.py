"""What a call does with the parts of the document that it is given."""

import libcst as cst

from hostlint.analysis.state.claims import CAST
from hostlint.analysis.state.comprehensions import Quantifiable, quantified
from hostlint.analysis.state.conditions import constant, type_test
from hostlint.analysis.state.containers import (
    SET_METHODS,
    SIZED,
    as_number,
    bind,
    constant_items,
    items_of,
    pack_method,
    raw_method,
    set_method,
)
from hostlint.analysis.state.facts import EVERY, LIST, OBJECT, TRUSTED
from hostlint.analysis.state.frames import Frame
from hostlint.analysis.state.functions import apply_callback, call_function, call_sharing
from hostlint.analysis.state.paths import says, words_in
from hostlint.analysis.state.sources import first_of_its_kind, is_call_to, is_method_call
from hostlint.analysis.state.unpacking import build_record, is_record, unpack
from hostlint.analysis.state.values import (
    TRUE,
    Keys,
    Operand,
    Pack,
    Raw,
    Value,
    Verdict,
    carrying,
    raws,
    verdict,
)
from hostlint.resolve.names import spelled_names
from hostlint.semantic import (
    Class,
    External,
    Function,
    callee_of,
    lineage,
    names_of,
    typing_name,
    unquoted,
    value_of,
)
from hostlint.source.syntax import argument, brief, dotted, is_name, last_name

_SAME_ITEMS = ("list", "tuple", "sorted", "reversed", "iter", "collections.deque")
_TO_DICT = ("dict", "collections.OrderedDict")
_COLLECTING = ("append", "add", "extend", "update")
_PATH_ARGUMENTS = ("file", "path", "name", "src", "dst")


def _builtin(frame: Frame, call: cst.Call, name: str, args: list[Operand]) -> Value | None:
    node, value = args[0]
    if name == "isinstance" and isinstance(value, Raw) and len(args) == 2:
        return type_test(value, args[1])
    if name == "hasattr" and isinstance(value, Raw):
        return Verdict(value.being(TRUSTED), {})
    if name in ("map", "filter") and len(args) == 2:
        item = items_of(frame, args[1], unroll=False)[0]
        result = apply_callback(frame, call, node, item)
        return Pack({EVERY: result}) if name == "map" and result is not None and raws(result) else None
    if name in ("sorted", "min", "max") and (key := argument(call, None, "key")):
        apply_callback(frame, call, key, items_of(frame, args[0], unroll=False)[0])
    if name in _TO_DICT:
        if isinstance(value, Raw):
            frame.use(call, value, OBJECT | LIST, f"`{brief(call.func)}()`", "TypeError")
        return carrying(value, value.being(OBJECT)) if len(args) == 1 and isinstance(value, Raw) else None
    if name in ("int", "float"):
        as_number(frame, call, value, f"`{name}()`")
    elif name == "bool" or (name == "len" and not isinstance(value, Raw)):
        return verdict(value)
    elif name == "len" and isinstance(value, Raw):
        frame.use(call, value, SIZED, "`len()`", "TypeError")
    elif name in (*_SAME_ITEMS, "set", "frozenset", "enumerate", "next"):
        item = items_of(frame, (node, value), unroll=False)[0]
        if name in ("enumerate", "next"):
            return item if name == "next" or item is None else Pack({EVERY: Pack({1: item})})
        if isinstance(value, Raw):
            is_keys = isinstance(item, Keys) or name not in _SAME_ITEMS
            return Keys(value.path) if is_keys else Pack({EVERY: value.child(EVERY)})
        return value
    return None


def _collect(frame: Frame, receiver: Operand, name: str, args: list[Operand]) -> None:
    """`found.append(item)` and the like, on a container of the program's own."""
    node, held = receiver
    item = args[-1][1]
    if name == "update" and isinstance(item, Raw) and (held is not None or "dict" in names_of(node)):
        frame.use(args[-1][0], item, OBJECT | LIST, "`.update`", "TypeError")
    elif name == "extend":
        item = items_of(frame, args[-1], unroll=False)[0]
    if item is not None and raws(item) and name in ("append", "extend"):
        bind(frame, node, Pack({EVERY: carrying(item, frame.state.facts)}))
    elif not raws(held) and (variable := dotted(node)) and (held is not None or type(node) is cst.Name):
        frame.state = frame.state.binding(variable, TRUE if name in ("append", "add") else None)


def _is_type_guard(function: Function) -> bool:
    returns = getattr(function.node, "returns", None)
    return returns is not None and typing_name(unquoted(returns.annotation)) in ("TypeGuard", "TypeIs")


def _as_paths(frame: Frame, call: cst.Call, args: list[Operand], count: int) -> None:
    """The first `count` arguments are paths."""
    for arg, (_, value) in zip(call.args[:count], args, strict=False):
        is_path = not arg.star and (not arg.keyword or arg.keyword.value in _PATH_ARGUMENTS)
        if isinstance(value, Raw) and is_path:
            frame.use_as_path(call, value, f"`{brief(call.func)}`")


def _is_empty_list(operand: Operand) -> bool:
    literal = constant(operand)
    return type(literal) is cst.List and not literal.elements


def _given(frame: Frame, call: cst.Call, args: list[Operand]) -> Value | None:
    """Returns the result of a call that is given unchecked parts of the document."""
    if is_method_call(call, "logging-methods"):
        return None
    if is_call_to(call, "identity-calls") and (annotation := argument(call, 0, "typ")):
        frame.open_claim(call, args[-1][1], annotation, CAST)
        return args[-1][1]
    if (opens := is_call_to(call, "file-openers")) or is_call_to(call, "path-functions"):
        _as_paths(frame, call, args, 1 if opens else len(args))
        return None
    if is_call_to(call, "shape-keepers"):
        return args[0][1]
    callee = value_of(call.func)
    if isinstance(callee, External) and (
        callee.name.isidentifier() or callee.name in (*_SAME_ITEMS, *_TO_DICT)
    ):
        return _builtin(frame, call, callee.name, args)
    if (
        isinstance(callee, Class)
        and not callee_of(call)
        and any(name in _TO_DICT for name in lineage(callee))
    ):
        return _builtin(frame, call, "dict", args)
    if is_call_to(call, "validators") and not is_call_to(call, "unchecked-tables"):
        frame.trust(Pack(dict(enumerate(raw for _, value in args for raw in raws(value)))))
        return None
    spread = [(arg, raw) for arg, (_, raw) in zip(call.args, args, strict=True) if arg.star == "**"]
    for arg, raw in spread:
        if isinstance(raw, Raw):
            unpack(frame, call, arg, raw)
    result = _passed_on(frame, call, args)
    for _, raw in spread:
        frame.trust(raw)
    return result


def _passed_on(frame: Frame, call: cst.Call, args: list[Operand]) -> Value | None:
    """Returns the result of a record, a function of the project's, or one that is not known and may check."""
    trusted = {raw.path: TRUSTED for _, value in args for raw in raws(value)}
    callee = value_of(call.func)
    if isinstance(callee, Class) and is_record(callee):
        return build_record(frame, call, callee, args)
    if function := callee_of(call):
        if _is_type_guard(function):
            return Verdict(trusted, {})
        if any(map(_is_empty_list, args)):  # it collects the errors there
            frame.learn(trusted)
        return call_function(frame, call, function, args)
    name = next(iter(spelled_names(call.func)), last_name(call.func)).rpartition(".")[2]
    if says(words_in(name), "checking-words") and not is_call_to(call, "non-validators"):
        frame.learn(trusted)
    return Verdict(trusted, trusted)


def _own_method(frame: Frame, call: cst.Call, receiver: Operand, args: list[Operand]) -> Value | None:
    """A method of a container that the program built."""
    name, held = last_name(call.func), receiver[1]
    if args and name in _COLLECTING:
        _collect(frame, receiver, name, args)
        return None
    if isinstance(held, Pack):
        return pack_method(held, name, args)
    return set_method(receiver, name, args[0]) if args else constant_items(receiver)


def _is_own_method(call: cst.Call, held: Value | None, args: list[Operand]) -> bool:
    name = last_name(call.func)
    if isinstance(held, Pack) or name in SET_METHODS or (name == "items" and not args):
        return True
    return name in _COLLECTING and not (any(raws(value) for _, value in args) and callee_of(call))


def evaluate_call(frame: Frame, call: cst.Call) -> Value | None:
    func, first = call.func, argument(call, 0)
    if is_name(func, "all", "any") and isinstance(first, Quantifiable):
        return quantified(frame, first, is_name(func, "all"))
    receiver = frame.operand(func.value if type(func) is cst.Attribute else func)
    args = [frame.operand(arg.value) for arg in call.args]
    if frame.start or not frame.state.is_reached:
        return None
    if type(func) is cst.Attribute:
        parse = frame.route.parse
        if (
            type(parse) is cst.Call
            and func.attr.value == last_name(parse.func)
            and not args
            and first_of_its_kind(call) is parse
        ):
            return Raw()
        if isinstance(held := receiver[1], Raw):
            return raw_method(frame, call, held, func.attr.value, args)
        if _is_own_method(call, held, args):
            return _own_method(frame, call, receiver, args)
    if any(frame.kinds(raw) for _, value in args for raw in raws(value)):
        return _given(frame, call, args)
    if args and args[0][1] is not None and is_name(func, *_SAME_ITEMS, "set", "frozenset", "len", "bool"):
        return _builtin(frame, call, last_name(func), args)
    return call_sharing(frame, call, args)
