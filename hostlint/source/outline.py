"""Cuts masked text into statements, knowing only brackets and indentation."""

import re
from functools import cache
from typing import Literal, NamedTuple

Kind = Literal["import", "def", "class", "compound", "simple"]

_RESET = r"(?:[ \t]*+\f)*+"
"""A form feed sets the column back to zero."""
_FIRST_LINE = re.compile(rf"^{_RESET}([ \t]*)(?=\S)", re.MULTILINE)
_GAP = r"(?:[ \t\f]|\\\n)"
_HEAD = re.compile(
    rf"(?:async{_GAP}+)?(def|class){_GAP}+([^\s(\[:\\]+)"
    rf"|(?:lazy{_GAP}+(?=import|from))?(import|from|if|try|with|for|while|async|else|elif|except|finally)\b"
    r"|(@)|(match)\b.*:[ \t]*\n"
)
_CONTINUATIONS = {"else", "elif", "except", "finally"}
_BRACKET_OR_COLON = re.compile(r"[()\[\]{}:]")


class Cut(NamedTuple):
    """One statement of a module or class, from the start of its first line to its last token."""

    kind: Kind
    name: str
    start: int
    end: int
    head: int
    """Where the statement proper starts, after any decorators."""


@cache
def _line_at(indent: str) -> re.Pattern[str]:
    return re.compile(rf"\n(?<!\\\n){_RESET}{indent}(?=[^\s)\]}}])")


def _open_brackets(text: str) -> int:
    count = text.count
    return count("(") + count("[") + count("{") - count(")") - count("]") - count("}")


def has_closed_brackets(masked: str) -> bool:
    return not _open_brackets(masked)


def outline(masked: str, start: int, end: int) -> list[Cut]:
    """The statements of the block in `masked[start:end]`.

    `def` and `class` start a statement even inside brackets, so an unclosed one costs one statement.
    """
    first = _FIRST_LINE.search(masked, start, end)
    if first is None:
        return []
    indent = first[1] if start else ""
    lines = [(line.start() + 1, line.end()) for line in _line_at(indent).finditer(masked, first.end(), end)]
    cuts = []
    begin, head = first.start(), first.end()
    depth, counted = 0, begin
    for line, code in lines:
        word = _HEAD.match(masked, code)
        if not (word and word[1]):
            depth += _open_brackets(masked[counted:line])
            counted = line
            if depth > 0 or (word and word[3] in _CONTINUATIONS):
                continue
        if masked[head] != "@":
            cuts.append(cut(masked, begin, line, head))
            begin = line
        head, depth, counted = code, 0, line
    cuts.append(cut(masked, begin, end, head))
    return [one for one in cuts if one.end > one.head + 1 or masked[one.head] != "\\"]


def cut(masked: str, start: int, end: int, head: int) -> Cut:
    end = start + len(masked[start:end].rstrip())
    word = _HEAD.match(masked, head)
    if word is None:
        return Cut("compound" if masked.find(";", head, end) > 0 else "simple", "", start, end, head)
    if word[1]:
        return Cut("def" if word[1] == "def" else "class", word[2], start, end, head)
    is_import = word[3] in ("import", "from") and masked.find(";", head, end) < 0
    return Cut("import" if is_import else "compound", "", start, end, head)


def header_end(masked: str, definition: Cut) -> int | None:
    """The offset just after the colon that ends a definition's header."""
    depth = 0
    for match in _BRACKET_OR_COLON.finditer(masked, definition.head, definition.end):
        if match[0] != ":":
            depth += 1 if match[0] in "([{" else -1
        elif not depth:
            return match.end()
    return None


def body_start(masked: str, definition: Cut) -> int | None:
    """Where the indented block of a definition starts, if it has one."""
    colon = header_end(masked, definition)
    newline = -1 if colon is None else masked.find("\n", colon, definition.end)
    return None if newline < 0 or masked[colon:newline].strip() else newline + 1
