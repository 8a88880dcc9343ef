"""Looks backwards: the expressions that a name or attribute was given, and the constants behind names."""

import re

import libcst as cst

from hostlint.semantic import (
    Class,
    Function,
    Instance,
    attribute_stores,
    defining_bindings,
    find_member,
    memoised,
    method_kind,
    mro,
    self_class,
    value_of,
)
from hostlint.source.syntax import SEQUENCES, assigned, dotted, is_name
from hostlint.source.tree import parent

LITERALS = (cst.SimpleString, cst.ConcatenatedString, cst.Integer, cst.Dict, *SEQUENCES)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def words_in(text: str) -> set[str]:
    """The words of a name or a file name, in lower case and in the singular."""
    found = {word.lower() for word in _WORD.findall(text)}
    return {word[:-1] if word.endswith("s") and not word.endswith(("ss", "us")) else word for word in found}


def has_body(function: Function) -> bool:
    """Only the project's own functions are looked into, so that a locked host acts like an installed one."""
    return function.module.is_own and not function.module.is_stub


def _given(target: cst.CSTNode) -> cst.BaseExpression | None:
    if (value := assigned(target)) is not None:
        return value
    above = parent(target)
    while isinstance(above, cst.AsName | cst.Element | cst.Tuple):
        above = parent(above)
    if isinstance(above, cst.For | cst.CompFor):
        return above.iter
    if isinstance(above, cst.AssignTarget) and type(statement := parent(above)) is cst.Assign:
        return statement.value
    return above.item if isinstance(above, cst.WithItem) else None


def own_receiver(node: cst.CSTNode) -> str | None:
    """`self` for `self.name` and `self.name(...)`, however the method spells it."""
    method = node.func if type(node) is cst.Call else node
    return dotted(method.value) if type(method) is cst.Attribute and self_class(method.value) else None


def holder_class(node: cst.Attribute) -> Class | None:
    """The class of the object whose attribute this is."""
    holder = self_class(node.value) or value_of(node.value)
    return holder.cls if isinstance(holder, Instance) else holder if isinstance(holder, Class) else None


@memoised(())
def targets_of(node: cst.BaseExpression) -> list[object]:
    """What binds a name or an attribute: targets, parameters and definitions."""
    if type(node) is not cst.Attribute or (cls := holder_class(node)) is None:
        return list(defining_bindings(node))
    name, in_body = node.attr.value, find_member(cls, node.attr.value)
    stores = [
        store
        for one in mro(cls)
        if isinstance(one, Class) and one.module.is_own
        for store in attribute_stores(one, name)
    ]
    return [*stores, *(in_body[1] if in_body else ())]


@memoised(())
def definitions(node: cst.BaseExpression) -> list[cst.BaseExpression | cst.Param]:
    """What a name or attribute was assigned, entered or taken from, or the parameter that it is."""
    found: list[cst.BaseExpression | cst.Param] = []
    for target in targets_of(node):
        if isinstance(target, cst.Param):
            found.append(target)
        elif isinstance(target, Function) and method_kind(target) == "property" and has_body(target):
            found += target.returned
        elif isinstance(target, cst.CSTNode) and (value := _given(target)) and not is_name(value, "None"):
            found.append(value)
    return found


@memoised()
def literal_of(node: cst.BaseExpression) -> cst.BaseExpression | None:
    """The literal that an expression always stands for."""
    if isinstance(node, LITERALS):
        return node
    if type(node) is cst.Call and is_name(node.func, "set", "frozenset", "tuple", "list", "sorted"):
        return literal_of(node.args[0].value) if node.args else None
    may_be_constant = type(node) is cst.Name or (
        type(node) is cst.Attribute and not node.attr.value.islower()
    )
    found = targets_of(node) if may_be_constant else []
    value = assigned(found[0]) if len(found) == 1 and isinstance(found[0], cst.CSTNode) else None
    return literal_of(value) if value else None
