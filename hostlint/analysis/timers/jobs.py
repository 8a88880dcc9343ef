"""A job is one piece of work that a timer runs later, or that a task runs with nobody waiting."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.timers.confidence import Doubt
from hostlint.analysis.timers.endings import Ending, loop_ending, most_harmful
from hostlint.analysis.timers.guards import expected_errors, guard_of
from hostlint.analysis.timers.loops import purpose_of
from hostlint.analysis.timers.raising import Risk, risks_of_callee
from hostlint.analysis.timers.rearming import chain_ending, rearms
from hostlint.analysis.timers.restarts import has_restarting_hook, members_used
from hostlint.analysis.timers.slips import slips_in
from hostlint.analysis.timers.triggers import job_triggers
from hostlint.analysis.timers.works import Work, callbacks_of, named_works, with_tasks
from hostlint.flow import (
    ANY_ERROR,
    ErrorClass,
    Registration,
    Verdict,
    calls_in,
    covers,
    decorators_handling,
    error_class,
    error_classes,
    has_hook,
    is_own,
    is_sleep,
    is_spelt,
    is_watched,
    registration,
    wrapper_handles,
)
from hostlint.resolve.constants import constant_truth
from hostlint.semantic import Function, memoised, module_of, project
from hostlint.source.syntax import LOOPS, STRINGS, argument, brief, call_of, last_name, statements
from hostlint.source.tree import contains, executed, find, parent

__all__ = ["Job", "job_triggers", "jobs_at", "tasks_at"]


class Job(NamedTuple):
    """`start` sets `work` going."""

    start: Registration
    work: Work

    @property
    def place(self) -> cst.CSTNode:
        """Where the program names the work."""
        return self.work.place

    @property
    def function(self) -> Function | None:
        """The function that runs, if it is the project's."""
        function = self.work.callee.function
        return function if function and is_own(function) else None

    @property
    def name(self) -> str:
        return self.function.name if self.function else brief(self.work.callee.node)

    @property
    def fault(self) -> str:
        """The same for every timer that runs one function."""
        return self.function.qualname if self.function and self.name != "lambda" else ""

    @property
    def repeats(self) -> bool:
        """Whether the timer fires again by itself."""
        timer = self.start.timer
        if timer.by_result and self.function:
            stops = project().catalogue["stop-results"]
            return timer.repeats and not all(last_name(result) in stops for result in self.function.returned)
        return (
            timer.repeats
            and not timer.by_result
            and not constant_truth(argument(self.start.call, None, timer.once_if))
        )

    @property
    def on_error(self) -> str:
        """What an error leads to, in the catalogue's words."""
        timer = self.start.timer
        outcome = (self.work.spawn or timer).on_error
        if timer.on_error == "logged" or (timer.repeats and outcome == "stops" and not self.repeats):
            return "logged"
        if outcome == "stops" and has_restarting_hook(self.start):
            return "handled"
        return "printed" if outcome == "silent" and not self.work.is_held else outcome

    @property
    def stops_repeating(self) -> bool:
        return self.repeats and self.on_error == "stops"

    @property
    def is_rearmed(self) -> bool:
        """Whether the callback runs again through this very timer."""
        return self.function is not None and any(arm.start == self.start for arm in rearms(self.function))

    def risks(self) -> list[Risk]:
        """Returns what can raise with nothing to catch it. Arming the next run is taken to work."""
        callee, function = self.work.callee, self.function
        verdicts = [wrapper_handles(wrapper, ANY_ERROR) for wrapper in callee.wrappers]
        verdicts += [decorators_handling(function, ANY_ERROR).verdict] if function else []
        if any(verdict is not Verdict.NO for verdict in verdicts):
            return []
        found = list(risks_of_callee(callee))
        if function:
            found += [risk for risk in slips_in(function.node.body) if not guard_of(risk.node, risk.error)]
        if (
            function is None
            or self.name == "lambda"
            or find(function.node.body, cst.Try)
            or self.stops_repeating
        ):
            found = [risk for risk in found if risk.kind != "remote"]
        arms = [arm.call for arm in rearms(function)] if function and found else []
        survived = self._survived()
        return [
            risk
            for risk in found
            if not any(contains(arm, risk.node) for arm in arms)
            and not any(covers(error, risk.error) is Verdict.YES for error in survived)
        ]

    def _survived(self) -> list[ErrorClass]:
        """Returns the errors after which the timer goes on."""
        timer = self.start.timer
        if constant_truth(argument(self.start.call, None, timer.survives_if)) is False:
            return []
        adders = (
            [member for member in members_used(self.start) if member.attr.value == timer.survives_also]
            if timer.survives_also
            else []
        )
        added = [arg.value for member in adders if (call := call_of(member)) for arg in call.args]
        return [
            *map(error_class, timer.survives),
            *(error for value in added for error in error_classes(value)),
        ]

    def failure(self) -> Ending | None:
        """Returns the error that is best to report, with the reasons why it may do little harm."""
        return most_harmful(Ending(risk, None, frozenset(self._doubts(risk))) for risk in self.risks())

    def _doubts(self, risk: Risk) -> Iterator[Doubt]:
        timer, outcome = self.work.spawn or self.start.timer, self.on_error
        if self.work.callee.parameter:
            yield "no callback"
        if outcome == "logged":
            yield "logged"
        if self.stops_repeating:
            return
        if outcome != "silent" and any(map(has_hook, timer.unless)):
            yield "hook"
        if self.start.timer.kind == "spawn" and expected_errors([risk.node]):
            yield "considered"
        if self.start.timer.kind == "spawn" and not _is_delayed(self):
            if risk.kind != "reply" or risk.depth:
                yield "one task"
        elif not _is_own_fault(risk, outcome):
            yield "one run"
        if any(type(node) is cst.Call and is_spelt(node.func, "closing-calls") for node in risk.path):
            yield "best effort"

    def ends_repeating_work(self) -> bool:
        """Returns whether an error in it does more than fail once."""
        if self.stops_repeating or self.function is None:
            return self.stops_repeating
        loops = (node for node in executed(self.function.node.body) if isinstance(node, LOOPS))
        return chain_ending(self.function) is not None or any(map(loop_ending, loops))


def _is_own_fault(risk: Risk, outcome: str) -> bool:
    """Returns whether an error is plainly the callback's, or is a known one that ends the program."""
    if risk.kind == "callback":
        return type(parent(risk.origin)) is not cst.Expr
    if outcome == "exits":
        return not risk.depth or risk.error is not ANY_ERROR
    return not risk.depth and risk.kind not in ("main work", "process")


@memoised(())
def jobs_at(node: cst.Call) -> list[Job]:
    """Returns the jobs of a call to a timer. A task or thread that sleeps first counts as a timer."""
    start = registration(node)
    if start is None or start.timer.kind == "register" or start.timer.on_error == "propagates":
        return []
    if start.timer.kind == "spawn":
        return [job for job in _spawned(start) if _is_delayed(job) and not is_watched(start)]
    if start.timer.on_error == "logged" and start.timer.repeats and not module_of(node).wants_strict:
        return []
    jobs = (Job(start, work) for work in with_tasks(callbacks_of(start)))
    return [job for job in jobs if job.work.is_awaited or not (job.function and job.function.is_async)]


def tasks_at(node: cst.Call) -> list[Job]:
    """Returns the jobs of a call that starts a task at once, and whose outcome nobody looks at."""
    start = registration(node)
    if start is None or start.timer.coroutine != "object" or start.timer.on_error != "silent":
        return []
    if type(parent(node)) is cst.Lambda:
        return []  # the job of whatever calls the lambda
    return [job for job in _spawned(start) if not _is_delayed(job) and not is_watched(start)]


def _spawned(start: Registration) -> list[Job]:
    return [Job(start, work) for work in named_works(start)]


def _is_delayed(job: Job) -> bool:
    """Returns whether a task or thread sleeps first, or sleeps and then starts itself again."""
    function = job.function
    if function is None or (function.is_async and not job.work.is_awaited):
        return False
    body = function.node.body
    sleeps = [call for call in calls_in(body) if is_spelt(call.func, "delays") and is_sleep(call)]
    if not sleeps or any(purpose_of(loop) != "ends" for loop in find(body, cst.While)):
        return False
    steps = [step for step in statements(body) if not isinstance(getattr(step, "value", None), STRINGS)]
    first = statements(steps[0].body)[0] if type(steps[0]) is cst.Try else steps[0]
    return (type(first) is cst.Expr and contains(first, sleeps[0])) or job.is_rearmed
