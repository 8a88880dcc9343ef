"""Who runs a function, and whether an error in it would reach anyone."""

from typing import NamedTuple

import libcst as cst

from hostlint.analysis.timers.callbacks import is_readable, partial_of
from hostlint.analysis.timers.guards import (
    acts_on_error,
    guard_of,
    guards_parameter,
    has_guard,
    is_guard,
    is_plain,
)
from hostlint.analysis.timers.spelling import spellings
from hostlint.analysis.timers.tasks import is_unwatched, is_watched, keeps_errors, spawned_by
from hostlint.analysis.timers.works import COROUTINE_RUNNERS
from hostlint.flow.scheduling import Registration, registration, timer_of
from hostlint.resolve.calls import function_behind, mentions_of, parameter_for, references, uses_of
from hostlint.resolve.classes import find_method, lineage
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.scopes import Class, Function, enclosing_function
from hostlint.resolve.values import Coroutine, External
from hostlint.source.syntax import (
    LOOPS,
    TRIES,
    call_of,
    last_name,
    receiving_call,
    statement_of,
    statements,
    targets,
)
from hostlint.source.tree import descendants, enclosing, parent

_DEPTH = 3


class Runner(NamedTuple):
    """`place` starts the function in the background. Without `start`, how it is run is not known."""

    place: cst.CSTNode
    start: Registration | None = None
    is_thread_class: bool = False


@memoised()
def runner_of(function: Function, depth: int = 0) -> Runner | None:
    """What runs a function, directly or through its callers, where an error ends the work unseen."""
    if depth > _DEPTH or function.is_generator and not function.decorators:
        return None
    if type(function.node) is cst.Lambda:
        return _passed(function.node, depth)
    if (cls := function.cls) and _is_thread_method(cls, function.name):
        return Runner(cls.node, is_thread_class=True)
    for decorator in function.decorators:
        callee = decorator.func if type(decorator) is cst.Call else decorator
        if not is_plain(decorator) and not _only_wraps(callee):
            return _decorated(decorator, depth)
    near = (_used(node, function.is_async, depth) for node in references(function, "", True))
    if started := next((one for one in near if one and one.start), None):
        return started
    named = [*references(function), *_overridden(function)]
    found = [runner for node in named if (runner := _used(node, function.is_async, depth))]
    if started := next((one for one in found if one.start or one.is_thread_class), None):
        return started
    if found and len(found) == len(named) and _is_only_a_loop(function):
        return found[0]
    if cls and not named:
        unresolved = mentions_of(function.module, cls.title.partition(".")[0], function.name)
        guesses = (_used(node, function.is_async, _DEPTH) for node in unresolved if value_of(node) is None)
        return next((one for one in guesses if one and one.start), None)
    return None


def _is_only_a_loop(function: Function) -> bool:
    """A function that is passed on may be an event's handler, whose loop ends with the event."""
    loops = [one for one in statements(function.node.body) if isinstance(one, (*LOOPS, *TRIES, cst.With))]
    is_short = len(statements(function.node.body)) < 3
    return type(function.node) is cst.Lambda or (not function.returned and (bool(loops) or is_short))


def _is_thread_method(cls: Class, name: str) -> bool:
    methods = project().catalogue["thread-methods"]
    return name in methods.words and methods.has_any(f"{base}.{name}" for base in lineage(cls))


def _overridden(function: Function) -> list[cst.Name | cst.Attribute]:
    """Where a base class in another module names the method that this one replaces."""
    base = function.cls and find_method(function.cls, function.name, 1)
    return references(base) if base and base.module is not function.module else []


def _only_wraps(wrapper: cst.BaseExpression) -> bool:
    """Whether a wrapper of the project runs its function once, and at most logs its error."""
    found = function_behind(value_of(wrapper))
    nodes = descendants(found[0].node) if found and is_readable(found[0]) else []
    if not any(type(node) is cst.FunctionDef for node in nodes[1:]):
        return False
    return not any(
        isinstance(node, LOOPS)
        or (type(node) is cst.ExceptHandler and acts_on_error(node))
        or (type(node) is cst.Call and registration(node))
        for node in nodes
    )


def _decorated(decorator: cst.BaseExpression, depth: int) -> Runner | None:
    """A decorator of the project may start a thread or task for the function."""
    found = function_behind(value_of(decorator.func if type(decorator) is cst.Call else decorator))
    if found is None or is_guard(decorator):
        return None
    parameters = (node for node in descendants(found[0].node) if type(node) is cst.Param)
    runners = (_through(parameter, depth + 1) for parameter in parameters)
    return next((one._replace(place=decorator) for one in runners if one and one.start), None)


def _used(node: cst.BaseExpression, is_async: bool, depth: int) -> Runner | None:
    call = call_of(node)
    if call is None:
        return _passed(node, depth)
    if is_async and not isinstance(parent(call), cst.Await | cst.Yield):
        return _passed(call, depth)
    outer = receiving_call(call)
    start = outer and registration(outer)
    return _passed(call, depth) if start and start.timer.coroutine == "object" else _called(call, depth)


def _called(call: cst.CSTNode, depth: int) -> Runner | None:
    """The error goes to the caller, which may go round again, deal with it, or be in the background too."""
    guard = guard_of(call)
    statement = statement_of(call)
    uses_result = not isinstance(statement, cst.Expr | cst.Return)
    if enclosing(call, LOOPS) or (guard and acts_on_error(guard)):
        return None
    caller = enclosing_function(call)
    if caller is None or (uses_result and type(caller.node) is not cst.Lambda):
        return None
    return runner_of(caller, depth + 1)


@memoised()
def _passed(node: cst.BaseExpression, depth: int) -> Runner | None:
    """`node` is a function, or a coroutine object, that is not run where it stands."""
    above = parent(node)
    if type(above) is cst.Await:
        return _called(node, depth)
    if type(above) is cst.Element and isinstance(sequence := parent(above), cst.Tuple | cst.List):
        found = _passed(sequence, depth)
        return found if found and found.start else None
    if isinstance(above, cst.For | cst.CompFor) and type(above.target) is cst.Name:
        return _through(above.target, depth)
    call = receiving_call(node)
    if call is None:
        held = (_through(target, depth) for target in targets(node) if type(target) is cst.Name)
        return next(filter(None, held), None)
    if partial_of(call):
        return None if partial_of(call) is not node else _passed(call, depth)
    if start := registration(call):
        return _started(start, node, depth)
    if type(parent(call)) is cst.WithItem or last_name(call.func) == "start_soon":
        return None  # a scope that owns the task raises its error
    if start := spawned_by(call, node):
        return Runner(call, start)
    if isinstance(made := value_of(call.func), Class) and has_guard(find_method(made, "run")):
        return None  # a thread of the project's own that looks after its target
    if keeps_errors(call):
        return Runner(call)
    if parameter := parameter_for(node):
        if not isinstance(value_of(node), Coroutine) and _only_wraps(call.func):
            return _passed(call, depth)
        return _given(call, parameter, depth)

    if (
        project().catalogue["foreground-calls"].has_any(spellings(call.func))
        or type(parent(call)) is cst.Await
    ):
        return _called(call, depth)
    return None if _is_builtin(call.func) or is_watched(call) else Runner(call)


def _given(call: cst.Call, parameter: cst.Param, depth: int) -> Runner | None:
    """A function of the project may supervise what it is given, start it, run it, or keep it for later."""
    uses = uses_of(parameter)
    if guards_parameter(parameter) and any(enclosing(use, LOOPS) for use in uses):
        return None
    if found := _through(parameter, depth + 1) if depth < _DEPTH else None:
        return found._replace(place=call)
    is_run = any(call_of(use) or type(parent(use)) is cst.Await for use in uses)
    is_started = any((outer := receiving_call(use)) and registration(outer) for use in uses)
    return None if is_run or is_started or is_watched(call) else Runner(call)


def _is_builtin(callee: cst.BaseExpression) -> bool:
    return isinstance(value := value_of(callee), External) and "." not in value.name


def _started(start: Registration, node: cst.BaseExpression, depth: int) -> Runner | None:
    timer, callback = start.timer, start.callback
    if timer.kind == "register" or timer.repeats:
        return None
    if node is not callback and not timer_of(callback) and last_name(callback) not in COROUTINE_RUNNERS:
        return None
    if type(parent(start.call)) is cst.Await:
        return _called(start.call, depth)
    return Runner(start.call, start) if timer.kind == "timer" or is_unwatched(start) else None


def _through(variable: cst.Name | cst.Param, depth: int) -> Runner | None:
    """Where a variable that holds the function, or the coroutine, takes it."""
    found = [runner for use in uses_of(variable) if (runner := _used(use, False, depth))]
    return max(found, key=lambda runner: runner.start is not None, default=None)
