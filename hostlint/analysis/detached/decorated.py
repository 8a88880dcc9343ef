"""Decorators that part a method from its instance: they keep the plain function, or return no descriptor."""

import libcst as cst

from hostlint.analysis.detached.unbound import (
    Lost,
    declares_instance,
    lacks_instance,
    lost_at,
    partial_binds,
    takes_instance,
)
from hostlint.flow import (
    attribute_reads,
    calls_in,
    decorated_parameters,
    is_listed,
    is_plain_decorator,
    partial_of,
    uncalled,
)
from hostlint.flow.decorators import functions_applied_by
from hostlint.resolve.references import local_reads, resolved_references
from hostlint.resolve.signatures import arguments_of, parameters_of, slots
from hostlint.semantic import (
    Class,
    Function,
    Instance,
    Value,
    enclosing_function,
    find_member,
    find_method,
    lineage,
    memoised,
    mro,
    project,
    value_of,
)
from hostlint.source.syntax import argument, call_of, is_name, last_name, receiving_call
from hostlint.source.tree import parent


def _is_handed_on(read: cst.Name) -> bool:
    call = receiving_call(read)
    if call:
        return not is_listed(call.func, "inspecting-calls") and not is_name(call.func, "setattr")
    return not call_of(read) and not isinstance(parent(read), cst.Return | cst.Attribute)


@memoised(False)
def keeps_function(decorator: Value | None, has_arguments: bool) -> bool:
    """Returns whether a decorator does more with its function than to call, inspect or return it."""
    for function, is_bound in functions_applied_by(decorator, has_arguments):
        for first in slots(parameters_of(function.node.params, is_bound))[:1]:
            reads = local_reads(first.node) if isinstance(first.node, cst.Param) else []
            if any(_is_handed_on(read) and enclosing_function(read) is function for read in reads):
                return not (function.cls and find_member(function.cls, "__get__"))
    return False


def _only_forwards(cls: Class) -> bool:
    """Returns whether a class's objects pass their arguments straight on, and cannot bind to an instance."""
    if any(find_member(cls, name) for name in ("__get__", "__set_name__", "__new__")):
        return False
    call = find_method(cls, "__call__")
    if call is None:
        return "functools.partial" in lineage(cls) and not partial_binds()
    rest = call.node.params.star_arg
    if type(rest) is not cst.Param or not all(isinstance(base, Class) for base in mro(cls)):
        return False
    spread = (found for found in calls_in(call.node.body) if any(arg.star == "*" for arg in found.args))
    firsts = [found.args[0] for found in spread]
    return bool(firsts) and all(arg.star and is_name(arg.value, rest.name.value) for arg in firsts)


@memoised()
def unbinding_result(decorator: Value | None, has_arguments: bool) -> Class | cst.Call | None:
    """Returns the class, or the `partial`, of what a decorator gives if that has no `__get__`."""
    if isinstance(decorator, Class) and not has_arguments:
        return decorator if not decorator.module.is_stub and _only_forwards(decorator) else None
    results = [
        result for found, _ in functions_applied_by(decorator, has_arguments) for result in found.returned
    ]
    unbinding: list[Class | cst.Call] = []
    for result in results:
        value = value_of(result)
        if type(result) is cst.Call and partial_of(result) and all(arg.keyword for arg in result.args[1:]):
            is_factory = value_of(result.args[0].value) is not None  # `partial(decorator, option=...)`
            if not is_factory and not partial_binds():
                unbinding.append(result)
        elif isinstance(value, Instance) and _only_forwards(value.cls):
            unbinding.append(value.cls)
        elif value is not None or type(result) is cst.Name:
            return None
    return unbinding[0] if unbinding else None


def _may_rebind(cls: Class) -> bool:
    """Returns whether something may rework the members of a class: a decorator, a metaclass or a hook."""
    bases = [base for base in mro(cls) if isinstance(base, Class)]
    has_metaclass = any(last_name(found.value) != "ABCMeta" for base in bases for found in base.node.keywords)
    has_decorator = not all(
        is_listed(uncalled(found.decorator), "marking-decorators") for found in cls.node.decorators
    )
    return has_metaclass or has_decorator


def _call_without_instance(cls: Class, method: Function) -> cst.Call | None:
    """Returns a call on a class or its instance that passes no instance itself."""
    calls = (call for node in attribute_reads(cls, method.name) if (call := call_of(node)))
    return next(
        (call for call in calls if lacks_instance(method, arguments_of(call.args), argument(call, 0))), None
    )


def lost_by_result(decorator: cst.BaseExpression, method: Function) -> Class | cst.Call | None:
    """Returns what a method's outermost decorator gives, if calling that passes no instance."""
    cls = method.cls
    if cls is None or decorator is not method.decorators[0] or not takes_instance(method):
        return None
    result = unbinding_result(value_of(uncalled(decorator)), type(decorator) is cst.Call)
    if result is None or _may_rebind(cls):
        return None
    # The object may be a marker that some code finds and binds.
    tests = (
        (receiving_call(node) for node in resolved_references(result)) if isinstance(result, Class) else ()
    )
    if any(test and is_name(test.func, "isinstance") for test in tests):
        return None
    is_offered = not attribute_reads(cls, method.name) and all(isinstance(base, Class) for base in mro(cls))
    return result if is_offered or _call_without_instance(cls, method) else None


def _fills_self(decorator: cst.BaseExpression) -> bool:
    """Returns whether a decorator supplies a first argument, as Celery's `bind=True` does."""
    is_bound = type(decorator) is cst.Call and argument(decorator, None, "bind") is not None
    return is_bound or last_name(uncalled(decorator)) in project().catalogue["supplying-decorators"]


def lost_by_registration(decorator: cst.BaseExpression, function: Function) -> Lost | None:
    """Returns where a function that a decorator has kept, or made static, is called with no instance."""
    callee, cls = uncalled(decorator), function.cls
    if cls and is_name(callee, "staticmethod") and declares_instance(function):
        call = _call_without_instance(cls, function)
        return Lost(function, call) if call else None

    if (
        not takes_instance(function)
        or is_plain_decorator(decorator)
        or (function.cls and _may_rebind(function.cls))
    ):
        return None
    if is_listed(callee, "registering-decorators"):
        is_supplied = any(map(_fills_self, function.decorators))
        return None if is_supplied or function.cls is None else Lost(function, decorator, callee)
    if not keeps_function(value_of(callee), type(decorator) is cst.Call):
        return None
    losses = (lost_at(parameter, function) for parameter in decorated_parameters(decorator))
    return next(filter(None, losses), None)
