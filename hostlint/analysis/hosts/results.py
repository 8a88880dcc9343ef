"""Whether what a function returns is a coroutine, or can never be awaited."""

import libcst as cst

from hostlint.analysis.hosts.contracts import contract_of, metaclasses
from hostlint.analysis.hosts.decorators import wrappers_of
from hostlint.analysis.hosts.members import declares
from hostlint.analysis.hosts.membership import function_in
from hostlint.flow import (
    has_body,
    is_abstract,
    never_returns,
)
from hostlint.flow.backward import operands
from hostlint.resolve.annotations import alternatives, instance_of, typing_name, unquoted
from hostlint.resolve.classes import decorator_names, find_member, is_protocol, self_class, variants
from hostlint.resolve.context import memoised
from hostlint.resolve.inference import value_of
from hostlint.resolve.members import member
from hostlint.resolve.scopes import Class, Function
from hostlint.resolve.values import NONE, External, Instance, Method, Value
from hostlint.source.syntax import is_name

_PLAIN_TYPES = {"str", "bytes", "int", "float", "bool", "list", "dict", "set", "frozenset", "tuple"}
_PLAIN_EXPRESSIONS = (cst.Comparison, cst.GeneratorExp, cst.Lambda)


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
    """Returns whether the result of calling a function, method or class can never be awaited."""
    if isinstance(value, Class):
        is_plain = not find_member(value, "__new__") and not metaclasses(value) and not value.node.decorators
        return is_plain and _is_plain_value(Instance(value))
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
        # One plain result speaks for those that are not known, unless a call makes them.
        unknown = (node for node, found in zip(function.returned, results, strict=True) if found is None)
        is_plain = False not in results and (True in results or not results)
        is_plain = is_plain and cst.Call not in map(type, unknown)
        return is_plain and not is_placeholder and not never_returns(function)
    return is_plain_type(returns.annotation) and False not in results


def is_plain_type(annotation: cst.BaseExpression) -> bool:
    """Returns whether nothing that has a type can be awaited."""
    options = alternatives(annotation)
    return all(is_name(option, "None") or _is_plain_value(instance_of(option)) for option in options)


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
        return not declares(value.cls, "__await__") and not is_protocol(value.cls)
    return isinstance(value, Class | Function | Method)
