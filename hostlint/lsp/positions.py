"""Converts between hostlint's locations and the protocol's positions.

pygls has a converter too, but it ends lines at form feeds and at U+2028, which no editor does.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from lsprotocol import types

from hostlint.findings import Edit, Location

_LINE_END = re.compile(r"\r\n?|\n")
_LINE = re.compile(r".*\n|.+")
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_BOM = "\ufeff"


class Lines:
    """A text as the editor counts it. `encoding` is the position encoding that was agreed on."""

    def __init__(self, text: str, encoding: str) -> None:
        self._text = text
        self._lines = _LINE_END.split(text) if "\r" in text else text.split("\n")
        self._newline = end[0] if (end := _LINE_END.search(text)) else "\n"
        self._codec, self._unit = _CODECS[encoding]
        self._has_bom = text.startswith(_BOM)

    @property
    def as_python_reads(self) -> str:
        return "\n".join(self._lines).removeprefix(_BOM)

    def _hidden(self, line: int) -> int:
        """The characters at the start of a line that the editor counts and Python does not."""
        return int(self._has_bom and line == 0)

    def position(self, location: Location) -> types.Position:
        line = min(location.row, len(self._lines)) - 1
        end = location.column - 1 + self._hidden(line) if line == location.row - 1 else None
        before = self._lines[line][:end].encode(self._codec, errors="surrogatepass")
        return types.Position(line, len(before) // self._unit)

    def range(self, start: Location, end: Location) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def location(self, position: types.Position) -> Location:
        text = self._lines[position.line] if position.line < len(self._lines) else ""
        before = text.encode(self._codec, errors="replace")[: position.character * self._unit]
        characters = len(before.decode(self._codec, errors="ignore")) - self._hidden(position.line)
        return Location(position.line + 1, max(characters, 0) + 1)

    def offset(self, position: types.Position) -> int:
        """Returns the index in the text at which a position lies."""
        starts = [0, *(end.end() for end in _LINE_END.finditer(self._text))]
        if position.line >= len(starts):
            return len(self._text)
        return starts[position.line] + self.location(position).column - 1

    def edit(self, edit: Edit) -> types.TextEdit:
        where = self.range(edit.location, edit.end_location)
        return types.TextEdit(where, edit.content.replace("\n", self._newline))

    def edits_to(self, text: str) -> Iterator[types.TextEdit]:
        """The edits that turn this text into another. Unchanged lines, and so the cursor, stay put."""
        old, new = (_LINE.findall(one.as_python_reads) for one in (self, Lines(text, "utf-32")))
        for kind, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
            if kind != "equal":
                yield self.edit(Edit(Location(start + 1, 1), Location(end + 1, 1), "".join(new[first:last])))
