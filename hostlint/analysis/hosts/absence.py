"""Whether a host certainly lacks a member. Every way in which one can be added has to be ruled out."""

import os
import re
from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.hosts.contracts import metaclasses
from hostlint.analysis.hosts.decorators import keeps_signature
from hostlint.analysis.hosts.fields import dataclass_decorator
from hostlint.analysis.hosts.membership import class_behind, is_hosts
from hostlint.config.names import Names
from hostlint.resolve.context import current
from hostlint.resolve.declared import by_hand, is_compiled
from hostlint.resolve.modules import import_module, star_imports
from hostlint.semantic import (
    Class,
    External,
    Module,
    Super,
    Value,
    annotation_of,
    attribute_stores,
    bindings_in,
    bindings_of,
    bound_names,
    class_of,
    find_member,
    host_of,
    lineage,
    member,
    memoised,
    mro,
    project,
    receiver_host,
    scope_of,
    self_class,
    value_of,
    word_pattern,
)
from hostlint.source.discover import is_test_file
from hostlint.source.syntax import is_target
from hostlint.source.tree import enclosing, parent

_COMPUTED_STORE = re.compile(
    r"""setattr(?:__)?\(\s*(?:(?:self|cls|type\(self\)|self\.__class__)\s*,\s*(?!"+\s*,)|(?<=__\()\w+\s*,\s*\w+\s*\))"""
    r"|(?:self\.__dict__|vars\(self\))(?:\.update\(|\.setdefault\(|\[[^\n]*\]\s*=(?!=)|\s*\|?=(?!=))"
)
_COMPUTED_GLOBAL = re.compile(r"(?:globals|vars|locals)\(\)(?:\.update|\[)|sys\.modules\[|import_module\(")
_STORED = re.compile(r"self\.(\w+)\s*(?::[^=\n]+)?=(?!=)")
_BUILTIN_METHODS = {*dir(str), *dir(list), *dir(dict)} - {"remove", "update", "insert", "index", "count"}
_DEEPEST = 30
_STATE_METHODS = ("__setstate__", "__setattr__", "__copy__", "__deepcopy__")


def is_test_code(path: str) -> bool:
    folders = os.path.relpath(path, project().settings.root).split(os.sep)[:-1]
    return is_test_file(path) or not {"test", "tests", "testing"}.isdisjoint(folders)


def lacks(receiver: Value, name: str, is_called: bool) -> bool:
    """Whether `receiver.name` is an AttributeError, as far as the host and the project can be read."""
    if name.startswith("__") or _is_declared_dynamic(receiver, name):
        return False
    if isinstance(receiver, Module):
        return not _module_may_have(receiver, name) and not _is_added(receiver, name)
    cls = class_behind(receiver)
    if cls is None or _class_has(cls, name, isinstance(receiver, Super)) or _is_open(cls, is_called):
        return False
    if isinstance(receiver, Class) and (hasattr(type, name) or name == "register" or metaclasses(cls)):
        return False
    return not _is_added(cls, name)


def fits_something_else(node: cst.BaseExpression, receiver: Value, name: str) -> bool:
    """Whether a member shows that a name which is only spelt like a host holds another kind of object."""
    found = bindings_of(node) if type(node) is cst.Name else []
    if not receiver_host(node) or any(
        not isinstance(one, cst.CSTNode) or annotation_of(one) for one in found
    ):
        return False
    if isinstance(receiver, Module):
        defines = re.compile(rf"(?:def\s+|self\.){name}\b")
        modules = modules_spelling(name, receiver)
        return any(is_hosts(module) and defines.search(module.source.masked) for module in modules)
    return name in _BUILTIN_METHODS


def _is_declared_dynamic(receiver: Value, name: str) -> bool:
    cls = class_behind(receiver)
    owners = lineage(cls) if cls else [receiver.qualname] if isinstance(receiver, Module) else []
    hosts = project().catalogue.hosts
    patterns = Names(pattern for host in hosts for pattern in host.dynamic)
    host = host_of(cls or receiver)
    is_event = host is not None and name in host.events and not host.pack
    return is_event or patterns.has_any([name, *(f"{owner}.{name}" for owner in owners)])


@memoised(True)
def _module_may_have(module: Module, name: str) -> bool:
    if (
        module.error
        or bindings_in(module, name)
        or bindings_in(module, "__getattr__")
        or by_hand(module, name)
    ):
        return True
    if module.is_package and (member(module, name) or is_compiled(f"{module.qualname}.{name}")):
        return True
    if _COMPUTED_GLOBAL.search(module.source.masked) or bindings_in(module, "__path__"):
        return True
    return any(isinstance(star, External) or _module_may_have(star, name) for star in star_imports(module))


def lacks_module(importer: Module, name: str) -> Module | None:
    """The host's package in which a module that is imported by its absolute name is missing."""
    parts = name.split(".")
    for length in range(1, len(parts)):
        package = import_module(importer, ".".join(parts[:length]), 0)
        if not isinstance(package, Module) or not package.is_package:
            return None
        inner = import_module(importer, ".".join(parts[: length + 1]), 0)
        if isinstance(inner, External) and not inner.importer:
            return package if lacks(package, parts[length], False) else None
    return None


def _class_has(cls: Class, name: str, skip: int = 0) -> bool:
    for one in mro(cls)[skip:]:
        if not isinstance(one, Class) or bindings_in(one, name) or by_hand(one, name):
            return True
        plain = name.removeprefix(f"_{one.name.lstrip('_')}")
        if attribute_stores(one, name) or (plain.startswith("__") and _spells(one, plain)):
            return True
        if any(isinstance(found, cst.Name) for found in bindings_in(one, "__slots__")) and _quotes(one, name):
            return True
    return False


def _text(cls: Class) -> str:
    return cls.module.source.text[slice(*cls.span)]


def _spells(cls: Class, name: str) -> bool:
    return word_pattern(name).search(_text(cls)) is not None


def _quotes(cls: Class, name: str) -> bool:
    return f'"{name}"' in _text(cls) or f"'{name}'" in _text(cls)


@memoised(True)
def _is_open(cls: Class, is_called: bool) -> bool:
    """Whether instances can have members that no class spells out. A pack answers for a host's methods."""
    if find_member(cls, "__getattr__") or find_member(cls, "__getattribute__"):
        return True
    host = host_of(cls)
    for one in mro(cls):
        if not isinstance(one, Class) or one.module.is_synthetic:
            return True
        if is_called and host and host.pack and is_hosts(one):
            continue
        decorators = (decorator.decorator for decorator in one.node.decorators)
        if not all(found is dataclass_decorator(one) or keeps_signature(found) for found in decorators):
            return True
        if _stores_by_name(one):
            return True
    return not (is_called and host and host.pack) and any(
        not isinstance(meta, Class) or find_member(meta, "__new__") or find_member(meta, "__init__")
        for meta in metaclasses(cls)
    )


def _stores_by_name(cls: Class) -> bool:
    module = cls.module
    for match in _COMPUTED_STORE.finditer(module.source.masked, *cls.span):
        piece = module.piece_at(match.start())
        if piece is None or piece.cut.name not in _STATE_METHODS:
            return True
    pattern = re.compile(rf"setattr\(\s*{re.escape(cls.name)}\s*,")
    return pattern.search(module.source.masked) is not None


def _files_of(package: str) -> list[str]:
    """The files of an installed or locked package."""
    top = project().locate(package)
    if not top.endswith(("__init__.py", "__init__.pyi", os.sep)):
        return [top] * bool(top)
    listing, files, folders = project().workspace.listing, [], [os.path.dirname(top)]
    for folder in folders:
        for entry in sorted(listing(folder)):
            if entry.endswith((".py", ".pyi")):
                files.append(os.path.join(folder, entry))
            elif entry.isidentifier() and entry != "__pycache__" and folder.count(os.sep) < _DEEPEST:
                folders.append(os.path.join(folder, entry))
    return files


def modules_spelling(word: str, home: Module | None = None) -> Iterator[Module]:
    """The modules of the project, and of the package around `home`, that may spell a word."""
    context, workspace = current(), project().workspace
    context.searches.add(word)
    paths = [path for path in workspace.files if is_test_code(context.path) or not is_test_code(path)]
    if home and not home.is_own and not home.is_synthetic:
        paths += (outside := _files_of(home.qualname.partition(".")[0]))
        context.files.update(outside)
    for path in dict.fromkeys([context.path, *paths]):
        if path and workspace.mentions(path, word):
            yield project().module(path)


@memoised(True)
def _is_added(owner: Class | Module, name: str) -> bool:
    """Whether the project or the host sets the member from outside, or a subclass has it."""
    chain = [one for one in mro(owner) if isinstance(one, Class)] if isinstance(owner, Class) else []
    home = next((one.module for one in chain if is_hosts(one)), owner if isinstance(owner, Module) else None)
    by_text = re.compile(rf"""setattr(?:__)?\([^\n]*\n?[^\n]*["']{name}["']|\[["']{name}["']\]\s*=(?!=)""")
    for module in modules_spelling(name, home):
        if any(
            _sets_attribute(match[0], module, match.start()) for match in by_text.finditer(module.source.text)
        ):
            return True
        for node in module.names(name, r"(?=\s*[:,=(\[)])"):
            if _adds(node, owner):
                return True
    return isinstance(owner, Class) and owner.module.is_own and _subclass_has(owner, name)


def _sets_attribute(text: str, module: Module, offset: int) -> bool:
    return text.startswith("setattr") or module.source.text.endswith(("__dict__", ")"), 0, offset)


def _adds(node: cst.Name, owner: Class | Module) -> bool:
    above = parent(node)
    if type(above) is cst.Attribute and above.attr is node:
        if not is_target(above):
            return False
        holder = self_class(above.value) or value_of(above.value)
        return holder is None or holder is owner or _are_related(class_behind(holder), owner)
    is_definition = isinstance(above, cst.FunctionDef | cst.ClassDef) and above.name is node
    scope = scope_of(above if above and is_definition else node)
    return (is_definition or is_target(node)) and isinstance(scope, Class) and owner in mro(scope)[1:]


def _are_related(cls: Class | None, owner: Class | Module) -> bool:
    return cls is not None and isinstance(owner, Class) and (owner in mro(cls) or cls in mro(owner))


@memoised(False)
def _subclass_has(cls: Class, name: str) -> bool:
    """Whether a class of the project that derives from `cls` has the member through another base."""
    for module in modules_spelling(cls.name):
        header = re.compile(rf"class\s+\w+[^:]*?\b{re.escape(cls.name)}\b")
        for piece in module.pieces_matching(header):
            for node in piece.names.get(cls.name, ()):
                found = enclosing(node, cst.ClassDef)
                if found and cls in mro(other := class_of(found))[1:]:
                    if (
                        _class_has(other, name)
                        or find_member(other, "__getattr__")
                        or _subclass_has(other, name)
                    ):
                        return True
    return False


def member_names(receiver: Value) -> set[str]:
    """What a host does have, for suggestions."""
    if isinstance(receiver, Module):
        return set(bound_names(receiver))
    cls = class_behind(receiver)
    known = [one for one in mro(cls) if isinstance(one, Class)] if cls else []
    host = host_of(cls)
    names = {name for one in known for name in (*bound_names(one), *_STORED.findall(_text(one)))}
    return names | set(host.methods if host else ())
