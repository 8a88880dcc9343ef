"""Looks into a decorator or a wrapper: which of its parameters gets the function."""

import libcst as cst

from hostlint.flow.naming import call_names, has_body, uncalled
from hostlint.resolve.calls import function_behind
from hostlint.resolve.classes import find_method
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.libraries import declared_value
from hostlint.resolve.scopes import Class, Function
from hostlint.resolve.signatures import parameters_of, slots
from hostlint.resolve.values import Value


def is_plain_decorator(decorator: cst.BaseExpression) -> bool:
    """Returns whether the catalogue says that a decorator leaves calls of its function as they are."""
    return project().catalogue["plain-decorators"].has_any(call_names(uncalled(decorator)))


@memoised(())
def applied_functions(decorator: cst.BaseExpression) -> list[tuple[Function, bool]]:
    """Returns the functions that get what is decorated, each with whether a receiver fills its `self`.

    For `@retry(3)`, those are the functions that `retry` returns. Empty if any of them cannot be read.
    """
    return functions_applied_by(declared_value(uncalled(decorator)), type(decorator) is cst.Call)


def functions_applied_by(value: Value | None, has_arguments: bool) -> list[tuple[Function, bool]]:
    """Returns `applied_functions` for a decorator that is known by its value."""
    found = [function_behind(value)]
    if has_arguments and isinstance(value, Class):
        call = find_method(value, "__call__")
        found = [(call, True) if call else None]
    elif has_arguments and found[0]:
        made = (function_behind(value_of(result)) for result in found[0][0].returned)
        found = [function for function in made if function]
    known = [function for function in found if function and has_body(function[0])]
    return known if len(known) == len(found) else []


def decorated_parameters(decorator: cst.BaseExpression) -> list[cst.Param]:
    """Returns the parameters in which the decorated function lands. Empty if that cannot be read."""
    found = []
    for function, is_bound in applied_functions(decorator):
        first = slots(parameters_of(function.node.params, is_bound))[:1]
        found += [parameter.node for parameter in first if isinstance(parameter.node, cst.Param)]
    return found
