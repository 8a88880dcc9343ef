"""Triggers: the text without which a rule cannot fire. They decide what is parsed at all."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import re2

from hostlint.config.names import glob_pattern
from hostlint.resolve.scopes import Module, word_pattern
from hostlint.source.imports import imports_in_file

_TO_ASCII = bytes(range(128)) + b"_" * 128
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_REPEATS = re.compile(r"(?<!\\s)[*+]")
_ALIAS_AFTER = re.compile(rb"[ \t]+as[ \t]+(\w+)")
_IN_DEFINITION = re.compile(rb"(?:.*\n)?(?=[a-z])(?:(async |def |class )|)", re.DOTALL)
_ALIAS_BEFORE = re.compile(rb"[ \t]*(\w+\.)?(\w+)[ \t]*(?::[^=\n]+)?=[\s(]*[\w.]*")
_SUBCLASS = re.compile(rb"class[ \t]+(\w+)\s*\([\w\s.,]*\Z")
_LINE_END = re.compile(rb"[\s)]*?(?:#|\n|\Z)")
_imports = lru_cache(maxsize=1)(imports_in_file)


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
        return module.offsets(word_pattern(self.word, self.after) if self.word else _compiled(self.pattern))


def words(*names: str, needs: str = "", after: str = "") -> list[Trigger]:
    """Triggers on whole words, and on the aliases and subclasses that the project gives them.

    `after` is a pattern that must follow the word; it may use look-around. `*` in a name is any text.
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


def aliases(data: bytes, word: str, reexports: bool) -> Iterator[tuple[str, bool]]:
    """The other names that `plain` bytes give to a word, and whether other modules can import each one."""
    for imported in _imports(data):
        if (imported.member or imported.module.rpartition(".")[2]) == word and (
            imported.alias != word or (reexports and imported.member)
        ):
            yield imported.alias, True
    for match in _bytes_word(word).finditer(data):
        start, end = match.span()
        if data[end : end + 1] == b"(":
            continue
        if found := _ALIAS_AFTER.match(data, end) or _after_last(b"class ", _SUBCLASS, data, start):
            yield found[1].decode(), True
        elif (
            _LINE_END.match(data, end)
            and (equals := data.rfind(b"=", max(0, start - 200), start)) >= 0
            and (found := _ALIAS_BEFORE.fullmatch(data, data.rfind(b"\n", 0, equals) + 1, start))
        ):
            outer = _IN_DEFINITION.match(data, 0, start)
            is_global = not (outer and outer[1])
            is_member = bool(found[1]) or data.rfind(b"def ", 0, start) < data.rfind(b"class ", 0, start)
            if is_global or is_member:  # a local variable is in the same piece as the word
                yield found[2].decode(), is_global


def _after_last(keyword: bytes, pattern: re.Pattern[bytes], data: bytes, end: int) -> re.Match[bytes] | None:
    begin = data.rfind(keyword, max(0, end - 2000), end)
    return pattern.match(data, begin, end) if begin >= 0 else None


@cache
def _bytes_word(word: str) -> re.Pattern[bytes]:
    return re.compile(rb"%s(?<!\w%s)\b" % ((re.escape(word.encode()),) * 2))
