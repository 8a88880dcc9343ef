"""The work that a timer sets off: its callback, and the tasks that the callback starts."""

from collections.abc import Iterator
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
from hostlint.analysis.timers.registrations import Registration, registration, timer_of
from hostlint.analysis.timers.tasks import is_held, is_unwatched, spawned_by
from hostlint.config.timers import Timer
from hostlint.resolve.bindings import reaching
from hostlint.resolve.calls import callee_of, passed
from hostlint.resolve.context import memoised
from hostlint.resolve.inference import value_of
from hostlint.resolve.modules import reportable
from hostlint.resolve.scopes import Function
from hostlint.resolve.values import Coroutine
from hostlint.source.syntax import assigned, last_name
from hostlint.source.tree import find, parent

_FEW_CALLS = 3
COROUTINE_RUNNERS = ("run", "run_until_complete")


class Work(NamedTuple):
    """`place` is where the program names it: the timer's argument, or that of a wrapper of the timer."""

    target: Target
    place: cst.CSTNode
    spawn: Timer | None = None
    """The task or thread that it runs in, if the timer only starts that."""
    held: bool = False


@memoised(())
def works_of(found: Registration) -> list[Work]:
    """Everything that a timer, thread or task sets off. A wrapper's callbacks are taken from its callers."""
    works = []
    for work in direct_works(found):
        parameter = None if isinstance(work.target, Function) else parameter_behind(work.target)
        given = given_for(parameter) if parameter else []
        for value in given:
            place = value if reportable(value) else work.place
            is_object = (work.spawn or found.timer).coroutine == "object" and isinstance(
                value_of(value), Coroutine
            )
            targets = coroutines(value) if is_object else runs(value)
            works += [one for target in targets for one in _opened(work._replace(target=target, place=place))]
        works += [] if given else [work]
    return works


@memoised(())
def direct_works(found: Registration) -> list[Work]:
    """As `works_of`, but a callback that is a parameter stays one."""
    callback = place = found.callback
    if isinstance(callback, cst.FunctionDef):
        return _opened(Work(runs(callback)[0], found.call.func))
    if found.timer.coroutine == "object":
        return [one for target in coroutines(callback) for one in _opened(Work(target, place))]
    packed = found.packed
    values = [arg.value for arg in found.forwarded]
    values += [one.value for one in packed.elements] if isinstance(packed, cst.Tuple | cst.List) else []
    if type(callback) is cst.Call and (inner := partial_of(callback)):
        values, callback = [arg.value for arg in callback.args[1:]], inner
    starter = timer_of(callback)
    if values and (starter and starter.coroutine == "object" or last_name(callback) in COROUTINE_RUNNERS):
        return [Work(target, values[0], starter) for target in coroutines(values[0])]
    if values and is_guard(callback):
        return []
    return [one for target in runs(found.callback) for one in _opened(Work(target, place))]


def coroutines(node: cst.BaseExpression) -> list[Target]:
    """What runs, unguarded, when a coroutine object such as `poll()` is awaited."""
    if type(node) is cst.Name:
        values = [assigned(one) for one in reaching(node) if type(one) is cst.Name]
        return [target for value in values if type(value) is cst.Call for target in coroutines(value)]
    if type(node) is not cst.Call:
        return []
    inner = [(arg.value, one.node) for arg, one in passed(node) if isinstance(value_of(arg.value), Coroutine)]
    if any(type(parameter) is cst.Param and guards_parameter(parameter) for _, parameter in inner):
        return []
    return runs(node.func)


def _opened(work: Work) -> list[Work]:
    """Adds the tasks that a function starts, and replaces a lambda by the one function that it calls."""
    target = work.target
    if not isinstance(target, Function):
        return [work]
    if callee := _only_call(target):
        return _opened(work._replace(target=callee))
    started = [] if target.is_async else _started(target)
    return [work, *(one._replace(place=work.place) for one in started)]


def _only_call(function: Function) -> Function | None:
    body = function.node.body
    callee = callee_of(body) if type(body) is cst.Call and not registration(body) else None
    if type(body) is not cst.Call or not callee or not is_readable(callee) or is_guard(body.func):
        return None
    hands_on = any(isinstance(value_of(arg.value), Coroutine) for arg in body.args)
    return None if hands_on or type(callee.node) is cst.Lambda else callee


def _started(function: Function, depth: int = 1) -> Iterator[Work]:
    """The tasks and threads that a function starts and forgets, itself or through a helper."""
    calls = find(function.node.body, cst.Call)
    for call in calls:
        found = registration(call)
        if found and found.timer.kind == "spawn" and is_unwatched(found):
            yield from (Work(one.target, call, found.timer, is_held(found)) for one in direct_works(found))
        elif depth and not found and len(calls) <= _FEW_CALLS and type(parent(call)) is cst.Expr:
            helper = callee_of(call)
            is_near = helper and is_readable(helper) and not helper.is_async and not call.args
            yield from _started(helper, depth - 1) if helper and is_near else ()
        for work in (arg.value for arg in call.args if type(arg.value) is cst.Call and not found):
            if isinstance(value_of(work), Coroutine) and (start := spawned_by(call, work)):
                yield from (Work(one, call, start.timer, True) for one in coroutines(work))
