import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.hosts.callbacks import Refusal, host_subscriptions, misdirected, refusal, unoffered
from hostlint.analysis.hosts.contracts import signature_text
from hostlint.analysis.hosts.excuses import is_excused
from hostlint.analysis.hosts.timed import callback_triggers
from hostlint.analysis.hosts.timer_arguments import called_too_soon, gives_no_callable, lone_argument
from hostlint.analysis.hosts.watch import is_watched, may_be_a_host, use_triggers
from hostlint.analysis.hosts.wording import listed, refused, suggested
from hostlint.flow.scheduling import Registration, registration
from hostlint.semantic import Project, function_of
from hostlint.source.syntax import brief


class CallbackSignature(Rule):
    """A callback that cannot take what a timer, thread, host event or hook will pass it.

    ## What goes wrong

    Registering a callback always works. The `TypeError` comes when it is called: in another thread, after
    a delay, or on an event that the tests never send.

    What will be passed is known for the timers and threads in the catalogue, for a host's `events`, for a
    host's `Callable[...]` parameters, and for its `hooks`, where a function may ask for any of the
    specification's parameters by name. Two slips of the same kind are reported too: `args=(x)` for
    `args=(x,)`, and `Timer(5, tick())` for `Timer(5, tick)`.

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
    def triggers(cls, project: Project) -> list[Trigger]:
        return [*callback_triggers(project), *use_triggers(project)]

    def visit_Call(self, node: cst.Call) -> None:
        if (found := registration(node)) and found.timer.arguments != "unknown":
            self._timer(found)
        else:
            self._host(node, node.func)

    def visit_Decorator(self, node: cst.Decorator) -> None:
        if type(node.decorator) is not cst.Call:
            self._host(node, node.decorator)

    def visit_FunctionDef(self, node: cst.FunctionDef) -> None:
        found = unoffered(function_of(node))
        if found is None or is_excused(node) or not is_watched(node):
            return
        spec, parameters = found
        names, offered = [one.name.value for one in parameters], [one.name.value for one in spec.parameters]
        self.report(
            parameters[0].name,
            f"The hook `{signature_text(spec, typed=False)}` does not offer {listed(names)}: "
            "the host refuses the plugin when it loads it or calls the hook",
            suggested(names[0], offered) or "Ask only for parameters that the specification names",
            related=[("specified here", spec.node)],
        )

    def _timer(self, found: Registration) -> None:
        caller, given = brief(found.call.func), found.arguments
        call, lone = called_too_soon(found), lone_argument(found)
        why = refusal(found.callback, found.call, [given]) if given else None
        keyword = misdirected(found)
        if not (call or lone or why or keyword) or is_excused(found.call, "TypeError"):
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
        elif why:
            help = "Make the arguments given here and the callback's parameters agree"
            gets = f"; it is passed {listed(found.timer.gets)} first" if found.timer.gets else ""
            self._refused(found.callback, why, f"`{caller}` calls it", help + gets)

    def _host(self, node: cst.Call | cst.Decorator, callee: cst.BaseExpression) -> None:
        for found in host_subscriptions(node) if may_be_a_host(callee) else ():
            why = refusal(found.callback, node, [offer.arguments for offer in found.offers])
            call = None if why else gives_no_callable(found.callback)
            if not (why or call) or is_excused(node, "TypeError") or not is_watched(node):
                continue
            offer = found.offers[0]
            if why:
                when = f"the host sends `{found.event}`" if found.event else f"`{brief(callee)}` calls it"
                help = f"Make it take what the host passes: `({', '.join(offer.names)})`"
                self._refused(found.callback, why, when, help, offer.declaration)
            elif call:
                self._too_soon(call, brief(callee))

    def _too_soon(self, call: cst.Call, caller: str) -> None:
        name = brief(call.func)
        self.report(
            call,
            f"`{brief(call)}` is called at once, and `{caller}` gets its result, which cannot be called",
            f"Pass `functools.partial({name}, ...)`" if call.args else f"Pass `{name}` without the brackets",
        )

    def _refused(
        self, callback: cst.CSTNode, why: Refusal, when: str, help: str, *declarations: cst.CSTNode
    ) -> None:
        what = f"`{why.contract.text(why.signature)}` {refused(why.signature, why.given, why.problem)}"
        related = [("what it is passed is declared here", one) for one in declarations]
        related.append(("the callback is defined here", why.contract.node))
        self.report(callback, f"{what}: TypeError when {when}", help, related=related)
