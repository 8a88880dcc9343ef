"""Reads a type as a claim about JSON, and says what a value still lacks to live up to it."""

from functools import reduce
from operator import or_
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.state.facts import (
    ANY,
    EVERY,
    LIST,
    MISSING,
    NULL,
    NUMBER,
    OBJECT,
    STRING,
    TRUSTED,
    TRUTHY,
    Facts,
    Path,
    kinds_at,
    likely,
)
from hostlint.flow import stores_of
from hostlint.resolve.classes import find_method, is_protocol
from hostlint.resolve.constants import constant_expression
from hostlint.resolve.records import typed_dict
from hostlint.semantic import (
    Class,
    alternatives,
    memoised,
    mro,
    typing_name,
    unquoted,
    value_of,
)
from hostlint.source.syntax import SEQUENCES, argument, is_name, last_name, subscripts

_KINDS = {
    **dict.fromkeys(("dict", "Mapping", "MutableMapping", "OrderedDict"), OBJECT),
    **dict.fromkeys(("list", "tuple", "Sequence", "MutableSequence"), LIST),
    **dict.fromkeys(("Iterable", "Iterator", "Generator", "AsyncIterator", "AsyncGenerator"), LIST),
    **dict.fromkeys(("int", "float", "bool", "Number", "Real"), NUMBER),
    **dict.fromkeys(("str", "basestring", "unicode", "string_types"), STRING),
    **dict.fromkeys(("None", "NoneType"), NULL),
}
_LITERALS = (cst.SimpleString, cst.ConcatenatedString, cst.Integer, cst.Dict, *SEQUENCES)
_ANYTHING = ANY & ~MISSING


class Field(NamedTuple):
    name: str
    annotation: cst.BaseExpression
    is_required: bool


class Shape(NamedTuple):
    """What a type asks of a value. `cls` is a class that no parser makes instances of."""

    kinds: int = _ANYTHING
    fields: tuple[Field, ...] = ()
    item: cst.BaseExpression | None = None
    cls: Class | None = None


class Unchecked(NamedTuple):
    """What is unchecked. The smaller of two is the one that is closer to the type."""

    outer: int = 0
    """The wrong kinds that the value itself may have."""
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    items: bool = False
    cls: Class | None = None

    @property
    def size(self) -> tuple[int, ...]:
        return bool(self.cls), len(self.required), bool(self.outer), len(self.optional), self.items


def literal_of(node: cst.BaseExpression) -> cst.BaseExpression | None:
    """Returns the literal that an expression always stands for."""
    is_state = type(node) is cst.Attribute and any(type(store) is cst.Attribute for store in stores_of(node))
    found = node if is_state else constant_expression(node)
    if type(found) is cst.Call and is_name(found.func, "set", "frozenset", "tuple", "list", "sorted"):
        return literal_of(found.args[0].value) if found.args else None
    return found if isinstance(found, _LITERALS) else None


def tested_kinds(node: cst.BaseExpression) -> int | None:
    """The kinds that the second argument of `isinstance` accepts, if that is known."""
    if isinstance(node, SEQUENCES) or type(node) is cst.BinaryOperation:
        parts = (
            [element.value for element in node.elements]
            if isinstance(node, SEQUENCES)
            else [node.left, node.right]
        )
        found = list(map(tested_kinds, parts))
        return None if None in found else reduce(or_, filter(None, found), 0)
    if type(node) is cst.Call and is_name(node.func, "type") and is_name(argument(node, 0), "None"):
        return NULL
    if kinds := _KINDS.get(last_name(node)) or _KINDS.get(typing_name(node)):
        return kinds
    constant = literal_of(node)
    return tested_kinds(constant) if isinstance(constant, SEQUENCES) else None


def _class_shape(cls: Class) -> Shape:
    unread = [base.name.rpartition(".")[2] for base in mro(cls) if not isinstance(base, Class)]
    is_plain = set(unread) <= {"BaseModel", "NamedTuple"}
    is_descriptor = find_method(cls, "__set__") is not None
    return Shape(OBJECT, cls=cls) if is_plain and not is_protocol(cls) and not is_descriptor else Shape()


def _member_shape(node: cst.BaseExpression) -> Shape:
    if is_name(node, "None"):
        return Shape(NULL)
    name = typing_name(node)
    if name == "Literal":
        return Shape(STRING | NUMBER)
    if name in _KINDS:
        inner = subscripts(node) if type(node) is cst.Subscript and name != "tuple" else []
        return Shape(_KINDS[name], item=inner[-1 if _KINDS[name] == OBJECT else 0] if inner else None)
    if record := typed_dict(node):
        keys = (key for key in record.keys if key.name in record.annotations)
        return Shape(
            OBJECT, tuple(Field(key.name, record.annotations[key.name], key.required) for key in keys)
        )
    value = value_of(node.value if type(node) is cst.Subscript else node)
    return _class_shape(value) if isinstance(value, Class) else Shape()


@memoised(Shape())
def shape_of(annotation: cst.BaseExpression) -> Shape:
    """An alias for any JSON, a union of containers and whatever is not understood ask for nothing."""
    shapes = list(map(_member_shape, alternatives(annotation)))
    kinds = reduce(or_, (shape.kinds for shape in shapes), 0)
    solid = [shape for shape in shapes if shape.kinds != NULL]
    if not solid or (kinds & OBJECT and kinds & (LIST | STRING)):
        return Shape()
    if len(solid) > 1:
        return Shape(kinds)
    is_json_alias = "json" in last_name(unquoted(annotation)).lower() and not solid[0].fields
    return Shape() if is_json_alias else solid[0]._replace(kinds=kinds)


def has_fields(shape: Shape) -> bool:
    """Whether the type, or that of its items, names fields."""
    inner = shape_of(shape.item) if shape.item else shape
    return bool(inner.fields or inner.cls)


def is_detailed(shape: Shape) -> bool:
    """Whether the type has fields or typed elements, unlike `dict[str, Any]` and `list[dict]`."""
    item = shape_of(shape.item) if shape.item else Shape()
    return has_fields(shape) or not item.kinds & (OBJECT | LIST)


def unchecked_in(shape: Shape, facts: Facts, path: Path, nested: bool = True) -> Unchecked:
    kinds = kinds_at(facts, path) & ~MISSING
    if kinds == TRUSTED or shape.kinds == _ANYTHING:
        return Unchecked()
    gap = Unchecked(likely(kinds & ~shape.kinds), cls=shape.cls if kinds & OBJECT & TRUTHY else None)
    unchecked: dict[bool, list[str]] = {True: [], False: []}
    for field in shape.fields:
        allowed = shape_of(field.annotation).kinds
        is_required = field.is_required and (not allowed & NULL or allowed == _ANYTHING)
        if likely(kinds_at(facts, (*path, field.name))) & ~allowed & ~(0 if is_required else MISSING):
            unchecked[is_required].append(field.name)
    gap = gap._replace(required=tuple(unchecked[True]), optional=tuple(unchecked[False]))
    if shape.item is not None and nested:
        inner = unchecked_in(shape_of(shape.item), facts, (*path, EVERY), nested=False)
        return inner._replace(outer=gap.outer, items=bool(inner.outer))
    return gap
