import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.hosts.excuses import is_excused
from hostlint.analysis.hosts.overrides import Override, assigning, mixed_in, overriding, patching
from hostlint.analysis.hosts.patches import assigned_patch, called_patch
from hostlint.analysis.hosts.watch import has_a_spot, is_watched, use_triggers
from hostlint.semantic import Project, class_of, function_of

_FUNCTIONS = (cst.Name, cst.Attribute, cst.Lambda, cst.Call)


class OverrideSignature(Rule):
    """A subclass method or monkeypatch that cannot take the calls that the host's method takes.

    ## What goes wrong

    The host calls the plugin's method as it would call its own. After the host has added or dropped a
    parameter, an override with the old signature raises `TypeError` from inside the host.

    It is an error when every call fails, and a warning when only some do, such as those that pass an
    optional parameter. Extra parameters with defaults are fine, and so are other names for positional
    parameters unless the host passes them by keyword. Constructors and properties are not compared. For a
    pack's host, a finding about an optional parameter is strict unless the host's own code passes it.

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
    def triggers(cls, project: Project) -> list[Trigger]:
        return use_triggers(project)

    def visit_FunctionDef(self, node: cst.FunctionDef) -> None:
        self._check(node, overriding(function_of(node)))

    def visit_ClassDef(self, node: cst.ClassDef) -> None:
        for base, found in mixed_in(class_of(node)) if len(node.bases) > 1 else ():
            self._check(base, found)

    def visit_Assign(self, node: cst.Assign) -> None:
        for target in node.targets:
            if isinstance(node.value, _FUNCTIONS) and has_a_spot(node):
                patch = assigned_patch(target.target, node.value)
                self._check(node.value, patching(patch) or assigning(target.target, node.value))

    def visit_Call(self, node: cst.Call) -> None:
        if has_a_spot(node) and (patch := called_patch(node)) and patch.new and not patch.by_mock:
            self._check(patch.new, patching(patch))

    def _check(self, node: cst.CSTNode, found: Override | None) -> None:
        if found is None or is_excused(node) or not is_watched(node):
            return
        own, host, difference = found
        self.report(
            node,
            f"`{own.text(typed=False)}` replaces `{host.text(typed=False)}` but {difference.what}: "
            f"TypeError when it is called{'' if difference.is_certain else ' that way'}",
            difference.help,
            related=[*host.declarations, ("the replacement is defined here", own.node)],
            severity="error" if difference.is_certain else "warning",
            strict=found.is_strict,
        )
