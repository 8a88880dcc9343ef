"""Whether a callback can take what it will be passed."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.calls import host_contract
from hostlint.analysis.hosts.contracts import Contract, Refusal, callable_behind, joined
from hostlint.analysis.hosts.decorators import keeps_signature
from hostlint.analysis.hosts.literals import assigned_once, looped_through, passed_arguments
from hostlint.analysis.hosts.membership import function_in
from hostlint.analysis.hosts.unannotated import Giver, handovers, invocations
from hostlint.flow import partial_of, passed_to
from hostlint.resolve.bindings import bindings_of
from hostlint.resolve.callbacks import Offer, Subscription, event_subscription, subscriptions
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.pieces import module_of
from hostlint.resolve.scopes import function_of
from hostlint.resolve.search import Gap
from hostlint.resolve.signatures import Arguments, parameters_of
from hostlint.source.syntax import brief, last_name
from hostlint.source.tree import contains

Callback = cst.BaseExpression | cst.FunctionDef


class RefusedCallback(NamedTuple):
    """A callback that takes none of a host's calls. `offer` is the first of those."""

    callback: Callback
    refusal: Refusal
    offer: Offer
    event: str = ""


def callback_contract(callback: Callback, by: cst.CSTNode) -> tuple[Contract, Arguments] | None:
    """Returns what a callback takes when the call or decorator `by` gets it, and what it has been given."""
    if not isinstance(callback, cst.FunctionDef):
        return callable_behind(callback)
    function = function_of(callback)
    below = next(index for index, line in enumerate(callback.decorators) if contains(line, by)) + 1
    if function.cls or not all(map(keeps_signature, function.decorators[below:])):
        return None
    signatures = [parameters_of(callback.params)]
    return Contract(function.name, signatures, [("defined here", callback)], function), Arguments(0)


def callback_refusal(callback: Callback, by: cst.CSTNode, calls: Iterable[Arguments | Gap]) -> Refusal | None:
    """Returns why a callback takes none of the calls that may be made. It may take an unknown one."""
    found = callback_contract(callback, by)
    if found is None:
        return None
    contract, bound = found
    first = None
    for given in calls:
        if isinstance(given, Gap) or (refusal := contract.refusal(joined(bound, given))) is None:
            return None
        first = first or refusal
    return first


def refused_callbacks(node: Giver) -> Iterator[RefusedCallback]:
    """Yields the callbacks given to a host here that cannot take what it declares, or is seen, to pass."""
    declared = [] if isinstance(node, cst.Assign) else declared_callbacks(node)
    for callback, offers, event in declared:
        if refusal := callback_refusal(callback, node, [offer.arguments for offer in offers]):
            yield RefusedCallback(callback, refusal, offers[0], event)
    described = {subscription.callback for subscription in declared}
    for handover in handovers(node):
        if handover.callback not in described and is_own_function(handover.callback):
            found = invocations(handover)
            shapes = (
                call if isinstance(call, Gap) else passed_arguments(call.args) for call in found.with_gaps()
            )
            if refusal := callback_refusal(handover.callback, node, shapes):
                first = next(iter(found))
                offer = Offer(refusal.given, _argument_texts(first.args), [], first.node)
                yield RefusedCallback(handover.callback, refusal, offer)


def is_callback_known(node: Giver, callback: cst.CSTNode) -> bool:
    """Returns whether the host declares how it calls a callback, or is seen to make a call that it takes."""
    declared = [] if isinstance(node, cst.Assign) else declared_callbacks(node)
    return any(found.callback is callback for found in declared) or any(
        callback_refusal(handover.callback, node, [passed_arguments(call.args)]) is None
        for handover in handovers(node)
        if handover.callback is callback
        for call in invocations(handover)
    )


def is_own_function(callback: Callback) -> bool:
    """Returns whether a callback is one of the project's functions or methods, also in a `partial`."""
    if isinstance(callback, cst.FunctionDef):
        return True
    function = function_in(value_of(partial_of(assigned_once(callback)) or callback))
    return function is not None and function.module.is_own


def _argument_texts(args: Sequence[cst.Arg]) -> list[str]:
    return [f"{arg.keyword.value}=..." if arg.keyword else f"{arg.star}{brief(arg.value)}" for arg in args]


@memoised(())
def declared_callbacks(node: cst.Call | cst.Decorator) -> list[Subscription]:
    """Returns the callbacks given to a host here whose arguments its annotations or `events` describe."""
    callee = node.func if isinstance(node, cst.Call) else node.decorator
    is_typed = host_contract(callee) is not None
    if not is_typed and not any(host.events for host in project().catalogue.hosts):
        return []
    found = []
    for subscription in (*subscriptions(node), *(_from_a_table(node) if type(node) is cst.Call else ())):
        if is_typed or module_of(subscription.offers[0].declaration).is_synthetic:
            values: Sequence[Callback] = _values(subscription.callback) or [subscription.callback]
            found += [subscription._replace(callback=value) for value in values]
    return found


def _values(node: cst.CSTNode) -> list[cst.BaseExpression]:
    """Returns what the project passes to a wrapper's parameter, or each entry for a loop's variable."""
    bindings = bindings_of(node) if type(node) is cst.Name else []
    if len(bindings) == 1 and type(bindings[0]) is cst.Param:
        return list(passed_to(bindings[0]))
    return looped_through(node)


def _from_a_table(call: cst.Call) -> list[Subscription]:
    """Returns each event with its own callback, for `app.on(event, callback)` in a loop or a wrapper."""
    is_event = any(last_name(call.func) in host.events for host in project().catalogue.hosts)
    columns = [_values(arg.value) for arg in call.args[:2]] if is_event else []
    if len(columns) != 2 or len(columns[0]) != len(columns[1]):
        return []
    rows = ([cst.Arg(cell) for cell in row] for row in zip(*columns, strict=True))
    return [found[0] for row in rows if (found := event_subscription(call.func, row, None))]
