"""Evaluates expressions, for what they hold of the document and tell about it."""

from collections.abc import Callable
from typing import Any

import libcst as cst

from hostlint.analysis.state import calls, claims, comprehensions, functions, operators
from hostlint.analysis.state.conditions import Operand, key_of
from hostlint.analysis.state.containers import SIZED, indexed, items_of, store_item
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
from hostlint.analysis.state.values import (
    FALSE,
    TRUE,
    UNREACHED,
    Constant,
    Keys,
    Pack,
    Raw,
    State,
    Value,
    carrying,
    joined,
    merged,
    part_of,
    raws,
)
from hostlint.semantic import Module, home_of
from hostlint.source.syntax import COMPREHENSIONS, SEQUENCES, dotted, subscripts
from hostlint.source.tree import children


def evaluate(frame: Frame, node: cst.CSTNode) -> Value | None:
    if frame.start and node is frame.start[0]:
        _, value, left = frame.start
        frame.start = None
        frame.state = State({**frame.state.names, **left.names}, left.facts)
        return value
    if handler := _HANDLERS.get(type(node)):
        return handler(frame, node)
    for child in children(node):
        evaluate(frame, child)
    return None


def operand(frame: Frame, node: cst.BaseExpression) -> Operand:
    return node, evaluate(frame, node)


def test(frame: Frame, node: cst.BaseExpression) -> tuple[State, State]:
    """The states in which a condition is true and false."""
    if type(node) is cst.UnaryOperation and type(node.operator) is cst.Not:
        if_true, if_false = test(frame, node.expression)
        return if_false, if_true
    if type(node) is not cst.BooleanOperation:
        return frame.split(evaluate(frame, node))
    is_and = type(node.operator) is cst.And
    left = test(frame, node.left)
    frame.state = left[not is_and]
    right = test(frame, node.right) if frame.state.is_reached else (UNREACHED, UNREACHED)
    return (right[0], joined([left[1], right[1]])) if is_and else (joined([left[0], right[0]]), right[1])


def bind(frame: Frame, target: cst.BaseExpression, value: Value | None) -> None:
    if isinstance(target, cst.Tuple | cst.List):
        if isinstance(value, Raw):
            frame.use(target, value, SIZED, "unpacking it", "TypeError")
        is_fixed = all(type(one) is cst.Element for one in target.elements)
        for position, element in enumerate(target.elements):
            bind(frame, element.value, _element(value, position) if is_fixed else None)
    elif type(target) is cst.Subscript:
        holder, indexes = evaluate(frame, target.value), [operand(frame, one) for one in subscripts(target)]
        if isinstance(holder, Raw) and indexes:
            store_item(frame, target, holder, indexes[0])
        elif value is not None and raws(value) and indexes:
            key = key_of(indexes[0])
            parts = {**getattr(holder, "parts", {}), EVERY if isinstance(key, Computed) else key: value}
            bind(frame, target.value, carrying(Pack(parts, True), frame.state.facts))
        elif holder is not None and not raws(holder):
            bind(frame, target.value, None)
    elif name := dotted(target):
        frame.state = frame.state.binding(name, value)
        if raws(value) and (type(target) is not cst.Name or isinstance(home_of(target), Module)):
            frame.stored[name] = target
            claims.escape(frame, value)


def _element(value: Value | None, position: int) -> Value | None:
    if isinstance(value, Constant) and isinstance(value.node, SEQUENCES):
        found = value.node.elements[position : position + 1]
        return Constant(found[0].value) if found else None
    return part_of(value, position) if isinstance(value, Pack) else value if isinstance(value, Keys) else None


def _name(frame: Frame, node: cst.Name) -> Value | None:
    return Constant(node) if node.value in ("None", "True", "False") else frame.state.names.get(node.value)


def _attribute(frame: Frame, node: cst.Attribute) -> Value | None:
    if (held := frame.state.names.get(dotted(node) or "")) is not None:
        return held
    holder = evaluate(frame, node.value)
    if isinstance(holder, Pack):
        return holder.parts.get(Computed(node.attr.value))
    return holder if isinstance(holder, Keys) else None


def _subscript(frame: Frame, node: cst.Subscript) -> Value | None:
    value, indexes = evaluate(frame, node.value), [operand(frame, one) for one in subscripts(node)]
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
    left = evaluate(frame, node.left)
    if_true, if_false = frame.split(left)
    if type(node.operator) is cst.And:
        return _branches(frame, [(if_true, lambda: evaluate(frame, node.right)), (if_false, lambda: FALSE)])
    kept = left if raws(left) else TRUE
    return _branches(frame, [(if_true, lambda: kept), (if_false, lambda: evaluate(frame, node.right))])


def _conditional(frame: Frame, node: cst.IfExp) -> Value | None:
    if_true, if_false = test(frame, node.test)
    return _branches(
        frame,
        [(if_true, lambda: evaluate(frame, node.body)), (if_false, lambda: evaluate(frame, node.orelse))],
    )


def _sequence(frame: Frame, node: cst.Tuple | cst.List | cst.Set) -> Value:
    values = [evaluate(frame, one.value) for one in node.elements]
    if not any(map(raws, values)):
        return Constant(node)
    if any(type(one) is not cst.Element for one in node.elements):
        return Pack({})
    return Pack({position: value for position, value in enumerate(values) if value is not None})


def _dict(frame: Frame, node: cst.Dict) -> Value | None:
    parts: dict[Key, Value] = {}
    spread = None
    for entry in node.elements:
        key = operand(frame, entry.key) if type(entry) is cst.DictElement else None
        value = evaluate(frame, entry.value)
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
    return [key_of((one.key, None)) for one in node.elements if type(one) is cst.DictElement]


def _named(frame: Frame, node: cst.NamedExpr) -> Value | None:
    value = evaluate(frame, node.value)
    bind(frame, node.target, value)
    return value


def _yield(frame: Frame, node: cst.Yield) -> None:
    if isinstance(node.value, cst.From):
        value = items_of(frame, operand(frame, node.value.item), unroll=False)[0]
    else:
        value = evaluate(frame, node.value) if node.value else None
    if value is not None and raws(value):
        functions.claim_result(frame, node, Pack({EVERY: value}))
        frame.yielded.append(carrying(value, frame.state.facts))


_HANDLERS: dict[type, Callable[[Frame, Any], Value | None]] = {
    cst.Name: _name,
    cst.Attribute: _attribute,
    cst.Subscript: _subscript,
    cst.Call: lambda frame, node: calls.evaluate_call(frame, node),
    cst.Comparison: lambda frame, node: operators.comparison(frame, node),
    cst.BooleanOperation: _boolean,
    cst.IfExp: _conditional,
    cst.UnaryOperation: lambda frame, node: operators.unary(frame, node),
    cst.BinaryOperation: lambda frame, node: operators.binary(frame, node),
    cst.Dict: _dict,
    cst.NamedExpr: _named,
    cst.Yield: _yield,
    cst.Await: lambda frame, node: evaluate(frame, node.expression),
    cst.Lambda: lambda frame, node: None,
    **dict.fromkeys(SEQUENCES, _sequence),
    **dict.fromkeys((cst.SimpleString, cst.Integer), lambda frame, node: Constant(node)),
    **dict.fromkeys(COMPREHENSIONS, lambda frame, node: comprehensions.collected(frame, node)),
}
