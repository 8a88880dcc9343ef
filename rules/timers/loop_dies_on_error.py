import libcst as cst

from hostlint import Fix, Rule, Trigger
from hostlint.analysis.timers.deaths import (
    Death,
    chain_death,
    chain_risks,
    loop_death,
    loop_risks,
    loop_runner,
    runs_jobs,
)
from hostlint.analysis.timers.fixes import guard_chain, guard_loop
from hostlint.analysis.timers.jobs import Job, callback_fix, job_triggers, jobs_at
from hostlint.analysis.timers.loops import Loop, loop_triggers
from hostlint.analysis.timers.rearming import rearms
from hostlint.analysis.timers.stories import Place, cause, trail
from hostlint.semantic import Project, module_of
from hostlint.source.syntax import brief
from hostlint.source.tree import contains

GUARD_LOOP = "Put `try` / `except Exception` inside the loop, log the error, and let the loop go on"
GUARD_JOBS = f"{GUARD_LOOP}. Guard each job too: one that fails stays due and holds up the others"


class LoopDiesOnError(Rule):
    """One exception ends repeating work for good.

    ## What goes wrong

    A poller, a heartbeat or a queue's consumer works for weeks, meets one time-out, and never runs again.
    The process stays up and looks healthy. It happens in these forms:

    - a `while` loop with a sleep, in a thread, a task, or a function that is only passed on;
    - the same loop with its `try` outside, or with a handler that leaves it;
    - a loop around `run_pending()`, which lets every job's errors out;
    - a callback that arms its next run after the line that fails;
    - a timer that stops repeating at the first error: `LoopingCall`, discord's `tasks.loop`, GLib, Blender.

    Loops that count, retry or wait for one result are left alone, as are those whose caller sees the error.

    ## Bad

    ```python
    import threading
    import time

    replies = ["20", "timeout", "21"]


    def poll():
        while replies:
            print(float(replies.pop(0)))
            time.sleep(0.01)


    threading.Thread(target=poll).start()
    ```

    ## Good

    ```python
    import logging
    import threading
    import time

    log = logging.getLogger(__name__)
    replies = ["20", "timeout", "21"]


    def poll():
        while replies:
            try:
                print(float(replies.pop(0)))
            except Exception as error:
                log.error("no reading: %s", error)
            time.sleep(0.01)


    threading.Thread(target=poll).start()
    ```

    ## When to ignore it

    When a supervisor elsewhere notices that the thread or task has ended, and starts it again.

    ## Errors at run time

    - `Exception in thread`
    - `Task exception was never retrieved`
    - `Unhandled error in Deferred`
    - `Unhandled exception in internal background task`
    """

    code = "HL302"
    name = "loop-dies-on-error"
    severity = "error"
    in_tests = False
    reaches_importers = True

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger]:
        return [*loop_triggers(), *job_triggers()]

    def visit_While(self, node: cst.While) -> None:
        self.check_loop(node)

    def visit_For(self, node: cst.For) -> None:
        self.check_loop(node)

    def visit_Call(self, node: cst.Call) -> None:
        for job in jobs_at(node):
            self.check_job(job)

    def visit_FunctionDef(self, node: cst.FunctionDef) -> None:
        for job in jobs_at(node):
            self.check_job(job)

    def check_loop(self, loop: Loop) -> None:
        runner, has_jobs = loop_runner(loop), runs_jobs(loop)

        death = loop_death(loop) if runner or has_jobs else None
        if death is None:
            return
        work = "no scheduled job runs again" if has_jobs else "nothing starts it again"
        self.report(
            loop,
            f"{cause(death.risk)}, {ending(death, loop)} and {work}",
            GUARD_JOBS if has_jobs else GUARD_LOOP,
            related=[
                *story(death),
                *([("it runs in the background from here", runner.place)] if runner else []),
            ],
            strict=death.risk.is_strict,
            fix=lambda: guard_loop(loop, [risk.node for risk in loop_risks(loop)]),
        )

    def check_job(self, job: Job) -> None:
        timer = f"`{brief(job.start.call.func)}`"
        set_here = ("the timer is set here", job.start.call.func)
        if job.stops_repeating and (risk := job.risk()):
            self.report(
                job.place,
                f"{cause(risk)}, {timer} stops repeating, and `{job.name}` never runs again",
                "Wrap the callback's body in `try` / `except Exception` and log the error",
                related=[*trail(risk), set_here],
                strict=job.is_open or risk.is_strict,
                fix=lambda: callback_fix(job),
                fault=job.fault,
            )
        elif job.function and job.is_rearmed and (death := chain_death(job.function)):
            arm = rearms(job.function, job.function)[-1].call
            self.report(
                job.place,
                f"{cause(death.risk)}, `{job.name}` misses its next {timer}, and so stops for good",
                "Arm the next run first or in `finally`, and catch and log the error",
                related=[*story(death), ("this is then skipped", arm)],
                strict=death.risk.is_strict,
                fix=lambda: chain_fix(job),
                fault=job.fault,
            )


def chain_fix(job: Job) -> Fix | None:
    function = job.function
    if function is None or function.module is not module_of(job.place):
        return None
    arms = rearms(function, function)
    failing = [risk.node for risk in (*chain_risks(function, function), *job.risks())]
    is_delayed = all(arm.timer.timer.kind == "timer" for arm in arms)
    return guard_chain(function, failing, [arm.call for arm in arms], is_delayed=is_delayed)


def ending(death: Death, loop: Loop) -> str:
    if death.guard is None:
        return "this background loop ends"
    return (
        "the handler leaves this loop"
        if contains(loop, death.guard)
        else "it is caught only outside this loop"
    )


def story(death: Death) -> list[Place]:
    return [
        *trail(death.risk),
        *([("caught here, but the work does not go on", death.guard)] if death.guard else []),
    ]
