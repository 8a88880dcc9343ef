"""A Jupyter notebook as one Python text, with the way back to its cells and to its JSON."""

import json
import re
from bisect import bisect_right
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from hostlint.findings import Edit, Location
from hostlint.source.magics import plain_python
from hostlint.source.text import Source, Unreadable

_CELL_TYPES = ("code", "markdown", "raw")
_PYTHON = re.compile("python|pyspark", re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_JSON_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:)?|[\[\]{}]')
_INDENTED = re.compile(r"(?:[ \t]*(?:#.*)?\n)*+[ \t]")


class Cell(NamedTuple):
    """A cell that holds Python."""

    number: int
    """Counts from 1, and counts cells of every kind."""
    first_row: int
    """Where its code starts in the notebook's Python text."""
    header_rows: int
    """The rows of `%%` magics above its code."""
    lines: list[str]
    """Its code as Python, without line ends."""


class Notebook:
    """Raises `Unreadable` for a damaged notebook."""

    def __init__(self, data: bytes) -> None:
        try:
            self._json = data.decode()
            document = json.loads(self._json.removeprefix("\ufeff"))
        except (ValueError, RecursionError) as error:
            raise Unreadable(f"The notebook is not JSON in UTF-8: {error}") from None
        cells = _lookup(document, "cells")
        if not isinstance(cells, list):
            raise Unreadable("The notebook has no list of `cells`: it is damaged, or older than format 4")
        self.sources = {number: _source_of(cell, number) for number, cell in enumerate(cells, 1)}
        """The text of each cell, by number."""
        self.cells: list[Cell] = []
        kernel = _lookup(document, "metadata", "kernelspec", "language")
        language = kernel or _lookup(document, "metadata", "language_info", "name")
        rows = [""]  # a comment on the first two rows could pass for a coding line
        for number, cell in enumerate(cells, 1):
            cell_language = _lookup(cell, "metadata", "vscode", "languageId") or language or "python"
            if cell["cell_type"] != "code" or not _PYTHON.search(str(cell_language)):
                continue
            if found := plain_python("\n".join([*self.lines_of(number), ""])):
                header_rows, code = found
                rows.append("if 1:" if _INDENTED.match(code) else "")  # IPython lets a cell be indented
                self.cells.append(Cell(number, len(rows) + 1, header_rows, code.split("\n")[:-1]))
                rows += self.cells[-1].lines
        self.python = "\n".join([*rows, ""]).encode(errors="replace")

    def lines_of(self, number: int) -> list[str]:
        """Returns a cell's lines as they are written, without their ends."""
        return [line.rstrip("\r\n") for line in _LINE.findall(self.sources[number])]

    def _cell_at(self, row: int) -> Cell:
        """Returns the cell that holds a row of the Python text. The row after a cell is its end."""
        return self.cells[max(bisect_right(self.cells, row, key=lambda cell: cell.first_row) - 1, 0)]

    def in_cell(self, start: Location, end: Location) -> tuple[int, Location, Location]:
        """Returns the number of the cell in which a range of the Python text starts, and the range there."""
        cell = self._cell_at(start.row)
        first, last = Location(cell.first_row, 1), Location(cell.first_row + len(cell.lines), 1)
        start, end = (min(max(location, first), last) for location in (start, end))
        shift = cell.header_rows + 1 - cell.first_row
        return cell.number, start._replace(row=start.row + shift), end._replace(row=end.row + shift)

    def in_python(self, number: int, location: Location) -> Location | None:
        """Returns where a place in a cell is in the Python text; None if it is not code."""
        for cell in self.cells:
            if cell.number == number and location.row > cell.header_rows:
                return location._replace(row=location.row - cell.header_rows - 1 + cell.first_row)
        return None

    def can_take(self, edit: Edit) -> bool:
        """Returns whether an edit of the Python text stays within one cell and changes no magic."""
        cell = self._cell_at(edit.location.row)
        if edit.end_location > Location(cell.first_row + len(cell.lines), 1):
            return False
        if edit.location.row < cell.first_row and _INDENTED.match("\n".join(cell.lines)):
            return False
        _, start, end = self.in_cell(edit.location, edit.end_location)
        rows = slice(start.row - 1 - cell.header_rows, end.row - (end.column == 1) - cell.header_rows)
        return cell.lines[rows] == self.lines_of(cell.number)[cell.header_rows :][rows]

    @cached_property
    def _strings(self) -> dict[int, list[re.Match[str]]]:
        """For each cell, the JSON strings that make up its source."""
        strings: dict[int, list[re.Match[str]]] = {}
        keys: list[str] = []  # for each open bracket, the last key in it
        number = 0
        for token in _JSON_TOKEN.finditer(self._json):
            if token[2]:
                keys[-1] = json.loads(token[1])
            elif token[0] in "[{":
                number += keys == ["cells", ""]
                keys.append("")
            elif token[0] in "]}":
                keys.pop()
            elif keys[:3] == ["cells", "", "source"]:
                strings.setdefault(number, []).append(token)
        return strings

    @cached_property
    def _file(self) -> Source:
        return Source("", self._json)

    def in_file(self, number: int, row: int) -> tuple[Location, Location]:
        """Returns the range of the JSON string that holds a cell's row."""
        rows = 0
        for string in self._strings[number]:
            rows += json.loads(string[0]).count("\n")
            if rows >= row:
                break
        return self._file.location(string.start()), self._file.location(string.end())

    def with_sources(self, sources: Mapping[int, str]) -> bytes:
        """Returns the file with new text in some cells. Every other byte stays as it is."""
        text = self._json
        is_ascii = text.removeprefix("\ufeff").isascii()
        for number in sorted(sources, reverse=True):
            strings = self._strings[number]
            start, end = strings[0].start(), strings[-1].end()
            before = text[:start].rstrip()
            is_list = before.endswith("[")
            spelling = {json.loads(string[0]): string[0] for string in strings}
            lines = _LINE.findall(sources[number]) if is_list else [sources[number]]
            written = [spelling.get(line) or json.dumps(line, ensure_ascii=is_ascii) for line in lines]
            comma = (
                text[strings[0].end() : strings[1].start()]
                if strings[1:]
                else f",{text[len(before) : start]}"
            )
            text = text[:start] + comma.join(written) + text[end:]
        return text.encode(errors="backslashreplace")


def _lookup(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _source_of(cell: Any, number: int) -> str:
    source = _lookup(cell, "source")
    parts = source if isinstance(source, list) else [source]
    if _lookup(cell, "cell_type") not in _CELL_TYPES or not all(isinstance(part, str) for part in parts):
        raise Unreadable(
            f"The notebook is damaged: cell {number} needs a known `cell_type` and text as `source`"
        )
    return "".join(parts)
