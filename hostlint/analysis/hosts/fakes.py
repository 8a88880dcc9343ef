"""Compares the methods of a test double or a copied protocol with the host's."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.contracts import Contract, callable_behind, contract_of
from hostlint.analysis.hosts.members import lacks, member_names
from hostlint.analysis.hosts.membership import class_behind, function_in, known_classes
from hostlint.analysis.hosts.messages import contract_text, suggested
from hostlint.analysis.hosts.patches import Patch
from hostlint.analysis.hosts.results import gives_a_coroutine, gives_no_awaitable
from hostlint.analysis.hosts.substitutes import cannot_take, takes_more
from hostlint.resolve.bindings import bound_names
from hostlint.resolve.classes import find_method, is_protocol, method_kind
from hostlint.resolve.context import project
from hostlint.resolve.members import member
from hostlint.resolve.modules import is_test_code
from hostlint.resolve.names import value_names
from hostlint.resolve.packages import modules_spelling
from hostlint.resolve.pieces import module_of
from hostlint.resolve.scopes import Class, Function
from hostlint.resolve.signatures import Signature
from hostlint.resolve.values import Instance, Value
from hostlint.source.syntax import argument, call_of, is_name


class Disagreement(NamedTuple):
    """How a double's method differs from the host's. `what` is a whole sentence."""

    node: cst.CSTNode
    what: str
    help: str
    related: Sequence[tuple[str, cst.CSTNode]]


def _compared(node: cst.CSTNode, own: Contract, signature: Signature, host: Contract) -> list[Disagreement]:
    difference = cannot_take(signature, host, optional=False) or takes_more(signature, host)
    fault = difference.what if difference else _awaited_otherwise(own.function, host.function)
    if not fault:
        return []
    what = f"`{own.title}` {fault}, but stands in for `{contract_text(host, typed=False)}`"
    help = "Give it the host's signature, and repair the calls that then fail"
    return [Disagreement(node, what, help, host.declarations)]


def _awaited_otherwise(own: Function | None, theirs: Function | None) -> str:
    if gives_a_coroutine(own) and gives_no_awaitable(theirs):
        return "is `async`, and the host's is not"
    return "is not `async`" if gives_a_coroutine(theirs) and gives_no_awaitable(own) else ""


def _of_host(host: Value, name: str) -> Contract | None:
    found = member(Instance(host) if isinstance(host, Class) else host, name)
    return contract_of(found) if function_in(found) else None


def class_disagreements(cls: Class, host: Value) -> Iterator[Disagreement]:
    """Yields the methods of a double that differ from the host's, or that the host lacks."""
    own_classes = (base for base in known_classes(cls) if base.module.is_own)
    for name in dict.fromkeys(name for base in own_classes for name in bound_names(base)):
        function = find_method(cls, name)
        if function is None or name.startswith("_") or method_kind(function) == "property":
            continue
        own, theirs = contract_of(member(Instance(cls), name)), _of_host(host, name)
        if own and theirs and len(own.signatures) == 1:
            yield from _compared(function.node, own, own.signatures[0], theirs)
        elif not theirs and (is_protocol(cls) or _is_relied_on(cls, name)):
            yield from _invented(function, host)


def _is_relied_on(cls: Class, name: str) -> bool:
    """Returns whether the code under test calls a method, and nothing else there has one of this name."""
    if name in project().catalogue["common-methods"] or cls.module.attributes(name):
        return False
    modules = [module for module in modules_spelling(name) if not is_test_code(module.path)]
    if any(module.definitions(name) for module in modules if module is not cls.module):
        return False
    return any(call_of(node) for module in modules for node in module.attributes(name))


def _invented(function: Function, host: Value) -> Iterator[Disagreement]:
    cls = class_behind(host)
    if lacks(Instance(cls) if cls else host, function.name, True):
        title = cls.title if cls else value_names(host)[0]
        what = f"`{function.title}` stands in for a method that `{title}` does not have"
        help = (
            suggested(function.name, member_names(host)) or "Remove it, and repair the calls that then fail"
        )
        yield Disagreement(function.node, what, help, [("declared here", cls.node)] if cls else [])


def namespace_disagreements(call: cst.Call, host: Value) -> list[Disagreement]:
    """Returns the functions in `SimpleNamespace(start=lambda spec: ...)` that differ from the host's."""
    found = []
    for arg in call.args:
        theirs = _of_host(host, arg.keyword.value) if arg.keyword else None
        own = theirs and callable_behind(arg.value)
        if theirs and own and not any(own[1]):
            found += _compared(arg.value, own[0], own[0].signatures[0], theirs)
    return found


def patch_disagreements(patch: Patch, call: cst.Call) -> list[Disagreement]:
    """Returns how a function that a test patches in differs. A refusal after `setattr` is HL205's."""
    host = patch.contract
    node = patch.new or argument(call, None, "side_effect")
    if host is None or node is None or not (patch.by_mock or is_test_code(module_of(call).path)):
        return []
    own = patch.replacement(node, node is patch.new or is_name(argument(call, None, "autospec"), "True"))
    if own is None or (not patch.by_mock and cannot_take(own[1], host, optional=False)):
        return []
    return _compared(node, *own, host)
