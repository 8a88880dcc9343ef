"""Fixes that put a guard around work which can raise.

After a failure, the steps that follow it are skipped, while releases, the pause and the re-arming still run.
Where that cannot be shown, there is no fix. Each function takes the nodes that can raise, as `failing`.
"""

from collections.abc import Sequence

import libcst as cst

from hostlint.analysis.edits import indent_step, indented, is_shadowed, logger_at, replace, splice
from hostlint.analysis.timers.fix_plan import Plan, steps_on
from hostlint.analysis.timers.fix_steps import assigned_in, is_pause, only_logs, place_of, places_in
from hostlint.analysis.timers.fix_watchers import (
    direct_calls,
    ends_itself_by_raising,
    is_error_awaited,
    is_success_assumed,
)
from hostlint.findings import Fix
from hostlint.semantic import Function, enclosing_function, module_of, names_of, span_of
from hostlint.source.syntax import is_name, one_line, statements
from hostlint.source.tree import contains, find, parent

_IN_THE_LOOP = "Catch and log errors inside the loop"


def guard_loop(loop: cst.While | cst.For, failing: Sequence[cst.CSTNode]) -> Fix | None:
    """Returns the fix that lets a loop go on after an error, at its usual pace."""
    lines = loop.body.body if isinstance(loop.body, cst.IndentedBlock) else []
    if not _holds_all(lines, failing) or is_error_awaited(loop):
        return None
    plan = Plan(lines, failing, header=loop.test if isinstance(loop, cst.While) else loop.iter)
    if not _can_go_on(plan):
        return None
    recovery = []
    if not plan.is_paced():
        pause = plan.spare_pause()
        if pause is None:
            return None
        recovery = [one_line(pause.value)]
    if _is_caught(plan, failing):
        return _without_exit(plan, failing, recovery, in_loop=True)
    function = enclosing_function(loop)
    return _guard(plan, failing, function.name if function else "a scheduled job", recovery, _IN_THE_LOOP)


def guard_callback(
    function: Function, failing: Sequence[cst.CSTNode], *, repeats: bool, by_result: bool = False
) -> Fix | None:
    """Returns the fix that guards a timer's callback.

    With `by_result`, the timer repeats while the callback returns a true value, so an error returns it too.
    """
    lines = _body(function)
    if not _holds_all(lines, failing) or is_error_awaited(lines[0]) or is_success_assumed(function):
        return None
    results = [result for result in function.returned if not is_name(result, "None", "False")]
    final = statements(function.node.body)[-1]
    is_final = (
        by_result and len(results) == 1 and contains(final, results[0]) and isinstance(final, cst.Return)
    )
    plan = Plan(lines, failing, kept=[final] if is_final else [])
    if _is_caught(plan, failing) or plan.leaves_something_held() or (repeats and not _can_go_on(plan)):
        return None
    recovery = []
    if by_result and not any(contains(line, final) for line in plan.tail if is_final):
        if plan.tail or len(set(map(one_line, results))) != 1 or not _is_constant(results[0], function):
            return None
        recovery = [f"return {one_line(results[0])}"]
    return _guard(plan, failing, function.name, recovery, "Catch and log errors in the callback")


def guard_chain(
    function: Function, failing: Sequence[cst.CSTNode], arms: Sequence[cst.Call], *, is_delayed: bool
) -> Fix | None:
    """Returns the fix that lets a callback reach the calls that arm its next run.

    Unless `is_delayed`, that run starts at once, and the callback itself must pause.
    """
    lines = _body(function)
    while lines and isinstance(last := lines[-1], cst.If) and _holds_all([last.body], [*failing, *arms]):
        lines = last.body.body if isinstance(last.body, cst.IndentedBlock) else []
    if not _holds_all(lines, failing) or is_error_awaited(lines[0]):
        return None
    # One direct call starts the chain. Any more may be there for the work itself.
    if len(direct_calls(function)) > 1 and is_success_assumed(function):
        return None
    plan = Plan(lines, failing, kept=arms)
    if not _can_go_on(plan) or not any(contains(line, arm) for line in plan.tail for arm in arms):
        return None
    if any(contains(line, arm) for line in plan.guarded for arm in arms) or not all(
        map(plan.is_steady, arms if is_delayed else [])
    ):
        return None
    has_pause = any(is_pause(call) for line in plan.guarded for call in find(line, cst.Call))
    if (has_pause or not is_delayed) and not plan.is_paced():
        return None
    if _is_caught(plan, failing):
        return _without_exit(plan, failing, [], in_loop=False)
    return _guard(plan, failing, function.name, [], "Catch and log errors, and arm the next run")


def _holds_all(lines: Sequence[cst.CSTNode], nodes: Sequence[cst.CSTNode]) -> bool:
    return bool(nodes) and all(any(contains(line, node) for line in lines) for node in nodes)


def _body(function: Function) -> Sequence[cst.CSTNode]:
    block = function.node.body
    return block.body if isinstance(block, cst.IndentedBlock) else []


def _can_go_on(plan: Plan) -> bool:
    return not (plan.leaves_something_held() or plan.stalls() or ends_itself_by_raising(plan.guarded))


def _is_constant(result: cst.BaseExpression, function: Function) -> bool:
    """Whether a result can be worked out without any step of the function."""
    return not find(result, cst.Call) and not places_in(result) & {
        place_of(target) for target in assigned_in(function.node.body)
    }


def _broad_handler(statement: cst.Try) -> cst.ExceptHandler | None:
    for handler in statement.handlers:
        kinds = handler.type.elements if isinstance(handler.type, cst.Tuple) else []
        names = {
            name
            for kind in (handler.type, *(kind.value for kind in kinds))
            if kind
            for name in names_of(kind)[:1]
        }
        if handler.type is None or names & {"Exception", "BaseException"}:
            return handler
    return None


def _is_caught(plan: Plan, failing: Sequence[cst.CSTNode]) -> bool:
    """Whether a broad handler gets one of the errors already, so that another would change nothing."""
    tries = (
        statement for line in plan.guarded for statement in find(line, cst.Try) if _broad_handler(statement)
    )
    return any(contains(statement.body, node) for statement in tries for node in failing)


def _without_exit(
    plan: Plan, failing: Sequence[cst.CSTNode], recovery: list[str], *, in_loop: bool
) -> Fix | None:
    """Takes the `break` or `return` out of a handler that logs the error and then ends the work."""
    statement = plan.guarded[0]
    if not isinstance(statement, cst.Try) or not _holds_all([statement.body], failing):
        return None
    handler = _broad_handler(statement)
    if handler is None or handler.type is None or names_of(handler.type) != ["Exception"]:
        return None
    *logging, leave = statements(handler.body)
    line = parent(leave)
    if not logging or not only_logs(handler.body) or not isinstance(leave, cst.Break | cst.Return):
        return None
    if not isinstance(line, cst.SimpleStatementLine) or len(line.body) > 1:
        return None
    if len(plan.guarded) > 1:
        # The steps after the `try` must still be skipped, and `continue` skips the tail with them.
        calls = [step.value for step in steps_on(plan.tail) if isinstance(step, cst.Expr)]
        if not in_loop or len(calls) < len(steps_on(plan.tail)):
            return None
        recovery = [*recovery, *map(one_line, calls), "continue"]
    module, (start, end) = module_of(leave), span_of(leave)
    source = module.source
    if recovery or source.text[end : source.line_end(end)].strip():  # a comment stays
        edit = replace(leave, f"\n{source.indent_at(start)}".join(recovery or ["pass"]))
    else:
        edit = splice(module, source.line_start(start) - 1, source.line_end(end), "")
    return Fix("Let the work go on after an error", False, (edit,))


def _guard(
    plan: Plan, failing: Sequence[cst.CSTNode], work: str, recovery: list[str], message: str
) -> Fix | None:
    """Wraps the guarded lines in a `try` or, if they are one already, gives that the handler it lacks."""
    first, last = plan.guarded[0], plan.guarded[-1]
    module = module_of(first)
    logger = logger_at(first)
    if logger is None or is_shadowed("Exception", first):
        return None
    source, start = module.source, span_of(first)[0]
    indent, step = source.indent_at(start), indent_step(first)
    body = [f'{logger[0]}.exception("{work} failed")', *recovery]
    handler = f"\n{indent}except Exception:" + "".join(f"\n{indent}{step}{line}" for line in body)
    if first is last and isinstance(first, cst.Try) and _holds_all([first.body], failing):
        end = source.line_end(span_of(first.handlers[-1] if first.handlers else first.body)[1] - 1)
        edit = splice(module, end, end, handler)
    else:
        start, end = source.line_start(start), source.line_end(span_of(last)[1] - 1)
        edit = splice(module, start, end, f"{indent}try:\n{indented(module, start, end, step)}{handler}")
    return Fix(message, False, (*logger[1], edit))
