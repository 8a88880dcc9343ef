"""Compares a function that stands in for a host's with the one that it replaces."""

import re
from typing import NamedTuple

from hostlint.analysis.hosts.additions import modules_spelling
from hostlint.analysis.hosts.contracts import Contract
from hostlint.analysis.hosts.membership import is_hosts
from hostlint.analysis.hosts.shapes import call_shape
from hostlint.analysis.hosts.wording import counted, listed
from hostlint.resolve.signatures import Arguments, Parameter, Signature, mismatch, slots
from hostlint.semantic import Function, memoised


class Difference(NamedTuple):
    """`what` follows the stand-in's signature in a sentence. `is_certain`: every call fails."""

    what: str
    help: str
    is_certain: bool = False
    is_idle: bool = False
    """The calls that fail are ones that the host is not seen to make."""


def cannot_take(own: Signature, host: Contract, optional: bool = True) -> Difference | None:
    """Why a stand-in refuses calls that the host's function takes; with overloads, calls of every one."""
    found = [_refuses(own, theirs, host, optional) for theirs in host.signatures]
    return found[0] if all(found) else None


def _refuses(own: Signature, theirs: Signature, host: Contract, optional: bool) -> Difference | None:
    places, kinds = slots(theirs), {one.kind for one in theirs}
    keywords = tuple(one.name for one in theirs if one.kind == "keyword" and one.required)
    least = Arguments(sum(one.required for one in places), keywords, "rest" in kinds, "keywords" in kinds)
    if problem := mismatch(own, least):
        names = listed(problem.names)
        if problem.kind == "missing":
            is_optional = mismatch(own, _fullest(theirs)) is None
            what = f"requires {names}, which callers {'may leave out' if is_optional else 'do not pass'}"
            help = f"Give {names} a default" if is_optional else f"Remove {names}, or give it a default"
            return (
                Difference(what, help, not is_optional, is_optional) if optional or not is_optional else None
            )
        if problem.kind == "too-many":
            by_name = [one.name for one in places[len(slots(own)) : least.positional]]
            named = least._replace(positional=len(slots(own)), keywords=(*keywords, *by_name))
            what = f"takes {counted(len(slots(own)), 'positional ')} but is passed {least.positional}"
            return Difference(what, "Take the same parameters as the host", mismatch(own, named) is not None)
        return Difference(f"cannot take {names} by keyword", "Take the same parameters as the host", True)
    plain = [one for one in theirs if one.kind not in ("rest", "keywords")] if optional else []
    refused = [one for one in plain if not _takes(own, one, places, least, host)]
    if not refused:
        return None
    passed = (one for one in refused if any(_passes(given, one, places) for given in _calls(host)))
    used = next(passed, None)
    name = (used or refused[0]).name
    help = f"Add `{name}`, or `**kwargs`, and pass it on"
    return Difference(f"cannot take `{name}`", help, False, used is None)


def _passes(given: Arguments, one: Parameter, places: list[Parameter]) -> bool:
    return one.name in given.keywords or one in places[: given.positional]


def _fullest(signature: Signature) -> Arguments:
    return Arguments(len(slots(signature)), tuple(one.name for one in signature if one.kind == "keyword"))


def _takes(own: Signature, one: Parameter, places: list[Parameter], least: Arguments, host: Contract) -> bool:
    """Whether a parameter can be passed. Another name for it will do, unless the host passes it by name."""
    by_name = any(
        mine.kind == "keywords" or (mine.name == one.name and mine.kind != "positional") for mine in own
    )
    if by_name and one.kind != "positional":
        return True
    if one.kind == "keyword" or mismatch(own, least._replace(positional=places.index(one) + 1, more=True)):
        return False
    return one.kind == "positional" or not any(one.name in given.keywords for given in _calls(host))


def _calls(host: Contract) -> list[Arguments]:
    """The calls in the host's package that may be of this method, other than through `super()`."""
    return [one for one in _spelt_calls(host.function) if host.refusal(one) is None] if host.function else []


@memoised(())
def _spelt_calls(function: Function) -> list[Arguments]:
    pattern = re.compile(rf"\.{function.name}\((?<!super\(\)\.{function.name}\()")
    modules = modules_spelling(f".{function.name}(", function.module)
    texts = (one.source.masked for one in modules if one is function.module or is_hosts(one))
    return [call_shape(text, found.end() - 1)[0] for text in texts for found in pattern.finditer(text)]


def takes_more(own: Signature, host: Contract) -> Difference | None:
    """Why a test double accepts calls, by its named parameters, that the host refuses."""
    found = [_allows(own, theirs) for theirs in host.signatures]
    return found[0] if all(found) else None


def _allows(own: Signature, theirs: Signature) -> Difference | None:
    help = "Give it the host's signature, and repair the calls that then fail"
    kinds = {one.kind for one in theirs}
    by_name = {one.name: one for one in theirs if one.kind not in ("rest", "keywords")}
    mine, places = slots(own), slots(theirs)
    for one in (one for one in own if one.kind not in ("rest", "keywords")):
        place = mine.index(one) if one in mine else None
        counterpart = by_name.get(one.name)
        if counterpart and place is not None and counterpart.kind == "keyword":
            return Difference(f"takes `{one.name}` by position, and the host only by keyword", help)
        if counterpart and place is not None and places.index(counterpart) != place:
            is_shifted = place < len(places) and places[place].name in {other.name for other in own}
            if is_shifted:
                return Difference(f"takes `{one.name}` at another position than the host", help)
        if counterpart is None and place is not None and place < len(places):
            counterpart = places[place]
            is_renamed = not one.required and not one.name.startswith("_") and one.kind == "either"
            if is_renamed and counterpart.kind == "either" and "keywords" not in kinds:
                return Difference(f"takes `{one.name}`, which the host calls `{counterpart.name}`", help)
        if counterpart is None and not kinds & ({"keywords"} if place is None else {"rest", "keywords"}):
            return Difference(f"takes `{one.name}`, which the host does not", help)
        if counterpart and counterpart.required and not one.required:
            return Difference(f"can do without `{counterpart.name}`, which the host requires", help)
    return None
