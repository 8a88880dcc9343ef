"""Evaluates expressions, for what they hold of the document and tell about it."""

from collections.abc import Callable
from typing import Any

import libcst as cst

from hostlint.analysis.state import calls, claims, comprehensions, functions
from hostlint.analysis.state.conditions import Operand, compared, key_of, subset_facts, type_test
from hostlint.analysis.state.definitions import words_in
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
from hostlint.analysis.state.operations import SIZED, as_number, indexed, items_of, store_item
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
    Verdict,
    carrying,
    joined,
    merged,
    part_of,
    raws,
    verdict,
)
from hostlint.semantic import Module, home_of, names_of
from hostlint.source.syntax import COMPREHENSIONS, SEQUENCES, STRINGS, dotted, is_name, last_name, subscripts
from hostlint.source.tree import children

_ARITHMETIC = (cst.Add, cst.Subtract, cst.Multiply, cst.Divide, cst.FloorDivide)
_ORDERINGS = (cst.LessThan, cst.LessThanEqual, cst.GreaterThan, cst.GreaterThanEqual)
_FILE_WORDS = ("dir", "directory", "folder", "path", "file", "name")
_FOLDER_WORDS = {
    "dir",
    "directory",
    "folder",
    "path",
    "root",
    "home",
    "parent",
    "workdir",
    "cwd",
    "workspace",
}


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


def _comparison(frame: Frame, node: cst.Comparison) -> Value | None:
    left, first = node.left, node.comparisons[0]
    if type(left) is cst.Call and is_name(left.func, "type") and len(left.args) == 1:
        tested = evaluate(frame, left.args[0].value)
        found = type_test(tested, operand(frame, first.comparator)) if isinstance(tested, Raw) else None
        return (
            found.negated()
            if found and isinstance(first.operator, cst.IsNot | cst.NotEqual | cst.NotIn)
            else found
        )
    operands = [operand(frame, one) for one in (left, *(one.comparator for one in node.comparisons))]
    if isinstance(first.operator, cst.In | cst.NotIn) and isinstance(holder := operands[1][1], Raw):
        frame.use(node, holder, SIZED, "`in`", "TypeError")
    for _, value in operands if isinstance(first.operator, _ORDERINGS) else ():
        if isinstance(value, Raw):
            as_number(frame, node, value, "comparing it")
    return compared(first.operator, *operands) if len(operands) == 2 else None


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


def _unary(frame: Frame, node: cst.UnaryOperation) -> Value | None:
    value = evaluate(frame, node.expression)
    if isinstance(value, Raw) and type(node.operator) is not cst.Not:
        frame.trust(value)
    return verdict(value).negated() if type(node.operator) is cst.Not else None


def _names_a_file(raw: Raw) -> bool:
    key = raw.path[-1] if raw.path else None
    return isinstance(key, str) and key.lower().endswith(_FILE_WORDS)


def _is_folder(node: cst.BaseExpression) -> bool:
    if type(node) is cst.BinaryOperation and type(node.operator) is cst.Divide:
        return isinstance(node.right, STRINGS) or _is_folder(node.left)
    word = last_name(node.func if type(node) is cst.Call else node)
    return not words_in(word).isdisjoint(_FOLDER_WORDS) or any("pathlib." in one for one in names_of(node))


def _binary(frame: Frame, node: cst.BinaryOperation) -> Value | None:
    left, right = operand(frame, node.left), operand(frame, node.right)
    if (
        type(node.operator) is cst.Divide
        and isinstance(part := right[1], Raw)
        and (_names_a_file(part) or _is_folder(node.left))
    ):
        frame.use_as_path(node, part, "`/`")
    if type(node.operator) is cst.Subtract and Keys in (type(left[1]), type(right[1])):
        return Verdict({}, subset_facts(left, right))
    for _, value in (left, right) if isinstance(node.operator, _ARITHMETIC) else ():
        if isinstance(value, Raw):
            as_number(frame, node, value, "arithmetic")
    return None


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
    cst.Comparison: _comparison,
    cst.BooleanOperation: _boolean,
    cst.IfExp: _conditional,
    cst.UnaryOperation: _unary,
    cst.BinaryOperation: _binary,
    cst.Dict: _dict,
    cst.NamedExpr: _named,
    cst.Yield: _yield,
    cst.Await: lambda frame, node: evaluate(frame, node.expression),
    cst.Lambda: lambda frame, node: None,
    **dict.fromkeys(SEQUENCES, _sequence),
    **dict.fromkeys((cst.SimpleString, cst.Integer), lambda frame, node: Constant(node)),
    **dict.fromkeys(COMPREHENSIONS, lambda frame, node: comprehensions.collected(frame, node)),
}
