"""Coroutines that a timer's callback makes and nobody awaits."""

from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.timers.works import callbacks_of
from hostlint.flow import (
    Callee,
    Registration,
    callees,
    calls_in,
    facts_at,
    is_own,
    is_plain_decorator,
    parameter_behind,
    timer_of,
    uncalled,
)
from hostlint.semantic import Function, self_class
from hostlint.source.syntax import dotted
from hostlint.source.tree import descendants, parent


def dropped_coroutines(start: Registration) -> Iterator[tuple[cst.CSTNode, Function]]:
    """Yields each `async def` that a timer or thread fails to run, with the place that names it."""
    if start.timer.coroutine != "dropped" or not _discards_result(start) or _is_dispatched(start):
        return
    for work in callbacks_of(start):
        function = work.callee.function
        if function is None or work.is_awaited:
            continue
        found = [work.callee]
        if is_own(function) and not function.is_async and start.timer.kind == "timer":
            forgotten = (call for call in calls_in(function.node.body) if type(parent(call)) is cst.Expr)
            found = [callee for call in forgotten for callee in callees(call.func)]
        yield from (
            (work.place, callee.function) for callee in found if callee.function and _makes_coroutine(callee)
        )


def _is_dispatched(start: Registration) -> bool:
    """Returns whether the callback was first put to a test, such as `iscoroutinefunction`."""
    names = {dotted(node) for node in descendants(start.callback)} - {None}
    tests = [test for test, _ in facts_at(start.call)]
    if any(dotted(arg.value) in names for test in tests for call in calls_in(test) for arg in call.args):
        return True
    # The record that holds the callback may say what kind it is, as in `if job.kind is PLAIN`.
    field = start.callback
    if type(field) is not cst.Attribute or self_class(field.value) or not parameter_behind(field):
        return False
    return any(dotted(node) == dotted(field.value) for test in tests for node in descendants(test))


def _discards_result(start: Registration) -> bool:
    """Returns False where a future hands the coroutine to whoever reads it, who may await it."""
    above = parent(start.call)
    return (
        start.timer.on_error != "silent"
        or type(parent(above) if type(above) is cst.Await else above) is cst.Expr
    )


def _makes_coroutine(callee: Callee) -> bool:
    """Returns whether it is surely an `async def`, with no decorator or wrapper that might start it."""
    function = callee.function
    if (
        function is None
        or not function.is_async
        or function.is_generator
        or callee.wrappers
        or callee.is_guess
    ):
        return False
    return all(
        is_plain_decorator(decorator) or timer_of(uncalled(decorator)) for decorator in function.decorators
    )
