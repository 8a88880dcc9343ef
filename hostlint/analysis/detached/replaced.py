"""Finds where the object behind a held method is replaced while the method is kept."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.detached.flow import calls_of, reads_of
from hostlint.analysis.detached.slots import is_later, replacements, stores_of
from hostlint.analysis.detached.storage import Taken, stored_in
from hostlint.resolve.bindings import bindings_in, bindings_of, home_of
from hostlint.resolve.calls import callee_of, parameter_for
from hostlint.resolve.classes import attribute_uses, function_with, mro, self_class
from hostlint.resolve.inference import value_of
from hostlint.resolve.scopes import Class, Function, enclosing_class, enclosing_function
from hostlint.source.syntax import (
    LOOPS,
    assigned,
    call_of,
    last_name,
    leaves,
    receiving_call,
    statements,
    targets,
)
from hostlint.source.tree import ancestors, contains, find, precedes

_CALLERS = 3


class Stale(NamedTuple):
    """`replacement` is the assignment of the receiver; `use` is a call that may come after it."""

    replacement: cst.CSTNode
    use: cst.CSTNode


def _own_calls(function: Function) -> Iterator[tuple[cst.Call, Function]]:
    for call in find(function.node.body, cst.Call):
        is_own = type(call.func) is cst.Name or (
            type(call.func) is cst.Attribute and not _is_foreign(call.func)
        )
        if is_own and (callee := callee_of(call)) and callee.module.is_own:
            yield call, callee


def _is_foreign(method: cst.Attribute) -> bool:
    return not self_class(method.value) and last_name(getattr(method.value, "func", None)) != "super"


def _steps(
    function: Function, stores: list[cst.CSTNode], depth: int = 3
) -> list[tuple[cst.CSTNode, cst.CSTNode]]:
    """The nodes of a function that run one of `stores`, themselves or in a callee, each with that store."""
    found = [(store, store) for store in stores if enclosing_function(store) is function]
    for call, callee in _own_calls(function) if depth else ():
        found += [(call, store) for _, store in _steps(callee, stores, depth - 1)[:1]]
    return found


def _is_refreshed(step: cst.CSTNode, aliases: list[cst.CSTNode], depth: int = _CALLERS) -> bool:
    """Whether the function of `step` assigns the alias too, or else each of its callers in the class does."""
    function = enclosing_function(step)
    if function is None or (depth < _CALLERS and not is_later(step)):
        return True
    if any(
        not precedes(node, step) or not _reads_receiver(store) for node, store in _steps(function, aliases)
    ):
        return True
    uses = attribute_uses(function.cls, function.name) if function.cls and depth else []
    is_helper = function.name.startswith("_") or any(is_later(use) for use in uses)
    return (
        bool(uses)
        and is_helper
        and all(call_of(use) and _is_refreshed(use, aliases, depth - 1) for use in uses)
    )


def _reads_receiver(store: cst.CSTNode) -> bool:
    value = assigned(store)
    return type(value) is cst.Attribute and type(value.value) is cst.Attribute


def _can_follow(first: cst.CSTNode, then: cst.CSTNode, held_since: cst.CSTNode) -> bool:
    """Whether `held_since`, `first` and `then` can run in that order, `held_since` only once."""
    if not precedes(held_since, first):
        return False
    blocks = [
        above
        for above, _ in ancestors(first)
        if type(above) is cst.IndentedBlock and not contains(above, then)
    ]
    ends = [statements(block)[-1] for block in blocks if leaves(block)]
    if any(isinstance(end, cst.Return | cst.Raise) for end in ends):
        return False
    loops = [above for above, _ in ancestors(first) if isinstance(above, LOOPS) and contains(above, then)]
    if any(not contains(loop, held_since) for loop in loops) and not any(
        type(end) is cst.Break for end in ends
    ):
        return True
    is_other_branch = any(
        type(above) is cst.If and child is above.orelse and contains(above.body, first)
        for above, child in ancestors(then)
    )
    return (
        precedes(first, then) and not is_other_branch and not any(type(end) is cst.Continue for end in ends)
    )


def _across_call(holder: cst.CSTNode, stores: list[cst.CSTNode], function: Function) -> Stale | None:
    calls = [
        call for read in reads_of(holder) if (call := call_of(read)) and enclosing_function(call) is function
    ]
    rebound = (
        bindings_of(holder)
        if type(holder) is cst.Name
        else bindings_in(function, last_name(getattr(holder, "name", None)))
    )
    for step, store in _steps(function, stores) if calls and len(rebound) == 1 else ():
        if use := next((call for call in calls if _can_follow(step, call, holder)), None):
            return Stale(store, use.func)
    return None


def _are_related(first: cst.CSTNode, second: cst.CSTNode) -> bool:
    one, other = enclosing_class(first), enclosing_class(second)
    return one is None or other is None or one in mro(other) or other in mro(one)


def _aliases(target: cst.CSTNode) -> list[cst.CSTNode]:
    """Every place that fills the same attribute, variable or table. A `setattr` stands for itself."""
    return (
        [target]
        if type(target) is cst.Call
        else stores_of(target.value if type(target) is cst.Subscript else target)
    )


def is_kept_fresh(method: Taken, target: cst.CSTNode) -> bool:
    """Whether the receiver is replaced, and the method taken again each time."""
    stores = replacements(method.receiver)
    aliases = _aliases(target) if stores else []
    return bool(aliases) and all(_is_refreshed(store, aliases) for store in stores)


def _keeper(call: cst.Call | None) -> cst.CSTNode | None:
    """The attribute that holds an object of the project's which is made with the method."""
    found = targets(call) if call and isinstance(value_of(call.func), Class) else []
    return next((one for one in found if type(one) is cst.Attribute), None)


def _is_offered(target: cst.CSTNode) -> bool:
    """Whether it is a public name, for callers outside the project."""
    name = last_name(target)
    is_public = bool(name) and not name.startswith("_") and type(assigned(target)) is cst.Attribute
    return is_public or type(target) is cst.Call


def staleness(method: Taken) -> Stale | None:
    """A way in which a held method is called after its receiver has been given another object."""
    call = receiving_call(method.node)
    target = stored_in(method.node) or _keeper(call)
    is_handed = call and type(call.func) is cst.Attribute and self_class(call.func.value)
    if not (target or is_handed) or not (stores := replacements(method.receiver)):
        return None
    if target is None:
        parameter = parameter_for(method.node)
        return _across_call(parameter, stores, function_with(parameter)) if parameter else None
    if type(target) is cst.Name and isinstance(home := home_of(target), Function):
        return _across_call(target, stores, home)
    uses: list[cst.CSTNode] = [call.func for call in calls_of(method.node)]
    aliases = _aliases(target)
    if not uses and _is_offered(target):
        uses = [target]
    elif all(enclosing_function(use) is enclosing_function(target) for use in uses):
        return None
    if not aliases:
        return None
    if any(map(is_later, aliases)):  # the other object may announce its changes
        stores = [store for store in stores if _are_related(store, target)]
    return next((Stale(store, uses[0]) for store in stores if not _is_refreshed(store, aliases)), None)
