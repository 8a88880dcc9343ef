"""The values that an expression may have, where a union or several branches leave more than one."""

from collections.abc import Iterable

import libcst as cst

from hostlint.resolve import annotations, elements, queries
from hostlint.resolve.bindings import Binding, Imported
from hostlint.resolve.context import memoised
from hostlint.resolve.reaching import reaching
from hostlint.resolve.scopes import Class, Function
from hostlint.resolve.values import NONE, Instance, Method, Value
from hostlint.source.syntax import assigned

Values = list[Value | None]
"""None stands for a value that is not known."""


def possible_types(node: cst.CSTNode) -> list[Value]:
    """Returns every value that an expression may have, the constant None aside. Empty if one is unknown."""
    values = _values(node)
    return [] if None in values else [value for value in dict.fromkeys(values) if value and value != NONE]


def _joined(nodes: Iterable[cst.CSTNode]) -> Values:
    return [value for node in nodes for value in _values(node)] or [None]


@memoised([None])
def _values(node: cst.CSTNode) -> Values:
    if value := queries.value_of(node):
        return [value]
    if type(node) is cst.IfExp:
        return _joined([node.body, node.orelse])
    if type(node) is cst.BooleanOperation and type(node.operator) is cst.Or:
        return _joined([node.left, node.right])
    if type(node) is cst.NamedExpr:
        return _values(node.value)
    if type(node) is cst.Name:
        return _of_sources(reaching(node))
    if type(node) is cst.Attribute and len(holders := possible_types(node.value)) > 1:
        return [queries.member(holder, node.attr.value) for holder in holders]
    if type(node) is cst.Attribute:
        return _of_attribute(node)
    if type(node) is cst.Call and not (annotation := elements.annotation_behind(node)):
        return [result for callee in _values(node.func) for result in _results(callee)]
    annotation = elements.annotation_behind(node)
    return annotations.instances_of(annotation) if annotation else [None]


def _of_attribute(node: cst.Attribute) -> Values:
    sources = elements.sources_of(node)
    if sources and isinstance(sources[0], Function):
        annotation = elements.annotation_behind(node)
        return annotations.instances_of(annotation) if annotation else [None]
    targets = [source for source in sources if isinstance(source, cst.Name | cst.Attribute)]
    stated = next(filter(None, map(annotations.annotation_of, targets)), None)
    values = annotations.instances_of(stated) if stated else _of_sources(targets)
    return values if len({*values} - {NONE}) > 1 else [None]  # `member` had its reason to refuse a single one


def _of_sources(sources: Iterable[Binding | cst.Attribute]) -> Values:
    values: Values = []
    for source in sources:
        if (value := queries.bound_value([source])) or isinstance(source, Imported | Function | Class):
            values.append(value)
        elif (given := assigned(source)) and not annotations.annotation_of(source):
            values += _values(given)
        else:
            annotation = elements.of_target(source)
            values += annotations.instances_of(annotation) if annotation else [None]
    return values or [None]


def _results(callee: Value | None) -> Values:
    if isinstance(callee, Class):
        return [Instance(callee)]
    if not isinstance(callee, Function | Method):
        return [None]
    function = callee.function if isinstance(callee, Method) else callee
    if function.is_async or function.is_generator or getattr(function.node, "returns", None):
        return [None if function.is_async else queries.result_of(callee)]
    return _joined(function.returned)
