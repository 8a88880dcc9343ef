"""Evaluates expressions, for what they hold of the document and tell about it."""

from collections.abc import Callable
from typing import Any

import libcst as cst

from hostlint.analysis.state.calls import evaluate_call
from hostlint.analysis.state.comprehensions import collected
from hostlint.analysis.state.conditions import key_of
from hostlint.analysis.state.containers import bind, indexed, items_of
from hostlint.analysis.state.facts import (
    ANY,
    EVERY,
    LIST,
    MISSING,
    OBJECT,
    STRING,
    TRUSTED,
    Computed,
    Key,
)
from hostlint.analysis.state.frames import Frame
from hostlint.analysis.state.functions import claim_result
from hostlint.analysis.state.operators import binary, comparison, unary
from hostlint.analysis.state.values import (
    FALSE,
    TRUE,
    Constant,
    Keys,
    Pack,
    Raw,
    State,
    Value,
    carrying,
    joined,
    merged,
    raws,
)
from hostlint.source.syntax import COMPREHENSIONS, SEQUENCES, dotted, subscripts


def _name(frame: Frame, node: cst.Name) -> Value | None:
    return Constant(node) if node.value in ("None", "True", "False") else frame.state.names.get(node.value)


def _attribute(frame: Frame, node: cst.Attribute) -> Value | None:
    if (held := frame.state.names.get(dotted(node) or "")) is not None:
        return held
    holder = frame.evaluate(node.value)
    if isinstance(holder, Pack):
        return holder.parts.get(Computed(node.attr.value))
    return holder if isinstance(holder, Keys) else None


def _subscript(frame: Frame, node: cst.Subscript) -> Value | None:
    value, indexes = frame.evaluate(node.value), [frame.operand(index) for index in subscripts(node)]
    if not indexes and isinstance(value, Raw):
        frame.use(node, value, LIST | STRING, "slicing it", "TypeError")
    return indexed(frame, node, value, indexes[0]) if indexes else value if raws(value) else None


def _branches(frame: Frame, branches: list[tuple[State, Callable[[], Value | None]]]) -> Value | None:
    ends = []
    for frame.state, result in branches:
        if frame.state.is_reached:
            ends.append((result(), frame.state))
    frame.state = joined([state for _, state in ends])
    return merged([(value, state.facts) for value, state in ends if state.is_reached])


def _boolean(frame: Frame, node: cst.BooleanOperation) -> Value | None:
    left = frame.evaluate(node.left)
    if_true, if_false = frame.split(left)
    if type(node.operator) is cst.And:
        return _branches(frame, [(if_true, lambda: frame.evaluate(node.right)), (if_false, lambda: FALSE)])
    kept = left if raws(left) else TRUE
    return _branches(frame, [(if_true, lambda: kept), (if_false, lambda: frame.evaluate(node.right))])


def _conditional(frame: Frame, node: cst.IfExp) -> Value | None:
    if_true, if_false = frame.test(node.test)
    return _branches(
        frame,
        [(if_true, lambda: frame.evaluate(node.body)), (if_false, lambda: frame.evaluate(node.orelse))],
    )


def _sequence(frame: Frame, node: cst.Tuple | cst.List | cst.Set) -> Value:
    values = [frame.evaluate(element.value) for element in node.elements]
    if not any(map(raws, values)):
        return Constant(node)
    if any(type(element) is not cst.Element for element in node.elements):
        return Pack({})
    return Pack({position: value for position, value in enumerate(values) if value is not None})


def _dict(frame: Frame, node: cst.Dict) -> Value | None:
    parts: dict[Key, Value] = {}
    spread = None
    for entry in node.elements:
        key = frame.operand(entry.key) if type(entry) is cst.DictElement else None
        value = frame.evaluate(entry.value)
        if key and value is not None and raws(value):
            parts[key_of(key)] = value
        elif isinstance(value, Raw):
            frame.use(entry, value, OBJECT, "`**`", "TypeError")
            spread = value
    if spread:
        filled = {(*spread.path, EVERY): ANY & ~MISSING} if len(node.elements) > 1 else {}
        return carrying(spread, {**filled, **{(*spread.path, key): TRUSTED for key in _own_keys(node)}})
    return Pack(parts, True) if parts else Constant(node)


def _own_keys(node: cst.Dict) -> list[Key]:
    return [key_of((entry.key, None)) for entry in node.elements if type(entry) is cst.DictElement]


def _named(frame: Frame, node: cst.NamedExpr) -> Value | None:
    value = frame.evaluate(node.value)
    bind(frame, node.target, value)
    return value


def _yield(frame: Frame, node: cst.Yield) -> None:
    if isinstance(node.value, cst.From):
        value = items_of(frame, frame.operand(node.value.item), unroll=False)[0]
    else:
        value = frame.evaluate(node.value) if node.value else None
    if value is not None and raws(value):
        claim_result(frame, node, Pack({EVERY: value}))
        frame.yielded.append(carrying(value, frame.state.facts))


EXPRESSIONS: dict[type, Callable[[Frame, Any], Value | None]] = {
    cst.Name: _name,
    cst.Attribute: _attribute,
    cst.Subscript: _subscript,
    cst.Call: evaluate_call,
    cst.Comparison: comparison,
    cst.BooleanOperation: _boolean,
    cst.IfExp: _conditional,
    cst.UnaryOperation: unary,
    cst.BinaryOperation: binary,
    cst.Dict: _dict,
    cst.NamedExpr: _named,
    cst.Yield: _yield,
    cst.Await: lambda frame, node: frame.evaluate(node.expression),
    cst.Lambda: lambda frame, node: None,
    **dict.fromkeys(SEQUENCES, _sequence),
    **dict.fromkeys((cst.SimpleString, cst.Integer), lambda frame, node: Constant(node)),
    **dict.fromkeys(COMPREHENSIONS, collected),
}
