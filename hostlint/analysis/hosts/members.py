"""Whether a host certainly lacks a member. Every way in which one can be added has to be ruled out."""

import os
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice

import libcst as cst

from hostlint.analysis.hosts.additions import (
    extends_its_path,
    has_active_metaclass,
    has_computed_globals,
    is_added,
    is_open,
    may_supply,
)
from hostlint.analysis.hosts.contracts import metaclasses
from hostlint.analysis.hosts.membership import (
    class_behind,
    host_classes,
    is_handwritten_stub,
    is_host_code,
    known_classes,
)
from hostlint.config.names import Names
from hostlint.errors import nearest
from hostlint.resolve.bindings import bindings_in, bound_names
from hostlint.resolve.classes import (
    UNKNOWN_BASE,
    attribute_stores,
    find_member,
    find_method,
    lineage,
    mro,
    self_class,
)
from hostlint.resolve.context import current, memoised, project
from hostlint.resolve.declared import by_hand, host_of, is_compiled, named
from hostlint.resolve.libraries import declaration
from hostlint.resolve.members import member
from hostlint.resolve.modules import import_module, may_be_starred_from, star_imports
from hostlint.resolve.packages import all_subclasses, is_in_broken_code, modules_spelling, strings_equal_to
from hostlint.resolve.scopes import Class, Module, function_of, scope_of
from hostlint.resolve.values import External, Instance, Super, Value
from hostlint.source.syntax import is_target
from hostlint.source.tree import find

_SLIP = 0.95
"""How alike two names must be. Short ones never are."""
_FAMILY = 3
"""With this many subclasses, an object is more likely to be one of them than of the class itself."""


def lacks(receiver: Value, name: str, is_called: bool) -> bool:
    """Returns whether `receiver.name` is an AttributeError, as far as the host and project can be read."""
    target = receiver if isinstance(receiver, Module) else class_behind(receiver)
    if target is None or not is_undeclared(receiver, name, is_called) or is_added(target, name):
        return False
    if isinstance(target, Module):
        return True
    # A subclass of the project's own class may also have the member from a base that cannot be read.
    is_own = not is_host_code(target) or target.module.path == current().path
    for derived in all_subclasses(target):
        if any(_binds(base, name) for base in known_classes(derived)):
            return False
        if is_own and (declares(derived, name) or find_member(derived, "__getattr__")):
            return False
    return not any(_may_take_the_place(other, target) for other in _own_classes_defining(name))


def is_one_of_many(receiver: Value) -> bool:
    """Returns whether an object is known only by a base class of many, in a host without settings."""
    host = host_of(receiver)
    if not isinstance(receiver, Instance) or host is None or not host.automatic or host.pack:
        return False
    return is_host_code(receiver.cls) and len([*islice(all_subclasses(receiver.cls), _FAMILY)]) == _FAMILY


def _own_classes_defining(name: str) -> Iterator[Class]:
    for module in modules_spelling(name):
        classes = (function_of(node).cls for node in module.definitions(name))
        yield from (cls for cls in classes if cls and not is_host_code(cls))


def _may_take_the_place(other: Class, cls: Class) -> bool:
    """Returns whether a class has a base that is not known or, for a host's class, one in common with it."""
    if not is_host_code(cls):
        return UNKNOWN_BASE in mro(other)
    return not set(host_classes(other)).isdisjoint(mro(cls))


def is_undeclared(receiver: Value, name: str, is_called: bool) -> bool:
    """Returns whether a host's own declarations rule a member out. That is cheaper to ask than `lacks`."""
    if name.startswith("__"):
        return False
    if isinstance(receiver, Module):
        if _module_may_have(receiver, name) or _is_allowed(receiver, name, is_called):
            return False
        return is_called or not (name.islower() and extends_its_path(receiver))
    cls = class_behind(receiver)
    if cls is None or (isinstance(receiver, Class) and _metaclass_has(cls, name)):
        return False
    if isinstance(receiver, Class) and name.isupper() and _is_enum(cls):
        return not find_member(cls, name)
    if declares(cls, name, isinstance(receiver, Super)):
        return False
    if _is_allowed(cls, name, is_called):
        return False
    return not is_open(cls, is_called) or (is_called and _misspells_a_method_of_the_host(cls, name))


def _misspells_a_method_of_the_host(cls: Class, name: str) -> bool:
    """Returns whether a name is a slip for a host's method, in a subclass that only sets data by name."""
    host = next(iter(host_classes(cls)), None)
    if host is None or host is cls or is_open(host, True) or find_member(cls, "__getattr__"):
        return False
    similar = get_close_matches(name, member_names(host), 1, _SLIP)
    similar = [other for other in similar if other[0] == name[0]]  # `aget_or_create` is a twin, not a slip
    return bool(similar) and find_method(host, similar[0]) is not None and not has_active_metaclass(cls)


def declares(cls: Class, name: str, skip: int = 0) -> bool:
    """Returns whether a class or an ancestor may declare a member. `skip` leaves out the first classes."""
    chain = mro(cls)[skip:]
    if any(isinstance(base, Class) and bindings_in(base, name) for base in chain):
        return True
    for base in chain:
        if isinstance(base, Class):
            if _binds(base, name) or _may_hide(base, name):
                return True
        elif (
            (standard := _standard_class(base)) is None
            or declares(standard, name)
            or find_member(standard, "__getattr__")
        ):
            return True
    return False


def _binds(cls: Class, name: str) -> bool:
    return bool(bindings_in(cls, name) or by_hand(cls, name) or attribute_stores(cls, name))


def _may_hide(cls: Class, name: str) -> bool:
    """Returns whether a class may have a member that it does not bind in plain sight."""
    if is_in_broken_code(cls, name) or _is_left_out(cls.module, name):
        return True
    if is_handwritten_stub(cls.module) and _is_in_a_nested_class(cls, name):
        return True
    private = name.removeprefix(f"_{cls.name.lstrip('_')}")
    if private.startswith("__") and cls.names(private):
        return True
    return bool(bindings_in(cls, "__slots__") and strings_equal_to(cls.module, name))


def _is_in_a_nested_class(cls: Class, name: str) -> bool:
    """Returns whether a name is in a nested class, whose members compiled code also puts on the outer one."""
    if cls.qualname in project().catalogue["scoped-enums"]:
        return False
    scopes = (scope_of(node) for node in cls.names(name))
    return any(isinstance(scope, Class) and scope.outer is cls for scope in scopes)


def _is_left_out(module: Module, name: str) -> bool:
    """Returns whether a handwritten stub may leave a name out: a private one, or one in its own source."""
    if not is_handwritten_stub(module):
        return False
    folder, file = os.path.split(source := module.path.removesuffix("i"))
    has_source = file in project().workspace.listing(folder)
    is_private = name.startswith("_") and not name.endswith("__")
    if is_private or not has_source:
        return is_private
    real = project().module(source)  # it may also put a name together, as in `"get_" + "colours"`
    return bool(real.names(name) or strings_equal_to(real, name.partition("_")[2] or name))


def _standard_class(base: External) -> Class | None:
    found = declaration(base) if base.name != "typing.Any" else None
    return found if isinstance(found, Class) and project().is_in_typeshed(found.module.path) else None


def _is_enum(cls: Class) -> bool:
    unread = {base.name for base in mro(cls) if not isinstance(base, Class)} - {"str", "int"}
    is_plain = not cls.names("vars") and not cls.names("locals") and not cls.node.decorators
    return bool(unread) and all(name.startswith("enum.") for name in unread) and is_plain


def _metaclass_has(cls: Class, name: str) -> bool:
    if find_member(cls, name):
        return False
    for meta in (*metaclasses(cls), declaration(External("abc.ABCMeta"))):
        if not isinstance(meta, Class) or find_member(meta, "__getattr__"):
            return True
        if declares(meta, name):
            return True
    return False


def _is_allowed(target: Class | Module, name: str, is_called: bool) -> bool:
    """Returns whether the settings say that a member may be there, by `dynamic`, `extensible` or `events`."""
    hosts = project().catalogue.hosts
    owners = lineage(target) if isinstance(target, Class) else [target.qualname]
    dynamic = Names(pattern for host in hosts for pattern in host.dynamic)
    if dynamic.has_any([name, *(f"{owner}.{name}" for owner in owners)]):
        return True
    extensible = (named(path) for host in hosts for path in host.extensible)
    may_be_data = not is_called and project().settings.options.extensible
    if may_be_data and isinstance(target, Class) and any(cls in mro(target) for cls in extensible):
        return True
    return any(name in host.events and not host.api for host in hosts)


@memoised(True)
def _module_may_have(module: Module, name: str) -> bool:
    if module.error or bindings_in(module, name) or by_hand(module, name):
        return True
    if module.is_package and (member(module, name) or is_compiled(f"{module.qualname}.{name}")):
        return True
    if any(may_supply(getter, name) for getter in bindings_in(module, "__getattr__")):
        return True
    if is_in_broken_code(module, name) or _is_left_out(module, name) or has_computed_globals(module):
        return True
    return any(
        may_be_starred_from(star, name) if isinstance(star, External) else _module_may_have(star, name)
        for star in star_imports(module)
    )


def missing_import(importer: Module, source: str, name: str = "") -> tuple[Module, str] | None:
    """Returns the host's module and the word at which importing `source`, or its `name`, fails."""
    parts = source.split(".") + ([name] if name else [])
    for length in range(1, len(parts)) if project().is_host_package(parts[0]) else ():
        module = import_module(importer, ".".join(parts[:length]), 0)
        is_member = bool(name) and length == len(parts) - 1
        if not isinstance(module, Module) or not (module.is_package or is_member):
            return None
        if parts[length] != "*" and lacks(module, parts[length], False):
            return module, parts[length]
    return None


def member_names(receiver: Value) -> set[str]:
    """Returns what a host does have, for suggestions."""
    if isinstance(receiver, Module):
        return set(bound_names(receiver))
    cls = class_behind(receiver)
    host = host_of(cls)
    names = set(host.methods if host else ())
    for base in known_classes(cls) if cls else ():
        names.update(bound_names(base))
        if constructor := find_method(base, "__init__"):
            stores = find(constructor.node.body, cst.Attribute)
            names.update(store.attr.value for store in stores if is_target(store) and self_class(store.value))
    return names


def similar_member(receiver: Value, name: str) -> str | None:
    """Returns the member of which a name is most likely a misspelling."""
    return nearest(
        name, [other for other in member_names(receiver) - {name} if other[0] != "_" or name[0] == "_"]
    )
