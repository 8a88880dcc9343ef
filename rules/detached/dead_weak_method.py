from functools import partial

import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.detached import (
    Dying,
    dying_callables,
    dying_receiver,
    misuse_of_weak_method,
    use_weak_method,
    weak_triggers,
    weakly_held,
)
from hostlint.flow import uncalled
from hostlint.semantic import Project, function_of, reportable
from hostlint.source.syntax import brief, receiving_call


class DeadWeakMethod(Rule):
    """A temporary callable is held only weakly, or a `WeakMethod` is used as if it were the method.

    ## What goes wrong

    `obj.method` makes a new object each time, and nothing else holds it. A weak reference to it is dead at
    once, although `obj` lives, so the callback silently never runs. `weakref.WeakMethod` is the cure, but
    calling one only returns the method: registered as a callback, it runs nothing either.

    A lambda, a `partial`, a local function and a method of an object that nothing keeps die in the same
    way. The signals of Django, blinker and Celery hold their receivers weakly unless given `weak=False`.
    Django keeps them alive while `DEBUG` is on, so the fault shows only in production.

    A local function lives until the function around it returns. If that goes on to other work, it may be
    meant to, and only `--strict` reports it.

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
        return weak_triggers(project)

    def visit_Call(self, node: cst.Call) -> None:
        for held, kind in weakly_held(node):
            for dying in dying_callables(held, kind):
                self.freed(dying, node, held, is_signal=kind == "weak-receivers")
        if used := misuse_of_weak_method(node):
            self.report(
                used if reportable(used) else node,
                f"`{brief(used)}` is a `WeakMethod`: calling it only returns the method, which never runs",
                "Use a function that calls the reference and then, unless that gives None, the method",
                related=[("made here", node)],
            )

    def visit_FunctionDef(self, node: cst.FunctionDef) -> None:
        for decorator in node.decorators:
            if dying := dying_receiver(decorator.decorator, function_of(node)):
                self.freed(dying, decorator.decorator, decorator.decorator, is_signal=True)

    def freed(self, dying: Dying, holder: cst.BaseExpression, held: cst.CSTNode, is_signal: bool) -> None:
        is_method = dying.noun == "bound method"
        if is_signal:
            help = "Pass `weak=False`, or keep a reference for as long as it should be called"
        elif is_method:
            help = "Hold bound methods with `weakref.WeakMethod`"
        else:
            help = "Keep a reference for as long as it should be called"
        is_named = dying.node is not holder and not isinstance(dying.node, cst.Lambda | cst.Call)
        subject = f"{dying.noun} `{brief(dying.node)}`" if is_named else dying.noun
        can_fix = is_method and receiving_call(dying.node) is holder
        self.report(
            dying.node if reportable(dying.node) else held,
            f"The {subject} is held only weakly, by `{brief(uncalled(holder))}`: it is freed {dying.when}",
            help,
            related=[("held weakly here", held), ("passed here", dying.node)],
            strict=dying.evidence.is_strict,
            fix=partial(use_weak_method, holder) if can_fix and isinstance(holder, cst.Call) else None,
        )
