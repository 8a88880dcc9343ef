"""Matches calls against the catalogue."""

import builtins
import re
import sys

import libcst as cst

from hostlint.resolve.calls import function_behind
from hostlint.resolve.classes import self_class
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.libraries import declaration
from hostlint.resolve.names import names_of
from hostlint.resolve.scopes import Class, Function
from hostlint.resolve.values import External, Method
from hostlint.source.syntax import last_name

_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


def has_body(function: Function) -> bool:
    """Returns whether a function's source says what it does, which a stub's does not."""
    return not function.module.is_stub


def is_own(function: Function) -> bool:
    """Returns whether a function is the project's own code."""
    return function.module.is_own and has_body(function)


@memoised(())
def call_names(callee: cst.CSTNode) -> list[str]:
    """Returns the names under which the catalogue may know a callee. An unread method is `?.name` too."""
    names = names_of(callee)
    if type(callee) is cst.Attribute and function_behind(value_of(callee)) is None:
        return [*names, f"?.{callee.attr.value}"]
    return names


def is_listed(callee: cst.CSTNode, key: str) -> bool:
    """Returns whether a callee is in one of the catalogue's lists."""
    return project().catalogue[key].has_any(call_names(callee))


def uncalled(node: cst.BaseExpression) -> cst.BaseExpression:
    """Returns `retry` for both `retry` and `retry(3)`, as decorators and context managers are written."""
    return node.func if type(node) is cst.Call else node


def snake_case(name: str) -> str:
    """Returns a name as the lists of spellings have it, without a leading `_` or `async_`."""
    return _HUMP.sub("_", name).lower().lstrip("_").removeprefix("async_")


def spellings(callee: cst.CSTNode) -> list[str]:
    """Returns `method` and, if there is a receiver, `receiver.method`."""
    name = snake_case(last_name(callee))
    if type(callee) is not cst.Attribute:
        return [name]
    receiver = callee.value.func if type(callee.value) is cst.Call else callee.value
    return [name, f"{snake_case(last_name(receiver))}.{name}"]


def is_spelt(callee: cst.CSTNode, key: str) -> bool:
    """Returns whether a callee, under the name that it has or was imported by, is in a list of spellings."""
    listed, value = project().catalogue[key], value_of(callee)
    if type(callee) is cst.Name and isinstance(value, External):
        name = value.name.rpartition(".")[2]
        return name in listed or snake_case(name) in listed
    return last_name(callee) in listed or listed.has_method(spellings(callee))


def is_standard(value: object) -> bool:
    """Returns whether a value is built in, or of the standard library."""
    package = value.name.replace("(", ".").partition(".")[0] if isinstance(value, External) else ""
    return package in sys.stdlib_module_names or hasattr(builtins, package)


@memoised(False)
def is_opaque(callee: cst.CSTNode) -> bool:
    """Returns whether a library's name says nothing: of what a container holds, or what a subclass adds."""
    value = value_of(callee)
    if not isinstance(value, External) or "()" not in value.name:
        return False
    if is_standard(value):
        if value.name.endswith("()"):
            return True
        return not is_spelt(callee, "safe-methods") and not isinstance(
            declaration(value), Function | Method | Class
        )
    root = callee
    while type(root) is cst.Attribute:
        root = root.value
    members = value.name.partition("()")[2]
    return self_class(root) is not None and "()" not in members and members.count(".") > 1
