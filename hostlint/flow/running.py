"""Who runs a function: by a call, in a timer, thread or task, or in a way that cannot be seen."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import libcst as cst

from hostlint.flow.backward import operands
from hostlint.flow.callables import callees, partial_of
from hostlint.flow.decorators import decorated_parameters, is_plain_decorator
from hostlint.flow.forward import Destination, destinations, flow_from
from hostlint.flow.naming import has_body, is_listed, uncalled
from hostlint.flow.scheduling import Registration, registration, timer_of
from hostlint.resolve.calls import parameter_for
from hostlint.resolve.classes import function_with, lineage, mro
from hostlint.resolve.context import project
from hostlint.resolve.inference import value_of
from hostlint.resolve.references import Mention, Where, constructions, mentions, stands_for
from hostlint.resolve.scopes import Function
from hostlint.resolve.search import Gap, search
from hostlint.resolve.signatures import matched, parameters_of
from hostlint.source.syntax import call_of, receiving_call
from hostlint.source.tree import parent


class Run(NamedTuple):
    """One way in which a function, or any callable, comes to run."""

    kind: Literal["called", "scheduled", "handed on"]
    """Its result and errors arrive at `node`; or it runs in the background; or unread code is given it."""
    node: cst.CSTNode
    via: tuple[cst.Call, ...] = ()
    """The calls, still under way, by which it was passed into the function that `node` is in."""
    arguments: tuple[cst.Arg, ...] = ()
    start: Registration | None = None
    """What schedules it. None for a method that its base class runs in a thread."""


Runs = Iterator[Run | Gap]


@search
def uses(function: Function, where: Where = Where.PROJECT) -> Iterator[Mention | Gap]:
    """Finds the expressions that may name a function, also on receivers that are traced or guessed."""
    if function.name == "__init__" and function.cls:
        yield from constructions(function, where).with_gaps()
        return
    for node in mentions(function, where).with_gaps():
        if isinstance(node, Gap) or stands_for(value_of(node), function) or _may_run(node, function):
            yield node


def _may_run(node: Mention, method: Function) -> bool:
    """Returns whether a member of a receiver that the resolver does not know turns out to be a method."""
    if method.cls is None or type(node) is not cst.Attribute or value_of(node.value) is not None:
        return False
    found = (callee.function for callee in callees(node) if callee.function)
    return any(function.name == method.name and function.cls in mro(method.cls) for function in found)


def _is_followed(call: cst.Call, argument: cst.CSTNode) -> bool:
    """Returns whether the flow of an argument goes on into, or through, a call."""
    if parameter := parameter_for(argument):
        return has_body(function_with(parameter))
    method = call.func.attr.value if type(call.func) is cst.Attribute else ""
    return argument in operands(call) or method in project().catalogue["container-adders"]


def _handed_on(call: cst.Call, value: Destination) -> Runs:
    if not _is_followed(call, value.node) and not is_listed(call.func, "inspecting-calls"):
        yield Run("handed on", call, value.via)


def _after(call: cst.Call, argument: cst.CSTNode) -> tuple[cst.Arg, ...]:
    index = next(index for index, arg in enumerate(call.args) if arg.value is argument)
    return tuple(call.args[index + 1 :])


@search
def awaitable_runs(made: cst.CSTNode) -> Runs:
    """Finds where a coroutine, task or future is awaited, scheduled or handed on."""
    for value in flow_from(made).with_gaps():
        if isinstance(value, Gap):
            yield value
            continue
        above, call = parent(value.node), receiving_call(value.node)
        start = call and registration(call)
        if isinstance(above, cst.Await | cst.Yield) and not value.inside:
            yield Run("called", above, value.via)
        elif start and (not value.inside or start.packed is value.node):
            yield Run("scheduled", start.call, value.via, start=start)
        elif call and is_listed(call.func, "coroutine-runners"):
            yield Run("called", call, value.via)
        elif call and is_listed(call.func, "coroutine-wrappers"):
            yield from _within(awaitable_runs(call).with_gaps(), value.via)
        elif call and not value.inside:
            yield from _handed_on(call, value)


def _within(runs: Runs, via: tuple[cst.Call, ...], bound: tuple[cst.Arg, ...] = ()) -> Runs:
    for run in runs:
        if isinstance(run, Gap):
            yield run
        else:
            yield run._replace(via=(*via, *run.via), arguments=(*bound, *run.arguments))


def _runs_of_call(call: cst.Call, is_async: bool | None) -> Runs:
    """Yields the call itself or, if it makes a coroutine, the places where that runs."""
    if is_async is None:
        outer = receiving_call(call)
        start = outer and registration(outer)
        is_async = bool(start and start.timer.coroutine == "object")
    if is_async and not isinstance(parent(call), cst.Await):
        yield from _within(awaitable_runs(call).with_gaps(), (), tuple(call.args))
    else:
        yield Run("called", call, (), tuple(call.args))


@search
def runs_of_value(named: cst.CSTNode, is_async: bool | None = None) -> Runs:
    """Finds where the callable that an expression or parameter has is run. `is_async` may be unknown."""
    for value in destinations(named).with_gaps():
        if isinstance(value, Gap):
            yield value
        elif call := call_of(value.node):
            yield from _within(_runs_of_call(call, is_async), value.via)
        elif type(parent(value.node)) is cst.Await:
            yield Run("called", value.node, value.via)
        elif call := receiving_call(value.node):
            yield from _runs_as_argument(call, value, is_async)


def _runs_as_argument(call: cst.Call, value: Destination, is_async: bool | None) -> Runs:
    node, _, via = value
    start = registration(call)
    if partial_of(call) is node:
        yield from _within(runs_of_value(call, is_async).with_gaps(), via, _after(call, node))
    elif is_listed(call.func, "function-runners") and isinstance(parent(call), cst.Await):
        yield Run("called", call, via, _after(call, node))
    elif start and start.callback is node:
        yield Run("scheduled", call, via, tuple(start.forwarded), start)
    elif is_listed(call.func, "coroutine-runners") or is_listed(call.func, "function-runners"):
        yield Run("called", call, via, _after(call, node))
    else:
        yield from _handed_on(call, value)


def _runs_by_decorator(decorator: cst.BaseExpression, function: Function) -> Runs:
    """Yields the ways in which a decorator runs a function other than in place of a call to it."""
    if type(decorator) is cst.Call and (start := registration(decorator)):
        yield Run("scheduled", decorator, start=start)
    elif not is_plain_decorator(decorator) and timer_of(uncalled(decorator)) is None:
        parameters = decorated_parameters(decorator)
        if not parameters:
            yield Run("handed on", decorator)
        for parameter in parameters:
            found = runs_of_value(parameter, function.is_async).with_gaps()
            yield from (run for run in found if isinstance(run, Gap) or run.kind != "called")


@search
def runs(function: Function, where: Where = Where.PROJECT) -> Runs:
    """Finds every way in which the project runs a function."""
    if type(function.node) is cst.Lambda:
        yield from runs_of_value(function.node, False).with_gaps()
        return
    cls, threaded = function.cls, project().catalogue["thread-methods"]
    if cls and threaded.has_any(f"{base}.{function.name}" for base in lineage(cls)):
        yield Run("scheduled", cls.node)
    for decorator in function.decorators:
        yield from _runs_by_decorator(decorator, function)
    is_async = function.is_async and not function.is_generator
    for node in uses(function, where).with_gaps():
        yield from [node] if isinstance(node, Gap) else runs_of_value(node, is_async).with_gaps()


@search
def callers(function: Function, where: Where = Where.PROJECT) -> Iterator[cst.Call | Gap]:
    """Finds the calls that give a function's result: plain ones, and those such as `to_thread(function)`."""
    seen = set()
    for node in uses(function, where).with_gaps():
        for run in [node] if isinstance(node, Gap) else runs_of_value(node, False).with_gaps():
            if isinstance(run, Gap):
                yield run
            elif run.kind == "called" and type(run.node) is cst.Call and run.node not in seen:
                seen.add(run.node)
                yield run.node


@search
def passed_to(parameter: cst.Param, where: Where = Where.PROJECT) -> Iterator[cst.BaseExpression | Gap]:
    """Finds what the project passes to a parameter: in calls, through `partial`, and through timers."""
    function = function_with(parameter)
    for node in uses(function, where).with_gaps():
        if isinstance(node, Gap):
            yield node
            continue
        is_bound = not isinstance(value_of(node), Function)
        signature = parameters_of(function.node.params, is_bound)
        for run in runs_of_value(node, False).with_gaps():
            if isinstance(run, Gap):
                yield run
            else:
                pairs = matched(signature, run.arguments)
                yield from (arg.value for arg, landing in pairs if landing.node is parameter)
