"""Python's scoping rules: which statements bind a name, and where a use of it looks."""

import re
from dataclasses import dataclass
from typing import Any, get_args

import libcst as cst

from hostlint.resolve.context import memoised
from hostlint.resolve.pieces import Piece, module_of, piece_of
from hostlint.resolve.scopes import (
    Class,
    Function,
    Module,
    definition_in,
    definition_of,
    scope_of,
    word_pattern,
)
from hostlint.resolve.stubs import version_test
from hostlint.source.imports import Import, parse_imports
from hostlint.source.syntax import ImportStatement, code, conditions, is_target, last_name, statement_of
from hostlint.source.tree import ancestors, contains, extent, owner, parent

_GLOBAL = re.compile(r"global\b((?:[\w, \t\f]|\\\n)+)")
_TARGETS = re.compile(
    r".*:=|[\s(]*(?:type[\s\\]+)?\w+[\s\\)]*[:\[]|(?:(?:[^=(]|(?<!\w)\()*=(?!=))+", re.DOTALL
)
_WORD = re.compile(r"\w+")
_CAPTURES = (cst.MatchAs, cst.MatchStar, cst.MatchMapping, cst.TypeAlias)
_IMPORTS = frozenset(get_args(ImportStatement))
_GLOBALS = cst.Module([])


@dataclass(frozen=True)
class Imported:
    """A name bound by an import. `node` is the statement, where that had to be parsed."""

    what: Import
    piece: Piece
    node: cst.CSTNode | None = None


Binding = Imported | Function | Class | cst.Param | cst.Name
"""A `cst.Name` is the target of an assignment, a `for`, a `with` and the like."""
_Table = dict[cst.CSTNode | None, list[Binding]]


def _nested_imports(piece: Piece) -> list[Imported]:
    found: list[Imported] | None = piece.facts.get("imports")
    if found is None:
        nodes = sorted((node for kind in _IMPORTS for node in piece.tree.by_type.get(kind, ())), key=extent)
        found = piece.facts["imports"] = [
            Imported(one, piece, node) for node in nodes for one in parse_imports(code(node))
        ]
    return found


def _binding_at(name: cst.Name) -> tuple[cst.CSTNode | None, Binding] | None:
    """The scope that this occurrence binds in, if it binds at all."""
    above: Any = parent(name)
    kind = type(above)
    if kind is cst.Param and above.name is name:
        parameters = parent(above)
        return parameters and parent(parameters), above
    if (kind is cst.FunctionDef or kind is cst.ClassDef) and above.name is name:
        return owner(above), definition_of(above)
    if kind in _CAPTURES and name is getattr(above, "rest" if kind is cst.MatchMapping else "name"):
        return owner(name), name
    if not is_target(name) or type(parent(above)) is cst.ImportAlias:
        return None
    clause = next((up for up, _ in ancestors(name) if type(up) is cst.CompFor), None)
    if type(clause) is cst.CompFor and contains(clause.target, name):
        return next(up for up, _ in ancestors(clause) if isinstance(up, cst.BaseComp)), name
    return owner(name), name


def _table(piece: Piece, word: str) -> _Table:
    """The bindings of one name in a piece, by scope. None is the module or class around the piece."""
    names = piece.names
    table: _Table | None = piece.facts.get(("bindings", word))
    if table is not None:
        return table
    table = piece.facts["bindings", word] = {}
    shared = []
    for name in names.get(word, ()):
        if found := _binding_at(name):
            table.setdefault(found[0], []).append(found[1])
        elif type(above := parent(name)) is cst.NameItem:
            shared.append((owner(name), type(parent(above)) is cst.Global))
    for one in _nested_imports(piece):
        if one.what.alias == word and one.node:
            table.setdefault(owner(one.node), []).append(one)
            table[owner(one.node)].sort(key=binding_position)
    for scope, is_global in reversed(shared):
        if scope is not None and (moved := table.pop(scope, None)):
            outer = owner(scope)
            while outer is not None and (outer not in table or type(outer) is cst.ClassDef):
                outer = owner(outer)
            table.setdefault(_GLOBALS if is_global else outer, []).extend(moved)
    return table


def _index(block: Module | Class) -> dict[str, list[Piece]]:
    """For each word, the pieces of a module or class that may bind it, judged by their text."""
    pieces = block.pieces
    facts = block.facts if isinstance(block, Module) else block.piece.facts
    index: dict[str, list[Piece]] | None = facts.get("binders")
    if index is None:
        index = facts["binders"] = {}
        for piece in pieces:
            kind = piece.cut.kind
            if kind == "def" or kind == "class":
                words = [piece.cut.name]
            elif kind == "import":
                words = [one.alias for one in piece.imports]
            elif kind == "compound":
                words = _WORD.findall(piece.masked)
                words += ["*"] * ("*" in piece.masked and "import" in words)
            else:
                words = _WORD.findall(head[0]) if (head := _TARGETS.match(piece.masked)) else []
            for word in dict.fromkeys(words):
                index.setdefault(word, []).append(piece)
    return index


def _bound_by(piece: Piece, word: str) -> list[Binding]:
    kind = piece.cut.kind
    if kind == "def" or kind == "class":
        return [definition_in(piece)]
    if kind == "import":
        return [Imported(one, piece) for one in piece.imports if one.alias == word]
    return _table(piece, word).get(None, [])


@memoised(())
def bindings_in(scope: Module | Class | Function, word: str) -> list[Binding]:
    """What binds a name directly in a module, a class body or a function, in the order of the text."""
    if isinstance(scope, Function) or (isinstance(scope, Class) and not scope.is_outlined):
        return _table(scope.piece, word).get(scope.node, [])
    found = [one for piece in _index(scope).get(word, ()) for one in _bound_by(piece, word)]
    module = scope if isinstance(scope, Module) else scope.module
    if module.is_stub and module.project.is_in_typeshed(module.path):
        return [binding for binding in found if _is_for_version(binding, module.project.python_version)]
    if len(found) > 1 and not module.is_own:
        version = module.project.python_version
        found = [binding for binding in found if _is_for_version(binding, version)] or found
    if isinstance(scope, Module) and word in _declared_global(scope):
        for piece in scope.pieces_matching(word_pattern("global")):
            found += _table(piece, word).get(_GLOBALS, ())
    return found


def _is_for_version(binding: Binding, version: tuple[int, int]) -> bool:
    """Returns whether a binding in a library is outside the branches for other versions of Python."""
    if whole_piece(binding):
        return True
    tests = conditions(binding_node(binding))
    return all(version_test(test, version) in (None, outcome) for test, outcome in tests)


def _declared_global(module: Module) -> set[str]:
    words: set[str] | None = module.facts.get("globals")
    if words is None:
        words = module.facts["globals"] = set(_WORD.findall(" ".join(_GLOBAL.findall(module.source.masked))))
    return words


def bound_names(scope: Module | Class) -> list[str]:
    """Every name that a module or class body binds, in order. It parses all of its assignments."""
    words = _index(scope) if isinstance(scope, Module) or scope.is_outlined else scope.piece.names
    bound = [word for word in words if word != "*" and bindings_in(scope, word)]
    return sorted(bound, key=lambda word: binding_position(bindings_in(scope, word)[0]))


@memoised((None, ()))
def lookup(name: cst.Name) -> tuple[object, list[Binding]]:
    """The scope that a use of a name refers to, and all of its bindings there."""
    word = name.value
    scope = scope_of(name)
    table = _table(piece_of(name), word)
    at: cst.CSTNode | None = name
    while at is not None:
        for above, _ in ancestors(at) if table else ():
            if isinstance(above, cst.BaseComp) and above in table and not contains(above.for_in.iter, name):
                return above, table[above]
        if at is name and isinstance(scope, Class):
            found = bindings_in(scope, word)
            if any(one is name or binding_position(one) < position_of(name) for one in found):
                return scope, found
        at = owner(at)
        if isinstance(at, cst.FunctionDef | cst.Lambda) and at in table:
            return definition_of(at), table[at]
    module = module_of(name)
    return module, bindings_in(module, word)


def bindings_of(name: cst.Name) -> list[Binding]:
    """Everything that binds the variable which `name` refers to. Empty for built-ins and star imports."""
    return lookup(name)[1]


def home_of(name: cst.Name) -> object:
    """The `Module`, `Class`, `Function` or comprehension node that the variable belongs to."""
    return lookup(name)[0]


def binding_node(binding: Binding) -> cst.CSTNode:
    """Returns the node that makes a binding."""
    if isinstance(binding, Imported):
        return binding.node or binding.piece.node
    return binding.node if isinstance(binding, Function | Class) else binding


def whole_piece(binding: Binding) -> Piece | None:
    """The piece, if the binding is all of it and so can be placed without parsing."""
    if isinstance(binding, Imported):
        return None if binding.node else binding.piece
    return binding.piece if isinstance(binding, Function | Class) and binding.is_piece else None


def position_of(node: cst.CSTNode) -> tuple[int, float]:
    return piece_of(node).cut.start, extent(node)[0]


def binding_position(binding: Binding) -> tuple[int, float]:
    """When the binding takes effect: an assignment, after its value has been worked out."""
    if piece := whole_piece(binding):
        return (piece.cut.end if piece.opens else piece.cut.start), float("inf")
    node = holder = binding_node(binding)
    if type(node) is cst.Name:
        above = parent(node)
        statement = above if type(above) is cst.NamedExpr else statement_of(node)
        if type(statement) is cst.For:
            holder = statement.iter
        elif not isinstance(statement, cst.BaseCompoundStatement):
            holder = statement
    return piece_of(node).cut.start, extent(holder)[1] - 0.5


def is_variable(name: cst.Name) -> bool:
    """False for names that are not looked up: attributes, keywords, and those being defined or imported."""
    above: Any = parent(name)
    kind = type(above)
    if kind is cst.Attribute and above.attr is name:
        return False
    if kind is cst.Arg:
        return above.keyword is not name
    if kind in (cst.Param, cst.FunctionDef, cst.ClassDef):
        return above.name is not name
    return kind is not cst.NameItem and not isinstance(statement_of(name), ImportStatement)


def last_names(node: cst.CSTNode) -> list[str]:
    """Returns the last name of an expression, and the names that it was imported under before an `as`."""
    bindings = bindings_of(node) if type(node) is cst.Name else ()
    return [last_name(node), *(binding.what.member for binding in bindings if isinstance(binding, Imported))]


def is_type_checking(test: cst.CSTNode) -> bool:
    """Returns whether a test is `TYPE_CHECKING`, under any alias."""
    return "TYPE_CHECKING" in last_names(test)
