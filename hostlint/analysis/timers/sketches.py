"""What a module's text shows without parsing it. The answers err towards "may", and spare most parsing."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hostlint.resolve.scopes import Module

_DEFINITION = re.compile(r"def (\w+)")
_WORD = re.compile(r"\w+")
_HOPS = 4


class Sketch(NamedTuple):
    """A `def`, by its offsets in the module's text. `start` is just after its name."""

    name: str
    start: int
    end: int


def block_end(module: Module, offset: int) -> int:
    """Where the compound statement ends whose header starts on the line of `offset`."""
    source = module.source
    width = len(source.indent_at(offset))
    # A closing bracket may stand at the header's own depth, and blank lines end nothing.
    after = re.compile(rf"\n[ \t]{{0,{width}}}[^\s)\]}}]").search(source.masked, offset)
    return after.start() if after else len(source.masked)


def sketches(module: Module) -> dict[str, list[Sketch]]:
    """Every function and method of a module, by name."""
    found: dict[str, list[Sketch]] | None = module.facts.get("sketches")
    if found is None:
        found = module.facts["sketches"] = {}
        for match in _DEFINITION.finditer(module.source.masked):
            found.setdefault(match[1], []).append(
                Sketch(match[1], match.end(), block_end(module, match.start()))
            )
    return found


def sketches_around(module: Module, offset: int) -> Iterator[Sketch]:
    return (one for same in sketches(module).values() for one in same if one.start <= offset < one.end)


def leads_to(module: Module, name: str, goal: str) -> bool:
    """Whether a function of this name mentions `goal`, itself or through the module's other functions."""
    known, masked = sketches(module), module.source.masked
    seen, frontier = {name}, {name}
    for _ in range(_HOPS):
        bodies = (one for step in frontier for one in known.get(step, ()))
        words = {word for one in bodies for word in _WORD.findall(masked, one.start, one.end)}
        if goal in words:
            return True
        frontier = (words & known.keys()) - seen
        seen |= frontier
    return False


def may_rearm(module: Module, offset: int) -> bool:
    """Whether the timer call at an offset can be reached from a callback that it names."""
    masked = module.source.masked
    named = set(_WORD.findall(masked, offset, block_end(module, offset))) & sketches(module).keys()
    around = [one.name for one in sketches_around(module, offset)]
    return not named or any(
        callback == name or leads_to(module, callback, name) for callback in named for name in around
    )
