"""Draws timings as an SVG bar chart, with a scale of its own for each project."""

from collections.abc import Mapping
from html import escape

_ROW, _LABELS, _BARS, _WIDTH = 18, 90, 440, 600


def bar_chart(seconds: Mapping[str, Mapping[str, float]]) -> str:
    parts, y = [], 0
    for project, tools in seconds.items():
        y += _ROW + 8
        parts.append(f'<text x="8" y="{y}" font-weight="bold">{escape(project)}</text>')
        for tool, taken in sorted(tools.items(), key=lambda item: item[1]):
            y += _ROW
            width = round(_BARS * taken / max(tools.values()))
            colour = "#d1495b" if tool == "hostlint" else "#8d99ae"
            parts += [
                f'<text x="{_LABELS - 8}" y="{y}" text-anchor="end">{escape(tool)}</text>',
                f'<rect x="{_LABELS}" y="{y - 11}" width="{width}" height="13" fill="{colour}"/>',
                f'<text x="{_LABELS + width + 6}" y="{y}">{taken:.2f} s</text>',
            ]
    size = f'width="{_WIDTH}" height="{y + _ROW}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])
