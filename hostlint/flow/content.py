"""Follows content backwards, through whatever passes it on: which expressions is a text or stream made of?"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.flow.backward import MOST_STEPS, Source, argument_for, definitions, operands
from hostlint.flow.naming import is_own
from hostlint.resolve.calls import callee_of
from hostlint.resolve.classes import function_with, receiver_class
from hostlint.resolve.inference import value_of
from hostlint.resolve.pieces import module_of
from hostlint.resolve.references import Where, constructions, resolved_references
from hostlint.resolve.scopes import Class, Function
from hostlint.resolve.search import Gap, cut_short, search
from hostlint.source.syntax import call_of, is_target
from hostlint.source.tree import ancestors, find

Parts = Callable[[cst.BaseExpression], Sequence[cst.BaseExpression] | None]
"""Gives the expressions whose content another passes on: none to stop there, None for the usual steps."""


class Ingredient(NamedTuple):
    """An expression or parameter on the way back. `via` are the calls that returned it, outermost first."""

    node: Source
    via: tuple[cst.Call, ...] = ()
    passed_by: tuple[cst.Call, ...] = ()
    """The calls that passed it in as an argument, the nearest first."""


def taken_from(target: cst.CSTNode) -> cst.BaseExpression | None:
    """Returns what a target is entered, iterated or unpacked from."""
    for above, _ in ancestors(target) if is_target(target) else ():
        if isinstance(above, cst.For | cst.CompFor):
            return above.iter
        if isinstance(above, cst.WithItem):
            return above.item
        if isinstance(above, cst.Assign | cst.AugAssign):
            return above.value
    return None


def _results(function: Function) -> list[cst.BaseExpression]:
    yielded = (node.value for node in find(function.node.body, cst.Yield))
    return [
        *function.returned,
        *(value.item if isinstance(value, cst.From) else value for value in yielded if value),
    ]


@search
def direct_calls(function: Function) -> Iterator[cst.Call | Gap]:
    """Finds the calls that the resolver knows, near the function. Only their arguments can be matched."""
    find_names = constructions if function.name == "__init__" else resolved_references
    for node in find_names(function, Where.NEAR).with_gaps():
        if isinstance(node, Gap):
            yield node
        elif call := call_of(node):
            yield call


def _stays_in_module(calls: tuple[cst.Call, ...]) -> bool:
    return all((callee := callee_of(call)) and callee.module is module_of(call) for call in calls)


def _arguments(ingredient: Ingredient, parameter: cst.Param, levels: int) -> Iterator[Ingredient | Gap]:
    _, via, passed_by = ingredient
    function = function_with(parameter)
    if via and callee_of(via[-1]) is function:
        if given := argument_for(parameter, via[-1]):
            yield Ingredient(given, via[:-1], passed_by)
    elif len(passed_by) < levels and is_own(function) and _stays_in_module(passed_by):
        for call in direct_calls(function).with_gaps():
            if isinstance(call, Gap):
                yield call
            elif given := argument_for(parameter, call):
                yield Ingredient(given, (), (*passed_by, call))


def _earlier(ingredient: Ingredient, parts: Parts, levels: int) -> Iterator[Ingredient | Gap]:
    node, via, passed_by = ingredient
    found: Sequence[Source] | None = None
    if isinstance(node, cst.Param):
        if not node.star and not receiver_class(node):
            yield from _arguments(ingredient, node, levels)
    elif whole := taken_from(node):
        found = [whole]
    elif (found := parts(node)) is not None or (found := operands(node)):
        pass
    elif isinstance(node, cst.Name | cst.Attribute):
        found = definitions(node)
    elif type(node) is cst.Call and len(via) <= levels and not isinstance(value_of(node.func), Class):
        callee = callee_of(node)
        if callee and is_own(callee):
            yield from (Ingredient(result, (*via, node), passed_by) for result in _results(callee))
    yield from (ingredient._replace(node=source) for source in found or ())


@search
def ingredients(node: Source, parts: Parts, levels: int) -> Iterator[Ingredient | Gap]:
    """Finds an expression and all whose content may be in it, up to `levels` calls away.

    The callers of a caller in another module are left out.
    """
    pending = [Ingredient(node)]
    seen = set(pending)
    for ingredient in pending:
        if len(pending) > MOST_STEPS:
            yield cut_short(node)
            return
        yield ingredient
        for earlier in _earlier(ingredient, parts, levels):
            if isinstance(earlier, Gap):
                yield earlier
            elif earlier not in seen:
                seen.add(earlier)
                pending.append(earlier)
