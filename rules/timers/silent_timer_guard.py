import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.timers.deaths import chain_death, loop_death, loop_runner, runs_jobs
from hostlint.analysis.timers.jobs import job_triggers, jobs_at, when_strict
from hostlint.analysis.timers.loops import Loop, loop_triggers
from hostlint.analysis.timers.silence import silenced
from hostlint.analysis.timers.stories import cause, trail
from hostlint.semantic import Project


class SilentTimerGuard(Rule):
    """The guard of a timer's callback, or of a background loop, swallows errors without a trace.

    ## What goes wrong

    With `except Exception: pass` the timer survives, but work that fails every time looks just like work
    that succeeds. Shown only with `strict`.

    ## Bad

    ```python
    import threading

    saved, errors = [], []


    def save(store):
        try:
            saved.append(store.write("draft"))
        except Exception:
            pass


    timer = threading.Timer(0.01, save, args=(None,))
    timer.start()
    timer.join()
    assert saved or errors, "nothing was saved, and nothing says why"
    ```

    ## Good

    ```python
    import threading

    saved, errors = [], []


    def save(store):
        try:
            saved.append(store.write("draft"))
        except Exception as error:
            errors.append(error)


    timer = threading.Timer(0.01, save, args=(None,))
    timer.start()
    timer.join()
    assert saved or errors, "nothing was saved, and nothing says why"
    ```

    ## When to ignore it

    When the work is optional and its failure tells nobody anything, such as redrawing a window that may
    have closed. Catching only the error that you expect says that better.
    """

    code = "HL304"
    name = "silent-timer-guard"
    in_tests = False

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger]:
        return when_strict([*loop_triggers(), *job_triggers()])

    def visit_While(self, node: cst.While) -> None:
        self.check_loop(node)

    def visit_For(self, node: cst.For) -> None:
        self.check_loop(node)

    def visit_Call(self, node: cst.Call) -> None:
        self.check_jobs(node)

    def visit_FunctionDef(self, node: cst.FunctionDef) -> None:
        self.check_jobs(node)

    def check_loop(self, loop: Loop) -> None:
        if (loop_runner(loop) or runs_jobs(loop)) and not loop_death(loop):
            self.check(loop.body, "this loop", loop)

    def check_jobs(self, node: cst.Call | cst.FunctionDef) -> None:
        for job in jobs_at(node):
            if job.function and not chain_death(job.function):
                self.check(job.function.node.body, f"`{job.name}`", job.place)

    def check(self, block: cst.CSTNode, work: str, start: cst.CSTNode) -> None:
        for guard, risk in silenced(block):
            self.report(
                guard,
                f"{cause(risk)}, this guard leaves no trace: {work} can fail every time, unnoticed",
                "Log the error, with `logger.exception(...)` say, or catch only the error that you expect",
                related=[*trail(risk), ("it runs in the background from here", start)],
                strict=True,
            )
