"""Coroutines that are not awaited, and `await` on what is none, where a host is on one side."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.additions import has_active_metaclass
from hostlint.analysis.hosts.callbacks import Callback, callback_contract, is_own_function
from hostlint.analysis.hosts.calls import overrides_behind
from hostlint.analysis.hosts.contracts import names_a_class
from hostlint.analysis.hosts.membership import class_behind, function_in, is_host, is_host_callee
from hostlint.analysis.hosts.results import gives_a_coroutine, gives_no_awaitable, is_plain_type
from hostlint.analysis.hosts.unannotated import Giver, handovers, invocations
from hostlint.flow import (
    awaitable_runs,
    destinations,
    is_listed,
    reads_of,
    registration,
)
from hostlint.resolve.annotations import alternatives, annotation_of, typing_name
from hostlint.resolve.bindings import home_of
from hostlint.resolve.calls import parameter_for
from hostlint.resolve.inference import value_of
from hostlint.resolve.reaching import reaching
from hostlint.resolve.scopes import Class, Function, enclosing_function
from hostlint.resolve.unions import possible_types
from hostlint.resolve.values import Method, Value
from hostlint.source.syntax import is_name, receiving_call, subscripts, targets
from hostlint.source.tree import parent

_VALUE_USERS = (
    cst.Subscript,
    cst.BinaryOperation,
    cst.UnaryOperation,
    cst.FormattedStringExpression,
    cst.WithItem,
)


class MismatchedCallback(NamedTuple):
    """A plain callback that the host awaits, or an `async` one that it only calls. `place` shows that."""

    callback: Callback
    function: Function
    place: cst.CSTNode


def _host_functions(callee: cst.BaseExpression) -> list[Value]:
    values = possible_types(callee)
    return values if any(map(is_host_callee, values)) else []


def awaited_in_vain(node: cst.Await) -> Function | Class | None:
    """Returns the host's function or class whose result is awaited here, if that cannot be done."""
    if type(node.expression) is not cst.Call:
        return None
    callee = node.expression.func
    cls = value_of(callee)
    if isinstance(cls, Class):
        return cls if is_host(cls) and names_a_class(callee) and gives_no_awaitable(cls) else None
    values = _host_functions(callee)
    is_plain = bool(values) and all(map(gives_no_awaitable, chain(values, overrides_behind(callee))))
    return function_in(values[0]) if is_plain else None


def not_awaited(call: cst.Call) -> tuple[Function, cst.CSTNode | None] | None:
    """Returns the host's `async` function that a call never runs, and where its result is used, if at all."""
    values = _host_functions(call.func) if type(parent(call)) is not cst.Await else []
    function = function_in(values[0]) if values and all(map(gives_a_coroutine, values)) else None
    if function is None or _may_run_at_once(call, values[0]):
        return None
    reads = _certain_reads(call)
    misuse = next(filter(None, map(_misuse, reads)), None)
    if misuse is None and not _is_dropped(call, reads):
        return None
    return (function, misuse) if all(map(gives_a_coroutine, overrides_behind(call.func))) else None


def _is_dropped(call: cst.Call, reads: Sequence[cst.BaseExpression]) -> bool:
    """Returns whether nothing reads a coroutine, or it is returned to callers that do not run it."""
    if type(parent(call)) is cst.Expr:
        return True
    stores, function = targets(call), enclosing_function(call)
    if len(stores) == 1 and _is_local(stores[0]) and not reads_of(stores[0]):
        return type(parent(call)) is not cst.NamedExpr
    if function is None or len(reads) != 1 or type(parent(reads[0])) is not cst.Return:
        return False
    results = [value.node for value in destinations(reads[0])]
    if not function.is_async:
        is_unused = not function.decorators and any(type(parent(result)) is cst.Expr for result in results)
        return is_unused and not awaitable_runs(reads[0]) and awaitable_runs(reads[0]).complete
    # Awaiting the `async def` only gives the inner coroutine, which takes a second `await`.
    returns = getattr(function.node, "returns", None)
    if returns and any(map(_names_an_awaitable, alternatives(returns.annotation))):
        return False
    awaits = (above for above in map(parent, results) if type(above) is cst.Await)
    return not any(run.kind != "handed on" for node in awaits for run in awaitable_runs(node))


def _may_run_at_once(call: cst.Call, callee: Value) -> bool:
    """Returns whether a host may have wrapped its coroutines, so that plain code can call them."""
    function = enclosing_function(call)
    cls = class_behind(callee.receiver) if isinstance(callee, Method) else None
    if function and function.is_async:
        return False
    return is_listed(call.func, "self-running-coroutines") or bool(cls and has_active_metaclass(cls))


def _is_local(target: cst.BaseExpression) -> bool:
    return type(target) is cst.Name and isinstance(home_of(target), Function)


def _certain_reads(call: cst.Call) -> list[cst.BaseExpression]:
    """Returns the expressions that can only be a call's result: the call, or the reads of its variable."""
    stores = targets(call)
    if len(stores) != 1 or not _is_local(stores[0]):
        return [call]
    reads = list(reads_of(stores[0]))
    if any(run.kind != "handed on" for run in awaitable_runs(call)):
        return []
    certain = [read for read in reads if type(read) is cst.Name and len(reaching(read)) == 1]
    return [call, *certain] if type(parent(call)) is cst.NamedExpr else [*certain]


def _misuse(read: cst.BaseExpression) -> cst.CSTNode | None:
    """Returns where a coroutine is used as its result would be: here, or in a function that is passed it."""
    call = receiving_call(read)
    if call is None:
        return read if _uses_the_result(read) else None
    parameter = parameter_for(read)
    annotation = parameter and annotation_of(parameter)
    if is_listed(call.func, "value-consumers") or (annotation and is_plain_type(annotation)):
        return read
    if parameter is None or any(run.kind != "handed on" for run in awaitable_runs(read)):
        return None
    reached = (value.node for value in destinations(read))
    return next(
        (node for node in reached if type(parent(node)) is cst.Attribute and _uses_the_result(node)), None
    )


def _uses_the_result(node: cst.CSTNode) -> bool:
    """Returns whether an expression is used as no coroutine can be."""
    above = parent(node)
    if type(above) is cst.Attribute:
        return above.attr.value not in ("send", "throw", "close") and not above.attr.value.startswith(
            ("__", "cr_")
        )
    if isinstance(above, cst.For | cst.CompFor):
        return above.iter is node
    if isinstance(above, cst.If | cst.While | cst.IfExp | cst.Assert):
        return above.test is node
    if type(above) is cst.Comparison:
        compared = above.comparisons[0]
        return not isinstance(compared.operator, cst.Is | cst.IsNot) or is_name(
            compared.comparator, "True", "False"
        )
    if type(above) is cst.BooleanOperation:
        return above.left is node or _uses_the_result(above)
    return isinstance(above, _VALUE_USERS) or any(
        isinstance(store, cst.Tuple | cst.List) for store in targets(node)
    )


def mismatched_callbacks(node: Giver) -> Iterator[MismatchedCallback]:
    """Yields the callbacks that are plain where their host awaits them, or `async` where it does not."""
    for handover in handovers(node):
        found = callback_contract(handover.callback, node) if is_own_function(handover.callback) else None
        function = found[0].function if found else None
        if function is None:
            continue
        is_async = gives_a_coroutine(function)
        if not is_async and not gives_no_awaitable(function):
            continue
        calls, wrong = invocations(handover), cst.Expr if is_async else cst.Await
        if all(type(parent(call.node)) is wrong and not registration(call.node) for call in calls):
            is_declared = not is_async and _wants_an_awaitable(handover.start)
            first = next(iter(calls), None)
            if is_declared or (first and calls.complete):
                yield MismatchedCallback(handover.callback, function, first.node if first else handover.start)


def _wants_an_awaitable(parameter: cst.CSTNode) -> bool:
    """Returns whether a parameter is declared as a callable whose result is awaited."""
    annotation = annotation_of(parameter)
    options = (
        [option for option in alternatives(annotation) if not is_name(option, "None")] if annotation else []
    )
    callables = [
        option for option in options if type(option) is cst.Subscript and typing_name(option) == "Callable"
    ]
    results = [result for option in callables for result in alternatives(subscripts(option)[-1])]
    is_awaitable = all(map(_names_an_awaitable, results))
    return bool(results) and len(callables) == len(options) and is_awaitable


def _names_an_awaitable(annotation: cst.BaseExpression) -> bool:
    return typing_name(annotation) in ("Awaitable", "Coroutine")
