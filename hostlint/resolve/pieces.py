"""A piece is one statement of a module or class. It is parsed when it is first needed."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import libcst as cst

from hostlint.resolve.context import current
from hostlint.source.imports import Import, parse_imports
from hostlint.source.outline import Cut, header_end
from hostlint.source.parse import cpython_accepts, parse_statement
from hostlint.source.positions import Span, spans
from hostlint.source.text import Unreadable
from hostlint.source.tree import Tree, parent, tree_of

if TYPE_CHECKING:
    from hostlint.resolve.scopes import Class, Module


class Recut(BaseException):
    """The outline of a module proved wrong and has been replaced: the current check must start again."""


class Statements(Sequence[cst.BaseStatement]):
    """The body of a module or class as a visitor sees it, parsed only if it is looked at."""

    def __init__(self, pieces: Sequence["Piece"]) -> None:
        self._pieces = pieces

    def __len__(self) -> int:
        return len(self._pieces)

    def __getitem__(self, index: Any) -> Any:
        found = self._pieces[index]
        return [piece.node for piece in found] if isinstance(index, slice) else found.node


class Piece:
    """`cls` is the class that it is a member of. `opens` is the class whose header it is."""

    opens: "Class | None" = None
    error: Unreadable | None = None
    _tree: Tree | None = None

    def __init__(
        self, module: "Module", cls: "Class | None", cut: Cut, node: cst.CSTNode | None = None
    ) -> None:
        self.module = module
        self.cls = cls
        self.cut = cut
        self._given = node

    @property
    def text(self) -> str:
        return self.module.source.text[self.cut.start : self.cut.end]

    @property
    def masked(self) -> str:
        return self.module.source.masked[self.cut.start : self.cut.end]

    @property
    def _own_text(self) -> str:
        if self.opens is None:
            return self.text
        source = self.module.source
        return f"{source.text[self.cut.start : header_end(source.masked, self.cut)]} pass"

    @property
    def tree(self) -> Tree:
        if self._tree is None:
            self._tree = Tree(self._given or self._parse(), self)
            self.module.note_parsed(self)
        if self.error:
            current().unreadable[self.module.path, self.error.offset] = self.error
        return self._tree

    @property
    def node(self) -> cst.CSTNode:
        return self.tree.root

    def _parse(self) -> cst.CSTNode:
        key = self._own_text, self.cls is not None
        try:
            node = self.module.project.spare_nodes.pop(key, None) or parse_statement(*key)
        except Unreadable as error:
            if self.module.cut_by_parser():
                raise Recut from None
            self.error = Unreadable(error.reason, self.cut.start + error.offset)
            node = parse_statement(self._stand_in(), False)
        if self.opens:
            return node.with_changes(body=cst.IndentedBlock(Statements(self.opens.pieces)))
        return node

    def _stand_in(self) -> str:
        """A definition about which nothing can be concluded."""
        forms = {"def": "@_unreadable\ndef {}(*args, **kwargs): ...", "class": "class {}(_unreadable): ..."}
        text, name = forms.get(self.cut.kind, "pass"), self.cut.name
        return text.format(name if name.isidentifier() and cpython_accepts(text.format(name), False) else "_")

    def check_syntax(self) -> None:
        if not self._given and not cpython_accepts(self._own_text, self.cls is not None):
            _ = self.tree
        for member in self.opens.pieces if self.opens else ():
            member.check_syntax()

    @property
    def imports(self) -> Sequence[Import]:
        """What a plain import statement binds; it needs no tree."""
        return parse_imports(self.masked) if self.cut.kind == "import" else []

    @cached_property
    def _names(self) -> dict[str, list[cst.Name]]:
        found: dict[str, list[cst.Name]] = {}
        for node in self.tree.by_type.get(cst.Name, ()):
            if type(node) is cst.Name:
                found.setdefault(node.value, []).append(node)
        return found

    @property
    def names(self) -> dict[str, list[cst.Name]]:
        """Every name in the tree, attribute names and keywords included."""
        _ = self.tree  # a broken piece is reported by every check that reads it
        return self._names

    @cached_property
    def spans(self) -> dict[int, Span]:
        return spans(self.node, self.module.source, self.cut.start)

    @cached_property
    def facts(self) -> dict[Any, Any]:
        """Room for answers that depend on this piece's text alone."""
        return {}

    def release(self) -> None:
        if self._tree:
            self._tree.release()
        vars(self).clear()


def piece_of(node: cst.CSTNode) -> Piece:
    piece: Piece = tree_of(node).home
    return piece


def module_of(node: cst.CSTNode) -> "Module":
    """Returns the module that a node is in."""
    return piece_of(node).module


def span_of(node: cst.CSTNode) -> Span:
    """The node's offsets in `module_of(node).source.text`, brackets around it included."""
    piece, at = piece_of(node), node
    if piece.error:
        return piece.cut.head, min(piece.cut.end, piece.module.source.line_end(piece.cut.head))
    while (span := piece.spans.get(id(at))) is None:
        if (above := parent(at)) is None:
            return piece.cut.head, piece.cut.end
        at = above
    return span
