"""The formats for people: `full` and `concise`."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from textwrap import TextWrapper

from hostlint.findings import Finding
from hostlint.report.cells import Notebooks
from hostlint.report.escapes import printable
from hostlint.report.snippet import Mark, snippet
from hostlint.report.view import View, place
from hostlint.source.text import NOTEBOOK, Unreadable, decode, read


def concise(view: View) -> str:
    paint = view.paint
    return "".join(
        f"{paint(place(one), 'strong')}: {paint(one.code, one.severity)} "
        f"{'[*] ' * view.is_fixable(one)}{paint.prose(printable(one.message))}\n"
        for one in view.report.findings
    )


def full(view: View) -> str:
    notebooks = Notebooks(view.texts)

    @lru_cache(maxsize=64)
    def lines_of(path: str, cell: int | None) -> list[str]:
        if path.endswith(NOTEBOOK):
            notebook = notebooks.at(path)
            return notebook.lines_of(cell) if notebook and cell else []
        try:
            text = decode(view.texts[path] if path in view.texts else read(path))
        except Unreadable:
            return []
        return text.removesuffix("\n").split("\n")

    return "".join("\n".join(_block(view, one, lines_of)) + "\n\n" for one in view.report.findings)


def _block(view: View, finding: Finding, lines_of: Callable[[str, int | None], list[str]]) -> Iterator[str]:
    paint = view.paint
    message = "[*] " * view.is_fixable(finding) + finding.message
    yield _paragraph(view, f"{finding.severity}[{finding.code}]", finding.severity, message, "strong")
    home = finding.filename, finding.cell
    marks = {home: [Mark(finding.location, finding.end_location, "", finding.severity)]}
    places = {home: place(finding)}
    for related in finding.related:
        part = related.filename, related.cell
        marks.setdefault(part, []).append(Mark(related.location, related.end_location, related.message))
        places.setdefault(part, place(related))
    gutter = len(str(max(mark.end.row + 1 for group in marks.values() for mark in group)))
    for part, group in marks.items():
        arrow = "-->" if part == home else ":::"
        yield f"{' ' * gutter}{paint(arrow, 'frame')} {places[part]}"
        yield from snippet(lines_of(*part), group, gutter, paint)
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
