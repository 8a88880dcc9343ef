"""The arguments that a call is known to pass, and calls that reach a host."""

from collections.abc import Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.contracts import Contract, host_contract
from hostlint.resolve.signatures import Arguments
from hostlint.semantic import (
    Function,
    bindings_of,
    home_of,
    memoised,
    method_kind,
    names_of,
    uses_of,
    value_of,
)
from hostlint.source.syntax import assigned, is_name, string
from hostlint.source.tree import parent


def literal(node: cst.BaseExpression, untouched: bool = True) -> cst.BaseExpression:
    """What a local variable is set to, if it is set once and, with `untouched`, used nowhere else."""
    if type(node) is not cst.Name or len(found := bindings_of(node)) != 1 or type(found[0]) is not cst.Name:
        return node
    if untouched and not (isinstance(home_of(node), Function) and all(map(_is_spread, _other_uses(node)))):
        return node
    return assigned(found[0]) or node


def _other_uses(node: cst.Name) -> list[cst.Name]:
    return [use for use in uses_of(node) if use is not node]


def _is_spread(use: cst.Name) -> bool:
    return bool(getattr(parent(use), "star", ""))


def dict_keys(node: cst.BaseExpression) -> list[tuple[str | None, cst.CSTNode]] | None:
    """The keys of a dict literal or `dict(...)` call with their nodes. None is a key that is not known."""
    if type(node) is cst.Dict:
        keys = [getattr(one, "key", one) for one in node.elements]
        return [(string(key), key) for key in keys]
    if type(node) is cst.Call and is_name(node.func, "dict") and "dict" in names_of(node.func):
        return [(arg.keyword.value if arg.keyword else None, arg.keyword or arg) for arg in node.args]
    return None


def passed_arguments(args: Sequence[cst.Arg]) -> Arguments:
    """The shape of a call, with `*` and `**` opened up where they spread a literal."""
    count, keywords, more, more_keywords = 0, [], False, False
    for arg in args:
        value = literal(arg.value) if arg.star else arg.value
        if arg.keyword:
            keywords.append(arg.keyword.value)
        elif not arg.star:
            count += 1
        elif arg.star == "**":
            keys = [key for key, _ in dict_keys(value) or ()]
            keywords += filter(None, keys)
            more_keywords = more_keywords or None in keys or dict_keys(value) is None
        elif isinstance(value, cst.Tuple | cst.List):
            count += sum(type(one) is cst.Element for one in value.elements)
            more = more or any(type(one) is not cst.Element for one in value.elements)
        else:
            more = True
    return Arguments(count, tuple(keywords), more, more_keywords)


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
