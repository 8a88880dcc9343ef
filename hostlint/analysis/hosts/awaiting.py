"""Coroutines that are not awaited, and `await` on what is none, where a host is on one side."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.additions import has_active_metaclass
from hostlint.analysis.hosts.callbacks import Callback, callback_contract, is_own_function
from hostlint.analysis.hosts.calls import overrides_behind
from hostlint.analysis.hosts.contracts import contract_of
from hostlint.analysis.hosts.decorators import wrappers_of
from hostlint.analysis.hosts.membership import class_behind, function_in, is_host_callee
from hostlint.analysis.hosts.timer_arguments import has_none_of
from hostlint.analysis.hosts.unannotated import Giver, handovers, invocations
from hostlint.flow import (
    awaitable_runs,
    destinations,
    has_body,
    is_abstract,
    is_listed,
    never_returns,
    reads_of,
    registration,
)
from hostlint.flow.backward import operands
from hostlint.resolve.annotations import alternatives, annotation_of, instance_of, typing_name, unquoted
from hostlint.resolve.bindings import home_of
from hostlint.resolve.classes import decorator_names, is_protocol, self_class, variants
from hostlint.resolve.context import memoised
from hostlint.resolve.inference import value_of
from hostlint.resolve.members import member
from hostlint.resolve.reaching import reaching
from hostlint.resolve.scopes import Class, Function, enclosing_function
from hostlint.resolve.unions import possible_types
from hostlint.resolve.values import NONE, External, Instance, Method, Value
from hostlint.source.syntax import is_name, subscripts, targets
from hostlint.source.tree import parent

_PLAIN_TYPES = {"str", "bytes", "int", "float", "bool", "list", "dict", "set", "frozenset", "tuple"}
_PLAIN_EXPRESSIONS = (cst.Comparison, cst.GeneratorExp, cst.Lambda)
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


def _keeps_kind(function: Function) -> bool:
    """Returns whether a function's decorators leave it as `async`, or as plain, as it is written."""
    if any(name.endswith("contextmanager") for name in decorator_names(function)):
        return False
    layers = [wrappers_of(decorator) for decorator in function.decorators]
    return all(
        wrappers is not None and all(wrapper.is_async == function.is_async for wrapper in wrappers)
        for wrappers in layers
    )


def gives_a_coroutine(value: Value | None) -> bool:
    """Returns whether calling a function or method always makes a coroutine."""
    function = function_in(value)
    if function is None or not function.is_async or contract_of(value) is None:
        return False
    every = variants(function)
    return all(variant.is_async and _keeps_kind(variant) and not _iterates(variant) for variant in every)


def _iterates(function: Function) -> bool:
    """Returns whether an `async def` is a generator, or is declared in place of one."""
    returns = getattr(function.node, "returns", None)
    kind = typing_name(unquoted(returns.annotation)) if returns else ""
    return function.is_generator or kind in ("AsyncIterator", "AsyncGenerator", "AsyncIterable")


@memoised(False)
def gives_no_awaitable(value: Value | None) -> bool:
    """Returns whether the result of calling a function or method can never be awaited."""
    function = function_in(value)
    if function is None or function.module.is_synthetic or contract_of(value) is None:
        return False
    receiver = value.receiver if isinstance(value, Method) else None
    return all(_keeps_kind(variant) and _returns_plain(variant, receiver) for variant in variants(function))


def _returns_plain(function: Function, receiver: Value | None) -> bool:
    if function.is_async or function.is_generator:
        return function.is_generator and not function.decorators
    returns = getattr(function.node, "returns", None)
    results = [_is_plain(result, receiver) for result in function.returned]
    if returns is None:
        is_placeholder = not has_body(function) or is_abstract(function) and not function.module.is_own
        return all(results) and not is_placeholder and not never_returns(function)
    stated = (
        NONE if is_name(option, "None") else instance_of(option)
        for option in alternatives(returns.annotation)
    )
    return all(map(_is_plain_value, stated)) and False not in results


def _is_plain(result: cst.BaseExpression, receiver: Value | None) -> bool | None:
    """Returns True if a result cannot be awaited, False if it may well be, and None if nothing is known."""
    if type(result) is not cst.Await and (parts := operands(result)):
        found = [_is_plain(part, receiver) for part in parts]
        return False if False in found else None if None in found else True
    if isinstance(result, _PLAIN_EXPRESSIONS):
        return True
    callee = result.func if type(result) is cst.Call else None
    if type(callee) is cst.Attribute and receiver and self_class(callee.value):
        method = member(receiver, callee.attr.value)
        return function_in(method) is not None and gives_no_awaitable(method)
    if callee and function_in(value_of(callee)) and gives_no_awaitable(value_of(callee)):
        return True
    value = value_of(result)
    return (
        None if value is None or isinstance(value, External) and "." in value.name else _is_plain_value(value)
    )


def _is_plain_value(value: Value | None) -> bool:
    if isinstance(value, External):
        return value == NONE or value.name.removesuffix("()") in _PLAIN_TYPES
    if isinstance(value, Instance):
        return has_none_of(value, "__await__") and not is_protocol(value.cls)
    return isinstance(value, Class | Function | Method)


def _host_functions(callee: cst.BaseExpression) -> list[Value]:
    values = possible_types(callee)
    return values if any(map(is_host_callee, values)) else []


def awaited_in_vain(node: cst.Await) -> Function | None:
    """Returns the host's function whose result is awaited here, if that cannot be done."""
    call = node.expression
    values = _host_functions(call.func) if type(call) is cst.Call else []
    if type(call) is not cst.Call or not values or not all(map(gives_no_awaitable, values)):
        return None
    return function_in(values[0]) if all(map(gives_no_awaitable, overrides_behind(call.func))) else None


def not_awaited(call: cst.Call) -> tuple[Function, cst.CSTNode | None] | None:
    """Returns the host's `async` function that a call never runs, and where its result is used, if at all."""
    values = _host_functions(call.func) if type(parent(call)) is not cst.Await else []
    function = function_in(values[0]) if values and all(map(gives_a_coroutine, values)) else None
    if function is None or _may_run_at_once(call, values[0]):
        return None
    reads = _variable_reads(call)
    misuse = next(filter(_uses_the_result, [call] if reads is None else reads), None)
    is_dropped = type(parent(call)) is cst.Expr or reads == [] or _is_dropped_by_callers(reads or [call])
    if not (misuse or is_dropped) or not all(map(gives_a_coroutine, overrides_behind(call.func))):
        return None
    return function, misuse


def _is_dropped_by_callers(reads: Sequence[cst.BaseExpression]) -> bool:
    """Returns whether a plain function returns a coroutine that a caller drops, and that nobody runs."""
    function = enclosing_function(reads[0])
    if function is None or function.is_async or function.decorators or type(function.node) is cst.Lambda:
        return False
    if len(reads) > 1 or type(parent(reads[0])) is not cst.Return:
        return False
    is_dropped = any(type(parent(value.node)) is cst.Expr for value in destinations(reads[0]))
    return is_dropped and not awaitable_runs(reads[0]) and awaitable_runs(reads[0]).complete


def _may_run_at_once(call: cst.Call, callee: Value) -> bool:
    """Returns whether a host may have wrapped its coroutines, so that plain code can call them."""
    function = enclosing_function(call)
    cls = class_behind(callee.receiver) if isinstance(callee, Method) else None
    if function and function.is_async:
        return False
    return is_listed(call.func, "self-running-coroutines") or bool(cls and has_active_metaclass(cls))


def _variable_reads(call: cst.Call) -> list[cst.BaseExpression] | None:
    """Returns the reads that can only get a call's result, if that goes to one local variable."""
    stores = targets(call)
    if len(stores) != 1 or type(stores[0]) is not cst.Name or not isinstance(home_of(stores[0]), Function):
        return None
    reads = list(reads_of(stores[0]))
    certain = [read for read in reads if type(read) is cst.Name and len(reaching(read)) == 1]
    is_probed = len(certain) < len(reads) or any(type(parent(read)) in (cst.Await, cst.Arg) for read in reads)
    return None if is_probed or type(parent(call)) is cst.NamedExpr else reads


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
        return not isinstance(above.comparisons[0].operator, cst.Is | cst.IsNot)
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
    is_awaitable = all(typing_name(result) in ("Awaitable", "Coroutine") for result in results)
    return bool(results) and len(callables) == len(options) and is_awaitable
