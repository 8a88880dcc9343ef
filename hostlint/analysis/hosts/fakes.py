"""Compares the methods of a test double or a copied protocol with the host's."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.absence import lacks, member_names
from hostlint.analysis.hosts.additions import modules_spelling
from hostlint.analysis.hosts.callbacks import callable_behind
from hostlint.analysis.hosts.contracts import Contract, contract_of
from hostlint.analysis.hosts.membership import class_behind
from hostlint.analysis.hosts.patches import Patch
from hostlint.analysis.hosts.substitutes import Difference, cannot_take, takes_more
from hostlint.analysis.hosts.wording import suggested
from hostlint.resolve.classes import is_protocol
from hostlint.resolve.modules import is_test_code
from hostlint.resolve.signatures import Signature
from hostlint.semantic import (
    Class,
    Coroutine,
    External,
    Function,
    Instance,
    Method,
    Value,
    bound_names,
    find_method,
    member,
    method_kind,
    module_of,
    mro,
    value_names,
    value_of,
)
from hostlint.source.syntax import argument, code, is_name


class Disagreement(NamedTuple):
    node: cst.CSTNode
    what: str
    help: str
    related: Sequence[tuple[str, cst.CSTNode]]


def _compared(
    node: cst.CSTNode, own: Contract, signature: Signature, host: Contract, refusals: bool = True
) -> list[Disagreement]:
    refusal = cannot_take(signature, host, optional=False)
    if refusal and not refusals:
        return []
    found = refusal or takes_more(signature, host) or _awaited_otherwise(own.function, host.function)
    if found is None:
        return []
    what = f"`{own.text(typed=False)}` stands in for `{host.text(typed=False)}` but {found.what}"
    help = "Give it the host's signature, and repair the calls that then fail"
    return [Disagreement(node, what, help, host.declarations)]


def _awaited_otherwise(own: Function | None, theirs: Function | None) -> Difference | None:
    if not own or not theirs or own.is_async == theirs.is_async or theirs.module.is_synthetic:
        return None
    if any(one.is_generator or type(one.node) is cst.Lambda for one in (own, theirs)):
        return None
    plain = theirs if own.is_async else own
    returns = getattr(plain.node, "returns", None)
    if re.search("Await|Corou|Future|Task|Async", code(returns.annotation) if returns else ""):
        return None
    if not returns and any(map(_may_be_awaitable, plain.returned)):
        return None
    return Difference("is `async`, and the host's is not" if own.is_async else "is not `async`", "")


def _may_be_awaitable(node: cst.BaseExpression) -> bool:
    value = value_of(node)
    is_unread = isinstance(value, External) and "." in value.name
    return isinstance(node, cst.Call | cst.Name) and (
        value is None or is_unread or isinstance(value, Coroutine)
    )


def _of_host(host: Value, name: str) -> Contract | None:
    found = member(Instance(host) if isinstance(host, Class) else host, name)
    return contract_of(found) if isinstance(found, Method | Function) else None


def of_class(cls: Class, host: Value) -> Iterator[Disagreement]:
    known = (one for one in mro(cls) if isinstance(one, Class) and one.module.is_own)
    for name in dict.fromkeys(name for one in known for name in bound_names(one)):
        function = find_method(cls, name)
        if not isinstance(function, Function) or name.startswith("_") or method_kind(function) == "property":
            continue
        own, theirs = contract_of(member(Instance(cls), name)), _of_host(host, name)
        if own and theirs and len(own.signatures) == 1:
            yield from _compared(function.node, own, own.signatures[0], theirs)
        elif not theirs and (is_protocol(cls) or _is_relied_on(cls, name)):
            yield from _invented(function, host)


def _is_relied_on(cls: Class, name: str) -> bool:
    """Whether the code under test calls a method, and nothing else in that code has one of this name."""
    modules = [one for one in modules_spelling(name) if not is_test_code(one.path) and one is not cls.module]
    texts = [module.source.masked for module in modules]
    is_called = any(f".{name}(" in text for text in texts) and f".{name}(" not in cls.module.source.masked
    return (
        is_called
        and not any(f"def {name}(" in text for text in texts)
        and not hasattr([], name)
        and not hasattr({}, name)
    )


def _invented(function: Function, host: Value) -> Iterator[Disagreement]:
    cls = class_behind(host)
    if lacks(Instance(cls) if cls else host, function.name, True):
        title = cls.title if cls else value_names(host)[0]
        what = f"`{function.title}` stands in for a method that `{title}` does not have"
        help = (
            suggested(function.name, member_names(host)) or "Remove it, and repair the calls that then fail"
        )
        yield Disagreement(function.node, what, help, [("declared here", cls.node)] if cls else [])


def of_namespace(call: cst.Call, host: Value) -> list[Disagreement]:
    """For `SimpleNamespace(start=lambda spec: ...)`."""
    found = []
    for arg in call.args:
        theirs = _of_host(host, arg.keyword.value) if arg.keyword else None
        own = theirs and callable_behind(arg.value)
        if theirs and own and not any(own[1]):
            found += _compared(arg.value, own[0], own[0].signatures[0], theirs)
    return found


def of_patch(patch: Patch, call: cst.Call) -> list[Disagreement]:
    """For a function that a test patches in. One that `setattr` puts in and that refuses calls is HL205's."""
    host = patch.contract
    node = patch.new or argument(call, None, "side_effect")
    if host is None or node is None or not (patch.by_mock or is_test_code(module_of(call).path)):
        return []
    own = patch.replacement(node, node is patch.new or is_name(argument(call, None, "autospec"), "True"))
    return _compared(node, *own, host, patch.by_mock) if own else []
