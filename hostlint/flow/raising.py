"""Which exceptions get out of a block, from where, and by which way."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Literal, NamedTuple

import libcst as cst

from hostlint.flow.backward import parameter_behind
from hostlint.flow.callables import Callee
from hostlint.flow.exceptions import ANY_ERROR, ErrorClass, Verdict, error_classes, overlaps
from hostlint.flow.handlers import (
    Handler,
    catchers,
    caught_classes,
    handler_around,
    handling,
    handling_along,
    handling_here,
    is_reraise,
    passes_on,
    wrapper_handles,
)
from hostlint.flow.naming import has_body
from hostlint.flow.order import facts_at
from hostlint.flow.summaries import Enters, Entry, Frame, calls_in, frames, run_by
from hostlint.flow.tasks import ends_elsewhere
from hostlint.flow.unread import Guess, guess_at, listed_errors
from hostlint.resolve.calls import function_behind
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.libraries import declared_value
from hostlint.resolve.scopes import Class, Function
from hostlint.resolve.search import Gap, search
from hostlint.resolve.values import External
from hostlint.source.syntax import TRIES, statement_of
from hostlint.source.tree import find, parent

Cause = Literal["listed", "raise"] | Guess
"""A call that the catalogue describes, a `raise`, or what any other unread call looks like."""
LIBRARY_DEPTH = 4
"""How many calls deep an installed library is read."""


class Raised(NamedTuple):
    """An error, and the way by which it arrives."""

    error: ErrorClass
    cause: Cause
    path: tuple[cst.CSTNode, ...]
    """From the node in the block that was asked about, through calls, down to where it starts."""
    is_certain: bool = True
    """False if something on the way may catch it."""
    is_guess: bool = False
    """True if a callee on the way is known only by its name."""
    behind: "Raised | None" = None
    """For a `raise` in a handler: the error that the handler has caught."""

    @property
    def node(self) -> cst.CSTNode:
        return self.path[0]

    @property
    def origin(self) -> cst.CSTNode:
        return self.path[-1]


def is_followed(function: Function) -> bool:
    """Returns whether a function is read. A host's is not, so that its lock gives the same findings."""
    module = function.module
    is_host = not module.is_own and module.qualname.partition(".")[0] in project().host_packages
    return has_body(function) and not is_host


def _by_unread_callee(callee: Callee, node: cst.CSTNode) -> Iterator[Raised]:
    listed, function = listed_errors(callee), callee.function
    if listed is not None:
        yield from (Raised(error, "listed", (node,)) for error in listed)
    elif callee.is_guess and guess_at(callee):
        yield Raised(ANY_ERROR, "unknown", (node,), is_guess=True)
    elif (function and is_followed(function)) or isinstance(value_of(callee.node), Class):
        return
    elif guess := guess_at(callee):
        read = _in_library(callee.node) if guess in ("io-like", "unknown") else None
        if read is None:
            yield Raised(ANY_ERROR, guess, (node,))
        else:
            yield from (Raised(found.error, found.cause, (node,)) for found in read)


@memoised()
def _in_library(callee: cst.CSTNode) -> list[Raised] | None:
    """Returns an error of each class that gets out of an installed function. None if that cannot be read."""
    is_external = isinstance(value_of(callee), External)
    function, _ = (function_behind(declared_value(callee)) if is_external else None) or (None, None)
    if function is None or not is_followed(function):
        return None
    found: dict[tuple[ErrorClass, Cause], Raised] = {}
    for raised in errors_of_calling(Callee(function.node, function), LIBRARY_DEPTH):
        start = raised
        while start.behind:
            start = start.behind
        cause = start.cause if start.cause in ("listed", "io-like") and raised.is_certain else "unknown"
        is_presumed = raised.error is ANY_ERROR and is_expected(raised.path)
        error = ANY_ERROR if cause == "unknown" else raised.error
        found.setdefault((error, cause), Raised(error, "unknown" if is_presumed else cause, raised.path))
    return list(found.values())


def is_expected(path: Iterable[cst.CSTNode]) -> bool:
    """Returns whether a handler on a path is likely to cover what an unread call raises when I/O fails.

    That is one for `OSError`, for all of a library's errors, or for a class that the catalogue lacks.
    """
    catalogue = project().catalogue
    for node in path:
        for catcher in catchers(node):
            for caught in () if passes_on(catcher) else caught_classes(catcher):
                if caught.is_error and catalogue["library-errors"].has_any(caught.aliases):
                    return True
                if (
                    caught.is_error
                    and not caught.is_standard
                    and caught.aliases.isdisjoint(catalogue.exceptions)
                ):
                    return True
    return False


def _caught_by(handler: Handler, depth: int | None) -> Iterator[Raised]:
    """Yields one error of each class and cause that can enter a handler."""
    statement, caught = parent(handler), caught_classes(handler)
    seen = set()
    for raised in errors_in(statement.body, depth) if isinstance(statement, TRIES) else ():
        key = raised.error, raised.cause
        if key not in seen and any(overlaps(named, raised.error) for named in caught):
            seen.add(key)
            yield raised


def _is_optional(node: cst.Raise) -> bool:
    """Returns whether a parameter of the function says if an error is raised again."""
    return any(parameter_behind(test) for test, _ in facts_at(node) if type(test) is cst.Name)


def _by_raise(node: cst.Raise, depth: int | None) -> Iterator[Raised]:
    """Yields what a `raise` makes. In a handler, that takes an error for the handler to catch."""
    handler = handler_around(node)
    made = [] if node.exc is None or is_reraise(node) else error_classes(node.exc)
    if handler is None:
        yield from (Raised(error, "raise", (node,)) for error in made)
    elif made or not (passes_on(handler) or _is_optional(node)):
        for behind in _caught_by(handler, depth):
            again = caught_classes(handler)[:1] if behind.error is ANY_ERROR else [behind.error]
            yield from (Raised(error, "raise", (node,), behind=behind) for error in made or again)


def _sites(frame: Frame, depth: int | None) -> Iterator[Raised]:
    for call in calls_in(frame.block):
        if type(statement_of(call)) is not cst.Raise and not ends_elsewhere(call):
            for callee in run_by(call, frame.stack):
                yield from _by_unread_callee(callee, call)
    for node in find(frame.block, cst.Raise):
        yield from _by_raise(node, None if depth is None else depth - len(frame.stack))


@memoised()
def _entering(depth: int | None) -> Enters:
    def enters(frame: Frame, entry: Entry) -> Hashable | None:
        """Enters a callee once for each set of handlers above it, unless one of those catches everything."""
        function = entry.callee.function
        if len(frame.stack) == depth or not (function and is_followed(function)):
            return None
        if listed_errors(entry.callee) is not None or ends_elsewhere(entry.call):
            return None
        if frame.stack and handling(entry.call, ANY_ERROR).verdict is Verdict.YES:
            return None
        path = frame.path_to(entry.call)
        above = (catcher for node in path[1:] for catcher in catchers(node) if caught_classes(catcher))
        return path[0], frozenset(above)

    return enters


def _past(raised: Raised, verdicts: set[Verdict]) -> Iterator[Raised]:
    """Yields an error unless one of the things on its way handles it."""
    if Verdict.YES not in verdicts:
        yield raised._replace(is_certain=raised.is_certain and Verdict.UNKNOWN not in verdicts)


@search
def errors_in(block: cst.CSTNode, depth: int | None = None) -> Iterator[Raised | Gap]:
    """Finds the errors that arrive in a block or an expression, whether or not it then catches them.

    With `depth`, only those that start at most that many calls away.
    """
    for frame in frames(block, _entering(depth)).with_gaps():
        if isinstance(frame, Gap):
            yield frame
            continue
        wrappers = [wrapper for entry in frame.stack for wrapper in entry.callee.wrappers]
        is_guess = any(entry.callee.is_guess for entry in frame.stack)
        for raised in _sites(frame, depth):
            path = frame.path_to(raised.node)
            verdicts = {handling_along(path[1:], raised.error).verdict}
            verdicts.update(wrapper_handles(wrapper, raised.error) for wrapper in wrappers)
            yield from _past(raised._replace(path=path, is_guess=is_guess or raised.is_guess), verdicts)


@search
def escaping_errors(block: cst.CSTNode, depth: int | None = None) -> Iterator[Raised | Gap]:
    """Finds the errors of a block that no `try` or context manager in its function is known to catch."""
    for raised in errors_in(block, depth).with_gaps():
        if isinstance(raised, Gap):
            yield raised
        else:
            yield from _past(raised, {handling_here(raised.node, raised.error).verdict})


def errors_of_calling(callee: Callee, depth: int | None = None) -> Iterator[Raised]:
    """Yields the errors that get out of a callee, past its decorators and wrappers, when it is run."""
    function = callee.function
    is_read = function is not None and is_followed(function) and listed_errors(callee) is None
    found: Iterable[Raised]
    found = (
        errors_in(function.node.body, depth)
        if function and is_read
        else _by_unread_callee(callee, callee.node)
    )
    for raised in found:
        verdicts = {wrapper_handles(wrapper, raised.error) for wrapper in callee.wrappers}
        if is_read:
            verdicts.add(handling(raised.node, raised.error).verdict)
        yield from _past(raised._replace(is_guess=raised.is_guess or callee.is_guess), verdicts)
