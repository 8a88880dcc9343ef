import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.timers import cause, task_triggers, tasks_at, trail
from hostlint.semantic import Project


class UnwatchedTask(Rule):
    """A task is started and dropped, and an error can get out of it.

    ## What goes wrong

    Nobody awaits the task or reads its result, so its error reaches no code of yours. asyncio prints it when
    the task is freed. For a task that is stored, that may be never, and a future from
    `run_coroutine_threadsafe` prints nothing at all.

    By default this is reported where the task itself finds that its I/O has failed, and raises to say so.
    With `strict`, any I/O or parsing counts. A task that sleeps first is HL301, and one that loops is HL302.

    ## Bad

    ```python
    import asyncio


    async def answer(link):
        if not await link.send("here"):
            raise ConnectionError("no answer went out")


    class DeadLink:
        async def send(self, text):
            return False


    async def main():
        asyncio.create_task(answer(DeadLink()))
        await asyncio.sleep(0.05)


    asyncio.run(main())
    ```

    ## Good

    ```python
    import asyncio
    import logging


    async def answer(link):
        try:
            if not await link.send("here"):
                raise ConnectionError("no answer went out")
        except Exception as error:
            logging.warning("could not answer: %s", error)


    class DeadLink:
        async def send(self, text):
            return False


    async def main():
        asyncio.create_task(answer(DeadLink()))
        await asyncio.sleep(0.05)


    asyncio.run(main())
    ```

    ## When to ignore it

    When the work is optional, and asyncio's own line in the log is all that you need.

    ## Errors at run time

    - `Task exception was never retrieved`
    """

    code = "HL306"
    name = "unwatched-task"
    in_tests = False

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger]:
        return task_triggers()

    def visit_Call(self, node: cst.Call) -> None:
        for job in tasks_at(node):
            failure = job.failure()
            if failure is None or failure.risk.is_strict or job.ends_repeating_work():
                continue
            self.report(
                job.place,
                f"Nobody waits for the task that runs `{job.name}`. {cause(failure.risk)}, no code of the "
                "program learns of it",
                "Catch and log the error in the task, or give the task a done-callback that does",
                related=[*trail(failure.risk), ("the task is started here", node.func)],
                strict=failure.is_strict,
                fault=job.fault,
            )
