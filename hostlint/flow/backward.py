"""Follows a value backwards: where does it come from?"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import libcst as cst

from hostlint.flow.naming import is_listed, is_own
from hostlint.flow.variables import holder_class, stores_of
from hostlint.resolve.calls import callee_of, passed
from hostlint.resolve.classes import find_method, function_with, method_kind, receiver_class
from hostlint.resolve.constants import constant_expression
from hostlint.resolve.context import memoised
from hostlint.resolve.inference import bound_value, value_of
from hostlint.resolve.references import constructions, resolved_references, subclasses
from hostlint.resolve.scopes import Class
from hostlint.resolve.search import Gap, cut_short, search
from hostlint.resolve.values import Value
from hostlint.source.syntax import SEQUENCES, assigned, call_of, is_name
from hostlint.source.tree import parent

Source = cst.BaseExpression | cst.Param
Inputs = Callable[[cst.BaseExpression], Iterable[cst.BaseExpression]]
"""Gives the expressions whose content another one passes on, such as `text` for `text.strip()`."""
MOST_STEPS = 2000
"""For one value. The search is then cut short."""
_MOST_HEIRS = 100
"""With more, a class is a framework's base, and what all its heirs pass says nothing about one of them."""


class Origin(NamedTuple):
    """An expression or parameter behind which nothing more is known. `via` are the calls that returned it."""

    node: Source
    via: tuple[cst.Call, ...] = ()


def _given_to(store: cst.CSTNode) -> list[cst.BaseExpression]:
    """Returns what a target is assigned or, in a loop over a written-out sequence, each of its items."""
    if value := assigned(store):
        return [value]
    loop = parent(store)
    items = constant_expression(loop.iter) if isinstance(loop, cst.For | cst.CompFor) else None
    if isinstance(items, SEQUENCES) and all(type(item) is cst.Element for item in items.elements):
        return [item.value for item in items.elements]
    return []


@memoised(())
def definitions(node: cst.BaseExpression) -> list[Source]:
    """Returns what a name or attribute was given, one step back. `None`, as a placeholder, is left out.

    A target whose value is not written out, as in `with ... as name`, stands for itself.
    """
    if type(node) is cst.Attribute and (cls := holder_class(node)):
        getter = find_method(cls, node.attr.value)
        if getter and is_own(getter) and method_kind(getter) == "property":
            return [*getter.returned]
    found: list[Source] = []
    for store in stores_of(node):
        statement = parent(store)
        if type(statement) is not cst.AnnAssign or statement.value is not None:
            found += _given_to(store) or [store]
    return [source for source in found if not is_name(source, "None") and source is not node]


def operands(node: cst.BaseExpression) -> list[cst.BaseExpression]:
    """Returns the parts of an expression of which it has the very value, such as both sides of `a or b`."""
    if type(node) is cst.IfExp:
        return [node.body, node.orelse]
    if type(node) is cst.BooleanOperation:
        return [node.left, node.right]
    if type(node) is cst.NamedExpr:
        return [node.value]
    if type(node) is cst.Await:
        return [node.expression]
    if type(node) is cst.Call and node.args and is_listed(node.func, "identity-calls"):
        return [node.args[-1].value]
    return []


def argument_for(parameter: cst.Param, call: cst.Call) -> cst.BaseExpression | None:
    """Returns what one call passes to a parameter, or else its default. None if it may be spread."""
    given = next((arg.value for arg, landing in passed(call) if landing.node is parameter), None)
    is_spread = any(arg.star for arg in call.args)
    return given or (None if is_spread else parameter.default)


def _direct_arguments(parameter: cst.Param) -> Iterator[cst.BaseExpression | Gap]:
    """Yields what is passed by the calls that the resolver knows. `callers` is built on this."""
    function = function_with(parameter)
    heirs = subclasses(function.cls) if function.name == "__init__" and function.cls else ()
    if any(islice(heirs, _MOST_HEIRS, None)):
        yield cut_short(parameter)
        return
    named = constructions(function) if function.name == "__init__" else resolved_references(function)
    for node in named.with_gaps():
        if isinstance(node, Gap):
            yield node
        elif (call := call_of(node)) and (given := argument_for(parameter, call)):
            yield given


def _earlier(origin: Origin, through: Inputs | None) -> Iterator[Origin | Gap]:
    node, via = origin
    if isinstance(node, cst.Param):
        if node.star or receiver_class(node):
            return
        if via and callee_of(via[-1]) is function_with(node):
            given = argument_for(node, via[-1])
            yield from [Origin(given, via[:-1])] if given else ()
        elif is_own(function_with(node)):
            yield from (arg if isinstance(arg, Gap) else Origin(arg) for arg in _direct_arguments(node))
    elif inputs := [*operands(node), *(through(node) if through else ())]:
        yield from (Origin(value, via) for value in inputs)
    elif isinstance(node, cst.Name | cst.Attribute):
        yield from (Origin(source, via) for source in definitions(node))
    elif type(node) is cst.Call and node not in via and not isinstance(value_of(node.func), Class):
        callee = callee_of(node)
        if callee and is_own(callee):
            yield from (Origin(value, (*via, node)) for value in callee.returned)


@search
def origins(node: Source, through: Inputs | None = None) -> Iterator[Origin | Gap]:
    """Finds where a value comes from, through variables, attributes, results and parameters.

    `through` adds steps of the caller's own.
    """
    pending = [Origin(node)]
    seen: set[tuple[Source, cst.Call | None]] = {(node, None)}
    for origin in pending:
        if len(pending) > MOST_STEPS:
            yield cut_short(node)
            return
        is_end = True
        for earlier in _earlier(origin, through):
            if isinstance(earlier, Gap):
                yield earlier
                continue
            is_end = False
            key = earlier.node, earlier.via[-1] if earlier.via else None
            if key not in seen and not is_name(earlier.node, "None"):
                seen.add(key)
                pending.append(earlier)
        if is_end:
            yield origin


def _value_at(source: Source) -> Value | None:
    """Returns what an expression or a parameter stands for."""
    return bound_value([source]) if isinstance(source, cst.Param) else value_of(source)


@memoised(())
def possible_values(node: cst.BaseExpression) -> list[Value | None]:
    """Returns each thing that an expression may stand for, with None for any that is not known."""
    if (value := value_of(node)) is not None:
        return [value]
    found = origins(node)
    values = [_value_at(origin.node) for origin in found]
    return list(dict.fromkeys([*values, *([] if values and found.complete else [None])]))


@memoised()
def parameter_behind(node: cst.BaseExpression) -> cst.Param | None:
    """Returns the parameter through which a value came in, also by way of variables and attributes."""
    sources = definitions(node) if isinstance(node, cst.Name | cst.Attribute) else []
    if len(sources) != 1:
        return None
    if isinstance(source := sources[0], cst.Param):
        return None if source.star or receiver_class(source) else source
    return parameter_behind(source)
