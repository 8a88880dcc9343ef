"""Follows a value forwards: through variables, attributes, containers and parameters."""

from collections.abc import Iterator, Sequence

import libcst as cst

from hostlint.resolve.bindings import bindings_of, home_of
from hostlint.resolve.calls import mentions_of, parameter_for, uses_of
from hostlint.resolve.classes import attribute_uses, mro, self_class
from hostlint.resolve.context import memoised
from hostlint.resolve.inference import value_of
from hostlint.resolve.names import names_of
from hostlint.resolve.reaching import reaching
from hostlint.resolve.scopes import Class, Module
from hostlint.resolve.values import Instance
from hostlint.source.syntax import (
    SEQUENCES,
    argument,
    call_of,
    is_target,
    last_name,
    receiving_call,
    string,
    subscripts,
    targets,
)
from hostlint.source.tree import parent

ADDERS = ("append", "appendleft", "add", "insert", "setdefault")
_TAKERS = ("get", "setdefault", "pop", "popleft")
Key = int | str | None
"""An index or key in a container; None for any."""
Path = tuple[Key, ...]
_VIEWS: dict[str, Path] = {"values": (None,), "copy": (None,), "items": (None, 1)}
_COMPREHENSIONS = (cst.ListComp, cst.SetComp, cst.DictComp)
_MOST_STEPS = 150
Step = tuple[cst.CSTNode, Path]
"""An expression, and the way from it down to the value."""


@memoised(())
def reads_of(target: cst.CSTNode) -> list[cst.CSTNode]:
    """The expressions that may read what was bound to a variable, parameter or attribute of `self`."""
    if type(target) is cst.Param:
        return [use for use in uses_of(target) if target in reaching(use)]
    if type(target) is cst.Attribute and (cls := self_class(target.value)):
        owners = [one for one in mro(cls) if isinstance(one, Class) and one.module.is_own]
        uses = (use for owner in owners for use in attribute_uses(owner, target.attr.value))
        return list(
            dict.fromkeys([*(use for use in uses if not is_target(use)), *_reads_on(cls, target.attr.value)])
        )
    if type(target) is not cst.Name:
        return []
    home = home_of(target)
    if isinstance(home, Class):
        return _reads_on(home, target.value)
    if isinstance(home, Module):
        found = mentions_of(home, target.value, target.value)
        return [use for use in found if type(use) is not cst.Name or isinstance(home_of(use), Module)]
    return [use for use in uses_of(target) if target in reaching(use)]


def _reads_on(cls: Class, name: str) -> list[cst.CSTNode]:
    """`x.name` in the class's module, wherever `x` is the class, a subclass or one of their instances."""
    found: list[cst.CSTNode] = []
    for node in cls.module.names(name):
        if type(above := parent(node)) is cst.Attribute and above.attr is node and not is_target(above):
            holder = value_of(above.value)
            holder = holder.cls if isinstance(holder, Instance) else holder
            if isinstance(holder, Class) and cls in mro(holder):
                found.append(above)
    return found


def _holders(container: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """The other expressions that read the container which this one reads."""
    if type(container) is cst.Name:
        for binding in bindings_of(container):
            if isinstance(binding, cst.CSTNode):
                yield from reads_of(binding)
            if type(binding) is cst.Param and type(binding.default) is cst.Name:
                yield from _holders(binding.default)
    else:
        yield from reads_of(container)


def _into(target: cst.CSTNode, path: Path) -> Iterator[Step]:
    if type(target) is cst.Subscript:
        yield from _into_container(target.value, (_key(subscripts(target)), *path))
    elif isinstance(target, SEQUENCES):
        for index, element in enumerate(target.elements) if path else ():
            if path[0] in (None, index) and type(element) is cst.Element:
                yield from _into(element.value, path[1:])
    else:
        yield from ((read, path) for read in reads_of(target))


def _key(nodes: Sequence[cst.BaseExpression]) -> Key:
    key = nodes[0] if len(nodes) == 1 else None
    return int(key.value, 0) if type(key) is cst.Integer else string(key)


def _into_container(container: cst.CSTNode, path: Path) -> Iterator[Step]:
    if type(container) is cst.Subscript:
        return _into_container(container.value, (None, *path))
    if type(container) is cst.Call and type(container.func) is cst.Attribute:  # `table.setdefault(key, [])`
        return _into_container(container.func.value, (None, *path))
    return ((read, path) for read in _holders(container))


def _is_class_attribute(target: cst.CSTNode) -> bool:
    if type(target) is cst.Attribute:
        return isinstance(value_of(target.value), Class)
    return type(target) is cst.Name and isinstance(home_of(target), Class)


def _next(node: cst.CSTNode, path: Path, is_function: bool) -> Iterator[Step]:
    above = parent(node)
    for target in (assigned := targets(node)):
        if path or not is_function or not _is_class_attribute(target):
            yield from _into(target, path)
    is_branch = type(above) is cst.IfExp and node is not above.test
    if above and (is_branch or isinstance(above, cst.NamedExpr | cst.BooleanOperation)):
        yield above, path
    elif type(above) is cst.Param and above.default is node:
        yield from _into(above, path)
    elif type(above) is cst.DictElement and above.value is node:
        yield parent(above) or above, (_key([above.key]), *path)
    elif isinstance(above, _COMPREHENSIONS) and node in (
        getattr(above, "elt", None),
        getattr(above, "value", None),
    ):
        yield above, (None, *path)
    elif type(above) is cst.Element and not assigned and isinstance(literal := parent(above), SEQUENCES):
        yield literal, (literal.elements.index(above) if type(literal) is cst.Tuple else None, *path)
    elif call := receiving_call(node):
        name = last_name(call.func)
        if parameter := parameter_for(node):
            yield from _into(parameter, path)
        elif name in ADDERS and type(call.func) is cst.Attribute:
            yield from _into_container(call.func.value, (None, *path))
            yield from [(call, path)] * (name == "setdefault")
        elif name == "dict" and (keyword := getattr(above, "keyword", None)):
            yield call, (keyword.value, *path)
        elif name == "cast" or (path and name in ("list", "tuple", "sorted", "reversed")):
            yield call, path
    elif path:
        yield from _out_of(node, above, path)


def _out_of(container: cst.CSTNode, above: cst.CSTNode | None, path: Path) -> Iterator[Step]:
    def fits(key: Key) -> bool:
        return key is None or path[0] in (None, key)

    if type(above) is cst.Subscript and above.value is container and not is_target(above):
        yield from [(above, path[1:])] * fits(_key(subscripts(above)))
    elif isinstance(above, cst.For | cst.CompFor) and above.iter is container:
        yield from _into(above.target, path[1:]) if not isinstance(path[0], str) else ()
    elif type(above) is cst.Attribute and (call := call_of(above)):
        if above.attr.value in _TAKERS and fits(_key([arg.value for arg in call.args[:1]])):
            yield call, path[1:]
        elif above.attr.value in _VIEWS:
            yield call, (*_VIEWS[above.attr.value], *path[1:])


@memoised(())
def destinations(origin: cst.CSTNode, is_function: bool = False, start: Path = ()) -> list[cst.CSTNode]:
    """The expressions that may have the value which an expression or parameter has, itself included.

    A plain function is not followed into a class attribute, where it becomes a method again.
    With `start`, the value is the one at that path within `origin`.
    """
    steps: list[Step] = list(_into(origin, ())) if type(origin) is cst.Param else [(origin, start)]
    seen = set(steps)
    for node, path in steps:
        for step in _next(node, path, is_function) if len(steps) < _MOST_STEPS else ():
            if step not in seen and len(step[1]) < 4:
                seen.add(step)
                steps.append(step)
    return [node for node, path in steps if not path]


def outside_calls(target: cst.CSTNode) -> list[cst.Call]:
    """The calls of a public attribute of `self` on objects that are, or may be, instances of its class."""
    cls = self_class(target.value) if type(target) is cst.Attribute else None
    if cls is None or (name := last_name(target)).startswith("_"):
        return []
    uses = (use for use in mentions_of(cls.module, cls.name, name, r"\(") if type(use) is cst.Attribute)
    return [call for use in uses if value_of(use.value) in (None, Instance(cls)) and (call := call_of(use))]


def calls_of(origin: cst.CSTNode) -> list[cst.Call]:
    """Where the value is called, directly or in a `partial` that is."""
    calls = []
    for node in destinations(origin):
        if (partial := receiving_call(node)) and is_partial(partial) and argument(partial, 0) is node:
            calls += [call for held in destinations(partial) if (call := call_of(held))]
        elif call := call_of(node):
            calls.append(call)
    return calls or [call for target in targets(origin) for call in outside_calls(target)]


def is_partial(call: cst.Call) -> bool:
    return "functools.partial" in names_of(call.func)
