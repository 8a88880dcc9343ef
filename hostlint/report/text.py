"""The formats for people: `full` and `concise`."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from textwrap import TextWrapper

from hostlint.findings import Finding
from hostlint.report.escapes import printable
from hostlint.report.snippet import Mark, snippet
from hostlint.report.view import View, place
from hostlint.source.text import Unreadable, decode, read


def concise(view: View) -> str:
    paint = view.paint
    return "".join(
        f"{paint(place(one), 'strong')}: {paint(one.code, one.severity)} "
        f"{'[*] ' * view.is_fixable(one)}{paint.prose(printable(one.message))}\n"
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
    message = "[*] " * view.is_fixable(finding) + finding.message
    yield _paragraph(view, f"{finding.severity}[{finding.code}]", finding.severity, message, "strong")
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
        yield _paragraph(view, "help", "help", finding.help)
    if finding.fix:
        yield _paragraph(view, "fix" if finding.fix.safe else "unsafe fix", "help", finding.fix.message)


def _paragraph(view: View, label: str, label_style: str, text: str, style: str = "") -> str:
    """On a terminal, long text breaks between words."""
    text = printable(text)
    if view.width:
        indent = " " * (len(label) + 2)
        wrapper = TextWrapper(view.width, indent, indent, break_long_words=False, break_on_hyphens=False)
        text = wrapper.fill(text).lstrip()
    return f"{view.paint(label, label_style)}: {view.paint.prose(text, style)}"
