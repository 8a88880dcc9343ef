"""Which decorators leave a signature alone, and which functions only pass their arguments on."""

import libcst as cst

from hostlint.semantic import (
    Class,
    Function,
    Instance,
    Method,
    bindings_of,
    find_method,
    function_behind,
    memoised,
    names_of,
    project,
    unquoted,
    uses_of,
    value_of,
)
from hostlint.source.syntax import argument, assigned, code, last_name, receiving_call
from hostlint.source.tree import ancestors, owner, parent

_BRANCHES = (cst.If, cst.IfExp, cst.Try, cst.TryStar, cst.Match, cst.BooleanOperation)


@memoised()
def forwarded_call(function: Function) -> cst.Call | None:
    """The one call that is always given the function's `*args` and `**kwargs`, untouched."""
    calls = set()
    for parameter in (one for one in function.parameters if one.star in ("*", "**")):
        uses = uses_of(parameter)
        if len(uses) != 1 or len(bindings_of(uses[0])) != 1:
            return None
        if getattr(parent(uses[0]), "star", "") != parameter.star:
            return None
        calls.add(receiving_call(uses[0]))
    call = calls.pop() if len(calls) == 1 else None
    if call is None or owner(call) is not function.node:
        return None
    return call


def is_unconditional(call: cst.Call) -> bool:
    return not any(isinstance(above, _BRANCHES) for above, _ in ancestors(call))


@memoised(False)
def keeps_signature(decorator: cst.BaseExpression) -> bool:
    """Whether what is decorated takes the same calls afterwards."""
    called = decorator.func if type(decorator) is cst.Call else decorator
    if project().catalogue["plain-decorators"].has_any([*names_of(called), last_name(called)]):
        return True
    value = value_of(called)
    if isinstance(value, Class) and called is not decorator:
        call = find_method(value, "__call__")
        return call is not None and _passes_through(call, True)
    found = function_behind(value) if isinstance(value, Function | Method | Instance) else None
    if found is None:
        return False
    if called is decorator:
        return _passes_through(*found)
    made = [function_behind(value_of(one)) for one in found[0].returned]
    return bool(made) and all(one is not None and _passes_through(*one) for one in made)


def _passes_through(decorator: Function, bound: bool) -> bool:
    """Whether it returns its argument, or a wrapper that hands every call on to that."""
    parameters = decorator.parameters[bound:]
    if not parameters or parameters[0].star:
        return False
    wrapped, returned = parameters[0], decorator.returned
    if not returned:
        return decorator.module.is_stub and _is_typed_as_identity(decorator, wrapped)
    return all(_stands_for(one, wrapped) for one in returned)


def _is_typed_as_identity(decorator: Function, wrapped: cst.Param) -> bool:
    returns = getattr(decorator.node, "returns", None)
    if returns is None or wrapped.annotation is None:
        return False
    given, made = unquoted(wrapped.annotation.annotation), unquoted(returns.annotation)
    return type(given) is cst.Name and code(given) == code(made) and given.value not in ("Any", "Callable")


def _stands_for(node: cst.BaseExpression, wrapped: cst.Param) -> bool:
    if type(node) is cst.Call:
        if not {"typing.cast", "functools.update_wrapper", "functools.wraps"}.intersection(
            names_of(node.func)
        ):
            return False
        inner = argument(node, 1 if last_name(node.func) == "cast" else 0)
        return inner is not None and _stands_for(inner, wrapped)
    found = bindings_of(node) if type(node) is cst.Name else []
    return bool(found) and all(
        one is wrapped
        or (isinstance(one, Function) and _wraps(one, wrapped))
        or (type(one) is cst.Name and _is(assigned(one), wrapped))
        for one in found
    )


def _is(node: cst.CSTNode | None, wrapped: cst.Param) -> bool:
    return type(node) is cst.Name and bindings_of(node) == [wrapped]


def _wraps(wrapper: Function, wrapped: cst.Param) -> bool:
    """Whether each call of the wrapped function in `wrapper` gets exactly the wrapper's own arguments."""
    own = [(one.star or "", one.name.value) for one in wrapper.parameters]
    if [star for star, _ in own[-2:]] != ["*", "**"] or len(own) > 3:
        return False
    calls = [
        call
        for use in uses_of(wrapped)
        if type(call := parent(use)) is cst.Call and owner(use) is wrapper.node
    ]
    if not calls or any([(arg.star, code(arg.value)) for arg in call.args] != own for call in calls):
        return False
    spread = (use for one in wrapper.parameters[-2:] for use in uses_of(one))
    return all(type(parent(use)) is cst.Arg and len(bindings_of(use)) == 1 for use in spread) and all(
        getattr(parent(use), "star", "") or type(parent(use)) is cst.Arg and _is_logged(use)
        for one in wrapper.parameters[-1:]
        for use in uses_of(one)
    )


def _is_logged(use: cst.Name) -> bool:
    """Whether `kwargs` is given to something that will not change it."""
    call = receiving_call(use)
    return call is not None and last_name(call.func) in ("print", "debug", "info", "warning", "repr", "len")
