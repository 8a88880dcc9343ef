"""Who learns of an error in a task, future or thread: code that waits for it, a done-callback, a hook."""

import libcst as cst

from hostlint.flow.callables import work_of
from hostlint.flow.exceptions import ANY_ERROR, Verdict
from hostlint.flow.forward import Destination, flow_from
from hostlint.flow.handlers import guards_parameter
from hostlint.flow.naming import is_listed, is_own, is_spelt
from hostlint.flow.scheduling import Registration, registration, timer_of
from hostlint.flow.summaries import calls_in
from hostlint.flow.variables import reads_of
from hostlint.resolve.calls import parameter_for
from hostlint.resolve.constants import constant_truth
from hostlint.resolve.context import memoised, project
from hostlint.resolve.names import names_of
from hostlint.resolve.references import mentions_anywhere, methods_named
from hostlint.resolve.scopes import enclosing_function
from hostlint.source.syntax import (
    argument,
    assigned,
    call_of,
    is_name,
    is_target,
    receiving_call,
    statement_of,
    targets,
)
from hostlint.source.tree import enclosing, executed, parent, precedes


def method_called_on(node: cst.CSTNode) -> tuple[str, cst.Call] | None:
    """Returns `cancel` and the call, for the `task` of `task.cancel()`."""
    above = parent(node)
    call = call_of(above) if type(above) is cst.Attribute and above.value is node else None
    return (above.attr.value, call) if call and type(above) is cst.Attribute else None


def keeps_errors(call: cst.Call) -> bool:
    """Returns whether a call such as `gather(..., return_exceptions=True)` gives errors as its results."""
    return bool(constant_truth(argument(call, None, "return_exceptions")))


def drops_errors(call: cst.Call) -> bool:
    """Returns whether errors become results, which are then thrown away."""
    return keeps_errors(call) and type(statement_of(call)) is cst.Expr


@memoised(False)
def ends_elsewhere(call: cst.Call) -> bool:
    """Returns whether a call makes a coroutine or Deferred whose error does not come out where it stands."""
    above = parent(call)
    outer = receiving_call(above if isinstance(above, cst.BaseComp) else call)
    if outer is None:
        return _has_errback(call)
    if start := registration(outer):
        return start.timer.coroutine == "object" or timer_of(start.callback) is not None
    parameter = parameter_for(call)
    if parameter is None:
        return keeps_errors(outer) or is_spelt(outer.func, "spawning-calls")
    is_started = any((inner := receiving_call(read)) and registration(inner) for read in reads_of(parameter))
    is_awaited = any(type(parent(read)) is cst.Await for read in reads_of(parameter))
    return is_started or (is_awaited and guards_parameter(parameter, ANY_ERROR) is Verdict.YES)


def _has_errback(call: cst.Call) -> bool:
    held = (read for target in targets(call) if type(target) is cst.Name for read in reads_of(target))
    for node in (call, *held):
        while chained := method_called_on(node):
            name, node = chained
            if name in project().catalogue["errbacks"]:
                return True
    return False


@memoised(True)
def is_watched(start: Registration, via: tuple[cst.Call, ...] = ()) -> bool:
    """Returns whether an error in the task or future that a call starts reaches code of the program.

    `via` are the calls that led to a helper which starts it. Its other callers get other tasks.
    """
    if start.timer.on_error in ("printed", "propagates"):
        return start.timer.on_error == "propagates"
    return any(map(_watches, flow_from(start.call, None, (), None, via)))


def _watches(task: Destination) -> bool:
    node = task.node
    waiter = receiving_call(node)
    if waiter and is_listed(waiter.func, "task-waiters"):
        return not drops_errors(waiter) and not _is_at_shutdown(waiter)
    if task.inside:
        return False
    if isinstance(parent(node), cst.Await | cst.Yield):
        return not _is_at_shutdown(node)
    name, call = method_called_on(node) or ("", None)
    if call and name in project().catalogue["done-callbacks"]:
        return any(_reads_outcome(arg.value) for arg in call.args[:1])
    return name in project().catalogue["outcome-readers"]


def _reads_outcome(callback: cst.BaseExpression) -> bool:
    """Returns whether a done-callback does more than take the task out of a container."""
    for callee in work_of(callback):
        function = callee.function
        called = (
            [call.func for call in calls_in(function.node.body)]
            if function and is_own(function)
            else [callee.node]
        )
        if not all(is_spelt(node, "container-removers") for node in called):
            return True
    return False


def _is_at_shutdown(wait: cst.CSTNode) -> bool:
    """Returns whether a task is waited for only once it was told to stop, perhaps days after it died."""
    function = enclosing_function(wait)
    earlier = [node for node in executed(function.node.body) if precedes(node, wait)] if function else []
    has_flag = False
    for node in reversed([node for node in earlier if not enclosing(node, cst.ExceptHandler)]):
        if type(node) is cst.Call:
            if (start := registration(node)) and start.timer.kind == "spawn":
                return False
            if is_spelt(node.func, "cancel-calls"):
                return True
        is_set = type(node) is cst.Attribute and node.attr.value == "set"
        has_flag = (
            has_flag or is_set or (type(node) is cst.Attribute and is_name(assigned(node), "True", "False"))
        )
    return has_flag


@memoised(False)
def has_hook(name: str) -> bool:
    """Returns whether the project, tests aside, sets a hook such as `sys.excepthook` or calls its setter.

    A hook that is only a word, such as `set_exception_handler`, may be on any object, or be overridden.
    """
    holder, _, word = name.rpartition(".")
    for node in mentions_anywhere(word):
        is_named = not holder or any(f".{full}".endswith(f".{name}") for full in names_of(node))
        if is_named and type(node) is cst.Attribute and (is_target(node) or call_of(node)):
            return True
    return not holder and bool(methods_named(word))
