"""The formats for people: `full` and `concise`."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from hostlint.findings import Finding
from hostlint.report.escapes import printable
from hostlint.report.snippet import Mark, snippet
from hostlint.report.view import View, place
from hostlint.source.text import Unreadable, decode, read


def _star(view: View, finding: Finding) -> str:
    return f"[{view.paint('*', 'help')}] " if view.is_fixable(finding) else ""


def concise(view: View) -> str:
    paint = view.paint
    return "".join(
        f"{paint(place(one), 'strong')}: {paint(one.code, one.severity)} "
        f"{_star(view, one)}{paint.prose(printable(one.message))}\n"
        for one in view.report.findings
    )


def full(view: View) -> str:
    @lru_cache(maxsize=64)
    def lines_of(path: str) -> list[str]:
        try:
            text = decode(view.texts[path] if path in view.texts else read(path))
        except Unreadable:
            return []
        return text.removesuffix("\n").split("\n")

    return "".join("\n".join(_block(view, one, lines_of)) + "\n\n" for one in view.report.findings)


def _block(view: View, finding: Finding, lines_of: Callable[[str], list[str]]) -> Iterator[str]:
    paint = view.paint
    title = paint(f"{finding.severity}[{finding.code}]", finding.severity)
    yield f"{title}: {_star(view, finding)}{paint.prose(printable(finding.message), 'strong')}"
    marks = {finding.filename: [Mark(finding.location, finding.end_location, "", finding.severity)]}
    places = {finding.filename: place(finding)}
    for one in finding.related:
        marks.setdefault(one.filename, []).append(Mark(one.location, one.end_location, one.message))
        places.setdefault(one.filename, place(one))
    gutter = len(str(max(mark.end.row + 1 for group in marks.values() for mark in group)))
    for path, group in marks.items():
        arrow = "-->" if path == finding.filename else ":::"
        yield f"{' ' * gutter}{paint(arrow, 'frame')} {places[path]}"
        yield from snippet(lines_of(path), group, gutter, paint)
    if finding.help:
        yield f"{paint('help', 'help')}: {paint.prose(printable(finding.help))}"
    if finding.fix:
        label = "fix" if finding.fix.safe else "unsafe fix"
        yield f"{paint(label, 'help')}: {paint.prose(printable(finding.fix.message))}"
