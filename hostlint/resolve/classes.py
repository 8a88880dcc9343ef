"""Inheritance, and the members that a class and its instances have."""

import re

import libcst as cst

from hostlint.resolve import queries
from hostlint.resolve.bindings import Binding, bindings_in, bindings_of
from hostlint.resolve.context import memoised, project
from hostlint.resolve.modules import imports_named
from hostlint.resolve.scopes import Class, Function, function_of
from hostlint.resolve.values import External
from hostlint.source.syntax import is_name, is_target, last_name
from hostlint.source.tree import parent

UNKNOWN_BASE = External("?")
_EMPTY_BASES = {"object", "abc.ABC", "typing.Generic", "typing.Protocol", "typing_extensions.Protocol"}
_PROTOCOLS = (External("typing.Protocol"), External("typing_extensions.Protocol"))
_DECORATOR = re.compile(r"^[ \t]*@[\s(]*(?:\w+\s*\.\s*)*(\w+)", re.MULTILINE)
_STORE = r"[\s)\]]*(?:[:,]|(?:[-+*/|&^%@]|//|<<|>>|\*\*)?=(?!=)|in\b)"


@memoised(())
def bases(cls: Class) -> list[Class | External]:
    """The direct bases, without those that add no members. One that is not known is `UNKNOWN_BASE`."""
    found: list[Class | External] = []
    for base in cls.node.bases:
        value = queries.value_of(base.value.value if type(base.value) is cst.Subscript else base.value)
        if not isinstance(value, Class | External) or value is cls:
            found.append(UNKNOWN_BASE)
        elif isinstance(value, Class) or value.name not in _EMPTY_BASES:
            found.append(value)
    return found


@memoised((UNKNOWN_BASE,))
def mro(cls: Class) -> list[Class | External]:
    """The class and its ancestors, each one after all that derive from it."""
    chain = [one for base in bases(cls) for one in (mro(base) if isinstance(base, Class) else [base])]
    return [cls, *reversed(dict.fromkeys(one for one in reversed(chain) if one is not cls))]


def metaclass(cls: Class) -> Class | None:
    """Returns the metaclass that a class or its nearest ancestor names, if it can be read."""
    keywords = (arg for base in mro(cls) if isinstance(base, Class) for arg in base.node.keywords)
    named = next((arg.value for arg in keywords if is_name(arg.keyword, "metaclass")), None)
    return found if isinstance(found := named and queries.value_of(named), Class) else None


def lineage(cls: Class) -> list[str]:
    """The qualified names of a class and its ancestors."""
    return [one.qualname if isinstance(one, Class) else one.name for one in mro(cls)]


def decorator_names(function: Function) -> list[str]:
    """The last word of each decorator, called or not."""
    if function.is_piece:  # read from the text, so that the function need not be parsed
        cut = function.piece.cut
        return _DECORATOR.findall(function.module.source.joined, cut.start, cut.head)
    return [last_name(one.func if type(one) is cst.Call else one) for one in function.decorators]


def method_kind(function: Function) -> str:
    """`function` outside a class; else `instance`, `class`, `static` or `property`."""
    if function.cls is None:
        return "function"
    for name in decorator_names(function):
        if name.lower() in project().catalogue["property-decorators"]:
            return "property"
        if name.endswith(("staticmethod", "classmethod", "classonlymethod")):
            return "static" if name.endswith("staticmethod") else "class"
    return "class" if function.name in ("__new__", "__init_subclass__", "__class_getitem__") else "instance"


def function_with(parameter: cst.Param) -> Function:
    """The function that a parameter belongs to."""
    parameters = parent(parameter)
    node = parameters and parent(parameters)
    assert isinstance(node, cst.FunctionDef | cst.Lambda)
    return function_of(node)


def receiver_class(parameter: cst.Param) -> Class | None:
    """The class, if this is the `self` or `cls` parameter of one of its methods."""
    function = function_with(parameter)
    params = function.node.params
    first = next(iter(params.posonly_params or params.params), None)
    is_method = type(function.node) is cst.FunctionDef and method_kind(function) != "static"
    return function.cls if parameter is first and is_method else None


def self_class(node: cst.CSTNode) -> Class | None:
    """The class, if the expression is a method's `self` or `cls`, whatever that is called."""
    found = bindings_of(node) if type(node) is cst.Name else ()
    return receiver_class(found[0]) if found and type(found[0]) is cst.Param else None


def _on_self(cls: Class, name: str, after: str) -> list[cst.Attribute]:
    found = ((parent(node), node) for node in cls.names(name, after))
    attributes = (above for above, node in found if type(above) is cst.Attribute and above.attr is node)
    return [one for one in attributes if self_class(one.value) is cls]


@memoised(())
def attribute_uses(cls: Class, name: str) -> list[cst.Attribute]:
    """Every `self.name` in the class's own methods, read or written."""
    return _on_self(cls, name, "") if name.isidentifier() else []


@memoised(())
def attribute_stores(cls: Class, name: str) -> list[cst.Attribute]:
    """Every `self.name` that is assigned in the class's own methods."""
    found = _on_self(cls, name, _STORE) if name.isidentifier() else []
    return [one for one in found if is_target(one) and type(parent(one)) is not cst.Del]


def attribute_sources(cls: Class, name: str) -> list[Binding | cst.Attribute]:
    """Everything that gives an instance's attribute its value, in the class and its ancestors."""
    known = (one for one in mro(cls) if isinstance(one, Class))
    return [found for one in known for found in (*bindings_in(one, name), *attribute_stores(one, name))]


def find_member(cls: Class, name: str, skip: int = 0) -> tuple[Class, list[Binding]] | None:
    """The first known class in the MRO whose body binds `name`, and those bindings."""
    for one in mro(cls)[skip:]:
        if isinstance(one, Class) and (found := bindings_in(one, name)):
            return one, found
    return None


def find_method(cls: Class, name: str, skip: int = 0) -> Function | None:
    """The `def` that a class has or inherits under this name."""
    found = find_member(cls, name, skip)
    return last if found and isinstance(last := found[1][-1], Function) else None


def variants(function: Function) -> list[Function]:
    """A function and those that share its name: overloads, and definitions in other branches."""
    found = bindings_in(function.outer or function.module, function.name)
    functions = [one for one in found if isinstance(one, Function)]
    if function not in functions:
        return [function]
    last = max((index for index, one in enumerate(functions) if one.is_piece), default=0)
    return [one for index, one in enumerate(functions) if index >= last or is_overload(one)]


def is_overload(function: Function) -> bool:
    names = decorator_names(function)
    aliases = (imported.member for name in names for imported in imports_named(function.module, name))
    return "overload" in names or "overload" in aliases


def is_protocol(cls: Class) -> bool:
    named = (base.value.value if type(base.value) is cst.Subscript else base.value for base in cls.node.bases)
    return any(queries.value_of(one) in _PROTOCOLS for one in named)
