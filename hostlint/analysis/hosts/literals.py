"""What arguments are known to hold, through local variables and `*` and `**` of literals."""

from collections.abc import Sequence

import libcst as cst

from hostlint.resolve.signatures import Arguments
from hostlint.semantic import (
    Function,
    bindings_of,
    home_of,
    names_of,
    uses_of,
)
from hostlint.source.syntax import assigned, is_name, string
from hostlint.source.tree import enclosing, parent


def literal(node: cst.BaseExpression, untouched: bool = True) -> cst.BaseExpression:
    """What a local variable is set to, if it is set once and, with `untouched`, used nowhere else."""
    if type(node) is not cst.Name or len(found := bindings_of(node)) != 1 or type(found[0]) is not cst.Name:
        return node
    if untouched and not (isinstance(home_of(node), Function) and all(map(_is_spread, _other_uses(node)))):
        return node
    return assigned(found[0]) or node


def _other_uses(node: cst.Name) -> list[cst.Name]:
    return [use for use in uses_of(node) if use is not node]


def _is_spread(use: cst.Name) -> bool:
    return bool(getattr(parent(use), "star", ""))


def looped_through(node: cst.CSTNode) -> list[cst.BaseExpression]:
    """What a loop variable is in each turn of a `for` over a literal list, or over a dict's `items()`."""
    found = bindings_of(node) if type(node) is cst.Name else []
    target = found[0] if len(found) == 1 else None
    loop = enclosing(target, cst.For) if type(target) is cst.Name else None
    if loop is None:
        return []
    source = loop.iter
    if type(source) is cst.Call and type(source.func) is cst.Attribute and source.func.attr.value == "items":
        source = source.func.value
    entries = getattr(literal(source, untouched=False), "elements", ())
    if loop.target is target:
        return [one.value for one in entries if type(one) is cst.Element]
    names = [one.value for one in getattr(loop.target, "elements", ())]
    rows = [
        [one.key, one.value]
        if type(one) is cst.DictElement
        else [cell.value for cell in getattr(one.value, "elements", ())]
        for one in entries
    ]
    is_even = target in names and all(len(row) == len(names) for row in rows)
    return [row[names.index(target)] for row in rows] if is_even else []


def dict_keys(node: cst.BaseExpression) -> list[tuple[str | None, cst.CSTNode]] | None:
    """The keys of a dict literal or `dict(...)` call with their nodes. None is a key that is not known."""
    if type(node) is cst.Dict:
        keys = [getattr(one, "key", one) for one in node.elements]
        return [(string(key), key) for key in keys]
    if type(node) is cst.Call and is_name(node.func, "dict") and "dict" in names_of(node.func):
        return [(arg.keyword.value if arg.keyword else None, arg.keyword or arg) for arg in node.args]
    return None


def passed_arguments(args: Sequence[cst.Arg]) -> Arguments:
    """The shape of a call, with `*` and `**` opened up where they spread a literal."""
    count, keywords, more, more_keywords = 0, [], False, False
    for arg in args:
        value = literal(arg.value) if arg.star else arg.value
        if arg.keyword:
            keywords.append(arg.keyword.value)
        elif not arg.star:
            count += 1
        elif arg.star == "**":
            keys = [key for key, _ in dict_keys(value) or ()]
            keywords += filter(None, keys)
            more_keywords = more_keywords or None in keys or dict_keys(value) is None
        elif isinstance(value, cst.Tuple | cst.List):
            count += sum(type(one) is cst.Element for one in value.elements)
            more = more or any(type(one) is not cst.Element for one in value.elements)
        else:
            more = True
    return Arguments(count, tuple(keywords), more, more_keywords)
