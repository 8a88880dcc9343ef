"""Draws lines of one file, with ranges underlined and labelled."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from unicodedata import category, east_asian_width

from hostlint.findings import Location
from hostlint.report.escapes import printable
from hostlint.report.view import Paint

_LONGEST_LINE = 160
_LEAD = 40


class Mark(NamedTuple):
    start: Location
    end: Location
    label: str
    severity: str = ""
    """Given for the finding's own range, which is shown with a line of context on each side."""

    @property
    def rows(self) -> range:
        """A range that ends where a line starts does not cover that line. A related place shows its first."""
        last = self.end.row - (self.end.column == 1) if self.severity else self.start.row
        return range(self.start.row, max(self.start.row, last) + 1)


def _shown(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if category(one) in ("Mn", "Me") else 1 + (east_asian_width(one) in "WF") for one in text)


def _rows(lines: Sequence[str], marks: Sequence[Mark]) -> list[int]:
    """The marked rows, their context, and any row that would be the only one left out."""
    rows = {row for mark in marks for row in mark.rows}
    around = {row for mark in marks if mark.severity for row in (mark.rows.start - 1, mark.rows.stop)}
    rows |= {row for row in around if 1 <= row <= len(lines) and lines[row - 1].strip()}
    return sorted(rows | {row + 1 for row in rows if row + 2 in rows})


def _span(mark: Mark, row: int, line: str) -> tuple[int, int]:
    start = mark.start.column - 1 if row == mark.start.row else len(line) - len(line.lstrip())
    return start, mark.end.column - 1 if row == mark.end.row else len(line.rstrip())


def _row(row: int, line: str, marks: Sequence[Mark], paint: Paint) -> Iterator[str]:
    """The line, cut down to the part around its first mark if it is long, and then its underlines.

    A range of several lines is drawn as a bracket in a margin, which every line then has.
    """
    tall = next((mark for mark in marks if len(mark.rows) > 1), None)
    spans = {mark: _span(mark, row, line) for mark in marks if row in mark.rows}
    focus = next(iter(spans.values()), (0, 0))
    first = max(0, focus[0] - _LEAD) if focus[1] > _LONGEST_LINE else 0
    last = first + _LONGEST_LINE
    before = "..." * bool(first)

    def column(offset: int) -> int:
        return _width(before + _shown(line[first : min(max(offset, first), last)]))

    margin = "" if not tall else paint("| ", tall.severity) if row in tall.rows[1:] else "  "
    yield margin + before + _shown(line[first:last]) + "..." * (len(line) > last)
    for mark, (start, end) in spans.items():
        if mark is not tall:
            underline = ("^" if mark.severity else "-") * max(1, column(end) - column(start))
            labelled = f"{underline} {printable(mark.label)}".rstrip()
            yield margin + " " * column(start) + paint(labelled, mark.severity or "frame")
    if tall and row == tall.rows[0]:
        yield paint(f" {'_' * (column(spans[tall][0]) + 1)}^", tall.severity)
    elif tall and row == tall.rows[-1]:
        yield paint(f"|{'_' * column(spans[tall][1])}^", tall.severity)


def snippet(lines: Sequence[str], marks: Sequence[Mark], gutter: int, paint: Paint) -> Iterator[str]:
    def framed(number: object, text: str) -> str:
        return paint(f"{number:>{gutter}} |", "frame") + f" {text}".rstrip()

    if not lines:
        yield from (framed("", printable(mark.label)) for mark in marks if mark.label)
        return
    yield framed("", "")
    rows = _rows(lines, marks)
    for index, row in enumerate(rows):
        if index and rows[index - 1] != row - 1:
            yield paint("...", "frame")
        line = lines[row - 1] if 1 <= row <= len(lines) else ""
        source, *underlines = _row(row, line, marks, paint)
        yield framed(row, source)
        yield from (framed("", underline) for underline in underlines)
    yield framed("", "")
