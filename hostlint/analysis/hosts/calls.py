"""Calls that reach a host."""

from collections.abc import Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.contracts import Contract, host_contract
from hostlint.analysis.hosts.literals import passed_arguments
from hostlint.analysis.hosts.watch import may_be_a_host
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
from hostlint.source.syntax import argument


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
    if contract := _contract(call.func):
        return HostCall(call.func, contract, call.args)
    first = argument(call, 0)
    is_partial = first and may_be_a_host(first) and "functools.partial" in names_of(call.func)
    contract = _contract(first) if first and is_partial else None
    return HostCall(first, contract, call.args[1:], True) if first and contract else None


def _contract(callee: cst.BaseExpression) -> Contract | None:
    return host_contract(callee) if may_be_a_host(callee) else None
