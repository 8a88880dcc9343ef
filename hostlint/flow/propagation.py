"""Follows an error up through the callers of the function that it leaves."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import libcst as cst

from hostlint.flow.exceptions import ErrorClass, Verdict
from hostlint.flow.handlers import UNHANDLED, Handling, handling, handling_along
from hostlint.flow.running import Run, runs
from hostlint.resolve.scopes import Function, enclosing_function
from hostlint.resolve.search import Gap, cut_short, search

MOST_FUNCTIONS = 300
"""That one error is followed through, up or down. The search is then cut short."""


class Fate(NamedTuple):
    """Where an error ends on one way up."""

    kind: Literal["handled", "maybe handled", "scheduled", "handed on", "top"]
    """`top` is a module's code, or a function that the project does not run. See `Run` for the two before."""
    path: tuple[cst.CSTNode, ...]
    """The calls that it has come through, the outermost first, and then where it started."""
    by: cst.CSTNode | None = None
    """What handles it, or may."""
    run: Run | None = None


def _fate(found: Handling, path: tuple[cst.CSTNode, ...]) -> Fate:
    return Fate("handled" if found.verdict is Verdict.YES else "maybe handled", path, found.by)


@search
def fates(node: cst.CSTNode, error: ErrorClass) -> Iterator[Fate | Gap]:
    """Finds where an error that is raised at a node ends, on each way up. Each function is left once."""
    found = handling(node, error)
    if found.verdict is not Verdict.NO:
        yield _fate(found, (node,))
        return
    pending: list[tuple[cst.CSTNode, ...]] = [(node,)]
    seen: set[Function] = set()
    for path in pending:
        function = enclosing_function(path[0])
        if function in seen:
            continue
        if len(seen) > MOST_FUNCTIONS:
            yield cut_short((node, error))
            return
        if function is None or not runs(function):
            yield Fate("top", path)
        if function is None:
            continue
        seen.add(function)
        for run in runs(function).with_gaps():
            if isinstance(run, Gap):
                yield run
            elif run.kind != "called":
                yield Fate(run.kind, path, run=run)
            elif (found := handling_along([*run.via, run.node], error)).verdict is Verdict.NO:
                pending.append((*run.via, run.node, *path))
            else:
                yield _fate(found, (*run.via, run.node, *path))


def handling_anywhere(node: cst.CSTNode, error: ErrorClass) -> Handling:
    """Returns NO if an error gets out on some way up, YES if it is handled on every way, else UNKNOWN."""
    found = fates(node, error)
    handled, doubt = None, None
    for fate in found:
        if fate.kind == "handled":
            handled = handled or Handling(Verdict.YES, fate.by)
        elif fate.kind in ("maybe handled", "handed on"):
            doubt = doubt or Handling(Verdict.UNKNOWN, fate.run.node if fate.run else fate.by)
        elif fate.kind == "scheduled" or _is_really_top(fate):
            return UNHANDLED
    if doubt is None and not found.complete:
        return Handling(Verdict.UNKNOWN)
    return doubt or handled or UNHANDLED


def _is_really_top(fate: Fate) -> bool:
    function = enclosing_function(fate.path[0])
    return function is None or runs(function).complete
