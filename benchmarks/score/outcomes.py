"""What a run of hostlint gave on one entry of a list, and what counts as a catch."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

ADVICE = frozenset({"HL207", "HL304", "HL305"})
_WIDEST = 8
"""A finding that runs on for more lines than this points at nothing in particular."""


class Finding(NamedTuple):
    file: str
    """Relative to the project, with forward slashes."""
    row: int
    last_row: int
    code: str
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.row}: {self.code} {self.message}"

    def counts_as(self, expected: str) -> bool:
        """Whether the code starts with `expected`. Advice counts only where it is named in full."""
        return self.code == expected if self.code in ADVICE else self.code.startswith(expected)


class Bug(NamedTuple):
    file: str
    rows: list[int]
    code: str
    """A rule's code, or the start of one."""

    def caught_by(self, findings: Iterable[Finding]) -> list[Finding]:
        """The findings that point at this bug."""
        return [
            finding
            for finding in findings
            if finding.file == self.file
            and finding.counts_as(self.code)
            and finding.last_row - finding.row <= _WIDEST
            and any(finding.row <= row <= finding.last_row for row in self.rows)
        ]


class Verdict(NamedTuple):
    subject: str
    tally: str
    """The line of the summary that counts this verdict, such as "caught"."""
    holds: bool
    wanted: bool = True
    detail: str = ""


@dataclass
class Outcome:
    verdicts: list[Verdict] = field(default_factory=list)
    alarms: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """All that was found in a real project, for a comparison of two versions."""
    error: str = ""
