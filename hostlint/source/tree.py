"""One lean walk over a statement, and the questions about a node's place that it can answer.

LibCST nodes cannot carry extra attributes, so places are kept in one table by node id.
A `Tree` keeps its nodes alive until `release` takes them out of the table again.
"""

import dataclasses
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, TypeVar

import libcst as cst

_Node = TypeVar("_Node", bound=cst.CSTNode)
DefinitionNode = cst.FunctionDef | cst.Lambda | cst.ClassDef
"""A node whose body is a scope of its own."""

_TRIVIA_FIELDS = {
    *("lpar", "rpar", "lbracket", "rbracket", "lbrace", "rbrace", "comma", "semicolon", "dot", "equal"),
    *("colon", "first_colon", "second_colon", "leading_lines", "lines_after_decorators", "header", "footer"),
    *(
        "indent",
        "asynchronous",
        "relative",
        "indicator",
        "separator",
        "trailing_comma",
        "star",
        "start",
        "end",
    ),
}
_TRIVIA_TYPES = (
    r"Base\w+|CSTNode|\w*Whitespace|(Left|Right)(Paren|SquareBracket|CurlyBrace)"
    r"|Comment|Newline|EmptyLine|Comma|Semicolon|Colon|Dot|AssignEqual|Asynchronous"
)
_LEAVES = {cst.Name, cst.SimpleString, cst.Integer, cst.Float, cst.Imaginary, cst.FormattedStringText}
_NAME = cst.Name
_FEW_NODES = 60
_DEFINITIONS = {cst.FunctionDef, cst.Lambda, cst.ClassDef}
_FIELDS: dict[type, tuple[str, ...]] = {
    kind: tuple(
        field.name
        for field in dataclasses.fields(kind)
        if field.name not in _TRIVIA_FIELDS and "whitespace" not in field.name and kind not in _LEAVES
    )
    for kind in vars(cst).values()
    if isinstance(kind, type) and issubclass(kind, cst.CSTNode) and dataclasses.is_dataclass(kind)
}

# parent, enclosing definition, tree, index in the tree, index after the last descendant
_Place = tuple[cst.CSTNode | None, DefinitionNode | None, "Tree", int, int]
_PLACES: dict[int, _Place] = {}


def _enter(node: Any, above: Any, within: Any, tree: "Tree", nodes: list[Any]) -> None:
    index = len(nodes)
    nodes.append(node)
    for field in _FIELDS.get(type(node), ()):
        child = getattr(node, field)
        kind = type(child)
        if kind is _NAME and field != "body":  # the commonest node by far
            _PLACES[id(child)] = (node, within, tree, (at := len(nodes)), at + 1)
            nodes.append(child)
        elif kind is tuple or kind is list:
            for item in child:
                _enter(item, node, within, tree, nodes)
        elif kind in _FIELDS:
            _enter(
                child, node, node if field == "body" and type(node) in _DEFINITIONS else within, tree, nodes
            )
    _PLACES[id(node)] = (above, within, tree, index, len(nodes))


class Tree:
    """The nodes of one statement, parents first, without white space and punctuation."""

    def __init__(self, root: cst.CSTNode, home: Any) -> None:
        self.root = root
        self.home = home
        self.nodes: list[cst.CSTNode] = []
        self._grafts: list[cst.CSTNode] = []
        _enter(root, None, None, self, self.nodes)

    @cached_property
    def by_type(self) -> dict[type, list[cst.CSTNode]]:
        """The nodes of each type, in order."""
        found: defaultdict[type, list[cst.CSTNode]] = defaultdict(list)
        for node in self.nodes:
            found[type(node)].append(node)
        return dict(found)

    def graft(self, root: cst.CSTNode, onto: cst.CSTNode) -> None:
        """Gives a separately parsed expression, such as a string annotation, the place of `onto`."""
        added: list[cst.CSTNode] = []
        _, owner, _, index, end = _PLACES[id(onto)]
        _enter(root, onto, owner, self, added)
        for node in added:
            _PLACES[id(node)] = (_PLACES[id(node)][0], owner, self, index, end)
        self._grafts += added

    def release(self) -> None:
        for node in (*self.nodes, *self._grafts):
            if (place := _PLACES.get(id(node))) and place[2] is self:
                del _PLACES[id(node)]


def is_placed(node: object) -> bool:
    """Returns whether the node is in a tree."""
    return id(node) in _PLACES


def parent(node: cst.CSTNode) -> cst.CSTNode | None:
    """The node just above, or None for a statement that stands directly in a module or class."""
    return _PLACES[id(node)][0]


def owner(node: cst.CSTNode) -> DefinitionNode | None:
    """Returns the definition in whose body a node stands, within its statement."""
    return _PLACES[id(node)][1]


def tree_of(node: cst.CSTNode) -> Tree:
    """Returns the tree of the statement that holds a node."""
    return _PLACES[id(node)][2]


def extent(node: cst.CSTNode) -> tuple[int, int]:
    """The range that the node and its descendants take up in `Tree.nodes`."""
    return _PLACES[id(node)][3:]


def descendants(node: cst.CSTNode) -> list[cst.CSTNode]:
    """The node and everything below it."""
    _, _, tree, index, end = _PLACES[id(node)]
    return tree.nodes[index:end]


def children(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """Yields the nodes directly below a node."""
    _, _, tree, index, end = _PLACES[id(node)]
    index += 1
    while index < end:
        child = tree.nodes[index]
        yield child
        index = _PLACES[id(child)][4]


def executed(node: cst.CSTNode) -> list[cst.CSTNode]:
    """The descendants that run when `node` does: not the bodies of the functions that it defines."""
    within = owner(node)
    return [below for below in descendants(node) if _PLACES[id(below)][1] is within]


def find(node: cst.CSTNode, kind: type[_Node]) -> list[_Node]:
    """The nodes of one type that run when `node` does."""
    _, within, tree, index, end = _PLACES[id(node)]
    nodes = tree.nodes[index:end]
    if len(nodes) > _FEW_NODES:
        alike = tree.by_type.get(kind, [])
        nodes = alike[bisect_left(alike, index, key=_index) : bisect_left(alike, end, key=_index)]
    return [below for below in nodes if type(below) is kind and _PLACES[id(below)][1] is within]


def _index(node: cst.CSTNode) -> int:
    return _PLACES[id(node)][3]


def ancestors(node: cst.CSTNode) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
    """Each node above `node` in the same function, with the child through which it was reached."""
    within = owner(node)
    while (above := _PLACES[id(node)][0]) is not None and above is not within:
        yield above, node
        node = above


def enclosing(node: cst.CSTNode, kind: type[_Node] | tuple[type[_Node], ...]) -> _Node | None:
    """The nearest node of a type above `node`, in the same function."""
    return next((above for above, _ in ancestors(node) if isinstance(above, kind)), None)


def contains(outer: cst.CSTNode, inner: cst.CSTNode) -> bool:
    """Returns whether `inner` is `outer` or lies below it."""
    a, b = _PLACES[id(outer)], _PLACES[id(inner)]
    return a[2] is b[2] and a[3] <= b[3] < a[4]


def precedes(first: cst.CSTNode, second: cst.CSTNode) -> bool:
    """Whether `first` ends before `second` starts, within one definition."""
    a, b = _PLACES[id(first)], _PLACES[id(second)]
    return a[2] is b[2] and a[4] <= b[3]


def is_visited(kind: object) -> bool:
    """Whether nodes of this type are in trees at all."""
    return kind in _FIELDS and isinstance(kind, type) and not re.fullmatch(_TRIVIA_TYPES, kind.__name__)
