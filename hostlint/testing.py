"""Tests for rules: code that says, in comments, exactly which findings it must give.

    time.sleep(1)  # expect: ACME001
    time.sleep(2)  # expect: ACME001 `time.sleep(2)` "blocks the loop"

A marker stands on the line where the finding starts. Text in backticks is the finding's exact range (its
first line), text in double quotes must be in the message or the help, and `error`, `warning` and `strict`
are checked where given. A finding without the word `strict` must show with default settings too.
Several markers may share a line. Any finding that has no marker fails the test.
"""

import re
import tempfile
import textwrap
import tokenize
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from hostlint.config.settings import Options
from hostlint.engine.run import run
from hostlint.findings import Finding

_MARKER = re.compile(r"""# expect: ([A-Z]+\d+)((?: +(?:`[^`]*`|"[^"]*"|error|warning|strict))*)""")
_DETAIL = re.compile(r'`([^`]*)`|"([^"]*)"|(\w+)')
StrPath = str | PathLike[str]
"""A path, as text or as an object."""


class _Marker(NamedTuple):
    path: str
    row: int
    code: str
    details: str

    def fits(self, finding: Finding) -> bool:
        if (finding.filename, finding.location.row, finding.code) != self[:3]:
            return False
        details = _DETAIL.findall(self.details)
        return finding.strict == any(word == "strict" for _, _, word in details) and all(
            code in ("", _code(finding))
            and text in f"{finding.message}\n{finding.help}"
            and word in ("", "strict", finding.severity)
            for code, text, word in details
        )


def _lines(path: str) -> list[str]:
    with tokenize.open(path) as file:
        return file.read().split("\n")


def _code(finding: Finding) -> str:
    (row, start), (last_row, end) = finding.location, finding.end_location
    line = _lines(finding.filename)[row - 1].partition("  # expect: ")[0]
    return line[start - 1 : end - 1 if row == last_row else None]


def _markers(path: str) -> Iterator[_Marker]:
    for row, line in enumerate(_lines(path), 1):
        yield from (_Marker(path, row, *match) for match in _MARKER.findall(line))


def assert_findings(
    path: StrPath,
    *,
    plugins: Sequence[StrPath] = (),
    select: Sequence[str] | None = None,
    eager: bool = False,
) -> list[Finding]:
    """Checks a file or folder, and raises `AssertionError` unless its markers say exactly what is found.

    `eager` ignores the rules' triggers. If that changes the result, a trigger is too narrow.
    """
    options = Options(select=select, strict=True, plugins=[*map(str, plugins)], jobs=1, eager=eager)
    report = run([str(path)], options)
    markers = [marker for checked in report.projects for file in checked.files for marker in _markers(file)]
    problems = list(report.failures)
    for finding in report.findings:
        if marker := next((marker for marker in markers if marker.fits(finding)), None):
            markers.remove(marker)
        else:
            kind = f"{finding.code} `{_code(finding)}` {finding.severity}{' strict' * finding.strict}"
            problems.append(
                f"{finding.filename}:{finding.location.row}: unexpected {kind}: {finding.message}"
            )
    problems += [f"{marker.path}:{marker.row}: missing {marker.code}{marker.details}" for marker in markers]
    if problems:
        raise AssertionError("\n".join(problems))
    return report.findings


def assert_source(
    source: str | Mapping[str, str], *, plugins: Sequence[StrPath] = (), select: Sequence[str] | None = None
) -> list[Finding]:
    """As `assert_findings`, with and without triggers, for one module's text or for texts by file name."""
    with tempfile.TemporaryDirectory() as folder:
        files = {"example.py": source} if isinstance(source, str) else source
        for name, text in {"pyproject.toml": "", **files}.items():
            (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(textwrap.dedent(text), encoding="utf-8")
        assert_findings(folder, plugins=plugins, select=select, eager=True)
        return assert_findings(folder, plugins=plugins, select=select)
