"""What runs a function in the background, where no caller sees its errors."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.timers.guards import acts, is_broad
from hostlint.analysis.timers.loops import is_repeating
from hostlint.flow import (
    ANY_ERROR,
    Registration,
    Run,
    Verdict,
    catchers,
    decorated_parameters,
    decorator_handles,
    drops_errors,
    is_listed,
    is_watched,
    runs,
    runs_of_value,
)
from hostlint.semantic import Class, Function, enclosing_function, find_method, memoised, value_of
from hostlint.source.syntax import LOOPS
from hostlint.source.tree import ancestors, enclosing, parent

CALLERS = 3
"""How far up the callers of a function are followed."""


class Runner(NamedTuple):
    """`place` starts a thread or task, or hands a function on. `calls` lead from there to the function."""

    place: cst.CSTNode
    start: Registration | None = None
    """None for a thread's `run` method, and for a function that is only handed on."""
    calls: tuple[cst.CSTNode, ...] = ()
    via: tuple[cst.Call, ...] = ()
    """The calls by which the work was passed to the function that `place` is in."""

    @property
    def is_guess(self) -> bool:
        """Whether unread code is given the function, and is only likely to run it in the background."""
        return self.start is None and not isinstance(self.place, cst.ClassDef)


@memoised()
def runner_of(function: Function, depth: int = CALLERS) -> Runner | None:
    """Returns what runs a function, or a caller up to `depth` away, where nobody sees its errors."""
    return min(_runners(function, depth), key=lambda runner: runner.is_guess, default=None)


def _runners(function: Function, depth: int) -> Iterator[Runner]:
    pending: list[tuple[Function, tuple[cst.CSTNode, ...]]] = [(function, ())]
    seen = {function}
    for callee, calls in pending:
        found = [] if _is_supervised(callee) else list(runs(callee))
        is_called = any(run.kind == "called" for run in found)
        for run in found:
            if _is_background(run) and not (is_called and run.kind == "handed on"):
                yield Runner(run.node, run.start, calls, run.via)
            elif run.kind == "called" and not any(map(_is_looked_after, (*run.via, run.node))):
                caller = enclosing_function([*run.via, run.node][0])
                if _is_gathered_and_dropped(run.node):
                    yield Runner(run.node, None, calls)
                elif caller and caller not in seen and len(calls) < depth:
                    seen.add(caller)
                    pending.append((caller, (*run.via, run.node, *calls)))


def _is_background(run: Run) -> bool:
    if run.kind == "called":
        return False
    if run.kind == "handed on":
        call = run.node
        if type(call) is cst.Call and _has_own_run(call):
            return False
        if type(call) is not cst.Call or isinstance(parent(call), cst.Decorator | cst.Await | cst.WithItem):
            return False
        return not is_listed(call.func, "foreground-calls")
    start = run.start
    if start is None:
        return True

    return (
        start.timer.kind != "register"
        and not start.timer.repeats
        and not _has_own_run(start.call)
        and not is_watched(start, run.via)
    )


def _has_own_run(call: cst.Call) -> bool:
    """Returns whether a call makes a thread of a class that decides for itself how to run its target."""
    made = value_of(call.func)
    return isinstance(made, Class) and find_method(made, "run") is not None


def _is_gathered_and_dropped(wait: cst.CSTNode) -> bool:
    return isinstance(wait, cst.Await) and type(wait.expression) is cst.Call and drops_errors(wait.expression)


def _is_looked_after(call: cst.CSTNode) -> bool:
    """Returns whether a caller does something about an error, or is itself the loop that is to blame."""
    for catcher in catchers(call):
        if is_broad(catcher) and (acts(catcher) or enclosing(catcher, LOOPS)):
            return True
    return any(isinstance(above, LOOPS) and is_repeating(above) for above, _ in ancestors(call))


def _is_supervised(function: Function) -> bool:
    """Returns whether a decorator runs a function again after an error, or cannot be read."""
    for decorator in function.decorators:
        if decorator_handles(decorator, ANY_ERROR) is Verdict.UNKNOWN:
            return True
        inner = (run for parameter in decorated_parameters(decorator) for run in runs_of_value(parameter))
        if any(run.kind == "called" and _is_looked_after(run.node) for run in inner):
            return True
    return False
