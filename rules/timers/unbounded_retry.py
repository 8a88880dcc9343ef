import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.timers import endless_retries, job_triggers, jobs_at, when_strict
from hostlint.semantic import Project


class UnboundedRetry(Rule):
    """A failure handler arms a retry with no limit on failures and no back-off.

    ## What goes wrong

    When the error is permanent, the retry fails at the same pace for ever, filling the log and loading
    whatever it calls. A callback that also runs again after a success is periodic work, and is left alone.
    Shown only with `strict`.

    ## Bad

    ```python
    import asyncio

    failures = []


    def send(link):
        try:
            link.write("hello")
        except Exception as error:
            failures.append(error)
            asyncio.get_running_loop().call_later(0.001, send, link)


    async def main():
        send(None)
        for _ in range(20):
            await asyncio.sleep(0.01)
        assert len(failures) <= 3, "still retrying"


    asyncio.run(main())
    ```

    ## Good

    ```python
    import asyncio

    failures = []


    def send(link):
        try:
            link.write("hello")
        except Exception as error:
            failures.append(error)
            if len(failures) < 3:
                asyncio.get_running_loop().call_later(0.001 * 2 ** len(failures), send, link)


    async def main():
        send(None)
        for _ in range(20):
            await asyncio.sleep(0.01)
        assert len(failures) <= 3, "still retrying"


    asyncio.run(main())
    ```

    ## When to ignore it

    When giving up is never right and the delay is long, as in reconnecting to a device once a minute.
    """

    code = "HL305"
    name = "unbounded-retry"
    in_tests = False

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger]:
        return when_strict(job_triggers())

    def visit_Call(self, node: cst.Call) -> None:
        for job in jobs_at(node):
            for retry in endless_retries(job.function) if job.function else ():
                self.report(
                    retry.call,
                    f"Each failure of `{job.name}` arms another try, with no limit and no back-off: "
                    "a permanent error repeats for ever",
                    "Count the failures, give up after a few, and lengthen the delay each time",
                    related=[("the timer is set here", retry.start.call.func)],
                    strict=True,
                    fault=job.fault,
                )
