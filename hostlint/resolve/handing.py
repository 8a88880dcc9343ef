"""What an untyped parameter is handed: by the project's calls, or by the host that calls its function."""

from collections.abc import Iterator, Sequence
from itertools import chain

import libcst as cst

from hostlint.resolve import annotations, callbacks, calls, classes, declared, queries
from hostlint.resolve.bindings import bindings_of
from hostlint.resolve.context import memoised, project
from hostlint.resolve.host_calls import calls_by_hosts, calls_of_parameter
from hostlint.resolve.modules import all_imports
from hostlint.resolve.references import Where, constructions, resolved_references
from hostlint.resolve.scopes import Class, Function, Module
from hostlint.resolve.search import Gap
from hostlint.resolve.services import is_service, services
from hostlint.resolve.signatures import matched, parameters_of, slots
from hostlint.resolve.values import NONE, External, Instance, Method, Value
from hostlint.source.syntax import argument, call_of, receiving_call
from hostlint.source.tree import enclosing, parent


def is_host_value(value: Value | None) -> bool:
    """Returns whether a value is a host's or a service's class, object or module."""
    cls = value.cls if isinstance(value, Instance) else value
    if isinstance(cls, Class) and any(
        isinstance(base, Class) and is_service(base) for base in classes.mro(cls)
    ):
        return True
    return not isinstance(value, Function) and declared.host_of(value) is not None


def handed(parameter: cst.Param, function: Function) -> Iterator[Value | None]:
    """Yields the values that reach a parameter, the nearest first, with None for each that is not known."""
    if not is_searched(parameter, function):
        return
    is_bound = function.cls is not None
    by_hosts = (_passed(parameter, function, is_bound, call.args) for call in calls_by_hosts(function))
    near = (value for use in _uses(function, Where.NEAR) for value in _given(parameter, function, use))
    has_host = False
    for value in chain(by_hosts, near):
        if value != NONE:
            has_host = has_host or is_host_value(value)
            yield value
    if has_host and function.cls and function.name != "__init__":  # the other callers may contradict it
        far = (value for use in _uses(function, Where.PROJECT) for value in _given(parameter, function, use))
        yield from (value for value in far if value != NONE)


def is_searched(parameter: cst.Param, function: Function) -> bool:
    """Without hosts, callers are searched only where the parameter or its module names a service."""
    if parameter.star or not function.module.is_own:
        return False
    is_holder = parameter.name.value.lstrip("_") in services(project()).holders
    return project().has_hosts or is_holder or _binds_a_service(function.module)


@memoised(False)
def _binds_a_service(module: Module) -> bool:
    imported = (entry.member for entry in all_imports(module))
    defined = (piece.cut.name for piece in module.pieces if piece.cut.kind == "class")
    return services(project()).classes.has_any((*imported, *defined))


def _uses(function: Function, where: Where) -> Iterator[cst.CSTNode | Gap]:
    """Yields a function's decorators, and the expressions that name it."""
    if type(function.node) is cst.Lambda:
        yield function.node
        return
    yield from getattr(function.node, "decorators", ())
    yield from (constructions if function.name == "__init__" else resolved_references)(
        function, where
    ).with_gaps()


def _given(parameter: cst.Param, function: Function, use: cst.CSTNode | Gap) -> list[Value | None]:
    """Returns what one use of a function passes to a parameter."""
    if isinstance(use, Gap):
        return [None]
    if type(use) is cst.Decorator:
        holder = use.decorator if type(use.decorator) is cst.Call else use
        return [_offered(parameter, function, holder, function.node) or NONE]
    is_bound = isinstance(queries.value_of(use), Method | Class)
    if call := call_of(use):
        return [_passed(parameter, function, is_bound, call.args)]
    if (call := receiving_call(use)) is None:
        return [NONE if type(parent(use)) is cst.Attribute or enclosing(use, cst.Annotation) else None]
    if later := _arguments_for_later(call, use):
        return [_passed(parameter, function, is_bound, later)]
    if offered := _offered(parameter, function, call, use):
        return [offered]
    theirs = calls.parameter_for(use)
    made = calls_of_parameter(theirs) if theirs and project().has_hosts else []
    return [_passed(parameter, function, is_bound, call.args) for call in made] or [None]


def _arguments_for_later(call: cst.Call, function: cst.CSTNode) -> Sequence[cst.Arg]:
    """Returns the arguments that `partial(function, ...)` or `Thread(target=function, args=...)` keeps."""
    if call.args[0].value is function and queries.value_of(call.func) == External("functools.partial"):
        return call.args[1:]
    packed = argument(call, None, "args")
    items = packed.elements if isinstance(packed, cst.Tuple | cst.List) else ()
    return [cst.Arg(item.value, star="" if type(item) is cst.Element else "*") for item in items]


def _passed(
    parameter: cst.Param, function: Function, is_bound: bool, args: Sequence[cst.Arg]
) -> Value | None:
    """`NONE` where the call adds nothing: it leaves the parameter out, or is the function calling itself."""
    pairs = matched(parameters_of(function.node.params, is_bound), args)
    given = next((arg.value for arg, landing in pairs if landing.node is parameter), None)
    if given is None or (type(given) is cst.Name and bindings_of(given) == [parameter]):
        return NONE
    return queries.value_of(given)


def _offered(
    parameter: cst.Param, function: Function, holder: cst.Call | cst.Decorator, callback: cst.CSTNode
) -> Value | None:
    """Returns the host's object that an event or a `Callable` annotation promises to a callback."""
    is_marked_method = function.cls is not None and callback is function.node  # the host binds it later
    bound = is_marked_method or isinstance(queries.value_of(callback), Method | Class)
    places = [slot.node for slot in slots(parameters_of(function.node.params, bound))]
    for found in callbacks.subscriptions(holder) if parameter in places else ():
        types = found.offers[0].types if found.callback is callback and len(found.offers) == 1 else ()
        if (index := places.index(parameter)) < len(types) and (annotation := types[index]):
            value = annotations.instance_of(annotation)
            return value if is_host_value(value) else None
    return None
