"""Reads from a host's source how it calls a callback that it was given."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.calls import host_contract, host_modules
from hostlint.analysis.hosts.literals import key_uses
from hostlint.analysis.hosts.membership import is_host_code
from hostlint.flow import (
    Run,
    decorated_parameters,
    destinations,
    has_body,
    holder_class,
    is_listed,
    runs_of_value,
    uncalled,
)
from hostlint.resolve.bindings import bindings_of
from hostlint.resolve.calls import callee_of, parameter_for
from hostlint.resolve.classes import find_method, function_with
from hostlint.resolve.constants import constant_text
from hostlint.resolve.packages import modules_spelling
from hostlint.resolve.scopes import Function
from hostlint.resolve.search import GAP, Gap, search
from hostlint.resolve.signatures import matched, parameters_of
from hostlint.source.syntax import argument, call_of, last_name, receiving_call
from hostlint.source.tree import parent

Giver = cst.Call | cst.Decorator | cst.Assign
"""What can give a host a callback."""


class Handover(NamedTuple):
    """A callback: an argument, the `def` below a decorator, or a value that is put on a host's object."""

    callback: cst.BaseExpression | cst.FunctionDef
    start: cst.Param | cst.BaseExpression
    """Where to follow it from: the host's parameter for it, or the value itself."""
    call: cst.Call | None


class Invocation(NamedTuple):
    """A call of a callback in the host, and its arguments with the host's own `*args` filled in."""

    node: cst.Call
    args: Sequence[cst.Arg]


def handovers(node: Giver) -> list[Handover]:
    """Returns what is passed to named parameters of a host's function, or assigned to a host's attribute."""
    if isinstance(node, cst.Assign):
        target = node.targets[0].target
        cls = holder_class(target) if type(target) is cst.Attribute else None
        is_data = cls is not None and is_host_code(cls) and not find_method(cls, last_name(target))
        return [Handover(node.value, node.value, None)] if is_data else []
    callee = node.func if isinstance(node, cst.Call) else node.decorator
    contract = host_contract(callee)
    if contract is None or contract.function is None:
        return []
    call = node if isinstance(node, cst.Call) else None
    landings = ((arg.value, parameter_for(arg.value)) for arg in (call.args if call else ()))
    found = [Handover(value, parameter, call) for value, parameter in landings if parameter]
    decorator = parent(node) if call else node
    below = parent(decorator) if type(decorator) is cst.Decorator else None
    parameters = decorated_parameters(call or callee) if type(below) is cst.FunctionDef else []
    if type(below) is cst.FunctionDef and len(parameters) == 1:
        found.append(Handover(below, parameters[0], call))
    return found


@search
def invocations(handover: Handover) -> Iterator[Invocation | Gap]:
    """Finds the host's calls of a callback. A gap stands for a call whose arguments are not known."""
    _, start, call = handover
    if type(start) is cst.Param and not has_body(function_with(start)):
        yield GAP
        return
    event = constant_text(argument(call, 0)) if call else None
    for run in runs_of_value(start, False).with_gaps():
        if isinstance(run, Gap) or type(run.node) is not cst.Call or not _passes_its_arguments(run):
            yield GAP
        else:
            via = (call, *run.via) if call else run.via
            yield from (Invocation(run.node, args) for args in _filled_in(run.arguments, via, event))
    if any(_is_inspected(value.node) for value in destinations(start)):
        yield GAP


def _passes_its_arguments(run: Run) -> bool:
    if run.start:
        return run.start.timer.arguments.startswith("rest") and not run.start.timer.gets
    callee = uncalled(run.node) if type(run.node) is cst.Call else run.node
    is_indirect = is_listed(callee, "function-runners") or is_listed(callee, "coroutine-runners")
    return run.kind == "called" and not is_indirect


def _is_inspected(node: cst.CSTNode) -> bool:
    """Returns whether the host looks at a callback's signature or kind here, and so may adapt its call."""
    above, call = parent(node), receiving_call(node)
    if type(above) is cst.Attribute:
        return above.attr.value in ("__code__", "__func__", "__call__")
    return call is not None and is_listed(call.func, "signature-inspectors")


def _filled_in(
    args: Sequence[cst.Arg], via: Sequence[cst.Call], event: str | None
) -> Iterator[Sequence[cst.Arg]]:
    """Yields the arguments once for each call that is known to fill a `*args` or `**kwargs` among them."""
    spreads = {arg: parameter for arg in args if (parameter := _own_star(arg))}
    functions = {function_with(parameter) for parameter in spreads.values()}
    function = functions.pop() if len(functions) == 1 else None
    index = next((at for at in reversed(range(len(via))) if callee_of(via[at]) is function), None)
    if function is None:
        outer_calls = []
    else:
        outer_calls = [via[index]] if index is not None else _emits(function, event)
    if function is None or not outer_calls:
        yield args
        return
    for outer in outer_calls:
        pairs = matched(parameters_of(function.node.params, function.cls is not None), outer.args)
        filled = [arg for arg in args if arg not in spreads]
        for spread, parameter in spreads.items():
            filled += [arg for arg, landing in pairs if landing.node is parameter]
            filled += [arg for arg in outer.args if arg.star == spread.star]
        yield from _filled_in(filled, via[: index or 0], event if index is not None else None)


def _own_star(arg: cst.Arg) -> cst.Param | None:
    """Returns the `*args` or `**kwargs` parameter that an argument spreads as it came."""
    is_untouched = arg.star and type(arg.value) is cst.Name and key_uses(arg.value) == []
    binding = bindings_of(arg.value)[0] if is_untouched and type(arg.value) is cst.Name else None
    return binding if type(binding) is cst.Param and binding.star == arg.star else None


def _emits(dispatcher: Function, event: str | None) -> list[cst.Call]:
    """Returns the calls, such as `self.emit("loaded", page)`, that send an event through a dispatcher."""
    if event is None:
        return []
    name, home = dispatcher.name, dispatcher.module
    modules = dict.fromkeys([*host_modules(name, home), *modules_spelling(name)])
    calls = (call_of(node) for module in modules for node in module.attributes(name))
    return [
        call
        for call in filter(None, calls)
        if constant_text(argument(call, 0)) == event and callee_of(call) in (None, dispatcher)
    ]
