"""Decides comparisons of a host's version, such as `sphinx.version_info >= (4,)`, for the version at hand."""

import operator
import sys
from collections.abc import Callable
from typing import Any

import libcst as cst
from packaging.version import InvalidVersion, Version

from hostlint.analysis.hosts.membership import function_in
from hostlint.resolve.constants import sole_definition
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.names import names_of
from hostlint.resolve.pieces import module_of
from hostlint.resolve.versions import host_version
from hostlint.source.syntax import argument, last_name, string
from hostlint.source.tree import descendants

Known = Version | tuple[int, ...] | str | int
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    cst.LessThan: operator.lt,
    cst.LessThanEqual: operator.le,
    cst.GreaterThan: operator.gt,
    cst.GreaterThanEqual: operator.ge,
    cst.Equal: operator.eq,
    cst.NotEqual: operator.ne,
}
_PARTS = {"major": 0, "minor": 1, "micro": 2}


def definition_of(node: cst.CSTNode) -> cst.BaseExpression | None:
    """Returns the one expression that a name or attribute is given, or that a plain call returns."""
    function = function_in(value_of(node.func)) if type(node) is cst.Call and not node.args else None
    return function.returned[0] if function and len(function.returned) == 1 else sole_definition(node)


def compared(test: cst.CSTNode) -> bool | None:
    """Returns the outcome of a comparison of versions, if it can be known."""
    if type(test) is cst.Call and type(test.func) is cst.Attribute and test.func.attr.value == "startswith":
        text, start = _known(test.func.value), string(argument(test, 0))
        return text.startswith(start) if type(text) is str and start is not None else None
    if type(test) is not cst.Comparison:
        return None
    values = [_known(side) for side in (test.left, *(target.comparator for target in test.comparisons))]
    operators = [_COMPARISONS.get(type(target.operator)) for target in test.comparisons]
    if None in values or None in operators or len(set(map(type, values))) != 1:
        return None
    steps = zip(operators, values, values[1:], strict=False)
    return all(compare(left, right) for compare, left, right in steps if compare)


def _parsed(text: Known | None) -> Version | None:
    try:
        return Version(text) if type(text) is str else None
    except InvalidVersion:
        return None


def _numbers(text: Known | None) -> tuple[int, ...] | None:
    version = text if isinstance(text, Version) else _parsed(text)
    return (*version.release, 0, 0)[: max(3, len(version.release))] if version else None


def _installed(name: str) -> Known | None:
    """Returns the value of a name such as `sphinx.version_info`, from the host's metadata."""
    package, word = name.partition(".")[0], name.rpartition(".")[2]
    if name == "sys.version_info" and not project().host_packages.isdisjoint(sys.stdlib_module_names):
        return (*project().python_version, sys.maxsize)
    text = host_version(package) if project().is_host_package(package) else None
    forms = project().catalogue.table("version-attributes")
    if word in forms["text"]:
        return text
    return _numbers(text) if word in forms["numbers"] else None


@memoised()
def _known(node: cst.CSTNode) -> Known | None:
    if type(node) is cst.Integer:
        return node.evaluated_value
    if (text := string(node)) is not None:
        return text
    if isinstance(node, cst.Tuple | cst.List):
        parts = [_known(element.value) for element in node.elements[:3]]
        numbers = tuple(part for part in parts if type(part) is int)
        return numbers if len(numbers) == len(parts) else None
    if type(node) is cst.Subscript and len(node.slice) == 1:
        return _part(_known(node.value), node.slice[0].slice)
    if type(node) is cst.Call and node.args:
        return _converted(node)
    if type(node) is cst.Attribute and node.attr.value in (*_PARTS, "release"):
        whole = _known(node.value)
        release = whole if type(whole) is tuple else _numbers(whole)
        return (*release, 0, 0)[_PARTS[node.attr.value]] if release and node.attr.value in _PARTS else release
    source = definition_of(node)
    if source and (stated := _known(source)) is not None:
        return stated
    names = names_of(node) if source is None or not module_of(source).is_own else []
    return next(filter(None, map(_installed, names)), None)


def _part(whole: Known | None, index: cst.BaseSlice) -> Known | None:
    if type(whole) is not tuple:
        return None
    if type(index) is cst.Index and type(at := _known(index.value)) is int:
        return whole[at] if at < len(whole) else None
    if type(index) is cst.Slice and not index.step and not index.lower and index.upper:
        return whole[:end] if type(end := _known(index.upper)) is int else None
    return None


def _converted(call: cst.Call) -> Known | None:
    """Returns the value of `Version(text)`, `metadata.version(name)`, or a text split into numbers."""
    name, first = last_name(call.func), call.args[0].value
    if name == "version" and (distribution := string(first)):
        return _installed(f"{distribution.lower().replace('-', '_')}.__version__")
    if project().catalogue["version-parsers"].has_any(names_of(call.func)):
        return _parsed(_known(first))
    below = descendants(call)
    splits = [node for node in below if type(node) is cst.Attribute and node.attr.value == "split"]
    if name not in ("tuple", "list", "int") or len(splits) != 1:
        return None
    value: Known | None = _numbers(_known(splits[0].value))
    for index in below:
        if isinstance(index, cst.Slice | cst.Index):
            value = _part(value, index)
    return value
