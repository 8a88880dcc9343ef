"""The arguments of a call and the parameters of a `def`, read from masked text without parsing it."""

import re
from collections.abc import Iterator

from hostlint.resolve.signatures import Arguments, Kind, Parameter, Signature
from hostlint.source.outline import bracket_end
from hostlint.source.words import occurrences

_FLAT = re.compile(r"\(([^()\[\]{}]*)\)")
_MARK = re.compile(r"[()\[\]{},]")
_KEYWORD = re.compile(r"(\w+)\s*=(?!=)\s*")
_WORD = re.compile(r"\w+")
_CLASS = re.compile(r"class[ \t]+\w+(?:\[[^:\n]*\])?\(")


def items(masked: str, opening: int) -> list[str]:
    """What stands between the commas of the brackets that open at an offset."""
    if flat := _FLAT.match(masked, opening):
        return [item for part in flat[1].split(",") if (item := part.strip())]
    found, depth, start = [], 0, opening + 1
    for mark in _MARK.finditer(masked, opening):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if not depth or (depth == 1 and mark[0] == ","):
            found.append(masked[start : mark.start()].strip())
            start = mark.end()
            if not depth:
                break
    return list(filter(None, found))


def call_shape(masked: str, opening: int) -> tuple[Arguments, list[str], dict[str, str]]:
    """The shape of a call, and the text of its positional and keyword arguments."""
    plain, named, stars = [], {}, set()
    for item in items(masked, opening):
        if item[0] == "*":
            stars.add("**" if item[1:2] == "*" else "*")
        elif keyword := _KEYWORD.match(item):
            named[keyword[1]] = item[keyword.end() :]
        else:
            plain.append(item)
    return Arguments(len(plain), tuple(named), "*" in stars, "**" in stars), plain, named


def def_shape(masked: str, opening: int) -> list[Parameter]:
    found: list[Parameter] = []
    kind: Kind = "either"
    for item in items(masked, opening):
        name = word[0] if (word := _WORD.search(item)) else ""
        if item[0] == "*":
            found += [Parameter(name, "keywords" if item[1:2] == "*" else "rest", False)] * bool(name)
            kind = "keyword"
        elif name:
            found.append(Parameter(name, kind, "=" not in item))
    return found


def covers(own: Signature, theirs: Signature) -> bool:
    """Whether the parameters are the same, but for more defaults."""
    return len(own) == len(theirs) and all(
        one.kind == other.kind
        and one.required <= other.required
        and (one.name == other.name or one.kind in ("rest", "keywords"))
        for one, other in zip(own, theirs, strict=True)
    )


def local_signatures(masked: str, callback: str) -> list[list[Parameter]]:
    """The parameters of a lambda, or of each `def` in the text that `name` or `self.name` may stand for."""
    if callback.startswith(("lambda ", "lambda:")):
        return [def_shape(f"({callback[len('lambda') :].partition(':')[0]})", 0)] if ":" in callback else []
    name = callback.removeprefix("self.")
    header = f"def {name}"
    is_set = any(masked.startswith(" =", at + len(callback)) for at in occurrences(masked, callback))
    starts = occurrences(masked, header) if name.isidentifier() and not is_set else ()
    return [def_shape(masked, masked.find("(", at))[name != callback :] for at in starts]


def class_bodies(masked: str) -> Iterator[tuple[list[str], int, int]]:
    """For each class that has bases: their dotted names, and the range of its body."""
    for header in _CLASS.finditer(masked):
        indent = header.start() - masked.rfind("\n", 0, header.start()) - 1
        start = bracket_end(masked, header.end() - 1)
        after = re.compile(rf"\n[ \t]{{0,{indent}}}[^\s)\]}}]").search(masked, start)
        bases = [item.partition("[")[0] for item in items(masked, header.end() - 1) if "=" not in item]
        yield bases, start, after.start() if after else len(masked)
