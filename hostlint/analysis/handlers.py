"""Which `except` clause, if any, catches an exception at a given place. `hostlint.flow` can tell more."""

from collections.abc import Iterator

import libcst as cst

from hostlint.flow import Catcher, Verdict, catches, caught_classes, error_class
from hostlint.flow import catchers as all_catchers

__all__ = ["catcher_of", "catchers"]


def catchers(node: cst.CSTNode) -> Iterator[Catcher]:
    """Yields the `except` clauses and `suppress(...)` items that an error at a node meets, in order."""
    return filter(caught_classes, all_catchers(node))


def catcher_of(node: cst.CSTNode, exception: str) -> Catcher | None:
    """Returns the clause in the same function that catches an exception at a node, or that may."""
    error = error_class(exception)
    for catcher in catchers(node):
        verdict = catches(catcher, error)
        is_unresolved = any(not caught.aliases for caught in caught_classes(catcher))
        if verdict is Verdict.YES or is_unresolved:
            return catcher
    return None
