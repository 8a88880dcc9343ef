"""Turns nodes into the ranges that findings show, and into identities that survive reformatting."""

import re

import libcst as cst

from hostlint.findings import Identity, Location, Related
from hostlint.resolve.pieces import module_of, span_of
from hostlint.resolve.scopes import scope_of
from hostlint.resolve.workspace import digest
from hostlint.source.positions import Span
from hostlint.source.syntax import statement_of
from hostlint.source.text import Source

_MOST_ROWS = 6
_HEADED = (cst.BaseCompoundStatement, cst.ExceptHandler, cst.ExceptStarHandler, cst.Else, cst.Finally)
_LAYOUT = re.compile(r"""[\s"'(),\\;]+""")
_FLOAT = r"(?:\d[\d_]*\.[\d_]*|\.\d[\d_]*|\d[\d_]*(?=[eE][-+]?\d))(?:[eE][-+]?\d+)?"
# In masked text: a string's prefix, a comment or blanks, a float.
_SPELLING = re.compile(rf"""(?<!\w)[a-zA-Z]{{1,2}}(?=["'])| +|(?<![\w.])({_FLOAT})""")


def _own_span(node: cst.CSTNode) -> Span:
    """A definition goes by its name, and any other compound statement by its header."""
    if isinstance(node, cst.FunctionDef | cst.ClassDef):
        return span_of(node.name)
    start, end = span_of(node)
    masked = module_of(node).source.masked
    if isinstance(node, cst.BaseExpression) and not isinstance(node, cst.Tuple | cst.GeneratorExp):
        for _ in node.lpar:
            inside = masked[start + 1 : end - 1]
            start, end = end - 1 - len(inside.lstrip()), start + 1 + len(inside.rstrip())
    if isinstance(node, _HEADED):
        body = node.cases[0] if isinstance(node, cst.Match) else node.body
        end = start + len(masked[start : masked.rfind(":", start, span_of(body)[0])].rstrip())
    return start, end


def shown_range(node: cst.CSTNode) -> tuple[Location, Location]:
    source = module_of(node).source
    start, end = _own_span(node)
    if source.text.count("\n", start, end) >= _MOST_ROWS:
        if isinstance(node, cst.Call | cst.Attribute):
            return shown_range(node.func if isinstance(node, cst.Call) else node.attr)
        end = start + len(source.masked[start : source.line_end(start)].rstrip())
    return source.location(start), source.location(end)


def related_place(message: str, node: cst.CSTNode) -> Related | None:
    module = module_of(node)
    if module.is_synthetic:
        file = module.project.settings.file
        return Related(message, file, Location(1, 1), Location(1, 1)) if file else None
    return Related(message, module.path, *shown_range(node))


def code_digest(source: Source, start: int, end: int) -> str:
    """The same for code that differs only in layout, comments, quotes and optional brackets.

    Baselines store these digests, so a change here needs a new baseline format.
    """
    parts = []
    for match in _SPELLING.finditer(source.masked, start, end):
        parts += [
            source.text[start : match.start()],
            repr(float(match[1].replace("_", ""))) if match[1] else "",
        ]
        start = match.end()
    text = _LAYOUT.sub("", "".join([*parts, source.text[start:end]]))
    return digest(re.sub(r"([{}])\1+", r"\1", text).lower().encode(errors="replace"))[:12]


def identity(node: cst.CSTNode) -> Identity:
    source, scope = module_of(node).source, scope_of(node)
    statement = statement_of(node)
    spans = _own_span(node), _own_span(statement) if type(statement) is cst.ClassDef else span_of(statement)
    return Identity(scope.title if scope else "", *(code_digest(source, *span) for span in spans))
