"""What a variable can hold while a parsed document is followed. None is anything else."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.state.facts import (
    ANY,
    EVERY,
    MISSING,
    NULL,
    TRUTHY,
    Facts,
    Key,
    Path,
    both,
    either,
    kinds_at,
)
from hostlint.source.syntax import SEQUENCES, is_name, string

NOTHING: Facts = MappingProxyType({})


class Raw(NamedTuple):
    """The part of the document at `path`.

    `known` holds what is true of it wherever the variable holds it, though not on every path that leads here.
    """

    path: Path = ()
    known: Facts = NOTHING
    fetched: bool = False
    """It comes from `.get`."""
    optional: bool = False
    """A missing key makes it None."""
    if_true: Facts = NOTHING
    """What its being true shows, where another branch gave the variable a false value."""

    def child(self, key: Key, fetched: bool = False, optional: bool = False) -> "Raw":
        return Raw((*self.path, key), self.known, fetched, optional)

    def kinds(self, facts: Facts) -> int:
        return kinds_at(both(facts, self.known), self.path) & (ANY if self.optional else ~MISSING)

    def being(self, kinds: int) -> Facts:
        """What follows from the value being of these kinds."""
        return {self.path: kinds | MISSING if kinds & NULL or not self.optional else kinds & ~MISSING}


class Pack(NamedTuple):
    """A container that the program built, with the parts of the document in it."""

    parts: Mapping[Key, "Value"]
    is_mapping: bool = False
    if_empty: Facts = NOTHING


class Keys(NamedTuple):
    """The keys of the object at `path`, or one of them. Without a path: any one of some unknown names."""

    path: Path | None = None


class Constant(NamedTuple):
    node: cst.BaseExpression


class Verdict(NamedTuple):
    """A value whose truth tells something. None is an outcome that it cannot have."""

    if_true: Facts | None
    if_false: Facts | None

    def negated(self) -> "Verdict":
        return Verdict(self.if_false, self.if_true)


Value = Raw | Pack | Keys | Constant | Verdict
Operand = tuple[cst.BaseExpression, Value | None]
"""An expression with its value."""
TRUE, FALSE, UNDECIDED = Verdict({}, None), Verdict(None, {}), Verdict({}, {})


def raws(value: Value | None) -> list[Raw]:
    if isinstance(value, Pack):
        return [raw for part in value.parts.values() for raw in raws(part)]
    return [value] if isinstance(value, Raw) else []


def verdict(value: Value | None) -> Verdict:
    if isinstance(value, Raw):
        return Verdict(both({value.path: TRUTHY}, value.if_true), {value.path: ANY & ~TRUTHY})
    if isinstance(value, Pack):
        return Verdict({}, value.if_empty)
    if not isinstance(value, Constant):
        return value if isinstance(value, Verdict) else UNDECIDED
    node = value.node
    if isinstance(node, (*SEQUENCES, cst.Dict)):
        return TRUE if node.elements else FALSE
    if is_name(node, "None", "False") or string(node) == "":
        return FALSE
    return UNDECIDED if type(node) is cst.Integer else TRUE


def carrying(value: Value, facts: Facts) -> Value:
    """The value, with the facts of the place that it leaves."""
    if isinstance(value, Pack):
        return value._replace(parts={key: carrying(part, facts) for key, part in value.parts.items()})
    return value._replace(known=both(value.known, facts)) if isinstance(value, Raw) else value


def merged(branches: Sequence[tuple[Value | None, Facts]]) -> Value | None:
    """One value for those of several branches. A part of the document keeps the facts of its own branches."""
    if all(value is branches[0][0] for value, _ in branches):
        return branches[0][0] if branches else None
    if found := [(value, facts) for value, facts in branches if isinstance(value, Raw)]:
        first = found[0][0]
        known = either(both(raw.known, facts) for raw, facts in found if raw.path == first.path)
        others = (value for value, _ in branches if not (isinstance(value, Raw) and value.path == first.path))
        is_telling = all(verdict(value).if_true is None for value in others)
        return first._replace(known=known or {}, if_true=known if known and is_telling else NOTHING)
    if packs := [(value, facts) for value, facts in branches if isinstance(value, Pack) and value.parts]:
        keys = dict.fromkeys(key for pack, _ in packs for key in pack.parts)
        parts = {
            key: merged(
                [(carrying(pack.parts[key], facts), {}) for pack, facts in packs if key in pack.parts]
            )
            for key in keys
        }
        return Pack({key: part for key, part in parts.items() if part is not None}, packs[0][0].is_mapping)
    return merged_truth(branches)


def merged_truth(branches: Sequence[tuple[Value | None, Facts]]) -> Verdict:
    sides = [
        [side if side is None else both(facts, side) for side in verdict(value)] for value, facts in branches
    ]
    return Verdict(either(side[0] for side in sides), either(side[1] for side in sides))


def part_of(pack: Pack, key: Key) -> Value | None:
    return pack.parts.get(key, pack.parts.get(EVERY))


class State(NamedTuple):
    """One point of a function. `names` holds variables and attributes, by their dotted names."""

    names: Mapping[str, Value] = MappingProxyType({})
    facts: Facts = NOTHING
    is_reached: bool = True

    def knowing(self, facts: Facts | None) -> "State":
        return UNREACHED if facts is None else self._replace(facts=both(self.facts, facts))

    def binding(self, name: str, value: Value | None) -> "State":
        if value is not None:
            return self._replace(names={**self.names, name: value})
        if name not in self.names:
            return self
        return self._replace(names={other: held for other, held in self.names.items() if other != name})


UNREACHED = State(is_reached=False)


def joined(states: Sequence[State]) -> State:
    reached = [state for state in states if state.is_reached]
    if len(reached) < 2:
        return reached[0] if reached else UNREACHED
    names = dict.fromkeys(name for state in reached for name in state.names)
    values = {name: merged([(state.names.get(name), state.facts) for state in reached]) for name in names}
    kept = {name: value for name, value in values.items() if value is not None}
    return State(kept, either(state.facts for state in reached) or {})
