"""What a function does, itself and through everything that it calls.

A walk goes down the call graph, the nearest calls first, and enters each function once for each state. So it
reaches its fixed point in cycles, and a reader that stops early pays only for what it has read.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.flow.callables import Callee, callees, is_abstract, overrides, partial_of
from hostlint.flow.naming import has_body, is_listed
from hostlint.flow.propagation import MOST_FUNCTIONS
from hostlint.flow.running import awaitable_runs
from hostlint.flow.scheduling import registration
from hostlint.resolve.classes import function_with, mro
from hostlint.resolve.context import memoised
from hostlint.resolve.inference import value_of
from hostlint.resolve.references import methods_named
from hostlint.resolve.scopes import Function, enclosing_function
from hostlint.resolve.search import Gap, cut_short, search
from hostlint.resolve.searches import files_defining
from hostlint.resolve.values import Method
from hostlint.source.syntax import argument
from hostlint.source.tree import contains, executed, owner, parent

_RARE_NAME = 20
"""The most files that may define a name for all of them to be read."""


class Entry(NamedTuple):
    """One call on the way down, and what it runs."""

    call: cst.Call
    callee: Callee


class Frame(NamedTuple):
    """A block that is reached. `stack` leads to it from the block at which the walk started."""

    block: cst.CSTNode
    stack: tuple[Entry, ...] = ()

    def path_to(self, node: cst.CSTNode) -> tuple[cst.CSTNode, ...]:
        """Returns the calls that lead to a node of the block, the outermost first, and then the node."""
        return (*(entry.call for entry in self.stack), node)


Enters = Callable[[Frame, Entry], Hashable | None]
"""Gives the state in which a callee is entered, or None to leave it out."""


@memoised(())
def calls_in(block: cst.CSTNode) -> list[cst.Call]:
    """Returns the calls that run with a block, or with an expression."""
    return [node for node in executed(block) if type(node) is cst.Call]


def _bound_callees(node: cst.BaseExpression, stack: tuple[Entry, ...]) -> Iterator[Callee]:
    """Yields `callees`, with a parameter replaced by what the call on the stack has passed for it."""
    for callee in callees(node):
        parameter = callee.parameter
        home = function_with(parameter) if parameter else None
        index = next(
            (at for at in reversed(range(len(stack))) if home and stack[at].callee.function is home), None
        )
        given = None
        if parameter and index is not None:
            given = stack[index].callee.argument_for(parameter, stack[index].call)
        if given is None:
            yield callee
        else:
            yield from _bound_callees(given, stack[:index])


def _waits_for(call: cst.Call) -> bool:
    """Returns whether the coroutine that a call makes is run to its end by the same function."""
    if isinstance(parent(call), cst.Await | cst.Yield | cst.WithItem | cst.From | cst.Return | cst.Lambda):
        return True
    home = enclosing_function(call)
    found = awaitable_runs(call)
    return any(run.kind == "called" and enclosing_function([*run.via, run.node][0]) is home for run in found)


def _implementations(method: Function) -> list[Function]:
    """Returns the overrides of a method: by its name if that is rare, to spare a search for subclasses."""
    if len(files_defining(method.name)) > _RARE_NAME:
        return overrides(method)
    namesakes = (found for found in methods_named(method.name) if found is not method)
    return [found for found in namesakes if found.cls and method.cls in mro(found.cls)]


def run_by(call: cst.Call, stack: tuple[Entry, ...] = ()) -> list[Callee]:
    """Returns what runs while a call is under way: not a timer's callback, nor a coroutine left for later."""
    start = registration(call)
    is_awaited = isinstance(parent(call), cst.Await)
    runner_of = argument(call, 0) if is_awaited and is_listed(call.func, "function-runners") else None
    if (
        start
        and is_awaited
        and isinstance(start.callback, cst.BaseExpression)
        and start.timer.coroutine != "object"
    ):
        return list(_bound_callees(start.callback, stack))
    if start:
        return []
    found = []
    for callee in _bound_callees(runner_of or call.func, stack):
        function = callee.function
        if function and function.is_async and not function.is_generator and not _waits_for(call):
            continue
        replacements = (
            _implementations(function)
            if function and function.module.is_own and is_abstract(function)
            else None
        )
        if replacements is None:
            found.append(callee)
        else:
            found += [callee._replace(function=method) for method in replacements] or [Callee(callee.node)]
    return found


def own_code(frame: Frame, entry: Entry) -> Hashable | None:
    """Enters each of the project's own functions once."""
    function = entry.callee.function
    return () if function and function.module.is_own else None


@search
def frames(block: cst.CSTNode, enters: Enters = own_code) -> Iterator[Frame | Gap]:
    """Finds the blocks that run when one does: itself, the bodies of what it calls, and so on."""
    pending = [Frame(block)]
    seen: set[tuple[Function, Hashable]] = set()
    for frame in pending:
        yield frame
        for call in calls_in(frame.block):
            for callee in run_by(call, frame.stack):
                function, entry = callee.function, Entry(call, callee)
                if function is None or not has_body(function):
                    continue
                state = enters(frame, entry)
                # What a function runs can depend on the callables that it is given.
                given = call if any(map(_is_callable, (*callee.arguments, *call.args))) else None
                if state is not None and (function, (state, given)) not in seen:
                    seen.add((function, (state, given)))
                    pending.append(Frame(function.node.body, (*frame.stack, entry)))
        if len(pending) > MOST_FUNCTIONS:
            yield from pending[pending.index(frame) + 1 :]
            yield cut_short(block)
            return


def _is_callable(arg: cst.Arg) -> bool:
    return isinstance(value_of(arg.value), Function | Method) or partial_of(arg.value) is not None


@search
def reached_calls(block: cst.CSTNode) -> Iterator[tuple[cst.CSTNode, ...] | Gap]:
    """Finds the path to each call that is made while a block runs, in it or in the project's functions."""
    for frame in frames(block).with_gaps():
        yield from [frame] if isinstance(frame, Gap) else map(frame.path_to, calls_in(frame.block))


def path_to_any(block: cst.CSTNode, nodes: Iterable[cst.CSTNode]) -> tuple[cst.CSTNode, ...] | None:
    """Returns the shortest path by which running a block runs one of some nodes, such as a store."""
    wanted = list(nodes)
    for frame in frames(block) if wanted else ():
        for node in wanted:
            if contains(frame.block, node) and owner(node) is owner(frame.block):
                return frame.path_to(node)
    return None
