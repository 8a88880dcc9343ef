"""Coroutines that a timer's callback makes and nobody awaits."""

from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.timers.callbacks import partial_of
from hostlint.analysis.timers.guards import is_plain
from hostlint.analysis.timers.jobs import jobs_of
from hostlint.analysis.timers.works import callbacks_of
from hostlint.flow.scheduling import Registration
from hostlint.resolve.inference import value_of
from hostlint.resolve.scopes import Function
from hostlint.resolve.values import Coroutine, Method
from hostlint.source.syntax import conditions, dotted
from hostlint.source.tree import find, parent


def dropped_coroutines(start: Registration) -> Iterator[tuple[cst.CSTNode, Function]]:
    """Each `async def` that this timer or thread fails to run, with the place that names it."""
    if start.timer.coroutine != "dropped" or not _discards_result(start):
        return
    for job in () if _is_dispatched(start) else jobs_of(start, callbacks_of(start)):
        function = job.function
        if function is None or job.spawn:
            continue
        if job.is_dropped:
            is_wrapped = (
                type(job.place) is cst.Call and not partial_of(job.place) and not start.timer.decorator
            )
            if _is_bare(function) and not is_wrapped:
                yield job.place, function
        elif not function.is_async and start.timer.kind == "timer":
            for statement in find(function.node.body, cst.Expr):
                made = value_of(statement.value) if type(statement.value) is cst.Call else None
                callee = made.callee if isinstance(made, Coroutine) else None
                callee = callee.function if isinstance(callee, Method) else callee
                if callee and _is_bare(callee):
                    yield job.place, callee


def _is_dispatched(start: Registration) -> bool:
    """Whether the callback was put to a test, such as `iscoroutinefunction`, on its way to this timer."""
    name = dotted(start.callback)
    asked = (call for test, _ in conditions(start.call) for call in find(test, cst.Call))
    return name is not None and any(dotted(arg.value) == name for call in asked for arg in call.args)


def _discards_result(start: Registration) -> bool:
    """A future hands the coroutine to whoever reads it, who may await it."""
    above = parent(start.call)
    return (
        start.timer.on_error != "silent"
        or type(parent(above) if type(above) is cst.Await else above) is cst.Expr
    )


def _is_bare(function: Function) -> bool:
    return not function.is_generator and all(map(is_plain, function.decorators))
