"""Signatures, and Python's own rules for binding arguments to them."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import libcst as cst

Kind = Literal["positional", "either", "rest", "keyword", "keywords"]


class Parameter(NamedTuple):
    name: str
    kind: Kind
    required: bool
    node: cst.CSTNode | None = None


class Arguments(NamedTuple):
    """The shape of a call. `more` and `more_keywords` stand for `*` and `**` of unknown content."""

    positional: int
    keywords: tuple[str, ...] = ()
    more: bool = False
    more_keywords: bool = False


class Mismatch(NamedTuple):
    """Why a call is a TypeError whatever its `*` and `**` hold."""

    kind: Literal["too-many", "unknown", "repeated", "positional-only", "missing"]
    names: tuple[str, ...] = ()


Signature = Sequence[Parameter]


def parameters_of(node: cst.Parameters, bound: bool = False) -> list[Parameter]:
    """`bound` leaves out the first positional parameter, which the receiver fills."""
    groups: list[tuple[Kind, Sequence[object]]] = [
        ("positional", node.posonly_params),
        ("either", node.params),
        ("rest", [node.star_arg]),
        ("keyword", node.kwonly_params),
        ("keywords", [node.star_kwarg]),
    ]
    found = [
        Parameter(one.name.value, kind, one.default is None and kind not in ("rest", "keywords"), one)
        for kind, group in groups
        for one in group
        if isinstance(one, cst.Param)
    ]
    return found[1:] if bound and found and found[0].kind in ("positional", "either") else found


def slots(signature: Signature) -> list[Parameter]:
    """The parameters that can be filled by position."""
    return [one for one in signature if one.kind in ("positional", "either")]


def arguments_of(args: Sequence[cst.Arg]) -> Arguments:
    count = sum(not arg.star and not arg.keyword for arg in args)
    keywords = tuple(arg.keyword.value for arg in args if arg.keyword)
    stars = {arg.star for arg in args}
    return Arguments(count, keywords, "*" in stars, "**" in stars)


def mismatch(signature: Signature, given: Arguments) -> Mismatch | None:
    places = [one.name for one in slots(signature)]
    kinds = {one.kind for one in signature}
    by_name = {one.name for one in signature if one.kind in ("either", "keyword")}
    if "keywords" not in kinds and (unknown := tuple(name for name in given.keywords if name not in by_name)):
        return Mismatch("positional-only" if unknown[0] in places else "unknown", unknown)
    if given.positional > len(places) and "rest" not in kinds:
        return Mismatch("too-many")
    filled = places[: given.positional]
    if repeated := tuple(name for name in given.keywords if name in filled and name in by_name):
        return Mismatch("repeated", repeated)
    missing = []
    spread_reaches = given.more
    for one in signature:
        if one.name in given.keywords and one.name in by_name:
            spread_reaches = False
        elif one.required and one.name not in filled:
            by_spread = spread_reaches and one.kind != "keyword"
            if not by_spread and not (given.more_keywords and one.name in by_name):
                missing.append(one.name)
    return Mismatch("missing", tuple(missing)) if missing else None


def matched(signature: Signature, args: Sequence[cst.Arg]) -> list[tuple[cst.Arg, Parameter]]:
    """The parameter that each plain argument lands in, as far as that is certain."""
    places = iter(slots(signature))
    special = {one.kind: one for one in signature}
    by_name = {one.name: one for one in signature if one.kind in ("either", "keyword")}
    pairs, after_star = [], False
    for arg in args:
        after_star = after_star or arg.star == "*"
        if arg.keyword:
            parameter = by_name.get(arg.keyword.value) or special.get("keywords")
        else:
            parameter = None if arg.star or after_star else next(places, special.get("rest"))
        if parameter:
            pairs.append((arg, parameter))
    return pairs


def remaining(signature: Signature, given: Arguments) -> list[Parameter]:
    """The parameters that are left for the `*` and `**` of a call, and how those can fill them."""
    filled = slots(signature)[: given.positional]
    by_position, found = given.more, []
    for one in signature:
        if one in filled:
            continue
        if one.name in given.keywords and one.kind in ("either", "keyword"):
            by_position = by_position and one.kind == "keyword"
        elif one.kind in ("positional", "rest"):
            found += [one] * by_position
        elif one.kind == "either" and by_position:
            found.append(one if given.more_keywords else one._replace(kind="positional"))
        elif given.more_keywords:
            found.append(one._replace(kind="keyword") if one.kind == "either" else one)
    return found
