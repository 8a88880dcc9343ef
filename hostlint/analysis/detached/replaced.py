"""Finds where the object behind a held method is replaced while the method is kept."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.detached.flow import calls_of, reads_of
from hostlint.analysis.detached.storage import Taken, stored_in
from hostlint.resolve.bindings import bindings_in, bindings_of, home_of, reaching
from hostlint.resolve.calls import callee_of, parameter_for
from hostlint.resolve.classes import attribute_stores, attribute_uses, function_with, mro, self_class
from hostlint.resolve.scopes import Class, Function, Module, enclosing_function
from hostlint.source.syntax import (
    LOOPS,
    assigned,
    call_of,
    conditions,
    dotted,
    is_name,
    last_name,
    leaves,
    receiving_call,
    statements,
    targets,
)
from hostlint.source.tree import ancestors, contains, descendants, find, parent, precedes

_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "__attrs_post_init__", "setUp", "setup_method")


class Stale(NamedTuple):
    """`replacement` is the assignment of the receiver; `use` is a call that may come after it."""

    replacement: cst.CSTNode
    use: cst.CSTNode


def _slot(receiver: cst.BaseExpression) -> cst.BaseExpression:
    """`self.a` for `self.a.b`, and for a variable that was stored in `self.a` or read from it."""
    while type(receiver) is cst.Attribute and not self_class(receiver.value):
        receiver = receiver.value
    if type(receiver) is cst.Name and isinstance(home_of(receiver), Function):
        for binding in reaching(receiver)[:1]:
            if isinstance(binding, cst.CSTNode):
                value = assigned(binding) if type(binding) is cst.Name else None
                twins = [
                    value,
                    *(targets(value) if value else ()),
                    *(t for use in reads_of(binding) for t in targets(use)),
                ]
                for twin in twins:
                    if type(twin) is cst.Attribute and self_class(twin.value):
                        return twin
    return receiver


def _stores(slot: cst.CSTNode) -> list[cst.CSTNode]:
    """The assignments to an attribute of `self`, or to a module's variable."""
    if type(slot) is cst.Attribute and (cls := self_class(slot.value)):
        owners = (one for one in mro(cls) if isinstance(one, Class) and one.module.is_own)
        return [store for owner in owners for store in attribute_stores(owner, slot.attr.value)]
    if type(slot) is cst.Name and isinstance(home_of(slot), Module):
        return [one for one in bindings_of(slot) if type(one) is cst.Name]
    return []


def _is_first_use(store: cst.CSTNode) -> bool:
    """`if self.sock is None: self.sock = ...`, in a class that never clears it again."""
    name = dotted(store)
    for test, outcome in conditions(store):
        is_unset = type(test) is cst.UnaryOperation or (
            type(test) is cst.Comparison and isinstance(test.comparisons[0].operator, cst.Is | cst.Equal)
        )
        if is_unset == outcome and any(dotted(node) == name for node in descendants(test)[:2]):
            return not any(is_name(assigned(one), "None") and _is_later(one) for one in _stores(store))
    return False


def _is_later(store: cst.CSTNode) -> bool:
    function = enclosing_function(store)
    return function is not None and function.name not in _CONSTRUCTORS


def replacements(receiver: cst.BaseExpression) -> list[cst.CSTNode]:
    """The assignments that give a receiver another object after construction."""
    stores = (
        store
        for store in _stores(_slot(receiver))
        if _is_later(store) and type(parent(store)) is not cst.AugAssign
    )
    return [store for store in stores if not is_name(assigned(store), "None") and not _is_first_use(store)]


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


def _is_refreshed(step: cst.CSTNode, aliases: list[cst.CSTNode], depth: int = 3) -> bool:
    """Whether the function of `step` assigns the alias too, or else each of its callers in the class does."""
    function = enclosing_function(step)
    if function is None or function.name in _CONSTRUCTORS:
        return True
    if any(
        not precedes(node, step) or not _reads_receiver(store) for node, store in _steps(function, aliases)
    ):
        return True
    uses = attribute_uses(function.cls, function.name) if function.cls and depth else []
    is_helper = function.name.startswith("_") or any(_is_later(use) for use in uses)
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


def staleness(method: Taken) -> Stale | None:
    """A way in which a held method is called after its receiver has been given another object."""
    call = receiving_call(method.node)
    target = stored_in(method.node)
    is_handed = call and type(call.func) is cst.Attribute and self_class(call.func.value)
    if not (target or is_handed) or not (stores := replacements(method.receiver)):
        return None
    if target is None:
        parameter = parameter_for(method.node)
        return _across_call(parameter, stores, function_with(parameter)) if parameter else None
    if type(target) is cst.Name and isinstance(home := home_of(target), Function):
        return _across_call(target, stores, home)
    uses = [call.func for call in calls_of(method.node)]
    aliases = _stores(target.value if type(target) is cst.Subscript else target)
    if not uses or not aliases or all(enclosing_function(use) is enclosing_function(target) for use in uses):
        return None
    return next((Stale(store, uses[0]) for store in stores if not _is_refreshed(store, aliases)), None)
