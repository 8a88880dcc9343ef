"""Can this code raise? Follows calls into the project's functions, a few levels deep."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.timers.callbacks import (
    given_for,
    is_readable,
    parameter_behind,
    partial_of,
    runs,
    stores_of,
)
from hostlint.analysis.timers.guards import (
    guard_of,
    guards_parameter,
    handler_around,
    is_guard,
    may_be_guarded,
)
from hostlint.analysis.timers.namesakes import namesakes
from hostlint.analysis.timers.operations import (
    DOUBTFUL,
    expression_hazard,
    is_opaque,
    library_hazard,
    listed_hazard,
    raise_hazard,
)
from hostlint.analysis.timers.plausibility import (
    is_abstract,
    is_main_work,
    rank_of_call,
    rank_of_raise,
    reports_error,
)
from hostlint.analysis.timers.spelling import Rank, is_io_chain, words_of
from hostlint.analysis.timers.tasks import has_errback, returns_errors
from hostlint.flow.scheduling import registration, timer_of
from hostlint.resolve.calls import function_behind, parameter_for, passed, uses_of
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.scopes import Class, Function
from hostlint.source.syntax import (
    TRIES,
    assigned,
    last_name,
    receiving_call,
    statement_of,
)
from hostlint.source.tree import executed, parent

_DEPTH = 3
_NAMESAKES = 3
_OPERATIONS = frozenset((cst.Call, cst.Raise, cst.Subscript, cst.BinaryOperation, cst.Await, cst.Assert))
_AWAITERS = ("gather", "wait_for", "shield", "run", "run_until_complete")


class Risk(NamedTuple):
    """`node` can raise, because of `origin`: itself, or something in a function that it calls."""

    node: cst.CSTNode
    origin: cst.CSTNode
    rank: Rank
    raises: tuple[str, ...] = ("Exception",)
    """A handler for any one of these catches it."""

    @property
    def is_strict(self) -> bool:
        """Whether it is too slight for a default finding."""
        return self.rank < Rank.UNKNOWN


def operations_in(block: cst.CSTNode) -> list[cst.CSTNode]:
    """The nodes that run with a block and for which `risks_at` may have an answer."""
    return [node for node in executed(block) if type(node) in _OPERATIONS]


def escaping(function: Function, depth: int = 0) -> Iterator[Risk]:
    """The risks that can leave a function and reach whoever called it."""
    for node in () if may_be_guarded(function) else operations_in(function.node.body):
        if guard_of(node) is None:
            yield from (risk for risk in risks_at(node, depth) if guard_of(node, risk.raises) is None)


def worst(risks: Iterable[Risk], least: Rank = Rank.POSSIBLE) -> Risk | None:
    """The first risk that is at least likely; failing that, the first of the best-founded."""
    best = None
    for risk in risks:
        if risk.rank >= least and (best is None or risk.rank > best.rank):
            checked = _checked(risk)
            best = checked if checked and (best is None or checked.rank > best.rank) else best
            if best and best.rank >= Rank.LIKELY:
                break
    return best


@memoised(())
def risks_at(node: cst.CSTNode, depth: int) -> list[Risk]:
    """The ways in which one node can raise, its children aside. `depth` counts the calls that led here."""
    if type(node) is cst.Raise:
        return _raised(node, depth)
    if type(statement_of(node)) is cst.Raise:
        return []
    if type(node) is cst.Call:
        found = _called(node, depth)
    else:
        hazard = expression_hazard(node)
        found = [Risk(node, node, *(hazard if depth < 2 else DOUBTFUL))] if hazard else []
    if found and reports_error(node):
        return [risk for risk in found if risk.rank == Rank.KNOWN and risk.origin is node]
    return found


def _raised(node: cst.Raise, depth: int) -> list[Risk]:
    """In the callback itself, a handler that raises has chosen to end the work."""
    handler, hazard = handler_around(node), raise_hazard(node)
    if hazard is None or (handler and depth == 0):
        return []
    statement = handler and parent(handler)
    if not handler or not isinstance(statement, TRIES):
        return [Risk(node, node, rank_of_raise(node, hazard, depth), hazard.raises)]
    tried = (risk for one in operations_in(statement.body) for risk in risks_at(one, depth))
    passes_on = type(node.exc) is not cst.Call
    caught = (risk for risk in tried if not passes_on or guard_of(risk.node, risk.raises) is handler)
    cause = worst(caught)
    if cause is None:
        return []
    return [cause._replace(node=node) if passes_on else Risk(node, node, cause.rank, hazard.raises)]


def _called(call: cst.Call, depth: int) -> list[Risk]:
    if found := registration(call):
        waits = type(parent(call)) is cst.Await and found.timer.coroutine == "dropped"
        return _moved(risks_of_calling(found.callback, depth), call) if waits else []
    if _is_run_elsewhere(call) or has_errback(call):
        return []
    callee = function_behind(value_of(call.func))
    if callee is None and is_guard(call.func):
        return []
    if callee and callee[0].is_async and not callee[0].is_generator and not _is_awaited(call):
        return []
    risks = []
    for risk in _of_callee(call.func, call, depth):
        parameter = parameter_behind(risk.origin.func) if type(risk.origin) is cst.Call else None
        given = next((arg.value for arg, one in passed(call) if parameter and one.node is parameter), None)
        risks += _moved(risks_of_calling(given, depth), call) if given else [risk]
    if any(risk.rank == Rank.UNKNOWN for risk in risks) and not is_main_work(call):
        return [risk._replace(rank=Rank.POSSIBLE) if risk.rank == Rank.UNKNOWN else risk for risk in risks]
    return risks


def _is_awaited(call: cst.Call) -> bool:
    """Directly, or through `gather`, `run` and the like."""
    above = parent(call)
    outer = receiving_call(above if isinstance(above, cst.BaseComp) else call)
    if outer is None:
        return isinstance(above, cst.Await | cst.Yield | cst.WithItem)
    return last_name(outer.func) in _AWAITERS


def _is_run_elsewhere(call: cst.Call) -> bool:
    """Whether it only makes a coroutine, for a task or for something that catches its errors."""
    above = parent(call)
    outer = receiving_call(above if isinstance(above, cst.BaseComp) else call)
    if outer is None:
        return False
    if found := registration(outer):
        return found.timer.coroutine == "object" or timer_of(found.callback) is not None
    if returns_errors(outer):
        return True
    parameter = parameter_for(call)
    uses = uses_of(parameter) if parameter else ()
    is_started = any((start := receiving_call(use)) and registration(start) for use in uses)
    return is_started or (parameter is not None and guards_parameter(parameter))


def risks_of_calling(callback: cst.BaseExpression | cst.FunctionDef, depth: int = 0) -> list[Risk]:
    """What can go wrong when a callback, given as an expression, is called."""
    return [
        risk
        for one in runs(callback)
        for risk in (_summary(one, depth + 1) if isinstance(one, Function) else _of_callee(one, None, depth))
    ]


def _of_callee(callee: cst.BaseExpression, call: cst.Call | None, depth: int) -> list[Risk]:
    node, value = call or callee, value_of(callee)
    found = function_behind(value)
    if found:
        if listed := listed_hazard([found[0].qualname]):
            return [Risk(node, node, *listed)]
        if found[0].qualname in project().catalogue["safe-calls"]:
            return []
        if is_readable(found[0]) and not is_abstract(found[0]):
            # Layers of I/O, as from `ping` to `send` to `send_frame`, count as one call.
            is_layer = depth == 1 and is_io_chain(callee)
            return _moved(_summary(found[0], depth + (not is_layer)), node)
    makers = [made for one in stores_of(callee) if type(made := assigned(one)) is cst.Call]
    if makers and depth <= _DEPTH and all(partial_of(one) or is_guard(one.func) for one in makers):
        return _moved(risks_of_calling(callee, depth + 1), node)
    hazard = None if isinstance(value, Class) and value.module.is_own else library_hazard(callee, call)
    return [Risk(node, node, rank_of_call(callee, hazard, depth), hazard.raises)] if hazard else []


def _moved(risks: Iterable[Risk], node: cst.CSTNode) -> list[Risk]:
    return [risk._replace(node=node) for risk in risks]


@memoised(())
def _summary(function: Function, depth: int) -> list[Risk]:
    """One risk for each kind of error that leaves a called function, up to a likely one of any kind."""
    if depth > _DEPTH:
        return [Risk(function.node, function.node, *DOUBTFUL)]
    kept: dict[tuple[str, ...], Risk] = {}
    for risk in escaping(function, depth):
        if risk.raises not in kept or risk.rank > kept[risk.raises].rank:
            kept[risk.raises] = risk
        if risk.rank >= Rank.LIKELY and risk.raises == DOUBTFUL.raises:
            break
    return list(kept.values())


@memoised()
def _checked(risk: Risk) -> Risk | None:
    """Looks for what an unknown call may run: the functions that are injected, or methods of that name."""
    callee = risk.origin.func if type(risk.origin) is cst.Call else risk.origin
    if risk.rank not in (Rank.UNKNOWN, Rank.LIKELY) or not isinstance(callee, cst.Name | cst.Attribute):
        return risk
    if (parameter := parameter_behind(callee)) and callee is not risk.origin:
        given = given_for(parameter)
        is_safe = given and all(one.is_strict for arg in given for one in risks_of_calling(arg))
        return None if is_safe else risk
    if type(callee) is not cst.Attribute or parameter:
        return risk
    if risk.rank == Rank.LIKELY and (
        "_" not in words_of(callee)[0] or type(parent(risk.origin)) is cst.Await
    ):
        return risk  # a namesake of `send` is no evidence
    if value_of(callee) is not None and not is_opaque(callee):
        return risk
    methods = list(islice((one for one in namesakes(callee) if not is_abstract(one)), _NAMESAKES + 1))
    can_fail = (any(not one.is_strict for one in _summary(method, 1)) for method in methods)
    stands = risk.rank == Rank.LIKELY if len(methods) > _NAMESAKES else all(can_fail)
    return risk if stands else risk._replace(rank=Rank.POSSIBLE)
