"""What is known about a parsed document: for each key path, the kinds of value that may still be there."""

from collections.abc import Iterable, Mapping
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

# Kinds are bit sets. A kind that can be true or false has a bit for each.
NULL, MISSING = 0b1, 0b10
NUMBER, STRING, LIST, OBJECT = (0b11 << shift for shift in (2, 4, 6, 8))
TRUTHY = 0b01_01_01_01_00
ANY = NULL | MISSING | NUMBER | STRING | LIST | OBJECT
TRUSTED = 0
"""Nothing unchecked is left at this path, or below it."""
_WORDS = {
    MISSING: "missing",
    NULL: "null",
    LIST: "a list",
    OBJECT: "an object",
    STRING: "a string",
    NUMBER: "a number",
}


class Computed(NamedTuple):
    """A key that is not a constant, by its code."""

    code: str


EVERY = Computed("*")
"""Each item of a list, or each value of an object."""
EXTRA = Computed("+")
"""The keys of an object that the program does not expect."""
Key = str | int | Computed
Path = tuple[Key, ...]
Facts = Mapping[Path, int]


@lru_cache(4096)
def _covers(general: Path, path: Path) -> bool:
    pairs = zip(general, path, strict=False)
    return len(general) <= len(path) and all(
        ours == theirs or (ours == EVERY and theirs != EXTRA) for ours, theirs in pairs
    )


def kinds_at(facts: Facts, path: Path) -> int:
    kinds = ANY
    for known, allowed in facts.items():
        if known == path[: len(known)] or (EVERY in known and _covers(known, path)):
            if len(known) == len(path):
                kinds &= allowed
            elif not allowed & (LIST | OBJECT) & TRUTHY:
                return TRUSTED
    return kinds


def both(first: Facts, second: Facts) -> Facts:
    """What holds when each of them does."""
    if not first or not second or first is second:
        return first or second
    return {**first, **{path: kinds & first.get(path, ANY) for path, kinds in second.items()}}


def either(branches: Iterable[Facts | None]) -> Facts | None:
    """What holds whichever branch was taken. None is a branch that cannot be taken."""
    taken = [facts for facts in branches if facts is not None]
    if all(facts is taken[0] for facts in taken):
        return taken[0] if taken else None
    paths = dict.fromkeys(path for facts in taken for path in facts)
    taken = list({id(facts): facts for facts in taken}.values())
    joined = {path: reduce(or_, [kinds_at(facts, path) for facts in taken]) for path in paths}
    return {path: kinds for path, kinds in joined.items() if kinds != ANY}


def likely(kinds: int) -> int:
    """Leaves out `0`, `""`, `[]` and `{}`: a test that lets only those through is good enough."""
    return kinds & (TRUTHY | NULL | MISSING)


def is_within(path: Path, outer: Path) -> bool:
    return path[: len(outer)] == outer


def listed(words: Iterable[str], last: str = "and") -> str:
    """Returns `a, b and c`."""
    *others, final = words
    return f"{', '.join(others)} {last} {final}" if others else final


def describe(kinds: int) -> str:
    """`null, a list or a string`: the likeliest of the kinds."""
    words = [word for kind, word in _WORDS.items() if kinds & kind]
    return listed(words[:3], "or")


def subject(path: Path, format: str = "JSON") -> str:
    """How a message names the value at a path."""
    if not path:
        return f"the parsed {format}"
    if path[-1] == EVERY:
        return f"an item of {subject(path[:-1], format)}"
    parts = (
        f".{key}" if isinstance(key, str) else f"[{key if isinstance(key, int) else key.code}]"
        for key in path
    )
    return f"the {format} field `{''.join(parts).removeprefix('.')}`"
