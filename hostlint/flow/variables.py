"""What sets a variable or an attribute, and what reads it."""

from collections.abc import Iterator

import libcst as cst

from hostlint.resolve.annotations import defining_bindings
from hostlint.resolve.bindings import home_of
from hostlint.resolve.classes import attribute_sources, attribute_stores, mro, self_class
from hostlint.resolve.context import memoised
from hostlint.resolve.inference import value_of
from hostlint.resolve.reaching import reaching
from hostlint.resolve.references import Where, global_mentions, local_reads, member_mentions, subclasses
from hostlint.resolve.scopes import Class, Module
from hostlint.resolve.search import Gap, search
from hostlint.resolve.values import Instance
from hostlint.source.syntax import is_target
from hostlint.source.tree import parent

Store = cst.Name | cst.Attribute | cst.Param
"""The target of an assignment, a `for`, a `with` or the like, or a parameter."""


def holder_class(node: cst.Attribute) -> Class | None:
    """Returns the class of the object whose attribute this is."""
    holder = self_class(node.value) or value_of(node.value)
    if isinstance(holder, Instance):
        return holder.cls
    return holder if isinstance(holder, Class) else None


def are_related(first: Class, second: Class) -> bool:
    """Returns whether one of two classes derives from the other, or they are the same."""
    return first in mro(second) or second in mro(first)


@memoised(())
def stores_of(node: cst.CSTNode) -> list[Store]:
    """Returns what gives a name its value, or an attribute its value in its class and that one's bases."""
    cls = holder_class(node) if type(node) is cst.Attribute else None
    found = attribute_sources(cls, node.attr.value) if cls and type(node) is cst.Attribute else None
    return [store for store in found or defining_bindings(node) if isinstance(store, Store)]


@search
def all_stores(cls: Class, name: str) -> Iterator[Store | Gap]:
    """Finds everything that sets an attribute: in the class, its bases and subclasses, and from outside."""
    own = [store for store in attribute_sources(cls, name) if isinstance(store, Store)]
    yield from own
    for derived in subclasses(cls).with_gaps():
        yield from [derived] if isinstance(derived, Gap) else attribute_stores(derived, name)
    for node in member_mentions(cls, name).with_gaps():
        if isinstance(node, Gap):
            yield node
        elif is_target(node) and type(parent(node)) is not cst.Del and not self_class(node.value):
            holder = holder_class(node)
            if holder and are_related(holder, cls):
                yield node


@search
def attribute_reads(cls: Class, name: str, where: Where = Where.PROJECT) -> Iterator[cst.Attribute | Gap]:
    """Finds each `x.name` that is read where `x` is known to be of a class, or of a related one."""
    for node in member_mentions(cls, name, where).with_gaps():
        if (
            isinstance(node, Gap)
            or not is_target(node)
            and (holder := holder_class(node))
            and are_related(holder, cls)
        ):
            yield node


@search
def reads_of(store: cst.CSTNode, where: Where = Where.PROJECT) -> Iterator[cst.BaseExpression | Gap]:
    """Finds the expressions that may read what a target or parameter was given."""
    if type(store) is cst.Attribute:
        if cls := holder_class(store):
            yield from attribute_reads(cls, store.attr.value, where).with_gaps()
        return
    if not isinstance(store, cst.Name | cst.Param):
        return
    home = home_of(store) if type(store) is cst.Name else None
    if isinstance(home, Class) and type(store) is cst.Name:
        yield from attribute_reads(home, store.value, where).with_gaps()
    elif isinstance(home, Module) and type(store) is cst.Name:
        for node in global_mentions(home, store.value, where):
            if not is_target(node) and store in defining_bindings(node):
                yield node
    else:
        yield from (read for read in local_reads(store) if store in reaching(read))
