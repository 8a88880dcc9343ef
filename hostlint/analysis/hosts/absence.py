"""Whether a host certainly lacks a member. Every way in which one can be added has to be ruled out."""

import re
from abc import ABCMeta
from importlib import import_module as import_standard
from typing import Any

import libcst as cst

from hostlint.analysis.hosts.additions import is_added, subclasses
from hostlint.analysis.hosts.contracts import metaclasses
from hostlint.analysis.hosts.decorators import keeps_signature
from hostlint.analysis.hosts.literals import literal
from hostlint.analysis.hosts.membership import class_behind, is_hosts
from hostlint.config.names import Names
from hostlint.resolve.classes import is_protocol
from hostlint.resolve.context import current
from hostlint.resolve.declared import by_hand, is_compiled, named
from hostlint.resolve.environment import is_locked
from hostlint.resolve.modules import import_module, star_imports
from hostlint.resolve.pieces import Piece
from hostlint.resolve.records import dataclass_decorator
from hostlint.semantic import (
    Class,
    External,
    Function,
    Module,
    Super,
    Value,
    attribute_stores,
    bindings_in,
    bound_names,
    find_member,
    host_of,
    lineage,
    member,
    memoised,
    mro,
    project,
    word_pattern,
)
from hostlint.source.syntax import statements, string
from hostlint.source.tree import find, parent

_COMPUTED_STORE = re.compile(
    r"""setattr(?:__)?\(\s*(?:self|cls|type\(self\)|self\.__class__)\s*,(?!\s*"+\s*,)"""
    r"|(?:self\.__dict__|vars\(self\))(?:\.update\(|\.setdefault\(|\[[^\n]*\]\s*=(?!=)|\s*\|?=(?!=))"
)
_COMPUTED_GLOBAL = re.compile(r"(?:globals|vars|locals)\(\)(?:\.update|\[)|sys\.modules\[__name__\]")
_MEMBER = re.compile(r"\bdef\s|\w\s*(?:=|:[ \t]*\w)(?<!: p)")
_STORED = re.compile(r"self\.(\w+)\s*(?::[^=\n]+)?=(?!=)")
_STATE_METHODS = ("__setstate__", "__setattr__", "__copy__", "__deepcopy__")
_STEADY_MODULES = ("", "collections", "collections.abc", "logging", "typing")
"""Standard modules whose classes have the same methods in every Python, so that our own copy can be asked."""


def does_not_declare(receiver: Value | None, name: str, is_called: bool) -> bool:
    """Whether a host's own declarations rule a member out. That is much cheaper to ask than `lacks`."""
    if name.startswith("__"):
        return False
    if name.startswith("_") and any(map(_is_handwritten_stub, _homes(receiver))):
        return False
    if isinstance(receiver, Module):
        return not _module_may_have(receiver, name) and not _is_declared(receiver, name, is_called)
    cls = class_behind(receiver)
    if isinstance(receiver, Class) and name.isupper() and _is_enum(receiver):
        return not find_member(receiver, name) and not _metaclass_has(receiver, name)
    if cls is None or _class_has(cls, name, is_called, isinstance(receiver, Super)):
        return False
    if isinstance(receiver, Class) and (hasattr(ABCMeta, name) or _metaclass_has(cls, name)):
        return False
    return not _is_declared(cls, name, is_called) and not _is_open(cls, is_called)


def _is_enum(cls: Class) -> bool:
    unread = {one.name for one in mro(cls) if not isinstance(one, Class)} - {"str", "int"}
    is_plain = not _COMPUTED_GLOBAL.search(cls.masked) and not cls.node.decorators
    return bool(unread) and all(name.startswith("enum.") for name in unread) and is_plain


def _homes(receiver: Value | None) -> list[Module]:
    if cls := class_behind(receiver):
        return [one.module for one in mro(cls) if isinstance(one, Class)]
    return [receiver] if isinstance(receiver, Module) else []


def _is_handwritten_stub(module: Module) -> bool:
    """Such stubs leave out private names."""
    return module.is_stub and not is_locked(project().settings, module.path)


def lacks(receiver: Value, name: str, is_called: bool) -> bool:
    """Whether `receiver.name` is an AttributeError, as far as the host and the project can be read."""
    owner = receiver if isinstance(receiver, Module) else class_behind(receiver)
    if owner is None or not does_not_declare(receiver, name, is_called) or is_added(owner, name):
        return False
    # A subclass in the project may have the member from another of its bases.
    is_here = isinstance(owner, Class) and (not is_hosts(owner) or owner.module.path == current().path)
    below = subclasses(owner) if isinstance(owner, Class) and is_here else ()
    return not any(_class_has(one, name, is_called) or find_member(one, "__getattr__") for one in below)


def _is_declared(owner: Class | Module, name: str, is_called: bool) -> bool:
    """Whether the settings say that the member may be there: by `dynamic`, `extensible` or `events`."""
    names, hosts = lineage(owner) if isinstance(owner, Class) else [owner.qualname], project().catalogue.hosts
    if Names(one for host in hosts for one in host.dynamic).has_any(
        [name, *(f"{one}.{name}" for one in names)]
    ):
        return True
    extensible = (named(one) for host in hosts for one in host.extensible)
    if not is_called and isinstance(owner, Class) and any(one in mro(owner) for one in extensible):
        return True
    return any(name in host.events and not host.api for host in hosts)


@memoised(True)
def _module_may_have(module: Module, name: str) -> bool:
    if module.error or bindings_in(module, name) or by_hand(module, name):
        return True
    if not all(_refuses(one, name) for one in bindings_in(module, "__getattr__")):
        return True
    if _is_in_broken_code(module.pieces, name):
        return True
    if module.is_package and (member(module, name) or is_compiled(f"{module.qualname}.{name}")):
        return True
    if _COMPUTED_GLOBAL.search(module.source.masked) or bindings_in(module, "__path__"):
        return True
    return any(isinstance(star, External) or _module_may_have(star, name) for star in star_imports(module))


def _refuses(getter: object, name: str) -> bool:
    """Whether a module's `__getattr__` ends in `raise`, and serves only names that the module quotes."""
    if not isinstance(getter, Function) or not getter.parameters or _quotes(getter.module.source.text, name):
        return False
    tests = [test for test in find(getter.node.body, cst.If) if parent(test) is getter.node.body]
    is_closed = all(_names_literals(test.test) for test in tests) and len(getter.returned) <= sum(
        len(find(test, cst.Return)) for test in tests
    )
    return is_closed and type(statements(getter.node.body)[-1]) is cst.Raise


def _names_literals(test: cst.BaseExpression) -> bool:
    """Whether it is `name == "..."`, or `name in` a literal or a constant of this module."""
    if type(test) is not cst.Comparison or not isinstance(test.comparisons[0].operator, cst.Equal | cst.In):
        return False
    choices = literal(test.comparisons[0].comparator, untouched=False)
    elements = [getattr(one, "key", one.value) for one in getattr(choices, "elements", ())]
    return all(map(string, elements or [choices]))


def missing_import(importer: Module, source: str, name: str) -> tuple[Module, str] | None:
    """The host's module in which an absolute import of `source`, or of its `name`, fails, and the word."""
    parts = [*source.split("."), *[name] * bool(name)]
    for length in range(1, len(parts)) if project().is_host_package(parts[0]) else ():
        module = import_module(importer, ".".join(parts[:length]), 0)
        is_member = bool(name) and length == len(parts) - 1
        if not isinstance(module, Module) or not (module.is_package or is_member):
            return None
        if parts[length] != "*" and lacks(module, parts[length], False):
            return module, parts[length]
    return None


def _class_has(cls: Class, name: str, is_called: bool, skip: int = 0) -> bool:
    for one in mro(cls)[skip:]:
        if not isinstance(one, Class):
            if not is_called or (standard := _standard_class(one.name)) is None or hasattr(standard, name):
                return True
            continue
        if bindings_in(one, name) or by_hand(one, name) or attribute_stores(one, name):
            return True
        if _is_in_broken_code(one.pieces, name):
            return True
        private = name.removeprefix(f"_{one.name.lstrip('_')}")
        if private.startswith("__") and word_pattern(private).search(_text(one)):
            return True
        if bindings_in(one, "__slots__") and _quotes(_text(one), name):
            return True
    return False


def _is_in_broken_code(pieces: list[Piece], name: str) -> bool:
    """Whether a statement that does not parse, and so declares nothing that can be seen, spells a name."""
    return any(name in piece.text and piece.tree and piece.error for piece in pieces)


def _standard_class(name: str) -> type | None:
    module, _, word = name.rpartition(".")
    found = getattr(import_standard(module or "builtins"), word, None) if module in _STEADY_MODULES else None
    found = getattr(found, "__origin__", found)
    return found if isinstance(found, type) and found is not Any and found is not type else None


def _metaclass_has(cls: Class, name: str) -> bool:
    return any(
        not isinstance(one, Class) or find_member(one, name) or find_member(one, "__getattr__")
        for one in metaclasses(cls)
    )


def _text(cls: Class) -> str:
    return cls.module.source.text[slice(*cls.span)]


def _quotes(text: str, name: str) -> bool:
    return f'"{name}"' in text or f"'{name}'" in text


@memoised(True)
def _is_open(cls: Class, is_called: bool) -> bool:
    """Whether instances can have members that no class spells out. A pack answers for a host's methods."""
    if find_member(cls, "__getattr__") or find_member(cls, "__getattribute__"):
        return True
    known = [one for one in mro(cls) if isinstance(one, Class)]
    roots = [one for one in known if is_hosts(one)]
    if not host_of(cls) and is_protocol(cls):
        return True  # the real object has more than its user's protocol lists
    if "Mixin" in cls.name or (roots and all(one.name.endswith("Mixin") for one in roots)):
        return True
    if (
        not is_called
        and not host_of(cls)
        and not find_member(cls, "__init__")
        and not dataclass_decorator(cls)
    ):
        return True  # a service with no constructor gets its data from a class that it is mixed into
    if not any(_MEMBER.search(one.module.source.masked, *one.span) for one in known):
        # An empty class is there to be filled from outside.
        return not is_called or any(sign in cls.module.source.masked for sign in ("setattr(", ".__class__ ="))
    is_vouched = is_called and bool((host := host_of(cls)) and host.pack)
    for one in (one for one in known if not (is_vouched and is_hosts(one))):
        decorators = (decorator.decorator for decorator in one.node.decorators)
        if not all(found is dataclass_decorator(one) or keeps_signature(found) for found in decorators):
            return True
        if one.module.is_synthetic or _stores_by_name(one):
            return True
    return not is_vouched and any(
        not isinstance(meta, Class) or find_member(meta, "__new__") or find_member(meta, "__init__")
        for meta in metaclasses(cls)
    )


def _stores_by_name(cls: Class) -> bool:
    """Whether the class, or the code around it, sets attributes whose names are worked out at run time."""
    masked = cls.module.source.masked
    for match in _COMPUTED_STORE.finditer(masked, *cls.span):
        if not masked.startswith(_STATE_METHODS, masked.rfind("def ", 0, match.start()) + len("def ")):
            return True
    return re.search(rf"""setattr\(\s*{re.escape(cls.name)}\s*,(?!\s*"+\s*,)""", masked) is not None


def member_names(receiver: Value) -> set[str]:
    """What a host does have, for suggestions."""
    if isinstance(receiver, Module):
        return set(bound_names(receiver))
    cls = class_behind(receiver)
    known = [one for one in mro(cls) if isinstance(one, Class)] if cls else []
    host = host_of(cls)
    names = {name for one in known for name in (*bound_names(one), *_STORED.findall(_text(one)))}
    return names | set(host.methods if host else ())
