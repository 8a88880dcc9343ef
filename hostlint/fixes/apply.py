"""Applies fixes to one file's content. Whatever no edit covers stays as it is, byte for byte."""

import codecs
import io
import re
import tokenize
import warnings
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from hostlint.findings import Edit, Fix, Location
from hostlint.source.notebook import Notebook
from hostlint.source.parse import parse_module
from hostlint.source.text import Unreadable, decode

_LINE_END = re.compile(rb"\r\n?|\n")


class Applied(NamedTuple):
    data: bytes
    applied: list[Fix]
    """Fixes that overlap these are in neither list: they wait for the next check."""
    refused: list[tuple[Fix, str]]
    """The fixes that would damage the file, each with the reason."""


class _Damage(Exception):
    pass


def fixed_text(text: str, fixes: Iterable[Fix]) -> str:
    """Text, with any line ends, after the fixes that can be applied together and leave it parsing."""

    def is_sound(data: bytes) -> bool:
        return parses(data.decode(errors="replace").removeprefix("\ufeff"), like=text.removeprefix("\ufeff"))

    encoding = "utf-8-sig" if text.startswith("\ufeff") else "utf-8"
    data = text.encode(errors="surrogatepass")
    return _apply(data, encoding, list(fixes), is_sound).data.decode(errors="surrogatepass")


def apply_fixes(data: bytes, fixes: Iterable[Fix]) -> Applied:
    """As `fixed_text`, for a file's bytes in the encoding that the file declares."""
    encoding, old = tokenize.detect_encoding(io.BytesIO(data).readline)[0], decode(data)
    return _apply(data, encoding, list(fixes), lambda new: parses(decode(new), like=old))


def apply_to_notebook(data: bytes, fixes: Iterable[Fix]) -> Applied:
    """As `apply_fixes`, for fixes of a notebook's Python text. Only the sources of their cells change."""
    notebook = Notebook(data)
    result = apply_fixes(notebook.python, fixes)
    by_cell: dict[int, list[Edit]] = {}
    for edit in compatible(result.applied)[1]:
        number, start, end = notebook.in_cell(edit.location, edit.end_location)
        by_cell.setdefault(number, []).append(Edit(start, end, edit.content))
    sources = {}
    for number, edits in by_cell.items():
        old = notebook.sources[number].encode(errors="surrogatepass")
        # In the Python text a cell's last line has an end, which the cell itself usually lacks.
        added = b"" if old.endswith(b"\n") else (_LINE_END.findall(old) or [b"\n"])[0]
        new = _edited(old + added, "utf-8", edits).removesuffix(added)
        sources[number] = new.decode(errors="surrogatepass")
    return result._replace(data=notebook.with_sources(sources))


def parses(text: str, like: str | None = None) -> bool:
    """Whether Python compiles the text. If it refuses `like` too, LibCST's newer grammar decides."""
    if _compiles(text):
        return True
    if like is not None and _compiles(like):
        return False
    try:
        parse_module(text)
    except Unreadable:
        return False
    return True


def _compiles(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text, "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def compatible(fixes: Iterable[Fix]) -> tuple[list[Fix], list[Edit]]:
    """The fixes that touch no earlier one, and their edits in order. An edit that they share counts once."""
    chosen: list[Fix] = []
    edits: list[Edit] = []
    for fix in fixes:
        new = [edit for edit in fix.edits if edit not in edits]
        if not any(a.location <= b.end_location and b.location <= a.end_location for a in new for b in edits):
            chosen.append(fix)
            edits += new
    return chosen, sorted(edits, key=lambda edit: edit[:2])


def _apply(data: bytes, encoding: str, fixes: list[Fix], is_sound: Callable[[bytes], bool]) -> Applied:
    def attempt(some: Sequence[Fix]) -> tuple[bytes, list[Fix]]:
        chosen, edits = compatible(some)
        try:
            new = _edited(data, encoding, edits)
            if new != data and not is_sound(new):
                raise _Damage("the result would not parse")
        except (UnicodeError, Unreadable):
            raise _Damage(f"the result cannot be written in {encoding}") from None
        return new, chosen

    try:
        return Applied(*attempt(fixes), [])
    except _Damage:
        result = Applied(data, [], [])
    for fix in fixes:
        try:
            result = Applied(*attempt([*result.applied, fix]), result.refused)
        except _Damage as damage:
            result.refused.append((fix, str(damage)))
    return result


def _edited(data: bytes, encoding: str, edits: Iterable[Edit]) -> bytes:
    mark = len(codecs.BOM_UTF8) * (encoding == "utf-8-sig")
    encoding = encoding.removesuffix("-sig")
    lines = [*data[mark:].splitlines(keepends=True), b""]
    starts = list(accumulate(map(len, lines), initial=mark))

    def offset(location: Location) -> int:
        if not (1 <= location.row <= len(lines) and location.column >= 1):
            raise _Damage("an edit lies outside the file")
        line = lines[location.row - 1].rstrip(b"\r\n")
        return starts[location.row - 1] + _byte_count(line, location.column - 1, encoding)

    parts, done = [], 0
    for edit in edits:
        start, end = offset(edit.location), offset(edit.end_location)
        if not done <= start <= end:
            raise _Damage("its edits overlap")
        replaced = data[start : starts[edit.end_location.row]]
        usual = _LINE_END.search(data, start) or _LINE_END.search(data)
        content = _with_line_ends(edit.content.encode(encoding), replaced, usual[0] if usual else b"\n")
        parts += [data[done:start], content]
        done = end
    return b"".join([*parts, data[done:]])


def _with_line_ends(content: bytes, replaced: bytes, usual: bytes) -> bytes:
    """A line that is written again, re-indented perhaps, keeps its own end: a file may mix them."""
    ends: dict[bytes, list[bytes]] = {}
    for line in reversed(replaced.splitlines(keepends=True)):
        if end := _LINE_END.search(line):
            ends.setdefault(line.strip(), []).append(end[0])
    *lines, rest = content.split(b"\n")
    return b"".join(line + (ends.get(line.strip()) or [usual]).pop() for line in lines) + rest


def _byte_count(line: bytes, characters: int, encoding: str) -> int:
    """How many bytes the first characters take. Encoding them again need not give the same bytes."""
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    for count in range(len(line)):
        if characters <= 0:
            return count
        characters -= len(decoder.decode(line[count : count + 1]))
    return len(line)
