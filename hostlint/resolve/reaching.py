"""Reaching definitions: which of a variable's bindings can have given it the value that one use reads."""

from bisect import bisect_right

import libcst as cst

from hostlint.resolve.bindings import (
    Binding,
    binding_node,
    binding_position,
    bindings_in,
    lookup,
    position_of,
    whole_piece,
)
from hostlint.resolve.context import memoised
from hostlint.resolve.graphs import graph_around
from hostlint.resolve.pieces import Piece, module_of, piece_of
from hostlint.resolve.scopes import Class, Function, Module, scope_of
from hostlint.source.control import Graph, Point, point_of
from hostlint.source.tree import ancestors, contains, owner

_CONDITIONAL = (cst.BooleanOperation, cst.IfExp, cst.BaseComp)


class _Variable:
    """The bindings of one name in one scope, by where they take effect."""

    def __init__(self, scope: Module | Class | Function, bindings: list[Binding]) -> None:
        self.order = {binding: index for index, binding in enumerate(bindings)}
        self.at_point: dict[Point, list[Binding]] = {}
        self.from_elsewhere: list[Binding] = []
        """Those that another function makes through `global` or `nonlocal`, at a time that is not known."""
        self.pieces: dict[Piece, list[Binding]] = {}
        """In a module or an outlined class, the statements that bind it."""
        self._before: dict[Point, tuple[set[Binding], bool]] = {}
        for binding in bindings:
            if piece := whole_piece(binding):
                self.pieces[piece] = [binding]
            elif type(binding) is cst.Param:
                self.at_point["entry"] = [binding]
            elif (scope_of(node := binding_node(binding)) or module_of(node)) is not scope:
                self.from_elsewhere.append(binding)
            elif _gives_a_value(node):
                self.at_point.setdefault(point_of(node), []).append(binding)
                if owner(node) is None:
                    self.pieces.setdefault(piece_of(node), [])
        self._in_order = list(self.pieces)

    def before(self, start: Point, graph: Graph) -> tuple[set[Binding], bool]:
        """Returns the bindings in a graph that reach a point, and whether a path to it passes none."""
        if start in self._before:
            return self._before[start]
        found: set[Binding] = set()
        is_open = False
        pending, seen = [start], {start}
        while pending:
            point = pending.pop()
            if known := self._before.get(point):
                found |= known[0]
                is_open = is_open or known[1]
                continue
            is_open = is_open or point == "entry"
            for source, _, kind in graph.predecessors.get(point, ()):
                made = [binding for binding in self.at_point.get(source, ()) if _binds_on(binding, kind)]
                found.update(made)
                if source not in seen and not any(map(_always_binds, made)):
                    seen.add(source)
                    pending.append(source)
        if not isinstance(start, str):  # every graph has the same names for its ends
            self._before[start] = found, is_open
        return found, is_open

    def from_earlier_pieces(self, use: Piece) -> set[Binding]:
        """Returns the bindings that are in force when a statement of a module or class starts."""
        found: set[Binding] = set()
        count = bisect_right(self._in_order, use.cut.start, key=lambda piece: piece.cut.end)
        for index in reversed(range(count)):
            piece = self._in_order[index]
            whole = self.pieces[piece]
            made, is_open = (set(whole), False) if whole else self.before("exit", graph_around(piece.node))
            found |= made
            if not is_open:
                break
        return found


def _gives_a_value(target: cst.CSTNode) -> bool:
    statement = point_of(target)
    return type(statement) is not cst.AnnAssign or statement.value is not None


def _binds_on(binding: Binding, edge: str) -> bool:
    """Returns whether a binding has been made when its statement is left by an edge of this kind."""
    node = binding_node(binding)
    statement = point_of(node)
    if type(statement) is cst.For and contains(statement.target, node):
        return edge == "true"
    return edge != "error"


def _always_binds(binding: Binding) -> bool:
    """Returns False for a `:=` that its statement may skip."""
    return not any(isinstance(above, _CONDITIONAL) for above, _ in ancestors(binding_node(binding)))


@memoised()
def _variable(scope: Module | Class | Function, word: str) -> _Variable:
    return _Variable(scope, bindings_in(scope, word))


@memoised(())
def reaching(name: cst.Name) -> list[Binding]:
    """Returns the bindings whose value `name` may have here. From an inner function, that is all of them."""
    home, bindings = lookup(name)
    scope = scope_of(name) or module_of(name)
    if len(bindings) < 2 or home is not scope:
        return bindings
    variable, point = _variable(scope, name.value), point_of(name)
    here = position_of(name)
    found = {binding for binding in variable.at_point.get(point, ()) if binding_position(binding) < here}
    if not found:
        earlier, is_open = variable.before(point, graph_around(name))
        found = {*earlier, *(variable.from_earlier_pieces(piece_of(name)) if is_open else ())}
    return sorted(found.union(variable.from_elsewhere), key=variable.order.__getitem__) or bindings
