"""The work that a timer sets off: its callback, and the tasks that the callback starts."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.timers.callbacks import (
    Target,
    given_for,
    is_readable,
    parameter_behind,
    partial_of,
    runs,
)
from hostlint.analysis.timers.guards import guards_parameter, is_guard
from hostlint.analysis.timers.tasks import is_held, is_unwatched, spawned_by
from hostlint.config.timers import Timer
from hostlint.flow.scheduling import Registration, registration, timer_of
from hostlint.resolve.calls import callee_of, passed
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.modules import reportable
from hostlint.resolve.reaching import reaching
from hostlint.resolve.scopes import Function
from hostlint.resolve.values import Coroutine, Method
from hostlint.source.syntax import assigned, last_name
from hostlint.source.tree import find, parent

COROUTINE_RUNNERS = ("run", "run_until_complete")
_FEW_CALLS = 3


class Work(NamedTuple):
    """`place` is where the program names it: the timer's argument, or that of a wrapper of the timer."""

    target: Target
    place: cst.CSTNode
    spawn: Timer | None = None
    """The task or thread that it runs in, if the timer only starts that."""
    held: bool = False


@memoised(())
def callbacks_of(found: Registration) -> list[Work]:
    """What a timer, thread or task runs. A wrapper's callbacks are taken from its callers."""
    works = []
    for work in _named(found):
        parameter = None if isinstance(work.target, Function) else parameter_behind(work.target)
        given = given_for(parameter) if parameter else []
        for value in given:
            place = value if reportable(value) else work.place
            targets = coroutines(value) if isinstance(value_of(value), Coroutine) else runs(value)
            works += [work._replace(target=_unwrapped(target), place=place) for target in targets]
        works += [] if given else [work]
    return works


@memoised(())
def direct_works(found: Registration) -> list[Work]:
    """The callback and its tasks, without asking who calls a wrapper."""
    return with_tasks(_named(found))


def with_tasks(works: Iterable[Work]) -> list[Work]:
    """Adds the tasks and threads that plain callbacks start and forget."""
    found = []
    for work in works:
        found.append(work)
        target = work.target
        if isinstance(target, Function) and not target.is_async:
            found += [one._replace(place=work.place) for one in _started(target, 1)]
    return found


@memoised(())
def _named(found: Registration) -> list[Work]:
    callback = found.callback
    if isinstance(callback, cst.FunctionDef):
        return [Work(target, found.call.func) for target in runs(callback)]
    if found.timer.coroutine == "object":
        return [Work(target, callback) for target in coroutines(callback)]
    values = [arg.value for arg in found.forwarded]
    values += (
        [one.value for one in found.packed.elements] if isinstance(found.packed, cst.Tuple | cst.List) else []
    )
    called = partial_of(callback) or callback
    if type(callback) is cst.Call and called is not callback:
        values = [arg.value for arg in callback.args[1:]]
    starter = timer_of(called)
    if values and ((starter and starter.coroutine == "object") or _runs_coroutine(called, values[0])):
        return [Work(target, values[0], starter) for target in coroutines(values[0])]
    if values and is_guard(called):
        return []
    return [Work(_unwrapped(target), callback) for target in runs(callback)]


def _runs_coroutine(called: cst.BaseExpression, first: cst.BaseExpression) -> bool:
    """`asyncio.run` with a coroutine object, rather than any method named `run`."""
    return last_name(called) in COROUTINE_RUNNERS and isinstance(value_of(first), Coroutine)


def coroutines(node: cst.BaseExpression) -> list[Target]:
    """What runs, unguarded, when a coroutine object such as `poll()` is awaited."""
    if type(node) is cst.Name:
        values = [assigned(one) for one in reaching(node) if type(one) is cst.Name]
        return [target for value in values if type(value) is cst.Call for target in coroutines(value)]
    if type(node) is not cst.Call:
        return []
    inner = [one.node for arg, one in passed(node) if type(arg.value) is cst.Call]
    return [] if any(type(one) is cst.Param and guards_parameter(one) for one in inner) else runs(node.func)


def _unwrapped(target: Target) -> Target:
    """For a lambda that only calls a function of the project, that function."""
    body = target.node.body if isinstance(target, Function) else None
    callee = callee_of(body) if type(body) is cst.Call and not registration(body) else None
    if type(body) is not cst.Call or not callee or not is_readable(callee) or is_guard(body.func):
        return target
    hands_on = any(isinstance(value_of(arg.value), Coroutine | Function | Method) for arg in body.args)
    return target if hands_on or type(callee.node) is cst.Lambda else callee


@memoised(())
def _started(function: Function, depth: int) -> list[Work]:
    """The tasks and threads that a function starts and forgets, itself or through a helper."""
    calls = (
        [] if function.qualname in project().catalogue["safe-calls"] else find(function.node.body, cst.Call)
    )
    found = [work for call in calls for work in _started_by(call)]
    for call in calls if depth and len(calls) <= _FEW_CALLS else ():
        helper = callee_of(call) if type(parent(call)) is cst.Expr and not call.args else None
        found += _started(helper, depth - 1) if helper and is_readable(helper) and not helper.is_async else ()
    return found


def _started_by(call: cst.Call) -> Iterator[Work]:
    found = registration(call)
    if found and found.timer.kind == "spawn" and (works := _named(found)) and is_unwatched(found):
        yield from (Work(one.target, call, found.timer, is_held(found)) for one in works)
    for work in (arg.value for arg in call.args if type(arg.value) is cst.Call and not found):
        if isinstance(value_of(work), Coroutine) and (start := spawned_by(call, work)):
            yield from (Work(one, call, start.timer, True) for one in coroutines(work))
