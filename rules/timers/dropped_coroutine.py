import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.timers import dropped_coroutines, dropping_triggers
from hostlint.flow import registration
from hostlint.semantic import Project
from hostlint.source.syntax import brief


class DroppedCoroutine(Rule):
    """An `async def` is given to a timer or thread that never awaits it.

    ## What goes wrong

    Calling an `async def` only makes a coroutine object. A timer that expects a plain function throws that
    object away, so the body never runs, and the only trace is a warning. A lambda or a plain callback that
    calls the `async def` without starting a task has the same fault.

    ## Bad

    ```python
    import asyncio


    async def hang_up():
        print("hung up")


    async def main():
        asyncio.get_running_loop().call_later(0.01, hang_up)
        await asyncio.sleep(0.05)


    asyncio.run(main())
    ```

    ## Good

    ```python
    import asyncio


    async def hang_up():
        print("hung up")


    async def main():
        asyncio.get_running_loop().call_later(0.01, lambda: asyncio.create_task(hang_up()))
        await asyncio.sleep(0.05)


    asyncio.run(main())
    ```

    ## When to ignore it

    When the timer has been replaced or patched by one that awaits. Declare that one under `timers`, with
    `coroutine = "awaited"`.

    ## Errors at run time

    - `was never awaited`
    - `coroutines cannot be used with call_later()`
    """

    code = "HL303"
    name = "dropped-coroutine"
    severity = "error"
    in_tests = False
    reaches_importers = True

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger]:
        return dropping_triggers()

    def visit_Call(self, node: cst.Call) -> None:
        start = registration(node)
        for place, function in dropped_coroutines(start) if start else ():
            self.report(
                place,
                f"`{function.name}` is an `async def`, and `{brief(node.func)}` does not await it: "
                "its body never runs",
                f"Pass a plain function that starts it: `asyncio.create_task({function.name}())` on the "
                "event loop, `asyncio.run(...)` or `run_coroutine_threadsafe(...)` in another thread",
                related=[("defined here", function.node), ("the timer is set here", node.func)],
            )
