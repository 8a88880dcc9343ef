"""Tests that ask which host, or which version of it, is there, and the outcomes that they can have."""

import re
from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.handlers import caught_by
from hostlint.analysis.hosts.additions import is_added
from hostlint.analysis.hosts.membership import class_behind, is_host
from hostlint.analysis.hosts.versions import constant, decided
from hostlint.resolve.classes import attribute_sources
from hostlint.semantic import (
    External,
    Function,
    Imported,
    Instance,
    Method,
    bindings_of,
    defining_bindings,
    is_variable,
    memoised,
    project,
    value_of,
)
from hostlint.source.syntax import TRIES, conditions, dotted, last_name, statement_of, string
from hostlint.source.tree import ancestors, descendants, find, parent

LOOKUPS = ("hasattr", "getattr", "dir")
_INSPECTIONS = {"signature", "getfullargspec", "getargspec", "co_varnames", "co_argcount", "find_spec"}
_VERSION = re.compile(r"version|(?:^|_)ver$|^PY\d", re.IGNORECASE)
_FAILED_IMPORT = {"ImportError", "ModuleNotFoundError"}
_SETTINGS = ("config", "settings", "options", "args")
_EITHER = frozenset({True, False})
_STEPS = 4


@memoised(False)
def is_probe(test: cst.CSTNode, steps: int = _STEPS) -> bool:
    """Any `hasattr` in the test itself counts. In the flags that it reads, only one about a host does."""
    for node in descendants(test):
        if type(node) is cst.Call and last_name(node.func) in LOOKUPS and node.args:
            if (steps == _STEPS and last_name(node.func) == "hasattr") or _looks_into_a_host(node):
                return True
        elif type(node) is cst.Name and (node.value in _INSPECTIONS or _names_a_version(node, test)):
            return True
    return bool(steps) and any(is_probe(source, steps - 1) for source in _sources(test))


def _looks_into_a_host(call: cst.Call) -> bool:
    """Whether it looks for something that a host may have, rather than for a mark that the project sets."""
    subject = value_of(call.args[0].value)
    name = string(call.args[1].value) if len(call.args) > 1 else ""
    if name is None or (last_name(call.func) == "getattr" and len(call.args) < 3):
        return False
    if not is_host(subject):
        return isinstance(subject, External) and "()" not in subject.name
    cls = class_behind(subject)
    return not (cls and name.isidentifier() and is_added(cls, name))


def _names_a_version(name: cst.Name, test: cst.CSTNode) -> bool:
    found = bindings_of(name) if is_variable(name) else ()
    if name is test and any(type(one) is cst.Param for one in found):
        return False
    if type(above := parent(name)) is cst.Attribute and last_name(above.value) in _SETTINGS:
        return False
    spellings = [name.value, *(one.what.member for one in found if isinstance(one, Imported))]
    return any(map(_VERSION.search, spellings))


def _sources(test: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """What the flags and predicates in a test are made from."""
    if type(test) is cst.Comparison:
        yield from (one for side in (test.left, test.comparisons[0].comparator) for one in _sources(side))
    elif type(test) is cst.BooleanOperation:
        yield from (*_sources(test.left), *_sources(test.right))
    elif isinstance(test, cst.Subscript | cst.UnaryOperation):
        yield from _sources(test.value if isinstance(test, cst.Subscript) else test.expression)
    elif type(test) is cst.Call:
        callee = value_of(test.func)
        function = callee.function if isinstance(callee, Method) else callee
        yield from function.returned if isinstance(function, Function) and function.module.is_own else ()
    for one in _setters(test):
        if isinstance(one, Function):
            yield from one.returned if type(test) is cst.Attribute else ()
        elif isinstance(one, cst.Name | cst.Attribute):
            yield from filter(None, [getattr(statement_of(one), "value", None)])


def _setters(node: cst.CSTNode) -> list[object]:
    base = value_of(node.value) if type(node) is cst.Attribute else None
    if isinstance(base, Instance) and base.cls.module.is_own:
        return [*attribute_sources(base.cls, last_name(node))]
    own = bindings_of(node) if type(node) is cst.Name else ()
    return [*own] if len(own) > 1 else [*defining_bindings(node)]


def _is_fallback_flag(test: cst.CSTNode) -> bool:
    """Whether a name is set in one way or another by a probe, or by an attempt that may fail."""
    found = _setters(test.left if type(test) is cst.Comparison else test)
    targets = [one for one in found if isinstance(one, cst.Name | cst.Attribute)] if len(found) > 1 else []
    return any(
        follows_an_attempt(one) or any(is_probe(condition, _STEPS - 1) for condition, _ in conditions(one))
        for one in targets
    )


@memoised(_EITHER)
def outcomes(test: cst.CSTNode) -> frozenset[bool]:
    """The outcomes whose branch is known to be for this host. A test that is no probe has both."""
    if type(test) is cst.UnaryOperation and type(test.operator) is cst.Not:
        return frozenset(not one for one in outcomes(test.expression))
    if type(test) is cst.BooleanOperation:
        left, right = outcomes(test.left), outcomes(test.right)
        decisive = type(test.operator) is cst.Or
        either = {decisive} & ((left | right) if left and right else left & right)
        return frozenset(either | ({not decisive} & left & right))
    if not is_probe(test):
        return frozenset() if _is_fallback_flag(test) else _EITHER
    if (outcome := decided(test)) is not None:
        return frozenset({outcome})
    source = constant(test)
    return outcomes(source) if source and is_probe(source) else frozenset()


def imports_a_host(attempt: cst.Try | cst.TryStar) -> bool:
    names = [alias.name for one in find(attempt.body, cst.Import) for alias in one.names]
    sources = [one.module for one in find(attempt.body, cst.ImportFrom) if one.module and not one.relative]
    parts = [*sources, *(name for name in names if type(name) is cst.Attribute)]
    return any(project().is_host_package((dotted(name) or "").partition(".")[0]) for name in parts) or any(
        dotted(name) in project().host_packages for name in names
    )


def follows_an_attempt(node: cst.CSTNode) -> bool:
    """Whether the node is in a handler, or the `else`, of a `try` that finds out what the host has."""
    for above, child in ancestors(node):
        if not isinstance(above, TRIES) or child is above.body or child is above.finalbody:
            continue
        handlers = (
            above.handlers if child is above.orelse else [one for one in above.handlers if one is child]
        )
        caught = {name for handler in handlers for name in caught_by(handler)}
        if imports_a_host(above) and (child is not above.orelse or caught & _FAILED_IMPORT):
            return True
        uses = (one for one in descendants(above.body) if isinstance(one, cst.Name | cst.Attribute))
        is_about_it = any(_may_be_a_hosts(one) for one in uses)
        if is_about_it and (
            "AttributeError" in caught or ("TypeError" in caught and child is not above.orelse)
        ):
            return True
    return False


def _may_be_a_hosts(node: cst.Name | cst.Attribute) -> bool:
    if type(node) is cst.Name and not is_variable(node):
        return False
    value = value_of(node)
    is_unknown = value is None and type(parent(node)) is cst.Attribute
    return is_unknown or is_host(value) or isinstance(value, Function | Method)
