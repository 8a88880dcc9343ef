"""What indexing, iterating and the methods of dicts, lists and strings do to a value."""

import libcst as cst

from hostlint.analysis.state.conditions import constant, elements, key_of, subset_facts
from hostlint.analysis.state.facts import (
    ANY,
    EVERY,
    EXTRA,
    LIST,
    MISSING,
    NULL,
    OBJECT,
    STRING,
    TRUSTED,
    Computed,
    Key,
    is_within,
)
from hostlint.analysis.state.frames import Frame
from hostlint.analysis.state.values import (
    Constant,
    Keys,
    Operand,
    Pack,
    Raw,
    Value,
    Verdict,
    carrying,
    part_of,
    raws,
)
from hostlint.semantic import Module, home_of
from hostlint.source.syntax import SEQUENCES, dotted, is_name, subscripts

SIZED = LIST | OBJECT | STRING
SET_METHODS = ("difference", "issubset", "issuperset")
_NEEDS = {
    **dict.fromkeys(("get", "items", "keys", "values", "setdefault", "update", "popitem"), OBJECT),
    **dict.fromkeys(("append", "extend", "insert", "remove", "sort", "reverse"), LIST),
    **dict.fromkeys(("pop", "copy", "clear"), LIST | OBJECT),
}
_MOST_UNROLLED = 24


def _needs(key: Key) -> int:
    return OBJECT if isinstance(key, str) else LIST | STRING if isinstance(key, int) else SIZED


def indexed(frame: Frame, node: cst.CSTNode, value: Value | None, index: Operand) -> Value | None:
    if isinstance(value, Pack):
        return part_of(value, key_of(index))
    if not isinstance(value, Raw):
        return None
    child = value.child(key := key_of(index))
    frame.use(node, value, _needs(key), "indexing it", "TypeError")
    if isinstance(key, str):
        frame.need_key(node, child, "reading it")
    return child


def as_number(frame: Frame, node: cst.CSTNode, value: Value | None, action: str) -> None:
    """Applies arithmetic or the like, which is unsafe where `.get` has made a missing key None."""
    if isinstance(value, Raw) and frame.kinds(value) & MISSING:
        frame.use(node, value, ANY & ~NULL & ~MISSING, action, "TypeError")
    frame.trust(value)


def overwrite(frame: Frame, raw: Raw) -> None:
    """The program has put a value of its own there."""
    kept = {path: kinds for path, kinds in frame.state.facts.items() if not is_within(path, raw.path)}
    frame.state = frame.state._replace(facts={**kept, raw.path: TRUSTED})


def store_item(frame: Frame, node: cst.CSTNode, raw: Raw, index: Operand) -> None:
    key = key_of(index)
    frame.use(node, raw, _needs(key) & ~STRING, "assigning to an item", "TypeError")
    overwrite(frame, raw.child(key))


def drop_key(frame: Frame, raw: Raw, key: Key) -> None:
    if isinstance(key, Computed):
        frame.learn({(*raw.path, EXTRA): TRUSTED})


def items_of(frame: Frame, iterable: Operand, unroll: bool = True) -> list[Value | None]:
    """What a loop's variable holds: one value that stands for all, or each element of a constant."""
    node, value = iterable
    if isinstance(value, Raw):
        frame.use(node, value, SIZED, "iterating over it", "TypeError")
        return [value.child(EVERY) if frame.kinds(value) & LIST else Keys(value.path)]
    if isinstance(value, Keys):
        return [value]
    found: list[Value | None] = []
    if isinstance(value, Pack):
        found = [] if value.is_mapping else [*value.parts.values()]
    elif unroll:
        found = [Constant(element) for element in elements(iterable) or ()]
    if len(found) > max(1, min(_MOST_UNROLLED, frame.trace.rounds_left)):
        return [Keys()]
    frame.trace.rounds_left -= len(found)
    return found or [Keys()]


def bind(frame: Frame, target: cst.BaseExpression, value: Value | None) -> None:
    """Assigns a value to a target."""
    if isinstance(target, cst.Tuple | cst.List):
        if isinstance(value, Raw):
            frame.use(target, value, SIZED, "unpacking it", "TypeError")
        is_fixed = all(type(element) is cst.Element for element in target.elements)
        for position, element in enumerate(target.elements):
            bind(frame, element.value, _element(value, position) if is_fixed else None)
    elif type(target) is cst.Subscript:
        holder, indexes = frame.evaluate(target.value), [frame.operand(index) for index in subscripts(target)]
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
            frame.let_escape(value)


def _element(value: Value | None, position: int) -> Value | None:
    if isinstance(value, Constant) and isinstance(value.node, SEQUENCES):
        found = value.node.elements[position : position + 1]
        return Constant(found[0].value) if found else None
    return part_of(value, position) if isinstance(value, Pack) else value if isinstance(value, Keys) else None


def _fetched(frame: Frame, call: cst.Call, raw: Raw, name: str, args: list[Operand]) -> Raw:
    key, has_default = key_of(args[0]), len(args) > 1 and not is_name(constant(args[1]), "None")
    child = raw.child(key, fetched=True, optional=not has_default)
    if name == "setdefault":
        frame.learn({child.path: ANY & ~MISSING})
    elif name == "pop":
        drop_key(frame, raw, key)
        if len(args) == 1:
            child = raw.child(key)
            if isinstance(key, str):
                frame.need_key(call, child, "`.pop`")
    return child


def raw_method(frame: Frame, call: cst.Call, raw: Raw, name: str, args: list[Operand]) -> Value | None:
    if name not in _NEEDS:
        if hasattr(str, name) and raw.fetched and frame.kinds(raw) & (NULL | MISSING):
            frame.use(call.func, raw, STRING, f"`.{name}`", "AttributeError")
        frame.trust(raw)
        return None
    frame.use(call.func, raw, _NEEDS[name], f"`.{name}`", "AttributeError")
    if name in ("get", "pop", "setdefault") and args:
        return _fetched(frame, call, raw, name, args)
    if name in ("update", "clear"):
        frame.learn({(*raw.path, EVERY): TRUSTED})
    keys, item = Keys(raw.path), raw.child(EVERY)
    results: dict[str, Value] = {
        "keys": keys,
        "values": Pack({EVERY: item}),
        "items": Pack({EVERY: Pack({0: keys, 1: item})}),
        "copy": raw,
    }
    return results.get(name)


def pack_method(pack: Pack, name: str, args: list[Operand]) -> Value | None:
    item = pack.parts.get(EVERY)
    if name in ("get", "pop") and args:
        return part_of(pack, key_of(args[0]))
    if item is not None and name in ("values", "items"):
        return Pack({EVERY: item if name == "values" else Pack({0: Keys(), 1: item})})
    return pack if name == "copy" else None


def constant_items(table: Operand) -> Pack | None:
    """`TYPES.items()` for a constant table."""
    literal = constant(table)
    entries = [entry for entry in getattr(literal, "elements", ()) if type(entry) is cst.DictElement]
    pairs: list[Value] = [Pack({0: Constant(entry.key), 1: Constant(entry.value)}) for entry in entries]
    return Pack(dict[Key, Value](enumerate(pairs))) if pairs else None


def set_method(receiver: Operand, name: str, other: Operand) -> Verdict | None:
    if name == "difference":
        return Verdict({}, subset_facts(receiver, other))
    if name in ("issubset", "issuperset"):
        return Verdict(subset_facts(*((receiver, other) if name == "issubset" else (other, receiver))), {})
    return None
