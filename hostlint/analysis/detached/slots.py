"""The variables and attributes that hold a receiver, and the assignments that give them another object."""

from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.detached.flow import reads_of
from hostlint.resolve.bindings import bindings_of, home_of
from hostlint.resolve.calls import modules_seeing
from hostlint.resolve.classes import attribute_stores, mro, self_class
from hostlint.resolve.inference import value_of
from hostlint.resolve.pieces import Piece
from hostlint.resolve.reaching import reaching
from hostlint.resolve.scopes import Class, Function, Module, enclosing_class, enclosing_function, word_pattern
from hostlint.resolve.values import Instance
from hostlint.source.discover import is_test_file
from hostlint.source.syntax import (
    assigned,
    conditions,
    dotted,
    is_name,
    last_name,
    targets,
)
from hostlint.source.tree import descendants, find, parent, precedes

_CONSTRUCTORS = (
    *("__init__", "__new__", "__post_init__", "__attrs_post_init__"),
    *("setUp", "setup_method", "initialize"),
)


def _slots(receiver: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """`self.a.b` and `self.a`; for a local variable, the attribute that it was stored in or read from."""
    while type(receiver) is cst.Attribute:
        yield receiver
        receiver = receiver.value
    if type(receiver) is not cst.Name or self_class(receiver):
        return
    yield receiver
    found = reaching(receiver) if isinstance(home_of(receiver), Function) else []
    if len(found) == 1 and isinstance(binding := found[0], cst.CSTNode):
        value = assigned(binding) if type(binding) is cst.Name else None
        copies = (target for use in reads_of(binding) for target in targets(use))
        for twin in (value, *(targets(value) if value else ()), *copies):
            if type(twin) is cst.Attribute and self_class(twin.value):
                yield twin


def _classes_around(piece: Piece, name: str) -> list[Class | None]:
    if piece.cls and "class " not in piece.masked:
        return [piece.cls]
    return [enclosing_class(node) for node in piece.names.get(name, ())]


def _family(cls: Class, name: str) -> list[Class]:
    """The class, and its bases and the subclasses that assign an attribute, in the project."""
    subclass = word_pattern(cls.name, r"[\w\s.,\[\]]*\):")
    near = (one for one in modules_seeing(cls.module, cls.name, cls.name) if not is_test_file(one.path))
    modules = dict.fromkeys((cls.module, *(one for one in near if subclass.search(one.source.text))))
    store = word_pattern(name, r"[^\n=(]*=")
    pieces = (piece for one in modules for piece in one.pieces_matching(store))
    others = dict.fromkeys(one for piece in pieces for one in _classes_around(piece, name))
    bases = [one for one in mro(cls) if isinstance(one, Class) and one.module.is_own]
    return bases + [one for one in others if one and one is not cls and cls in mro(one)]


def stores_of(slot: cst.CSTNode) -> list[cst.CSTNode]:
    """The assignments to an attribute of a known object, or to a module's variable."""
    if type(slot) is cst.Attribute and isinstance(holder := value_of(slot.value), Instance):
        name = slot.attr.value
        return [store for cls in _family(holder.cls, name) for store in attribute_stores(cls, name)]
    if type(slot) is cst.Name and isinstance(home_of(slot), Module):
        return [one for one in bindings_of(slot) if type(one) is cst.Name]
    return []


def is_later(node: cst.CSTNode) -> bool:
    """Whether a node runs after its object has been constructed."""
    function = enclosing_function(node)
    return function is not None and function.name not in _CONSTRUCTORS


def _is_first_use(store: cst.CSTNode) -> bool:
    """`if self.sock is None: self.sock = ...`, in a class that never clears it again."""
    name = dotted(store)
    for test, outcome in conditions(store):
        is_unset = type(test) is cst.UnaryOperation or (
            type(test) is cst.Comparison and isinstance(test.comparisons[0].operator, cst.Is | cst.Equal)
        )
        if is_unset == outcome and any(dotted(node) == name for node in descendants(test)[:2]):
            return not any(is_name(assigned(one), "None") and is_later(one) for one in stores_of(store))
    return False


def _follows(store: cst.CSTNode, receiver: cst.CSTNode) -> bool:
    """Whether an assignment in a constructor comes after the receiver is read, there or in a base's."""
    function, reader = enclosing_function(store), enclosing_function(receiver)
    if function is None or reader is None or function.name != reader.name:
        return False
    if function is reader:
        return precedes(receiver, store)
    inherited = (call for call in find(function.node.body, cst.Call) if last_name(call.func) == "__init__")
    is_subclass = function.cls is not None and reader.cls in mro(function.cls)
    return is_subclass and any(precedes(call, store) for call in inherited)


def replacements(receiver: cst.BaseExpression) -> list[cst.CSTNode]:
    """The assignments that can give a receiver another object after it has been read."""
    return [
        store
        for slot in _slots(receiver)
        for store in stores_of(slot)
        if (is_later(store) or (type(receiver) is cst.Attribute and _follows(store, receiver)))
        and type(parent(store)) is not cst.AugAssign
        and not is_name(assigned(store), "None")
        and not _is_first_use(store)
    ]
