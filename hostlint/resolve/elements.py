"""What comes out of a list or dict whose annotation says that it holds a host's objects."""

import libcst as cst

from hostlint.resolve import annotations, classes, declared, queries, receivers
from hostlint.resolve.context import memoised, project
from hostlint.resolve.reaching import reaching
from hostlint.resolve.scopes import Function
from hostlint.resolve.values import Instance, Method, Value
from hostlint.source.syntax import assigned, is_name, subscripts
from hostlint.source.tree import parent

_SEQUENCES = {"list", "set", "frozenset", "Sequence", "Iterable", "Iterator", "Collection", "Generator"}
_SEQUENCES |= {"AsyncIterable", "AsyncIterator", "AsyncGenerator"}
_MAPPINGS = {"dict", "Mapping", "MutableMapping"}
_SAME_ELEMENTS = ("list", "sorted", "reversed", "tuple")


@memoised()
def _annotation_behind(node: cst.CSTNode) -> cst.BaseExpression | None:
    """The annotation of a variable, an attribute or a property, or of what a call returns."""
    sources: list[object] = []
    if type(node) is cst.Await:
        return _annotation_behind(node.expression)
    if type(node) is cst.Name:
        sources += found if len(found := reaching(node)) == 1 else ()
    elif type(node) is cst.Attribute and isinstance(base := queries.value_of(node.value), Instance):
        sources += classes.attribute_sources(base.cls, node.attr.value)[:1]
    elif type(node) is cst.Call:
        if is_name(node.func, *_SAME_ELEMENTS) and node.args:
            return _annotation_behind(node.args[0].value)
        callee = queries.value_of(node.func)
        sources.append(callee.function if isinstance(callee, Method) else callee)
    source = sources[0] if sources else None
    if isinstance(source, Function):
        returns = None if classes.is_overload(source) else getattr(source.node, "returns", None)
        return returns and returns.annotation
    if not isinstance(source, cst.CSTNode):
        return None
    if stated := annotations.annotation_of(source):
        return stated
    if type(source) is cst.Param:
        return receivers.inherited_annotation(source)
    return _annotation_behind(value) if (value := assigned(source)) else None


def _held(container: cst.BaseExpression, kinds: set[str], position: int) -> Value | None:
    annotation = _annotation_behind(container) if project().has_hosts else None
    return _element(annotation, kinds, position) if annotation else None


def _element(annotation: cst.BaseExpression, kinds: set[str], position: int) -> Value | None:
    found = [one for one in annotations.alternatives(annotation) if not is_name(one, "None")]
    if (
        len(found) != 1
        or type(found[0]) is not cst.Subscript
        or annotations.typing_name(found[0]) not in kinds
    ):
        return None
    inner = subscripts(found[0])[position : position + 1]
    value = annotations.instance_of(inner[0]) if inner else None
    return value if isinstance(value, Instance) and declared.host_of(value) else None


def looked_up(container: cst.BaseExpression) -> Value | None:
    """What `container[key]` or `container.get(key)` gives."""
    return _held(container, _MAPPINGS, 1) or _held(container, {"list", "Sequence"}, 0)


def iterated(container: cst.BaseExpression) -> Value | None:
    value = queries.value_of(container) if project().has_hosts else None
    method = classes.find_method(value.cls, "__iter__") if isinstance(value, Instance) else None
    returns = getattr(method.node, "returns", None) if method else None
    return _element(returns.annotation, _SEQUENCES, 0) if returns else _held(container, _SEQUENCES, 0)


def looped_over(target: cst.CSTNode) -> Value | None:
    """What the variable of a `for` holds; in `for key, value in table.items()`, the second one."""
    above, is_second = parent(target), False
    if type(above) is cst.Element and type(pair := parent(above)) is cst.Tuple:
        above, is_second = parent(pair), len(pair.elements) == 2 and pair.elements[1] is above
        if not is_second:
            return None
    if not isinstance(above, cst.For | cst.CompFor):
        return None
    source = above.iter
    callee, args = (source.func, source.args) if type(source) is cst.Call else (None, ())
    if type(callee) is cst.Attribute and callee.attr.value == ("items" if is_second else "values"):
        return _held(callee.value, _MAPPINGS, 1)
    if is_second:
        return iterated(args[0].value) if args and is_name(callee, "enumerate") else None
    return iterated(source)
