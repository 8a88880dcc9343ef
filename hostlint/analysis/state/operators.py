"""What comparing, negating, dividing and the like do with a part of the document."""

import libcst as cst

from hostlint.analysis.state.conditions import compared, subset_facts, type_test
from hostlint.analysis.state.containers import SIZED, as_number
from hostlint.analysis.state.frames import Frame
from hostlint.analysis.state.paths import says, words_in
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


def comparison(frame: Frame, node: cst.Comparison) -> Value | None:
    left, first = node.left, node.comparisons[0]
    if type(left) is cst.Call and is_name(left.func, "type") and len(left.args) == 1:
        tested = frame.evaluate(left.args[0].value)
        found = type_test(tested, frame.operand(first.comparator)) if isinstance(tested, Raw) else None
        return (
            found.negated()
            if found and isinstance(first.operator, cst.IsNot | cst.NotEqual | cst.NotIn)
            else found
        )
    operands = [frame.operand(side) for side in (left, *(side.comparator for side in node.comparisons))]
    if isinstance(first.operator, cst.In | cst.NotIn) and isinstance(holder := operands[1][1], Raw):
        frame.use(node, holder, SIZED, "`in`", "TypeError")
    for _, value in operands if isinstance(first.operator, _ORDERINGS) else ():
        if isinstance(value, Raw):
            as_number(frame, node, value, "comparing it")
    return compared(first.operator, *operands) if len(operands) == 2 else None


def unary(frame: Frame, node: cst.UnaryOperation) -> Value | None:
    value = frame.evaluate(node.expression)
    if isinstance(value, Raw) and type(node.operator) is not cst.Not:
        frame.trust(value)
    return verdict(value).negated() if type(node.operator) is cst.Not else None


def _is_folder(node: cst.BaseExpression) -> bool:
    if type(node) is cst.BinaryOperation and type(node.operator) is cst.Divide:
        return isinstance(node.right, STRINGS) or _is_folder(node.left)
    word = last_name(node.func if type(node) is cst.Call else node)
    return says(words_in(word), "path-words") or any(name.startswith("pathlib.") for name in names_of(node))


def _names_a_file(part: Raw) -> bool:
    return bool(part.path) and isinstance(key := part.path[-1], str) and says(words_in(key), "path-words")


def binary(frame: Frame, node: cst.BinaryOperation) -> Value | None:
    left, right = frame.operand(node.left), frame.operand(node.right)
    if (
        type(node.operator) is cst.Divide
        and isinstance(part := right[1], Raw)
        and (_names_a_file(part) or _is_folder(node.left))
    ):
        frame.use_as_path(node, part, "`/`")
    if type(node.operator) is cst.Subtract and Keys in (type(left[1]), type(right[1])):
        return Verdict({}, subset_facts(left, right))
    for _, value in (left, right) if isinstance(node.operator, _ARITHMETIC) else ():
        if isinstance(value, Raw):
            as_number(frame, node, value, "arithmetic")
    return None
