import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.detached import replaced_spots, services
from hostlint.analysis.detached.flow import calls_of
from hostlint.analysis.detached.forwarding import call_through
from hostlint.analysis.detached.replaced import is_kept_fresh, staleness
from hostlint.analysis.detached.spelling import is_among, is_near
from hostlint.analysis.detached.storage import Taken, is_method, outlives_call, stored_in, taken
from hostlint.semantic import Project
from hostlint.source.syntax import brief, is_target


class DetachedMethod(Rule):
    """A method of a service, host or proxy is stored, and so stays bound to the object held now.

    ## What goes wrong

    `send = service.send` remembers one object. When the service is replaced, reloaded or patched, or when
    a proxy such as `flask.request` or `sys.stdout` moves on, the stored method still reaches the old one.
    Tests rarely replace anything, so they pass.

    Services are the declared hosts and whatever matches the `services` setting. A proxy's method is
    reported only where it outlives the call. A method that is passed as a callback is left alone.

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
        return services.triggers(project)

    def visit_Attribute(self, node: cst.Attribute) -> None:
        self.check(taken(node))

    def visit_Call(self, node: cst.Call) -> None:
        self.check(taken(node))

    def check(self, method: Taken | None) -> None:
        if not method or is_target(method.node) or not (target := stored_in(method.node)):
            return
        if not is_near(self.module, method.name, services.spots(self.module)):
            return
        receiver = brief(method.receiver)
        if proxy := services.proxy_behind(method):
            if not outlives_call(target):
                return
            effect = f"what `{brief(proxy)}` is now, and will miss a later request, thread or redirect"
        elif services.is_service(method.receiver) and not is_kept_fresh(method, target):
            if is_among(method.node, replaced_spots.spots) and staleness(method):
                return  # HL103 has the whole story
            effect = f"what `{receiver}` is now, and will miss a replaced, proxied or patched service"
        else:
            return
        if is_method(method) and is_among(method.node, services.spots) and not services.is_patched(method):
            self.report(
                method.node,
                f"`{receiver}.{method.name}` is stored, so it stays bound to {effect}",
                f"Call `{receiver}.{method.name}(...)` where it is needed",
                related=[("called here", call.func) for call in calls_of(method.node)[:1]],
                fix=lambda: call_through(method.node),
            )
