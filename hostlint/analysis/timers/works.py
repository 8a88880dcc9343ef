"""What a timer, thread or task sets off: its callback, and the tasks which that starts and forgets."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.config.timers import Timer
from hostlint.flow import (
    ANY_ERROR,
    Callee,
    Registration,
    Verdict,
    awaitable_runs,
    callees,
    calls_in,
    definitions,
    guards_parameter,
    is_listed,
    is_own,
    is_watched,
    passed_to,
    registration,
    timer_of,
    work_of,
)
from hostlint.resolve.references import Where
from hostlint.semantic import Coroutine, memoised, parameter_for, reportable, value_of
from hostlint.source.tree import parent


class Work(NamedTuple):
    """`place` is where the program names it: the timer's argument, or that of a wrapper of the timer."""

    callee: Callee
    place: cst.CSTNode
    spawn: Timer | None = None
    """The task or thread that it runs in, if the timer only starts that."""
    is_awaited: bool = False
    """Whether a coroutine that it makes is run."""
    is_held: bool = False
    """Whether its task is stored, which puts off asyncio's own report of an error."""


def _coroutines(node: cst.BaseExpression) -> list[Callee]:
    """Returns what runs when a coroutine object such as `poll()` is awaited, less what a wrapper guards."""
    if type(node) is not cst.Call:
        made = (source for source in definitions(node) if type(source) is cst.Call)
        return [callee for source in made for callee in _coroutines(source)]
    found = callees(node.func)
    for inner in (arg.value for arg in node.args if isinstance(value_of(arg.value), Coroutine)):
        parameter = parameter_for(inner)
        if parameter and guards_parameter(parameter, ANY_ERROR) is Verdict.NO:
            found = [*found, *_coroutines(inner)]
    return [callee._replace(arguments=(*callee.arguments, *node.args)) for callee in found]


def _is_held(start: Registration) -> bool:
    """Returns whether a task is stored. A future other than a task never reports, stored or not."""
    return not start.timer.unless or not isinstance(parent(start.call), cst.Expr | cst.Lambda)


def _works_of(
    start: Registration, callback: cst.BaseExpression | cst.FunctionDef, place: cst.CSTNode
) -> Iterator[Work]:
    if start.timer.coroutine == "object" and isinstance(callback, cst.BaseExpression):
        yield from (Work(callee, place, None, True, _is_held(start)) for callee in _coroutines(callback))
        return
    packed = start.packed.elements if isinstance(start.packed, cst.Tuple | cst.List) else ()
    for callee in work_of(callback):
        given = [arg.value for arg in (*callee.arguments, *start.forwarded)] or [
            item.value for item in packed
        ]
        starter = timer_of(callee.node)
        if given and (
            (starter and starter.coroutine == "object") or is_listed(callee.node, "coroutine-runners")
        ):
            yield from (Work(inner, given[0], starter, True) for inner in _coroutines(given[0]))
        elif not (given and is_listed(callee.node, "guards")):
            yield Work(callee, place, None, start.timer.coroutine != "dropped")


@memoised(())
def named_works(start: Registration) -> list[Work]:
    """Returns what a call names as its callback, without asking who calls a wrapper."""
    place = start.call.func if isinstance(start.callback, cst.FunctionDef) else start.callback
    return list(_works_of(start, start.callback, place))


@memoised(())
def callbacks_of(start: Registration) -> list[Work]:
    """Returns what a timer, thread or task runs. A wrapper's callbacks are taken from its callers."""
    found = []
    pending, seen = list(named_works(start)), set()
    for work in pending:
        parameter = work.callee.parameter
        given = list(passed_to(parameter, Where.REPORTED)) if parameter and parameter not in seen else []
        found += [] if given or parameter in seen else [work]
        seen.update([parameter] if given else [])
        for value in given:
            pending += _works_of(start, value, value if reportable(value) else work.place)
    return found


def with_tasks(works: list[Work]) -> list[Work]:
    """Returns some works, and the tasks and threads that the plain callbacks among them start and forget."""
    found = list(works)
    for work in works:
        function = work.callee.function
        if function and is_own(function) and not function.is_async:
            found += [task._replace(place=work.place) for task in _tasks_in(function.node.body, 1)]
    return found


def _tasks_in(block: cst.CSTNode, depth: int) -> Iterator[Work]:
    calls = calls_in(block)
    for call in calls:
        if start := registration(call):
            if start.timer.kind == "spawn" and named_works(start) and not is_watched(start):
                yield from (work._replace(spawn=start.timer) for work in named_works(start))
        elif isinstance(value_of(call), Coroutine):
            # A helper of the project's may make a task of it.
            for run in awaitable_runs(call):
                if run.start and run.via and not is_watched(run.start, run.via):
                    spawn = run.start.timer
                    yield from (Work(callee, call, spawn, True, True) for callee in _coroutines(call))
        elif depth and len(calls) == 1:
            helpers = (callee.function for callee in callees(call.func) if callee.function)
            yield from (
                work for helper in helpers if is_own(helper) for work in _tasks_in(helper.node.body, 0)
            )
