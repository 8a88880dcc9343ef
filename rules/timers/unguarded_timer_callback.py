import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.timers import Job, callback_fix, cause, job_triggers, jobs_at, trail
from hostlint.semantic import Project
from hostlint.source.syntax import brief

OUTCOMES = {
    "exits": "the whole program ends",
    "stops": "the scheduler stops, and the jobs behind it never run",
    "silent": "nobody awaits its task, so the error is not even logged",
    "printed": "the rest of it is skipped, and the error is only printed",
    "logged": "the rest of it is skipped, and only the framework's log shows it",
}


class UnguardedTimerCallback(Rule):
    """A timer's callback, or the task that it starts, can raise with nothing to catch it.

    ## What goes wrong

    A `try` around the line that sets a timer catches nothing: the callback runs later, with no caller of
    yours above it. What its error then does depends on the timer.

    | Timer | An error in the callback | Reported as |
    |---|---|---|
    | PyQt `QTimer`, kivy `Clock`, textual, `sched` | ends the program or the scheduler | error |
    | A task that is stored but never awaited | is never seen | error |
    | `threading.Timer`, `loop.call_later`, tkinter `after` | is printed, and the work is lost | warning |
    | Home Assistant, APScheduler, tornado, PySide | is logged by the framework | strict |

    A function that sleeps first and runs in a task or thread counts as a timer. By default, the I/O must be
    in the callback's own body, unless a known error ends the program. With `strict`, errors in its helpers
    count too, and so does a named callback with no guard that only indexes, divides or reads other objects.

    ## Bad

    ```python
    import threading


    def save(path):
        with open(path, "w") as file:
            file.write("draft")


    threading.Timer(0.01, save, args=("no-such-folder/draft.txt",)).start()
    ```

    ## Good

    ```python
    import logging
    import threading

    log = logging.getLogger(__name__)


    def save(path):
        try:
            with open(path, "w") as file:
                file.write("draft")
        except Exception as error:
            log.error("the draft was not saved: %s", error)


    threading.Timer(0.01, save, args=("no-such-folder/draft.txt",)).start()
    ```

    ## When to ignore it

    When losing one run does no harm. If the project sets a process-wide hook, such as `threading.excepthook`,
    the finding is strict already. If a decorator of yours is the guard, list it under `guards` instead.

    ## Errors at run time

    - `Task exception was never retrieved`
    - `Exception in callback`
    - `Exception in Tkinter callback`
    - `Fatal Python error: Aborted`
    """

    code = "HL301"
    name = "unguarded-timer-callback"
    in_tests = False
    reaches_importers = True

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger]:
        return job_triggers()

    def visit_Call(self, node: cst.Call) -> None:
        for job in jobs_at(node):
            self.check(job, jobs_at(node))

    def check(self, job: Job, jobs: list[Job]) -> None:
        outcome = job.on_error
        if outcome not in OUTCOMES or (outcome == "logged" and not self.module.wants_strict):
            return
        failure = job.failure()
        if failure is None or job.ends_repeating_work():
            return
        work = f"`{job.name}`" if job.name != "lambda" else "this lambda"
        # A guard around the callback does nothing for a task that it starts.
        tasks = [
            other for other in jobs if other is not job and other.place is job.place and other.work.spawn
        ]
        harm = "only a process-wide hook learns of it" if "hook" in failure.doubts else OUTCOMES[outcome]
        self.report(
            job.place,
            f"`{brief(job.start.call.func)}` runs {work} later, unguarded. {cause(failure.risk)}, {harm}",
            "Wrap the callback's body in `try` / `except Exception` and log the error",
            related=[*trail(failure.risk), ("the timer is set here", job.start.call.func)],
            severity="warning" if failure.is_strict or outcome == "printed" else "error",
            strict=failure.is_strict,
            fix=lambda: None if any(task.risks() for task in tasks) else callback_fix(job),
            fault=job.fault,
        )
