"""Tests that ask which host, or which version of it, is there, and the outcomes that they can have."""

from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.hosts.additions import is_added
from hostlint.analysis.hosts.members import lacks, missing_import
from hostlint.analysis.hosts.membership import class_behind, function_in, is_host
from hostlint.analysis.hosts.versions import compared, definition_of
from hostlint.flow import Handler, caught_classes
from hostlint.resolve.annotations import defining_bindings
from hostlint.resolve.bindings import Imported, binding_node, bindings_in, bindings_of, is_variable
from hostlint.resolve.classes import attribute_sources, find_method
from hostlint.resolve.constants import constant_truth
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.members import member
from hostlint.resolve.modules import import_module
from hostlint.resolve.pieces import module_of
from hostlint.resolve.scopes import Class, Function, Module
from hostlint.resolve.values import External, Instance, Method
from hostlint.source.syntax import (
    TRIES,
    ImportStatement,
    argument,
    assigned,
    conditions,
    dotted,
    is_name,
    last_name,
    statement_of,
    statements,
    string,
)
from hostlint.source.tree import ancestors, descendants, find, parent

LOOKUPS = ("hasattr", "getattr", "dir")
_FAILED_IMPORT = {"ImportError", "ModuleNotFoundError"}
_EITHER = frozenset({True, False})
Try = cst.Try | cst.TryStar


@memoised(False)
def is_feature_test(test: cst.CSTNode, is_direct: bool = True) -> bool:
    """Returns whether a test depends on the host. Any `hasattr` in it counts; in its flags, one on a host."""
    for node in descendants(test):
        if type(node) is cst.Call and last_name(node.func) in LOOKUPS and node.args:
            is_hasattr = is_direct and last_name(node.func) == "hasattr"
            if (is_hasattr and not _looks_for_an_own_setting(node)) or _looks_into_a_host(node):
                return True
        elif type(node) is cst.Name and _names_a_version(node, test):
            return True
    return any(is_feature_test(source, False) for source in _sources(test))


def _looks_for_an_own_setting(call: cst.Call) -> bool:
    """Returns whether a lookup is for a constant in one of the project's own modules."""
    subject, name = value_of(call.args[0].value), string(argument(call, 1)) or ""
    return isinstance(subject, Module) and not is_host(subject) and name.isupper()


def _looks_into_a_host(call: cst.Call) -> bool:
    """Returns whether a lookup is for what a host may have, rather than for a mark that the project sets."""
    subject = value_of(call.args[0].value)
    name = string(call.args[1].value) if len(call.args) > 1 else ""
    if name is None or (last_name(call.func) == "getattr" and len(call.args) < 3):
        return False
    if name.isupper() and isinstance(subject, Instance):
        return False  # a setting of the user's
    if not is_host(subject):
        return isinstance(subject, External) and "()" not in subject.name
    cls = class_behind(subject)
    return not (cls and name.isidentifier() and is_added(cls, name))


def _names_a_version(name: cst.Name, test: cst.CSTNode) -> bool:
    bindings = bindings_of(name) if is_variable(name) else ()
    if name is test and any(type(binding) is cst.Param for binding in bindings):
        return False
    above = parent(name)
    if type(above) is cst.Attribute and last_name(above.value) in project().catalogue["settings-holders"]:
        return False
    spellings = [name.value, *(binding.what.member for binding in bindings if isinstance(binding, Imported))]
    return project().catalogue["version-words"].has_any(map(str.lower, spellings))


def _sources(test: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """Yields what the flags and predicates in a test are made from."""
    parts: list[cst.CSTNode] = []
    if type(test) is cst.Comparison:
        parts = [test.left, test.comparisons[0].comparator]
    elif type(test) is cst.BooleanOperation:
        parts = [test.left, test.right]
    elif isinstance(test, cst.Subscript | cst.UnaryOperation):
        parts = [test.value if isinstance(test, cst.Subscript) else test.expression]
    elif type(test) is cst.Call and is_name(test.func, "callable", "bool"):
        parts = [arg.value for arg in test.args]
    elif type(test) is cst.Call and (function := function_in(value_of(test.func))) and function.module.is_own:
        yield from function.returned
    for part in parts:
        yield from _sources(part)
    for setter in _setters(test):
        if isinstance(setter, Function) and type(test) is cst.Attribute:
            yield from setter.returned
        elif isinstance(setter, cst.Name | cst.Attribute):
            yield from filter(None, [getattr(statement_of(setter), "value", None)])


def _setters(node: cst.CSTNode) -> list[object]:
    holder = value_of(node.value) if type(node) is cst.Attribute else None
    if isinstance(holder, Instance) and holder.cls.module.is_own:
        return [*attribute_sources(holder.cls, last_name(node))]
    own = bindings_of(node) if type(node) is cst.Name else ()
    return [*own] if len(own) > 1 else [*defining_bindings(node)]


def _is_fallback_flag(test: cst.CSTNode) -> bool:
    """Returns whether a name is set in one way or another by a feature test, or by an attempt."""
    setters = _setters(test.left if type(test) is cst.Comparison else test)
    variables = (setter for setter in setters if isinstance(setter, cst.Name | cst.Attribute))
    targets = [target for target in variables if type(assigned(target)) is not cst.Call]
    return len(setters) > 1 and any(
        any(_attempts_around(target)) or any(is_feature_test(test, False) for test, _ in conditions(target))
        for target in targets
    )


@memoised(_EITHER)
def outcomes(test: cst.CSTNode) -> frozenset[bool]:
    """Returns the outcomes whose branch is known to be for this host. An ordinary test has both."""
    if type(test) is cst.UnaryOperation and type(test.operator) is cst.Not:
        return frozenset(not outcome for outcome in outcomes(test.expression))
    if type(test) is cst.BooleanOperation:
        left, right = outcomes(test.left), outcomes(test.right)
        decisive = type(test.operator) is cst.Or
        either = {decisive} & ((left | right) if left and right else left & right)
        return frozenset(either | ({not decisive} & left & right))
    if not is_feature_test(test) and not _is_fallback_flag(test):
        return _EITHER
    if (outcome := decided(test)) is not None:
        return frozenset({outcome})
    source = definition_of(test)
    return outcomes(source) if source and is_feature_test(source) else frozenset()


@memoised()
def decided(test: cst.CSTNode) -> bool | None:
    """Returns the outcome of a feature test for the host at hand, if that can be known."""
    if type(test) is cst.Call and is_name(test.func, "hasattr", "getattr"):
        return _has_member(test)
    if type(test) is cst.Call and is_name(test.func, "callable") and test.args:
        return decided(test.args[0].value)
    if type(test) is cst.NamedExpr:
        return decided(test.value)
    if type(test) is cst.Comparison and is_name(test.comparisons[0].comparator, "None"):
        is_there, operator = decided(test.left), test.comparisons[0].operator
        return None if is_there is None else is_there == isinstance(operator, cst.IsNot | cst.NotEqual)
    if is_name(test, "True", "False", "None"):
        return constant_truth(test)
    return _flag_value(test) if isinstance(test, cst.Name | cst.Attribute) else compared(test)


def _has_member(lookup: cst.Call) -> bool | None:
    subject, name = argument(lookup, 0), string(argument(lookup, 1))
    host = value_of(subject) if subject else None
    if host is None or name is None or not is_host(host):
        return None
    cls = class_behind(host)
    if isinstance(member(host, name), Function | Method | Class | Module):
        return True
    if is_name(lookup.func, "hasattr") and cls and find_method(cls, name):
        return True
    is_false_without = is_name(lookup.func, "hasattr") or constant_truth(argument(lookup, 2)) is False
    return False if is_false_without and lacks(host, name, True) else None


def _flag_value(flag: cst.CSTNode) -> bool | None:
    """Returns the truth of the last value that a flag is given, in the branches that this host takes."""
    value = None
    for setter in _setters(flag):
        node = binding_node(setter) if isinstance(setter, Imported) else setter
        is_taken = _is_taken(node) if isinstance(node, cst.CSTNode) and type(node) is not cst.Param else None
        if is_taken is None or not isinstance(node, cst.CSTNode):
            return None
        if is_taken:
            source = assigned(node)
            value = True if isinstance(setter, Imported) else decided(source) if source else None
    return value


def _is_taken(node: cst.CSTNode) -> bool | None:
    """Returns whether a statement runs with this host; None if that depends on anything else."""
    found: list[bool | None] = []
    for above, child in ancestors(node):
        if isinstance(above, TRIES) and child is not above.finalbody:
            succeeds = imports_succeed(above)
            found.append(None if succeeds is None else succeeds != (child in above.handlers))
    for test, taken in conditions(node):
        found.append(taken in outcomes(test) if len(outcomes(test)) == 1 else None)
    return None if None in found else all(found)


def _imports_in(attempt: Try) -> list[tuple[str, str]]:
    """Returns the module and the member of each absolute import in the body of a `try`."""
    found = [
        (dotted(alias.name) or "", "") for node in find(attempt.body, cst.Import) for alias in node.names
    ]
    for node in find(attempt.body, cst.ImportFrom):
        names = ["*"] if isinstance(node.names, cst.ImportStar) else [last_name(a.name) for a in node.names]
        found += [(dotted(node.module) or "", name) for name in names if not node.relative]
    return found


def imports_a_host(attempt: Try) -> bool:
    """Returns whether a `try` imports from a host. `import yaml` only asks whether it is installed."""
    for module, name in _imports_in(attempt):
        package = module.partition(".")[0]
        is_bare = module == package and not name
        if package in project().host_packages or (not is_bare and project().is_host_package(package)):
            return True
    return False


def _only_imports(attempt: Try) -> bool:
    return all(isinstance(line, ImportStatement | cst.Assign) for line in statements(attempt.body))


@memoised()
def imports_succeed(attempt: Try) -> bool | None:
    """Returns whether the body of a `try` gets through with this host, as far as its imports show."""
    importer, imports = module_of(attempt), _imports_in(attempt)
    if any(missing_import(importer, module, name) for module, name in imports):
        return False
    for module, name in imports:
        source = import_module(importer, module, 0)
        if not isinstance(source, Module) or (
            name and not (bindings_in(source, name) or member(source, name))
        ):
            return None
    return True if imports and _only_imports(attempt) else None


def _caught(handlers: list[Handler]) -> set[str]:
    return {error.name for handler in handlers for error in caught_classes(handler)}


def _attempts_around(node: cst.CSTNode) -> Iterator[tuple[Try, bool]]:
    """Yields each `try` that finds out what the host has, with whether the node is in its `else`."""
    for above, child in ancestors(node):
        if not isinstance(above, TRIES) or child is above.body or child is above.finalbody:
            continue
        is_else = child is above.orelse
        caught = _caught([handler for handler in above.handlers if is_else or handler is child])
        if imports_a_host(above) and (not is_else or caught & _FAILED_IMPORT):
            yield above, is_else
            continue
        is_about_members = "AttributeError" in caught or ("TypeError" in caught and not is_else)
        if is_about_members and any(map(_may_be_a_hosts, descendants(above.body))):
            yield above, is_else


def follows_an_attempt(node: cst.CSTNode) -> bool:
    """Returns whether a node is in a handler or `else` that may be meant for another version of the host."""
    return any(imports_succeed(attempt) is not is_else for attempt, is_else in _attempts_around(node))


def _may_be_a_hosts(node: cst.CSTNode) -> bool:
    if type(node) is not cst.Attribute and not (type(node) is cst.Name and is_variable(node)):
        return False
    value = value_of(node)
    is_unknown = value is None and type(parent(node)) is cst.Attribute
    return is_unknown or is_host(value) or isinstance(value, Function | Method)
