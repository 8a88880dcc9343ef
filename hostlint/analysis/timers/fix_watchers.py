"""Whether other code counts on an error that a new guard would swallow."""

from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.timers.fix_steps import called_in, helpers_run_by, only_logs
from hostlint.semantic import (
    Class,
    Function,
    calls_to,
    enclosing_function,
    function_behind,
    names_of,
    project,
    value_of,
)
from hostlint.source.syntax import LOOPS, SEQUENCES, TRIES, statement_of, statements
from hostlint.source.tree import ancestors, descendants, enclosing, find, parent, precedes


def escapes_guard(exception: cst.BaseExpression | None) -> bool:
    """Returns whether `except Exception` lets through all that an expression raises or names."""
    if isinstance(exception, SEQUENCES):
        return all(escapes_guard(element.value) for element in exception.elements)
    if isinstance(exception, cst.Call):
        exception = exception.func
    return exception is not None and project().catalogue["exit-exceptions"].has_any(names_of(exception))


def ends_itself_by_raising(steps: list[cst.CSTNode]) -> bool:
    """Returns whether the steps may raise in order to stop the work, rather than because it failed."""
    for step in steps:
        if find(step, cst.Assert) or any(_is_swallowed(raised) for raised in find(step, cst.Raise)):
            return True
        if any(
            names_of(call.func) in (["next"], ["anext"]) and len(call.args) == 1
            for call in find(step, cst.Call)
        ):
            return True
    raises = (raised for helper in helpers_run_by(steps) for raised in find(helper.node.body, cst.Raise))
    return any(_is_swallowed(raised) and _is_signal(raised) for raised in raises)


def _is_swallowed(raised: cst.Raise) -> bool:
    handler = enclosing(raised, cst.ExceptHandler)
    return not escapes_guard(raised.exc or (handler.type if handler else None))


def _is_signal(raised: cst.Raise) -> bool:
    """A class of the project's is taken for a signal, unless it is named as an error and has a message."""
    made = raised.exc
    kind = made.func if isinstance(made, cst.Call) else made
    if kind is None:
        return False
    if {"StopIteration", "StopAsyncIteration"} & set(names_of(kind)):
        return True
    value = value_of(kind)
    if not isinstance(value, Class) or not value.module.is_own:
        return False
    return not (isinstance(made, cst.Call) and made.args and value.name.endswith(("Error", "Exception")))


def is_error_awaited(node: cst.CSTNode) -> bool:
    """Returns whether code around a node, in its function or in a caller, reacts to an error there.

    That is a handler or a `finally` that does more than log, a context manager, or a loop that starts anew.
    """
    pending, seen = [node], set()
    while pending:
        place = pending.pop()
        if _reacts_around(place):
            return True
        function = enclosing_function(place)
        if function is not None and function not in seen:
            seen.add(function)
            if _has_reacting_decorator(function):
                return True
            pending += direct_calls(function)
    return False


def _reacts_around(node: cst.CSTNode) -> bool:
    for above, child in ancestors(node):
        if isinstance(above, cst.With) and child is above.body:
            return True
        if not isinstance(above, TRIES):
            continue
        if above.finalbody and child is not above.finalbody and not only_logs(above.finalbody.body):
            return True
        handlers = above.handlers if child is above.body else ()
        for handler in handlers:
            if escapes_guard(handler.type):
                continue
            is_broad = handler.type is None or names_of(handler.type) in (["Exception"], ["BaseException"])
            if not is_broad or not only_logs(handler.body) or enclosing(above, LOOPS):
                return True
            if not all(map(only_logs, _statements_after(above))):
                return True
    return False


def _has_reacting_decorator(function: Function) -> bool:
    for decorator in function.decorators:
        behind = function_behind(value_of(decorator.func if isinstance(decorator, cst.Call) else decorator))
        is_own = behind is not None and behind[0].module.is_own
        if (
            behind
            and is_own
            and any(isinstance(node, (*TRIES, cst.With)) for node in descendants(behind[0].node))
        ):
            return True
    return False


def direct_calls(function: Function) -> list[cst.Call]:
    """Returns the calls out of which the function's errors come. A coroutine must be awaited for that."""
    calls = calls_to(function)
    if not function.is_async:
        return calls
    return [call for call in calls if isinstance(parent(call), cst.Await) or _is_run_to_its_end(call)]


def _is_run_to_its_end(coroutine: cst.Call) -> bool:
    """Whether it is given to a call such as `await gather(...)` or `asyncio.run(...)`."""
    outer = enclosing(coroutine, cst.Call)
    if outer is None:
        return False
    return isinstance(parent(outer), cst.Await) or project().catalogue["foreground-calls"].has_any(
        names_of(outer.func)
    )


def is_success_assumed(function: Function, seen: tuple[Function, ...] = ()) -> bool:
    """Returns whether a caller uses the function's result, or goes on to steps that a failure prevents."""
    for call in direct_calls(function):
        caller = enclosing_function(call)
        if caller is function or caller in seen or (caller and isinstance(caller.node, cst.Lambda)):
            continue
        statement = statement_of(call)
        if caller is None or not isinstance(statement, cst.Expr) or called_in(statement) is not call:
            return True
        if not all(map(only_logs, _statements_after(statement))) or is_success_assumed(
            caller, (*seen, function)
        ):
            return True
    return False


def _statements_after(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """The statements that follow a node in the blocks around it."""
    for above, _ in ancestors(node):
        if isinstance(above, cst.IndentedBlock | cst.SimpleStatementSuite):
            yield from (statement for statement in statements(above) if precedes(node, statement))
