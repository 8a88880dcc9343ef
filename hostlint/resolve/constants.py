"""What constant an expression is."""

import libcst as cst

from hostlint.resolve import queries
from hostlint.resolve.annotations import defining_bindings
from hostlint.resolve.classes import attribute_sources
from hostlint.resolve.context import memoised
from hostlint.resolve.scopes import Class
from hostlint.resolve.values import Instance
from hostlint.source.syntax import assigned, is_name, string


def sole_definition(node: cst.CSTNode) -> cst.BaseExpression | None:
    """Returns the expression that a name or attribute is set to, if nothing else can have set it."""
    targets: list[object] = [*defining_bindings(node)]
    if type(node) is cst.Attribute and not targets:
        holder = queries.value_of(node.value)
        cls = holder.cls if isinstance(holder, Instance) else holder
        targets = [*attribute_sources(cls, node.attr.value)] if isinstance(cls, Class) else []
    return assigned(targets[0]) if len(targets) == 1 and isinstance(targets[0], cst.CSTNode) else None


@memoised()
def _followed(node: cst.BaseExpression) -> cst.BaseExpression | None:
    definition = sole_definition(node)
    return (definition and _followed(definition)) or node


def constant_expression(node: cst.BaseExpression) -> cst.BaseExpression:
    """Returns the expression behind variables, constants and enum members that have one definition each."""
    return _followed(node) or node


def constant_text(node: cst.CSTNode | None) -> str | None:
    """Returns the string that an expression always is."""
    return string(constant_expression(node)) if isinstance(node, cst.BaseExpression) else None


def constant_number(node: cst.CSTNode | None) -> int | float | None:
    """Returns the number that an expression always is."""
    found = constant_expression(node) if isinstance(node, cst.BaseExpression) else None
    if type(found) is cst.UnaryOperation and type(found.operator) is cst.Minus:
        number = constant_number(found.expression) if isinstance(found.expression, cst.BaseNumber) else None
        return None if number is None else -number
    return found.evaluated_value if isinstance(found, cst.Integer | cst.Float) else None


def constant_truth(node: cst.CSTNode | None) -> bool | None:
    """Returns whether an expression is always true or always false; None if it is not constant."""
    if type(node) is cst.UnaryOperation and type(node.operator) is cst.Not:
        truth = constant_truth(node.expression)
        return None if truth is None else not truth
    found = constant_expression(node) if isinstance(node, cst.BaseExpression) else None
    if is_name(found, "True", "False", "None"):
        return is_name(found, "True")
    for value in (constant_text(found), constant_number(found)):
        if value is not None:
            return bool(value)
    return None
