"""Mistakes in what a timer is given."""

import libcst as cst

from hostlint.analysis.hosts.contracts import callable_behind
from hostlint.analysis.hosts.membership import function_in, known_classes
from hostlint.flow import Registration, is_own
from hostlint.resolve.calls import function_behind
from hostlint.resolve.classes import find_member, mro
from hostlint.resolve.inference import value_of
from hostlint.resolve.signatures import parameters_of, slots
from hostlint.resolve.values import NONE, Coroutine, External, Instance, Value
from hostlint.source.syntax import last_name, string

_NOT_ITERABLE = {External(f"{name}()") for name in ("int", "float", "bool")}
_NOT_CALLABLE = {NONE, *_NOT_ITERABLE, *(External(f"{name}()") for name in ("str", "list", "dict", "tuple"))}


def lone_argument(timer: Registration) -> cst.BaseExpression | None:
    """Returns the `x` of `args=(x)` or `args=x`, where `args=(x,)` was meant."""
    packed = timer.packed
    if packed is None or isinstance(packed, cst.Tuple | cst.List | cst.GeneratorExp | cst.BinaryOperation):
        return None
    value = value_of(packed)
    if value in _NOT_ITERABLE or function_in(value) or _has_none_of(value, "__iter__", "__getitem__"):
        return packed
    callee = function_behind(value_of(timer.callback))
    signature = parameters_of(callee[0].node.params, callee[1]) if callee else []
    takes_one = len(slots(signature)) == 1 and all(parameter.kind != "rest" for parameter in signature)
    if value == External("str()"):
        return packed if takes_one and len(string(packed) or "") != 1 else None
    is_sequence = value in (NONE, External("tuple()"), External("list()")) or "args" in last_name(packed)
    return packed if takes_one and packed.lpar and not is_sequence else None


def misdirected_keyword(timer: Registration) -> cst.Name | None:
    """Returns a keyword that is meant for the callback, but given to a timer that passes none on."""
    keywords, callback = timer.stray_keywords, timer.callback
    found = callable_behind(callback) if keywords and isinstance(callback, cst.BaseExpression) else None
    signatures = found[0].signatures if found else ()
    taken = {parameter.name for signature in signatures for parameter in signature}
    return next((keyword for keyword in keywords if keyword.value in taken), None)


def called_too_soon(callback: cst.CSTNode) -> cst.Call | None:
    """Returns the `tick()` of `Timer(5, tick())`: a call whose result cannot be called in its turn."""
    if type(callback) is not cst.Call:
        return None
    callee = value_of(callback.func)
    function = function_in(callee)
    if function is None or function.decorators:
        return callback if callee == External("print") else None
    if isinstance(value_of(callback), Coroutine) or (is_own(function) and function.is_generator):
        return callback
    if not is_own(function):
        return (
            callback
            if getattr(function.node, "returns", None) and value_of(callback) in _NOT_CALLABLE
            else None
        )
    results = map(value_of, function.returned)
    return (
        callback
        if all(result in _NOT_CALLABLE or _has_none_of(result, "__call__") for result in results)
        else None
    )


def _has_none_of(value: Value | None, *methods: str) -> bool:
    """Returns whether a value is an instance of a wholly known class that has none of the methods."""
    if not isinstance(value, Instance) or known_classes(value.cls) != mro(value.cls):
        return False
    return not any(find_member(value.cls, name) for name in methods)
