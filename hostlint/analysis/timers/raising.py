"""Can this code raise? Follows calls into the project's functions, a few levels deep."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.handlers import Handler
from hostlint.analysis.timers.callbacks import given_for, parameter_behind, runs
from hostlint.analysis.timers.guards import (
    error_uses,
    guard_of,
    is_broad,
    is_guard,
    may_be_guarded,
    raises_again,
)
from hostlint.analysis.timers.operations import (
    UNKNOWN,
    Rank,
    expression_hazard,
    library_hazard,
    raise_hazard,
)
from hostlint.analysis.timers.registrations import registration
from hostlint.resolve.calls import function_behind, passed
from hostlint.resolve.classes import decorator_names
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.names import names_of
from hostlint.resolve.scopes import Class, Function
from hostlint.source.syntax import last_name, receiving_call, statement_of, statements
from hostlint.source.tree import contains, enclosing, executed, parent

_DEPTH = 3
_OPERATIONS = frozenset((cst.Call, cst.Raise, cst.Subscript, cst.BinaryOperation, cst.Await, cst.Assert))
_MISUSE = {"TypeError", "AssertionError", "AttributeError", "StopIteration", "StopAsyncIteration"}


class Risk(NamedTuple):
    """`node` can raise, because of `origin`: itself, or something in a function that it calls."""

    node: cst.CSTNode
    origin: cst.CSTNode
    rank: Rank
    raises: tuple[str, ...]
    """A handler for any one of these catches it."""


def risks_in(block: cst.CSTNode, depth: int = 0) -> Iterator[Risk]:
    """What can raise when a block runs, whether or not a handler around it catches that."""
    for node in operations_in(block):
        yield from risks_at(node, depth)


def operations_in(block: cst.CSTNode) -> list[cst.CSTNode]:
    return [node for node in executed(block) if type(node) in _OPERATIONS]


def escaping(function: Function, depth: int = 0) -> Iterator[Risk]:
    """The risks that can leave a function and reach whoever called it."""
    if may_be_guarded(function):
        return
    for node in operations_in(function.node.body):
        guard = guard_of(node)
        if guard is None:
            yield from (risk for risk in risks_at(node, depth) if guard_of(node, risk.raises) is None)


def worst(risks: Iterable[Risk], least: Rank = Rank.UNKNOWN) -> Risk | None:
    """The first of the best-founded risks."""
    best = None
    for risk in risks:
        if risk.rank >= least and (best is None or risk.rank > best.rank) and not _is_given_safe(risk):
            best = risk
            if risk.rank == Rank.KNOWN:
                break
    return best


@memoised(())
def risks_at(node: cst.CSTNode, depth: int) -> list[Risk]:
    """The ways in which one node can raise, its children aside. `depth` counts the calls that led here."""
    handler = enclosing(node, (cst.ExceptHandler, cst.ExceptStarHandler))
    if type(node) is cst.Raise:
        return _raised(node, handler, depth)
    if type(statement_of(node)) is cst.Raise:
        return []
    if type(node) is cst.Call:
        found = _called(node, depth)
    else:
        found = [Risk(node, node, *hazard)] if (hazard := expression_hazard(node)) else []
    if found and handler and (is_broad(handler) or any(contains(node, use) for use in error_uses(handler))):
        # Reporting an error is taken to work, but doing the same I/O again is not.
        return [risk for risk in found if risk.rank == Rank.KNOWN and risk.origin is node]
    return found


def _raised(node: cst.Raise, handler: Handler | None, depth: int) -> list[Risk]:
    hazard = raise_hazard(node)
    if hazard is None or (handler and (depth == 0 or (is_broad(handler) and raises_again(handler)))):
        return []
    is_check = depth > 0 and not handler and not _MISUSE.isdisjoint(hazard.raises)
    is_check = is_check or (depth > 1 and not handler and hazard.raises[0] in ("ValueError", "RuntimeError"))
    return [Risk(node, node, Rank.DOUBTFUL if is_check else hazard.rank, hazard.raises)]


def _called(call: cst.Call, depth: int) -> list[Risk]:
    if found := registration(call):
        waits = type(parent(call)) is cst.Await and found.timer.kind == "spawn"
        return (
            _moved(risks_of_calling(found.callback, depth), call)
            if waits and not _is_object(found.callback)
            else []
        )
    callee = function_behind(value_of(call.func))
    if callee is None and is_guard(call.func):
        return []
    if callee and callee[0].is_async and not callee[0].is_generator and not _is_awaited(call):
        return []
    risks = []
    for risk in _of_callee(call.func, call, depth):
        parameter = parameter_behind(risk.origin.func) if type(risk.origin) is cst.Call else None
        given = next((arg.value for arg, one in passed(call) if parameter and one.node is parameter), None)
        risks += _moved(risks_of_calling(given, depth + 1), call) if given else [risk]
    return risks


def _is_object(callback: cst.CSTNode) -> bool:
    return type(callback) is cst.Call and not runs(callback)


def _is_awaited(call: cst.Call) -> bool:
    """Directly, or through `gather`, `run` and the like."""
    outer = receiving_call(call)
    if outer is None:
        return isinstance(parent(call), cst.Await | cst.Yield | cst.WithItem)
    if any(last_name(arg.keyword) == "return_exceptions" for arg in outer.args):
        return False
    return last_name(outer.func) in ("gather", "wait_for", "shield", "run", "run_until_complete")


def risks_of_calling(callback: cst.BaseExpression | cst.FunctionDef, depth: int = 0) -> list[Risk]:
    """What can go wrong when a callback, given as an expression, is called."""
    return [
        risk
        for one in runs(callback)
        for risk in (_summary(one, depth + 1) if isinstance(one, Function) else _of_callee(one, None, depth))
    ]


def _of_callee(callee: cst.BaseExpression, call: cst.Call | None, depth: int) -> list[Risk]:
    node, value, catalogue = call or callee, value_of(callee), project().catalogue
    found = function_behind(value)
    if found and not found[0].module.is_stub and not _is_abstract(found[0]):
        names = names_of(callee)
        if catalogue["risky-calls"].has_any(names[:1]):
            return [Risk(node, node, Rank.KNOWN, UNKNOWN.raises)]
        return (
            []
            if found[0].qualname in catalogue["safe-calls"]
            else _moved(_summary(found[0], depth + 1), node)
        )
    hazard = None if isinstance(value, Class) and not found else library_hazard(callee, call)
    if hazard is None:
        return []
    fades = hazard.rank == Rank.UNKNOWN and depth >= _DEPTH
    return [Risk(node, node, Rank.DOUBTFUL if fades else hazard.rank, hazard.raises)]


def _moved(risks: Iterable[Risk], node: cst.CSTNode) -> list[Risk]:
    return [risk._replace(node=node) for risk in risks]


@memoised(())
def _summary(function: Function, depth: int) -> list[Risk]:
    """One risk for each kind of error that leaves a called function, up to the first that may be anything."""
    if depth > _DEPTH:
        return [Risk(function.node, function.node, Rank.DOUBTFUL, UNKNOWN.raises)]
    kept: dict[tuple[str, ...], Risk] = {}
    for risk in escaping(function, depth):
        if risk.raises not in kept or risk.rank > kept[risk.raises].rank:
            kept[risk.raises] = risk
        if risk.rank >= Rank.UNKNOWN and risk.raises == UNKNOWN.raises:
            break
    return list(kept.values())


def _is_abstract(function: Function) -> bool:
    last = statements(function.node.body)[-1]
    if type(last) is cst.Raise and "NotImplementedError" in map(last_name, executed(last)):
        return len(statements(function.node.body)) <= 2
    is_blank = type(last) is cst.Expr and type(last.value) is cst.Ellipsis
    return is_blank or "abstractmethod" in decorator_names(function)


def _is_given_safe(risk: Risk) -> bool:
    """Whether it calls an injected function, and all that the project injects there is harmless."""
    parameter = parameter_behind(risk.origin.func) if type(risk.origin) is cst.Call else None
    given = given_for(parameter) if parameter else []
    return bool(given) and all(one.rank < Rank.UNKNOWN for arg in given for one in risks_of_calling(arg))
