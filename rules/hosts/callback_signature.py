import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.hosts import (
    callback_refusal,
    callback_triggers,
    called_too_soon,
    declared_callbacks,
    is_guarded,
    listed,
    lone_argument,
    misdirected_keyword,
    refusal_message,
    refused_callbacks,
    suggested,
    unoffered_parameters,
)
from hostlint.flow import Registration, registration
from hostlint.semantic import Project, function_of
from hostlint.source.syntax import brief


class CallbackSignature(Rule):
    """A callback that cannot take what a timer, thread, host event or hook will pass it.

    ## What goes wrong

    Registering a callback always works. The `TypeError` comes when it is called: in another thread, after
    a delay, or on an event that the tests never send.

    What will be passed is known for the timers and threads in the catalogue, for a host's `events`, for a
    host's `Callable[...]` parameters, and for its `hooks`, where a function may ask for any of the
    specification's parameters by name. Where a host declares nothing, its source is read: the callback is
    followed through attributes, lists and tables of events, and is reported if it takes none of the calls
    that are found. A host that inspects the callback, or hands it to unread code, is left alone.

    Two slips of the same kind are reported too: `args=(x)` for `args=(x,)`, and `Timer(5, tick())` for
    `Timer(5, tick)`.

    ## Bad

    ```python
    import threading


    def remind(user, text):
        print(user, text)


    threading.Timer(0.01, remind, args=("ada",)).start()
    ```

    ## Good

    ```python
    import threading


    def remind(user, text):
        print(user, text)


    threading.Timer(0.01, remind, args=("ada", "stand up")).start()
    ```

    ## When to ignore it

    When the host inspects the callback and passes only what it asks for, although its annotation says
    otherwise. Declare the method under `methods` with a bare `Callable`.

    ## Errors at run time

    - `TypeError: remind() missing 1 required positional argument: 'text'`
    - `TypeError: 'NoneType' object is not callable`
    - `TypeError: tidy() argument after * must be an iterable, not Server`
    - `Argument(s) {'path'} are declared in the hookimpl but can not be found in the hookspec`
    """

    code = "HL204"
    name = "callback-signature"
    sees_dependencies = True
    severity = "error"

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger] | None:
        return callback_triggers(project)

    def visit_Call(self, node: cst.Call) -> None:
        if (timer := registration(node)) and timer.timer.arguments != "unknown":
            self._check_timer(timer)
        else:
            self._check_host(node, brief(node.func))

    def visit_Decorator(self, node: cst.Decorator) -> None:
        if type(node.decorator) is not cst.Call:
            self._check_host(node, brief(node.decorator))

    def visit_Assign(self, node: cst.Assign) -> None:
        self._check_refusals(node, "the host")

    def visit_FunctionDef(self, node: cst.FunctionDef) -> None:
        found = unoffered_parameters(function_of(node))
        if found is None or is_guarded(node):
            return
        spec, parameters = found
        names = [parameter.name.value for parameter in parameters]
        offered = [parameter.name.value for parameter in spec.parameters[bool(spec.cls) :]]
        self.report(
            parameters[0].name,
            f"The hook `{spec.name}` does not offer {listed(names)}: the host refuses the plugin when it "
            f"loads it or calls the hook. It offers `({', '.join(offered)})`",
            suggested(names[0], offered) or "Ask only for parameters that the specification names",
            related=[("specified here", spec.node)],
        )

    def _check_timer(self, timer: Registration) -> None:
        caller, given = brief(timer.call.func), timer.arguments
        call = None if timer.timer.coroutine == "object" else called_too_soon(timer.callback)
        keyword, lone = misdirected_keyword(timer), lone_argument(timer)
        refusal = callback_refusal(timer.callback, timer.call, [given] if given else [])
        if not (call or keyword or lone or refusal) or is_guarded(timer.call, "TypeError"):
            return
        if call:
            self._too_soon(call, caller)
        elif keyword:
            self.report(
                keyword,
                f"`{caller}` passes no keywords on, and takes no `{keyword.value}` itself: "
                "TypeError when this line runs",
                "Bind it with `functools.partial`, or pass it by position",
            )
        elif lone:
            self.report(
                lone,
                f"`{brief(lone)}` is not a tuple of arguments, but `{caller}` spreads it as one: "
                "TypeError instead of the call",
                f"Add a comma: `({brief(lone)},)`",
            )
        elif refusal:
            first = f"; it is passed {listed(timer.timer.gets)} first" if timer.timer.gets else ""
            self.report(
                timer.callback,
                refusal_message(refusal, f"`{caller}` calls it"),
                f"Make the arguments given here and the callback's parameters agree{first}",
                related=[("the callback is defined here", refusal.contract.node)],
            )

    def _check_host(self, node: cst.Call | cst.Decorator, caller: str) -> None:
        self._check_refusals(node, f"`{caller}`")
        for declared in declared_callbacks(node):
            if (call := called_too_soon(declared.callback)) and not is_guarded(node, "TypeError"):
                self._too_soon(call, caller)

    def _check_refusals(self, node: cst.Call | cst.Decorator | cst.Assign, caller: str) -> None:
        for callback, refusal, offer, event in refused_callbacks(node):
            if not is_guarded(node, "TypeError"):
                is_call = type(offer.declaration) is cst.Call
                source = "the host calls it here" if is_call else "what it is passed is declared here"
                self.report(
                    callback,
                    refusal_message(refusal, f"the host sends `{event}`" if event else f"{caller} calls it"),
                    f"Make it take what the host passes: `({', '.join(offer.names)})`",
                    related=[
                        (source, offer.declaration),
                        ("the callback is defined here", refusal.contract.node),
                    ],
                )

    def _too_soon(self, call: cst.Call, caller: str) -> None:
        name = brief(call.func)
        self.report(
            call,
            f"`{brief(call)}` is called at once, and `{caller}` gets its result, which cannot be called",
            f"Pass `functools.partial({name}, ...)`" if call.args else f"Pass `{name}` without the brackets",
        )
