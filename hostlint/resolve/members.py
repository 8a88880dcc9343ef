"""Attribute access on modules, classes and instances."""

import libcst as cst

from hostlint.resolve import annotations, classes, declared, queries
from hostlint.resolve.bindings import Binding, bindings_in
from hostlint.resolve.context import memoised
from hostlint.resolve.modules import import_module, imports_named, star_imports
from hostlint.resolve.scopes import Class, Function, Module
from hostlint.resolve.values import NONE, External, Instance, Method, Super, Value
from hostlint.source.syntax import assigned


@memoised()
def member(value: Value, name: str) -> Value | None:
    """What `value.name` stands for."""
    if isinstance(value, External):
        if value.importer:
            return import_module(value.importer, f"{value.name}.{name}", 0)
        return None if value == NONE else External(f"{value.name}.{name}")
    if isinstance(value, Module):
        return _of_module(value, name)
    if isinstance(value, Super):
        return _of_class(Instance(value.cls), name, 1)
    if isinstance(value, Instance) and name == "__class__":
        return value.cls
    if isinstance(value, Method) and name == "__func__":
        return value.function
    return _of_class(value, name, 0) if isinstance(value, Instance | Class) else None


def _of_module(module: Module, name: str) -> Value | None:
    if written := declared.by_hand(module, name):
        return written
    if found := bindings_in(module, name):
        return queries.bound_value(found)
    if module.is_package:
        inner = import_module(module, name, 1)
        if isinstance(inner, Module) or inner.importer:
            return inner
    return starred(module, name)


@memoised()
def starred(module: Module, name: str) -> Value | None:
    """The value that a module gets from a star import whose source can be read."""
    sources = (star for star in star_imports(module) if isinstance(star, Module))
    return next(filter(None, (member(one, name) for one in sources if _may_give(one, name))), None)


def _may_give(module: Module, name: str) -> bool:
    """A look at the text, which spares most sources of a star import an outline."""
    return module.is_package or module.source.spells(name) or bool(imports_named(module, "*"))


def _of_class(receiver: Instance | Class, name: str, skip: int) -> Value | None:
    cls = receiver.cls if isinstance(receiver, Instance) else receiver
    chain = classes.mro(cls)[skip:]
    for one in (one for one in chain if isinstance(one, Class)):
        if written := declared.by_hand(one, name):
            return _bind(written.function, receiver)
        found = bindings_in(one, name)
        if found and isinstance(found[-1], Function | Class):
            return _bind(_getter(found) or found[-1], receiver)
        stated = (annotations.annotation_of(target) for target in found if isinstance(target, cst.Name))
        if (annotation := next(filter(None, stated), None)) and (
            value := annotations.instance_of(annotation)
        ):
            return None if _is_descriptor(value) or _is_field(one, value, found) else value
        stores = classes.attribute_stores(one, name) if isinstance(receiver, Instance) else []
        if stores:
            value = queries.bound_value([*found, *stores])
            return None if value == NONE or _is_field(one, value, found) else value
        if found:
            value = queries.bound_value(found)
            is_replaced = _is_descriptor(value) or _is_field(one, value, found)
            return None if value == NONE or is_replaced else _bind(value, receiver)
    base = next((one for one in chain if isinstance(one, External)), None)
    if base is None or base == classes.UNKNOWN_BASE:
        return None
    return External(f"{base.name}{'()' * isinstance(receiver, Instance)}.{name}")


def _is_descriptor(value: Value | None) -> bool:
    if isinstance(value, External):
        return value.name.endswith(("property()", "field()", "Field()", "staticmethod()", "classmethod()"))
    return isinstance(value, Instance) and classes.find_member(value.cls, "__get__") is not None


def _is_field(cls: Class, value: Value | None, found: list[Binding]) -> bool:
    """Whether a host's object is made in a class body where a metaclass may put something else instead."""
    made = (assigned(one) for one in found if type(one) is cst.Name)
    if not isinstance(value, Instance) or cst.Call not in map(type, made) or not declared.host_of(value):
        return False
    return "Mixin" in cls.name or any(
        not isinstance(one, Class) or one.node.keywords for one in classes.mro(cls)
    )


def _getter(found: list[Binding]) -> Function | None:
    first = found[0]
    return first if isinstance(first, Function) and classes.method_kind(first) == "property" else None


def _bind(value: Value | None, receiver: Instance | Class) -> Value | None:
    if not isinstance(value, Function):
        return value
    kind = classes.method_kind(value)
    if value.name == "__new__":
        return value
    if kind == "class":
        return Method(value, receiver.cls if isinstance(receiver, Instance) else receiver)
    if kind == "property":
        return queries.result_of(Method(value, receiver)) if isinstance(receiver, Instance) else None
    return Method(value, receiver) if kind != "static" and isinstance(receiver, Instance) else value


queries.member = member
