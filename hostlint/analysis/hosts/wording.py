"""How a refused call is put into words."""

from collections.abc import Iterable, Sequence

from hostlint.errors import nearest
from hostlint.resolve.signatures import Arguments, Mismatch, Signature, slots


def listed(names: Sequence[str]) -> str:
    quoted = [f"`{name}`" for name in names]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def suggested(word: str, choices: Iterable[str]) -> str:
    """A question that names the nearest choice, or nothing."""
    match = nearest(word, choices)
    return f"Did you mean `{match}`?" if match else ""


def counted(count: int, kind: str = "") -> str:
    return f"{count or 'no'} {kind}argument{'s' * (count != 1)}"


def refused(signature: Signature, given: Arguments, problem: Mismatch) -> str:
    """The rest of a sentence that begins with the signature: "takes 2 arguments but gets 1"."""
    places, names = slots(signature), listed(problem.names)
    required = sum(one.required for one in places)
    is_plain = len(places) == len(signature) and not given.keywords
    gets = given.positional or "none"
    if problem.kind == "too-many":
        most = "at most " * (required < len(places))
        return f"takes {most}{counted(len(places), '' if is_plain else 'positional ')} but gets {gets}"
    if problem.kind == "missing" and is_plain and not given.more_keywords:
        return f"takes {'at least ' * (required < len(places))}{counted(required)} but gets {gets}"
    return {
        "missing": f"gets no {names}",
        "unknown": f"has no parameter{'s' * (len(problem.names) > 1)} {names}",
        "repeated": f"gets {names} twice, by position and by keyword",
        "positional-only": f"takes {listed(problem.names[:1])} only by position",
    }[problem.kind]


def repair(signature: Signature, given: Arguments, problem: Mismatch) -> str:
    """What to change in the call."""
    names = listed(problem.names)
    keywords = [one.name for one in signature if one.kind == "keyword" and one.name not in given.keywords]
    if problem.kind == "too-many":
        extra = given.positional - len(slots(signature))
        remove = f"the {extra} arguments" if extra > 1 else "the argument"
        remove = f"{remove} that the host does not take"
        return (
            f"Pass {listed(keywords[:extra])} by keyword, or remove {remove}"
            if keywords
            else f"Remove {remove}"
        )
    if problem.kind == "unknown":
        free = [one.name for one in signature if one.kind in ("either", "keyword")]
        match = suggested(problem.names[0], set(free) - set(given.keywords))
        return match or f"Remove {names}, or use what replaces it in this version"
    return {
        "missing": f"Pass {names}{' by keyword' * set(problem.names).issubset(keywords)}",
        "repeated": f"Pass {names} once, and check the order of the other arguments",
        "positional-only": f"Pass {listed(problem.names[:1])} without its name",
    }[problem.kind]
