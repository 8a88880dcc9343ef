"""Gives the fixes the steps that can fail in a loop, a callback or a chain of timers."""

from collections.abc import Iterable

import libcst as cst

from hostlint.analysis.timers.endings import loop_endings
from hostlint.analysis.timers.fixes import guard_callback, guard_chain, guard_loop
from hostlint.analysis.timers.jobs import Job
from hostlint.analysis.timers.loops import Loop
from hostlint.analysis.timers.raising import Risk
from hostlint.analysis.timers.rearming import chain_endings, rearms
from hostlint.findings import Fix
from hostlint.semantic import Function, module_of


def _failing(risks: Iterable[Risk]) -> list[cst.CSTNode]:
    """Returns the nodes to guard. Plain reads of attributes count only if nothing else can fail."""
    nodes = list(dict.fromkeys(risk.node for risk in risks))
    return [node for node in nodes if type(node) is not cst.Attribute] or nodes


def _editable(job: Job) -> Function | None:
    return job.function if job.function and job.function.module is module_of(job.place) else None


def loop_fix(loop: Loop) -> Fix | None:
    """Returns the fix that lets a loop go on after an error."""
    return guard_loop(loop, _failing(ending.risk for ending in loop_endings(loop)))


def callback_fix(job: Job) -> Fix | None:
    """Returns the fix that guards a job's function, if that is in the module where the job is reported."""
    function, timer = _editable(job), job.start.timer
    if function is None:
        return None
    by_result = timer.by_result and job.stops_repeating
    return guard_callback(function, _failing(job.risks()), repeats=timer.repeats, by_result=by_result)


def chain_fix(job: Job) -> Fix | None:
    """Returns the fix that lets a callback arm its next run after an error."""
    function = _editable(job)
    if function is None:
        return None
    arms = rearms(function)
    failing = _failing([*(ending.risk for ending in chain_endings(function)), *job.risks()])
    calls = [arm.call for arm in arms if type(arm.call) is cst.Call]
    return guard_chain(
        function, failing, calls, is_delayed=all(arm.start.timer.kind == "timer" for arm in arms)
    )
