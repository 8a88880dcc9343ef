import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.detached import stale_in_copy, stale_triggers, staleness, taken
from hostlint.semantic import Project, enclosing_function
from hostlint.source.syntax import assigned, brief, call_of, is_target


class StaleReceiver(Rule):
    """A method is kept while the object that it came from is replaced.

    ## What goes wrong

    `self._send = self.sock.send` binds to one socket. A reconnect assigns `self.sock` again, and `_send`
    goes on writing to the closed one. The same happens to a method that is handed to a retry helper which
    reconnects between tries. The first connection works, so a test that never reconnects passes.

    A copy of an object has the same fault if its constructor keeps one of its own bound methods, or a cache
    or closure around one: the copy goes on using the original. `deepcopy` binds a plain method again, but
    not a cache or a closure. Where no copy is seen, only `--strict` reports those two.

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
        return stale_triggers()

    def visit_Attribute(self, node: cst.Attribute) -> None:
        if is_target(node):
            self.check_copies(node)
        else:
            self.check(node)

    def visit_Call(self, node: cst.Call) -> None:
        self.check(node)

    def check(self, node: cst.Attribute | cst.Call) -> None:
        method = taken(node)
        if not method or not (stale := staleness(method)):
            return
        function, receiver = enclosing_function(stale.replacement), brief(stale.replacement)
        calls = [("called here", stale.use)] if call_of(stale.use) else []
        self.report(
            node,
            f"`{brief(node)}` is kept while `{function and function.name}` replaces `{receiver}`: "
            f"`{brief(stale.use)}` then calls the old object",
            f"Look the method up on `{receiver}` at each call, or take it again after each assignment",
            related=[("replaced here", stale.replacement), *calls],
        )

    def check_copies(self, target: cst.Attribute) -> None:
        value = assigned(target)
        if value is None or not (copied := stale_in_copy(target, value)):
            return
        copy = f"the copy that `{brief(copied.copy)}` gives" if copied.copy else "a copy"
        self.report(
            value,
            f"`{brief(target)}` is bound to this instance: in {copy}, it goes on using the original",
            f"Make `{target.attr.value}` a method, or set it again on the copy",
            related=[("copied here", copied.copy)] if copied.copy else [],
            strict=copied.evidence.is_strict,
        )
