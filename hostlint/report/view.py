"""What an output format is given, and the wording that several of them share."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from hostlint.engine.outcome import Report
from hostlint.findings import Finding, Related
from hostlint.report.escapes import printable, relative

_STYLES = {
    "error": "1;31",
    "warning": "1;33",
    "frame": "1;34",
    "help": "1;36",
    "strong": "1",
    "faint": "2",
    "code": "36",
    "removed": "31",
    "added": "32",
}


class Paint(NamedTuple):
    """Colours text for a terminal, or leaves it as it is."""

    colour: bool

    def __call__(self, text: str, style: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self.colour and style and text else text

    def prose(self, text: str, style: str = "") -> str:
        """As a call, but code in backticks stands out."""
        parts = re.split(r"(`[^`]+`)", text)
        return "".join(self(part, "code" if index % 2 else style) for index, part in enumerate(parts))


class View(NamedTuple):
    report: Report
    texts: Mapping[str, bytes] = {}
    """Content that was checked instead of the disk's."""
    unsafe_fixes: bool = False
    paint: Paint = Paint(False)
    width: int = 0
    """The terminal's columns; 0 when the output goes elsewhere."""

    def is_fixable(self, finding: Finding) -> bool:
        return finding.fix is not None and (finding.fix.safe or self.unsafe_fixes)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def position(where: Finding | Related) -> str:
    cell = f"cell {where.cell}:" if where.cell else ""
    return f"{cell}{where.location.row}:{where.location.column}"


def place(where: Finding | Related, base: str = ".") -> str:
    return f"{printable(relative(where.filename, base))}:{position(where)}"


def story(finding: Finding, base: str = ".") -> str:
    """The whole finding as lines of plain text, without source code."""
    lines = [f"{place(finding, base)}: {finding.code} {finding.message}"]
    lines += [f"{place(one, base)}: {one.message}" for one in finding.related]
    lines += [f"help: {finding.help}"] * bool(finding.help)
    return "\n".join(map(printable, lines))
