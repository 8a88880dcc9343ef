"""What can raise without a call."""

from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.timers.inputs import calls_behind
from hostlint.analysis.timers.raising import Risk
from hostlint.flow import (
    error_class,
    facts_at,
)
from hostlint.resolve.constants import constant_expression
from hostlint.semantic import (
    self_class,
)
from hostlint.source.syntax import (
    STRINGS,
    dotted,
    is_target,
    subscripts,
)
from hostlint.source.tree import enclosing, executed, find, parent

_DIVISIONS = (cst.Divide, cst.FloorDivide)


def slips_in(block: cst.CSTNode) -> Iterator[Risk]:
    """Yields what can raise in a block without a call: indexing, division, reading `self.peer.name`."""
    for node in executed(block):
        if type(node) is cst.Subscript and _deletes_while_walking(node):
            yield Risk((node,), error_class("RuntimeError"), "service")
        elif type(node) is cst.Subscript and _may_miss(node):
            is_field = isinstance(subscripts(node)[0], STRINGS) and calls_behind(node.value)
            is_table = type(constant_expression(node.value)) is cst.Dict
            yield Risk((node,), error_class("KeyError"), "slight" if is_field or is_table else "remote")
        elif type(node) is cst.BinaryOperation and isinstance(node.operator, _DIVISIONS):
            if isinstance(node.right, cst.Name | cst.Attribute | cst.Call):
                yield Risk((node,), error_class("ZeroDivisionError"), "remote")
        elif type(node) is cst.Attribute and _reads_other_object(node):
            yield Risk((node,), error_class("AttributeError"), "remote")


def _may_miss(item: cst.Subscript) -> bool:
    above = parent(item)
    if type(above) is cst.Annotation or (is_target(item) and type(above) is not cst.Del):
        return False
    tests = (target for test, _ in facts_at(item) for target in find(test, cst.ComparisonTarget))
    is_tested = any(isinstance(target.operator, cst.In | cst.NotIn) for target in tests)
    return type(item.slice[0].slice) is cst.Index and not is_tested


def _deletes_while_walking(item: cst.Subscript) -> bool:
    """Returns whether the loop around a `del` goes on over that very dict, and not over a copy."""
    loop, name = enclosing(item, cst.For), dotted(item.value)
    if type(parent(item)) is not cst.Del or loop is None:
        return False
    if any(isinstance(node, cst.Break | cst.Return) for node in executed(loop)):
        return False
    return dotted(getattr(loop.iter, "func", None)) in (f"{name}.items", f"{name}.keys", f"{name}.values")


def _reads_other_object(node: cst.Attribute) -> bool:
    holder = node.value
    is_read = not is_target(node) and not enclosing(node, (cst.Call, cst.WithItem))
    return is_read and type(holder) is cst.Attribute and self_class(holder.value) is not None
