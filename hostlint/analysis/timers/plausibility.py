"""How seriously to take a way of raising, judging by where it stands."""

import sys

import libcst as cst

from hostlint.analysis.handlers import ancestry, catchers, catches, caught_by
from hostlint.analysis.timers.callbacks import parameter_behind, stores_of
from hostlint.analysis.timers.guards import error_uses, handler_around, is_broad, is_idle, is_logging
from hostlint.analysis.timers.operations import Hazard
from hostlint.analysis.timers.spelling import Rank, is_bookkeeping, root_of
from hostlint.flow.scheduling import registration
from hostlint.resolve.bindings import home_of, is_variable
from hostlint.resolve.classes import decorator_names, self_class
from hostlint.resolve.context import project
from hostlint.resolve.modules import all_imports
from hostlint.resolve.pieces import module_of
from hostlint.resolve.reaching import reaching
from hostlint.resolve.scopes import (
    Function,
    enclosing_function,
    scope_of,
)
from hostlint.source.syntax import assigned, call_of, conditions, is_name, last_name, statements, targets
from hostlint.source.tree import contains, enclosing, executed, find, parent

_MISUSE = {
    "TypeError",
    "AssertionError",
    "AttributeError",
    "NotImplementedError",
    "StopIteration",
    "ImportError",
}


def rank_of_raise(node: cst.Raise, hazard: Hazard, depth: int) -> Rank:
    """A helper that checks how it is called seldom raises; one that checks what it has fetched does."""
    kinds = {kind for name in hazard.raises for kind in ancestry(name)}
    test = next((test for test, _ in conditions(node)), None)
    names = [name for name in find(test, cst.Name) if is_variable(name)] if test else []
    own = [name for name in names if home_of(name) is scope_of(name) and not self_class(name)]
    if depth == 0:
        return Rank.POSSIBLE if test and "OSError" not in kinds and _tests_state(test, own) else Rank.KNOWN
    if "OSError" in kinds:
        return Rank.KNOWN
    if not _MISUSE.isdisjoint(kinds):
        return Rank.DOUBTFUL
    if any(type(one) is cst.Name for name in own for one in reaching(name)):
        return Rank.KNOWN if depth == 1 or (depth == 2 and "RuntimeError" not in kinds) else Rank.POSSIBLE
    return Rank.UNKNOWN if depth == 1 and (own or hazard.raises != ("ValueError",)) else Rank.POSSIBLE


def _tests_state(test: cst.BaseExpression, variables: list[cst.Name]) -> bool:
    """Whether it reads a flag, or asks whether something is set up: an assertion, or a way to stop."""
    compares = any(
        not isinstance(one.operator, cst.Is | cst.IsNot) for one in find(test, cst.ComparisonTarget)
    )
    is_worked_out = any(type(one) is cst.Name for name in variables for one in reaching(name))
    return not compares and not is_worked_out and all(map(is_bookkeeping, find(test, cst.Call)))


def rank_of_call(callee: cst.BaseExpression, hazard: Hazard, depth: int) -> Rank:
    """An unknown call counts for less the further it is from the callback, and the more is known of it."""
    rank, call = hazard.rank, call_of(callee)
    if rank == Rank.DOUBTFUL and call and call.args and _is_statement(callee) and parameter_behind(callee):
        rank = Rank.UNKNOWN  # an injected function, whatever it is called
    if rank == Rank.KNOWN and depth > 2 and enclosing(callee, (cst.If, cst.For)):
        return Rank.POSSIBLE
    if rank in (Rank.DOUBTFUL, Rank.POSSIBLE, Rank.KNOWN):
        return rank
    if _is_handle(callee):
        return Rank.DOUBTFUL
    is_own = self_class(root_of(callee)) is not None
    if rank == Rank.LIKELY:
        counts = depth <= 2
    elif _is_injected(callee):
        counts = depth <= (2 if is_own and _is_statement(callee) else 1) and not _is_work_item(callee)
    else:
        counts = depth == 0 and (is_main_work(call, 2) if call else is_own)

    handler = handler_around(callee)
    is_aside = handler and not is_idle(handler) and call and not _is_statement(callee)
    return rank if counts and not is_aside and not _has_fitting_handler(callee) else Rank.POSSIBLE


def _is_statement(callee: cst.BaseExpression) -> bool:
    call = call_of(callee)
    return call is not None and isinstance(parent(call), cst.Expr | cst.Await)


def _is_handle(callee: cst.BaseExpression) -> bool:
    """Calling what a timer returned cancels it, and `x = x()` follows a weak reference."""
    call = call_of(callee)
    if call and not call.args and any(is_name(one, last_name(callee)) for one in targets(call)):
        return type(callee) is cst.Name
    return any(type(made := assigned(one)) is cst.Call and registration(made) for one in stores_of(callee))


def _is_injected(node: cst.BaseExpression) -> bool:
    """Whether a callable, or its receiver, is handed in: as an argument, or as an item of work."""
    stores = stores_of(node)
    if parameter := parameter_behind(node):
        return parameter.default is None or is_name(parameter.default, "None")
    if any(type(parent(one)) in (cst.For, cst.Element) for one in stores):
        return True
    taken = [made for one in stores if type(made := assigned(one)) in (cst.Call, cst.Await, cst.Subscript)]
    if taken and type(node) is cst.Name:
        return home_of(node) is scope_of(node)
    return isinstance(node, cst.Attribute | cst.Subscript) and _is_injected(node.value)


def is_main_work(call: cst.Call, most: int = 5) -> bool:
    """Whether it is one of the few calls of its loop or function, bookkeeping aside."""
    function = enclosing_function(call)
    block = enclosing(call, cst.While) or (function.node.body if function else call)
    others = (one for one in find(block, cst.Call) if not is_logging(one) and not reports_error(one))
    return sum(not is_bookkeeping(one) for one in others) <= most


def _has_fitting_handler(callee: cst.BaseExpression) -> bool:
    """Whether a handler around it is for an unlisted library's errors, or gives up on `OSError`."""
    catalogue, module = project().catalogue, module_of(callee)
    known = {
        name.partition(".")[0] for name in (*catalogue.exceptions, *catalogue["library-errors"].patterns)
    }
    for catcher in catchers(callee):
        if type(catcher) is cst.ExceptHandler and not is_broad(catcher) and catches(catcher, "OSError"):
            last = statements(catcher.body)[-1]
            if isinstance(last, cst.Break | cst.Return) and enclosing(catcher, cst.While):
                return True
        packages = (name.partition(".")[0] for name in caught_by(catcher) if "." in name)
        foreign = (one for one in packages if one not in known and one not in sys.stdlib_module_names)
        if any(not project().locate(one, module) for one in foreign):
            return True
    return False


def _is_work_item(callee: cst.BaseExpression) -> bool:
    """What an executor takes from its queue keeps its errors in a future."""
    is_taken = any(
        last_name(getattr(assigned(one), "func", None)) == "get" for one in stores_of(root_of(callee))
    )
    return is_taken and any("concurrent" in one.module for one in all_imports(module_of(callee)))


def reports_error(node: cst.CSTNode) -> bool:
    """Whether it is part of dealing with an error, which is taken to work unless it is known I/O."""
    handler = handler_around(node)
    return bool(handler and (is_broad(handler) or any(contains(node, use) for use in error_uses(handler))))


def is_abstract(function: Function) -> bool:
    """Whether what really runs is a subclass's method."""
    body = statements(function.node.body)
    last = body[-1]
    if type(last) is cst.Raise and "NotImplementedError" in map(last_name, executed(last)):
        return len(body) <= 2
    is_blank = type(last) is cst.Expr and type(last.value) is cst.Ellipsis
    return is_blank or "abstractmethod" in decorator_names(function)
