"""Literals that are of the wrong kind for the parameter that they land in."""

from collections.abc import Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.calls import HostCall
from hostlint.analysis.hosts.literals import assigned_once, dict_keys, untouched
from hostlint.analysis.hosts.membership import is_host_code
from hostlint.resolve.annotations import alternatives, annotation_of, instance_of, typing_name, unquoted
from hostlint.resolve.bindings import bindings_in
from hostlint.resolve.classes import is_protocol, mro
from hostlint.resolve.records import Keys, typed_dict
from hostlint.resolve.scopes import Class
from hostlint.resolve.signatures import Parameter, Signature, matched, mismatch
from hostlint.resolve.values import External, Instance
from hostlint.source.syntax import STRINGS, is_name, subscripts

_SCALARS = {"string", "number"}
_TAKES: dict[str, set[str]] = {
    **dict.fromkeys(
        ("str", "bytes", "int", "float", "complex", "Literal", "LiteralString", "AnyStr"), _SCALARS
    ),
    **dict.fromkeys(("pathlib.Path", "pathlib.PurePath", "os.PathLike"), _SCALARS),
    **{name: {"dict"} for name in ("dict", "Mapping", "MutableMapping")},
    **{name: {"list"} for name in ("list", "tuple", "set", "frozenset", "MutableSequence")},
    "bool": {*_SCALARS, "list", "function"},
    "Sequence": {"list", "string"},
    "Callable": {"function"},
}
_KINDS: dict[type, str] = {
    **dict.fromkeys((cst.List, cst.ListComp, cst.Tuple, cst.Set, cst.SetComp), "list"),
    **dict.fromkeys((cst.Integer, cst.Float), "number"),
    **dict.fromkeys(STRINGS, "string"),
    cst.DictComp: "dict",
    cst.Lambda: "function",
}
_SHOWN = {cst.Tuple: "tuple", cst.Set: "set", cst.SetComp: "set"}


class WrongLiteral(NamedTuple):
    """A literal of the wrong `kind`. With `wanted` it is a dict, but not the `TypedDict` that is wanted."""

    argument: cst.BaseExpression
    parameter: Parameter
    kind: str
    signature: Signature = ()
    wanted: Keys | None = None
    unknown: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()


def wrong_literal(call: HostCall) -> WrongLiteral | None:
    """Returns the first literal that is wrong, if each signature that the call fits has one."""
    given, found = call.arguments, []
    for signature in call.contract.signatures:
        if mismatch(signature, given) is None:
            pairs = matched(signature, call.args)
            wrong = (
                _wrong_kind(arg.value, landing) for arg, landing in pairs if _is_the_hosts(landing, call)
            )
            if (first := next(filter(None, wrong), None) or _wrong_keywords(call, signature)) is None:
                return None
            found.append(first._replace(signature=signature))
    return found[0] if found else None


def _is_the_hosts(parameter: Parameter, call: HostCall) -> bool:
    """Returns False for `**kwargs`, and for a parameter that a forwarder of the project's declares."""
    function = call.contract.function
    is_own = call.contract.forwards_to_host and function is not None and not is_host_code(function)
    return parameter.kind != "keywords" and not (
        is_own and function and parameter.node in function.parameters
    )


def _kind_of(node: cst.BaseExpression) -> str:
    """Returns nothing for what is no literal, and for an empty one, which often stands for "nothing"."""
    if dict_keys(node) is not None:
        return "dict"
    is_empty = not getattr(node, "elements", True) or getattr(node, "raw_value", None) == ""
    return "" if is_empty else _KINDS.get(type(node), "")


def _declared_types(parameter: Parameter) -> list[cst.BaseExpression]:
    annotation = annotation_of(parameter.node) if parameter.node else None
    return (
        [option for option in alternatives(annotation) if not is_name(option, "None")] if annotation else []
    )


def _takes(annotation: cst.BaseExpression, kind: str) -> bool:
    """Returns whether a type takes every literal of a kind."""
    if typed_dict(annotation):
        return False
    held = instance_of(annotation)
    if isinstance(held, Instance):
        return kind != "dict" or any(map(_may_be_a_mapping, mro(held.cls)))
    return kind in _TAKES.get(held.name.removesuffix("()") if isinstance(held, External) else "", {kind})


def _may_be_a_mapping(cls: Class | External) -> bool:
    return not isinstance(cls, Class) or is_protocol(cls) or bool(bindings_in(cls, "__getitem__"))


def _wrong_kind(argument: cst.BaseExpression, parameter: Parameter) -> WrongLiteral | None:
    value = assigned_once(argument)
    kind = _kind_of(value)
    declared = _declared_types(parameter) if kind else []
    if not declared or any(_takes(annotation, kind) for annotation in declared):
        return None
    found = WrongLiteral(argument, parameter, _SHOWN.get(type(value), kind))
    records = filter(None, map(typed_dict, declared)) if kind == "dict" else ()
    if wrong := [_wrong_keys(dict_keys(untouched(argument)), found, wanted) for wanted in records]:
        return wrong[0] if all(wrong) else None
    return found if dict_keys(value) != [] else None


def _wrong_keys(given: Sequence[str | None] | None, found: WrongLiteral, wanted: Keys) -> WrongLiteral | None:
    if given is None:
        return None
    known = {key.name for key in wanted.keys}
    unknown = tuple(key for key in given if key and key not in known and "**" not in known)
    missing = tuple(key.name for key in wanted.keys if key.required and {key.name, None}.isdisjoint(given))
    return found._replace(wanted=wanted, unknown=unknown, missing=missing) if unknown or missing else None


def _wrong_keywords(call: HostCall, signature: Signature) -> WrongLiteral | None:
    """Returns the keywords that do not fit a `**kwargs: Unpack[Options]`."""
    rest = next((parameter for parameter in signature if parameter.kind == "keywords"), None)
    stated = next(iter(_declared_types(rest)), None) if rest else None
    if rest is None or type(stated) is not cst.Subscript or typing_name(stated) != "Unpack":
        return None
    wanted = typed_dict(unquoted(subscripts(stated)[0]))
    named = {parameter.name for parameter in signature if parameter.kind in ("either", "keyword")}
    given: list[str | None] = [keyword for keyword in call.arguments.keywords if keyword not in named]
    if call.arguments.more_keywords:
        given.append(None)
    return wanted and _wrong_keys(given, WrongLiteral(call.callee, rest, "dict"), wanted)
