import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.hosts.absence import (
    does_not_declare,
    lacks,
    member_names,
    missing_import,
)
from hostlint.analysis.hosts.contracts import contract_of
from hostlint.analysis.hosts.excuses import for_type_checkers, is_excused
from hostlint.analysis.hosts.lookalikes import fits_something_else
from hostlint.analysis.hosts.membership import class_behind, is_host, is_hosts
from hostlint.analysis.hosts.narrowing import is_narrowed
from hostlint.analysis.hosts.watch import (
    import_spots,
    is_checked_whole,
    is_watched,
    may_be_a_host,
    use_triggers,
)
from hostlint.errors import nearest
from hostlint.semantic import Class, Project, Value, member, mro, value_names, value_of
from hostlint.source.syntax import ImportStatement, call_of, dotted, is_name, is_target, statement_of, string
from hostlint.source.tree import enclosing, parent


class UnknownHostMember(Rule):
    """A method or attribute that the host does not have.

    ## What goes wrong

    Hosts rename and remove things between versions. A plugin that still uses the old name raises
    `AttributeError` or `ImportError` when that line runs, while its tests, which use a fake or a mock, pass.

    Left alone: either branch of a `hasattr` test, the branch of a version test that the installed host does
    not take, `getattr` with a default, code under `except AttributeError`, hosts with `__getattr__` or a
    base that cannot be read, hosts declared only by `methods`, and members that a subclass has or that the
    project or the host sets from outside the class.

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
    def triggers(cls, project: Project) -> list[Trigger]:
        imports = [Trigger("import", spots=import_spots)] if project.has_hosts else []
        return [*use_triggers(project), *imports]

    def visit_Attribute(self, node: cst.Attribute) -> None:
        is_read = not is_target(node) or type(parent(node)) is cst.AugAssign
        if is_read and may_be_a_host(node.value) and is_host(value_of(node.value)) and not _never_runs(node):
            self._read(node, node.value, node.attr.value, node.attr)

    def visit_Call(self, node: cst.Call) -> None:
        if is_name(node.func, "getattr") and len(node.args) == 2 and (name := string(node.args[1].value)):
            self._read(node, node.args[0].value, name, node.args[1].value)

    def visit_Import(self, node: cst.Import | cst.LazyImport) -> None:
        for alias in node.names:
            self._imported(node, alias.name, dotted(alias.name) or "")

    def visit_ImportFrom(self, node: cst.ImportFrom | cst.LazyImportFrom) -> None:
        source = dotted(node.module)
        if (
            node.module is None
            or source is None
            or node.relative
            or self._imported(node, node.module, source)
        ):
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
        receiver = value_of(base)
        is_called = call_of(node) is not None or type(parent(node)) is cst.Decorator
        if not receiver or not is_host(receiver) or not does_not_declare(receiver, name, is_called):
            return
        if is_excused(node, "AttributeError") or is_narrowed(base) or not is_watched(node):
            return
        if not fits_something_else(base, receiver, name) and lacks(receiver, name, is_called):
            self._missing(place, receiver, name, "AttributeError")

    def _imported(self, node: cst.CSTNode, place: cst.CSTNode, source: str, name: str = "") -> bool:
        found = missing_import(self.module, source, name) if is_checked_whole(self.module) else None
        if (
            found
            and not is_excused(node, "ImportError", "ModuleNotFoundError")
            and not for_type_checkers(node)
        ):
            self._missing(place, *found, "ImportError" if name else "ModuleNotFoundError")
        return found is not None

    def _missing(self, place: cst.CSTNode, receiver: Value, name: str, error: str) -> None:
        cls = class_behind(receiver)
        owner = (
            next((one for one in mro(cls) if isinstance(one, Class) and is_hosts(one)), cls) if cls else None
        )
        title = owner.title if owner else value_names(receiver)[0]
        match = nearest(name, [one for one in member_names(receiver) if one[0] != "_" or name[0] == "_"])
        help = f"Did you mean `{match}`?" if match else "Use what replaces it in this version of the host"
        related: list[tuple[str, cst.CSTNode]] = (
            [(f"`{title}` is declared here", owner.node)] if owner else []
        )
        if match and (contract := contract_of(member(receiver, match))):
            help, related = (
                f"Did you mean `{contract.text()}`?",
                [(f"`{match}` is declared here", contract.node)],
            )
        subject = (
            f"`{title}` has" if cls is owner or not cls else f"`{cls.title}` and its base `{title}` have"
        )
        self.report(place, f"{subject} no `{name}`: {error} when this line runs", help, related=related)


def _never_runs(node: cst.Attribute) -> bool:
    """Whether it is part of an import statement, or is written only for type checkers."""
    is_import = isinstance(statement_of(node), ImportStatement)
    return is_import or enclosing(node, cst.Annotation) is not None or for_type_checkers(node)
