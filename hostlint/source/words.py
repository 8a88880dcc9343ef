"""Finds whole words in text. Checks ask about thousands, and a regular expression for each would cost more
to compile than to run."""

import re
import sys
from collections.abc import Iterator
from functools import cache


@cache
def _around(length: int, after: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w).{{{length}}}\b{after}")


class Word:
    """Like a compiled pattern for `\\bword\\b` followed by the pattern `after`."""

    def __init__(self, word: str, after: str = "") -> None:
        self.word = word
        self.after = after

    def finditer(self, text: str, start: int = 0, end: int = sys.maxsize) -> Iterator[re.Match[str]]:
        word = self.word
        at = text.find(word, start, end) if word else -1
        while at >= 0:
            if match := _around(len(word), self.after).match(text, at, end):
                yield match
            at = text.find(word, at + 1, end)

    def search(self, text: str, start: int = 0, end: int = sys.maxsize) -> re.Match[str] | None:
        return next(self.finditer(text, start, end), None)

    def findall(self, text: str) -> list[str]:
        """The one group of `after` for each match, or the whole match if it has none."""
        return [match[match.re.groups and 1] for match in self.finditer(text)]


Search = re.Pattern[str] | Word


def occurrences(text: str, word: str, start: int = 0, stop: int | None = None) -> Iterator[int]:
    """Where a whole word starts."""
    return (match.start() for match in Word(word).finditer(text, start, len(text) if stop is None else stop))


def chain_start(text: str, offset: int) -> int:
    """Where the dotted name around an offset starts."""
    while offset and (text[offset - 1].isalnum() or text[offset - 1] in "_."):
        offset -= 1
    return offset
