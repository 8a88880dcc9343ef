"""Literals that are of the wrong kind for the parameter they land in."""

from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.calls import HostCall
from hostlint.analysis.hosts.fields import typed_keys
from hostlint.analysis.hosts.literals import dict_keys, literal
from hostlint.resolve.annotations import NONE_ANNOTATION
from hostlint.resolve.classes import is_protocol
from hostlint.resolve.signatures import Parameter, Signature, matched, mismatch
from hostlint.semantic import (
    Class,
    External,
    Instance,
    alternatives,
    annotation_of,
    instance_of,
    mro,
    typing_name,
)
from hostlint.source.syntax import STRINGS, is_name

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
_CALLED = {cst.Tuple: "tuple", cst.Set: "set", cst.SetComp: "set"}


class Misfit(NamedTuple):
    """`kind` is what the literal is. With `keys` it is a dict, but not the `TypedDict` that is wanted."""

    argument: cst.BaseExpression
    parameter: Parameter
    kind: str
    signature: Signature = ()
    keys: Signature = ()
    typed_dict: Class | None = None
    unknown: tuple[tuple[str, cst.CSTNode], ...] = ()
    missing: tuple[str, ...] = ()


def _kind(node: cst.BaseExpression) -> str:
    """Empty for what is no literal, and for empty ones, which often stand in for "nothing"."""
    if dict_keys(node) is not None:
        return "dict"
    is_empty = not getattr(node, "elements", True) or getattr(node, "raw_value", None) == ""
    return "" if is_empty else _KINDS.get(type(node), "")


def misfits(call: HostCall) -> Misfit | None:
    """The first literal that is wrong, if each signature that the call could be bound to has one."""
    given, found = call.arguments, []
    for signature in (one for one in call.contract.signatures if mismatch(one, given) is None):
        wrong = (_misfit(arg.value, parameter) for arg, parameter in matched(signature, call.args))
        if (first := next(filter(None, wrong), None)) is None:
            return None
        found.append(first._replace(signature=signature))
    return found[0] if found else None


def _misfit(argument: cst.BaseExpression, parameter: Parameter) -> Misfit | None:
    value = literal(argument, untouched=False)
    kind = _kind(value)
    annotation = annotation_of(parameter.node) if kind and parameter.node else None
    if annotation is None:
        return None
    found = Misfit(argument, parameter, _CALLED.get(type(value), kind))
    for one in alternatives(annotation):
        is_none = one is NONE_ANNOTATION or is_name(one, "None")
        held = None if is_none else instance_of(one)
        if isinstance(held, Instance) and (keys := typed_keys(held.cls)) is not None:
            if kind == "dict":
                if (
                    wrong := _wrong_keys(literal(argument), found._replace(keys=keys, typed_dict=held.cls))
                ) is None:
                    return None
                found = wrong
        elif isinstance(held, Instance):
            if kind != "dict" or not dict_keys(value) or not _is_plain_object(held.cls):
                return None
        else:
            name = "None" if is_none else typing_name(one)
            name = name or (held.name.removesuffix("()") if isinstance(held, External) else "")
            if kind in _FITS.get(name, {kind}) or (name == "bool" and kind != "dict"):
                return None
    return found if found.typed_dict or dict_keys(value) != [] else None


def _is_plain_object(cls: Class) -> bool:
    """Whether a dict cannot stand in for an instance."""
    return all(
        isinstance(one, Class) and not is_protocol(one) and not one.names("__getitem__") for one in mro(cls)
    )


def _wrong_keys(node: cst.BaseExpression, found: Misfit) -> Misfit | None:
    given = dict_keys(node)
    if given is None:
        return None
    names = {key for key, _ in given}
    known = {one.name for one in found.keys}
    unknown = tuple((key, place) for key, place in given if key and key not in known and "**" not in known)
    missing = tuple(one.name for one in found.keys if one.required and names.isdisjoint((one.name, None)))
    return found._replace(unknown=unknown, missing=missing) if unknown or missing else None
