"""Calls that reach a host."""

from collections.abc import Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.contracts import Contract, host_contract
from hostlint.analysis.hosts.literals import passed_arguments
from hostlint.resolve.signatures import Arguments
from hostlint.semantic import (
    Function,
    Instance,
    memoised,
    method_kind,
    mro,
    names_of,
    value_of,
)


class HostCall(NamedTuple):
    """`args` are those that reach the host. With `is_partial`, more will follow later."""

    callee: cst.BaseExpression
    contract: Contract
    args: Sequence[cst.Arg]
    is_partial: bool = False

    @property
    def arguments(self) -> Arguments:
        given = passed_arguments(self.args)
        return given._replace(more=True, more_keywords=True) if self.is_partial else given

    @property
    def lacks_instance(self) -> bool:
        """Whether an instance method was taken from its class and is given no instance."""
        function = value_of(self.callee)
        if not isinstance(function, Function) or method_kind(function) != "instance":
            return False
        first = value_of(self.args[0].value) if self.args else None
        if isinstance(first, Instance) and function.cls in mro(first.cls):
            return False
        given = self.arguments
        return self.contract.refusal(given._replace(positional=given.positional + 1)) is None


@memoised()
def host_call(call: cst.Call) -> HostCall | None:
    """The host's function that a call runs, directly or through `partial`."""
    if contract := host_contract(call.func):
        return HostCall(call.func, contract, call.args)
    first = call.args[0] if call.args and not call.args[0].star and not call.args[0].keyword else None
    if first and "functools.partial" in names_of(call.func) and (contract := host_contract(first.value)):
        return HostCall(first.value, contract, call.args[1:], True)
    return None
