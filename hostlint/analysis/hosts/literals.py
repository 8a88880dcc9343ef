"""What arguments are known to hold, through local variables and `*` and `**`."""

from collections.abc import Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.flow import always_precedes
from hostlint.resolve.bindings import bindings_of, home_of
from hostlint.resolve.constants import constant_text
from hostlint.resolve.context import memoised
from hostlint.resolve.names import names_of
from hostlint.resolve.references import local_reads
from hostlint.resolve.scopes import Function
from hostlint.resolve.signatures import Arguments
from hostlint.source.syntax import argument, assigned, call_of, is_target, string, subscripts
from hostlint.source.tree import enclosing, owner, parent

_KEYED_METHODS = {"get": "read", "pop": "removed", "setdefault": "added"}


class KeyUse(NamedTuple):
    """A use of one constant key of a dict. `effect` is `read`, `added` or `removed`."""

    key: str
    effect: str
    node: cst.Name


def assigned_once(node: cst.BaseExpression) -> cst.BaseExpression:
    """Returns what a variable is set to, if it is set in one place; else the expression itself."""
    found = bindings_of(node) if type(node) is cst.Name else []
    return (assigned(found[0]) if len(found) == 1 and type(found[0]) is cst.Name else None) or node


def untouched(node: cst.BaseExpression) -> cst.BaseExpression:
    """Returns `assigned_once`, for a local variable that nothing can have changed since."""
    return assigned_once(node) if key_uses(node) == [] else node


def key_uses(node: cst.BaseExpression) -> list[KeyUse] | None:
    """Returns the other uses of a local variable, but for `*` and `**`. None unless all are by key."""
    if type(node) is not cst.Name or len(bindings_of(node)) != 1 or not isinstance(home_of(node), Function):
        return None
    found = []
    for read in local_reads(node):
        if read is not node and not getattr(parent(read), "star", ""):
            if (use := _key_use(read)) is None:
                return None
            found.append(use)
    return found


def _key_use(read: cst.Name) -> KeyUse | None:
    above, key, effect = parent(read), None, "read"
    if type(above) is cst.Subscript and above.value is read:
        key = next(iter(subscripts(above)), None)
        if is_target(above):
            effect = "removed" if enclosing(above, cst.Del) else "added"
    elif type(above) is cst.Attribute and above.attr.value in _KEYED_METHODS and (call := call_of(above)):
        key, effect = argument(call, 0), _KEYED_METHODS[above.attr.value]
    elif type(above) is cst.ComparisonTarget and isinstance(above.operator, cst.In | cst.NotIn):
        key = getattr(parent(above), "left", None)
    text = constant_text(key)
    return None if text is None else KeyUse(text, effect, read)


def looped_through(node: cst.CSTNode) -> list[cst.BaseExpression]:
    """Returns a loop variable's value in each turn of a `for` over a literal list, or a dict's `items()`."""
    found = bindings_of(node) if type(node) is cst.Name else []
    target = found[0] if len(found) == 1 else None
    loop = enclosing(target, cst.For) if type(target) is cst.Name else None
    if loop is None:
        return []
    source = loop.iter
    if type(source) is cst.Call and type(source.func) is cst.Attribute and source.func.attr.value == "items":
        source = source.func.value
    entries = getattr(assigned_once(source), "elements", ())
    if loop.target is target:
        return [entry.value for entry in entries if type(entry) is cst.Element]
    names = [element.value for element in getattr(loop.target, "elements", ())]
    rows = [_cells(entry) for entry in entries]
    is_even = target in names and all(len(row) == len(names) for row in rows)
    return [row[names.index(target)] for row in rows] if is_even else []


def _cells(entry: cst.Element | cst.DictElement) -> list[cst.BaseExpression]:
    if isinstance(entry, cst.DictElement):
        return [entry.key, entry.value]
    return [cell.value for cell in getattr(entry.value, "elements", ())]


def dict_keys(node: cst.BaseExpression) -> list[str | None] | None:
    """Returns the keys of a dict literal or a `dict(...)` call, with None for any that is not known."""
    if type(node) is cst.Dict:
        return [string(getattr(element, "key", None)) for element in node.elements]
    if type(node) is cst.Call and "dict" in names_of(node.func)[:1]:
        return [arg.keyword.value if arg.keyword else None for arg in node.args]
    return None


@memoised((None,))
def _spread_keys(node: cst.BaseExpression) -> list[str | None]:
    """Returns the keywords that `**node` is sure to pass, and None if there may be others."""
    uses = key_uses(node)
    written = dict_keys(node if uses is None else assigned_once(node))
    keys: list[str | None] = [None] if written is None else written
    for use in uses or ():
        if use.effect == "added" and owner(use.node) is owner(node) and always_precedes([use.node], node):
            keys.append(use.key)
        elif use.effect != "read":
            keys.append(None)
    removed = {use.key for use in uses or () if use.effect == "removed"}
    return [key for key in dict.fromkeys(keys) if key not in removed]


def passed_arguments(args: Sequence[cst.Arg]) -> Arguments:
    """Returns the shape of a call, with `*` and `**` opened up as far as their content is known."""
    count, more = 0, False
    keywords: list[str | None] = []
    for arg in args:
        if arg.keyword:
            keywords.append(arg.keyword.value)
        elif not arg.star:
            count += 1
        elif arg.star == "**":
            keywords += _spread_keys(arg.value)
        elif isinstance(items := untouched(arg.value), cst.Tuple | cst.List):
            count += sum(type(item) is cst.Element for item in items.elements)
            more = more or any(type(item) is not cst.Element for item in items.elements)
        else:
            more = True
    return Arguments(count, tuple(filter(None, keywords)), more, None in keywords)
