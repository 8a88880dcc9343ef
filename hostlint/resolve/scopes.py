"""Modules, classes and functions. They know their own text; what names in it mean is for `inference`."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import libcst as cst

from hostlint.resolve.context import current, memoised, shared
from hostlint.resolve.pieces import Piece, piece_of, span_of
from hostlint.source.damage import looks_damaged
from hostlint.source.outline import body_start, cut, has_closed_brackets, outline
from hostlint.source.parse import parse_module
from hostlint.source.positions import spans
from hostlint.source.suppressions import MARK
from hostlint.source.syntax import last_name
from hostlint.source.text import Source, Unreadable, decode
from hostlint.source.tree import DefinitionNode, contains, find, owner, parent
from hostlint.source.words import Search, Word

if TYPE_CHECKING:
    from hostlint.resolve.projects import Project


_START = attrgetter("cut.start")


def word_pattern(word: str, after: str = "") -> Word:
    """Matches a whole word, where the pattern `after` follows it."""
    return Word(word, after)


def _piece_at(pieces: Sequence[Piece], offset: int) -> Piece | None:
    index = bisect_right(pieces, offset, key=_START)
    return pieces[index - 1] if index and offset < pieces[index - 1].cut.end else None


class Module:
    """A file of the project, a stub or a host, parsed one statement at a time."""

    error: Unreadable | None = None

    def __init__(self, project: "Project", path: str, text: str | None = None) -> None:
        self.project = project
        self.path = path
        self.is_synthetic = text is not None
        try:
            text = decode(project.workspace.read(path)) if text is None else text
        except Unreadable as error:
            text, self.error = "", Unreadable(error.reason)
        self.source = Source(path, text)
        self.is_own = not self.is_synthetic and project.outside_folder(path) is None
        self.is_stub = self.is_synthetic or path.endswith(".pyi")
        self.is_package = path.endswith(("__init__.py", "__init__.pyi"))
        self.facts: dict[Any, Any] = {}
        """Room for answers that depend on this module's text alone."""
        self._parsed: list[Piece] = []
        self._pieces: list[Piece] | None = None
        self._tried_whole = False

    def __repr__(self) -> str:
        return f"<Module {self.path}>"

    @property
    @memoised("")
    def import_root(self) -> str:
        return shared(("import root", self.path), lambda: self.project.import_root(self.path))

    @property
    @memoised("")
    def qualname(self) -> str:
        return self.path[1:-1] if self.is_synthetic else self.project.module_name(self.path)

    @cached_property
    def wants_strict(self) -> bool:
        """Whether strict findings matter: they are shown, or may be what an ignore comment is for."""
        return self.project.settings.strict or MARK in self.source.text

    @property
    def _is_eager(self) -> bool:
        return self.project.settings.options.eager and self.is_own

    @property
    def pieces(self) -> list[Piece]:
        if self._pieces is None and self._is_eager:
            self.cut_by_parser()
        if self._pieces is None:
            self._pieces = self.outlined(None, 0, len(self.source.text))
        if self._is_damaged and self.path not in current().damaged:
            current().damaged.append(self.path)
        return self._pieces

    @cached_property
    def _is_damaged(self) -> bool:
        """Whether the outline may have lost code."""
        return not self.is_synthetic and looks_damaged(self.source)

    def outlined(self, cls: "Class | None", start: int, end: int) -> list[Piece]:
        masked = self.source.masked
        pieces = [Piece(self, cls, one) for one in outline(masked, start, end)]
        for piece in pieces:
            if piece.cut.kind == "class" and body_start(masked, piece.cut) is not None:
                piece.opens = Class(piece)
        return pieces

    def cut_by_parser(self) -> bool:
        """Replaces the outline by LibCST's view of the whole file, if that is new and the file parses."""
        if self._tried_whole:
            return False
        self._tried_whole = True
        if not has_closed_brackets(self.source.masked):  # as while typing; parsing would only say so slowly
            return False
        try:
            whole = parse_module(self.source.text)
        except Unreadable:
            return False
        source, places = self.source, spans(whole, self.source, 0)
        self._pieces = []
        self.facts.clear()
        for node in whole.body:
            start, end = places[id(node)]
            decorators = getattr(node, "decorators", ())
            head = end - len(
                source.masked[places[id(decorators[-1])][1] if decorators else start : end].lstrip()
            )
            self._pieces.append(
                Piece(self, None, cut(source.masked, source.line_start(start), end, head), node)
            )
        return True

    def piece_at(self, offset: int) -> Piece | None:
        """The smallest piece around an offset."""
        piece = _piece_at(self.pieces, offset)
        while piece and piece.opens and (member := _piece_at(piece.opens.pieces, offset)):
            piece = member
        return piece

    def offsets(self, pattern: Search, start: int = 0, end: int | None = None) -> list[int]:
        """Where matches start, outside comments and plain strings."""
        source = self.source
        matches = pattern.finditer(source.text, start, len(source.text) if end is None else end)
        return [match.start() for match in matches if source.is_code(match.start())]

    def pieces_matching(self, pattern: Search, start: int = 0, end: int | None = None) -> list[Piece]:
        return list(filter(None, dict.fromkeys(map(self.piece_at, self.offsets(pattern, start, end)))))

    def word_offsets(self, word: str, after: str = "", start: int = 0, end: int | None = None) -> list[int]:
        """Returns where a whole word stands in code and, unless in an f-string, `after` follows it.

        `after` may also match with blanks for comments and backslashes, so `\\s*` passes any layout.
        """
        source = self.source
        offsets = self.offsets(Word(word), start, end)
        if not after:
            return offsets
        follows, size = re.compile(after).match, len(word)
        return [
            at
            for at in offsets
            if follows(source.text, at + size)
            or follows(source.joined, at + size)
            or source.masked[at] == "'"
        ]

    def names_at(self, word: str, offsets: Iterable[int]) -> list[cst.Name]:
        """Returns the nodes that spell a word in the pieces at some offsets; on the eager path, in all."""
        is_eager = self._is_eager and not any(piece.opens for piece in self.pieces)
        pieces = self.pieces if is_eager else filter(None, dict.fromkeys(map(self.piece_at, offsets)))
        return [node for piece in pieces if piece.cut.kind != "import" for node in piece.names.get(word, ())]

    def names(self, word: str, after: str = "") -> list[cst.Name]:
        """Returns the nodes that spell `word`. Pieces where `after` never follows it may be skipped."""
        return self.names_at(word, self.word_offsets(word, after))

    def attribute_offsets(self, word: str) -> list[int]:
        """Returns where a word stands after a dot."""
        source = self.source
        return [at for at in self.word_offsets(word) if source.masked[at] == "'" or source.before(at) == "."]

    def attributes(self, word: str) -> list[cst.Attribute]:
        """Returns every `x.word` outside import statements."""
        names = self.names_at(word, self.attribute_offsets(word))
        return [
            above for name in names if type(above := parent(name)) is cst.Attribute and above.attr is name
        ]

    def definitions(self, word: str) -> list[cst.FunctionDef]:
        """Returns every `def` of this name."""
        offsets = [at for at in self.word_offsets(word) if self.source.before(at) == "f"]
        names = self.names_at(word, offsets)
        return [
            above for name in names if type(above := parent(name)) is cst.FunctionDef and above.name is name
        ]

    def note_parsed(self, piece: Piece) -> None:
        self._parsed.append(piece)
        self.project.parsed_characters += _weight(piece)

    def reusable_nodes(self) -> list[tuple[tuple[str, bool], cst.CSTNode]]:
        whole = (piece for piece in self._parsed if not piece.opens and not piece.error)
        return [((piece.text, piece.cls is not None), piece.node) for piece in whole]

    def release(self) -> None:
        """Breaks every cycle, so that the memory is freed without the garbage collector."""
        self.project.parsed_characters -= sum(map(_weight, self._parsed))
        pending = [*self._parsed, *(self._pieces or ())]
        for piece in pending:
            if piece.opens:
                pending += vars(piece.opens).get("pieces", ())
                vars(piece.opens).clear()
            piece.release()
        vars(self).clear()


def _weight(piece: Piece) -> int:
    return 100 if piece.opens else piece.cut.end - piece.cut.start


class Definition:
    """A class or function: a piece of its own, or a node inside one. There is one object for each."""

    def __init__(self, piece: Piece, inner: DefinitionNode | None = None) -> None:
        self.piece = piece
        self.module = piece.module
        self._inner = inner
        self.name = piece.cut.name if inner is None else last_name(getattr(inner, "name", None)) or "lambda"

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    @property
    def is_piece(self) -> bool:
        return self._inner is None

    @property
    def outer(self) -> "Class | Function | None":
        """The definition in whose body this one stands."""
        return self.piece.cls if self._inner is None else scope_of(self._inner)

    @property
    def title(self) -> str:
        """The name within the module, such as `Site.build`."""
        return f"{outer.title}.{self.name}" if (outer := self.outer) else self.name

    @property
    def qualname(self) -> str:
        return f"{self.module.qualname}.{self.title}"

    @property
    def span(self) -> tuple[int, int]:
        return span_of(self._inner) if self._inner else (self.piece.cut.start, self.piece.cut.end)

    @property
    def masked(self) -> str:
        """Its own text, with strings and comments masked. Its piece may hold more."""
        return self.module.source.masked[slice(*self.span)]


class Function(Definition):
    """A function, method or lambda of the project, a stub or a host."""

    @property
    def node(self) -> cst.FunctionDef | cst.Lambda:
        node = self._inner or self.piece.node
        assert isinstance(node, cst.FunctionDef | cst.Lambda)
        return node

    @property
    def cls(self) -> "Class | None":
        return outer if isinstance(outer := self.outer, Class) else None

    @property
    def is_async(self) -> bool:
        if self.is_piece:  # read from the text, so that the function need not be parsed
            return self.module.source.masked.startswith("async", self.piece.cut.head)
        return getattr(self.node, "asynchronous", None) is not None

    @property
    def is_generator(self) -> bool:
        return "yield" in self.piece.masked and bool(find(self.node.body, cst.Yield))

    @property
    def decorators(self) -> list[cst.BaseExpression]:
        cut = self.piece.cut
        if self.is_piece and self.module.source.masked.find("@", cut.start, cut.head) < 0:
            return []
        return [one.decorator for one in getattr(self.node, "decorators", ())]

    @property
    def parameters(self) -> list[cst.Param]:
        """In the order in which they are written, `*args` and `**kwargs` included."""
        p = self.node.params
        every = (*p.posonly_params, *p.params, p.star_arg, *p.kwonly_params, p.star_kwarg)
        return [one for one in every if type(one) is cst.Param]

    @property
    def has_star_parameter(self) -> bool:
        """Whether it takes `*args` or `**kwargs`. One whose text has no star is not parsed for that."""
        if self.is_piece and "*" not in self.piece.masked:
            return False
        return any(parameter.star in ("*", "**") for parameter in self.parameters)

    @property
    def returned(self) -> list[cst.BaseExpression]:
        """The expressions that it can return."""
        node = self.node
        if isinstance(node, cst.Lambda):
            return [node.body]
        return [one.value for one in find(node.body, cst.Return) if one.value]


class Class(Definition):
    """A class of the project, a stub or a host."""

    @property
    def node(self) -> cst.ClassDef:
        node = self._inner or self.piece.node
        assert isinstance(node, cst.ClassDef)
        return node

    @property
    def is_outlined(self) -> bool:
        """Whether its members are pieces of their own, rather than nodes of one tree."""
        return self.piece.opens is self

    @cached_property
    def pieces(self) -> list[Piece]:
        start = body_start(self.module.source.masked, self.piece.cut)
        return self.module.outlined(self, start, self.piece.cut.end) if self.is_outlined and start else []

    def names(self, word: str, after: str = "") -> list[cst.Name]:
        """As `Module.names`, within the class."""
        if not self.is_outlined:
            return [node for node in self.piece.names.get(word, ()) if contains(self.node, node)]
        return self.module.names_at(word, self.module.word_offsets(word, after, *self.span))


def definition_in(piece: Piece) -> Class | Function:
    """What a `def` or `class` piece defines."""
    found: Class | Function | None = piece.opens or piece.facts.get("definition")
    if found is None:
        found = piece.facts["definition"] = Function(piece) if piece.cut.kind == "def" else Class(piece)
    return found


def definition_of(node: DefinitionNode) -> Class | Function:
    piece = piece_of(node)
    if node is piece.node:
        return definition_in(piece)
    found: Class | Function | None = piece.facts.get(id(node))
    if found is None:
        found = piece.facts[id(node)] = (
            Class(piece, node) if type(node) is cst.ClassDef else Function(piece, node)
        )
    return found


def function_of(node: cst.FunctionDef | cst.Lambda) -> Function:
    """Returns the function that a node defines."""
    found = definition_of(node)
    assert isinstance(found, Function)
    return found


def class_of(node: cst.ClassDef) -> Class:
    """Returns the class that a node defines."""
    found = definition_of(node)
    assert isinstance(found, Class)
    return found


def scope_of(node: cst.CSTNode) -> Class | Function | None:
    """The definition in whose body the node stands; None at the top of a module."""
    within = owner(node)
    return piece_of(node).cls if within is None else definition_of(within)


def enclosing_function(node: cst.CSTNode) -> Function | None:
    """The function in which the node runs."""
    scope = scope_of(node)
    while isinstance(scope, Class):
        scope = scope.outer
    return scope


def enclosing_class(node: cst.CSTNode) -> Class | None:
    """The nearest class around the node, through any functions."""
    scope = scope_of(node)
    while isinstance(scope, Function):
        scope = scope.outer
    return scope
