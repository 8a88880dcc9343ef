import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.hosts import called_patch, class_behind, double_triggers, is_host, mock_name, wanted_at
from hostlint.semantic import Project, Value, value_names
from hostlint.source.syntax import argument, is_name

_MOCKS = {"Mock", "MagicMock", "AsyncMock", "NonCallableMock", "NonCallableMagicMock"}
_SPECS = ("spec", "spec_set", "autospec", "wraps", "new_callable")


class UnspeccedHostMock(Rule):
    """A `Mock()` or `patch()` stands in for a host without `autospec`, so that any call passes.

    ## What goes wrong

    A plain mock has every method and takes any arguments. A test that uses one cannot notice that the host
    has lost a method or changed a signature. `create_autospec(Host, instance=True)` and
    `patch(..., autospec=True)` refuse what the host would refuse.

    All findings of this rule are strict. A mock with `spec` or `wraps` is left alone.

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
    from unittest.mock import Mock

    subagents = Mock()
    assert not hasattr(subagents, "launch"), "the mock has a method that the host lacks"
    ```

    ## Good

    ```python
    from unittest.mock import create_autospec

    from runtime import Subagents

    subagents = create_autospec(Subagents, instance=True)
    assert not hasattr(subagents, "launch"), "the mock has a method that the host lacks"
    ```

    ## When to ignore it

    When the code under test only passes the host along and never calls it.
    """

    code = "HL207"
    name = "unspecced-host-mock"
    sees_dependencies = True
    in_tests = False

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger] | None:
        return double_triggers(project)

    def visit_Call(self, node: cst.Call) -> None:
        name = mock_name(node.func) if self.module.wants_strict else ""
        specs = (argument(node, None, keyword) for keyword in _SPECS)
        if not name or any(spec and not is_name(spec, "False", "None") for spec in specs):
            return
        if name in _MOCKS and all(arg.keyword for arg in node.args) and (host := wanted_at(node)):
            self._report(node, host, f"Use `create_autospec({_title(host)}, instance=True)`")
        patch = called_patch(node)
        if patch and patch.new is None and patch.old and (patch.contract or is_host(patch.old)):
            self._report(node, patch.old, "Add `autospec=True`")

    def _report(self, node: cst.Call, host: Value, help: str) -> None:
        message = f"This mock of `{_title(host)}` takes any call, also one that the real host refuses"
        self.report(node, message, help, strict=True)


def _title(host: Value) -> str:
    cls = class_behind(host)
    return cls.title if cls else ".".join(value_names(host)[0].split(".")[-2:])
