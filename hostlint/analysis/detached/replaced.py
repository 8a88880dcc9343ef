"""Finds where the object behind a held method is replaced while the method is kept."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.detached.held import (
    Taken,
    calls_of,
    holder_of,
    is_alias,
    is_called,
    is_declared_method,
    is_local,
    is_method,
    lasting_holder,
)
from hostlint.flow import (
    Destination,
    Frame,
    after,
    always_follows,
    are_related,
    calls_in,
    can_follow,
    facts_at,
    flow_from,
    frames,
    holder_class,
    partial_of,
    reads_of,
    stores_of,
)
from hostlint.flow.summaries import Entry
from hostlint.resolve.references import local_reads, subclasses
from hostlint.semantic import (
    Class,
    Function,
    Module,
    Super,
    attribute_stores,
    attribute_uses,
    bindings_of,
    enclosing_class,
    enclosing_function,
    find_method,
    home_of,
    memoised,
    module_of,
    mro,
    parameter_for,
    project,
    self_class,
    value_of,
)
from hostlint.source.control import point_of
from hostlint.source.syntax import (
    assigned,
    call_of,
    dotted,
    is_name,
    last_name,
    receiving_call,
    targets,
)
from hostlint.source.tree import contains, parent


class Stale(NamedTuple):
    """`replacement` assigns the receiver; `use` is a callee that may run after it, or the public holder."""

    replacement: cst.CSTNode
    use: cst.CSTNode


def _slots(method: Taken) -> Iterator[cst.CSTNode]:
    """Yields `self.a.b` and `self.a`; for a variable, the attribute that it is stored in or read from too."""
    receiver = method.receiver
    while type(receiver) is cst.Attribute:
        yield receiver
        cls = self_class(receiver.value) if is_alias(method) else None
        getter = cls and find_method(cls, receiver.attr.value)
        yield from (result for result in (getter.returned if getter else ()) if type(result) is cst.Attribute)
        receiver = receiver.value
    if type(receiver) is not cst.Name or self_class(receiver):
        return
    yield receiver
    stores = stores_of(receiver) if isinstance(home_of(receiver), Function) and is_alias(method) else []
    if len(stores) == 1:
        value = assigned(stores[0])
        copies = (target for read in reads_of(stores[0]) for target in targets(read))
        for twin in (value, *(targets(value) if value else ()), *copies):
            if type(twin) is cst.Attribute and self_class(twin.value):
                yield twin


def _assignments(slot: cst.CSTNode, in_subclasses: bool = False) -> list[cst.CSTNode]:
    """Returns what assigns an attribute of a known class in its own methods, or a module's variable."""
    if type(slot) is cst.Attribute and (cls := holder_class(slot)):
        family = [*mro(cls), *(subclasses(cls) if in_subclasses else ())]
        own = (found for found in family if isinstance(found, Class) and found.module.is_own)
        return [store for found in own for store in attribute_stores(found, slot.attr.value)]
    if type(slot) is cst.Name and isinstance(home_of(slot), Module):
        return [binding for binding in bindings_of(slot) if type(binding) is cst.Name]
    return []


def _is_later(node: cst.CSTNode) -> bool:
    """Returns whether a node runs after its object has been constructed."""
    function = enclosing_function(node)
    return function is not None and function.name not in project().catalogue["constructors"]


def _is_first_use(store: cst.CSTNode) -> bool:
    """Returns whether it is `if self.sock is None: self.sock = ...`, and nothing clears the slot again."""
    for test, holds in facts_at(store):
        is_unset = not holds
        if type(test) is cst.Comparison and is_name(test.comparisons[0].comparator, "None"):
            is_unset = holds == isinstance(test.comparisons[0].operator, cst.Is | cst.Equal)
            test = test.left
        if is_unset and dotted(test) == dotted(store):
            return not any(
                is_name(assigned(other), "None") and _is_later(other) for other in _assignments(store)
            )
    return False


def _follows_in_constructor(store: cst.CSTNode, read: cst.CSTNode) -> bool:
    """Returns whether a constructor assigns a slot after it has been read, there or in a base's."""
    function, reader = enclosing_function(store), enclosing_function(read)
    if function is None or reader is None or function.name != reader.name:
        return False
    if function is reader:
        return point_of(store) in after(read)
    inherited = (call for call in calls_in(function.node.body) if last_name(call.func) == reader.name)
    is_subclass = function.cls is not None and reader.cls in mro(function.cls)
    return is_subclass and any(can_follow(call, store) for call in inherited)


@memoised(())
def _replacements(method: Taken) -> list[cst.CSTNode]:
    """Returns the assignments that can give a method's receiver another object after it has been read."""
    receiver, found = method.receiver, []
    for slot in _slots(method):
        for store in _assignments(slot, is_alias(method)):
            if not is_alias(method):
                is_after = _is_later(store) and module_of(store) is module_of(receiver)
            else:
                is_after = _is_later(store) or (slot is receiver and _follows_in_constructor(store, slot))
            is_new = type(parent(store)) is not cst.AugAssign and not is_name(assigned(store), "None")
            if is_after and is_new and not _is_first_use(store):
                found.append(store)
    return found


def _same_object(frame: Frame, entry: Entry) -> Hashable | None:
    """Enters the project's functions that are called by name or on `self`; at first, on any object too."""
    function, callee = entry.callee.function, entry.call.func
    if function is None or not function.module.is_own or isinstance(value_of(callee), Class):
        return None
    if type(callee) is cst.Attribute and frame.stack:
        return () if self_class(callee.value) or isinstance(value_of(callee.value), Super) else None
    return ()


def _steps(function: Function, stores: list[cst.CSTNode]) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
    """Yields the nodes of a function that are or run one of `stores`, each with that store."""
    homes = {home: store for store in reversed(stores) if (home := enclosing_function(store))}
    yield from ((store, store) for store in stores if enclosing_function(store) is function)
    for call in calls_in(function.node.body):
        entries = (frame.stack for frame in frames(call, _same_object))
        reached = (stack[-1].callee.function for stack in entries if stack and stack[0].call is call)
        runs = (home for callee in reached for home in homes if callee and _is_or_overrides(home, callee))
        if home := next(runs, None):
            yield call, homes[home]


def _is_or_overrides(method: Function, called: Function) -> bool:
    is_derived = method.cls is not None and called.cls in mro(method.cls)
    return method is called or (method.name == called.name and is_derived)


def _is_refreshed(step: cst.CSTNode, holders: list[cst.CSTNode], seen: tuple[Function, ...] = ()) -> bool:
    """Returns whether the function of `step`, or each caller in its class, goes on to run one of `holders`.

    They take the method again, or clear the receiver or the holder.
    """
    function = enclosing_function(step)
    if function is None or function in seen or (seen and not _is_later(step)):
        return True
    for node, holder in _steps(function, holders):
        value = assigned(holder)
        reads_slot = type(value) is cst.Attribute and type(value.value) is cst.Attribute
        if is_name(value, "None"):
            if always_follows(step, [node]):
                return True
        elif not reads_slot or can_follow(step, node):
            return True
    family = (cls for cls in mro(function.cls) if isinstance(cls, Class)) if function.cls else ()
    uses = [use for cls in family if cls.module.is_own for use in attribute_uses(cls, function.name)]
    is_helper = bool(uses) and (function.name.startswith("_") or any(map(_is_later, uses)))
    return is_helper and all(call_of(use) and _is_refreshed(use, holders, (*seen, function)) for use in uses)


def _holders_like(holder: cst.CSTNode) -> list[cst.CSTNode]:
    """Returns every place that fills the same attribute, variable or table. A `setattr` stands for itself."""
    if type(holder) is cst.Call:
        return [holder]
    if type(holder) is cst.Subscript:
        return [holder, *_assignments(holder.value)]
    return _assignments(holder, in_subclasses=True)


def is_kept_fresh(method: Taken) -> bool:
    """Returns whether the receiver is replaced, and the method taken again each time."""
    holder, stores = lasting_holder(holder_of(method.node)), _replacements(method)
    holders = _holders_like(holder) if holder and stores else []
    return bool(holders) and all(_is_refreshed(store, holders) for store in stores)


def _within_one_call(method: Taken) -> Stale | None:
    """Returns a call of the method that can follow a replacement, here or in a helper that gets it."""
    stores = _replacements(method)
    for run in calls_of(method) if stores else ():
        function = enclosing_function(run.node)
        is_here = function is enclosing_function(method.node) and not run.via
        if function is None or type(run.node) is not cst.Call or not (is_here or run.via):
            continue
        rebound = [store for store in stores_of(run.node.func) if type(store) is cst.Name]
        for step, store in _steps(function, stores):
            if contains(step, run.node) or (is_here and not can_follow(method.node, step)):
                continue
            if can_follow(step, run.node, [method.node, *rebound] if is_here else rebound):
                return Stale(store, run.node.func)
    return None


def _keeper(method: Taken) -> cst.CSTNode | None:
    """Returns the attribute that holds an object of the project's which is made with the method."""
    call = receiving_call(method.node)
    found = [target for target in targets(call) if type(target) is cst.Attribute] if call else []
    return found[0] if call and found and isinstance(value_of(call.func), Class) else None


def _across_calls(method: Taken, holder: cst.CSTNode) -> Stale | None:
    stores = _replacements(method)
    holders = _holders_like(holder) if stores else []
    home = enclosing_class(holder)
    if home and any(map(_is_later, holders)):  # another object may announce its changes
        stores = [store for store in stores if are_related(enclosing_class(store) or home, home)]
    clearing = [
        store for slot in _slots(method) for store in _assignments(slot) if is_name(assigned(store), "None")
    ]
    store = next(
        (store for store in stores if holders and not _is_refreshed(store, holders + clearing)), None
    )
    if store is None:
        return None
    for run in calls_of(method):
        if enclosing_function(run.node) is not enclosing_function(holder):
            return Stale(store, getattr(run.node, "func", run.node))
    is_public = not last_name(holder).startswith("_") and assigned(holder) is method.node
    is_offered = type(holder) is cst.Call or (is_public and not any(calls_of(method)))
    return Stale(store, holder) if is_offered else None


def _leaves(value: Destination) -> bool:
    """Returns whether a value is returned, passed on or stored in an attribute."""
    is_stored = any(
        type(target) is not cst.Name for target in targets(value.node) if type(target) is not cst.Tuple
    )
    return is_stored or isinstance(parent(value.node), cst.Return | cst.Arg)


def _is_called_nearby(node: cst.CSTNode, seen: tuple[cst.Param, ...] = ()) -> bool:
    """Returns whether the module that holds a value, or a function that gets it, may call it.

    Most members are data, and following each of them through a project would cost too much.
    """
    holder, call = lasting_holder(holder_of(node)) or holder_of(node), receiving_call(node)
    while type(holder) is cst.Subscript:
        holder = holder.value
    if call_of(node) or (holder and (type(holder) is cst.Call or is_called(holder))):
        return True
    if holder and not seen:
        module, name = module_of(holder), last_name(holder)
        reads = module.attributes(name) if type(holder) is cst.Attribute else module.names(name)
        depths = ((None,), (None, None))
        items = (item for read in reads for keys in depths for item in flow_from(read, None, keys, _leaves))
        return any(call_of(item.node) and not item.inside for item in items)
    parameter = parameter_for(node)
    if parameter is None or parameter in seen:
        return call is not None and partial_of(call) is node
    return any(_is_called_nearby(read, (*seen, parameter)) for read in local_reads(parameter))


@memoised()
def staleness(method: Taken) -> Stale | None:
    """Returns a way in which a held method is called after its receiver has been given another object."""
    holder, call = holder_of(method.node), receiving_call(method.node)
    given = call if call and partial_of(call) is method.node else method.node
    helper = receiving_call(given)
    is_handed_on = helper and type(helper.func) is cst.Attribute and self_class(helper.func.value)
    is_variable = type(holder) is cst.Name and is_local(holder)
    lasting = lasting_holder(holder) or _keeper(method)
    if not (lasting or is_variable or is_handed_on) or not _replacements(method):
        return None
    if holder and is_variable and method.name and not is_called(holder):
        return None
    is_direct = type(holder) is cst.Attribute and assigned(holder) is method.node
    if is_direct and last_name(holder) != method.name and not is_alias(method):
        return None
    if not (
        is_alias(method) or _is_called_nearby(method.node) or is_declared_method(method)
    ) or not is_method(method):
        return None
    return _across_calls(method, lasting) if lasting else _within_one_call(method)
