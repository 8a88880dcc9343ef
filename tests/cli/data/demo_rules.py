"""Small rules, so that tests of the command do not depend on what the built-in ones find."""

import libcst as cst

from hostlint import Fix, Rule
from hostlint.analysis.edits import replace, standard_module, text_of
from hostlint.semantic import callee_of


def is_call_of(node, name):
    return isinstance(node.func, cst.Name) and node.func.value == name


class Old(Rule):
    """A call of `old`.

    ## What goes wrong

    It is old.
    """

    code = "T001"
    name = "old-call"

    def visit_Call(self, node):
        if is_call_of(node, "old"):
            edit = replace(node, "new" + text_of(node).removeprefix("old"))
            self.report(node, "`old` is old", "Call `new`", fix=lambda: Fix("Rename it", True, (edit,)))


class Boom(Rule):
    """A call of `boom`. Its argument, if that is a string, is the message."""

    code = "T002"
    name = "boom-call"
    severity = "error"

    def visit_Call(self, node):
        if is_call_of(node, "boom"):
            text = getattr(node.args[0].value, "evaluated_value", None) if node.args else None
            callee = callee_of(node)
            related = [("defined here", callee.node)] if callee else []
            self.report(node, text if isinstance(text, str) else "It explodes", related=related)


class Shout(Rule):
    """A call of `shout`."""

    code = "T003"
    name = "shout-call"

    def visit_Call(self, node):
        if is_call_of(node, "shout"):
            name, imports = standard_module("logging", node)
            edits = (*imports, replace(node.func, f"{name}.warning"))
            self.report(node.func, "Too loud", fix=lambda: Fix("Log it", False, edits))


class Meh(Rule):
    """A call of `meh`."""

    code = "T004"
    name = "meh-call"

    def visit_Call(self, node):
        if is_call_of(node, "meh"):
            self.report(node, "Could be better", strict=True)
