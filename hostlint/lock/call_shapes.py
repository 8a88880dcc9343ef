"""The arguments of a call, read from masked text, so that locking a host need not parse all of it."""

import re

from hostlint.resolve.signatures import Arguments

_FLAT = re.compile(r"\(([^()\[\]{}]*)\)")
_MARK = re.compile(r"[()\[\]{},]")
_KEYWORD = re.compile(r"(\w+)\s*=(?!=)\s*")


def _items(masked: str, opening: int) -> list[str]:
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


def call_shape(masked: str, opening: int) -> Arguments:
    """Returns the shape of the call whose bracket opens at an offset."""
    count, keywords, stars = 0, [], set()
    for item in _items(masked, opening):
        if item[0] == "*":
            stars.add("**" if item[1:2] == "*" else "*")
        elif keyword := _KEYWORD.match(item):
            keywords.append(keyword[1])
        else:
            count += 1
    return Arguments(count, tuple(keywords), "*" in stars, "**" in stars)
