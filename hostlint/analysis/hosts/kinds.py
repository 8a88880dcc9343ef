"""The kinds of literal, and which of them an annotation allows."""

import libcst as cst

from hostlint.analysis.hosts.literals import dict_keys
from hostlint.resolve.annotations import NONE_ANNOTATION
from hostlint.resolve.classes import is_protocol
from hostlint.resolve.records import typed_dict
from hostlint.resolve.signatures import Parameter
from hostlint.semantic import (
    NONE,
    Class,
    External,
    Instance,
    Value,
    alternatives,
    annotation_of,
    instance_of,
    mro,
)
from hostlint.source.syntax import STRINGS, is_name

KINDS = ("dict", "list", "number", "string")
_SCALARS = {"string", "number"}
_FITS = {
    **dict.fromkeys(("str", "bytes", "int", "float", "complex", "bool", "Literal"), _SCALARS),
    **dict.fromkeys(("LiteralString", "AnyStr", "pathlib.Path", "pathlib.PurePath", "os.PathLike"), _SCALARS),
    **dict.fromkeys(("dict", "Mapping", "MutableMapping"), frozenset({"dict"})),
    **dict.fromkeys(("list", "tuple", "set", "frozenset", "MutableSequence"), frozenset({"list"})),
    "Sequence": {"list", "string"},
    "Callable": {"function"},
    "None": set(),
}
_KINDS: dict[type, str] = {
    node: kind
    for kind, nodes in {
        "dict": (cst.DictComp,),
        "list": (cst.List, cst.ListComp, cst.Tuple, cst.Set, cst.SetComp),
        "number": (cst.Integer, cst.Float),
        "string": STRINGS,
        "function": (cst.Lambda,),
    }.items()
    for node in nodes
}


def kind_of(node: cst.BaseExpression) -> str:
    """Empty for what is no literal, and for empty ones, which often stand in for "nothing"."""
    if dict_keys(node) is not None:
        return "dict"
    is_empty = not getattr(node, "elements", True) or getattr(node, "raw_value", None) == ""
    return "" if is_empty else _KINDS.get(type(node), "")


def declared_types(parameter: Parameter) -> list[cst.BaseExpression]:
    annotation = annotation_of(parameter.node) if parameter.node else None
    return list(alternatives(annotation)) if annotation else []


def _held(annotation: cst.BaseExpression) -> Value | None:
    return NONE if annotation is NONE_ANNOTATION or is_name(annotation, "None") else instance_of(annotation)


def may_refuse(parameter: Parameter, kind: str) -> bool:
    """Whether no type that a parameter allows takes every literal of a kind."""
    declared = declared_types(parameter)
    return bool(declared) and not any(_takes(one, kind) for one in declared)


def _takes(annotation: cst.BaseExpression, kind: str) -> bool:
    held = _held(annotation)
    if held != NONE and typed_dict(annotation):
        return False
    if isinstance(held, Instance):
        return kind != "dict" or not _is_plain_object(held.cls)
    name = held.name.removesuffix("()") if isinstance(held, External) else ""
    return kind in _FITS.get(name, {kind}) or (name == "bool" and kind != "dict")


def _is_plain_object(cls: Class) -> bool:
    """Whether a dict cannot stand in for an instance."""
    return all(
        isinstance(one, Class) and not is_protocol(one) and not one.names("__getitem__") for one in mro(cls)
    )
