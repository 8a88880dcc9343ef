import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.hosts import (
    MismatchedCallback,
    awaited_in_vain,
    is_guarded,
    is_narrowed,
    mismatched_callbacks,
    not_awaited,
    unawaited_override,
    use_triggers,
)
from hostlint.semantic import Project, function_of
from hostlint.source.syntax import brief


class AwaitMismatch(Rule):
    """A host's coroutine that is not awaited, or `await` on a host's function that is not `async`.

    ## What goes wrong

    Between versions, hosts turn plain methods into coroutines and back. A call that is not awaited does
    nothing, and Python only prints a warning. An `await` on a plain result raises `TypeError`. A `Mock`
    passes the first and an `AsyncMock` the second.

    A coroutine counts as not awaited when its call is a statement, when it is put in a variable that nothing
    reads, when an `async def` returns it, or when it is used as its result would be: tested, indexed, looped
    over or asked for an attribute, also by a function that it is passed to.

    The rule also reports a plain callback that the host awaits, and an `async` callback or override whose
    result the host drops. A plain override of an `async` method is HL205.

    Left alone: a coroutine that is stored or passed on to code that may await it, a plain
    function that may return an awaitable, a function whose decorator may change that, and a host that asks
    which kind a callback is.

    ## Setup

    ```toml
    # file: hostlint.toml
    [hosts.bot]
    api = "chatkit.Bot"
    ```

    ```python
    # file: chatkit.py
    import asyncio


    class Bot:
        def __init__(self):
            self.commands = []

        async def add_command(self, name):
            self.commands.append(name)


    def load(plugin):
        bot = Bot()
        asyncio.run(plugin(bot))
        return bot
    ```

    ## Bad

    ```python
    import chatkit


    async def setup(bot):
        bot.add_command("ping")


    assert chatkit.load(setup).commands == ["ping"], "the command was never added"
    ```

    ## Good

    ```python
    import chatkit


    async def setup(bot):
        await bot.add_command("ping")


    assert chatkit.load(setup).commands == ["ping"], "the command was never added"
    ```

    ## When to ignore it

    When the host rewrites its methods at run time, so that they work both ways. List such a package under
    `catalogue.self-running-coroutines`, as in `["chatkit.*"]`.

    ## Errors at run time

    - `RuntimeWarning: coroutine 'Bot.add_command' was never awaited`
    - `TypeError: object NoneType can't be used in 'await' expression`
    - `AttributeError: 'coroutine' object has no attribute 'name'`
    """

    code = "HL208"
    name = "await-mismatch"
    severity = "error"
    sees_dependencies = True

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger] | None:
        return use_triggers(project)

    def visit_Await(self, node: cst.Await) -> None:
        function = awaited_in_vain(node)
        if function and not self._is_excused(node.expression):
            self.report(
                node,
                f"`{function.title}` is not `async`, and its result cannot be awaited: "
                "TypeError when this line runs",
                "Remove the `await`",
                related=[("declared here", function.node)],
            )

    def visit_Call(self, node: cst.Call) -> None:
        self._check_callbacks(node)
        found = not_awaited(node)
        if found and not self._is_excused(node):
            function, use = found
            harm = "a coroutine is used in place of its result" if use else "its body never runs"
            uses = [("the coroutine is used here", use)] if use else []
            self.report(
                node,
                f"`{function.title}` is `async`, but this call is not awaited: {harm}",
                f"Write `await {brief(node)}`, in an `async def`",
                related=[*uses, ("declared here", function.node)],
            )

    def visit_Decorator(self, node: cst.Decorator) -> None:
        if type(node.decorator) is not cst.Call:
            self._check_callbacks(node)

    def visit_Assign(self, node: cst.Assign) -> None:
        self._check_callbacks(node)

    def visit_FunctionDef(self, node: cst.FunctionDef) -> None:
        function = function_of(node)
        if (call := unawaited_override(function)) and not is_guarded(node):
            self._mismatched(MismatchedCallback(node, function, call))

    def _is_excused(self, call: cst.BaseExpression) -> bool:
        return is_guarded(call, "TypeError") or (type(call) is cst.Call and is_narrowed(call.func))

    def _check_callbacks(self, node: cst.Call | cst.Decorator | cst.Assign) -> None:
        for found in mismatched_callbacks(node):
            if not is_guarded(node, "TypeError"):
                self._mismatched(found)

    def _mismatched(self, found: MismatchedCallback) -> None:
        callback, function, place = found
        if function.is_async:
            message = (
                f"`{function.title}` is `async`, but the host calls it without `await`: its body never runs"
            )
            help = "Make it a plain function, which may start a task"
        else:
            message = f"`{function.title}` is not `async`, but the host awaits its result: TypeError"
            help = "Write it with `async def`"
        source = "the host calls it here" if type(place) is cst.Call else "declared here"
        self.report(callback, message, help, related=[(source, place), ("defined here", function.node)])
