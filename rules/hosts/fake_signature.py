import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.hosts import (
    Disagreement,
    called_patch,
    class_disagreements,
    double_triggers,
    imitated,
    is_guarded,
    namespace_disagreements,
    patch_disagreements,
    wanted_at,
)
from hostlint.semantic import Project, class_of, names_of


class FakeSignature(Rule):
    """A test double, or a local `Protocol` copy, whose method disagrees with the host's.

    ## What goes wrong

    A hand-written fake records what its author believed the host takes. When the code under test shares
    that belief, the tests pass and the real call fails.

    A class counts as a double when it is put where a host goes (a `receivers` name, a typed parameter,
    `patch`) or is named `Fake`, `Stub` or `Mock` plus the host's name. A `Protocol` counts when it
    annotates a host, or has the host's name, also with `Protocol` or `Like` added.

    A method disagrees when it refuses the host's required arguments, names a parameter that the host would
    refuse, differs in being `async`, or is gone from the host while the project still calls it. Leaving out
    optional parameters, taking `*args, **kwargs` and having helper methods are fine.

    ## Setup

    ```toml
    # file: hostlint.toml
    [hosts.subagents]
    api = "runtime.Subagents"
    ```

    ```python
    # file: runtime.py
    class Subagents:
        def start(self, name, request):
            return f"{name} runs {request}"
    ```

    ## Bad

    ```python
    class FakeSubagents:
        def start(self, spec):
            return "ran"


    def review(subagents):
        return subagents.start("review", "this")


    assert review(FakeSubagents()) == "ran"
    ```

    ## Good

    ```python
    class FakeSubagents:
        def start(self, name, request):
            return "ran"


    def review(subagents):
        return subagents.start("review", "this")


    assert review(FakeSubagents()) == "ran"
    ```

    ## When to ignore it

    When the fake imitates another version of the host on purpose, to test a fallback.
    """

    code = "HL206"
    name = "fake-signature"
    sees_dependencies = True

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger] | None:
        return double_triggers(project)

    def visit_ClassDef(self, node: cst.ClassDef) -> None:
        cls = class_of(node)
        if found := imitated(cls):
            host, place = found
            for disagreement in class_disagreements(cls, host):
                self._report(disagreement, [("it stands in for the host here", place)] if place else [])

    def visit_Call(self, node: cst.Call) -> None:
        found = []
        if patch := called_patch(node):
            found = patch_disagreements(patch, node)
        elif "types.SimpleNamespace" in names_of(node.func) and (host := wanted_at(node)):
            found = namespace_disagreements(node, host)
        for disagreement in found:
            self._report(disagreement, [])

    def _report(self, found: Disagreement, related: list[tuple[str, cst.CSTNode]]) -> None:
        if not is_guarded(found.node):
            message = f"{found.what}: code that passes against it can fail on the real host"
            fault = found.what if type(found.node) is cst.FunctionDef else ""
            self.report(found.node, message, found.help, related=[*found.related, *related], fault=fault)
