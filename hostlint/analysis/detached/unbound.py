"""Instance methods that are taken without an instance, and the calls that then lack one."""

import re
from itertools import chain
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.detached.flow import Path, destinations
from hostlint.analysis.detached.spelling import is_among, is_near
from hostlint.analysis.detached.unbound_spots import class_spots, decorator_spots
from hostlint.flow.scheduling import registration
from hostlint.resolve.bindings import bindings_in
from hostlint.resolve.calls import arguments_for, callee_of, function_behind
from hostlint.resolve.classes import decorator_names, method_kind, mro, self_class
from hostlint.resolve.context import project
from hostlint.resolve.inference import value_of
from hostlint.resolve.names import names_of
from hostlint.resolve.pieces import module_of
from hostlint.resolve.reaching import reaching
from hostlint.resolve.scopes import Class, Function, scope_of
from hostlint.resolve.signatures import Arguments, arguments_of, mismatch, parameters_of, slots
from hostlint.resolve.values import External, Instance, Method
from hostlint.source.discover import is_test_file
from hostlint.source.syntax import argument, call_of, is_name, last_name, receiving_call, string

_HARMLESS_DECORATORS = {"override", "final", "abstractmethod", "callback"}
_MAPPERS = ("map", "filter", "imap", "imap_unordered", "map_async")
_SORTERS = ("sorted", "sort", "min", "max", "groupby")
_LITERALS = {External(f"{name}()") for name in ("str", "int", "float", "list", "dict", "tuple", "set")}


class Lost(NamedTuple):
    """`at` is the call without an instance, or the argument with which the method is registered."""

    at: cst.CSTNode
    caller: cst.CSTNode | None = None


def is_plain_method(function: Function) -> bool:
    places = slots(parameters_of(function.node.params))
    return method_kind(function) == "instance" and bool(places) and places[0].name in ("self", "this")


def _function_in(method: cst.BaseExpression, unwrapping: cst.CSTNode) -> Function | None:
    """The function of a bound method; for a parameter, of one that a caller passes."""
    parameters = (
        [one for one in reaching(method) if type(one) is cst.Param] if type(method) is cst.Name else []
    )
    is_run = any(map(call_of, destinations(unwrapping, True)))  # callers are costly to find
    passed = (one for parameter in parameters if is_run for one in arguments_for(parameter))
    real = (one for one in passed if not is_test_file(module_of(one).path))
    given = map(value_of, chain([method], real))
    return next((one.function for one in given if isinstance(one, Method)), None)


def unbound_method(node: cst.Name | cst.Attribute) -> Function | None:
    """The instance method that an expression takes from its class, with no instance bound to it."""
    is_by_name = False
    if isinstance(node, cst.Name):
        scope = scope_of(node)
        is_likely = isinstance(scope, Class) and not scope.outer and bool(bindings_in(scope, node.value))
    elif node.attr.value == "__func__":
        is_likely = True
    elif last_name(getattr(node.value, "func", node.value)) in ("type", "__class__"):
        is_likely = node.attr.value[0].islower() and isinstance(value_of(node.value), Class)
    else:
        is_likely = is_by_name = is_near(module_of(node), node.attr.value, class_spots(module_of(node)))
    function = value_of(node) if is_likely else None
    if function is None and type(node) is cst.Attribute and node.attr.value == "__func__":
        function = _function_in(node.value, node)
    if not isinstance(function, Function) or not is_plain_method(function):
        return None
    if set(decorator_names(function)) - _HARMLESS_DECORATORS or (function.cls and function.cls.node.keywords):
        return None
    is_mocked = is_test_file(module_of(node).path) and module_of(node).source.spells("patch")
    if is_mocked and re.search(rf"""["'.]{function.name}["']""", module_of(node).source.text):
        return None
    return function if not is_by_name or is_among(node, class_spots) else None


def unwrapped_by(call: cst.Call) -> Function | None:
    """The instance method that `getattr(method, "__func__", method)` gives."""
    is_unwrapping = is_name(call.func, "getattr") and string(argument(call, 1)) == "__func__"
    function = _function_in(call.args[0].value, call) if is_unwrapping else None
    return function if function and is_plain_method(function) else None


def _lacks_instance(function: Function, given: Arguments, first: cst.BaseExpression | None) -> bool:
    """The arguments would suit the bound method, and the first one cannot be the instance."""
    params, held = function.node.params, value_of(first) if first else None
    is_own = isinstance(held, Instance) and function.cls in mro(held.cls)
    if is_own or (first and self_class(first)) or mismatch(parameters_of(params, bound=True), given):
        return False
    is_whole = function.cls is not None and all(isinstance(one, Class) for one in mro(function.cls))
    return bool(mismatch(parameters_of(params), given)) or (held in _LITERALS and is_whole)


def _items_passed(call: cst.Call, callback: cst.CSTNode) -> int:
    """How many arguments `map`, `sorted` and the like give to a callback; 0 for any other call."""
    name, plain = last_name(call.func), [arg for arg in call.args if not arg.keyword]
    if callee_of(call) or any(arg.star for arg in plain):
        return 0
    if name in _MAPPERS and argument(call, 0) is callback:
        return len(plain) - 1 if name == "map" and type(call.func) is cst.Name else int(len(plain) == 2)
    return int(name in _SORTERS and argument(call, None, "key") is callback)


def lost_at(origin: cst.CSTNode, function: Function, start: Path = ()) -> Lost | None:
    """The first place where the plain function that `origin` holds, at `start`, gets no instance."""
    for node in destinations(origin, True, start):
        if (call := call_of(node)) and _lacks_instance(function, arguments_of(call.args), argument(call, 0)):
            return Lost(call)
        found = registration(receiving) if (receiving := receiving_call(node)) else None
        given = found.arguments if found and found.callback is node else None
        if found and given and _lacks_instance(function, given, None):
            return Lost(node, found.call.func)
        count = _items_passed(receiving, node) if receiving else 0
        if receiving and count and _lacks_instance(function, Arguments(count), None):
            return Lost(node, receiving.func)
    return None


def _fills_self(decorator: cst.BaseExpression) -> bool:
    """Celery's `bind=True` and click's `pass_obj` supply a first argument."""
    if type(decorator) is cst.Call:
        return argument(decorator, None, "bind") is not None
    return last_name(decorator).startswith("pass_")


def lost_by_decorator(decorator: cst.Decorator, function: Function) -> Lost | None:
    """A decorator that keeps the method while its class is being made, and calls it with no instance."""
    cls, applied = function.cls, decorator.decorator
    callee = applied.func if type(applied) is cst.Call else applied
    if cls is None or cls.node.decorators or cls.node.keywords or not is_plain_method(function):
        return None
    is_spotted = is_near(function.module, last_name(callee), decorator_spots(function.module))
    if not is_spotted or function.parameters[0].name.value != "self":
        return None
    if project().catalogue["registering-decorators"].has_any(names_of(callee)):
        lost = None if any(map(_fills_self, function.decorators)) else Lost(applied, callee)
    else:
        behind = function_behind(value_of(applied))
        places = slots(parameters_of(behind[0].node.params, behind[1])) if behind else []
        lost = lost_at(places[0].node, function) if places and places[0].node else None
    return lost if lost and is_among(decorator, decorator_spots) else None
