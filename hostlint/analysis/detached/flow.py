"""Follows a value forwards: through variables, attributes, containers and parameters."""

from collections.abc import Iterator

import libcst as cst

from hostlint.resolve.bindings import bindings_of, home_of, reaching
from hostlint.resolve.calls import mentions_of, parameter_for, uses_of
from hostlint.resolve.classes import attribute_uses, mro, self_class
from hostlint.resolve.context import memoised
from hostlint.resolve.inference import value_of
from hostlint.resolve.names import names_of
from hostlint.resolve.scopes import Class, Module
from hostlint.resolve.values import Instance
from hostlint.source.syntax import SEQUENCES, argument, call_of, is_target, last_name, receiving_call, targets
from hostlint.source.tree import parent

ADDERS = ("append", "appendleft", "add", "insert", "setdefault")
_TAKERS = ("get", "pop", "popleft")
_VIEWS = ("values", "copy")
_MOST_STEPS = 150
Step = tuple[cst.CSTNode, int]
"""An expression, and how many containers lie between it and the value."""


@memoised(())
def reads_of(target: cst.CSTNode) -> list[cst.CSTNode]:
    """The expressions that may read what was bound to a variable, parameter or attribute of `self`."""
    if type(target) is cst.Param:
        return [use for use in uses_of(target) if target in reaching(use)]
    if type(target) is cst.Attribute and (cls := self_class(target.value)):
        owners = [one for one in mro(cls) if isinstance(one, Class) and one.module.is_own]
        uses = (use for owner in owners for use in attribute_uses(owner, target.attr.value))
        return list(
            dict.fromkeys([*(use for use in uses if not is_target(use)), *_reads_on(cls, target.attr.value)])
        )
    if type(target) is not cst.Name:
        return []
    home = home_of(target)
    if isinstance(home, Class):
        return _reads_on(home, target.value)
    if isinstance(home, Module):
        found = mentions_of(home, target.value, target.value)
        return [use for use in found if type(use) is not cst.Name or isinstance(home_of(use), Module)]
    return [use for use in uses_of(target) if target in reaching(use)]


def _reads_on(cls: Class, name: str) -> list[cst.CSTNode]:
    """`x.name` in the class's module, wherever `x` is the class, a subclass or one of their instances."""
    found: list[cst.CSTNode] = []
    for node in cls.module.names(name):
        if type(above := parent(node)) is cst.Attribute and above.attr is node and not is_target(above):
            holder = value_of(above.value)
            holder = holder.cls if isinstance(holder, Instance) else holder
            if isinstance(holder, Class) and cls in mro(holder):
                found.append(above)
    return found


def _holders(container: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """The other expressions that read the container which this one reads."""
    if type(container) is cst.Name:
        for binding in bindings_of(container):
            if isinstance(binding, cst.CSTNode):
                yield from reads_of(binding)
    else:
        yield from reads_of(container)


def _into(target: cst.CSTNode, depth: int) -> Iterator[Step]:
    if type(target) is cst.Subscript:
        yield from _into_container(target.value, depth)
    elif isinstance(target, SEQUENCES) and depth:
        for element in target.elements:
            yield from _into(element.value, depth - 1)
    else:
        yield from ((read, depth) for read in reads_of(target))


def _into_container(container: cst.CSTNode, depth: int) -> Iterator[Step]:
    if type(container) is cst.Subscript:
        return _into_container(container.value, depth + 1)
    if type(container) is cst.Call and type(container.func) is cst.Attribute:  # `table.setdefault(key, [])`
        return _into_container(container.func.value, depth + 1)
    return ((read, depth + 1) for read in _holders(container))


def _next(node: cst.CSTNode, depth: int) -> Iterator[Step]:
    above = parent(node)
    for target in (assigned := targets(node)):
        yield from _into(target, depth)
    if isinstance(above, cst.NamedExpr | cst.BooleanOperation) or (
        type(above) is cst.IfExp and node is not above.test
    ):
        yield above, depth
    elif type(above) is cst.Param and above.default is node:
        yield from _into(above, depth)
    elif isinstance(above, cst.Element | cst.DictElement) and above.value is node and not assigned:
        yield parent(above) or above, depth + 1
    elif call := receiving_call(node):
        name = last_name(call.func)
        if parameter := parameter_for(node):
            yield from _into(parameter, depth)
        elif name in ADDERS and type(call.func) is cst.Attribute:
            yield from _into_container(call.func.value, depth)
        elif name == "dict" and not depth:
            yield call, 1
        elif name == "cast" or (depth and name in ("list", "tuple", "sorted", "reversed")):
            yield call, depth
    elif depth:
        yield from _out_of(node, above, depth)


def _out_of(container: cst.CSTNode, above: cst.CSTNode | None, depth: int) -> Iterator[Step]:
    if type(above) is cst.Subscript and above.value is container and not is_target(above):
        yield above, depth - 1
    elif isinstance(above, cst.For | cst.CompFor) and above.iter is container:
        yield from _into(above.target, depth - 1)
    elif type(above) is cst.Attribute and (call := call_of(above)):
        change = dict.fromkeys(_TAKERS, -1) | dict.fromkeys(_VIEWS, 0) | {"items": 1}
        if above.attr.value in change:
            yield call, depth + change[above.attr.value]


@memoised(())
def destinations(origin: cst.CSTNode) -> list[cst.CSTNode]:
    """The expressions that may have the value which an expression or parameter has, itself included."""
    steps = list(_into(origin, 0)) if type(origin) is cst.Param else [(origin, 0)]
    seen = set(steps)
    for node, depth in steps:
        for step in _next(node, depth) if len(steps) < _MOST_STEPS else ():
            if step not in seen and step[1] < 4:
                seen.add(step)
                steps.append(step)
    return [node for node, depth in steps if not depth]


def calls_of(origin: cst.CSTNode) -> list[cst.Call]:
    """Where the value is called, directly or in a `partial` that is."""
    calls = []
    for node in destinations(origin):
        if (partial := receiving_call(node)) and is_partial(partial) and argument(partial, 0) is node:
            calls += [call for held in destinations(partial) if (call := call_of(held))]
        elif call := call_of(node):
            calls.append(call)
    return calls


def is_partial(call: cst.Call) -> bool:
    return "functools.partial" in names_of(call.func)
