"""Patterns of qualified names, which is how the catalogue speaks of library functions."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import Any

from hostlint.config.checks import STRINGS

CALL_KEYS = {"names": STRINGS, "methods": STRINGS, "imports": STRINGS}


@cache
def glob_pattern(pattern: str, star: str = ".*") -> str:
    return star.join(map(re.escape, pattern.split("*")))


_compiled = cache(re.compile)
"""There are more of these than `re` itself keeps."""


class Names:
    """A set of dotted names, in which `*` stands for any text."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self.patterns = tuple(patterns)
        self._exact = frozenset(pattern for pattern in self.patterns if "*" not in pattern)

    @cached_property
    def _globs(self) -> re.Pattern[str] | None:
        globs = [glob_pattern(pattern) for pattern in self.patterns if "*" in pattern]
        return _compiled("|".join(globs)) if globs else None

    def __contains__(self, name: str) -> bool:
        return name in self._exact or bool(self._globs and self._globs.fullmatch(name))

    def has_any(self, names: Iterable[str]) -> bool:
        return any(name in self for name in names)

    def has_call(self, names: Iterable[str]) -> bool:
        """Returns `has_any`, except that `read*` does not reach on to a method of what `read` returns."""
        return any(name in self._exact or self._calls.fullmatch(name) for name in names)

    @cached_property
    def _calls(self) -> re.Pattern[str]:
        parts = (pattern.rpartition(".") for pattern in self.patterns if "*" in pattern)
        globs = [
            glob_pattern(home + dot) + glob_pattern(word, ".*" if word == "*" else r"\w*")
            for home, dot, word in parts
        ]
        return _compiled("|".join(globs) or "(?!)")

    def has_method(self, words: Sequence[str]) -> bool:
        """`words` are `method` and perhaps `receiver.method`, for which only patterns with a dot count."""
        return words[0] in self or self._dotted.has_any(words[1:])

    @cached_property
    def _dotted(self) -> "Names":
        return Names(pattern for pattern in self.patterns if "." in pattern)

    @cached_property
    def words(self) -> frozenset[str]:
        """The last part of each name: what the code has to spell in order to use it."""
        return frozenset(pattern.rpartition(".")[2] for pattern in self.patterns)


class Calls:
    """The calls that a catalogue entry is about."""

    def __init__(self, key: str, table: dict[str, Any]) -> None:
        self.key = key
        self.names = Names(table.get("names", ()))
        self.methods: Sequence[str] = table.get("methods", ())
        self.imports: Sequence[str] = table.get("imports", ())
