"""Receivers whose class is narrower, at some place, than the one that was declared."""

import libcst as cst

from hostlint.semantic import value_of
from hostlint.source.syntax import brief, conditions, last_name
from hostlint.source.tree import ancestors, descendants, owner

_TYPE_TESTS = ("isinstance", "issubclass", "type")


def is_narrowed(receiver: cst.BaseExpression) -> bool:
    """Whether a test of its class, or of the class of something that it is reached through, came before."""
    spelling = f"{brief(receiver)}."
    at: cst.CSTNode | None = receiver
    while at is not None:
        subjects = [above.subject for above, _ in ancestors(at) if type(above) is cst.Match]
        subjects += [one for test, _ in conditions(at) for one in _tested(test)]
        if any(spelling.startswith(f"{brief(one)}.") for one in subjects):
            return True
        at = owner(at)
    return False


def _tested(test: cst.CSTNode) -> list[cst.BaseExpression]:
    found = []
    for node in descendants(test):
        if type(node) is cst.Call and node.args and (last_name(node.func) in _TYPE_TESTS or _is_guard(node)):
            subject = node.args[0].value
            found.append(subject.target if type(subject) is cst.NamedExpr else subject)
        elif type(node) is cst.Attribute and node.attr.value == "__class__":
            found.append(node.value)
    return found


def _is_guard(call: cst.Call) -> bool:
    returns = getattr(getattr(value_of(call.func), "node", None), "returns", None)
    return returns is not None and any(word in brief(returns.annotation) for word in ("TypeGuard", "TypeIs"))
