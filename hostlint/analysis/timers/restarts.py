"""What a program has arranged for the end of background work: a restart, or an owner that stops it."""

from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.timers.confidence import Doubt
from hostlint.analysis.timers.loops import is_repeating
from hostlint.analysis.timers.runners import CALLERS, Runner
from hostlint.flow import (
    Registration,
    callees,
    calls_in,
    destinations,
    is_listed,
    is_spelt,
    method_called_on,
    runs,
    uses,
    work_of,
)
from hostlint.resolve.references import resolved_references
from hostlint.semantic import Function, class_of, enclosing_function, function_of, project
from hostlint.source.syntax import LOOPS, call_of, last_name
from hostlint.source.tree import ancestors, enclosing, parent, precedes


def _starts(runner: Runner) -> list[cst.Call]:
    """Returns the calls that give the thread or task. Of a helper's, its caller's comes first."""
    if isinstance(runner.place, cst.ClassDef):
        return list(filter(None, map(call_of, resolved_references(class_of(runner.place)))))
    return [*runner.via[:1], runner.place] if type(runner.place) is cst.Call else []


def lifetime_doubts(runner: Runner) -> Iterator[Doubt]:
    """Yields the signs that work which a runner starts is started again, or is not meant to last."""
    if (
        runner.is_guess
        and type(runner.place) is cst.Call
        and not is_spelt(runner.place.func, "spawning-calls")
    ):
        yield "may be foreground"
    for start in _starts(runner):
        if _is_repeated(start, CALLERS) and not (runner.via and start is runner.place):
            yield "restarted"
        for handle in destinations(start):
            name, call = method_called_on(handle.node) or ("", None)
            if call and is_spelt(call.func, "liveness-tests") and _restarts(call, start):
                yield "restarted"
            if call and name in project().catalogue["ending-methods"] and _ends_own_work(call, start):
                yield "one request"


def is_traced(runner: Runner) -> bool:
    """Returns whether every use of the thread or task was found, and it is started in one way only."""
    starts = _starts(runner)
    is_complete = all(destinations(start).complete and _has_one_way(start, CALLERS) for start in starts)
    return not runner.is_guess and is_complete


def _has_one_way(node: cst.CSTNode, depth: int) -> bool:
    function = enclosing_function(node)
    found = list(runs(function)) if function and depth else []
    return len(found) <= 1 and all(_has_one_way(run.node, depth - 1) for run in found)


def _is_repeated(node: cst.CSTNode, depth: int) -> bool:
    """Returns whether a node runs each time round a loop that serves or reconnects."""
    if any(
        isinstance(above, LOOPS) and (type(above) is cst.While or is_repeating(above))
        for above, _ in ancestors(node)
    ):
        return True
    function = enclosing_function(node)
    if function is None or not depth:
        return False
    return any(run.kind == "called" and _is_repeated(run.node, depth - 1) for run in runs(function))


def _restarts(test: cst.Call, start: cst.Call) -> bool:
    """Returns whether a test such as `task.done()` is made in order to start the work again."""
    function, starter = enclosing_function(test), enclosing_function(start)
    if function is None or enclosing(test, cst.While):
        return function is not None
    if function is not starter:
        return any(
            callee.function is starter
            for call in calls_in(function.node.body)
            for callee in callees(call.func)
        )
    # In `start()`, it only keeps a second call from starting the work twice.
    is_start = function.name.lstrip("_").removeprefix("async_") in project().catalogue["starting-methods"]
    kinds = [run.kind for run in runs(function)]
    return precedes(test, start) and (not is_start or len(kinds) > 2 or "handed on" in kinds)


def _ends_own_work(ending: cst.Call, start: cst.Call) -> bool:
    """Returns whether the function that starts some work also ends it, well before the program ends."""
    owner = enclosing_function(start)
    return (
        owner is not None
        and enclosing_function(ending) is owner
        and precedes(start, ending)
        and not _lasts(owner, 1)
    )


def _lasts(function: Function, depth: int) -> bool:
    """Returns whether a function is a lifespan, or the program's main function."""
    if function.is_generator:
        return any(
            last_name(decorator).endswith("contextmanager") for decorator in function.decorators
        ) and not any(run.kind == "called" for run in runs(function))
    for run in runs(function):
        caller = enclosing_function(run.node)
        if (
            run.kind == "called"
            and type(run.node) is cst.Call
            and is_listed(run.node.func, "coroutine-runners")
        ):
            return True
        if run.kind == "called" and (caller is None or (depth and _lasts(caller, depth - 1))):
            return True
    return False


def has_restarting_hook(start: Registration) -> bool:
    """Returns whether a repeating timer has an error hook that starts it again, or ends the program."""
    starter = enclosing_function(start.call)
    for hook in _error_hooks(start):
        for call in calls_in(hook.node.body):
            named = [call.func, *(arg.value for arg in call.args)]
            if any(is_spelt(node, "deciding-calls") for node in named):
                return True
            if starter and any(callee.function is starter for node in named for callee in callees(node)):
                return True
    return False


def members_used(start: Registration) -> Iterator[cst.Attribute]:
    """Yields the members that are read off a timer, and off what its methods return."""
    callback = start.callback
    if isinstance(callback, cst.FunctionDef):
        pending: list[cst.CSTNode] = [*uses(function_of(callback))]
    else:
        pending = [value.node for value in destinations(start.call)]
    for node in pending:
        if type(member := parent(node)) is cst.Attribute and member.value is node:
            yield member
            call = call_of(member)
            pending += (
                [value.node for value in destinations(call) if value.node not in pending] if call else []
            )


def _error_hooks(start: Registration) -> Iterator[Function]:
    """Yields the functions under `@timer.error`, or given to `timer.start().addErrback`."""
    for member in members_used(start) if start.timer.error_hooks else ():
        if member.attr.value in start.timer.error_hooks:
            call, below = call_of(member), enclosing(member, cst.FunctionDef)
            hook = call.args[0].value if call and call.args else below
            yield from (callee.function for callee in (work_of(hook) if hook else ()) if callee.function)
