"""Mistakes in what a timer is given."""

import libcst as cst

from hostlint.flow.scheduling import Registration
from hostlint.resolve.calls import function_behind
from hostlint.resolve.classes import find_member, mro
from hostlint.resolve.inference import value_of
from hostlint.resolve.scopes import Class, Function
from hostlint.resolve.signatures import parameters_of, slots
from hostlint.resolve.values import NONE, Coroutine, External, Instance, Method, Value
from hostlint.source.syntax import last_name, string

_NOT_ITERABLE = {External(f"{name}()") for name in ("int", "float", "bool")}
_NOT_CALLABLE = {NONE, *_NOT_ITERABLE, *(External(f"{name}()") for name in ("str", "list", "dict", "tuple"))}


def lone_argument(found: Registration) -> cst.BaseExpression | None:
    """The `x` of `args=(x)` or `args=x`, where `args=(x,)` was meant."""
    packed = found.packed
    if packed is None or isinstance(packed, cst.Tuple | cst.List | cst.GeneratorExp | cst.BinaryOperation):
        return None
    value = value_of(packed)
    if (
        value in _NOT_ITERABLE
        or isinstance(value, Function | Method)
        or _lacks(value, "__iter__", "__getitem__")
    ):
        return packed
    callee = function_behind(value_of(found.callback))
    signature = parameters_of(callee[0].node.params, callee[1]) if callee else []
    takes_one = len(slots(signature)) == 1 and all(one.kind != "rest" for one in signature)
    if value == External("str()"):
        return packed if takes_one and len(string(packed) or "") != 1 else None
    is_sequence = value in (NONE, External("tuple()"), External("list()")) or "args" in last_name(packed)
    return packed if takes_one and packed.lpar and not is_sequence else None


def called_too_soon(found: Registration) -> cst.Call | None:
    """The `tick()` of `Timer(5, tick())`."""
    return None if found.timer.coroutine == "object" else gives_no_callable(found.callback)


def gives_no_callable(call: cst.CSTNode) -> cst.Call | None:
    """The node, if it is a call whose result cannot be called in its turn."""
    if type(call) is not cst.Call:
        return None
    callee = value_of(call.func)
    function = callee.function if isinstance(callee, Method) else callee
    if not isinstance(function, Function) or function.decorators:
        return call if callee == External("print") else None
    if isinstance(value_of(call), Coroutine):
        return call
    if function.module.is_stub or not function.module.is_own:
        return call if getattr(function.node, "returns", None) and value_of(call) in _NOT_CALLABLE else None
    results = map(value_of, function.returned)
    is_plain = all(one in _NOT_CALLABLE or _lacks(one, "__call__") for one in results)
    return call if function.is_generator or is_plain else None


def _lacks(value: Value | None, *methods: str) -> bool:
    """Whether it is an instance of a wholly known class that has none of the methods."""
    if not isinstance(value, Instance) or not all(isinstance(one, Class) for one in mro(value.cls)):
        return False
    return not any(find_member(value.cls, name) for name in methods)
