"""Errors that the program's own arrangements rule out in ordinary operation."""

from collections.abc import Callable, Hashable

import libcst as cst

from hostlint.analysis.timers.inputs import calls_behind, inputs_of, source_of
from hostlint.flow import facts_at, handler_around, is_listed, stores_of
from hostlint.flow.variables import holder_class
from hostlint.resolve.constants import constant_truth
from hostlint.semantic import Class, enclosing_function, is_variable, module_of, project, self_class, value_of
from hostlint.source.syntax import LOOPS, argument, assigned, call_of
from hostlint.source.tree import enclosing, executed, parent

Path = tuple[cst.CSTNode, ...]


def guards_against_misuse(path: Path, does_io: Callable[[cst.Call], bool]) -> bool:
    """Returns whether the `raise` at the end of a path tests only its object's state, with no I/O behind it.

    The state of an older object may stand for a lost link, unless it is a flag that only this method sets.
    """
    test, outcome = next(facts_at(path[-1]), (None, None))
    if test is None:
        return False
    if _is_field(test):
        setting = [store for store in stores_of(test) if constant_truth(assigned(store)) in (outcome, None)]
        if setting and all(_only_marks(store, test) for store in setting):
            return True
    made = _constructions(path)
    reads = [
        node for node in executed(test) if type(node) is cst.Name and is_variable(node) and stores_of(node)
    ]
    has_locals = any(enclosing_function(stores_of(node)[0]) and not self_class(node) for node in reads)
    if not made or has_locals or not any(map(_is_field, executed(test))):
        return False
    given = (call for maker in made for arg in maker.args for call in calls_behind(arg))
    return not any(map(does_io, given)) and not _depends_on_io(test, does_io)


def _is_field(node: cst.CSTNode) -> bool:
    return type(node) is cst.Attribute and self_class(node.value) is not None


def _only_marks(store: cst.CSTNode, flag: cst.CSTNode) -> bool:
    """Returns whether the method that tests a flag gives it a constant, whatever the outcome of its work."""
    return (
        enclosing_function(store) is enclosing_function(flag)
        and constant_truth(assigned(store)) is not None
        and not handler_around(store)
        and all(test is flag for test, _ in facts_at(store))
    )


def _constructions(path: Path) -> list[cst.Call]:
    """Returns the calls that made the object whose method a path ends in, if that was for this one use."""
    callees = (call.func for call in reversed(path[:-1]) if type(call) is cst.Call)
    callee = next((callee for callee in callees if not _is_field(callee)), None)
    if type(callee) is not cst.Attribute:
        return []
    stores = stores_of(callee.value) if type(callee.value) is cst.Name else []
    loop = enclosing(callee, LOOPS)
    if any(
        enclosing_function(store) is not enclosing_function(callee) or enclosing(store, LOOPS) is not loop
        for store in stores
    ):
        return []
    values = [assigned(store) for store in stores] or [callee.value]
    made = [value for value in values if type(value) is cst.Call and isinstance(value_of(value.func), Class)]
    return made if len(made) == len(values) else []


def _depends_on_io(test: cst.CSTNode, does_io: Callable[[cst.Call], bool]) -> bool:
    """Returns whether the fields in a test, or those that they are made from, are set by I/O or a handler."""
    pending = [test]
    for expression in pending:
        if any(map(does_io, calls_behind(expression))):
            return True
        for store in (
            store for node in inputs_of(expression) if _is_field(node) for store in stores_of(node)
        ):
            if handler_around(store):
                return True
            if (source := source_of(store)) and source not in pending:
                pending.append(source)
    return False


def lists_own_directory(call: cst.CSTNode) -> bool:
    """Returns whether a call lists a directory that the same module makes."""
    if type(call) is not cst.Call or not is_listed(call.func, "listing-calls"):
        return False
    listed = _directory(call)
    words = project().catalogue["directory-makers"].words if listed else ()
    names = (name for word in words for name in module_of(call).names(word))
    makers = (call_of(name) or call_of(parent(name) or name) for name in names)
    return any(maker and listed & _directory(maker) for maker in makers)


def _directory(call: cst.Call) -> set[Hashable]:
    """Returns what identifies the variable `path` of `listdir(path)` or `path.iterdir()`."""
    path = argument(call, 0) or (call.func.value if type(call.func) is cst.Attribute else None)
    if type(path) is cst.Attribute and (cls := holder_class(path)):
        return {(cls, path.attr.value)}
    return set(stores_of(path)) if isinstance(path, cst.Name | cst.Attribute) else set()
