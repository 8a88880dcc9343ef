"""Triggers: the text without which a rule cannot fire. They decide what is parsed at all."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

import re2

from hostlint.config.names import glob_pattern
from hostlint.resolve.scopes import Module

_TO_ASCII = bytes(range(128)) + b"_" * 128
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_REPEATS = re.compile(r"(?<!\\s)[*+]")


class Trigger(NamedTuple):
    """A rule is run on the functions and statements in whose code `pattern` matches.

    Patterns are multi-line regular expressions without look-around or back-references.
    """

    pattern: str
    needs: str = ""
    """A pattern that must also match somewhere in the file."""
    spots: Callable[[Module], Iterable[int]] | None = None
    """In a file that matches, chooses the places itself, as offsets in `module.source.text`."""
    word: str = ""
    after: str = ""

    def offsets(self, module: Module) -> Iterable[int]:
        if self.spots:
            return self.spots(module)
        if self.word:
            return module.word_offsets(self.word, self.after)
        return module.offsets(_compiled(self.pattern))


def words(*names: str, needs: str = "", after: str = "") -> list[Trigger]:
    """Triggers on whole words, and on the aliases and subclasses that the project gives them.

    `after` is a pattern that must follow the word, with comments and backslashes counted as blanks.
    `*` in a name is any text.
    """
    patterns = {name: glob_pattern(name, r"\w*") for name in sorted(names)}
    return [
        Trigger(rf"\b{text}\b", needs, None, name * ("*" not in name), after)
        for name, text in patterns.items()
    ]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


def plain(data: bytes) -> bytes:
    """The bytes as the gate sees them: one kind of line end, and `_` for anything outside ASCII."""
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data if data.isascii() else data.removeprefix(b"\xef\xbb\xbf").translate(_TO_ASCII)


def _gate_pattern(pattern: str) -> bytes:
    return b"(?m)" + _NOT_ASCII.sub("_+", pattern).encode()


def _options() -> re2.Options:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.max_mem = 64 << 20
    options.log_errors = False
    return options


class _Patterns:
    """One automaton, which tells in one pass which of its patterns match."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._set, self._patterns = re2.Set.SearchSet(_options()), list(patterns)
        for pattern in self._patterns:
            try:
                self._set.Add(_gate_pattern(pattern))
            except re2.error:
                raise ValueError(pattern) from None
        self._set.Compile()

    def matching(self, data: bytes) -> list[str]:
        return [self._patterns[number] for number in self._set.Match(data) or ()]


class Gate:
    """Finds which triggers may be in a file's bytes.

    Patterns that repeat give an automaton many states, and each pattern makes every state dearer to build.
    So the many plain words get an automaton of their own.
    """

    def __init__(self, triggers: Sequence[Trigger]) -> None:
        patterns = dict.fromkeys(one for trigger in triggers for one in trigger[:2] if one)
        self._words = _Patterns(one for one in patterns if not _REPEATS.search(one))
        self._others = _Patterns(filter(_REPEATS.search, patterns))
        self._triggers: dict[str, list[tuple[int, str]]] = {}
        for index, trigger in enumerate(triggers):
            self._triggers.setdefault(trigger.pattern, []).append((index, trigger.needs or trigger.pattern))

    def hits(self, data: bytes) -> list[int]:
        """The indexes of the triggers that match `plain` bytes."""
        found = self._words.matching(data) + self._others.matching(data)
        return sorted([at for one in found for at, needs in self._triggers.get(one, ()) if needs in found])
