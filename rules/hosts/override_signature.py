import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.hosts import (
    Override,
    assigned_patch,
    assigning,
    called_patch,
    contract_text,
    is_guarded,
    mixed_in,
    overriding,
    patching,
    use_triggers,
)
from hostlint.semantic import Project, class_of, function_of

_FUNCTIONS = (cst.Name, cst.Attribute, cst.Lambda, cst.Call)


class OverrideSignature(Rule):
    """A subclass method or monkeypatch that cannot take the calls that the host's method takes.

    ## What goes wrong

    The host calls the plugin's method as it would call its own. After the host has added or dropped a
    parameter, an override with the old signature raises `TypeError` from inside the host.

    It is an error when every call fails, and a warning when only some do, such as those that pass an
    optional parameter. Extra parameters with defaults are fine, and so are other names for positional
    parameters unless the host passes them by keyword. Keywords that the host passes through `**kwargs`
    count too, and so does a plain method in place of an `async` one. Constructors and properties are not
    compared.

    A finding is strict unless the host's own code makes a call that fails. Where every call would fail, it
    is enough that the host hands the method on or looks it up by name, or that it is a monkeypatch.

    ## Setup

    ```toml
    # file: hostlint.toml
    [hosts.textmill]
    api = "textmill"
    ```

    ```python
    # file: textmill.py
    class AddOn:
        def install(self, mill):
            raise NotImplementedError


    def load(add_on):
        add_on.install([])
    ```

    ## Bad

    ```python
    import textmill


    class TickBoxes(textmill.AddOn):
        def install(self, mill, scope):
            mill.append("tick boxes")


    textmill.load(TickBoxes())
    ```

    ## Good

    ```python
    import textmill


    class TickBoxes(textmill.AddOn):
        def install(self, mill, scope=None):
            mill.append("tick boxes")


    textmill.load(TickBoxes())
    ```

    ## When to ignore it

    When only your own code calls the method, and the host never does.

    ## Errors at run time

    - `TypeError: install() missing 1 required positional argument: 'scope'`
    - `TypeError: render() got an unexpected keyword argument 'renderer'`
    """

    code = "HL205"
    name = "override-signature"
    sees_dependencies = True
    severity = "error"

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger] | None:
        return use_triggers(project)

    def visit_FunctionDef(self, node: cst.FunctionDef) -> None:
        self._check(node, overriding(function_of(node)))

    def visit_ClassDef(self, node: cst.ClassDef) -> None:
        for base, found in mixed_in(class_of(node)):
            self._check(base, found)

    def visit_Assign(self, node: cst.Assign) -> None:
        for target in node.targets if isinstance(node.value, _FUNCTIONS) else ():
            patch = assigned_patch(target.target, node.value)
            self._check(node.value, patching(patch) or assigning(target.target, node.value))

    def visit_Call(self, node: cst.Call) -> None:
        if (patch := called_patch(node)) and patch.new and not patch.by_mock:
            self._check(patch.new, patching(patch))

    def _check(self, node: cst.CSTNode, found: Override | None) -> None:
        if found is None or is_guarded(node):
            return
        own, host, difference, evidence, call = found
        when = (
            "the host calls it"
            if call
            else "it is called"
            if difference.is_certain
            else "it is called that way"
        )
        replaced = contract_text(host, difference.names, typed=False)
        calls = [("the host calls it here", call)] if call else []
        self.report(
            node,
            f"`{own.title}` {difference.what}: TypeError when {when}. It replaces `{replaced}`",
            difference.help,
            related=[*calls, *host.declarations, ("the replacement is defined here", own.node)],
            severity="error" if difference.is_certain else "warning",
            strict=evidence.is_strict,
        )
