"""Which loops do the same work again and again until they are told to stop."""

from typing import Literal

import libcst as cst

from hostlint.analysis.timers.guards import only_reports
from hostlint.analysis.timers.inputs import calls_behind, inputs_of
from hostlint.analysis.timers.kinds import does_io
from hostlint.flow import (
    calls_in,
    caught_classes,
    facts_at,
    handler_around,
    is_listed,
    is_pause,
    is_sleep,
    is_spelt,
    is_take,
    waits_for_input,
)
from hostlint.semantic import memoised, project
from hostlint.source.syntax import LOOPS, assigned, dotted, is_name, is_target, last_name
from hostlint.source.tree import ancestors, contains, enclosing, executed, find, parent

Loop = cst.While | cst.For
"""A statement that repeats its body."""
Purpose = Literal["repeats", "retries", "ends"]
"""It goes on until it is told to stop; until an attempt succeeds; or until it has a result or has counted."""

_ORDERINGS = (cst.LessThan, cst.LessThanEqual, cst.GreaterThan, cst.GreaterThanEqual)


def scheduler_calls(loop: Loop) -> list[cst.Call]:
    """Returns the calls such as `run_pending()`, which run every job that is due and let their errors out."""
    return [
        call
        for call in calls_in(loop.body)
        if last_name(call.func) in project().catalogue["schedulers"].words
    ]


def is_paced(loop: Loop) -> bool:
    """Returns whether a loop is seen to sleep, or to wait for input."""
    is_consumer = isinstance(loop, cst.For) and loop.asynchronous is not None
    return is_consumer or any(map(is_pause, calls_in(loop)))


def is_repeating(loop: Loop) -> bool:
    """Returns whether a loop goes on until it is told to stop."""
    return purpose_of(loop) == "repeats"


@memoised("ends")
def purpose_of(loop: Loop) -> Purpose:
    """Returns what ends a loop, judged by its header and its exits."""
    return "ends" if plainly_ends(loop) else _purpose(loop, True)


@memoised(True)
def plainly_ends(loop: Loop) -> bool:
    """Returns whether a loop is seen to end without reading the functions that it calls."""
    purpose = _purpose(loop, False)
    return purpose == "ends" or (purpose == "retries" and not find(loop.body, cst.Try))


def _purpose(loop: Loop, reads_callees: bool) -> Purpose:
    is_open_ended = (
        _is_endless(loop) if isinstance(loop, cst.For) else not _is_goal(loop.test, loop, reads_callees)
    )
    if not is_open_ended:
        return "ends"
    breaks = [node for node in find(loop.body, cst.Break) if enclosing(node, LOOPS) is loop]
    limits = [node for node in find(loop.body, cst.Raise) if not _in_handler(node, loop)]
    if any(_counts(test, loop) for node in limits for test in _tests_before(node, loop)[:1]):
        return "ends"
    found: Purpose = "repeats"
    for leave in (*breaks, *find(loop.body, cst.Return)):
        tests = _tests_before(leave, loop)
        if _in_handler(leave, loop):
            if _is_drained(leave):
                return "ends"
        elif tests and _is_goal(tests[0], loop, reads_callees):
            return "ends"
        elif not tests and _follows_work(leave, loop):
            found = "retries"
    return found


def _is_endless(loop: cst.For) -> bool:
    """Returns whether a `for` goes over a subscription, a queue or an endless iterator."""
    sources = calls_behind(loop.iter)[:1]
    if loop.asynchronous is not None:
        return not any(is_spelt(call.func, "finite-streams") for call in sources)
    return type(loop.iter) is cst.Call and (
        is_listed(loop.iter.func, "endless-iterators")
        or (last_name(loop.iter.func) == "iter" and is_take(loop.iter))
        or is_spelt(loop.iter.func, "subscriptions")
    )


def _in_handler(node: cst.CSTNode, loop: Loop) -> bool:
    handler = handler_around(node)
    return handler is not None and contains(loop, handler)


def _tests_before(node: cst.CSTNode, loop: Loop) -> list[cst.BaseExpression]:
    """Returns the tests in a loop's body that decide whether a node runs, the nearest first."""
    branches = (above for above, _ in ancestors(node) if contains(loop.body, above))
    around = [
        above.test if isinstance(above, cst.If) else above.subject
        for above in branches
        if isinstance(above, cst.If | cst.Match)
    ]
    return around or [test for test, _ in facts_at(node) if contains(loop.body, test)]


def _is_drained(leave: cst.CSTNode) -> bool:
    """Returns whether a handler ends the loop as soon as no more work comes."""
    handler = enclosing(leave, (cst.If, cst.ExceptHandler))
    caught = caught_classes(handler) if isinstance(handler, cst.ExceptHandler) else []
    return bool(caught) and all(project().catalogue["idle-errors"].has_any(error.aliases) for error in caught)


def _follows_work(leave: cst.CSTNode, loop: Loop) -> bool:
    """Returns False for the `else: break` after a wait with a time-out, which is a request to stop."""
    statement = enclosing(leave, cst.Try)
    calls = calls_in(statement.body) if statement and contains(loop, statement) else []
    return not calls or not all(is_sleep(call) or only_reports(call) for call in calls)


def _counts(test: cst.BaseExpression, loop: Loop) -> bool:
    """Returns whether a test compares a loop's counter, or the time since its start, with a limit."""
    counters = {dotted(step.target) for step in find(loop.body, cst.AugAssign) if not _in_handler(step, loop)}
    if any(dotted(comparison.left) in counters for comparison in find(test, cst.Comparison)):
        return True
    clocks = [call for call in calls_behind(test) if is_spelt(call.func, "clocks")]
    reset = {dotted(node) for node in executed(loop.body) if isinstance(node, cst.Name) and is_target(node)}
    is_since_start = any(not contains(loop, clock) for clock in clocks)
    is_moved = any(dotted(node) in reset for node in executed(test) if type(node) is cst.Name)
    return is_since_start and not (is_moved and len(clocks) > 2)


def _is_goal(test: cst.BaseExpression, loop: Loop, reads_callees: bool) -> bool:
    """Returns whether a test measures progress, or reads what the loop's own work answers or uses up."""
    is_header = not contains(loop.body, test)
    if _counts(test, loop):
        return True
    asked = [call for call in calls_behind(test) if contains(loop, call)]
    if any(map(waits_for_input, asked)):
        return False  # a sentinel, or the end of a stream
    if reads_callees and any(does_io(call) for call in asked if not is_sleep(call)):
        return True
    if any(is_spelt(call.func, "progress-tests") for call in asked):
        return is_header or not any(map(is_take, calls_in(loop)))
    if not is_header:
        return not is_paced(loop) and any(not is_spelt(call.func, "safe-methods") for call in asked)
    if any(isinstance(target.operator, _ORDERINGS) for target in find(test, cst.ComparisonTarget)):
        return True
    return not _changed_by(loop, reads_callees).isdisjoint(
        dotted(node) for node in inputs_of(test) if _is_whole(node)
    )


def _is_whole(node: cst.CSTNode) -> bool:
    """Returns whether a node is all of a variable or attribute, rather than the `self` of `self.name`."""
    above = parent(node)
    return isinstance(node, cst.Name | cst.Attribute) and type(above) is not cst.Attribute


def _changed_by(loop: Loop, reads_callees: bool) -> set[str | None]:
    """Returns what a loop's work assigns or takes items from, less the flags that ask it to stop."""
    changed = set()
    for node in executed(loop.body):
        if isinstance(node, cst.Name | cst.Attribute) and is_target(node) and not _in_handler(node, loop):
            value, tests = assigned(node), _tests_before(node, loop)
            is_flag = (
                is_name(value, "True", "False", "None")
                and tests
                and not _is_goal(tests[0], loop, reads_callees)
            )
            if not is_flag and not (value and any(map(is_pause, calls_in(value)))):
                changed.add(dotted(node))
        elif type(node) is cst.Attribute and node.attr.value.startswith("pop"):
            changed.add(dotted(node.value))
    return changed - {None}
