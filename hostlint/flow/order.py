"""Can B run after A, and what must be true here? Answered on the control-flow graph of one function."""

from collections.abc import Iterable, Iterator

import libcst as cst

from hostlint.flow.naming import has_body, is_listed
from hostlint.resolve.annotations import typing_name, unquoted
from hostlint.resolve.calls import callee_of
from hostlint.resolve.context import memoised
from hostlint.resolve.graphs import graph_around
from hostlint.resolve.scopes import Function
from hostlint.source.control import Graph, Point, point_of
from hostlint.source.syntax import conditions
from hostlint.source.tree import contains, extent, parent


@memoised(False)
def never_returns(function: Function) -> bool:
    """Returns whether every call of a function raises, exits or goes on for ever."""
    node = function.node
    if isinstance(node, cst.Lambda) or function.is_generator:
        return False
    if node.returns and typing_name(unquoted(node.returns.annotation)) in ("NoReturn", "Never"):
        return True
    return has_body(function) and "exit" not in reachable(graph_around(node.body), ["entry"])


@memoised(False)
def is_dead_end(point: Point) -> bool:
    """Returns whether a statement is a call that never returns, such as `sys.exit(1)`."""
    if type(point) is not cst.Expr:
        return False
    call = point.value.expression if type(point.value) is cst.Await else point.value
    line = parent(point)
    block = parent(line) if type(line) is cst.SimpleStatementLine else line
    # Code after such a call would be dead, so only the last statement of a block is worth the question.
    if type(call) is not cst.Call or (block and extent(block)[1] != extent(point)[1]):
        return False
    callee = callee_of(call)
    return is_listed(call.func, "exit-calls") or bool(
        callee and callee.module.is_own and never_returns(callee)
    )


def reachable(
    graph: Graph, starts: Iterable[Point], avoiding: Iterable[cst.CSTNode] = (), errors: bool = True
) -> set[Point]:
    """Returns the points that can run from `starts` on, those included, without passing one of `avoiding`.

    Without `errors`, only a `raise` or a call that never returns takes an exception's edge.
    """
    blocked: set[Point] = {point_of(node) for node in avoiding}
    pending = [point for point in starts if point not in blocked]
    found = set(pending)
    for point in pending:
        for target in _successors(graph, point, errors):
            if target not in found and target not in blocked:
                found.add(target)
                pending.append(target)
    return found


def _successors(graph: Graph, point: Point, errors: bool) -> list[Point]:
    edges = graph.successors.get(point, ())
    if type(point) is cst.Raise or is_dead_end(point):
        return [edge.target for edge in edges if edge.kind == "error"]
    return [edge.target for edge in edges if errors or edge.kind != "error"]


def after(node: cst.CSTNode, avoiding: Iterable[cst.CSTNode] = (), errors: bool = False) -> set[Point]:
    """Returns the points that can run once the statement of a node has. `"exit"` is the function's end."""
    graph = graph_around(node)
    return reachable(graph, _successors(graph, point_of(node), errors), avoiding, errors)


def after_catch(catcher: cst.CSTNode, avoiding: Iterable[cst.CSTNode] = ()) -> set[Point]:
    """Returns the points that can run once an `except` clause or a `with` item has caught an error."""
    graph, statement = graph_around(catcher), parent(catcher)
    starts = graph.after[statement] if type(statement) is cst.With else [catcher]
    return reachable(graph, starts, avoiding, errors=False)


def can_follow(first: cst.CSTNode, then: cst.CSTNode, avoiding: Iterable[cst.CSTNode] = ()) -> bool:
    """Returns whether `then` can run after `first` in the same call, without passing one of `avoiding`."""
    if graph_around(first) is not graph_around(then):
        return False
    if point_of(first) is point_of(then) and (contains(then, first) or extent(first)[1] <= extent(then)[0]):
        return True
    return point_of(then) in after(first, avoiding, errors=True)


def always_precedes(firsts: Iterable[cst.CSTNode], then: cst.CSTNode) -> bool:
    """Returns whether every path from the start of the function to `then` passes one of `firsts`."""
    return point_of(then) not in reachable(graph_around(then), ["entry"], firsts)


def always_follows(first: cst.CSTNode, thens: Iterable[cst.CSTNode]) -> bool:
    """Returns whether the function cannot return after `first` without passing one of `thens`."""
    return "exit" not in after(first, thens)


def facts_at(node: cst.CSTNode) -> Iterator[tuple[cst.BaseExpression, bool]]:
    """Yields the tests whose outcome is known when a node runs, with `not`, `and` and `or` taken apart."""
    pending = list(conditions(node))
    for test, outcome in pending:
        if type(test) is cst.UnaryOperation and type(test.operator) is cst.Not:
            pending.append((test.expression, not outcome))
        elif type(test) is cst.BooleanOperation and (type(test.operator) is cst.And) == outcome:
            pending += [(test.left, outcome), (test.right, outcome)]
        else:
            yield test, outcome
