import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.detached import replaced, replaced_spots
from hostlint.analysis.detached.spelling import is_among, is_near
from hostlint.analysis.detached.storage import is_method, taken
from hostlint.semantic import Project, enclosing_function
from hostlint.source.syntax import brief, call_of, is_name, is_target


class StaleReceiver(Rule):
    """A method is kept while the object that it came from is replaced.

    ## What goes wrong

    `self._send = self.sock.send` binds to one socket. A reconnect assigns `self.sock` again, and `_send`
    goes on writing to the closed one. The same happens to a method that is handed to a retry helper which
    reconnects between tries. The first connection works, so a test that never reconnects passes.

    ## Bad

    ```python
    import io


    class Link:
        def __init__(self):
            self.stream = io.StringIO()
            self._write = self.stream.write

        def reconnect(self):
            self.stream.close()
            self.stream = io.StringIO()

        def send(self, text):
            self._write(text)


    link = Link()
    link.reconnect()
    link.send("hello")
    ```

    ## Good

    ```python
    import io


    class Link:
        def __init__(self):
            self.stream = io.StringIO()

        def reconnect(self):
            self.stream.close()
            self.stream = io.StringIO()

        def send(self, text):
            self.stream.write(text)


    link = Link()
    link.reconnect()
    link.send("hello")
    ```

    ## When to ignore it

    When the alias is meant to keep reaching the original, for example from a wrapper that replaces it.

    ## Errors at run time

    - `OSError: [Errno 9] Bad file descriptor`
    - `ValueError: I/O operation on closed file`
    """

    code = "HL103"
    name = "stale-receiver"

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger]:
        return replaced_spots.TRIGGERS

    def visit_Attribute(self, node: cst.Attribute) -> None:
        self.check(node, node.attr.value)

    def visit_Call(self, node: cst.Call) -> None:
        if is_name(node.func, "getattr"):
            self.check(node, "getattr")

    def check(self, node: cst.BaseExpression, word: str) -> None:
        if not is_near(self.module, word, replaced_spots.spots(self.module)):
            return
        method = None if call_of(node) or is_target(node) else taken(node)
        stale = replaced.staleness(method) if method else None
        if method and stale and is_method(method) and is_among(node, replaced_spots.spots):
            function, receiver = enclosing_function(stale.replacement), brief(stale.replacement)
            self.report(
                node,
                f"`{brief(node)}` is kept while `{function and function.name}` replaces `{receiver}`: "
                f"`{brief(stale.use)}` then calls the old object",
                f"Look the method up on `{receiver}` at each call, or take it again after each assignment",
                related=[
                    ("replaced here", stale.replacement),
                    *[("called here", stale.use)] * (call_of(stale.use) is not None),
                ],
            )
