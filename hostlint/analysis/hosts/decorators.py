"""Which decorators leave a function or a class as it is."""

import libcst as cst

from hostlint.flow import is_listed, is_plain_decorator, uncalled
from hostlint.resolve.annotations import typing_name, unquoted
from hostlint.resolve.bindings import bindings_of
from hostlint.resolve.calls import function_behind
from hostlint.resolve.classes import find_method
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.names import names_of
from hostlint.resolve.references import local_reads
from hostlint.resolve.scopes import Class, Function
from hostlint.source.syntax import argument, assigned, call_of, is_name, last_name, receiving_call
from hostlint.source.tree import owner, parent

_WRAPPING = {"functools.update_wrapper", "functools.wraps"}


def _is_listed(decorator: cst.BaseExpression) -> bool:
    return last_name(uncalled(decorator)) in project().catalogue["plain-decorators"] or is_plain_decorator(
        decorator
    )


def _receivers(decorator: cst.BaseExpression) -> list[tuple[Function, cst.Param]]:
    """Returns the functions that get what is decorated, each with that parameter. Empty if one is unknown.

    Stubs count: a lock keeps a decorator's body.
    """
    value = value_of(uncalled(decorator))
    found = [None if isinstance(value, Class) else function_behind(value)]
    if type(decorator) is cst.Call and isinstance(value, Class):
        call = find_method(value, "__call__")
        found = [(call, True) if call else None]
    elif type(decorator) is cst.Call and found[0]:
        found = [function_behind(value_of(result)) for result in found[0][0].returned]
    known = [(function, function.parameters[is_bound:]) for function, is_bound in filter(None, found)]
    receivers = [(function, taken[0]) for function, taken in known if taken and not taken[0].star]
    return receivers if len(receivers) == len(found) else []


@memoised()
def wrappers_of(decorator: cst.BaseExpression) -> list[Function] | None:
    """Returns the functions that a decorator puts around another. None if they may take other calls."""
    if _is_listed(decorator):
        return []
    receivers = _receivers(decorator)
    results: list[Function | cst.Param | None] = []
    for function, wrapped in receivers:
        if not function.returned and not _is_typed_as_identity(function, wrapped):
            return None
        results += [found for result in function.returned for found in _stands_for(result, wrapped)]
    if not receivers or None in results:
        return None
    return [result for result in results if isinstance(result, Function)]


def keeps_signature(decorator: cst.BaseExpression) -> bool:
    """Returns whether what is decorated takes the same calls afterwards."""
    return wrappers_of(decorator) is not None


def keeps_class(decorator: cst.BaseExpression) -> bool:
    """Returns whether a class has the same constructor and members after a decorator as before."""
    if _is_listed(decorator):
        return True
    reads = (read for _, cls in _receivers(decorator) for read in local_reads(cls))
    return wrappers_of(decorator) == [] and not any(map(_may_change, reads))


def _may_change(cls: cst.Name) -> bool:
    above, call = parent(cls), receiving_call(cls)
    if type(above) is cst.Attribute:
        return above.attr.value in ("__init__", "__new__", "__getattr__")
    if call is None or last_name(call.func) in project().catalogue["container-adders"]:
        return False
    return not is_listed(call.func, "inspecting-calls") and not is_listed(call.func, "identity-calls")


def _is_typed_as_identity(decorator: Function, wrapped: cst.Param) -> bool:
    returns = getattr(decorator.node, "returns", None)
    if not decorator.module.is_stub or returns is None or wrapped.annotation is None:
        return False
    given = unquoted(wrapped.annotation.annotation)
    is_same = is_name(unquoted(returns.annotation), last_name(given))
    return is_same and typing_name(given) not in ("Any", "Callable", "type")


def _stands_for(node: cst.BaseExpression | None, wrapped: cst.Param) -> list[Function | cst.Param | None]:
    """Returns what a decorator's result may be: its argument, a wrapper, or None for anything else."""
    if type(node) is cst.Call and is_listed(node.func, "identity-calls") and node.args:
        return _stands_for(node.args[-1].value, wrapped)
    if type(node) is cst.Call and _WRAPPING.intersection(names_of(node.func)):
        return _stands_for(argument(node, 0), wrapped)
    found: list[Function | cst.Param | None] = []
    for binding in bindings_of(node) if type(node) is cst.Name else ():
        source = assigned(binding) if type(binding) is cst.Name else None
        if binding is wrapped or (type(source) is cst.Name and bindings_of(source) == [wrapped]):
            found.append(wrapped)
        else:
            found.append(binding if isinstance(binding, Function) and _wraps(binding, wrapped) else None)
    return found or [None]


def _wraps(wrapper: Function, wrapped: cst.Param) -> bool:
    """Returns whether each call of the wrapped function gets exactly the wrapper's own arguments."""
    own = [(parameter.star or "", parameter.name.value) for parameter in wrapper.parameters]
    if (
        [star for star, _ in own[-2:]] != ["*", "**"]
        or len(own) > 3
        or not all(map(keeps_signature, wrapper.decorators))
    ):
        return False
    calls = [call for read in local_reads(wrapped) if (call := call_of(read)) and owner(read) is wrapper.node]
    if not calls or any([(arg.star, last_name(arg.value)) for arg in call.args] != own for call in calls):
        return False
    return all(
        _is_left_alone(read) for parameter in wrapper.parameters[-2:] for read in local_reads(parameter)
    )


def _is_left_alone(read: cst.Name) -> bool:
    """Returns whether `args` or `kwargs` is only spread or looked at here."""
    call = receiving_call(read)
    if call is None or len(bindings_of(read)) != 1:
        return False
    return bool(getattr(parent(read), "star", "")) or is_listed(call.func, "inspecting-calls")
