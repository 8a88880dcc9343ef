"""Compares the signature of a function that stands in for a host's with the one that it replaces."""

from typing import NamedTuple

from hostlint.analysis.hosts.contracts import Contract
from hostlint.analysis.hosts.messages import counted, listed
from hostlint.resolve.signatures import Arguments, Mismatch, Parameter, Signature, mismatch, slots

_STARRED = ("rest", "keywords")
SAME_PARAMETERS = "Take the same parameters as the host"


class Difference(NamedTuple):
    """`what` follows the stand-in's name in a sentence. With `is_certain`, every call fails."""

    what: str
    help: str
    is_certain: bool = False
    names: tuple[str, ...] = ()
    """The host's parameters that it is about."""


def cannot_take(own: Signature, host: Contract, optional: bool = True) -> Difference | None:
    """Returns why a stand-in refuses calls of each of a host's signatures, with `optional` parameters too."""
    found = [_refuses(own, theirs, optional) for theirs in host.signatures]
    return found[0] if all(found) else None


def takes_all(own: Signature, host: Contract) -> bool:
    """Returns whether a stand-in takes every call that the host's function takes, by position or by name."""
    kinds = {parameter.kind for parameter in own}
    names = {parameter.name for parameter in own if parameter.kind in ("either", "keyword")}
    for theirs in host.signatures:
        if _refuses(own, theirs, True) or mismatch(own, Arguments(len(slots(theirs)), (), True, True)):
            return False
        for parameter in theirs:
            if parameter.kind in _STARRED and parameter.kind not in kinds:
                return False
            if parameter.kind == "either" and parameter.name not in names and "keywords" not in kinds:
                return False
    return True


def difference_for(own: Signature, given: Arguments, problem: Mismatch) -> Difference:
    """Returns in words why a stand-in refuses one call."""
    names = listed(problem.names)
    if problem.kind == "missing":
        return Difference(f"requires {names}, which is not passed", f"Remove {names}, or give it a default")
    if problem.kind == "too-many":
        taken = counted(len(slots(own)), "positional argument")
        return Difference(f"takes {taken} but is passed {given.positional}", SAME_PARAMETERS)
    if problem.kind == "unknown":
        return Difference(
            f"cannot take {names}", f"Add {names}, or `**kwargs`, and pass it on", False, problem.names
        )
    return Difference(f"cannot take {names} by keyword", SAME_PARAMETERS)


def _refuses(own: Signature, theirs: Signature, optional: bool) -> Difference | None:
    places, kinds = slots(theirs), {parameter.kind for parameter in theirs}
    keywords = [parameter for parameter in theirs if parameter.kind == "keyword"]
    required = tuple(parameter.name for parameter in keywords if parameter.required)
    least = Arguments(sum(place.required for place in places), required, "rest" in kinds, "keywords" in kinds)
    problem = mismatch(own, least)
    if problem is None:
        refused = (parameter for parameter in theirs if not _takes(own, parameter, places, least))
        first = next(refused, None) if optional else None
        return first and difference_for(own, least, Mismatch("unknown", (first.name,)))
    fullest = Arguments(len(places), tuple(parameter.name for parameter in keywords))
    if problem.kind == "missing" and mismatch(own, fullest) is None:
        names = listed(problem.names)
        found = Difference(f"requires {names}, which callers may leave out", f"Give {names} a default")
        return found if optional else None
    by_name = (place.name for place in places[len(slots(own)) : least.positional])
    named = least._replace(positional=len(slots(own)), keywords=(*required, *by_name))
    is_certain = problem.kind != "too-many" or mismatch(own, named) is not None
    return difference_for(own, least, problem)._replace(is_certain=is_certain)


def _takes(own: Signature, wanted: Parameter, places: list[Parameter], least: Arguments) -> bool:
    """Returns whether an argument for one of the host's parameters can be passed, by position or by name."""
    if wanted.kind in _STARRED:
        return True
    if wanted.kind != "positional" and not mismatch(own, Arguments(0, (wanted.name,), True, True)):
        return True
    return wanted in places and not mismatch(
        own, least._replace(positional=places.index(wanted) + 1, more=True)
    )


def takes_more(own: Signature, host: Contract) -> Difference | None:
    """Returns why a test double accepts calls, by its named parameters, that the host refuses."""
    named = [parameter for parameter in own if parameter.kind not in _STARRED]
    found = [
        next(filter(None, (_allows(parameter, own, theirs) for parameter in named)), None)
        for theirs in host.signatures
    ]
    return Difference(found[0], SAME_PARAMETERS) if found[0] and all(found) else None


def _allows(mine: Parameter, own: Signature, theirs: Signature) -> str | None:
    kinds, places = {parameter.kind for parameter in theirs}, slots(theirs)
    place = slots(own).index(mine) if mine in slots(own) else None
    at_place = places[place] if place is not None and place < len(places) else None
    namesakes = (other for other in theirs if other.name == mine.name and other.kind not in _STARRED)
    counterpart = next(namesakes, None)
    if counterpart and place is not None and counterpart.kind == "keyword":
        return f"takes `{mine.name}` by position, and the host only by keyword"
    if (
        counterpart
        and at_place
        and at_place != counterpart
        and any(other.name == at_place.name for other in own)
    ):
        return f"takes `{mine.name}` at another position than the host"
    if counterpart is None and at_place:
        counterpart = at_place
        is_renamed = not mine.required and not mine.name.startswith("_") and mine.kind == "either"
        if is_renamed and counterpart.kind == "either" and "keywords" not in kinds:
            return f"takes `{mine.name}`, which the host calls `{counterpart.name}`"
    if counterpart is None and kinds.isdisjoint({"keywords"} if place is None else _STARRED):
        return f"takes `{mine.name}`, which the host does not"
    if counterpart and counterpart.required and not mine.required:
        return f"can do without `{counterpart.name}`, which the host requires"
    return None
