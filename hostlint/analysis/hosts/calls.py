"""Calls that reach a host, and the calls that a host makes itself."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.contracts import (
    Contract,
    Refusal,
    contract_of,
    is_host_contract,
    is_interface,
    must_be_overridden,
    names_a_class,
)
from hostlint.analysis.hosts.literals import assigned_once, passed_arguments
from hostlint.analysis.hosts.membership import (
    class_behind,
    function_in,
    is_handwritten_stub,
    is_host,
    is_host_callee,
    is_host_code,
)
from hostlint.flow import are_related, partial_of
from hostlint.resolve.calls import function_behind
from hostlint.resolve.classes import is_protocol, method_kind, mro
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.members import member
from hostlint.resolve.modules import is_test_code
from hostlint.resolve.names import names_of
from hostlint.resolve.packages import all_subclasses, modules_spelling, package_modules
from hostlint.resolve.pieces import module_of
from hostlint.resolve.scopes import Class, Function, Module, enclosing_class, function_of
from hostlint.resolve.search import search
from hostlint.resolve.signatures import Arguments, mismatch
from hostlint.resolve.unions import possible_types
from hostlint.resolve.values import Instance, Method, Super, Value
from hostlint.source.syntax import brief, call_of, last_name


class HostCall(NamedTuple):
    """A call of a host's function. `args` are those that reach it; with `is_partial`, more follow later."""

    callee: cst.BaseExpression
    contract: Contract
    args: Sequence[cst.Arg]
    is_partial: bool = False

    @property
    def arguments(self) -> Arguments:
        given = passed_arguments(self.args)
        return given._replace(more=True, more_keywords=True) if self.is_partial else given

    def refusal(self) -> Refusal | None:
        """Returns why the call is a TypeError, whichever subclass the receiver is of."""
        found = self.contract.refusal(self.arguments)
        if found is None or _mixes_overloads(found) or self._may_name_a_positional():
            return None
        return None if self._lacks_instance() or self._fits_an_override() else found

    def _lacks_instance(self) -> bool:
        """Returns whether an instance method is taken from its class and given no instance, as in HL102."""
        function = value_of(self.callee)
        if not isinstance(function, Function) or method_kind(function) != "instance":
            return False
        first = value_of(self.args[0].value) if self.args else None
        if isinstance(first, Instance) and function.cls in mro(first.cls):
            return False
        given = self.arguments
        return self.contract.refusal(given._replace(positional=given.positional + 1)) is None

    def _may_name_a_positional(self) -> bool:
        """Returns whether a keyword may be for a parameter that a stub puts before `/`."""
        function, given = self.contract.function, self.arguments
        if function is None or not given.keywords or not is_handwritten_stub(function.module):
            return False
        unfilled = (
            parameter for signature in self.contract.signatures for parameter in signature[given.positional :]
        )
        is_exact = project().is_in_typeshed(function.module.path)
        return not is_exact and any(parameter.kind == "positional" for parameter in unfilled)

    def _fits_an_override(self) -> bool:
        """Returns whether a subclass has named parameters for these very arguments."""
        for contract in filter(None, map(contract_of, overrides_behind(self.callee))):
            for signature in contract.as_written.signatures:
                named = [parameter for parameter in signature if parameter.kind != "keywords"]
                is_vague = any(parameter.kind == "rest" for parameter in named)
                if not is_vague and mismatch(named, self.arguments) is None:
                    return True
        return False


def _mixes_overloads(refusal: Refusal) -> bool:
    """Returns whether each keyword is some overload's. Their implementation takes them all at once."""
    signatures = refusal.contract.signatures
    names = {
        parameter.name
        for signature in signatures
        for parameter in signature
        if parameter.kind in ("either", "keyword")
    }
    return refusal.problem.kind == "unknown" and names.issuperset(refusal.given.keywords)


@memoised()
def host_call(call: cst.Call) -> HostCall | None:
    """Returns the call of a host's function that a call makes, directly or through `partial`."""
    inner = partial_of(call) if call.args else None
    if inner and "functools.partial" in names_of(call.func):
        # A test may bind wrong arguments on purpose, and expect the failure where it calls the result.
        contract = None if is_test_code(module_of(call).path) else host_contract(inner)
        return contract and HostCall(inner, contract, call.args[1:], True)
    contract = host_contract(call.func)
    return contract and HostCall(call.func, contract, call.args)


@memoised()
def host_contract(callee: cst.BaseExpression) -> Contract | None:
    """Returns what a callee takes, if it may be a host's. Of a union, that is what any member takes."""
    values = possible_types(callee)
    if not any(map(_may_reach_a_host, values)):
        return None
    contracts = {value: contract for value in values if (contract := _contract_at(callee, value))}
    hosts = [contract for value, contract in contracts.items() if is_host_contract(value, contract)]
    if not hosts or len(contracts) < len(set(values)):
        return None
    others = [
        other for contract in contracts.values() if contract is not hosts[0] for other in contract.signatures
    ]
    return hosts[0]._replace(signatures=[*hosts[0].signatures, *others])


def _may_reach_a_host(callee: Value) -> bool:
    """Returns False for a callable that is no host's and cannot pass its arguments on to one."""
    found = function_behind(callee)
    return is_host(callee) or is_host_callee(callee) or bool(found and found[0].has_star_parameter)


def _contract_at(callee: cst.BaseExpression, value: Value) -> Contract | None:
    if isinstance(value, Class) and not names_a_class(callee):
        return None
    is_own_method = isinstance(value, Method) and value.function.cls is enclosing_class(callee)
    if is_own_method and must_be_overridden(function_in(value)):
        return None
    found = contract_of(value)
    return found._replace(title=brief(callee)) if found and isinstance(value, Instance) else found


def overrides_behind(callee: cst.BaseExpression) -> Iterator[Value | None]:
    """Yields the methods that run in place of a callee if its receiver is of a subclass."""
    method = value_of(callee)
    if type(callee) is not cst.Attribute or not isinstance(method, Method):
        return
    made = assigned_once(callee.value)
    maker = made.func if type(made) is cst.Call else made
    if isinstance(value_of(made), Super) or (isinstance(value_of(maker), Class) and names_a_class(maker)):
        return
    cls = class_behind(method.receiver)
    if cls and (is_interface(cls) or is_protocol(cls)):  # its implementations need not derive from it
        for module in host_modules(callee.attr.value, cls.module):
            others = (function_of(node) for node in module.definitions(callee.attr.value))
            yield from (Method(other, Instance(other.cls)) for other in others if other.cls)
    for derived in all_subclasses(cls) if cls else ():
        override = member(Instance(derived), callee.attr.value)
        if function_in(override) is not method.function:
            yield override


def host_modules(word: str, home: Module) -> Iterator[Module]:
    """Yields the modules that spell a word, in the host around `home`. For a service, that is the project."""
    return package_modules(word, home) if is_host_code(home) else modules_spelling(word)


@search
def host_mentions(function: Function) -> Iterator[cst.Attribute]:
    """Finds each `x.name` in a host's own code that may stand for one of its methods or functions."""
    for module in host_modules(function.name, function.module):
        yield from (node for node in module.attributes(function.name) if _may_name(node, function))


def host_calls_of(function: Function) -> Iterator[cst.Call]:
    """Yields the calls in a host's own code that may run one of its methods, or an override of it."""
    return filter(None, map(call_of, host_mentions(function)))


def _may_name(node: cst.Attribute, function: Function) -> bool:
    receiver = value_of(node.value)
    if receiver is None:
        return function.name not in project().catalogue["common-methods"] or _has_a_sign(node, function)
    if function.cls is None:
        return value_of(node) is function
    if isinstance(receiver, Class) and method_kind(function) == "instance":
        return False
    cls = None if isinstance(receiver, Super) else class_behind(receiver)
    return cls is not None and (are_related(cls, function.cls) or member(receiver, function.name) is None)


def _has_a_sign(node: cst.Attribute, function: Function) -> bool:
    """Returns whether more than an everyday name ties a call on an unknown receiver to a method."""
    call = call_of(node)
    keywords = {last_name(arg.keyword) for arg in call.args} if call else set()
    is_named_so = function.cls is not None and function.cls.name.lower() == last_name(node.value).strip("_")
    return is_named_so or any(parameter.name.value in keywords for parameter in function.parameters)
