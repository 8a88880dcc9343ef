"""From a call to the function that runs, and from its arguments to that function's parameters."""

import libcst as cst

from hostlint.resolve import queries
from hostlint.resolve.classes import find_method
from hostlint.resolve.context import memoised
from hostlint.resolve.scopes import Class, Function
from hostlint.resolve.signatures import Parameter, matched, parameters_of
from hostlint.resolve.values import Instance, Method, Value
from hostlint.source.syntax import receiving_call


def function_behind(value: Value | None) -> tuple[Function, bool] | None:
    """The `def` that runs when a value is called, and whether its first parameter is already filled."""
    if isinstance(value, Function):
        return value, False
    if isinstance(value, Method):
        return value.function, True
    if isinstance(value, Class):
        return (found, True) if (found := find_method(value, "__init__")) else None
    if isinstance(value, Instance):
        return (found, True) if (found := find_method(value.cls, "__call__")) else None
    return None


def callee_of(call: cst.Call) -> Function | None:
    """Returns the function that a call runs, if the resolver knows it."""
    found = function_behind(queries.value_of(call.func))
    return found[0] if found else None


@memoised(())
def passed(call: cst.Call) -> list[tuple[cst.Arg, Parameter]]:
    """Each plain argument of a call to a known function, with the parameter that it lands in."""
    found = function_behind(queries.value_of(call.func))
    return matched(parameters_of(found[0].node.params, found[1]), call.args) if found else []


def parameter_for(value: cst.CSTNode) -> cst.Param | None:
    """The named parameter that an argument's expression is passed to."""
    call = receiving_call(value)
    for arg, parameter in passed(call) if call else ():
        if arg.value is value and parameter.kind not in ("rest", "keywords"):
            return parameter.node if isinstance(parameter.node, cst.Param) else None
    return None
