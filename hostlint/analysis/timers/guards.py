"""What a handler does about an error: nothing, a line in the log, or something more."""

from collections.abc import Iterable

import libcst as cst

from hostlint.flow import (
    ANY_ERROR,
    Catcher,
    ErrorClass,
    Verdict,
    calls_in,
    catchers,
    catches,
    caught_classes,
    handling_here,
    is_sleep,
    is_spelt,
)
from hostlint.semantic import memoised
from hostlint.source.syntax import is_name, last_name
from hostlint.source.tree import contains, descendants, find


def guard_of(node: cst.CSTNode, error: ErrorClass = ANY_ERROR) -> Catcher | None:
    """Returns the handler or context manager, in the same function, where an error at a node ends."""
    found = handling_here(node, error)
    return found.by if found.verdict is Verdict.YES and isinstance(found.by, Catcher) else None


def is_broad(catcher: Catcher) -> bool:
    """Returns whether it catches `Exception`."""
    return catches(catcher, ANY_ERROR) is Verdict.YES


def expected_errors(nodes: Iterable[cst.CSTNode]) -> list[ErrorClass]:
    """Returns the kinds of error, short of `Exception`, that the handlers around some nodes name."""
    narrow = (catcher for node in nodes for catcher in catchers(node) if not is_broad(catcher))
    return [caught for catcher in narrow for caught in caught_classes(catcher) if caught.is_error]


def only_reports(call: cst.Call) -> bool:
    """Returns whether a call logs or prints, or formats something for that."""
    return is_spelt(call.func, "reporting-calls")


def _error_uses(handler: cst.CSTNode) -> list[cst.CSTNode]:
    """Returns the places where a handler reads the error that it caught."""
    alias = getattr(handler, "name", None)
    name = last_name(alias.name) if isinstance(alias, cst.AsName) else ""
    return [
        node for node in descendants(handler) if is_name(node, name) and not (alias and contains(alias, node))
    ]


@memoised(False)
def acts(block: cst.CSTNode) -> bool:
    """Returns whether a handler, `finally` or statement does more than log, count, wait and leave."""
    if isinstance(block, cst.WithItem):
        return False
    calls = calls_in(block)
    harmless: list[cst.CSTNode] = [call for call in calls if only_reports(call) or is_sleep(call)]
    if any(not any(contains(outer, call) for outer in harmless) for call in calls):
        return True
    if any(type(store.target) is not cst.Name for store in find(block, cst.AssignTarget)):
        return True
    values = [statement.value for statement in find(block, cst.Assign)]
    if any(is_name(value, "True", "False") for value in values):
        return True
    values += [statement.value for statement in find(block, cst.Return) if statement.value]
    return any(contains(value, use) for use in _error_uses(block) for value in values)


def is_silent(catcher: Catcher) -> bool:
    """Returns whether a broad guard leaves no trace of the error."""
    if not is_broad(catcher) or not caught_classes(catcher):
        return False
    if isinstance(catcher, cst.WithItem):
        return True
    counts = any(type(statement.target) is not cst.Name for statement in find(catcher, cst.AugAssign))
    reports = _error_uses(catcher) or any(map(only_reports, calls_in(catcher.body)))
    return not (counts or reports or find(catcher, cst.Raise) or acts(catcher))
