"""Building blocks for fixes. A fix is a set of edits to the original text, never a reprinted tree."""

import re
import sys
from itertools import pairwise

import libcst as cst

from hostlint.findings import Edit
from hostlint.resolve.pieces import Piece
from hostlint.semantic import Imported, Module, bindings_in, enclosing_function, module_of, names_of, span_of
from hostlint.source.syntax import assigned
from hostlint.source.tree import enclosing, owner, parent

_LOGGERS = ("logger", "log", "_logger", "LOGGER", "LOG", "_LOGGER")


def splice(module: Module, start: int, end: int, content: str) -> Edit:
    """Returns the edit that puts text in place of a range of offsets."""
    return Edit(module.source.location(start), module.source.location(end), content)


def replace(node: cst.CSTNode, content: str) -> Edit:
    """Returns the edit that puts text in place of a node."""
    return splice(module_of(node), *span_of(node), content)


def text_of(node: cst.CSTNode) -> str:
    """The node exactly as it is written."""
    start, end = span_of(node)
    return module_of(node).source.text[start:end]


def indent_step(statement: cst.CSTNode) -> str:
    """Returns by how much a statement in a block is indented from the block's header."""
    source = module_of(statement).source
    indent = source.indent_at(span_of(statement)[0])
    header = enclosing(statement, cst.BaseCompoundStatement) or owner(statement)
    return indent[len(source.indent_at(span_of(header)[0])) :] if header else indent


def indented(module: Module, start: int, end: int, step: str) -> str:
    """Returns whole lines of a module with one more level of indentation. The text of strings is kept."""
    source = module.source
    breaks = (start + found.start() for found in re.finditer(r"\n(?![ \t]*\n)", source.text[start:end]))
    starts = [start, *(offset + 1 for offset in breaks if source.masked[offset] == "\n")]
    return "".join(step + source.text[first:last] for first, last in pairwise([*starts, end]))


def _is_local(name: str, at: cst.CSTNode) -> bool:
    function = enclosing_function(at)
    return function is not None and (bool(bindings_in(function, name)) or _is_local(name, function.node))


def is_shadowed(builtin: str, at: cst.CSTNode) -> bool:
    """Returns whether the name of a built-in means something else at a node."""
    return _is_local(builtin, at) or bool(bindings_in(module_of(at), builtin))


def logger_at(at: cst.CSTNode) -> tuple[str, list[Edit]] | None:
    """Returns an expression for a logger that is sure to exist at a node, and the edits that it needs."""
    for name in _LOGGERS:
        bindings = bindings_in(module_of(at), name)
        if len(bindings) != 1 or not isinstance(target := bindings[0], cst.Name) or _is_local(name, at):
            continue
        value = assigned(target)
        is_conditional = enclosing_function(target) or enclosing(target, cst.BaseCompoundStatement)
        is_logger = isinstance(value, cst.Call) and "logging.getLogger" in names_of(value.func)
        is_deleted = any(isinstance(parent(use), cst.Del) for use in module_of(at).names(name))
        if is_logger and not is_conditional and not is_deleted and span_of(target) < span_of(at):
            return name, []
    found = standard_module("logging", at)
    return found and (f"{found[0]}.getLogger(__name__)", found[1])


def leading_imports(module: Module) -> list[Piece]:
    """The import statements before any other code."""
    pieces = module.pieces[_has_docstring(module) :]
    return pieces[: next((i for i, piece in enumerate(pieces) if piece.cut.kind != "import"), len(pieces))]


def _has_docstring(module: Module) -> bool:
    return bool(module.pieces) and not module.pieces[0].masked.lstrip("rRuU").strip('" \n')


def _order(piece: Piece) -> tuple[int, bool, str]:
    """As isort orders them: `__future__`, the standard library, the rest; `import` before `from`."""
    first = piece.imports[0]
    package = first.module.partition(".")[0]
    section = (
        0 if package == "__future__" else 1 if package in sys.stdlib_module_names and not first.level else 2
    )
    return section, bool(first.member), (first.full or first.module).lower()


def standard_module(name: str, at: cst.CSTNode) -> tuple[str, list[Edit]] | None:
    """How code at a node can spell a module of the standard library, and the edits that import it.

    None if the name means something else there.
    """
    module = module_of(at)
    imports = [piece for piece in leading_imports(module) if piece.imports]

    def is_free(alias: str) -> bool:
        """Whether nothing but an import of the module itself binds the name."""
        return not _is_local(alias, at) and all(
            isinstance(binding, Imported) and binding.what[1:4] == (name, 0, "")
            for binding in bindings_in(module, alias)
        )

    for found in (found for piece in imports for found in piece.imports):
        if found[1:4] == (name, 0, "") and is_free(found.alias):
            return found.alias, []
    # An import further down may be conditional, or come too late.
    return (name, [_new_import(module, name, imports)]) if is_free(name) else None


def _new_import(module: Module, name: str, imports: list[Piece]) -> Edit:
    source, line = module.source, f"import {name}"
    before = [piece for piece in imports if _order(piece) < (1, False, name)]
    after = next((piece for piece in imports if _order(piece) > (1, False, name)), None)
    if before and (_order(before[-1])[0] == 1 or not after or _order(after)[0] != 1):
        end = source.line_end(before[-1].cut.end)
        return splice(module, end, end, "\n" * (1 if _order(before[-1])[0] == 1 else 2) + line)
    if after:
        return splice(
            module, after.cut.start, after.cut.start, line + "\n" * (1 if _order(after)[0] == 1 else 2)
        )
    first = module.pieces[_has_docstring(module)]
    return splice(module, first.cut.start, first.cut.start, line + "\n" * (3 if first.cut.name else 2))
