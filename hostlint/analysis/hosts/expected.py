"""Literals that are of the wrong kind for the parameter they land in."""

from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.calls import HostCall
from hostlint.analysis.hosts.kinds import declared_types, kind_of, may_refuse
from hostlint.analysis.hosts.literals import dict_keys, literal
from hostlint.resolve.records import Keys, typed_dict
from hostlint.resolve.signatures import Parameter, Signature, matched, mismatch
from hostlint.semantic import (
    typing_name,
    unquoted,
)
from hostlint.source.syntax import subscripts

_CALLED = {cst.Tuple: "tuple", cst.Set: "set", cst.SetComp: "set"}


class Misfit(NamedTuple):
    """`kind` is what the literal is. With `wanted` it is a dict, but not the `TypedDict` that is wanted."""

    argument: cst.BaseExpression
    parameter: Parameter
    kind: str
    signature: Signature = ()
    wanted: Keys | None = None
    unknown: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()


def misfits(call: HostCall) -> Misfit | None:
    """The first literal that is wrong, if each signature that the call could be bound to has one."""
    given, found = call.arguments, []
    for signature in (one for one in call.contract.signatures if mismatch(one, given) is None):
        pairs = (pair for pair in matched(signature, call.args) if pair[1].kind != "keywords")
        wrong = (_misfit(arg.value, parameter) for arg, parameter in pairs)
        if (first := next(filter(None, wrong), None) or _unpacked(call, signature)) is None:
            return None
        found.append(first._replace(signature=signature))
    return found[0] if found else None


def _misfit(argument: cst.BaseExpression, parameter: Parameter) -> Misfit | None:
    value = literal(argument, untouched=False)
    if not (kind := kind_of(value)) or not may_refuse(parameter, kind):
        return None
    found = Misfit(argument, parameter, _CALLED.get(type(value), kind))
    typed = filter(None, map(typed_dict, declared_types(parameter))) if kind == "dict" else ()
    wrong = [_wrong_keys(dict_keys(literal(argument)), found, one) for one in typed]
    if wrong:
        return wrong[0] if all(wrong) else None
    return found if dict_keys(value) != [] else None


def _wrong_keys(
    given: list[tuple[str | None, cst.CSTNode]] | None, found: Misfit, wanted: Keys
) -> Misfit | None:
    if given is None:
        return None
    names, known = {key for key, _ in given}, {one.name for one in wanted.keys}
    unknown = tuple(key for key, _ in given if key and key not in known and "**" not in known)
    missing = tuple(one.name for one in wanted.keys if one.required and names.isdisjoint((one.name, None)))
    return found._replace(wanted=wanted, unknown=unknown, missing=missing) if unknown or missing else None


def _unpacked(call: HostCall, signature: Signature) -> Misfit | None:
    """Keywords that do not fit a `**kwargs: Unpack[Options]`."""
    rest = next((one for one in signature if one.kind == "keywords"), None)
    stated = next(iter(declared_types(rest)), None) if rest else None
    if rest is None or type(stated) is not cst.Subscript or typing_name(stated) != "Unpack":
        return None
    wanted = typed_dict(unquoted(subscripts(stated)[0]))
    given: list[tuple[str | None, cst.CSTNode]] = [
        (arg.keyword.value, arg) for arg, one in matched(signature, call.args) if one is rest and arg.keyword
    ]
    given += [(None, call.callee)] * (call.is_partial or any(arg.star == "**" for arg in call.args))
    return wanted and _wrong_keys(given, Misfit(call.callee, rest, "dict"), wanted)
