import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.hosts import (
    class_behind,
    contract_of,
    contract_text,
    host_classes,
    is_for_type_checkers,
    is_guarded,
    is_host,
    is_namesake,
    is_narrowed,
    is_one_of_many,
    is_undeclared,
    lacks,
    missing_import,
    mixed_into,
    similar_member,
    use_triggers,
)
from hostlint.semantic import Project, Value, member, possible_types, value_names
from hostlint.source.syntax import ImportStatement, call_of, dotted, is_name, is_target, statement_of, string
from hostlint.source.tree import parent


class UnknownHostMember(Rule):
    """A method or attribute that the host does not have.

    ## What goes wrong

    Hosts rename and remove things between versions. A plugin that still uses the old name raises
    `AttributeError` or `ImportError` when that line runs, while its tests, which use a fake or a mock, pass.

    Left alone: the branch of a version test, a `hasattr` test or a tried import that the installed host does
    not take, `getattr` with a default, code under `except AttributeError`, hosts with `__getattr__` or a
    base that cannot be read, classes with `Mixin` in their name, interfaces, hosts declared only by
    `methods`, and members that a subclass has or that the project or the host sets from outside the class.
    On a union, a member is reported if all lack it.

    ## Setup

    ```toml
    # file: hostlint.toml
    [hosts.app]
    api = "docforge.Site"
    ```

    ```python
    # file: docforge.py
    class Site:
        def add_css_file(self, filename):
            print("added", filename)


    def load(plugin):
        plugin(Site())
    ```

    ## Bad

    ```python
    import docforge


    def setup(app):
        app.add_stylesheet("colours.css")


    docforge.load(setup)
    ```

    ## Good

    ```python
    import docforge


    def setup(app):
        app.add_css_file("colours.css")


    docforge.load(setup)
    ```

    ## When to ignore it

    A missing attribute that is not called is strict if the object is known only by a base class of many, in
    a host that is neither declared nor has a pack: a subclass from elsewhere may have it.

    When another plugin adds the member at run time. List such names under the host's `dynamic` key, as in
    `dynamic = ["theme_*"]`, rather than ignoring each use.

    ## Errors at run time

    - `AttributeError: 'Site' object has no attribute 'add_stylesheet'`
    - `ImportError: cannot import name 'Stylesheet' from 'docforge'`
    """

    code = "HL203"
    name = "unknown-host-member"
    sees_dependencies = True
    severity = "error"

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger] | None:
        return use_triggers(project)

    def visit_Attribute(self, node: cst.Attribute) -> None:
        is_read = not is_target(node) or type(parent(node)) is cst.AugAssign
        if is_read and not isinstance(statement_of(node), ImportStatement):
            self._read(node, node.value, node.attr.value, node.attr)

    def visit_Call(self, node: cst.Call) -> None:
        if is_name(node.func, "getattr") and len(node.args) == 2 and (name := string(node.args[1].value)):
            self._read(node, node.args[0].value, name, node.args[1].value)

    def visit_Import(self, node: cst.Import | cst.LazyImport) -> None:
        for alias in node.names:
            self._imported(node, alias.name, dotted(alias.name) or "")

    def visit_ImportFrom(self, node: cst.ImportFrom | cst.LazyImportFrom) -> None:
        source = None if node.relative else dotted(node.module)
        if node.module is None or source is None or self._imported(node, node.module, source):
            return
        for alias in () if isinstance(node.names, cst.ImportStar) else node.names:
            self._imported(node, alias.name, source, dotted(alias.name) or "")

    def visit_LazyImport(self, node: cst.LazyImport) -> None:
        self.visit_Import(node)

    def visit_LazyImportFrom(self, node: cst.LazyImportFrom) -> None:
        self.visit_ImportFrom(node)

    def _read(
        self, node: cst.BaseExpression, base: cst.BaseExpression, name: str, place: cst.CSTNode
    ) -> None:
        is_called = call_of(node) is not None or type(parent(node)) is cst.Decorator
        receivers = (mixed_into(base, name) if is_called else []) or possible_types(base)
        host = next(filter(is_host, receivers), None)
        if host is None or not all(is_undeclared(receiver, name, is_called) for receiver in receivers):
            return
        if is_for_type_checkers(node) or is_narrowed(base) or is_namesake(base, host, name):
            return
        if not is_guarded(node, "AttributeError") and all(
            lacks(other, name, is_called) for other in receivers
        ):
            is_doubtful = not is_called and not similar_member(host, name) and is_one_of_many(host)
            self._missing(place, host, name, "AttributeError", is_doubtful)

    def _imported(self, node: cst.CSTNode, place: cst.CSTNode, source: str, name: str = "") -> bool:
        found = missing_import(self.module, source, name)
        error = "ImportError" if name else "ModuleNotFoundError"
        if found and not is_for_type_checkers(node) and not is_guarded(node, error, "ImportError"):
            self._missing(place, *found, error)
        return found is not None

    def _missing(
        self, place: cst.CSTNode, receiver: Value, name: str, error: str, strict: bool = False
    ) -> None:
        cls, owner = class_behind(receiver), next(iter(host_classes(receiver)), None)
        title = owner.title if owner else value_names(receiver)[0]
        subject = (
            f"`{cls.title}` and its base `{title}` have" if cls and cls is not owner else f"`{title}` has"
        )
        help = "Use what replaces it in this version of the host"
        related: list[tuple[str, cst.CSTNode]] = (
            [(f"`{title}` is declared here", owner.node)] if owner else []
        )
        if match := similar_member(receiver, name):
            contract = contract_of(member(receiver, match))
            help = f"Did you mean `{contract_text(contract) if contract else match}`?"
            related = [(f"`{match}` is declared here", contract.node)] if contract else related
        self.report(
            place, f"{subject} no `{name}`: {error} when this line runs", help, related=related, strict=strict
        )
