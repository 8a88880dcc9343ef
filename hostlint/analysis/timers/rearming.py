"""Callbacks that arm their own next run, and retries that do so for ever."""

from typing import NamedTuple

import libcst as cst

from hostlint.analysis.timers.callbacks import is_readable, parameter_behind, runs
from hostlint.analysis.timers.loops import is_sleep
from hostlint.analysis.timers.sketches import leads_to, sketches
from hostlint.analysis.timers.spelling import is_bookkeeping
from hostlint.analysis.timers.works import direct_works
from hostlint.flow.scheduling import Registration, registration
from hostlint.resolve.calls import callee_of, passed
from hostlint.resolve.classes import self_class
from hostlint.resolve.context import memoised
from hostlint.resolve.pieces import module_of
from hostlint.resolve.scopes import Function, enclosing_function
from hostlint.source.syntax import conditions, dotted, is_name, last_name
from hostlint.source.tree import contains, descendants, enclosing, find

_DEPTH = 2
_GROWTH = (cst.Multiply, cst.Power, cst.LeftShift)
_COUNTS = (cst.LessThan, cst.LessThanEqual, cst.GreaterThan, cst.GreaterThanEqual)


class Rearm(NamedTuple):
    """`call` leads, directly or through helpers, to `timer`, which runs the callback again."""

    call: cst.Call
    timer: Registration


@memoised(())
def rearms(function: Function, callback: Function, depth: int = 0) -> list[Rearm]:
    """The calls in `function` that arm a timer, or start a task, for `callback`."""
    found = []
    for call in find(function.node.body, cst.Call):
        if timer := registration(call):
            if not timer.timer.repeats and any(work.target is callback for work in direct_works(timer)):
                found.append(Rearm(call, timer))
        elif depth < _DEPTH and (helper := _helper(call, callback)):
            timers = [arm.timer for arm in rearms(helper, callback, depth + 1)] or _timers_given(
                call, callback
            )
            found += [Rearm(call, timer) for timer in timers[:1]]
    return found


def _helper(call: cst.Call, callback: Function) -> Function | None:
    """A plain function or a method of `self` may arm the callback, and so may anything that is given it."""
    callee, module = call.func, module_of(call)
    name = last_name(callee)
    is_given = any(is_name(node, callback.name) for arg in call.args for node in descendants(arg))
    is_near = type(callee) is cst.Name or (type(callee) is cst.Attribute and self_class(callee.value))
    is_elsewhere = name not in sketches(module) and not is_bookkeeping(call)
    if not is_given and not (is_near and (is_elsewhere or leads_to(module, name, callback.name))):
        return None
    helper = callee_of(call)
    if helper is None or helper is callback or not is_readable(helper):
        return None
    return helper if is_given or callback.name in helper.module.source.text else None


def _timers_given(call: cst.Call, callback: Function) -> list[Registration]:
    """The timers that a wrapper sets for a callback which is passed to it."""
    parameters = [one.node for arg, one in passed(call) if callback in runs(arg.value)]
    helper = callee_of(call)
    timers = filter(
        None, map(registration, find(helper.node.body, cst.Call) if helper and parameters else ())
    )
    return [
        timer
        for timer in timers
        for work in direct_works(timer)
        if not isinstance(work.target, Function) and parameter_behind(work.target) in parameters
    ]


def endless_retries(callback: Function) -> list[Rearm]:
    """The re-arms in a failure handler that have no limit and no growing delay."""
    arms = rearms(callback, callback)
    if not all(enclosing(arm.call, cst.ExceptHandler) for arm in arms):
        return []
    return [arm for arm in arms if not _is_limited(arm, callback) and not _backs_off(arm, callback)]


def _is_limited(arm: Rearm, callback: Function) -> bool:
    tests = [test for node in (arm.call, arm.timer.call) for test, _ in conditions(node)]
    counters = _changed(callback, arm)
    for node in (node for test in tests for node in descendants(test)):
        if isinstance(node, _COUNTS) or (dotted(node) or "") in counters:
            return True
    handler = enclosing(arm.call, cst.ExceptHandler)
    return any(handler and contains(handler, test) and find(test, cst.Call) for test in tests)


def _backs_off(arm: Rearm, callback: Function) -> bool:
    timer = arm.timer
    delays = [arg.value for arg in timer.call.args if arg.value is not timer.callback][:1]
    delays += [
        arg.value for call in find(callback.node.body, cst.Call) if is_sleep(call) for arg in call.args
    ]
    delays += [arg.value for arg in arm.call.args if arm.call is not timer.call]
    counters = _changed(callback, arm)
    for node in (node for delay in delays for node in descendants(delay)):
        if type(node) is cst.Call or (dotted(node) or "") in counters:
            return True
        grows = type(node) is cst.BinaryOperation and isinstance(node.operator, _GROWTH)
        if grows and any(not name.value.isupper() and name.value != "self" for name in find(node, cst.Name)):
            return True
    return False


def _changed(callback: Function, arm: Rearm) -> set[str]:
    """The variables that are counted up or down, or worked out anew, on the way to the next run."""
    found: set[str | None] = set()
    for function in filter(None, {callback, enclosing_function(arm.timer.call)}):
        body = function.node.body
        found |= {dotted(one.target) for one in find(body, cst.AugAssign)}
        computed = (one for one in find(body, cst.Assign) if find(one.value, cst.BinaryOperation))
        found |= {dotted(target.target) for one in computed for target in one.targets}
    sums = (
        one
        for call in (arm.call, arm.timer.call)
        for one in descendants(call)
        if type(one) is cst.BinaryOperation
    )
    found |= {dotted(one.left) for one in sums}
    return set(filter(None, found))
