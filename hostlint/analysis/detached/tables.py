"""Functions that are taken out of a class wholesale, or by a computed name."""

import libcst as cst

from hostlint.analysis.detached.flow import Path
from hostlint.semantic import Class, Function, bound_names, enclosing_function, member, value_of
from hostlint.source.syntax import argument, is_name, last_name, string, subscripts
from hostlint.source.tree import find, parent


def _prefix(name: cst.BaseExpression) -> str | None:
    """The constant start of `"do_" + word` or `f"do_{word}"`."""
    start = name.left if type(name) is cst.BinaryOperation else name
    first = start.parts[0] if type(start) is cst.FormattedString and start.parts else None
    return first.value if type(first) is cst.FormattedStringText else string(start)


def _members(
    holder: cst.BaseExpression | None, name: cst.BaseExpression | None, is_start: bool
) -> list[object]:
    cls, prefix = holder and value_of(holder), name and _prefix(name)
    if not isinstance(cls, Class) or cls.node.keywords or not prefix:
        return []
    is_whole = not is_start and name is not None and string(name) is not None
    words = (
        word for word in bound_names(cls) if word == prefix or (word.startswith(prefix) and not is_whole)
    )
    return [member(cls, word) for word in words]


def _filter_near(node: cst.CSTNode) -> cst.BaseExpression | None:
    """What the function around a listing of members asks their names to start with."""
    function = enclosing_function(node)
    calls = find(function.node.body, cst.Call) if function else []
    return next((argument(call, 0) for call in calls if last_name(call.func) == "startswith"), None)


def looked_up(node: cst.Call | cst.Attribute) -> tuple[list[Function], Path]:
    """The functions that `getattr`, `vars`, `__dict__` or `getmembers` may give for a class, and the way
    down to one of them in the result. Their names must be known, or their start."""
    holder = node.value if isinstance(node, cst.Attribute) else argument(node, 0)
    path: Path = ()
    if isinstance(node, cst.Call) and is_name(node.func, "getattr"):
        found = _members(holder, argument(node, 1), False)
    elif isinstance(node, cst.Call) and last_name(node.func) == "getmembers":
        found, path = _members(holder, _filter_near(node), True), (None, 1)
    elif is_name(node.func, "vars") if isinstance(node, cst.Call) else node.attr.value == "__dict__":
        keys = subscripts(above) if type(above := parent(node)) is cst.Subscript else []
        found, path = _members(holder, keys[0] if keys else _filter_near(node), not keys), (None,)
    else:
        found = []
    functions = [one for one in found if isinstance(one, Function) and not one.decorators]
    return functions if len(functions) == len(found) else [], path
