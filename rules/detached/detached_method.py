import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.detached import call_through, calls_of, detached_triggers, detachment, taken
from hostlint.semantic import Project
from hostlint.source.syntax import brief


class DetachedMethod(Rule):
    """A method of a service, host or proxy is stored, and so stays bound to the object held now.

    ## What goes wrong

    `send = service.send` remembers one object. When the service is replaced, reloaded or patched, or when
    a proxy such as `flask.request` or `sys.stdout` moves on, the stored method still reaches the old one.
    Tests rarely replace anything, so they pass.

    Services are the declared hosts and whatever matches the `services` setting. A constructor's parameter
    counts as a proxy if it defaults to one, as in `stream=sys.stdout`.

    A method is reported where it outlives the call that took it. A service's method in a local variable is
    reported only by `--strict`, and only if other code runs before it is called. A method that is passed as
    a callback is left alone.

    ## Setup

    ```python
    # file: host.py
    class MailService:
        def __init__(self):
            self.open = True

        def send(self, text):
            assert self.open, "this service has been shut down"


    class Context:
        def __init__(self):
            self.mail_service = MailService()

        def reload(self):
            self.mail_service.open = False
            self.mail_service = MailService()
    ```

    ## Bad

    ```python
    from host import Context

    ctx = Context()
    send = ctx.mail_service.send
    ctx.reload()
    send("hello")
    ```

    ## Good

    ```python
    from host import Context

    ctx = Context()
    ctx.reload()
    ctx.mail_service.send("hello")
    ```

    ## When to ignore it

    When the object is never replaced. For a declared host, say so once with `stable = true`.

    ## Errors at run time

    - `ValueError: I/O operation on closed file`
    - `RuntimeError: Working outside of request context`
    - `DatabaseWrapper objects created in a thread can only be used in that same thread`
    """

    code = "HL101"
    name = "detached-method"

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger]:
        return detached_triggers()

    def visit_Attribute(self, node: cst.Attribute) -> None:
        self.check(node)

    def visit_Call(self, node: cst.Call) -> None:
        self.check(node)

    def check(self, node: cst.Attribute | cst.Call) -> None:
        method = taken(node)
        found = method and detachment(method)
        if not method or not found:
            return
        receiver = brief(method.receiver)
        if found.proxy:
            effect = f"what `{brief(found.proxy)}` is now, and will miss a later request, thread or redirect"
        else:
            effect = f"what `{receiver}` is now, and will miss a replaced, proxied or patched service"
        spelt = f"{receiver}.{method.name}" if method.name else brief(node)
        call = next(calls_of(method), None)
        self.report(
            node,
            f"`{spelt}` is stored, so it stays bound to {effect}",
            f"Call `{spelt}(...)` where it is needed",
            related=[("called here", getattr(call.node, "func", call.node))] if call else [],
            strict=found.evidence.is_strict,
            fix=lambda: call_through(node),
        )
