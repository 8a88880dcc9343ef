"""Runs statements, keeping for each path what has been checked on it."""

from collections.abc import Callable, Sequence
from typing import Any

import libcst as cst

from hostlint.analysis.state.claims import ANNOTATED
from hostlint.analysis.state.conditions import key_of, matched
from hostlint.analysis.state.containers import as_number, bind, drop_key, items_of
from hostlint.analysis.state.facts import EVERY
from hostlint.analysis.state.frames import Frame
from hostlint.analysis.state.functions import leave
from hostlint.analysis.state.shapes import is_detailed, shape_of
from hostlint.analysis.state.values import FALSE, UNREACHED, Pack, Raw, State, Value, joined, raws
from hostlint.flow import caught_classes, is_dead_end, is_own, stores_of
from hostlint.semantic import annotation_of, callee_of, project
from hostlint.source.syntax import dotted, is_name, statements, subscripts
from hostlint.source.tree import children


def _never_returns(statement: cst.CSTNode) -> bool:
    """Returns whether a statement is a call that raises or exits. An unread callee goes by its name."""
    call = statement.value if type(statement) is cst.Expr else None
    if type(call) is not cst.Call:
        return False
    callee = callee_of(call)
    is_unread = callee is None or not is_own(callee)
    return is_dead_end(statement) or (
        is_unread and (dotted(call.func) or "") in project().catalogue["exit-names"]
    )


def _after(frame: Frame, state: State, block: cst.CSTNode | None) -> State:
    frame.state = state
    frame.review_claims()
    if block is not None:
        frame.run(block.body if isinstance(block, cst.Else | cst.Finally) else block)
    return frame.state


def _branch(frame: Frame, state: State, block: cst.CSTNode | None) -> State:
    """As `_after`, for a block that may be a way out, such as one that ends in `sys.exit()`."""
    end = _after(frame, state, block)
    last = statements(block.body if type(block) is cst.Else else block)[-1] if block else None
    return UNREACHED if last and end.names and _never_returns(last) else end


def _assign(frame: Frame, node: cst.Assign | cst.AnnAssign) -> None:
    if node.value is None:
        return
    value = frame.evaluate(node.value)
    for target in [part.target for part in node.targets] if isinstance(node, cst.Assign) else [node.target]:
        if raws(value) and (annotation := _declared(target, value)):
            frame.open_claim(node.value, value, annotation, ANNOTATED)
        bind(frame, target, value)


def _declared(target: cst.BaseExpression, value: Value | None) -> cst.BaseExpression | None:
    """The annotation on a target or, for a whole document, on another binding of the same variable."""
    is_whole = isinstance(value, Raw) and not value.path and isinstance(target, cst.Name | cst.Attribute)
    others = [store for store in (stores_of(target) if is_whole else ()) if not isinstance(store, cst.Param)]
    stated = (found for found in map(annotation_of, others) if found and is_detailed(shape_of(found)))
    return annotation_of(target) or next(stated, None)


def _augment(frame: Frame, node: cst.AugAssign) -> None:
    for value in (frame.evaluate(node.target), frame.evaluate(node.value)):
        if isinstance(value, Raw) and isinstance(node.operator, cst.AddAssign | cst.SubtractAssign):
            as_number(frame, node, value, "arithmetic")
    bind(frame, node.target, None)


def _delete(frame: Frame, node: cst.Del) -> None:
    if type(node.target) is cst.Subscript:
        holder = frame.evaluate(node.target.value)
        for index in subscripts(node.target):
            if isinstance(holder, Raw):
                drop_key(frame, holder, key_of(frame.operand(index)))


def _return(frame: Frame, node: cst.Return) -> None:
    leave(frame, node.value or node, frame.evaluate(node.value) if node.value else FALSE)


def _raise(frame: Frame, node: cst.Raise) -> None:
    if frame.state.facts or frame.start:
        for child in children(node):
            frame.evaluate(child)
    frame.state = UNREACHED


def _assert(frame: Frame, node: cst.Assert) -> None:
    frame.state = frame.test(node.test)[0]


def _jump(frame: Frame, node: cst.Break | cst.Continue) -> None:
    if frame.loops:
        frame.loops[-1][type(node) is cst.Continue].append(frame.state)
    frame.state = UNREACHED


def _if(frame: Frame, node: cst.If) -> None:
    if_true, if_false = frame.test(node.test)
    frame.state = joined([_branch(frame, if_true, node.body), _branch(frame, if_false, node.orelse)])


def _round(frame: Frame, body: cst.CSTNode, breaks: list[State]) -> State:
    """Runs a loop's body once, and returns the state in which the next round starts."""
    continues: list[State] = []
    frame.loops.append((breaks, continues))
    frame.run(body)
    frame.loops.pop()
    return joined([frame.state, *continues])


def _for(frame: Frame, node: cst.For) -> None:
    """A loop is taken to run: what it checks of each item holds for all of them, were there none."""
    breaks: list[State] = []
    iterable = frame.operand(node.iter)
    for item in items_of(frame, iterable, unroll=not frame.start):
        before = frame.state
        bind(frame, node.target, item)
        after = _round(frame, node.body, breaks)
        frame.state = after if after.is_reached else before
    frame.state = joined([_after(frame, frame.state, node.orelse), *breaks])


def _while(frame: Frame, node: cst.While) -> None:
    breaks: list[State] = []
    frame.state, if_false = frame.test(node.test)
    again = _round(frame, node.body, breaks)
    done = UNREACHED if is_name(node.test, "True") else joined([if_false, again])
    frame.state = joined([_after(frame, done, node.orelse), *breaks])


def _try(frame: Frame, node: cst.Try | cst.TryStar) -> None:
    """A handler starts from the state before the `try`: nothing in the body is known to have happened."""
    before = frame.state
    ends = [_after(frame, _after(frame, before, node.body), node.orelse)]
    handlers: Sequence[cst.ExceptHandler | cst.ExceptStarHandler] = node.handlers
    ends += [_branch(frame, before, handler.body) for handler in handlers]
    frame.state = joined(ends)
    if frame.state.is_reached:
        _after(frame, frame.state, node.finalbody)


def _with(frame: Frame, node: cst.With) -> None:
    before = frame.state
    for item in node.items:
        value = frame.evaluate(item.item)
        if item.asname:
            bind(frame, item.asname.name, value.parts.get(EVERY) if isinstance(value, Pack) else None)
    frame.run(node.body)
    if not frame.state.is_reached and any(map(caught_classes, node.items)):
        frame.state = before


def _match(frame: Frame, node: cst.Match) -> None:
    subject = frame.evaluate(node.subject)
    ends = []
    for case in node.cases:
        if_true, if_false = frame.split(
            matched(frame, case.pattern, subject) if isinstance(subject, Raw) else None
        )
        if case.guard:
            frame.state = if_true
            if_true, failed = frame.test(case.guard)
            if_false = joined([if_false, failed])
        ends.append(_branch(frame, if_true, case.body))
        frame.state = if_false
    frame.state = joined([*ends, frame.state])


def _expression(frame: Frame, node: cst.Expr) -> None:
    frame.evaluate(node.value)


STATEMENTS: dict[type, Callable[[Frame, Any], None]] = {
    cst.Expr: _expression,
    cst.Assign: _assign,
    cst.AnnAssign: _assign,
    cst.AugAssign: _augment,
    cst.Del: _delete,
    cst.Return: _return,
    cst.Raise: _raise,
    cst.Assert: _assert,
    cst.Break: _jump,
    cst.Continue: _jump,
    cst.If: _if,
    cst.For: _for,
    cst.While: _while,
    cst.Try: _try,
    cst.TryStar: _try,
    cst.With: _with,
    cst.Match: _match,
}
