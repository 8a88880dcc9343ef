"""Whether a callback can take what it will be passed."""

from collections.abc import Iterable
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.contracts import Contract, contract_of, host_contract
from hostlint.analysis.hosts.decorators import keeps_signature
from hostlint.analysis.hosts.literals import literal, looped_through, passed_arguments
from hostlint.flow.scheduling import Registration
from hostlint.resolve.callbacks import Subscription, event_subscription, subscriptions
from hostlint.resolve.hostwords import hook_names
from hostlint.resolve.modules import is_test_code
from hostlint.resolve.receivers import hook_spec
from hostlint.resolve.records import option
from hostlint.resolve.signatures import Arguments, Mismatch, Signature, parameters_of
from hostlint.semantic import (
    Function,
    arguments_for,
    bindings_of,
    decorator_names,
    function_of,
    method_kind,
    module_of,
    names_of,
    project,
    value_of,
)
from hostlint.source.syntax import argument, last_name, string
from hostlint.source.tree import contains


class Refusal(NamedTuple):
    """`given` includes what `partial` has put in beforehand."""

    contract: Contract
    signature: Signature
    given: Arguments
    problem: Mismatch


def decorated(definition: cst.FunctionDef, by: cst.CSTNode) -> Contract | None:
    """What a function takes by the time that the decorator `by` gets it."""
    function = function_of(definition)
    after = next(index for index, one in enumerate(definition.decorators) if contains(one, by)) + 1
    if function.cls or not all(map(keeps_signature, function.decorators[after:])):
        return None
    return Contract(
        function.name, [parameters_of(definition.params)], [("defined here", definition)], function
    )


def callable_behind(node: cst.BaseExpression) -> tuple[Contract, Arguments] | None:
    """What an expression takes, and what `partial` has already given it."""
    call = literal(node, untouched=False)
    if type(call) is cst.Call and "functools.partial" in names_of(call.func) and (inner := argument(call, 0)):
        found = callable_behind(inner)
        return found and (found[0], _joined(found[1], passed_arguments(call.args[1:])))
    if (
        type(call) is cst.Call
        and len(call.args) == 1
        and _decorates(call)
        and (found := callable_behind(call.args[0].value))
    ):
        return found
    value = value_of(node)
    if (
        isinstance(value, Function)
        and method_kind(value) == "instance"
        and type(value.node) is not cst.Lambda
    ):
        return None
    contract = contract_of(value)
    return contract and (contract, Arguments(0))


def _decorates(call: cst.Call) -> bool:
    return isinstance(value_of(call.func), Function) and keeps_signature(call.func)


def _joined(first: Arguments, second: Arguments) -> Arguments:
    return Arguments(
        first.positional + second.positional,
        tuple(dict.fromkeys(first.keywords + second.keywords)),
        first.more or second.more,
        first.more_keywords or second.more_keywords,
    )


def refusal(
    callback: cst.BaseExpression | cst.FunctionDef, by: cst.CSTNode, offers: Iterable[Arguments]
) -> Refusal | None:
    """Why a callback takes none of the calls that may be made."""
    if isinstance(callback, cst.FunctionDef):
        contract = decorated(callback, by)
        found = contract and (contract, Arguments(0))
    else:
        found = callable_behind(callback)
    if found is None:
        return None
    refusals = []
    for offer in offers:
        if (why := found[0].refusal(given := _joined(found[1], offer))) is None:
            return None
        refusals.append(Refusal(found[0], why[0], given, why[1]))
    return refusals[0] if refusals else None


def misdirected(found: Registration) -> cst.Name | None:
    """A keyword that is meant for the callback, but given to a timer that passes none on."""
    keywords, callback = found.stray_keywords, found.callback
    behind = callable_behind(callback) if keywords and isinstance(callback, cst.BaseExpression) else None
    taken = {one.name for signature in behind[0].signatures for one in signature} if behind else set()
    return next((one for one in keywords if one.value in taken), None)


def host_subscriptions(node: cst.Call | cst.Decorator) -> list[Subscription]:
    """The callbacks that a host is given here."""
    callee = node.func if isinstance(node, cst.Call) else node.decorator
    is_typed = host_contract(callee) is not None
    if not is_typed and not any(host.events for host in project().catalogue.hosts):
        return []
    found = [*subscriptions(node), *(_from_a_table(node) if type(node) is cst.Call else ())]
    found = [one for one in found if is_typed or module_of(one.offers[0].declaration).is_synthetic]
    return [
        each
        for one in found
        for each in [one._replace(callback=value) for value in _values(one.callback)] or [one]
    ]


def _values(node: cst.CSTNode) -> list[cst.BaseExpression]:
    """For a wrapper's parameter, what the project passes to it; for a loop's variable, each entry."""
    found = bindings_of(node) if type(node) is cst.Name else []
    if len(found) == 1 and type(found[0]) is cst.Param:
        return [one for one in arguments_for(found[0]) if not is_test_code(module_of(one).path)]
    return looped_through(node)


def _from_a_table(call: cst.Call) -> list[Subscription]:
    """For `app.on(event, callback)` in a loop or a wrapper: each event with its own callback."""
    is_event = any(last_name(call.func) in host.events for host in project().catalogue.hosts)
    columns = [_values(arg.value) for arg in call.args[:2]] if is_event else []
    if len(columns) != 2 or len(columns[0]) != len(columns[1]):
        return []
    found = (event_subscription(call.func, [*map(cst.Arg, row)], None) for row in zip(*columns, strict=True))
    return [one[0] for one in found if one]


def unoffered(function: Function) -> tuple[Function, list[cst.Param]] | None:
    """A hook's specification, and the parameters without a default that it does not name."""
    if not hook_names() or isinstance(function.outer, Function):
        return None
    renamed = (string(option(one, "specname")) for one in function.decorators)
    spec = hook_spec(function, next(filter(None, renamed), ""))
    if spec is None or "hookspec" in decorator_names(function) or any(one.star for one in spec.parameters):
        return None
    if not all(map(keeps_signature, function.decorators)):
        return None
    offered = {one.name.value for one in spec.parameters}
    own = parameters_of(function.node.params, method_kind(function) in ("instance", "class"))
    asked = [one.node for one in own if one.required and one.name not in offered]
    return (spec, found) if (found := [one for one in asked if type(one) is cst.Param]) else None
