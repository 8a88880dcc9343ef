from functools import partial

import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.detached import weak
from hostlint.semantic import Project, reportable
from hostlint.source.syntax import brief, receiving_call


class DeadWeakMethod(Rule):
    """A bound method is held only by a weak reference, or a `WeakMethod` is used as if it were the method.

    ## What goes wrong

    `obj.method` makes a new object each time, and nothing else holds it. A weak reference to it is dead at
    once, although `obj` lives, so the callback silently never runs. `weakref.WeakMethod` is the cure, but
    calling one only returns the method: registered as a callback, it runs nothing either.

    ## Bad

    ```python
    import weakref


    class Ticket:
        def __init__(self):
            self.on_done = weakref.ref(self.settle)

        def settle(self):
            print("settled")


    ticket = Ticket()
    ticket.on_done()()
    ```

    ## Good

    ```python
    import weakref


    class Ticket:
        def __init__(self):
            self.on_done = weakref.WeakMethod(self.settle)

        def settle(self):
            print("settled")


    ticket = Ticket()
    ticket.on_done()()
    ```

    ## When to ignore it

    When a decorator caches the bound method on the instance, so that it does stay alive.

    ## Errors at run time

    - `TypeError: 'NoneType' object is not callable`
    - `ReferenceError: weakly-referenced object no longer exists`
    """

    code = "HL104"
    name = "dead-weak-method"
    severity = "error"
    reaches_importers = True

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger]:
        return weak.triggers(project)

    def visit_Call(self, node: cst.Call) -> None:
        for held in weak.weakly_held(node):
            for method in [held] if weak.is_called_through(node, held) else weak.dying_methods(held):
                self.report(
                    method if reportable(method) else held,
                    f"The bound method `{brief(method)}` is held only weakly, by `{brief(node.func)}`: "
                    "it is freed at once and never called",
                    "Hold bound methods with `weakref.WeakMethod`",
                    related=[("held weakly here", held), ("passed here", method)],
                    fix=partial(weak.use_weak_method, node) if receiving_call(method) is node else None,
                )
        if used := weak.misuse_of_weak_method(node):
            self.report(
                used if reportable(used) else node,
                f"`{brief(used)}` is a `WeakMethod`: calling it only returns the method, which never runs",
                "Use a function that calls the reference and then, unless that gives None, the method",
                related=[("made here", node)],
            )
