import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.timers import (
    Loop,
    cause,
    chain_ending,
    is_repeating,
    job_triggers,
    jobs_at,
    loop_ending,
    loop_runner,
    loop_triggers,
    scheduler_calls,
    silenced,
    trail,
    when_strict,
)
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
        for job in jobs_at(node):
            if job.function and not chain_ending(job.function):
                self.check(job.function.node.body, f"`{job.name}`", job.place)

    def check_loop(self, loop: Loop) -> None:
        if is_repeating(loop) and (loop_runner(loop) or scheduler_calls(loop)):
            ending = loop_ending(loop)
            if ending is None or ending.guard is None:
                self.check(loop.body, "this loop", loop)

    def check(self, block: cst.CSTNode, work: str, start: cst.CSTNode) -> None:
        for guard, risk in silenced(block):
            self.report(
                guard,
                f"{cause(risk)}, this guard leaves no trace: {work} can fail every time, unnoticed",
                "Log the error, with `logger.exception(...)` say, or catch only the error that you expect",
                related=[*trail(risk), ("it runs in the background from here", start)],
                strict=True,
            )
