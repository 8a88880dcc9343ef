"""Whether the program is ready for an error: in the function, on the way to it, or in its callers."""

from collections.abc import Sequence
from enum import IntEnum

import libcst as cst

from hostlint.config.state import JsonSource
from hostlint.flow import (
    ANY_ERROR,
    Catcher,
    Fate,
    Handler,
    Verdict,
    after_catch,
    catchers,
    catches,
    caught_classes,
    error_class,
    fates,
    handling_along,
    passes_on,
)
from hostlint.resolve.references import mentions
from hostlint.semantic import enclosing_function, memoised, project
from hostlint.source.syntax import statements
from hostlint.source.tree import contains, parent

_NEAR_CALLERS = 3
_SHORT_BLOCK = 3


class Escape(IntEnum):
    """How far an error gets, on the way on which it gets furthest."""

    CAUGHT = 0
    UNKNOWN = 1
    """It is caught by the callers that were found, but there may be others."""
    CAUGHT_FAR = 2
    """Only a catch-all, many calls above, catches it."""
    LIKELY = 3
    """It gets to code that cannot be read, such as a framework's."""
    CERTAIN = 4


def _is_broad(catcher: cst.CSTNode | None) -> bool:
    return isinstance(catcher, Handler) and catches(catcher, ANY_ERROR) is Verdict.YES


def _counts(verdict: Verdict, by: cst.CSTNode | None) -> bool:
    """A handler whose class is not known counts; a decorator that is not known does not."""
    return verdict is Verdict.YES or isinstance(by, Catcher)


def is_caught_along(way: Sequence[cst.CSTNode], error: str) -> bool:
    """Returns whether an error is caught on a way: the calls that lead to a node, and then the node."""
    return _counts(*handling_along(way, error_class(error)))


def _escape_in(fate: Fate) -> Escape:
    if fate.kind in ("top", "scheduled"):
        return Escape.CERTAIN
    if not _counts(Verdict.YES if fate.kind == "handled" else Verdict.UNKNOWN, fate.by):
        return Escape.LIKELY
    return Escape.CAUGHT_FAR if len(fate.path) > _NEAR_CALLERS + 1 else Escape.CAUGHT


def _has_unresolved_callers(fate: Fate) -> bool:
    """Returns whether an error ends in a function that nothing is known to run, although it is mentioned."""
    function = enclosing_function(fate.path[0]) if fate.kind == "top" else None
    return function is not None and function.name != "__init__" and bool(mentions(function))


def escape_of(way: Sequence[cst.CSTNode], error: str) -> Escape:
    """Returns how far an error gets that is raised at the end of a way."""
    if is_caught_along(way, error):
        return Escape.CAUGHT
    found, furthest = fates(way[0], error_class(error)), Escape.CAUGHT
    for fate in found:
        escape = _escape_in(fate)
        if _has_unresolved_callers(fate):  # they probably do as the known ones do
            escape = Escape.UNKNOWN if any(other.kind == "handled" for other in found) else Escape.LIKELY
        if escape >= Escape.LIKELY:
            is_sure = handling_along(way, error_class(error)).verdict is Verdict.NO
            return escape if is_sure else Escape.LIKELY
        furthest = max(furthest, escape if _is_broad(fate.by) else min(escape, Escape.UNKNOWN))
    return furthest if furthest or found.complete else Escape.UNKNOWN


@memoised(False)
def carries_on(catcher: Catcher) -> bool:
    """Returns whether the function can go on, or return, after a handler has caught an error."""
    if isinstance(catcher, cst.WithItem):
        return True
    points = after_catch(catcher)
    outside = [point for point in points if not isinstance(point, (str, Handler))]
    return "exit" in points or any(not contains(catcher, point) for point in outside)


def _is_for_bad_data(catcher: Catcher, source: JsonSource, is_file: bool) -> bool:
    """`except ValueError` around a long block is as likely meant for something else in it."""
    block = statements(getattr(parent(catcher), "body", catcher))
    if _is_broad(catcher):
        return is_file or (len(block) == 1 and isinstance(block[0], cst.Assign | cst.AnnAssign))
    errors = [error_class(name) for name in source.raises]
    classes = caught_classes(catcher)
    named = [caught for caught in classes if any(not caught.aliases.isdisjoint(e.ancestry) for e in errors)]
    if any(caught.derives_from("ValueError") and "ValueError" not in caught.aliases for caught in named):
        return True
    is_exact = any(not caught.aliases.isdisjoint(source.raises) for caught in named)
    is_general = any("ValueError" in caught.aliases for caught in named)
    is_unread = not classes and catches(catcher, errors[0]) is Verdict.YES
    return (
        is_exact or is_unread or (is_general and (is_file or len(block) <= _SHORT_BLOCK or len(classes) > 1))
    )


def parse_handler(node: cst.CSTNode, source: JsonSource, is_file: bool) -> Catcher | None:
    """Returns the clause around a parse that shows that bad data was expected."""
    found = (catcher for catcher in catchers(node) if source.raises and not passes_on(catcher))
    return next((catcher for catcher in found if _is_for_bad_data(catcher, source, is_file)), None)


def is_under_narrow_handler(node: cst.CSTNode) -> bool:
    """Returns whether a node stands under a handler that names its errors, and goes on after them."""
    return any(
        caught_classes(catcher) and not _is_broad(catcher) and carries_on(catcher)
        for catcher in catchers(node)
    )


def mistaken_handlers(parse: cst.Call, source: JsonSource) -> list[Catcher]:
    """Returns the clauses around a parse that name only another parser's error."""
    others = [other for other in project().catalogue.json_sources if other.format == source.format]
    errors = {error for other in others for error in other.raises if "Decode" in error}
    return [
        catcher
        for catcher in catchers(parse)
        if any(not errors.isdisjoint(caught.aliases) for caught in caught_classes(catcher))
        and all(catches(catcher, error_class(error)) is Verdict.NO for error in source.raises)
    ]
