"""Finds the declaration of a name that the resolver leaves `External`, in typeshed or the environment."""

import re
import sys

import libcst as cst

from hostlint.resolve.annotations import alternatives, instance_of
from hostlint.resolve.bindings import bindings_in
from hostlint.resolve.classes import is_overload, variants
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import agreed, result_of, value_of
from hostlint.resolve.members import member
from hostlint.resolve.names import names_of, value_names
from hostlint.resolve.scopes import Class, Function, Module
from hostlint.resolve.values import External, Instance, Method, Value
from hostlint.source.syntax import subscripts

_STEP = re.compile(r"\(\)(?:\[\d+\])?|\w+")
"""A step in the name of an `External`: a member, a call, or an item of a call's result."""


def library_module(name: str) -> Module | None:
    """Returns a module of the standard library, as typeshed declares it, or of an installed package."""
    checked = project()
    is_standard = name.partition(".")[0] in sys.stdlib_module_names
    for folder in [checked.typeshed] if is_standard else [*checked.search_folders, *checked.host_folders]:
        path = checked.descend(folder, name.split("."), False)
        if path.endswith((".py", ".pyi")):
            return checked.module(path)
    return None


@memoised()
def declaration(external: External) -> Value | None:
    """Returns what `threading.Event().wait` or `redis.Redis` is in its library, if that can be read."""
    steps = _STEP.findall(external.name)
    builtins = library_module("builtins") if steps and steps[0] not in sys.stdlib_module_names else None
    value: Value | None = builtins if builtins and bindings_in(builtins, steps[0]) else None
    for length in range(1, len(steps) + 1):
        if value is None and (value := library_module(".".join(steps[:length]))):
            steps = steps[length:]
    for step in steps:
        value = value and _take(value, step)
        if isinstance(value, External):
            value = declaration(value)
    return value


def _take(value: Value, step: str) -> Value | None:
    if not step.startswith("("):
        return member(value, step)
    if isinstance(value, Class):
        return Instance(value) if step == "()" else None
    if not isinstance(value, Function | Method):
        return None
    function = value.function if isinstance(value, Method) else value
    if step == "()" and not is_overload(function):
        return result_of(value)
    index = int(step[3:-1]) if step != "()" else None
    return agreed(_declared_result(variant, index) for variant in variants(function))


def _declared_result(function: Function, index: int | None) -> Value | None:
    """Returns the type of a function's result or, with `index`, of that item of the tuple that it returns."""
    returns = getattr(function.node, "returns", None)
    if returns is None:
        return None
    if index is None:
        return instance_of(returns.annotation)
    members = alternatives(returns.annotation)
    items = subscripts(members[0]) if len(members) == 1 and type(members[0]) is cst.Subscript else []
    return instance_of(items[index]) if index < len(items) else None


def declared_value(node: cst.CSTNode) -> Value | None:
    """Returns what `value_of` does, but looks a library's name up in that library if it can."""
    value = value_of(node)
    return (declaration(value) or value) if isinstance(value, External) else value


@memoised(())
def typed_names(node: cst.CSTNode) -> list[str]:
    """Returns `names_of`, and the names by the libraries' own types: `asyncio.streams.StreamWriter.drain`."""
    return list(dict.fromkeys([*names_of(node), *value_names(declared_value(node))]))
