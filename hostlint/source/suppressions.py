"""Reads `# hostlint: ignore[...]` comments and works out which rows each one covers."""

import re
from typing import NamedTuple

from hostlint.findings import Location
from hostlint.source.text import Source

MARK = "hostlint:"
_COMMENT = re.compile(r"#\s*hostlint:\s*ignore(-file)?(?![\w-])\s*(?:\[([^\]#]*)\])?")
_NOQA = re.compile(
    r"#\s*(?:noqa\s*:|(?:ruff|flake8)\s*:\s*noqa\s*:|ruff\s*:\s*ignore\s*\[)([\w, ]*)", re.IGNORECASE
)
_OWN_CODE = re.compile(r"HL\d{3}\b")
_OWN_CODE_IN_BYTES = re.compile(_OWN_CODE.pattern.encode())
_CODE = re.compile(r"\S")


class Suppression(NamedTuple):
    rules: tuple[str, ...]
    """Codes or names, as written."""
    first_row: int
    last_row: int
    location: Location
    end_location: Location

    @property
    def is_foreign(self) -> bool:
        """Whether it is a `# noqa` or the like that names hostlint's rules. It covers no row."""
        return not self.last_row

    def covers(self, location: Location) -> bool:
        return self.first_row <= location.row <= self.last_row


def may_have_suppressions(data: bytes) -> bool:
    return MARK.encode() in data or _OWN_CODE_IN_BYTES.search(data) is not None


def read_suppressions(source: Source) -> list[Suppression]:
    found = []
    for comment in source.comments() if MARK in source.text or _OWN_CODE.search(source.text) else ():
        for match in _COMMENT.finditer(source.text, comment.start(), comment.end()):
            start, end = (0, len(source.text)) if match[1] else _covered(source, comment.start())
            rules = tuple((match[2] or "").replace(",", " ").split())
            rows = source.location(start).row, source.location(end).row
            found.append(Suppression(rules, *rows, *map(source.location, match.span())))
        for match in _NOQA.finditer(source.text, comment.start(), comment.end()):
            if rules := tuple(_OWN_CODE.findall(match[1])):
                end = match.start() + len(match[0].rstrip())
                found.append(Suppression(rules, 0, 0, source.location(match.start()), source.location(end)))
    return found


def _covered(source: Source, offset: int) -> tuple[int, int]:
    """The comment's own logical line or, if there is no code on that, the next one."""
    start, _ = source.logical_line(offset)
    code = _CODE.search(source.masked, start)
    start, end = source.logical_line(code.start() if code else offset)
    if start < offset <= end or not code or source.masked[code.start()] != "@":
        return start, end
    # A comment above decorators is meant for the definition too.
    while code and source.masked[code.start()] == "@" and (code := _CODE.search(source.masked, end)):
        end = source.logical_line(code.start())[1]
    return start, end
