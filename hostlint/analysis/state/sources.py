"""Recognises the calls that parse a document, and those that serialise one."""

import libcst as cst

from hostlint.config.names import Names
from hostlint.config.state import JsonSource
from hostlint.flow import call_names, calls_in
from hostlint.resolve.constants import constant_expression
from hostlint.semantic import (
    External,
    Imported,
    Project,
    all_imports,
    bindings_of,
    enclosing_function,
    memoised,
    module_of,
    names_of,
    project,
    reaching,
    self_class,
    value_of,
)
from hostlint.source.syntax import argument, dotted, is_name, last_name
from hostlint.source.tree import find


def _may_be_alias(callee: cst.BaseExpression) -> bool:
    """Returns whether a callee is a name, or a member of a module or of `self`, which can be any function."""
    holder = callee.value if type(callee) is cst.Attribute else None
    if type(holder) is not cst.Name:
        return type(callee) is cst.Name
    return self_class(holder) is not None or any(isinstance(bound, Imported) for bound in bindings_of(holder))


def _is_named(call: cst.Call, names: Names) -> bool:
    word = last_name(call.func)
    is_candidate = word in names.words or _may_be_alias(call.func) or any("*" in last for last in names.words)
    return is_candidate and names.has_any(call_names(call.func))


def is_call_to(call: cst.Call, key: str) -> bool:
    """Returns whether a call is to a function in one of the catalogue's lists."""
    return _is_named(call, project().catalogue[key])


def is_method_call(call: cst.CSTNode, key: str) -> bool:
    """Returns whether a call is to a method, of whatever class, that is in one of the catalogue's lists."""
    method = call.func if type(call) is cst.Call else None
    return type(method) is cst.Attribute and method.attr.value in project().catalogue[key]


def _is_method_source(call: cst.Call, source: JsonSource) -> bool:
    method = call.func
    if type(method) is not cst.Attribute or method.attr.value not in source.methods:
        return False
    has_options = any(last_name(arg.keyword) not in project().catalogue["reply-options"] for arg in call.args)
    if source.reads == "network" and (has_options or self_class(method.value)):
        return False
    if source.imports:
        packages = {imported.module.partition(".")[0] for imported in all_imports(module_of(call))}
        if packages.isdisjoint(source.imports):
            return False
    value = value_of(method)
    if isinstance(value, External):
        return value.name.replace("()", "").rpartition(".")[0] not in project().catalogue["validators"]
    return value is None


@memoised()
def source_of(call: cst.Call) -> JsonSource | None:
    """Returns the catalogue's entry, if the call parses a document."""
    sources = project().catalogue.json_sources
    word = last_name(call.func)
    if _may_be_alias(call.func) or any(word in source.names.words for source in sources):
        for name in call_names(call.func):
            if found := next((source for source in sources if name in source.names), None):
                return found
    return next((source for source in sources if _is_method_source(call, source)), None)


def attribute_source(node: cst.Attribute) -> JsonSource | None:
    """Returns the catalogue's entry, for a function's first mention of a body such as `request.json`."""
    sources = (
        source for source in project().catalogue.json_sources if node.attr.value in source.attributes.words
    )
    source = next((source for source in sources if source.attributes.has_any(names_of(node))), None)
    function = enclosing_function(node) if source else None
    alike = (
        (other for other in find(function.node.body, cst.Attribute) if dotted(other) == dotted(node))
        if function
        else ()
    )
    return source if next(iter(alike), node) is node else None


def parsed_argument(call: cst.Call) -> cst.BaseExpression | None:
    """Returns the text, stream or path that a parser is given."""
    return argument(call, 0, *project().catalogue["document-keywords"].patterns)


def is_checked(call: cst.Call, source: JsonSource) -> bool:
    """Returns whether the parser itself checks the shape."""
    model = argument(call, None, *source.checked_by)
    if source.checked_by and type(call.func) is cst.Attribute:  # a decoder object that was given the type
        decoder = constant_expression(call.func.value)
        model = model or (argument(decoder, 0, *source.checked_by) if type(decoder) is cst.Call else None)
    return source.returns == "checked" or (model is not None and last_name(model) not in ("Any", "object"))


def is_silenced(call: cst.Call, source: JsonSource) -> bool:
    """Returns whether the parser has been told to return None for bad data."""
    return is_name(argument(call, None, *source.silenced_by), "True")


def _receiver_bindings(call: cst.Call) -> list[object] | None:
    receiver = call.func.value if type(call.func) is cst.Attribute and not call.args else None
    return [*reaching(receiver)] if type(receiver) is cst.Name else None


def first_of_its_kind(call: cst.Call) -> cst.Call:
    """Returns the first `response.json()` in a function on one response, as each gives the same document."""
    function, bindings = enclosing_function(call), _receiver_bindings(call)
    if function is None or bindings is None:
        return call
    alike = (other for other in calls_in(function.node.body) if last_name(other.func) == last_name(call.func))
    return next((other for other in alike if _receiver_bindings(other) == bindings), call)


def is_in_source(call: cst.Call) -> bool:
    """Returns whether the call stands in a parser, whose entry in the catalogue speaks for it."""
    function = enclosing_function(call)
    sources = project().catalogue.json_sources
    return function is not None and any(
        function.qualname in source.names for source in sources if function.name in source.names.words
    )


def dumper_names(checked: Project) -> Names:
    """Returns the serialisers that can take a stream. By convention, `dumps` and its like return the text."""
    writers = checked.catalogue["json-writers"].patterns
    return Names(name for name in writers if not name.endswith(("dumps", "encode", "_json", "_bytes")))


def is_writer(call: cst.Call) -> bool:
    """Returns whether the call turns a value into JSON, or a document of another format."""
    return is_call_to(call, "json-writers")
