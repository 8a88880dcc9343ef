"""Whether anyone looks at the outcome of a task or future."""

import libcst as cst

from hostlint.flow.scheduling import Registration, registration
from hostlint.resolve.calls import parameter_for, references, uses_of
from hostlint.resolve.classes import attribute_uses, self_class
from hostlint.resolve.context import memoised
from hostlint.resolve.pieces import piece_of
from hostlint.resolve.scopes import enclosing_function
from hostlint.source.syntax import (
    SEQUENCES,
    argument,
    assigned,
    call_of,
    is_name,
    last_name,
    receiving_call,
    statement_of,
    targets,
)
from hostlint.source.tree import enclosing, executed, parent, precedes

_WAITERS = ("gather", "wait", "wait_for", "shield", "as_completed", "run_until_complete", "wrap_future")
_READERS = ("result", "exception", "get", "link_exception")
_KEEPERS = ("add", "append")


def is_unwatched(spawn: Registration) -> bool:
    """Whether an error in the thread or task that this call starts reaches no code of the program."""
    timer = spawn.timer
    if timer.on_error == "propagates":
        return False
    return timer.on_error == "printed" or not is_watched(spawn.call)


def spawned_by(call: cst.Call, work: cst.CSTNode) -> Registration | None:
    """The unwatched task that a helper of the project, called here, makes of the coroutine `work`."""
    parameter = parameter_for(work)
    for use in uses_of(parameter) if parameter else ():
        start = registration(inner) if (inner := receiving_call(use)) else None
        if start and start.timer.coroutine == "object" and start.timer.on_error != "propagates":
            return None if is_watched(start.call, False) or is_watched(call) else start
    return None


@memoised(())
def is_held(spawn: Registration) -> bool:
    """Whether the task is stored, which puts off asyncio's own report. Other futures never report."""
    is_task = last_name(spawn.call.func) in ("create_task", "ensure_future", "Task")
    return not is_task or bool(targets(spawn.call)) or receiving_call(spawn.call) is not None


@memoised(False)
def is_watched(node: cst.CSTNode, by_callers: bool = True) -> bool:
    """`node` stands for a task, or for a collection that holds it."""
    above = parent(node)
    if isinstance(above, cst.Await | cst.Yield):
        return not _is_shutdown(node)
    if type(above) is cst.Return:
        function = enclosing_function(node) if by_callers else None
        named = (references(function, "", True) or references(function)) if function else []
        return any((call := call_of(one)) is not None and is_watched(call) for one in named)
    if type(above) is cst.Attribute and (call := call_of(above)):
        if above.attr.value == "add_done_callback":
            return not all(map(_only_tidies, (arg.value for arg in call.args)))
        is_read = above.attr.value in _READERS and not (above.attr.value == "get" and argument(call, 0))
        return is_read or (above.attr.value == "values" and is_watched(call))
    if call := receiving_call(node):
        return _is_watched_as_argument(node, call)
    if isinstance(above, cst.For | cst.CompFor) and above.iter is node:
        return _holder_is_watched(above.target)
    if isinstance(above, (cst.Element, cst.StarredElement, cst.DictElement)):
        return (holder := parent(above)) is not None and is_watched(holder)
    if isinstance(above, (cst.BaseComp, cst.IfExp, cst.Subscript, *SEQUENCES)):
        return is_watched(above)
    return any(_holder_is_watched(target, by_callers) for target in targets(node))


def _is_watched_as_argument(node: cst.CSTNode, call: cst.Call) -> bool:
    name = last_name(call.func)
    if name in _WAITERS:
        return not _is_shutdown(call) and not keeps_errors(call)
    if name in _KEEPERS and type(call.func) is cst.Attribute:
        return _holder_is_watched(call.func.value)
    if name in ("list", "set", "tuple"):
        return is_watched(call)
    parameter = parameter_for(node)
    return parameter is not None and any(map(is_watched, uses_of(parameter)))


@memoised(False)
def _holder_is_watched(holder: cst.BaseExpression, by_callers: bool = True) -> bool:
    if type(holder) is cst.Subscript:
        return _holder_is_watched(holder.value, False)
    if type(holder) is cst.Name:
        return any(is_watched(use, by_callers) for use in uses_of(holder))
    cls = self_class(holder.value) if type(holder) is cst.Attribute else None
    return cls is not None and any(map(is_watched, attribute_uses(cls, last_name(holder))))


def has_errback(call: cst.Call) -> bool:
    """Whether the call makes a Twisted Deferred whose failure is handled."""
    if "addErrback" not in piece_of(call).names:
        return False
    held = [use for target in targets(call) if type(target) is cst.Name for use in uses_of(target)]
    for node in (call, *held):
        while type(method := parent(node)) is cst.Attribute and (chained := call_of(method)):
            if method.attr.value == "addErrback":
                return True
            node = chained
    return False


def returns_errors(call: cst.Call) -> bool:
    """`gather(..., return_exceptions=True)`."""
    return is_name(argument(call, None, "return_exceptions"), "True")


def keeps_errors(call: cst.Call) -> bool:
    """Whether errors become results, which are then thrown away."""
    return returns_errors(call) and type(statement_of(call)) is cst.Expr


def _only_tidies(callback: cst.BaseExpression) -> bool:
    return last_name(
        callback.body.func if type(callback) is cst.Lambda and type(callback.body) is cst.Call else callback
    ) in ("discard", "remove", "pop")


def _is_shutdown(wait: cst.CSTNode) -> bool:
    """Whether the task is waited for only after it was told to stop, which may be days after it died."""
    function = enclosing_function(wait)
    before = [one for one in executed(function.node.body) if precedes(one, wait)] if function else []
    has_flag = False
    for node in reversed([one for one in before if not enclosing(one, cst.ExceptHandler)]):
        if type(node) is cst.Call and (start := registration(node)) and start.timer.kind == "spawn":
            return False
        if type(node) is cst.Call and last_name(node.func) == "cancel":
            return True
        is_set = type(node) is cst.Call and last_name(node.func) == "set"
        has_flag = (
            has_flag or is_set or (type(node) is cst.Attribute and is_name(assigned(node), "True", "False"))
        )
    return has_flag
