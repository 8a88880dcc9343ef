"""Work that runs later or in the background: can it raise, and who would see it?"""

from hostlint.analysis.timers.dropped import dropped_coroutines
from hostlint.analysis.timers.endings import Ending, loop_ending, loop_runner
from hostlint.analysis.timers.fix_inputs import callback_fix, chain_fix, loop_fix
from hostlint.analysis.timers.guards import guard_of
from hostlint.analysis.timers.jobs import Job, jobs_at, tasks_at
from hostlint.analysis.timers.loops import Loop, is_repeating, scheduler_calls
from hostlint.analysis.timers.messages import cause, trail
from hostlint.analysis.timers.raising import Risk, escaping, risks_of_calling, worst
from hostlint.analysis.timers.rearming import Rearm, chain_ending, endless_retries, rearms
from hostlint.analysis.timers.runners import Runner, runner_of
from hostlint.analysis.timers.silence import silenced
from hostlint.analysis.timers.triggers import (
    dropping_triggers,
    job_triggers,
    loop_triggers,
    task_triggers,
    when_strict,
)

__all__ = [
    "Ending",
    "Job",
    "Loop",
    "Rearm",
    "Risk",
    "Runner",
    "callback_fix",
    "cause",
    "chain_ending",
    "chain_fix",
    "dropped_coroutines",
    "dropping_triggers",
    "endless_retries",
    "escaping",
    "guard_of",
    "is_repeating",
    "job_triggers",
    "jobs_at",
    "loop_ending",
    "loop_fix",
    "loop_runner",
    "loop_triggers",
    "rearms",
    "risks_of_calling",
    "runner_of",
    "scheduler_calls",
    "silenced",
    "task_triggers",
    "tasks_at",
    "trail",
    "when_strict",
    "worst",
]
