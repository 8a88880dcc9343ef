"""A file's text, and a view of it in which strings and comments cannot be mistaken for code."""

import io
import os
import re
import stat
import tokenize
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from importlib.util import decode_source
from itertools import accumulate

from hostlint.findings import Location

MAX_BYTES = 20_000_000
MAX_NOTEBOOK_BYTES = 200_000_000
NOTEBOOK = ".ipynb"


class Unreadable(Exception):
    """Code that cannot be read. `offset` is where in the text the trouble starts."""

    def __init__(self, reason: str, offset: int = 0) -> None:
        super().__init__(reason, offset)
        self.reason = reason
        self.offset = offset


def read(path: str) -> bytes:
    try:
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0))
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("Cannot read the file: it is not a regular file")
            check_size(status.st_size, MAX_NOTEBOOK_BYTES if path.endswith(NOTEBOOK) else MAX_BYTES)
            return os.read(descriptor, status.st_size)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise Unreadable(f"Cannot read the file: {error.strerror}") from error


def check_size(size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise Unreadable(f"The file has {size:,} bytes, over the limit of {limit:,}")


def decode(data: bytes) -> str:
    """The text as Python reads it, with every line end turned into a newline."""
    check_size(len(data))
    if b"\0" in data:
        raise Unreadable("The file has null bytes: it is binary, or saved as UTF-16 instead of UTF-8")
    try:
        return decode_source(data)
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise Unreadable(f"Cannot decode the file: {error}") from error


def as_saved(text: str) -> bytes:
    """The bytes that Python would read as this text, given its coding line. Columns stay as they are."""
    data = text.encode(errors="replace")
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        return data if encoding.startswith("utf-8") else text.encode(encoding, errors="replace")
    except (SyntaxError, LookupError, UnicodeError):
        return data  # `decode` reports the bad coding line


def _plain(q: str) -> str:
    return rf"{q}{q}{q}(?:[^{q}\\]++|\\.|{q}(?!{q}{q}))*+{q}{q}{q}|{q}(?:[^{q}\\\n]++|\\.)*+{q}"


def _formatted(q: str, inner: str) -> str:
    """An f-string or t-string, whose fields may hold strings in the same quotes."""
    field = rf"""\{{(?:[^{{}}"']++|{inner}|\{{[^{{}}]*+\}})*+\}}"""
    prefix = rf"(?:(?<=\b[fFtT]{q})|(?<=\b[fFtT][rR]{q})|(?<=\b[rR][fFtT]{q}))"
    special = rf"\\[^{{]|\\|\{{\{{|{field}"
    long = rf"{q}{q}(?:[^{q}\\{{]++|{special}|{q}(?!{q}{q}))*+{q}{q}{q}"
    return rf"{q}{prefix}(?:{long}|(?!{q}{q})(?:[^{q}\\\n{{]++|{special})*+{q})"


_PLAIN = "|".join(map(_plain, "\"'"))
_STRING = "|".join([*(_formatted(quote, _PLAIN) for quote in "\"'"), _PLAIN])
STRING_OR_COMMENT = re.compile(rf"(#[^\n]*+|{_STRING})", re.DOTALL)
_FORMAT_PREFIXES = tuple(letter + raw for letter in "fFtT" for raw in ("", "r", "R"))
_LINE_OR_BRACKET = re.compile(r"\\\n|[()\[\]{}]|\n(?=[ \t]*(def |async def |class )|)")
_TRIPLE_QUOTES = ('"""', "'''")
_DEFINITION = re.compile(r"\n([ \t]*)(?:async def|def|class) \w+ *[(\[:]")


def _without_stray_quotes(text: str) -> str:
    """The text with a docstring that is never closed left unopened, so that it costs one definition.

    Python lets it run on to the next docstring, and reads the rest of the file inside out.
    """
    if not any(text.count(quotes) % 2 for quotes in _TRIPLE_QUOTES):
        return text
    strings = [
        one for one in STRING_OR_COMMENT.finditer(text) if text.startswith(_TRIPLE_QUOTES, one.start())
    ]
    if all(len(one[0]) > 2 for one in strings):  # quotes that nothing closes match as an empty string
        return text
    for string in strings:
        start = string.start()
        column = start - text.rfind("\n", 0, start) - 1
        opens_next = text[: string.end() - 3].rstrip("fFrR \t\n").endswith((":", "(", "=", ","))
        if opens_next and any(len(one[1]) <= column for one in _DEFINITION.finditer(string[0])):
            return f"{text[:start]}???{text[start + 3 :]}"
    return text


class Source:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self._spelt: dict[str, bool] = {}

    def spells(self, text: str) -> bool:
        """`text in self.text`, for questions that come again and again."""
        if text not in self._spelt:
            self._spelt[text] = text in self.text
        return self._spelt[text]

    @cached_property
    def masked(self) -> str:
        """The text with comments turned into spaces and strings, line ends included, into quotes.

        Strings that can hold code (f-strings) become single quotes, the others double quotes.
        """
        return self._masking[0]

    @property
    def has_unclosed_string(self) -> bool:
        return self._masking[1]

    @cached_property
    def _masking(self) -> tuple[str, bool]:
        text = _without_stray_quotes(self.text)
        parts = STRING_OR_COMMENT.split(text)
        code = "".join(parts[::2])
        parts[1::2] = [
            (" " if part[0] == "#" else "'" if before.endswith(_FORMAT_PREFIXES) else '"') * len(part)
            for before, part in zip(parts[::2], parts[1::2], strict=False)
        ]
        return "".join(parts), text != self.text or '"' in code or "'" in code

    @cached_property
    def joined(self) -> str:
        """The masked text with blanks for the backslashes that continue lines, and for those line ends."""
        return self.masked.replace("\\\n", "  ")

    def before(self, offset: int) -> str:
        """Returns the last character of code before an offset, past blanks, comments and backslashes."""
        joined = self.joined
        while offset and joined[offset - 1].isspace():
            offset -= 1
        return joined[offset - 1 : offset]

    def is_code(self, offset: int) -> bool:
        """Whether the character, which is not white space, lies outside comments and plain strings."""
        return self.masked[offset] not in ' "'

    def comments(self) -> Iterator[re.Match[str]]:
        matches = STRING_OR_COMMENT.finditer(_without_stray_quotes(self.text))
        return (match for match in matches if match[0][0] == "#")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))][:-1]

    def location(self, offset: int) -> Location:
        row = bisect_right(self._line_starts, offset)
        return Location(row, offset - self._line_starts[row - 1] + 1)

    def offset(self, location: Location) -> int:
        row = min(location.row, len(self._line_starts))
        return min(self._line_starts[row - 1] + location.column - 1, len(self.text))

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def line_end(self, offset: int) -> int:
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end

    def indent_at(self, offset: int) -> str:
        line = self.text[self.line_start(offset) : self.line_end(offset)]
        return line[: len(line) - len(line.lstrip())]

    @cached_property
    def _logical_starts(self) -> list[int]:
        starts, depth = [0], 0
        for match in _LINE_OR_BRACKET.finditer(self.masked):
            token = match[0]
            # As in the outline, a definition ends whatever an unclosed bracket has left open.
            depth = 0 if match[1] else max(0, depth + (token in "([{") - (token in ")]}"))
            if token == "\n" and not depth:
                starts.append(match.end())
        return [*starts, len(self.text) + 1]

    def logical_line(self, offset: int) -> tuple[int, int]:
        """The range of the statement, or of the compound statement's header, around `offset`."""
        index = bisect_right(self._logical_starts, offset)
        return self._logical_starts[index - 1], self._logical_starts[index] - 1
