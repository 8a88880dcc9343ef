"""The fix for a stored method: look it up on its receiver at each call."""

import re

import libcst as cst

from hostlint.analysis.detached.storage import Taken
from hostlint.analysis.edits import replace, splice, text_of
from hostlint.findings import Edit, Fix
from hostlint.resolve.bindings import bindings_of, home_of
from hostlint.resolve.calls import uses_of
from hostlint.resolve.pieces import module_of, span_of
from hostlint.resolve.scopes import Class, Function, scope_of
from hostlint.source.syntax import LOOPS, call_of, dotted, statement_of, targets
from hostlint.source.tree import descendants, enclosing, parent

_COMMENTS_ABOVE = re.compile(r"((?:\n.*#(?=\n))*)(\n*)")  # for reversed text
_FORWARD = "*args, **kwargs"


def call_through(method: Taken) -> Fix | None:
    spelt = dotted(method.node)
    root = descendants(method.node)[spelt.count(".")] if spelt else None
    found = targets(method.node)
    if type(root) is not cst.Name or len(bindings_of(root)) > 1 or root.value in ("args", "kwargs"):
        return None
    if len(found) != 1 or isinstance(scope_of(root), Class) or enclosing(root, LOOPS):
        return None
    if type(target := found[0]) is not cst.Name:
        edits = [replace(method.node, f"lambda {_FORWARD}: {spelt}({_FORWARD})")]
    elif type(statement := parent(method.node)) is cst.Assign and len(bindings_of(target)) == 1:
        rewrite = _inlined if isinstance(home_of(target), Function) else _as_function
        edits = rewrite(target, statement, root)
    else:
        return None
    return Fix(f"Call `{spelt}` through its receiver", False, tuple(edits)) if edits else None


def _inlined(target: cst.Name, statement: cst.Assign, root: cst.Name) -> list[Edit]:
    uses, line = uses_of(target), parent(statement)
    block = line and parent(line)
    if (
        type(line) is not cst.SimpleStatementLine
        or len(line.body) > 1
        or type(block) is not cst.IndentedBlock
    ):
        return []
    if len(block.body) < 2 or not all(call_of(use) and scope_of(use) is scope_of(root) for use in uses):
        return []
    module, (start, end) = module_of(target), span_of(statement)
    source = module.source
    if comment := source.text[end : source.line_end(end)].strip():
        removal = splice(module, start, source.line_end(end), comment)
    else:
        removal = splice(module, source.line_start(start), source.line_end(end) + 1, "")
    return [removal, *(replace(use, dotted(statement.value) or "") for use in uses)]


def _as_function(target: cst.Name, statement: cst.Assign, root: cst.Name) -> list[Edit]:
    line = parent(statement_of(target))
    if type(line) is not cst.SimpleStatementLine or len(line.body) > 1 or scope_of(root):
        return []
    module, (start, end) = module_of(target), span_of(statement)
    source = module.source
    indent = source.indent_at(start)
    inner = indent + ("\t" if "\t" in indent else "    ")
    forward = f"{dotted(statement.value)}({_FORWARD})"
    edits = [replace(statement, f"def {text_of(target)}({_FORWARD}):\n{inner}return {forward}")]
    # A function at the top of a module stands two blank lines from other code, its comments with it.
    above = _COMMENTS_ABOVE.match(source.text[:start][::-1])
    first, last = start - len(above[1] if above else ""), source.line_end(end) + 1
    below = source.text[last:]
    if not indent and above and above[2] and len(above[2]) < 3 and source.text[:first].strip():
        edits.append(splice(module, first - 1, first - 1, "\n" * (3 - len(above[2]))))
    if not indent and below.strip() and (blank := len(below) - len(below.lstrip("\n"))) < 2:
        edits.append(splice(module, last - 1, last - 1, "\n" * (2 - blank)))
    return edits
