"""Matches calls against the catalogue."""

import libcst as cst

from hostlint.resolve.calls import function_behind
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.names import names_of
from hostlint.resolve.scopes import Function


def has_body(function: Function) -> bool:
    """Returns whether a function's source says what it does, which a stub's does not."""
    return not function.module.is_stub


def is_own(function: Function) -> bool:
    """Returns whether a function is the project's own code."""
    return function.module.is_own and has_body(function)


@memoised(())
def call_names(callee: cst.CSTNode) -> list[str]:
    """Returns the names under which the catalogue may know a callee. An unread method is `?.name` too."""
    names = names_of(callee)
    if type(callee) is cst.Attribute and function_behind(value_of(callee)) is None:
        return [*names, f"?.{callee.attr.value}"]
    return names


def is_listed(callee: cst.CSTNode, key: str) -> bool:
    """Returns whether a callee is in one of the catalogue's lists."""
    return project().catalogue[key].has_any(call_names(callee))


def uncalled(node: cst.BaseExpression) -> cst.BaseExpression:
    """Returns `retry` for both `retry` and `retry(3)`, as decorators and context managers are written."""
    return node.func if type(node) is cst.Call else node
