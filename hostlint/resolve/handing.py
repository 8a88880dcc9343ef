"""What an untyped parameter is handed: by the project's calls, or by a host that its function is given to."""

import libcst as cst

from hostlint.resolve import annotations, callbacks, calls, classes, declared, hostwords, queries
from hostlint.resolve.bindings import bindings_of
from hostlint.resolve.context import memoised, project
from hostlint.resolve.modules import is_test_code
from hostlint.resolve.pieces import module_of
from hostlint.resolve.scopes import Class, Function, class_of, word_pattern
from hostlint.resolve.services import is_service, services
from hostlint.resolve.signatures import matched, parameters_of, slots
from hostlint.resolve.values import NONE, External, Instance, Method, Value
from hostlint.source.syntax import argument, call_of, receiving_call
from hostlint.source.tree import enclosing, find, parent

_MOST_MENTIONS = 40


def is_host_value(value: Value | None) -> bool:
    cls = value.cls if isinstance(value, Instance) else value
    if isinstance(cls, Class) and any(isinstance(one, Class) and is_service(one) for one in classes.mro(cls)):
        return True
    return not isinstance(value, Function) and declared.host_of(value) is not None


def handed(parameter: cst.Param, function: Function) -> list[Value | None]:
    """The values that reach a parameter, with None for any that is not known.

    Only code that is near a host is searched.
    """
    if not function.module.is_own or parameter.star or not _is_worth_a_search(parameter, function):
        return []
    values = [_given(parameter, function, node) for node in _uses(function)]
    return [value for value in dict.fromkeys(values) if value != NONE]


def _is_worth_a_search(parameter: cst.Param, function: Function) -> bool:
    module, patterns = function.module, services(project())
    if parameter.name.value.lstrip("_") in patterns.holders:
        return True
    if hostwords.is_near_a_host(module) or hostwords.may_be_handed_a_host(module):
        return True
    return bool(hostwords.spelt_like(module, patterns.classes))


@memoised(())
def _uses(function: Function) -> list[cst.CSTNode]:
    """The expressions that name a function, outside tests. One that is used everywhere is not followed."""
    if type(function.node) is cst.Lambda:
        return [function.node]
    named: Function | Class = function.cls if function.name == "__init__" and function.cls else function
    top = named
    while top.outer:
        top = top.outer
    pattern = word_pattern(named.name)
    seeing = calls.modules_seeing(function.module, top.name, named.name)
    if sum(len(pattern.findall(module.source.text)) for module in seeing) > _MOST_MENTIONS:
        return []
    found: list[cst.CSTNode] = [*getattr(function.node, "decorators", ())]
    found += _constructions(named, function) if isinstance(named, Class) else calls.references(named)
    in_tests = is_test_code(function.module.path)
    return [node for node in found if in_tests or not is_test_code(module_of(node).path)]


@memoised(())
def _constructions(cls: Class, constructor: Function) -> list[cst.CSTNode]:
    """Where a class is named, and where its constructor is reached through a subclass."""
    found: list[cst.CSTNode] = []
    for node in calls.references(cls):
        header = (base := parent(node)) and parent(base)
        if type(header) is not cst.ClassDef:
            found.append(node)
        else:
            own = classes.find_method(below := class_of(header), "__init__")
            if own is constructor:
                found += _constructions(below, constructor)
            elif own:
                found += [one for one in find(own.node.body, cst.Attribute) if one.attr.value == "__init__"]
    return found


def _given(parameter: cst.Param, function: Function, node: cst.CSTNode) -> Value | None:
    if type(node) is cst.Decorator:
        holder = node.decorator if type(node.decorator) is cst.Call else node
        return _offered(parameter, function, holder, function.node) or NONE
    if call := call_of(node):
        given = next((arg for arg, one in calls.passed(call) if one.node is parameter), None)
        return _passed(given, parameter)
    if (call := receiving_call(node)) is None:
        return NONE if type(parent(node)) is cst.Attribute or enclosing(node, cst.Annotation) else None
    packed = argument(call, None, "args")
    elements = packed.elements if isinstance(packed, cst.Tuple | cst.List) else ()
    later = [cst.Arg(one.value, star="" if type(one) is cst.Element else "*") for one in elements]
    if call.args[0].value is node and queries.value_of(call.func) == External("functools.partial"):
        later = [*call.args[1:]]
    if later:
        signature = parameters_of(function.node.params, not isinstance(queries.value_of(node), Function))
        given = next((arg for arg, one in matched(signature, later) if one.node is parameter), None)
        return _passed(given, parameter)
    return _offered(parameter, function, call, node)


def _passed(given: cst.Arg | None, parameter: cst.Param) -> Value | None:
    """`NONE` where the call adds nothing: it leaves the parameter out, or is the function calling itself."""
    if given is None or (type(given.value) is cst.Name and bindings_of(given.value) == [parameter]):
        return NONE
    return queries.value_of(given.value)


def _offered(
    parameter: cst.Param, function: Function, holder: cst.Call | cst.Decorator, callback: cst.CSTNode
) -> Value | None:
    bound = isinstance(queries.value_of(callback), Method | Class)
    places = [one.node for one in slots(parameters_of(function.node.params, bound))]
    for found in callbacks.subscriptions(holder) if parameter in places else ():
        types = found.offers[0].types if found.callback is callback and len(found.offers) == 1 else ()
        if (index := places.index(parameter)) < len(types) and (annotation := types[index]):
            value = annotations.instance_of(annotation)
            return value if is_host_value(value) else None
    return None
