"""The control-flow graph of a block's statements, with edges for exceptions. It needs no name resolution."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import libcst as cst

from hostlint.source.syntax import is_name, statements
from hostlint.source.tree import find, parent

Point = cst.CSTNode | Literal["entry", "exit", "raise"]
"""A simple statement, the header of a compound one, an `except` or `case` clause, or an end of the block."""
EdgeKind = Literal["next", "true", "false", "error"]
"""`true` enters the body of an `if`, loop, `except` or `case`, and `false` goes past it."""

_POINTS = (cst.BaseSmallStatement, cst.BaseCompoundStatement, cst.ExceptHandler, cst.ExceptStarHandler)
_CANNOT_RAISE = (cst.Pass, cst.Global, cst.Nonlocal)


class Edge(NamedTuple):
    source: Point
    target: Point
    kind: EdgeKind


class _Jumps(NamedTuple):
    """Where each way of leaving a statement early leads."""

    on_return: Sequence[Point] = ("exit",)
    on_error: Sequence[Point] = ("raise",)
    on_break: Sequence[Point] = ()
    on_continue: Sequence[Point] = ()


def point_of(node: cst.CSTNode) -> cst.CSTNode:
    """Returns the point of a graph at which a node is evaluated."""
    while not isinstance(node, (*_POINTS, cst.MatchCase)) and (above := parent(node)) is not None:
        node = above
    return node


class Graph:
    """A `finally` block is in the graph once, and leads to wherever any way into it was going."""

    def __init__(self, block: cst.CSTNode) -> None:
        self.successors: dict[Point, list[Edge]] = {}
        self.predecessors: dict[Point, list[Edge]] = {}
        self.after: dict[cst.CSTNode, Sequence[Point]] = {}
        """What runs when a compound statement has come to its end."""
        self._link("entry", self._block(block, ("exit",), _Jumps()), "next")

    def _link(self, source: Point, targets: Sequence[Point], kind: EdgeKind) -> None:
        for target in dict.fromkeys(targets):
            edge = Edge(source, target, kind)
            self.successors.setdefault(source, []).append(edge)
            self.predecessors.setdefault(target, []).append(edge)

    def _block(self, block: cst.CSTNode, following: Sequence[Point], jumps: _Jumps) -> Sequence[Point]:
        """Adds the statements of a block, and returns where it starts."""
        for statement in reversed(statements(block)):
            self._statement(statement, following, jumps)
            following = (statement,)
        return following

    def _statement(self, node: cst.CSTNode, following: Sequence[Point], jumps: _Jumps) -> None:
        if isinstance(node, cst.BaseCompoundStatement):
            self.after[node] = following
        if not isinstance(node, (*_CANNOT_RAISE, cst.Break, cst.Continue, cst.Try, cst.TryStar)):
            self._link(node, jumps.on_error, "error")
        if isinstance(node, cst.If):
            self._if(node, following, jumps)
        elif isinstance(node, cst.While | cst.For):
            self._loop(node, following, jumps)
        elif isinstance(node, cst.Try | cst.TryStar):
            self._try(node, following, jumps)
        elif isinstance(node, cst.With):
            self._link(node, self._block(node.body, following, jumps), "next")
        elif isinstance(node, cst.Match):
            self._match(node, following, jumps)
        elif isinstance(node, cst.Return):
            self._link(node, jumps.on_return, "next")
        elif isinstance(node, cst.Break):
            self._link(node, jumps.on_break, "next")
        elif isinstance(node, cst.Continue):
            self._link(node, jumps.on_continue, "next")
        elif not isinstance(node, cst.Raise):
            self._link(node, following, "next")

    def _if(self, node: cst.If, following: Sequence[Point], jumps: _Jumps) -> None:
        self._link(node, self._block(node.body, following, jumps), "true")
        if node.orelse is not None:
            other = node.orelse.body if isinstance(node.orelse, cst.Else) else node.orelse
            following = self._block(other, following, jumps)
        self._link(node, following, "false")

    def _loop(self, node: cst.While | cst.For, following: Sequence[Point], jumps: _Jumps) -> None:
        inner = jumps._replace(on_break=following, on_continue=(node,))
        self._link(node, self._block(node.body, (node,), inner), "true")
        if node.orelse:
            following = self._block(node.orelse.body, following, jumps)
        if not (isinstance(node, cst.While) and is_always_true(node.test)):
            self._link(node, following, "false")

    def _match(self, node: cst.Match, following: Sequence[Point], jumps: _Jumps) -> None:
        unmatched = following
        for case in reversed(node.cases):
            self._link(case, self._block(case.body, following, jumps), "true")
            takes_all = isinstance(case.pattern, cst.MatchAs) and not case.pattern.pattern and not case.guard
            if not takes_all:
                self._link(case, unmatched, "false")
            unmatched = (case,)
        self._link(node, unmatched, "next")

    def _try(self, node: cst.Try | cst.TryStar, following: Sequence[Point], jumps: _Jumps) -> None:
        if node.finalbody:
            onward = [*following]
            for kind, targets in (
                (cst.Return, jumps.on_return),
                (cst.Break, jumps.on_break),
                (cst.Continue, jumps.on_continue),
            ):
                if find(node, kind):
                    onward += targets
            # The edge that goes on raising is that of the block's own statements.
            following = self._block(node.finalbody.body, onward, jumps)
            jumps = _Jumps(following, following, following, following)
        for handler in node.handlers:
            self._link(handler, self._block(handler.body, following, jumps), "true")
        on_error: list[Point] = [*node.handlers]
        if all(handler.type is not None for handler in node.handlers):
            on_error += jumps.on_error
        if node.orelse:
            following = self._block(node.orelse.body, following, jumps)
        self._link(node, self._block(node.body, following, jumps._replace(on_error=on_error)), "next")


def is_always_true(test: cst.BaseExpression) -> bool:
    """Returns whether a test is `True` or a number other than zero."""
    return is_name(test, "True") or (isinstance(test, cst.Integer) and test.evaluated_value != 0)
