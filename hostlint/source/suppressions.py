"""Reads `# hostlint: ignore[...]` comments and works out which rows each one covers."""

import re
from typing import NamedTuple

from hostlint.findings import Location
from hostlint.source.text import Source

MARK = "hostlint:"
_COMMENT = re.compile(r"#\s*hostlint:\s*ignore(-file)?(?![\w-])\s*(?:\[([^\]#]*)\])?")
_CODE = re.compile(r"\S")


class Suppression(NamedTuple):
    rules: tuple[str, ...]
    """Codes or names, as written."""
    first_row: int
    last_row: int
    location: Location
    end_location: Location


def read_suppressions(source: Source) -> list[Suppression]:
    found = []
    for comment in source.comments() if MARK in source.text else ():
        for match in _COMMENT.finditer(source.text, comment.start(), comment.end()):
            start, end = (0, len(source.text)) if match[1] else _covered(source, comment.start())
            rules = tuple((match[2] or "").replace(",", " ").split())
            rows = source.location(start).row, source.location(end).row
            found.append(Suppression(rules, *rows, *map(source.location, match.span())))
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
