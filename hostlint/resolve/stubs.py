"""Decides the tests of `sys.version_info` that stubs may hold."""

import libcst as cst

from hostlint.source.syntax import dotted


def version_test(test: cst.BaseExpression, version: tuple[int, int]) -> bool | None:
    """Returns the outcome of a stub's test for a Python version; None if it depends on something else."""
    if type(test) is cst.BooleanOperation:
        outcomes = {version_test(test.left, version), version_test(test.right, version)}
        decisive = type(test.operator) is cst.Or
        if decisive in outcomes:
            return decisive
        return None if None in outcomes else not decisive
    if type(test) is not cst.Comparison or dotted(test.left) != "sys.version_info":
        return None
    operator, bound = test.comparisons[0].operator, test.comparisons[0].comparator
    if type(bound) is not cst.Tuple or not isinstance(operator, cst.GreaterThanEqual | cst.LessThan):
        return None
    numbers = tuple(item.value.evaluated_value for item in bound.elements if type(item.value) is cst.Integer)
    return (version >= numbers) == (type(operator) is cst.GreaterThanEqual)
