"""Attribute access on modules, classes and instances."""

import libcst as cst

from hostlint.resolve import annotations, classes, declared, queries
from hostlint.resolve.bindings import Binding, bindings_in
from hostlint.resolve.calls import passed
from hostlint.resolve.context import memoised, project
from hostlint.resolve.modules import import_module, may_export, star_imports
from hostlint.resolve.scopes import Class, Function, Module
from hostlint.resolve.values import NONE, External, Instance, Method, Super, Value
from hostlint.source.syntax import argument, assigned, conditions, last_name, string, subscripts
from hostlint.source.tree import find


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
    return starred(module, name) or _supplied_lazily(module, name)


@memoised()
def starred(module: Module, name: str) -> Value | None:
    """The value that a module gets from a star import whose source can be read."""
    sources = (star for star in star_imports(module) if isinstance(star, Module))
    return next(filter(None, (member(star, name) for star in sources if may_export(star.path, name))), None)


def _supplied_lazily(module: Module, name: str) -> Value | None:
    """Returns what a module's `__getattr__` gives under `if name == "..."`."""
    getters = (getter for getter in bindings_in(module, "__getattr__") if isinstance(getter, Function))
    for result in (result for getter in getters for result in getter.returned):
        for test, outcome in conditions(result):
            compared = test.comparisons[0] if outcome and type(test) is cst.Comparison else None
            if compared and type(compared.operator) is cst.Equal and string(compared.comparator) == name:
                return queries.value_of(result)
    return None


def _of_class(receiver: Instance | Class, name: str, skip: int) -> Value | None:
    cls = receiver.cls if isinstance(receiver, Instance) else receiver
    chain = classes.mro(cls)[skip:]
    is_bound = False
    for owner in (owner for owner in chain if isinstance(owner, Class)):
        if written := declared.by_hand(owner, name):
            return _bind(written.function, receiver)
        found = bindings_in(owner, name)
        if found and isinstance(found[-1], Function | Class):
            return None if is_bound else _bind(_getter(found) or found[-1], receiver)
        stores = classes.attribute_stores(owner, name) if isinstance(receiver, Instance) else []
        if found or stores:
            value = _variable(owner, found, stores, receiver)
            if value != NONE:
                return value
            is_bound = True  # a placeholder: a base may say what it comes to hold
    if is_bound:
        return None
    metaclass = classes.metaclass(cls) if isinstance(receiver, Class) and not name.startswith("__") else None
    if metaclass and (value := member(Instance(metaclass), name)) and not isinstance(value, External):
        return value
    base = next((base for base in chain if isinstance(base, External)), None)
    if base is None or base == classes.UNKNOWN_BASE:
        return None
    return External(f"{base.name}{'()' * isinstance(receiver, Instance)}.{name}")


def _variable(
    owner: Class, found: list[Binding], stores: list[cst.Attribute], receiver: Instance | Class
) -> Value | None:
    """Returns the value of an attribute that one class annotates, binds in its body or sets on `self`."""
    stated = (annotations.annotation_of(target) for target in found if type(target) is cst.Name)
    annotation = next(filter(None, stated), None)
    declared_value = annotations.instance_of(annotation) if annotation else None
    value = declared_value or queries.bound_value([*found, *stores])
    if found and (declared_value or not stores) and _is_descriptor(value):
        made = assigned(found[-1]) if type(found[-1]) is cst.Name else None
        return _described(value, annotation or made, receiver)
    if _is_field(owner, value, found):
        return None
    if isinstance(value, Instance) and isinstance(receiver, Instance) and len(stores) == 1:
        given = _passed_up(receiver.cls, owner, stores[0])
        return queries.value_of(given) if given else value
    if value is None and stores and not annotation:
        return _stated_by_a_base(owner, stores[0].attr.value)
    return value if stores or declared_value else _bind(value, receiver)


def _passed_up(cls: Class, base: Class, store: cst.Attribute) -> cst.BaseExpression | None:
    """Returns what a subclass gives to `super().__init__` for the parameter that its base stores."""
    name, chain = last_name(assigned(store)), classes.mro(cls)
    for derived in chain[: chain.index(base)] if name and base.module.is_own else ():
        own = classes.find_method(derived, "__init__") if isinstance(derived, Class) else None
        for call in find(own.node.body, cst.Call) if own and own.cls is not base else ():
            pairs = passed(call) if last_name(call.func) == "__init__" else ()
            for arg, parameter in pairs:
                if name in (parameter.name, last_name(arg.keyword)):
                    return arg.value
    return None


def _stated_by_a_base(cls: Class, name: str) -> Value | None:
    """Returns the type with which a host's class annotates an attribute that a subclass sets."""
    sources = classes.attribute_sources(cls, name) if cls.module.is_own and declared.host_of(cls) else []
    stated = (annotations.annotation_of(source) for source in sources if isinstance(source, cst.CSTNode))
    value = annotations.instance_of(annotation) if (annotation := next(filter(None, stated), None)) else None
    return value if isinstance(value, Instance) and not _is_descriptor(value) else None


def _is_descriptor(value: Value | None) -> bool:
    if isinstance(value, External):
        return value.name.endswith("()") and value.name[:-2] in project().catalogue["descriptor-makers"]
    return isinstance(value, Instance) and classes.find_member(value.cls, "__get__") is not None


def _described(
    descriptor: Value | None, source: cst.BaseExpression | None, receiver: Instance | Class
) -> Value | None:
    """Returns what an instance gets from a descriptor. `source` is its annotation, or what makes it."""
    if not isinstance(receiver, Instance):
        return None
    if not isinstance(descriptor, Instance):
        is_property = isinstance(descriptor, External) and descriptor.name.endswith("property()")
        getter = argument(source, 0, "fget") if is_property and type(source) is cst.Call else None
        function = queries.value_of(getter) if getter else None
        return queries.result_of(Method(function, receiver)) if isinstance(function, Function) else None
    method = classes.find_method(descriptor.cls, "__get__")
    overloads = list(filter(classes.is_overload, classes.variants(method))) if method else []
    # The overloads for access through the class come first.
    returns = getattr((overloads[-1] if overloads else method).node, "returns", None) if method else None
    generic = source.func if type(source) is cst.Call else source and annotations.unquoted(source)
    given = subscripts(generic) if type(generic) is cst.Subscript else []
    members = annotations.alternatives(returns.annotation) if returns else []
    members = [
        given[0] if len(given) == 1 and annotations.is_type_variable(type_) else type_ for type_ in members
    ]
    values = {value for type_ in members for value in annotations.instances_of(type_)} - {NONE}
    values = {value for value in values if not _is_descriptor(value)}
    return values.pop() if len(values) == 1 else None


def _is_field(cls: Class, value: Value | None, found: list[Binding]) -> bool:
    """Whether a host's object is made in a class body where a metaclass may put something else instead."""
    made = (assigned(target) for target in found if type(target) is cst.Name)
    if not isinstance(value, Instance) or cst.Call not in map(type, made) or not declared.host_of(value):
        return False
    return cls.name in project().catalogue["mixin-names"] or any(
        not isinstance(base, Class) or base.node.keywords for base in classes.mro(cls)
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
