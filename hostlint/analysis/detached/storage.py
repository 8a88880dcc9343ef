"""Whether an expression is stored rather than used on the spot."""

import re
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.detached.flow import ADDERS, calls_of, is_partial
from hostlint.resolve.bindings import bindings_in, home_of
from hostlint.resolve.calls import uses_of
from hostlint.resolve.classes import attribute_stores, mro, self_class
from hostlint.resolve.context import project
from hostlint.resolve.inference import value_of
from hostlint.resolve.members import member
from hostlint.resolve.scopes import Class, Function, Module, enclosing_function
from hostlint.resolve.values import External, Instance, Method
from hostlint.source.syntax import argument, is_name, last_name, receiving_call, string, targets
from hostlint.source.tree import enclosing, parent

_CONTAINERS = ("list()", "set()", "dict()", "collections.deque()")
PASSING_CALLS = ("dict", "cast", "staticmethod", "SimpleNamespace")
_CALLBACK_SLOT = re.compile(r"on_\w+|\w*(callback|handler|listener|hook|effect)s?")
_CLASS_WORDS = ("_class", "_cls", "_type", "_factory", "__")


class Taken(NamedTuple):
    """`receiver.name`, or the same by `getattr`."""

    node: cst.BaseExpression
    receiver: cst.BaseExpression
    name: str


def _listed_method(name: cst.BaseExpression | None) -> str | None:
    """For the variable of a loop over written-out names, the first that is a method's."""
    loop = enclosing(name, cst.For) if type(name) is cst.Name else None
    is_variable = loop is not None and is_name(loop.target, last_name(name))
    names = (string(one.value) for one in getattr(loop.iter, "elements", ())) if loop and is_variable else ()
    return next((one for one in names if one and one in project().catalogue["method-names"]), None)


def taken(node: cst.CSTNode | None) -> Taken | None:
    if type(node) is cst.Attribute:
        return Taken(node, node.value, node.attr.value)
    if type(node) is cst.Call and last_name(node.func) == "getattr":
        receiver, name = argument(node, 0), string(argument(node, 1)) or _listed_method(argument(node, 1))
        return Taken(node, receiver, name) if receiver and name else None
    return None


def is_method(method: Taken) -> bool:
    """It resolves to an instance's method or, where it does not resolve, is named like one or is called."""
    receiver = value_of(method.receiver)
    if isinstance(receiver, Class | Module):
        return False
    if isinstance(receiver, Instance):
        value = member(receiver, method.name)
        if isinstance(value, Method):
            return isinstance(value.receiver, Instance)
        known = [cls for cls in mro(receiver.cls) if isinstance(cls, Class)]
        if any(bindings_in(cls, method.name) or attribute_stores(cls, method.name) for cls in known):
            return False
    return method.name in project().catalogue["method-names"] or (
        method.name.lstrip("_")[:1].islower()
        and not f"_{method.name}".endswith(_CLASS_WORDS)
        and bool(calls_of(method.node))
    )


def stored_in(node: cst.CSTNode) -> cst.CSTNode | None:
    """The target, parameter or container that keeps an expression's value."""
    above = parent(node)
    if found := targets(node):
        is_callback = (
            type(found[0]) is cst.Attribute
            and not self_class(found[0].value)
            and _CALLBACK_SLOT.fullmatch(found[0].attr.value)
        )
        return None if is_callback else found[0]
    if type(above) is cst.Param and above.default is node:
        return above
    if isinstance(above, cst.Element | cst.DictElement) and above.value is node:
        return stored_in(parent(above) or above)
    if type(above) is cst.BooleanOperation or (type(above) is cst.IfExp and node is not above.test):
        return stored_in(above)
    call = receiving_call(node)
    if call is None:
        return None
    name = last_name(call.func)
    if name in PASSING_CALLS:
        return stored_in(call)
    if argument(call, 0) is node and (kept := stored_in(call)) and is_partial(call):
        return kept
    if name == "setattr" and argument(call, 2) is node and type(call.func) is cst.Name:
        return call
    if name in ADDERS and type(call.func) is cst.Attribute:
        container = value_of(call.func.value)
        return call.func.value if isinstance(container, External) and container.name in _CONTAINERS else None
    return None


def outlives_call(target: cst.CSTNode) -> bool:
    """Whether what is stored there is still held after the function that stored it has returned."""
    while type(target) is cst.Subscript:
        target = target.value
    if type(target) is cst.Param:
        return enclosing_function(target) is None
    if type(target) is not cst.Name or not isinstance(home := home_of(target), Function):
        return True
    closures = {enclosing_function(use) for use in uses_of(target)} - {home}
    return any(value_of(returned) in closures for returned in home.returned) if closures else False
