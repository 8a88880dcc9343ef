import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.detached import unbound, unbound_spots
from hostlint.analysis.detached.flow import Path
from hostlint.analysis.detached.tables import looked_up
from hostlint.semantic import Function, Project, function_of, is_variable, reportable
from hostlint.source.syntax import brief, is_target
from hostlint.source.tree import contains, owner


class LostReceiver(Rule):
    """An instance method is called, or registered to be called, with no instance.

    ## What goes wrong

    A method taken from its class, from `__func__` or from a table in the class body is a plain function.
    Its first argument lands in `self`, and the call is one argument short. A decorator that registers a
    method, such as `@atexit.register`, keeps that plain function too, and fails only when it fires.

    ## Bad

    ```python
    import atexit


    class Daemon:
        @atexit.register
        def wind_down(self):
            print("saved")


    daemon = Daemon()
    ```

    ## Good

    ```python
    import atexit


    class Daemon:
        def __init__(self):
            atexit.register(self.wind_down)

        def wind_down(self):
            print("saved")


    daemon = Daemon()
    ```

    ## When to ignore it

    When something that hostlint cannot see binds the function before it is called.

    ## Errors at run time

    - `missing 1 required positional argument: 'self'`
    - `missing 1 required positional argument`
    """

    code = "HL102"
    name = "lost-receiver"
    severity = "error"

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger]:
        return unbound_spots.triggers(project)

    def visit_Attribute(self, node: cst.Attribute) -> None:
        self.check(node)
        self.check_lookup(node)

    def visit_Name(self, node: cst.Name) -> None:
        if not isinstance(owner(node), cst.FunctionDef | cst.Lambda) and is_variable(node):
            self.check(node)

    def visit_Call(self, node: cst.Call) -> None:
        if function := unbound.unwrapped_by(node):
            self.follow(node, function)
        self.check_lookup(node)

    def check_lookup(self, node: cst.Call | cst.Attribute) -> None:
        methods, path = looked_up(node)
        if methods and all(
            unbound.is_plain_method(one) and unbound.lost_at(node, one, path) for one in methods
        ):
            self.follow(node, methods[0], path)

    def visit_FunctionDef(self, node: cst.FunctionDef) -> None:
        for decorator in node.decorators:
            if lost := unbound.lost_by_decorator(decorator, function := function_of(node)):
                help = f"Register `self.{function.name}` in `__init__`, or make it a static method"
                self.lose(decorator.decorator, decorator, function, lost, help)

    def check(self, node: cst.Name | cst.Attribute) -> None:
        if not is_target(node) and (function := unbound.unbound_method(node)):
            self.follow(node, function)

    def follow(self, node: cst.BaseExpression, function: Function, path: Path = ()) -> None:
        if lost := unbound.lost_at(node, function, path):
            help = f"Take `{function.name}` from an instance, or pass the instance as the first argument"
            self.lose(lost.at if reportable(lost.at) else node, node, function, lost, help)

    def lose(
        self, at: cst.CSTNode, origin: cst.CSTNode, function: Function, lost: unbound.Lost, help: str
    ) -> None:
        how = f"will be called by `{brief(lost.caller)}`" if lost.caller else "is called"
        places = [("taken without an instance here", origin), ("called here", lost.at)]
        self.report(
            at.func if isinstance(at, cst.Call) else at,
            f"`{function.title}` {how} with no instance, so it is one argument short",
            help,
            related=[
                *(one for one in places if not contains(one[1], at) and not contains(at, one[1])),
                ("declared here", function.node),
            ],
        )
