import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.detached import (
    Lost,
    lost_by_registration,
    lost_by_result,
    lost_receivers,
    lost_triggers,
)
from hostlint.semantic import Class, Project, function_of, is_variable, method_kind, reportable
from hostlint.source.syntax import brief, is_target
from hostlint.source.tree import contains


class LostReceiver(Rule):
    """An instance method is called, or registered to be called, with no instance.

    ## What goes wrong

    A method taken from its class, from `__func__` or from a table in the class body is a plain function.
    Its first argument lands in `self`, and the call is one argument short. A decorator that registers a
    method, such as `@atexit.register`, keeps that plain function too, and fails only when it fires.

    The instance is also lost in these ways:

    - A decorator returns an object that has `__call__` and no `__get__` or, before Python 3.14, a `partial`.
    - A function outside a class body declares `self`, and is handed on as a callback.
    - A static method declares `self`, or a `partial` of a method stands in a class body.
    - A class is stored where its instance is used: `self.client = Client`.

    A method is known by its first parameter, `self` or `this`, and a class by the capital letter of its name.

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
    reaches_importers = True

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger]:
        return lost_triggers(project)

    def visit_Attribute(self, node: cst.Attribute) -> None:
        self.check(node)

    def visit_Name(self, node: cst.Name) -> None:
        if is_variable(node):
            self.check(node)

    def visit_Call(self, node: cst.Call) -> None:
        self.check(node)

    def check(self, node: cst.Name | cst.Attribute | cst.Call) -> None:
        for lost in () if is_target(node) else lost_receivers(node):
            name = lost.function.name
            if lost.function.cls:
                help = f"Take `{name}` from an instance, or pass the instance as the first argument"
                self.lose(lost.at if reportable(lost.at) else node, node, lost, help)
            else:
                self.lose(
                    node, node, lost, f"`{name}` is not a method: remove its first parameter, or pass one"
                )

    def visit_FunctionDef(self, node: cst.FunctionDef) -> None:
        function = function_of(node)
        for decorator in node.decorators:
            if result := lost_by_result(decorator.decorator, function):
                made = f"a `{result.name}`" if isinstance(result, Class) else "a `partial`"
                self.report(
                    decorator.decorator,
                    f"`{function.title}` is replaced by {made}, which has no `__get__`: "
                    "it is called with no instance, so it is one argument short",
                    "Have the decorator return a function, or an object with a `__get__` that binds it",
                    related=[("made here", result.node if isinstance(result, Class) else result)],
                )
                return
            if lost := lost_by_registration(decorator.decorator, function):
                help = f"Register `self.{function.name}` in `__init__`, or make it a static method"
                if method_kind(function) == "static":
                    help = "Remove `@staticmethod`, or the first parameter"
                self.lose(
                    decorator.decorator,
                    decorator,
                    lost,
                    help if function.cls else "Remove its first parameter",
                )

    def lose(self, at: cst.CSTNode, origin: cst.CSTNode, lost: Lost, help: str) -> None:
        how = f"will be called by `{brief(lost.caller)}`" if lost.caller else "is called"
        places = [("taken without an instance here", origin), ("called here", lost.at)]
        others = [
            (label, node) for label, node in places if not contains(node, at) and not contains(at, node)
        ]
        self.report(
            at.func if isinstance(at, cst.Call) else at,
            f"`{lost.function.title}` {how} with no instance, so it is one argument short",
            help,
            related=[*others, ("declared here", lost.function.node)],
        )
