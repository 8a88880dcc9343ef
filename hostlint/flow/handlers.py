"""Is this error handled where it is raised: by a `try`, a context manager, a decorator or a wrapper?"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.flow.decorators import decorated_parameters, is_plain_decorator
from hostlint.flow.exceptions import ANY_ERROR, EVERYTHING, ErrorClass, Verdict, covers, error_classes
from hostlint.flow.naming import has_body, is_listed, uncalled
from hostlint.flow.running import runs_of_value
from hostlint.flow.scheduling import timer_of
from hostlint.resolve.calls import callee_of, passed
from hostlint.resolve.classes import decorator_names, find_method
from hostlint.resolve.constants import constant_truth
from hostlint.resolve.context import memoised
from hostlint.resolve.graphs import graph_around
from hostlint.resolve.inference import value_of
from hostlint.resolve.scopes import Function, enclosing_function
from hostlint.resolve.values import Instance
from hostlint.source.control import Point
from hostlint.source.syntax import TRIES, argument, is_name, last_name
from hostlint.source.tree import ancestors, contains, find, parent

Handler = cst.ExceptHandler | cst.ExceptStarHandler
"""An `except` or `except*` clause."""
Catcher = Handler | cst.WithItem
"""A clause or a `with` item, either of which may catch an error."""


class Handling(NamedTuple):
    """`by` is the clause, `with` item, decorator or wrapper that decides; None if the error gets out."""

    verdict: Verdict
    by: cst.CSTNode | None = None


UNHANDLED = Handling(Verdict.NO)


def handler_around(node: cst.CSTNode) -> Handler | None:
    """Returns the nearest `except` clause in whose body a node stands."""
    return next((above for above, _ in ancestors(node) if isinstance(above, Handler)), None)


def catchers(node: cst.CSTNode) -> Iterator[Catcher]:
    """Yields the `except` clauses and `with` items that an error meets on its way out of the function."""
    for above, child in ancestors(node):
        if isinstance(above, TRIES) and child is above.body:
            handlers: Sequence[Handler] = above.handlers
            yield from handlers
        elif type(above) is cst.With and child is above.body:
            yield from reversed(above.items)


def caught_classes(catcher: Catcher) -> list[ErrorClass]:
    """Returns the classes that an `except` clause or a `suppress(...)` names."""
    if not isinstance(catcher, cst.WithItem):
        return error_classes(catcher.type) if catcher.type else [EVERYTHING]
    manager = catcher.item
    if type(manager) is cst.Call and is_listed(manager.func, "suppressors"):
        return [found for arg in manager.args if not arg.keyword for found in error_classes(arg.value)]
    return []


def _best(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return next((verdict for verdict in (Verdict.YES, Verdict.UNKNOWN) if verdict in found), Verdict.NO)


def _worst(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts) or {Verdict.UNKNOWN}
    return next((verdict for verdict in (Verdict.NO, Verdict.UNKNOWN) if verdict in found), Verdict.YES)


@memoised(Verdict.NO)
def catches(catcher: Catcher, error: ErrorClass) -> Verdict:
    """Returns whether an error enters an `except` clause, or is swallowed by a context manager."""
    if named := caught_classes(catcher):
        return _best(covers(caught, error) for caught in named)
    return _swallows(catcher.item, error) if isinstance(catcher, cst.WithItem) else Verdict.NO


def _listed_guard(guard: cst.BaseExpression, error: ErrorClass) -> Verdict | None:
    """Returns what a guard from the catalogue does, given options such as `catch(KeyError, reraise=True)`."""
    if not is_listed(uncalled(guard), "guards"):
        return None
    if type(guard) is not cst.Call:
        return covers(ANY_ERROR, error)
    if constant_truth(argument(guard, None, "reraise")):
        return Verdict.NO
    given = argument(guard, 0, "exception")
    named = [caught for caught in error_classes(given) if caught.is_known] if given else []
    named = [caught for caught in named if caught.derives_from("BaseException")]
    return _best(covers(caught, error) for caught in named or [ANY_ERROR])


def _swallows(manager: cst.BaseExpression, error: ErrorClass) -> Verdict:
    if verdict := _listed_guard(manager, error):
        return verdict
    maker = callee_of(manager) if type(manager) is cst.Call else None
    if maker and any(name.endswith("contextmanager") for name in decorator_names(maker)):
        yields = find(maker.node.body, cst.Yield)
        return _worst(handling_here(node, error).verdict for node in yields) if yields else Verdict.NO
    value = value_of(manager)
    if not isinstance(value, Instance):
        return Verdict.NO
    leave = find_method(value.cls, "__exit__") or find_method(value.cls, "__aexit__")
    results = {constant_truth(result) for result in leave.returned} if leave else set()
    if results <= {False}:
        return Verdict.NO
    return Verdict.YES if results == {True} else Verdict.UNKNOWN


def is_reraise(node: cst.CSTNode) -> bool:
    """Returns whether a statement raises the error that its handler has caught."""
    handler = handler_around(node)
    if type(node) is not cst.Raise or handler is None:
        return False
    return node.exc is None or (handler.name is not None and is_name(node.exc, last_name(handler.name.name)))


@memoised(False)
def passes_on(catcher: Catcher) -> bool:
    """Returns whether every path through a handler raises the caught error again."""
    if isinstance(catcher, cst.WithItem):
        return False
    graph = graph_around(catcher)
    pending: list[Point] = [catcher]
    for point in pending:
        if isinstance(point, str) or not contains(catcher, point):
            return False
        if type(point) is cst.Raise and not is_reraise(point):
            return False
        onward = (edge.target for edge in graph.successors.get(point, ()) if edge.kind != "error")
        pending += [target for target in onward if target not in pending]
    return True


@memoised(UNHANDLED)
def handling_here(node: cst.CSTNode, error: ErrorClass) -> Handling:
    """Returns what becomes of an error within its function. A handler that raises it again is passed."""
    doubt, left = None, None
    for catcher in catchers(node):
        if parent(catcher) is left or (verdict := catches(catcher, error)) is Verdict.NO:
            continue
        if passes_on(catcher):
            left = parent(catcher) if verdict is Verdict.YES else None
        elif verdict is Verdict.YES:
            return Handling(verdict, catcher)
        else:
            doubt = doubt or Handling(verdict, catcher)
    return doubt or UNHANDLED


def first_handling(found: Iterable[Handling]) -> Handling:
    """Returns, of the things that an error meets in turn, the first that handles it or else that may."""
    doubt = UNHANDLED
    for candidate in found:
        if candidate.verdict is Verdict.YES:
            return candidate
        if doubt is UNHANDLED and candidate.verdict is Verdict.UNKNOWN:
            doubt = candidate
    return doubt


@memoised(Verdict.NO)
def guards_parameter(parameter: cst.Param, error: ErrorClass) -> Verdict:
    """Returns whether what is passed to a parameter is only ever run under a handler for an error."""
    verdicts = []
    for run in runs_of_value(parameter):
        if run.kind == "called":
            verdicts.append(handling_along([*run.via, run.node], error).verdict)
        elif run.kind == "scheduled":
            verdicts.append(Verdict.NO)
        elif type(run.node) is cst.Call:
            verdicts.append(_listed_guard(run.node.func, error) or Verdict.UNKNOWN)
    return _worst(verdicts) if verdicts else Verdict.NO


@memoised(Verdict.NO)
def decorator_handles(decorator: cst.BaseExpression, error: ErrorClass) -> Verdict:
    """Returns whether a decorator catches an error of its function. One that cannot be read may."""
    if verdict := _listed_guard(decorator, error):
        return verdict
    if is_plain_decorator(decorator) or timer_of(uncalled(decorator)):
        return Verdict.NO
    return _worst(guards_parameter(parameter, error) for parameter in decorated_parameters(decorator))


def wrapper_handles(wrapper: cst.Call, error: ErrorClass) -> Verdict:
    """Returns whether a call such as `safely(f)` catches an error of the function that it is given."""
    maker = callee_of(wrapper)
    if maker is None or not has_body(maker) or is_listed(wrapper.func, "guards"):
        return decorator_handles(wrapper.func, error)
    parameters = [landing.node for _, landing in passed(wrapper) if isinstance(landing.node, cst.Param)]
    return _best(guards_parameter(parameter, error) for parameter in parameters)


def decorators_handling(function: Function, error: ErrorClass) -> Handling:
    """Returns what a function's decorators do with an error that leaves its body."""
    decorators = reversed(function.decorators)
    return first_handling(
        Handling(decorator_handles(decorator, error), decorator) for decorator in decorators
    )


@memoised(UNHANDLED)
def handling(node: cst.CSTNode, error: ErrorClass) -> Handling:
    """Returns what becomes of an error before it reaches the callers of its function."""
    found = handling_here(node, error)
    function = enclosing_function(node)
    if found.verdict is Verdict.YES or function is None:
        return found
    return first_handling([found, decorators_handling(function, error)])


def handling_along(path: Sequence[cst.CSTNode], error: ErrorClass) -> Handling:
    """Returns what becomes of an error on a path: the calls that lead to a node, outermost first, then it."""
    return first_handling(handling(node, error) for node in reversed(path))
