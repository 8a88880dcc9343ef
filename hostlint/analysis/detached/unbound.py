"""Methods that are taken without an instance, and the calls that then lack one."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.detached.held import is_patched
from hostlint.flow import (
    ANY_ERROR,
    Destination,
    Verdict,
    calls_in,
    destinations,
    error_class,
    facts_at,
    flow_from,
    handling_here,
    is_listed,
    is_plain_decorator,
    partial_of,
    passed_to,
    registration,
    stores_of,
)
from hostlint.flow.backward import operands
from hostlint.flow.forward import Key
from hostlint.resolve.classes import attribute_sources
from hostlint.resolve.references import local_reads
from hostlint.resolve.signatures import Arguments, arguments_of, mismatch, parameters_of, slots
from hostlint.semantic import (
    Class,
    External,
    Function,
    Instance,
    Method,
    Module,
    bindings_of,
    bound_names,
    callee_of,
    defining_bindings,
    enclosing_function,
    home_of,
    member,
    method_kind,
    module_of,
    mro,
    project,
    scope_of,
    self_class,
    value_of,
)
from hostlint.source.syntax import (
    argument,
    call_of,
    dotted,
    is_name,
    last_name,
    receiving_call,
    string,
    subscripts,
    targets,
)
from hostlint.source.tree import descendants, parent

_LITERALS = {External(f"{name}()") for name in ("str", "int", "float", "list", "dict", "tuple", "set")}


class Lost(NamedTuple):
    """`at` is the call without an instance, or the argument with which `caller` is given the function."""

    function: Function
    at: cst.CSTNode
    caller: cst.CSTNode | None = None


def partial_binds() -> bool:
    """Returns whether a `partial` in a class body gets the instance, in the project's version of Python."""
    return project().python_version >= (3, 14)


def declares_instance(function: Function) -> bool:
    """Returns whether a function's first parameter is `self`."""
    places = slots(parameters_of(function.node.params))
    return bool(places) and places[0].name in project().catalogue["instance-parameters"]


def takes_instance(function: Function) -> bool:
    """Returns whether a function is an instance method, or declares `self` as if it were one."""
    return method_kind(function) in ("instance", "function") and declares_instance(function)


def _is_plain(value: object) -> bool:
    """Returns whether a value takes an instance, with no decorator or metaclass that may change that."""
    if not isinstance(value, Function) or not takes_instance(value):
        return False
    bases = [base for base in mro(value.cls) if isinstance(base, Class)] if value.cls else []
    if any(last_name(keyword.value) != "ABCMeta" for base in bases for keyword in base.node.keywords):
        return False
    return all(
        is_plain_decorator(found) or is_listed(found, "marking-decorators") for found in value.decorators
    )


def _spells_class(node: cst.BaseExpression) -> bool:
    """Returns whether an expression names a class outright: `Worker`, `cls`, `type(x)` or `x.__class__`."""
    if type(node) is cst.Call:
        is_spelt = is_name(node.func, "type")
    elif last_name(node) == "__class__" or self_class(node):
        is_spelt = True
    else:
        is_spelt = (
            last_name(node).lstrip("_")[:1].isupper()
            and not any(isinstance(found, cst.Name | cst.Param) for found in defining_bindings(node)[:1])
            and (
                not isinstance(node, cst.Attribute)
                or _spells_class(node.value)
                or isinstance(value_of(node.value), Module)
            )
        )
    return is_spelt and isinstance(value_of(node), Class)


def _unwrapped(method: cst.BaseExpression, unwrapping: cst.CSTNode) -> Function | None:
    """Returns the `__func__` of a bound method; for a parameter, of one that a caller passes."""
    if isinstance(value := value_of(method), Method):
        return value.function
    parameters = [store for store in stores_of(method) if type(store) is cst.Param]
    is_called = parameters and any(call_of(found.node) for found in destinations(unwrapping))
    given = (value_of(node) for parameter in parameters if is_called for node in passed_to(parameter))
    return next((value.function for value in given if isinstance(value, Method)), None)


def _prefix(name: cst.BaseExpression | None) -> str | None:
    """Returns the constant start of `"do_" + word` or `f"do_{word}"`."""
    start = name.left if type(name) is cst.BinaryOperation else name
    first = start.parts[0] if type(start) is cst.FormattedString and start.parts else None
    return first.value if type(first) is cst.FormattedStringText else string(start)


def _members(holder: cst.BaseExpression, name: cst.BaseExpression | None) -> list[object]:
    """Returns a class's members that a computed name may select; without one, that a `startswith` does."""
    cls = value_of(holder) if _spells_class(holder) else None
    if not isinstance(cls, Class):
        return []
    if word := string(name):
        return [member(cls, word)]
    function = enclosing_function(holder)
    calls = calls_in(function.node.body) if function and name is None else []
    prefix = _prefix(
        next((argument(call, 0) for call in calls if last_name(call.func) == "startswith"), name)
    )
    return [member(cls, word) for word in bound_names(cls) if word.startswith(prefix)] if prefix else []


def _taken_unbound(node: cst.Name | cst.Attribute | cst.Call) -> tuple[list[object], tuple[Key, ...]]:
    """Returns what an expression may take with no instance bound, and the keys under which it holds that."""
    if isinstance(node, cst.Name):
        found = bindings_of(node)
        function = found[0] if len(found) == 1 and isinstance(found[0], Function) else None
        is_handed_on = isinstance(parent(node), cst.Arg | cst.Element | cst.DictElement | cst.Assign)
        is_bare = function and function.cls in (None, scope_of(node)) and is_handed_on
        return [function] if is_bare else [], ()
    holder = node.value if isinstance(node, cst.Attribute) else argument(node, 0)
    word = node.attr.value if isinstance(node, cst.Attribute) else last_name(node.func)
    if holder is None:
        return [], ()
    name = argument(node, 1) if isinstance(node, cst.Call) and word == "getattr" else None
    if "__func__" in (word, string(name)):
        return [_unwrapped(holder, node)], ()
    if word in ("__dict__", "vars"):
        keys = subscripts(above) if type(above := parent(node)) is cst.Subscript else []
        return _members(holder, keys[0] if keys else None), (None,)
    if isinstance(node, cst.Attribute):
        return [value_of(node)] if not word.isupper() and _spells_class(holder) else [], ()
    if name:
        return _members(holder, name), ()
    is_listing = _spells_class(holder) and value_of(node.func) == External("inspect.getmembers")
    return _members(holder, None) if is_listing else [], (None, 1)


def lost_receivers(node: cst.Name | cst.Attribute | cst.Call) -> Iterator[Lost]:
    """Yields the calls that lack an instance because of what an expression takes or stores."""
    candidates, inside = _taken_unbound(node)
    functions = [found for found in candidates if isinstance(found, Function) and _is_plain(found)]
    if functions and len(functions) == len(candidates):
        losses = [lost_at(node, function, inside) for function in functions]
        lost = losses[0] if all(losses) else _never_bound(node, functions[0])
        if lost and not is_patched(module_of(node), lost.function.name):
            yield lost
    elif not isinstance(node, cst.Call) and (holder := _name_given(node)) and _spells_class(node):
        yield from _through_stored_class(node, holder)


def _never_bound(node: cst.CSTNode, function: Function) -> Lost | None:
    """Returns where a method hands on a local function that is written like one, and nothing binds it."""
    method, taker = function.outer, receiving_call(node)
    if not isinstance(method, Function) or not method.cls or not takes_instance(method) or taker is None:
        return None
    members = [last_name(parent(read)) for read in local_reads(function.parameters[0])]
    if not members or not all(name and attribute_sources(method.cls, name) for name in members):
        return None
    for place, inside, _ in flow_from(node):
        call = None if inside else call_of(place) or receiving_call(place)
        if call is None:
            is_bound = not inside and (
                type(parent(place)) is cst.Attribute or cst.Attribute in map(type, targets(place))
            )
        elif call.func is place:
            is_bound = argument(call, 0) is not None
        else:
            is_bound = is_listed(call.func, "binding-calls") or any(
                self_class(part) and type(parent(part)) is not cst.Attribute for part in descendants(call)
            )
        if is_bound:
            return None
    return Lost(function, node, taker.func)


def _name_given(node: cst.CSTNode) -> str:
    """Returns the name of the variable, attribute or parameter that an expression is assigned to."""
    above = parent(node)
    if isinstance(above, cst.IfExp | cst.BooleanOperation):
        return _name_given(above) if node in operands(above) else ""
    if type(above) is cst.DictElement and above.value is node and string(above.key):
        return _name_given(parent(above) or above)
    if type(above) is cst.Param:
        return above.name.value if above.default is node else ""
    return last_name(targets(node)[0]) if type(above) is not cst.Element and targets(node) else ""


def _through_stored_class(node: cst.Name | cst.Attribute, holder: str) -> Iterator[Lost]:
    """Yields the calls on a class that is stored where its instance is used, and never instantiated.

    Only a module's variable is followed into other modules; only it and a table under other names.
    """
    cls, module, word = value_of(node), module_of(node), holder.lstrip("_")
    is_shared = holder[0].islower() and scope_of(node) is None and type(parent(node)) is not cst.Param
    if not isinstance(cls, Class) or last_name(node).isupper() or last_name(node).islower():
        return
    is_item = type(parent(node)) is cst.DictElement
    places = [found.node for found in destinations(node)]
    for place in places if not any(map(call_of, places)) else ():
        method = parent(place)
        is_near = module_of(place) is module and (is_item or last_name(place) in (word, f"_{word}"))
        if type(method) is cst.Attribute and call_of(method) and (is_shared or is_near):
            function = None if _spells_class(method.value) else member(cls, method.attr.value)
            lost = (
                lost_at(method, function) if isinstance(function, Function) and _is_plain(function) else None
            )
            yield from [lost] if lost and not is_patched(module, method.attr.value) else ()


def _is_bound_again(value: Destination) -> bool:
    """Returns whether a function may become a method again, as an attribute of what is not an instance."""
    for target in () if value.inside else targets(value.node):
        if type(target) is cst.Attribute and not isinstance(value_of(target.value), Instance):
            return True
        if type(target) is cst.Name and isinstance(home_of(target), Class):
            return True
    return False


def _is_bound_again_or_returned(value: Destination) -> bool:
    is_returned = type(parent(value.node)) is cst.Return and not value.via and not value.inside
    return is_returned or _is_bound_again(value)


def lacks_instance(function: Function, given: Arguments, first: cst.BaseExpression | None = None) -> bool:
    """Returns whether the arguments would suit the bound method, and the first cannot be the instance."""
    params, held = function.node.params, value_of(first) if first else None
    if is_name(first, "self") or (first and self_class(first) and function.cls):
        return False
    if isinstance(held, Instance) and function.cls in mro(held.cls):
        return False
    is_readable = function.cls is not None and all(isinstance(base, Class) for base in mro(function.cls))
    is_wrong = mismatch(parameters_of(params), given) or (held in _LITERALS and is_readable)
    return bool(is_wrong) and not mismatch(parameters_of(params, bound=True), given)


def _is_told_apart(call: cst.Call) -> bool:
    """Returns whether a call is ready not to fit: it inspects its callee first, or catches TypeError."""
    for test, _ in facts_at(call):
        inspections = (node for node in descendants(test) if type(node) is cst.Call)
        for inspection in (node for node in inspections if not is_name(node.func, "callable")):
            if any(dotted(arg.value) == (dotted(call.func) or "") for arg in inspection.args):
                return True
    handler = handling_here(call, error_class("TypeError"))
    return handler.verdict is Verdict.YES and handler != handling_here(call, ANY_ERROR)


def _given_by(call: cst.Call, callback: cst.CSTNode) -> Arguments | None:
    """Returns what a timer, `map`, `sorted` or the like passes to a callback."""
    if (start := registration(call)) and start.callback is callback:
        return start.arguments
    positional = [arg for arg in call.args if not arg.keyword]
    if callee_of(call) or any(arg.star for arg in positional):
        return None
    if argument(call, 0) is callback and len(positional) > 1 and is_listed(call.func, "mappers"):
        return Arguments(len(positional) - 1) if len(positional) == 2 or is_name(call.func, "map") else None
    return (
        Arguments(1) if argument(call, None, "key") is callback and is_listed(call.func, "sorters") else None
    )


def lost_at(
    origin: cst.CSTNode, function: Function, inside: tuple[Key, ...] = (), bound: tuple[cst.Arg, ...] = ()
) -> Lost | None:
    """Returns the first place where the function that `origin` has, at `inside`, gets no instance.

    `bound` are the arguments that `origin`, if it is a `partial`, has passed already.
    """
    until = _is_bound_again_or_returned if type(origin) is cst.Param else _is_bound_again
    never_binds = partial_of(origin) and not partial_binds()
    for place, keys, _ in flow_from(origin, None, inside, None if never_binds else until):
        call, taker, lost = call_of(place), receiving_call(place), None
        if keys:
            continue
        if call:
            arguments = (*bound, *call.args)
            first = (
                arguments[0].value
                if arguments and not arguments[0].keyword and not arguments[0].star
                else None
            )
            if lacks_instance(function, arguments_of(arguments), first) and not _is_told_apart(call):
                lost = Lost(function, call)
        elif taker and partial_of(taker) is place and not partial_of(origin):
            lost = lost_at(taker, function, (), tuple(taker.args[1:]))
        elif taker and all(arg.keyword for arg in bound) and (given := _given_by(taker, place)):
            given = given._replace(keywords=(*given.keywords, *arguments_of(bound).keywords))
            lost = Lost(function, place, taker.func) if lacks_instance(function, given) else None
        if lost:
            return lost
    return None
