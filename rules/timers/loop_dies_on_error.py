import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.timers import (
    Ending,
    Job,
    Loop,
    callback_fix,
    cause,
    chain_ending,
    chain_fix,
    job_triggers,
    jobs_at,
    loop_ending,
    loop_fix,
    loop_runner,
    loop_triggers,
    rearms,
    scheduler_calls,
    trail,
)
from hostlint.semantic import Project
from hostlint.source.syntax import brief
from hostlint.source.tree import contains

GUARD_LOOP = "Put `try` / `except Exception` inside the loop, log the error, and let the loop go on"
GUARD_JOBS = f"{GUARD_LOOP}. Guard each job too: one that fails stays due and holds up the others"


class LoopDiesOnError(Rule):
    """One exception ends repeating work for good.

    ## What goes wrong

    A poller, a heartbeat or a queue's consumer works for weeks, meets one time-out, and never runs again.
    The process stays up and looks healthy. It happens in these forms:

    - a loop in a thread or task that sleeps, polls, or waits for the next message;
    - the same loop with its `try` outside, or with a handler that leaves it;
    - a loop around `run_pending()`, which lets every job's errors out;
    - a callback that arms its next run after the line that fails;
    - a timer that stops repeating at the first error: `LoopingCall`, discord's `tasks.loop`, GLib, Blender.

    Loops that count or wait for one result are left alone, as are those whose caller sees the error. Work
    that is started again, serves one request or ends with its connection is reported only with `strict`.

    ## Bad

    ```python
    import io
    import threading
    import time

    sensor = io.StringIO("20\\ntimeout\\n21\\n")
    stopped = threading.Event()


    def poll():
        while not stopped.wait(0.01):
            print(float(sensor.readline() or 0))


    threading.Thread(target=poll).start()
    time.sleep(0.2)
    stopped.set()
    ```

    ## Good

    ```python
    import io
    import logging
    import threading
    import time

    log = logging.getLogger(__name__)
    sensor = io.StringIO("20\\ntimeout\\n21\\n")
    stopped = threading.Event()


    def poll():
        while not stopped.wait(0.01):
            try:
                print(float(sensor.readline() or 0))
            except Exception as error:
                log.error("no reading: %s", error)


    threading.Thread(target=poll).start()
    time.sleep(0.2)
    stopped.set()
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

    def check_loop(self, loop: Loop) -> None:
        ending = loop_ending(loop)
        if ending is None:
            return
        runner, has_jobs = loop_runner(loop), bool(scheduler_calls(loop))
        harm = " and nothing starts it again" if ending.is_final else ""
        started = [("it runs in the background from here", runner.place)] if runner else []
        self.report(
            loop,
            f"{cause(ending.risk)}, {how_it_ends(ending, loop)}"
            + (" and no scheduled job runs again" if has_jobs else harm),
            GUARD_JOBS if has_jobs else GUARD_LOOP,
            related=[*story(ending), *started],
            strict=ending.is_strict,
            fix=lambda: loop_fix(loop),
        )

    def check_job(self, job: Job) -> None:
        timer = f"`{brief(job.start.call.func)}`"
        if job.stops_repeating and (ending := job.failure()):
            self.report(
                job.place,
                f"{cause(ending.risk)}, {timer} stops repeating, and `{job.name}` never runs again",
                "Wrap the callback's body in `try` / `except Exception` and log the error",
                related=[*story(ending), ("the timer is set here", job.start.call.func)],
                strict=ending.is_strict,
                fix=lambda: callback_fix(job),
                fault=job.fault,
            )
        elif job.function and job.is_rearmed and (ending := chain_ending(job.function)):
            self.report(
                job.place,
                f"{cause(ending.risk)}, `{job.name}` misses its next {timer}, and so stops repeating",
                "Arm the next run first or in `finally`, and catch and log the error",
                related=[*story(ending), ("this is then skipped", rearms(job.function)[-1].call)],
                strict=ending.is_strict,
                fix=lambda: chain_fix(job),
                fault=job.fault,
            )


def how_it_ends(ending: Ending, loop: Loop) -> str:
    if ending.guard is None:
        return "this background loop ends"
    is_inside = contains(loop, ending.guard)
    return "the handler leaves this loop" if is_inside else "it is caught only outside this loop"


def story(ending: Ending) -> list[tuple[str, cst.CSTNode]]:
    caught = [("caught here, but the work does not go on", ending.guard)] if ending.guard else []
    return [*trail(ending.risk), *caught]
