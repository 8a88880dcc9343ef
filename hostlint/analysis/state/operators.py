"""What comparing, negating, dividing and the like do with a part of the document."""

import libcst as cst

from hostlint.analysis.state import expressions
from hostlint.analysis.state.conditions import compared, subset_facts, type_test
from hostlint.analysis.state.containers import SIZED, as_number
from hostlint.analysis.state.definitions import words_in
from hostlint.analysis.state.frames import Frame
from hostlint.analysis.state.leads import names_a_file
from hostlint.analysis.state.values import (
    Keys,
    Raw,
    Value,
    Verdict,
    verdict,
)
from hostlint.semantic import names_of
from hostlint.source.syntax import STRINGS, is_name, last_name

_ARITHMETIC = (cst.Add, cst.Subtract, cst.Multiply, cst.Divide, cst.FloorDivide)
_ORDERINGS = (cst.LessThan, cst.LessThanEqual, cst.GreaterThan, cst.GreaterThanEqual)
_FOLDER_WORDS = {
    "dir",
    "directory",
    "folder",
    "path",
    "root",
    "home",
    "parent",
    "workdir",
    "cwd",
    "workspace",
}


def comparison(frame: Frame, node: cst.Comparison) -> Value | None:
    left, first = node.left, node.comparisons[0]
    if type(left) is cst.Call and is_name(left.func, "type") and len(left.args) == 1:
        tested = expressions.evaluate(frame, left.args[0].value)
        found = (
            type_test(tested, expressions.operand(frame, first.comparator))
            if isinstance(tested, Raw)
            else None
        )
        return (
            found.negated()
            if found and isinstance(first.operator, cst.IsNot | cst.NotEqual | cst.NotIn)
            else found
        )
    operands = [
        expressions.operand(frame, one) for one in (left, *(one.comparator for one in node.comparisons))
    ]
    if isinstance(first.operator, cst.In | cst.NotIn) and isinstance(holder := operands[1][1], Raw):
        frame.use(node, holder, SIZED, "`in`", "TypeError")
    for _, value in operands if isinstance(first.operator, _ORDERINGS) else ():
        if isinstance(value, Raw):
            as_number(frame, node, value, "comparing it")
    return compared(first.operator, *operands) if len(operands) == 2 else None


def unary(frame: Frame, node: cst.UnaryOperation) -> Value | None:
    value = expressions.evaluate(frame, node.expression)
    if isinstance(value, Raw) and type(node.operator) is not cst.Not:
        frame.trust(value)
    return verdict(value).negated() if type(node.operator) is cst.Not else None


def _is_folder(node: cst.BaseExpression) -> bool:
    if type(node) is cst.BinaryOperation and type(node.operator) is cst.Divide:
        return isinstance(node.right, STRINGS) or _is_folder(node.left)
    word = last_name(node.func if type(node) is cst.Call else node)
    return not words_in(word).isdisjoint(_FOLDER_WORDS) or any("pathlib." in one for one in names_of(node))


def binary(frame: Frame, node: cst.BinaryOperation) -> Value | None:
    left, right = expressions.operand(frame, node.left), expressions.operand(frame, node.right)
    if (
        type(node.operator) is cst.Divide
        and isinstance(part := right[1], Raw)
        and (names_a_file(part.path) or _is_folder(node.left))
    ):
        frame.use_as_path(node, part, "`/`")
    if type(node.operator) is cst.Subtract and Keys in (type(left[1]), type(right[1])):
        return Verdict({}, subset_facts(left, right))
    for _, value in (left, right) if isinstance(node.operator, _ARITHMETIC) else ():
        if isinstance(value, Raw):
            as_number(frame, node, value, "arithmetic")
    return None
