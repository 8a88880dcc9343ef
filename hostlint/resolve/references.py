"""Finds where the project mentions a name or a member. Every search for users starts here."""

from collections.abc import Iterable, Iterator
from enum import Flag, auto
from typing import NamedTuple

import libcst as cst

from hostlint.resolve import queries
from hostlint.resolve.bindings import bindings_in, home_of, is_variable
from hostlint.resolve.classes import find_method, function_with, mro, self_class
from hostlint.resolve.context import current, memoised, project
from hostlint.resolve.modules import is_test_code, neighbours
from hostlint.resolve.pieces import piece_of
from hostlint.resolve.scopes import Class, Function, Module, class_of, enclosing_class, function_of
from hostlint.resolve.search import Gap, cut_short, search
from hostlint.resolve.searches import files_defining, files_downstream, files_naming, files_spelling
from hostlint.resolve.values import Instance, Method, Value
from hostlint.source.suppressions import MARK
from hostlint.source.syntax import call_of, is_target
from hostlint.source.tree import parent

Mention = cst.Name | cst.Attribute
MOST_FAR_MENTIONS = 60
"""Of a member, in files that do not import its class. Those in files that do are all followed."""


class Where(Flag):
    """Which files a search covers. Without a flag: the whole project, less its tests."""

    PROJECT = 0
    TESTS = auto()
    REPORTED = auto()
    """For a search that only looks for places to report: it may skip files whose findings are not wanted."""
    NEAR = auto()
    """Of a member's mentions, only those in the files that name its class."""


def _focus(home: Module, where: Where) -> tuple[str, ...]:
    return project().workspace.focus if Where.REPORTED in where and home.path == current().path else ()


def _is_covered(path: str, home: Module, where: Where) -> bool:
    return Where.TESTS in where or not is_test_code(path) or is_test_code(home.path)


def wants_strict_nearby(home: Module) -> bool:
    """Returns whether strict findings matter in a module, or in one that imports from it."""
    if home.wants_strict:
        return True
    focus = _focus(home, Where.REPORTED)
    if not focus and not files_spelling(MARK):
        return False
    marked = map(project().module, files_downstream(home.path, MARK, focus))
    return any(home.path in neighbours(module) for module in marked)


def _as_mentions(names: Iterable[cst.Name]) -> Iterator[Mention]:
    for name in names:
        above = parent(name)
        if type(above) is cst.Attribute and above.attr is name:
            yield above
        elif is_variable(name):
            yield name


def local_reads(variable: cst.Name | cst.Param) -> list[cst.Name]:
    """Returns the reads of a function's variable or parameter, in inner functions too."""
    name = variable.name if isinstance(variable, cst.Param) else variable
    home = function_with(variable) if isinstance(variable, cst.Param) else home_of(variable)
    mentions = _as_mentions(piece_of(name).names.get(name.value, ()))
    return [
        node for node in mentions if type(node) is cst.Name and not is_target(node) and home_of(node) is home
    ]


@memoised(())
def _importers_naming(home: Module, name: str, where: Where) -> list[tuple[str, str]]:
    """Returns each other file that may get a module's name by import, with how it spells the name."""
    found = files_naming(home.path, name, _focus(home, where)) if home.is_own else []
    return [(path, spelling) for path, spelling in found if _is_covered(path, home, where)]


@search
def global_mentions(home: Module, name: str, where: Where = Where.PROJECT) -> Iterator[Mention]:
    """Finds the expressions that may stand for a module's name, under any alias. Stores are included."""
    yield from _as_mentions(home.names(name))
    for path, spelling in _importers_naming(home, name, where):
        yield from _as_mentions(project().module(path).names(spelling))


def _outermost(definition: Class | Function) -> Class | Function:
    while definition.outer is not None:
        definition = definition.outer
    return definition


@search
def member_mentions(cls: Class, name: str, where: Where = Where.PROJECT) -> Iterator[cst.Attribute | Gap]:
    """Finds each `x.name`, read or stored, in the code that an instance of a class can reach.

    That is the modules of the class and its ancestors, all that depend on them, and what the modules that
    name the class import. A private member is looked for only where the class is named.
    """
    owners = [owner for owner in mro(cls) if isinstance(owner, Class) and _is_searched(owner, cls)]
    seen = dict.fromkeys(owner.module.path for owner in owners)
    for path in seen:
        yield from _attributes_for(cls, name, path)
    declaring = [cls, *(owner for owner in owners[1:] if bindings_in(owner, name))]
    naming = [_importers_naming(owner.module, _outermost(owner).name, where) for owner in declaring]
    near = dict.fromkeys(path for files in naming for path, _ in files)
    for path in near:
        if path not in seen and _may_spell(path, name):
            yield from _attributes_for(cls, name, path)
    if not name.startswith("_") and cls.module.is_own and Where.NEAR not in where:
        seen.update(near)
        far = [path for path in _far_files(declaring, list(seen), name, where) if path not in seen]
        yield from _far_mentions(cls, name, far)


class _Attributes(NamedTuple):
    """A module's `x.name`. Those by which a class reads a method that it defines too are set apart."""

    others: list[cst.Attribute]
    within: dict[Class, list[cst.Attribute]]
    below: dict[Class, list[cst.Attribute]]


@memoised(_Attributes([], {}, {}))
def _attributes(module: Module, name: str) -> _Attributes:
    found = _Attributes([], {}, {})
    for node in module.attributes(name):
        cls = _own_class(node.value)
        if cls is None or is_target(node) or not _defines_method(cls, name):
            found.others.append(node)
            continue
        found.within.setdefault(cls, []).append(node)
        for base in mro(cls)[1:]:
            if isinstance(base, Class):
                found.below.setdefault(base, []).append(node)
    return found


def _own_class(receiver: cst.BaseExpression) -> Class | None:
    """Returns the class in which an expression is `self`, `cls` or `super()`."""
    callee = receiver.func if type(receiver) is cst.Call else None
    if type(callee) is cst.Name and callee.value == "super":
        return enclosing_class(receiver)
    return self_class(receiver)


def _defines_method(cls: Class, name: str) -> bool:
    return any(isinstance(binding, Function) for binding in bindings_in(cls, name))


def _attributes_for(cls: Class, name: str, path: str) -> list[cst.Attribute]:
    """Returns a file's `x.name`, less those by which an unrelated class reads its own method."""
    found = _attributes(project().module(path), name)
    if not found.within:
        return found.others
    above = (node for base in mro(cls) if isinstance(base, Class) for node in found.within.get(base, ()))
    return [*found.others, *above, *found.below.get(cls, ())]


def _is_searched(owner: Class, cls: Class) -> bool:
    """Returns whether an ancestor's module is searched. A library's is only for the library's own classes."""
    return owner.module.is_own or not (cls.module.is_own or owner.module.is_stub)


def _may_spell(path: str, word: str) -> bool:
    current().files.add(path)
    return project().workspace.mentions(path, word)


def _far_files(declaring: list[Class], near: list[str], name: str, where: Where) -> list[str]:
    home = declaring[0].module
    found = {
        path for owner in declaring for path in files_downstream(owner.module.path, name, _focus(home, where))
    }
    imported = {path for importer in near for path in neighbours(project().module(importer))}
    found.update(path for path in imported if _may_spell(path, name))
    return sorted(path for path in found if _is_covered(path, home, where))


def _far_mentions(cls: Class, name: str, paths: list[str]) -> Iterator[cst.Attribute | Gap]:
    """Yields all of them or, if they are too many, none: so no order of files decides."""
    count = 0
    for path in paths:
        count += len(project().module(path).attribute_offsets(name))
        if count > MOST_FAR_MENTIONS:
            yield cut_short((cls, name))
            return
    for path in paths:
        yield from project().module(path).attributes(name)


@search
def mentions(definition: Function | Class, where: Where = Where.PROJECT) -> Iterator[Mention | Gap]:
    """Finds the expressions that are spelt so that they may read a function, method or class."""
    outer, name = definition.outer, definition.name
    found: Iterable[Mention | Gap] = (
        _as_mentions(definition.piece.names.get(name, ())) if isinstance(outer, Function) else ()
    )
    if outer is None:
        found = global_mentions(definition.module, name, where).with_gaps()
    elif isinstance(outer, Class):
        yield from (node for node in _as_mentions(outer.names(name)) if type(node) is cst.Name)
        found = member_mentions(outer, name, where).with_gaps()
    yield from (node for node in found if isinstance(node, Gap) or not is_target(node))


def stands_for(value: Value | None, definition: Function | Class) -> bool:
    """Returns whether a value is a definition or, through a base class, a method that it overrides."""
    if not isinstance(value, Method):
        return value is definition
    if value.function is definition:
        return True
    cls = definition.outer
    receiver = value.receiver.cls if isinstance(value.receiver, Instance) else value.receiver
    return isinstance(cls, Class) and receiver in mro(cls)[1:] and value.function.name == definition.name


@search
def resolved_references(
    definition: Function | Class, where: Where = Where.PROJECT
) -> Iterator[Mention | Gap]:
    """Finds the expressions that the resolver knows to name a function, method or class."""
    for node in mentions(definition, where).with_gaps():
        if isinstance(node, Gap) or stands_for(queries.value_of(node), definition):
            yield node


def _derived_class(reference: cst.CSTNode) -> Class | None:
    """Returns the class that has this expression as a base."""
    above = parent(reference)
    base = parent(above) if type(above) is cst.Subscript and above.value is reference else above
    header = parent(base) if type(base) is cst.Arg and base.keyword is None else None
    return class_of(header) if type(header) is cst.ClassDef else None


@search
def subclasses(cls: Class, where: Where = Where.PROJECT) -> Iterator[Class | Gap]:
    """Finds the project's classes that derive from a class, at any distance."""
    found = {cls: None}
    pending = [cls]
    for base in pending:
        for reference in resolved_references(base, where).with_gaps():
            if isinstance(reference, Gap):
                yield reference
            elif (derived := _derived_class(reference)) and derived not in found:
                found[derived] = None
                pending.append(derived)
                yield derived


@search
def constructions(constructor: Function, where: Where = Where.PROJECT) -> Iterator[Mention | Gap]:
    """Finds the expressions that run an `__init__` when called: its class, heirs, and `super().__init__`."""
    cls = constructor.cls
    if cls is None:
        return
    yield from (
        node
        for node in resolved_references(cls, where).with_gaps()
        if isinstance(node, Gap) or not _derived_class(node)
    )
    for derived in subclasses(cls, where):
        if find_method(derived, constructor.name) is constructor:
            yield from (node for node in resolved_references(derived, where) if not _derived_class(node))
            continue
        for node in _as_mentions(derived.names(constructor.name)):
            value = queries.value_of(node)
            if (value.function if isinstance(value, Method) else value) is constructor:
                yield node


@search
def methods_named(name: str) -> Iterator[Function]:
    """Finds the methods of this name in the project, less its tests."""
    for path in files_defining(name):
        if not is_test_code(path):
            for node in project().module(path).definitions(name):
                if type(node) is cst.FunctionDef and (function := function_of(node)).cls:
                    yield function


def references(definition: Function | Class) -> list[Mention]:
    """Returns the expressions that are known to name a function, method or class, in tests too."""
    return list(resolved_references(definition, Where.TESTS))


def calls_to(function: Function) -> list[cst.Call]:
    """Returns the plain calls of a function, in tests too; for `__init__`, those that construct its class."""
    find = constructions if function.name == "__init__" and function.cls else resolved_references
    return [call for node in find(function, Where.TESTS) if (call := call_of(node))]


@search
def mentions_anywhere(word: str) -> Iterator[Mention]:
    """Finds each variable and attribute of this name in the checked file and the project, less its tests."""
    others = (path for path in files_spelling(word) if not is_test_code(path))
    for path in dict.fromkeys((current().path, *others)):
        yield from _as_mentions(project().module(path).names(word))
