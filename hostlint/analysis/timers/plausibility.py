"""How seriously to take a way of raising, judging by where it stands."""

import sys

import libcst as cst

from hostlint.analysis.handlers import ancestry, catchers, caught_by
from hostlint.analysis.timers.callbacks import parameter_behind, stores_of
from hostlint.analysis.timers.guards import error_uses, handler_around, is_broad, is_logging
from hostlint.analysis.timers.operations import Hazard, Rank
from hostlint.analysis.timers.registrations import registration
from hostlint.resolve.bindings import home_of, is_variable, reaching
from hostlint.resolve.classes import decorator_names, self_class
from hostlint.resolve.context import project
from hostlint.resolve.inference import value_of
from hostlint.resolve.pieces import module_of
from hostlint.resolve.scopes import Function, enclosing_class, enclosing_function, scope_of, word_pattern
from hostlint.source.syntax import assigned, conditions, last_name, statements
from hostlint.source.tree import contains, enclosing, executed, find, parent

_FEW_CALLS = 6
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
    if depth == 0 or "OSError" in kinds:
        return Rank.KNOWN
    if not _MISUSE.isdisjoint(kinds):
        return Rank.DOUBTFUL
    test = next((test for test, _ in conditions(node)), None)
    names = [name for name in find(test, cst.Name) if is_variable(name)] if test else []
    own = [name for name in names if home_of(name) is scope_of(name) and not self_class(name)]
    if any(type(one) is cst.Name for name in own for one in reaching(name)):
        return Rank.KNOWN if depth == 1 or (depth == 2 and "RuntimeError" not in kinds) else Rank.POSSIBLE
    return Rank.UNKNOWN if depth == 1 else Rank.POSSIBLE


def rank_of_call(callee: cst.BaseExpression, hazard: Hazard, depth: int) -> Rank:
    """An unknown call counts for less the further it is from the callback, and the more stands around it."""
    rank = hazard.rank
    if rank in (Rank.DOUBTFUL, Rank.POSSIBLE, Rank.KNOWN):
        return rank
    if any(type(made := assigned(one)) is cst.Call and registration(made) for one in stores_of(callee)):
        return Rank.DOUBTFUL  # calling what a timer returned cancels it
    if rank == Rank.LIKELY:
        counts = depth <= 2
    else:
        counts = depth <= 1 and _is_injected(callee) + _is_main_work(callee) > depth
        counts = counts and not _has_guarded_namesake(callee)
    return rank if counts and not _has_library_handler(callee) else Rank.POSSIBLE


def _is_injected(node: cst.BaseExpression) -> bool:
    """Whether a callable, or its receiver, is handed in: as an argument, or as an item of work."""
    stores = stores_of(node)
    if parameter_behind(node) or any(type(parent(one)) in (cst.For, cst.Element) for one in stores):
        return True
    taken = [made for one in stores if type(made := assigned(one)) in (cst.Call, cst.Await, cst.Subscript)]
    if taken and type(node) is cst.Name:
        return home_of(node) is scope_of(node)
    return isinstance(node, cst.Attribute | cst.Subscript) and _is_injected(node.value)


def _is_main_work(callee: cst.BaseExpression) -> bool:
    """Whether it is one of the few calls of its loop or function."""
    function = enclosing_function(callee)
    block = enclosing(callee, cst.While) or (function.node.body if function else callee)
    return sum(not is_logging(call) for call in find(block, cst.Call)) <= _FEW_CALLS


def _has_library_handler(callee: cst.BaseExpression) -> bool:
    """Whether it stands under a handler for errors of a library that the catalogue does not know."""
    catalogue = project().catalogue
    known = {
        name.partition(".")[0] for name in (*catalogue.exceptions, *catalogue["library-errors"].patterns)
    }
    for catcher in catchers(callee):
        own = module_of(callee).qualname.partition(".")[0]
        for package, dot, _ in (name.partition(".") for name in caught_by(catcher)):
            if dot and package not in (own, *known) and package not in sys.stdlib_module_names:
                return not project().locate(package, module_of(callee))
    return False


def _has_guarded_namesake(callee: cst.BaseExpression) -> bool:
    """Whether an unknown `item.run()` may well be the guarded `run` of another class in the module."""
    if type(callee) is not cst.Attribute or value_of(callee):
        return False
    pieces = module_of(callee).pieces_matching(word_pattern("def", rf" {callee.attr.value}\("))
    others = [piece for piece in pieces if piece.cls and piece.cls is not enclosing_class(callee)]
    return any(
        is_broad(node) for piece in others for node in piece.tree.nodes if type(node) is cst.ExceptHandler
    )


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
