"""Finds whole words in text. Checks ask about thousands, and a regular expression for each would cost more
to compile than to run."""

import re
import sys
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache

_LONG = 200_000
_SEARCHES_PER_INDEX = 100


@cache
def _around(length: int, after: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w).{{{length}}}\b{after}")


class _Index:
    """Where a long text's words are. It is built once that is cheaper than to go on searching."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.searches = 0

    @cached_property
    def starts(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for match in re.finditer(r"\w+", self.text):
            found.setdefault(match[0], []).append(match.start())
        return found


_index = lru_cache(maxsize=4)(_Index)


def _starts(text: str, word: str, start: int, end: int) -> Iterator[int]:
    if end - start > _LONG and word.isidentifier() and word.isascii():
        index = _index(text)
        index.searches += 1
        if index.searches > _SEARCHES_PER_INDEX:
            yield from (at for at in index.starts.get(word, ()) if start <= at < end)
            return
    at = text.find(word, start, end)
    while at >= 0:
        yield at
        at = text.find(word, at + 1, end)


class Word:
    """Like a compiled pattern for `\\bword\\b` followed by the pattern `after`."""

    def __init__(self, word: str, after: str = "") -> None:
        self.word = word
        self.after = after

    def finditer(self, text: str, start: int = 0, end: int = sys.maxsize) -> Iterator[re.Match[str]]:
        for at in _starts(text, self.word, start, min(end, len(text))) if self.word else ():
            if match := _around(len(self.word), self.after).match(text, at, end):
                yield match

    def search(self, text: str, start: int = 0, end: int = sys.maxsize) -> re.Match[str] | None:
        return next(self.finditer(text, start, end), None)

    def findall(self, text: str) -> list[str]:
        """The one group of `after` for each match, or the whole match if it has none."""
        return [match[match.re.groups and 1] for match in self.finditer(text)]


Search = re.Pattern[str] | Word


def occurrences(text: str, word: str, start: int = 0, stop: int | None = None) -> Iterator[int]:
    """Where a whole word starts."""
    return (match.start() for match in Word(word).finditer(text, start, len(text) if stop is None else stop))
