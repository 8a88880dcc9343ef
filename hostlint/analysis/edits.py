"""Building blocks for fixes. A fix is a set of edits to the original text, never a reprinted tree."""

import sys

import libcst as cst

from hostlint.findings import Edit
from hostlint.resolve.bindings import Imported, bindings_in
from hostlint.resolve.pieces import Piece, module_of, span_of
from hostlint.resolve.scopes import Module, enclosing_function


def splice(module: Module, start: int, end: int, content: str) -> Edit:
    return Edit(module.source.location(start), module.source.location(end), content)


def replace(node: cst.CSTNode, content: str) -> Edit:
    return splice(module_of(node), *span_of(node), content)


def text_of(node: cst.CSTNode) -> str:
    """The node exactly as it is written."""
    start, end = span_of(node)
    return module_of(node).source.text[start:end]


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
    function = enclosing_function(at)
    while function:
        if bindings_in(function, name):
            return None
        function = enclosing_function(function.node)
    imports = [piece for piece in leading_imports(module) if piece.imports]
    for one in (one for piece in imports for one in piece.imports):
        if one.module == name and not one.member and not one.level:
            return one.alias, []
    bound = bindings_in(module, name)
    if bound:
        is_module = all(isinstance(one, Imported) and one.what[1:4] == (name, 0, "") for one in bound)
        return (name, []) if is_module else None
    return name, [_new_import(module, name, imports)]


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
