"""What a call does with the parts of the document that it is given."""

import libcst as cst

from hostlint.analysis.state import claims, comprehensions, expressions, functions
from hostlint.analysis.state.conditions import Operand, type_test
from hostlint.analysis.state.containers import (
    SET_METHODS,
    SIZED,
    as_number,
    constant_items,
    items_of,
    pack_method,
    raw_method,
    set_method,
)
from hostlint.analysis.state.definitions import words_in
from hostlint.analysis.state.facts import EVERY, LIST, OBJECT, TRUSTED
from hostlint.analysis.state.frames import Frame
from hostlint.analysis.state.leads import may_build, may_claim_or_sink
from hostlint.analysis.state.sources import first_of_its_kind, is_listed
from hostlint.analysis.state.unpacking import is_record, record, unpack
from hostlint.analysis.state.values import (
    TRUE,
    Constant,
    Keys,
    Pack,
    Raw,
    Value,
    Verdict,
    carrying,
    raws,
    verdict,
)
from hostlint.semantic import Class, External, Function, callee_of, names_of, typing_name, unquoted, value_of
from hostlint.source.syntax import argument, brief, dotted, is_name, last_name

_CHECKING_WORDS = {
    "validate",
    "check",
    "verify",
    "ensure",
    "assert",
    "require",
    "expect",
    "schema",
    "validator",
}
_SAME_ITEMS = ("list", "tuple", "sorted", "reversed", "iter", "collections.deque")
_COPIES = ("copy.copy", "copy.deepcopy")
_TO_DICT = ("dict", "collections.OrderedDict")
_LIBRARY = (*_SAME_ITEMS, *_COPIES, *_TO_DICT)
_LOGGING = ("debug", "info", "warning", "error", "exception", "critical")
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
        result = functions.apply(frame, call, node, item)
        return Pack({EVERY: result}) if name == "map" and result is not None and raws(result) else None
    if name in ("sorted", "min", "max") and (key := argument(call, None, "key")):
        functions.apply(frame, call, key, items_of(frame, args[0], unroll=False)[0])
    if name in _COPIES:
        return value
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
        expressions.bind(frame, node, Pack({EVERY: carrying(item, frame.state.facts)}))
    elif held is not None and not raws(held) and (variable := dotted(node)):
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


def _is_empty_list(value: Value | None) -> bool:
    return isinstance(value, Constant) and type(value.node) is cst.List and not value.node.elements


def _given(frame: Frame, call: cst.Call, args: list[Operand]) -> Value | None:
    """A call that is given unchecked parts of the document."""
    if type(call.func) is cst.Attribute and call.func.attr.value in _LOGGING:
        return None
    if typing_name(call.func) == "cast" and (annotation := argument(call, 0, "typ")):
        claims.open_claim(frame, call, args[-1][1], annotation, claims.CAST)
        return args[-1][1]
    if (opens := is_listed(call, "file-openers")) or is_listed(call, "path-functions"):
        _as_paths(frame, call, args, 1 if opens else len(args))
        return None
    trusted = {raw.path: TRUSTED for _, value in args for raw in raws(value)}
    is_hasty = not frame.is_thorough and () not in trusted
    if is_hasty and not may_build(call):
        return Verdict(trusted, trusted)
    callee = value_of(call.func)
    if isinstance(callee, External) and (callee.name.isidentifier() or callee.name in _LIBRARY):
        return _builtin(frame, call, callee.name, args)
    for arg, (_, value) in zip(call.args, args, strict=True):
        if arg.star == "**" and isinstance(value, Raw):
            unpack(frame, call, arg, value)
            frame.trust(value)
    if is_listed(call, "validators"):
        frame.learn(trusted)
        return None
    if isinstance(callee, Class) and is_record(callee):
        return record(frame, call, callee, args)
    if function := callee_of(call):
        if is_hasty and not may_claim_or_sink(function):
            return Verdict(trusted, trusted)
        if _is_type_guard(function):
            return Verdict(trusted, {})
        if any(_is_empty_list(value) for _, value in args):  # it collects the errors there
            frame.learn(trusted)
        return functions.call(frame, call, function, args)
    sounds_like_check = not words_in(last_name(call.func)).isdisjoint(_CHECKING_WORDS)
    if sounds_like_check and not is_listed(call, "non-validators"):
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
    if is_name(func, "all", "any") and isinstance(first, comprehensions.Quantifiable):
        return comprehensions.quantified(frame, first, is_name(func, "all"))
    receiver = expressions.operand(frame, func.value if type(func) is cst.Attribute else func)
    args = [expressions.operand(frame, arg.value) for arg in call.args]
    if frame.start or not frame.state.is_reached:
        return None
    if type(func) is cst.Attribute:
        parse = frame.route.parse
        if func.attr.value == last_name(parse.func) and not args and first_of_its_kind(call) is parse:
            return Raw()
        if isinstance(held := receiver[1], Raw):
            return raw_method(frame, call, held, func.attr.value, args)
        if _is_own_method(call, held, args):
            return _own_method(frame, call, receiver, args)
    if any(frame.kinds(raw) for _, value in args for raw in raws(value)):
        return _given(frame, call, args)
    if args and args[0][1] is not None and is_name(func, *_SAME_ITEMS, "set", "frozenset", "len", "bool"):
        return _builtin(frame, call, last_name(func), args)
    return functions.call_sharing(frame, call, args)
