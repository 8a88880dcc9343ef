"""Which exceptions get out of a block, from where, and by which way."""

from collections.abc import Hashable, Iterator
from itertools import islice
from typing import Literal, NamedTuple

import libcst as cst

from hostlint.flow.callables import Callee
from hostlint.flow.exceptions import ANY_ERROR, ErrorClass, Verdict, error_class, error_classes, overlaps
from hostlint.flow.handlers import (
    catchers,
    caught_classes,
    handler_around,
    handling,
    handling_along,
    handling_here,
    is_reraise,
    wrapper_handles,
)
from hostlint.flow.naming import call_names, has_body
from hostlint.flow.summaries import Entry, Frame, calls_in, frames, run_by
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.libraries import typed_names
from hostlint.resolve.scopes import Class
from hostlint.resolve.search import Gap, search
from hostlint.source.syntax import TRIES, last_name, statement_of
from hostlint.source.tree import find, parent

Cause = Literal["listed", "raise", "injected", "unknown"]
"""A call that the catalogue describes, a `raise`, a callable that was handed in, any other unread call."""

_LISTS = {"io-calls": "OSError", "parsing-calls": "ValueError", "risky-calls": "Exception"}


class Raised(NamedTuple):
    error: ErrorClass
    cause: Cause
    path: tuple[cst.CSTNode, ...]
    """From the node in the block that was asked about, through calls, down to where it starts."""
    is_certain: bool = True
    """False if something on the way may catch it, or a callee on the way is a guess."""

    @property
    def node(self) -> cst.CSTNode:
        return self.path[0]

    @property
    def origin(self) -> cst.CSTNode:
        return self.path[-1]


@memoised()
def listed_errors(callee: cst.CSTNode) -> list[ErrorClass] | None:
    """Returns what the catalogue says that a callee raises, which may be nothing; None if it is silent."""
    catalogue = project().catalogue
    table, names = catalogue.table("raises"), call_names(callee)
    if any(last_name(callee) in calls.words for calls in table.values()):
        names = [*names, *typed_names(callee)]  # this reads libraries, so it is asked only if it can matter
    found = [error for error, calls in table.items() if calls.has_any(names)]
    found = found or [error for key, error in _LISTS.items() if catalogue[key].has_any(names)]
    return (
        [error_class(error) for error in found] if found or catalogue["safe-calls"].has_any(names) else None
    )


def _by_unread_callee(callee: Callee) -> Iterator[tuple[ErrorClass, Cause]]:
    listed = listed_errors(callee.node)
    function = callee.function
    if listed is not None:
        yield from ((error, "listed") for error in listed)
    elif not (function and has_body(function)) and not isinstance(value_of(callee.node), Class):
        yield ANY_ERROR, "injected" if callee.parameter else "unknown"


def _by_raise(node: cst.Raise) -> Iterator[tuple[ErrorClass, Cause]]:
    """Yields what a `raise` makes. In a handler it is as likely as what that handler catches."""
    if node.exc is None or is_reraise(node):
        return
    handler = handler_around(node)
    statement = handler and parent(handler)
    causes: list[Cause] = ["raise"]
    if handler and isinstance(statement, TRIES):
        caught = caught_classes(handler)
        tried = (
            raised for raised in errors_in(statement.body) if any(overlaps(c, raised.error) for c in caught)
        )
        causes = [raised.cause for raised in islice(tried, 1)]
    yield from ((error, cause) for cause in causes for error in error_classes(node.exc))


def _sites(frame: Frame) -> Iterator[tuple[cst.CSTNode, ErrorClass, Cause]]:
    for call in calls_in(frame.block):
        if type(statement_of(call)) is not cst.Raise:
            for callee in run_by(call, frame.stack):
                yield from ((call, *found) for found in _by_unread_callee(callee))
    for node in find(frame.block, cst.Raise):
        yield from ((node, *found) for found in _by_raise(node))


def _enters(frame: Frame, entry: Entry) -> Hashable | None:
    """Enters a callee once for each set of handlers above it, unless one of those catches everything."""
    if listed_errors(entry.callee.node) is not None:
        return None
    if frame.stack and handling(entry.call, ANY_ERROR).verdict is Verdict.YES:
        return None
    path = frame.path_to(entry.call)
    return path[0], frozenset(
        catcher for node in path[1:] for catcher in catchers(node) if caught_classes(catcher)
    )


@search
def errors_in(block: cst.CSTNode) -> Iterator[Raised | Gap]:
    """Finds the errors that arrive in a block or an expression, whether or not it then catches them."""
    for frame in frames(block, _enters).with_gaps():
        if isinstance(frame, Gap):
            yield frame
            continue
        wrappers = [wrapper for entry in frame.stack for wrapper in entry.callee.wrappers]
        is_guess = any(entry.callee.is_guess for entry in frame.stack)
        for node, error, cause in _sites(frame):
            path = frame.path_to(node)
            verdicts = {handling_along(path[1:], error).verdict}
            verdicts.update(wrapper_handles(wrapper, error) for wrapper in wrappers)
            if Verdict.YES not in verdicts:
                yield Raised(error, cause, path, not is_guess and Verdict.UNKNOWN not in verdicts)


@search
def escaping_errors(block: cst.CSTNode) -> Iterator[Raised | Gap]:
    """Finds the errors of a block that no `try` or context manager in its function is known to catch."""
    for raised in errors_in(block).with_gaps():
        if isinstance(raised, Gap):
            yield raised
        elif (verdict := handling_here(raised.node, raised.error).verdict) is not Verdict.YES:
            yield raised._replace(is_certain=raised.is_certain and verdict is Verdict.NO)
