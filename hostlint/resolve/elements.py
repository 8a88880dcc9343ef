"""Follows annotations into containers: what a loop, a subscript or an unpacking takes out of one."""

import libcst as cst

from hostlint.resolve import annotations, classes, declared, queries, receivers
from hostlint.resolve.context import memoised, project
from hostlint.resolve.scopes import Class, Function
from hostlint.resolve.values import Coroutine, Instance, Method, Value
from hostlint.source.syntax import assigned, is_name, subscripts
from hostlint.source.tree import parent

Annotation = cst.BaseExpression | None
_INDEXED = {"list", "Sequence", "MutableSequence"}
_ITERABLE = {*_INDEXED, "set", "frozenset", "Set", "Collection", "Iterable", "Iterator", "Generator"}
_ITERABLE |= {"AsyncIterable", "AsyncIterator", "AsyncGenerator"}
_MAPPINGS = {"dict", "Mapping", "MutableMapping"}
_SAME_ELEMENTS = ("list", "sorted", "reversed", "set", "tuple")


def _type_arguments(annotation: Annotation, kinds: set[str]) -> list[cst.BaseExpression]:
    """Returns what stands in the brackets of an annotation, if it is one of some generic types."""
    members = annotations.alternatives(annotation) if annotation else []
    members = [member for member in members if not is_name(member, "None")]
    if (
        len(members) == 1
        and type(members[0]) is cst.Subscript
        and annotations.typing_name(members[0]) in kinds
    ):
        return subscripts(members[0])
    return []


def _nth(arguments: list[cst.BaseExpression], index: int) -> Annotation:
    return arguments[index] if index < len(arguments) else None


def _tuple_item(annotation: Annotation, index: int | None) -> Annotation:
    """Returns the type of one item of a tuple or, without `index`, of every item."""
    items = _type_arguments(annotation, {"tuple"})
    if len(items) == 2 and type(items[1]) is cst.Ellipsis:
        return items[0]
    return None if index is None else _nth(items, index)


def _returns(function: object) -> Annotation:
    function = function.function if isinstance(function, Method) else function
    if not isinstance(function, Function) or classes.is_overload(function):
        return None
    returns: cst.Annotation | None = getattr(function.node, "returns", None)
    return returns.annotation if returns else None


@memoised()
def annotation_behind(node: cst.CSTNode) -> Annotation:
    """Returns the annotation that describes an expression, wherever it stands."""
    if type(node) is cst.Await:
        awaited = annotation_behind(node.expression)
        if isinstance(queries.value_of(node.expression), Coroutine):
            return awaited
        results = _type_arguments(awaited, {"Awaitable", "Coroutine"})
        return results[-1] if results else None
    if type(node) is cst.Call:
        return _of_call(node)
    if type(node) is cst.Subscript:
        return _of_subscript(node)
    sources = sources_of(node)
    if type(node) is cst.Name and len(sources) > 1:
        return None
    if sources and isinstance(getter := sources[0], Function):
        return _returns(getter) if classes.method_kind(getter) == "property" else None
    targets = [source for source in sources if isinstance(source, cst.CSTNode)]
    stated = next(filter(None, map(annotations.annotation_of, targets)), None)
    return stated or (of_target(targets[0]) if targets else None)


def sources_of(node: cst.CSTNode) -> list[object]:
    """Returns the bindings and stores that give a name or an attribute its value."""
    if (found := annotations.defining_bindings(node)) or type(node) is not cst.Attribute:
        return [*found]
    holder, name = queries.value_of(node.value), node.attr.value
    if isinstance(holder, Class):
        if member := classes.find_member(holder, name):
            return [binding for binding in member[1] if not isinstance(binding, Function)]
        metaclass = classes.metaclass(holder)
        return [*classes.attribute_sources(metaclass, name)] if metaclass else []
    return [*classes.attribute_sources(holder.cls, name)] if isinstance(holder, Instance) else []


def _of_call(call: cst.Call) -> Annotation:
    if is_name(call.func, *_SAME_ELEMENTS) and call.args:
        return annotation_behind(call.args[0].value)
    mapping = _receiver(call, "get") if len(call.args) == 1 else None
    return _mapped(mapping, 1) or _returns(queries.value_of(call.func))


def _receiver(call: cst.CSTNode | None, method: str) -> cst.BaseExpression | None:
    """Returns `x` for `x.method(...)`."""
    callee = call.func if type(call) is cst.Call else None
    return callee.value if type(callee) is cst.Attribute and callee.attr.value == method else None


def _mapped(mapping: cst.BaseExpression | None, position: int) -> Annotation:
    """Returns the type of a mapping's keys, for position 0, or of its values."""
    return _nth(_type_arguments(annotation_behind(mapping), _MAPPINGS), position) if mapping else None


def _special_method(node: cst.BaseExpression, name: str) -> Annotation:
    value = queries.value_of(node)
    return _returns(classes.find_method(value.cls, name)) if isinstance(value, Instance) else None


def _of_subscript(node: cst.Subscript) -> Annotation:
    key, container = node.slice[0].slice, annotation_behind(node.value)
    if type(key) is not cst.Index:
        return container if _type_arguments(container, _INDEXED) else None
    index = key.value.evaluated_value if type(key.value) is cst.Integer else None
    return (
        _mapped(node.value, 1)
        or _nth(_type_arguments(container, _INDEXED), 0)
        or _tuple_item(container, index)
        or _special_method(node.value, "__getitem__")
    )


def iterated(container: cst.BaseExpression) -> Annotation:
    """Returns the type of what a loop over an expression gets."""
    if held := _mapped(_receiver(container, "keys"), 0) or _mapped(_receiver(container, "values"), 1):
        return held
    annotation = _special_method(container, "__iter__") or annotation_behind(container)
    return _nth(_type_arguments(annotation, _ITERABLE | _MAPPINGS), 0) or _tuple_item(annotation, None)


def of_target(target: cst.CSTNode) -> Annotation:
    """Returns the type of what an assignment, a loop or a caller puts into a variable."""
    if stated := annotations.annotation_of(target):
        return stated
    if type(target) is cst.Param:
        return receivers.inherited_annotation(target)
    if value := assigned(target):
        return annotation_behind(value)
    if isinstance(loop := parent(target), cst.For | cst.CompFor):
        return iterated(loop.iter)
    if (place := unpacking(target)) is None:
        return None
    targets, index = place
    pairs = loop.iter if isinstance(loop := parent(targets), cst.For | cst.CompFor) else None
    if type(pairs) is cst.Call and is_name(pairs.func, "enumerate") and pairs.args:
        return iterated(pairs.args[0].value) if index == 1 else None
    return _mapped(_receiver(pairs, "items"), index) or _tuple_item(of_target(targets), index)


def unpacking(target: cst.CSTNode) -> tuple[cst.Tuple | cst.List, int] | None:
    """Returns the targets among which one stands, and its index, unless a star makes that uncertain."""
    element = parent(target)
    targets = element and parent(element)
    if not isinstance(targets, cst.Tuple | cst.List) or cst.StarredElement in map(type, targets.elements):
        return None
    return targets, targets.elements.index(element)


def host_object(annotation: Annotation) -> Value | None:
    """Returns the object that an annotation describes, if it is a host's."""
    value = annotations.instance_of(annotation) if annotation else None
    return value if isinstance(value, Instance) and declared.host_of(value) else None


def taken_out(node: cst.CSTNode, is_target: bool = False) -> Value | None:
    """Returns the host's object that an expression, or a target, gets from an annotated container."""
    if not project().has_hosts:
        return None
    return host_object(of_target(node) if is_target else annotation_behind(node))
