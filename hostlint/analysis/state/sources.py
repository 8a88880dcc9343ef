"""Recognises the calls that parse and write JSON."""

import re

import libcst as cst

from hostlint.config.names import Names
from hostlint.config.state import JsonSource
from hostlint.semantic import (
    External,
    Imported,
    Module,
    all_imports,
    bindings_of,
    enclosing_function,
    home_of,
    memoised,
    module_of,
    names_of,
    project,
    reaching,
    self_class,
    value_of,
)
from hostlint.source.syntax import argument, is_name, last_name
from hostlint.source.tree import find

_COMMON_WORDS = ("load", "loads", "dump", "dumps", "decode", "encode")
_ALIAS_WORDS = re.compile("json|loads|dumps|parse|serial")
_ANY_CONTENT_TYPE = ("content_type", "encoding")


def call_names(call: cst.Call) -> list[str]:
    """The names under which the catalogue may know the callee. On an unknown object, a method is `?.name`."""
    return [*names_of(call.func), *[f"?.{last_name(call.func)}"] * (type(call.func) is cst.Attribute)]


def is_listed(call: cst.Call, key: str) -> bool:
    return project().catalogue[key].has_any(call_names(call))


def _is_plainly_reached(func: cst.BaseExpression) -> bool:
    """`loads`, `json.loads` or `self._json.loads`; a method of any other object is costly to resolve."""
    if type(func) is not cst.Attribute or "json" in last_name(func.value).lower():
        return True
    holder = func.value
    if type(holder) is not cst.Name:
        return False
    is_imported = any(isinstance(one, Imported) for one in bindings_of(holder))
    return is_imported or isinstance(home_of(holder), Module) or self_class(holder) is not None


def may_name(call: cst.Call, names: Names) -> bool:
    """A test that reads no other file: the callee is spelt like one of the names, or like an alias."""
    word = last_name(call.func)
    if word in names.words and word not in _COMMON_WORDS:
        return True
    if word in names.words or _ALIAS_WORDS.search(word) or "*" in "".join(names.words):
        return _is_plainly_reached(call.func)
    bindings = bindings_of(call.func) if type(call.func) is cst.Name else ()
    return any(
        one.what.member in names.words if isinstance(one, Imported) else isinstance(one, cst.Name)
        for one in bindings
    )


def _is_method_source(call: cst.Call, source: JsonSource) -> bool:
    method = call.func
    if type(method) is not cst.Attribute or method.attr.value not in source.methods:
        return False
    has_options = any(not is_name(arg.keyword, *_ANY_CONTENT_TYPE) for arg in call.args)
    if source.reads == "network" and (has_options or is_name(method.value, "self")):
        return False
    imported = (
        {one.module.partition(".")[0] for one in all_imports(module_of(call))} if source.imports else set()
    )
    if source.imports and imported.isdisjoint(source.imports):
        return False
    value = value_of(method)
    return value is None or (isinstance(value, External) and not value.name.startswith("pydantic"))


@memoised()
def source_of(call: cst.Call) -> JsonSource | None:
    """The catalogue's entry, if the call parses JSON."""
    sources = project().catalogue.json_sources
    if named := [source for source in sources if may_name(call, source.names)]:
        for name in call_names(call):
            if found := next((source for source in named if name in source.names), None):
                return found
    return next((source for source in sources if _is_method_source(call, source)), None)


def is_checked(call: cst.Call, source: JsonSource) -> bool:
    """Whether the parser itself checks the shape."""
    model = argument(call, None, *source.checked_by)
    return source.returns == "checked" or (model is not None and last_name(model) not in ("Any", "object"))


def _receiver_bindings(call: cst.Call) -> list[object]:
    receiver = call.func.value if type(call.func) is cst.Attribute and not call.args else None
    return [last_name(call.func), *reaching(receiver)] if type(receiver) is cst.Name else [call]


def first_of_its_kind(call: cst.Call) -> cst.Call:
    """Each `response.json()` on one response gives the same document: this is the first in its function."""
    function = enclosing_function(call)
    alike = (
        one
        for one in (find(function.node.body, cst.Call) if function else ())
        if last_name(one.func) == last_name(call.func)
    )
    return next((one for one in alike if _receiver_bindings(one) == _receiver_bindings(call)), call)


def is_in_source(call: cst.Call) -> bool:
    """Whether the call stands in a function that the catalogue describes: its entry speaks for it."""
    function = enclosing_function(call)
    sources = project().catalogue.json_sources
    return function is not None and any(
        function.qualname in one.names for one in sources if function.name in one.names.words
    )


def is_writer(call: cst.Call) -> bool:
    """Whether the call turns a value into JSON."""
    return may_name(call, project().catalogue["json-writers"]) and is_listed(call, "json-writers")
