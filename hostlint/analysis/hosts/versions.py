"""Decides tests of a host's version, such as `sphinx.version_info >= (4,)`, for the version at hand."""

import operator
import re
from collections.abc import Callable
from typing import Any

import libcst as cst

from hostlint.resolve.versions import host_version
from hostlint.semantic import (
    Function,
    Instance,
    defining_bindings,
    find_member,
    memoised,
    module_of,
    names_of,
    project,
    value_of,
)
from hostlint.source.syntax import argument, assigned, last_name, string
from hostlint.source.tree import descendants

Version = tuple[int, ...] | str | int
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    cst.LessThan: operator.lt,
    cst.LessThanEqual: operator.le,
    cst.GreaterThan: operator.gt,
    cst.GreaterThanEqual: operator.ge,
    cst.Equal: operator.eq,
    cst.NotEqual: operator.ne,
}
_PARSERS = {"Version", "parse", "parse_version", "LooseVersion", "StrictVersion", "AwesomeVersion"}
_PARTS = {"major": 0, "minor": 1, "micro": 2, "MAJOR_VERSION": 0, "MINOR_VERSION": 1}
_WHOLE = {"__version__": str, "version": str, "VERSION": tuple, "version_info": tuple, "version_tuple": tuple}
_NUMBERS = re.compile(r"v?(\d+(?:\.\d+)*)")
_PARSED_LENGTH = 4


@memoised()
def constant(node: cst.CSTNode) -> cst.BaseExpression | None:
    """The one expression that a name, `module.name` or a class's attribute is given, or a call returns."""
    if type(node) is cst.Call and not node.args and isinstance(function := value_of(node.func), Function):
        return function.returned[0] if len(function.returned) == 1 else None
    found = defining_bindings(node)
    if type(node) is cst.Attribute and isinstance(base := value_of(node.value), Instance):
        found = inherited[1] if (inherited := find_member(base.cls, node.attr.value)) else []
    return assigned(found[0]) if len(found) == 1 and type(found[0]) is cst.Name else None


def _numbers(text: str) -> tuple[int, ...] | None:
    return tuple(map(int, found[1].split("."))) if (found := _NUMBERS.match(text)) else None


def _installed(package: str, name: str) -> Version | None:
    text = host_version(package) if project().is_host_package(package) else None
    numbers = _numbers(text) if text else None
    if numbers is None or _WHOLE.get(name) is str:
        return text
    return (*numbers, 0, 0)[_PARTS[name]] if name in _PARTS else (*numbers, 0, 0)[: max(3, len(numbers))]


@memoised()
def _version(node: cst.CSTNode) -> Version | None:
    if type(node) is cst.Integer:
        return node.evaluated_value
    if (text := string(node)) is not None:
        return text
    if isinstance(node, cst.Tuple | cst.List):
        parts = [_version(one.value) for one in node.elements[:3]]
        return (
            tuple(one for one in parts if type(one) is int)
            if all(type(one) is int for one in parts)
            else None
        )
    if type(node) is cst.Subscript and len(node.slice) == 1:
        return _part(_version(node.value), node.slice[0].slice)
    if type(node) is cst.Call and node.args:
        return _converted(node)
    if type(node) is cst.Attribute and node.attr.value in ("major", "minor", "micro", "release"):
        whole = _version(node.value)
        return (
            (*whole, 0, 0)[_PARTS[node.attr.value]]
            if type(whole) is tuple and node.attr.value in _PARTS
            else None
        )
    source = constant(node)
    if source and (stated := _version(source)) is not None:
        return stated
    for name in names_of(node) if source is None or not module_of(source).is_own else ():
        if (word := name.rpartition(".")[2]) in _WHOLE or word in _PARTS:
            return _installed(name.partition(".")[0], word)
    return None


def _part(whole: Version | None, index: cst.BaseSlice) -> Version | None:
    if type(whole) is not tuple:
        return None
    if type(index) is cst.Index and type(at := _version(index.value)) is int:
        return whole[at] if at < len(whole) else None
    if type(index) is cst.Slice and not index.step and not index.lower and index.upper:
        return whole[:end] if type(end := _version(index.upper)) is int else None
    return None


def _converted(call: cst.Call) -> Version | None:
    """`Version(text)`, `metadata.version(name)`, or a text split at its dots and turned into numbers."""
    name, first = last_name(call.func), argument(call, 0)
    if name == "int" and type(first) is cst.Subscript and type(split := first.value) is cst.Call:
        whole = _version(split.func.value) if type(split.func) is cst.Attribute else None
        return _part(_numbers(whole), first.slice[0].slice) if type(whole) is str else None
    if name == "version" and (package := string(first)):
        return _installed(package.lower().replace("-", "_"), "version")
    if name in _PARSERS and first and type(text := _version(first)) is str:
        numbers = _numbers(text)
        return numbers and (*numbers, 0, 0, 0)[:_PARSED_LENGTH]
    splits = [one for one in descendants(call) if type(one) is cst.Attribute and one.attr.value == "split"]
    if (
        name not in ("tuple", "list")
        or len(splits) != 1
        or type(text := _version(splits[0].value)) is not str
    ):
        return None
    numbers = _numbers(text)
    for cut in (one for one in descendants(call) if type(one) is cst.Slice):
        numbers = part if type(part := _part(numbers, cut)) is tuple else None
    return numbers


def decided(test: cst.CSTNode) -> bool | None:
    """The outcome of a comparison of versions, if it can be known."""
    if type(test) is cst.Call and type(test.func) is cst.Attribute and test.func.attr.value == "startswith":
        text, start = _version(test.func.value), string(argument(test, 0))
        return text.startswith(start) if type(text) is str and start is not None else None
    if type(test) is not cst.Comparison:
        return None
    values = [_version(one) for one in (test.left, *(target.comparator for target in test.comparisons))]
    compare = [_COMPARISONS.get(type(target.operator)) for target in test.comparisons]
    if None in values or None in compare or len(set(map(type, values))) != 1:
        return None
    return all(one(left, right) for one, left, right in zip(compare, values, values[1:], strict=False) if one)
