"""Calls a rule's `visit_` and `leave_` methods on the pieces that its triggers hit."""

from collections.abc import Iterable

import libcst as cst

from hostlint.engine.handlers import handlers
from hostlint.engine.rule import Rule
from hostlint.resolve.pieces import Piece, Statements
from hostlint.resolve.scopes import Module
from hostlint.source.outline import Cut
from hostlint.source.tree import Tree, extent


def _module_node(module: Module) -> cst.CSTNode:
    """Returns a node for the whole file. Its place is the start of the file, so that it can be reported."""
    node = cst.Module(Statements(module.pieces))  # type: ignore[arg-type]
    end = module.source.line_end(0)
    piece = Piece(module, None, Cut("compound", "", 0, 0, 0), node)
    piece.spans = {id(node): (0, end)}
    return piece.node


class Walk:
    """`wanted` of None stands for every piece."""

    def __init__(self, rule: Rule, wanted: Iterable[Piece] | None) -> None:
        self.rule = rule
        self.handlers = handlers(type(rule))
        self.wanted = None if wanted is None else set(wanted)
        self.around: set[Piece] = set()
        for piece in self.wanted or ():
            while piece.cls:
                self.around.add(piece := piece.cls.piece)

    def run(self) -> None:
        pieces = self.rule.module.pieces
        whole = _module_node(self.rule.module) if cst.Module in self.handlers else None
        if whole is None or self._enter(whole):
            self._pieces(pieces)
        if whole:
            self._leave(whole)

    def _enter(self, node: cst.CSTNode) -> bool:
        if name := self.handlers[type(node)][0]:
            self.rule.visiting = node
            return getattr(self.rule, name)(node) is not False
        return True

    def _leave(self, node: cst.CSTNode) -> None:
        if name := self.handlers[type(node)][1]:
            self.rule.visiting = node
            getattr(self.rule, name)(node)

    def _pieces(self, pieces: list[Piece]) -> None:
        for piece in pieces:
            is_wanted = self.wanted is None or piece in self.wanted
            if piece.opens is None:
                if is_wanted and not (piece.tree and piece.error):
                    self._nodes(piece.tree)
            elif is_wanted or piece in self.around:
                header = (
                    piece.node if cst.ClassDef in self.handlers and piece.tree and not piece.error else None
                )
                if header is None or self._enter(header):
                    if is_wanted and piece.tree and not piece.error:
                        self._nodes(piece.tree, piece.node)
                    self._pieces(piece.opens.pieces)
                if header:
                    self._leave(header)

    def _nodes(self, tree: Tree, visited: cst.CSTNode | None = None) -> None:
        """Visits the nodes of a tree, other than the one that has been `visited` already."""
        nodes = [node for kind in self.handlers for node in tree.by_type.get(kind, ()) if node is not visited]
        if len(self.handlers) > 1:
            nodes.sort(key=extent)
        entered: list[tuple[cst.CSTNode, int]] = []
        skipped_to = 0
        for node in nodes:
            index, end = extent(node)
            while entered and entered[-1][1] <= index:
                self._leave(entered.pop()[0])
            if index >= skipped_to:
                entered.append((node, end))
                if not self._enter(node):
                    skipped_to = end
        while entered:
            self._leave(entered.pop()[0])
