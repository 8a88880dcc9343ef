import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.hosts.absence import fits_something_else, lacks, member_names
from hostlint.analysis.hosts.excuses import is_excused
from hostlint.analysis.hosts.membership import class_behind, is_host
from hostlint.analysis.hosts.narrowing import is_narrowed
from hostlint.analysis.hosts.triggers import use_triggers
from hostlint.errors import nearest
from hostlint.semantic import Module, Project, value_of
from hostlint.source.syntax import call_of, is_target, statement_of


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
    severity = "error"

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger]:
        return use_triggers(project)

    def visit_Attribute(self, node: cst.Attribute) -> None:
        if is_target(node) or isinstance(statement_of(node), cst.Import | cst.ImportFrom):
            return
        receiver, name = value_of(node.value), node.attr.value
        if not receiver or not is_host(receiver) or not lacks(receiver, name, call_of(node) is not None):
            return
        if is_excused(node, "AttributeError") or is_narrowed(node.value):
            return
        if fits_something_else(node.value, receiver, name):
            return
        cls = class_behind(receiver)
        title = cls.title if cls else receiver.qualname if isinstance(receiver, Module) else ""
        match = nearest(name, member_names(receiver))
        self.report(
            node.attr,
            f"`{title}` has no `{name}`: AttributeError when this line runs",
            f"Did you mean `{match}`?" if match else "Use what replaces it in this version of the host",
            related=[("declared here", cls.node)] if cls else [],
        )
