"""Callbacks that arm their own next run: the errors that break such a chain, and retries without end."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.timers.confidence import Doubt
from hostlint.analysis.timers.endings import Ending, most_harmful, risks_in
from hostlint.analysis.timers.guards import acts, guard_of, is_broad
from hostlint.analysis.timers.inputs import calls_behind
from hostlint.analysis.timers.kinds import does_io
from hostlint.analysis.timers.raising import Risk
from hostlint.analysis.timers.works import named_works, with_tasks
from hostlint.flow import (
    ANY_ERROR,
    Callee,
    Frame,
    Registration,
    after,
    after_catch,
    calls_in,
    can_follow,
    facts_at,
    frames,
    handler_around,
    is_own,
    is_sleep,
    is_spelt,
    registration,
    runs,
    work_of,
)
from hostlint.flow.summaries import Entry
from hostlint.resolve.constants import constant_number
from hostlint.semantic import Function, enclosing_function, memoised
from hostlint.source.control import point_of
from hostlint.source.syntax import conditions, dotted, leaves
from hostlint.source.tree import contains, descendants, enclosing, find, parent

_HELPERS = 2
_GROWTH = (cst.Multiply, cst.Power, cst.LeftShift)
_ORDERINGS = (cst.LessThan, cst.LessThanEqual, cst.GreaterThan, cst.GreaterThanEqual)


class Rearm(NamedTuple):
    """`path` leads from a callback, through helpers, to a call that has `start` run the callback again."""

    path: tuple[cst.CSTNode, ...]
    start: Registration

    @property
    def call(self) -> cst.CSTNode:
        """The call in the callback itself."""
        return self.path[0]


def _enters_helper(frame: Frame, entry: Entry) -> Hashable | None:
    function = entry.callee.function
    is_helper = function and is_own(function) and not entry.callee.is_guess and len(frame.stack) < _HELPERS
    return frame.path_to(entry.call)[0] if is_helper else None


@memoised(())
def rearms(callback: Function) -> list[Rearm]:
    """Returns the ways in which a function arms a timer, or starts a task, for itself."""
    return [
        Rearm(frame.path_to(call), start)
        for frame in frames(callback.node.body, _enters_helper)
        for call in calls_in(frame.block)
        if (start := registration(call)) and not start.timer.repeats and start.timer.kind != "register"
        if any(callee.function is callback for callee in _run_by(start, frame))
    ]


def _run_by(start: Registration, frame: Frame) -> Iterator[Callee]:
    """Yields what a timer runs. In a wrapper, that is what the call on the stack has passed."""
    for work in with_tasks(named_works(start)):
        parameter = work.callee.parameter
        entry = frame.stack[-1] if frame.stack else None
        given = entry.callee.argument_for(parameter, entry.call) if entry and parameter else None
        yield from work_of(given) if given else [work.callee]


@memoised()
def chain_ending(callback: Function) -> Ending | None:
    """Returns the error after which a callback that arms its own next run does not get to do so."""
    return most_harmful(chain_endings(callback))


def chain_endings(callback: Function) -> Iterator[Ending]:
    """Yields each error that keeps a callback from arming its next run."""
    arms = rearms(callback)
    regular = [arm for arm in arms if not any(map(handler_around, arm.path))]
    for risk in risks_in(callback.node.body) if regular else ():
        skipped = [arm for arm in regular if _skips(risk, arm)]
        if risk.kind == "remote" or not skipped or any(_is_armed_anyway(risk, arm) for arm in regular):
            continue
        guard = guard_of(risk.node, risk.error)
        if guard is not None:
            onward = after_catch(guard)
            goes_on = any(point_of(arm.call) in onward for arm in arms)
            if goes_on or not is_broad(guard) or acts(guard) or all(map(_is_deferral, skipped)):
                continue
        doubts: list[Doubt] = ["one result"] if all(map(_waits_for_result, skipped)) else []
        doubts += ["on purpose"] if type(risk.node) is cst.Raise else []
        doubts += ["restarted"] if not risk.is_strict and not doubts and _watches_a_file(callback) else []
        yield Ending(risk, guard, frozenset(doubts))


@memoised(False)
def _watches_a_file(callback: Function) -> bool:
    """Returns whether a callback also runs each time that a file or socket is ready."""
    calls = (run.node for run in runs(callback) if run.kind != "called")
    return any(type(call) is cst.Call and is_spelt(call.func, "watching-methods") for call in calls)


def _parting(risk: Risk, arm: Rearm) -> tuple[cst.CSTNode, cst.CSTNode] | None:
    """Returns the nodes, in one function, at which the way to an error and that to the timer part."""
    pair = next((pair for pair in zip(risk.path, arm.path, strict=False) if pair[0] is not pair[1]), None)
    return pair if pair and enclosing_function(pair[0]) is enclosing_function(pair[1]) else None


def _skips(risk: Risk, arm: Rearm) -> bool:
    """Returns whether an error comes before the arming. Setting the timer up is taken to work."""
    failing, arming = _parting(risk, arm) or (None, None)
    if failing is None or arming is None or contains(arming, failing):
        return False
    if failing is not risk.node and risk.error is ANY_ERROR and risk.kind not in ("io-like", "awaited"):
        return risk.kind != "slight" and isinstance(parent(failing), cst.Expr)
    return isinstance(failing, cst.Raise) or point_of(arming) in after(failing)


def _is_armed_anyway(risk: Risk, arm: Rearm) -> bool:
    """Returns whether the next run is armed before an error, or in a `finally` around it."""
    failing, arming = _parting(risk, arm) or (None, None)
    if failing is None or arming is None:
        return False
    final = enclosing(arming, cst.Finally)
    statement = final and parent(final)
    return can_follow(arming, failing) or bool(statement and contains(statement, failing))


def _is_deferral(arm: Rearm) -> bool:
    """Returns whether the callback only puts off its one piece of work: it arms itself and returns."""
    branch = enclosing(arm.call, (cst.If, cst.Else))
    return isinstance(branch, cst.If | cst.Else) and leaves(branch.body)


def _waits_for_result(arm: Rearm) -> bool:
    """Returns whether the chain returns early once a call of its own has given some answer."""
    early = (test for test, _ in conditions(arm.call) if not contains(parent(test) or test, arm.call))
    return _is_deferral(arm) or any(does_io(call) for test in early for call in calls_behind(test))


def endless_retries(callback: Function) -> list[Rearm]:
    """Returns the re-arms in a failure handler that have no limit and no growing delay."""
    arms = rearms(callback)
    if not all(handler_around(arm.call) for arm in arms):
        return []
    return [arm for arm in arms if not _is_limited(arm) and not _backs_off(arm)]


def _is_limited(arm: Rearm) -> bool:
    tests = [test for node in (*arm.path, arm.start.call) for test, _ in facts_at(node)]
    counters = _counters(arm)
    if any(
        isinstance(node, _ORDERINGS) or dotted(node) in counters
        for test in tests
        for node in descendants(test)
    ):
        return True
    handler = handler_around(arm.call)
    return any(handler and contains(handler, test) and calls_in(test) for test in tests)


def _backs_off(arm: Rearm) -> bool:
    start, callback = arm.start, enclosing_function(arm.call)
    delays = [arg.value for arg in start.call.args if arg.value is not start.callback][:1]
    sleeps = [call for call in calls_in(callback.node.body) if is_sleep(call)] if callback else []
    helpers = [call for call in arm.path if type(call) is cst.Call and call is not start.call]
    delays += [arg.value for call in (*sleeps, *helpers) for arg in call.args]
    counters = _counters(arm)
    for node in (node for delay in delays for node in descendants(delay)):
        if type(node) is cst.Call or dotted(node) in counters:
            return True
        grows = type(node) is cst.BinaryOperation and isinstance(node.operator, _GROWTH)
        if grows and any(constant_number(name) is None for name in find(node, cst.Name)):
            return True
    return False


def _counters(arm: Rearm) -> set[str]:
    """Returns the variables that are counted up or down, or worked out anew, on the way to the next run."""
    found: list[cst.CSTNode] = []
    for call in (*arm.path, arm.start.call):
        found += [node.left for node in descendants(call) if type(node) is cst.BinaryOperation]
        if function := enclosing_function(call):
            found += [step.target for step in find(function.node.body, cst.AugAssign)]
            computed = (
                step for step in find(function.node.body, cst.Assign) if find(step.value, cst.BinaryOperation)
            )
            found += [target.target for step in computed for target in step.targets]
    return set(filter(None, map(dotted, found)))
