"""From the expression given to a timer to the functions that run: through `partial`, wrappers, variables."""

import libcst as cst

from hostlint.analysis.timers.guards import guards_parameter, is_guard
from hostlint.resolve.calls import arguments_for, callee_of, function_behind, passed
from hostlint.resolve.classes import attribute_stores, mro, receiver_class, self_class
from hostlint.resolve.context import memoised
from hostlint.resolve.inference import value_of
from hostlint.resolve.reaching import reaching
from hostlint.resolve.scopes import Class, Function, function_of
from hostlint.resolve.values import Instance, Method
from hostlint.source.syntax import argument, assigned, is_name, last_name

Target = Function | cst.BaseExpression
"""A function of the project, or an expression for one whose source is not known."""


@memoised(())
def runs(callback: cst.BaseExpression | cst.FunctionDef) -> list[Target]:
    """What runs, unguarded, when a callback is called. Empty behind a guard or an unknown wrapper."""
    if isinstance(callback, cst.FunctionDef | cst.Lambda):
        return [function_of(callback)]
    if type(callback) is cst.IfExp:
        return [*runs(callback.body), *runs(callback.orelse)]
    if type(callback) is cst.Call:
        return _made_by(callback)
    if not isinstance(callback, cst.Name | cst.Attribute) or is_name(callback, "None"):
        return []
    value = value_of(callback)
    sources = [source for store in stores_of(callback) if (source := assigned(store))]
    is_made = sources and all(isinstance(one, cst.Call | cst.IfExp) for one in sources)
    if is_made and not isinstance(value, Instance):
        return [target for source in sources for target in runs(source)]
    found = function_behind(value) if not isinstance(value, Class) else None
    return [found[0] if found and is_readable(found[0]) else callback]


def is_readable(function: Function) -> bool:
    """A host's source is not followed, so that its locked signatures give the same findings."""
    return function.module.is_own and not function.module.is_stub


def stores_of(node: cst.BaseExpression) -> list[cst.CSTNode]:
    """The targets and parameters that give a variable, or an attribute of `self`, its value."""
    found: list[object] = []
    if type(node) is cst.Name:
        found += reaching(node)
    elif type(node) is cst.Attribute and not isinstance(value_of(node), Method):
        cls = self_class(node.value)
        for one in mro(cls) if cls else ():
            found += attribute_stores(one, node.attr.value) if isinstance(one, Class) and not found else ()
    return [one for one in found if isinstance(one, cst.CSTNode) and not is_name(assigned(one), "None")]


def _made_by(call: cst.Call) -> list[Target]:
    if inner := partial_of(call):
        wrapped = argument(call, 1)
        return [] if wrapped and is_guard(inner) else runs(inner)
    maker = callee_of(call)
    if maker is None or not is_readable(maker) or is_guard(call.func):
        return []
    given = [(arg.value, one.node) for arg, one in passed(call) if _is_function(arg.value)]
    if given:
        return [
            target
            for value, parameter in given
            if not (type(parameter) is cst.Param and guards_parameter(parameter))
            for target in runs(value)
        ]
    return [target for value in maker.returned for target in runs(value) if isinstance(target, Function)]


def _is_function(node: cst.BaseExpression) -> bool:
    return isinstance(value_of(node), Function | Method) or partial_of(node) is not None


def partial_of(node: cst.CSTNode) -> cst.BaseExpression | None:
    """The `f` of `partial(f, ...)`."""
    if type(node) is not cst.Call:
        return None
    name = getattr(value_of(node.func), "name", "") or last_name(node.func)
    return argument(node, 0) if name.rpartition(".")[2] in ("partial", "HassJob") else None


@memoised()
def parameter_behind(node: cst.BaseExpression) -> cst.Param | None:
    """The parameter through which a callable came in, also by way of an attribute of `self`."""
    stores = stores_of(node)
    if len(stores) != 1:
        return None
    if type(store := stores[0]) is cst.Param:
        return None if store.star or receiver_class(store) else store
    value = assigned(store)
    return parameter_behind(value) if isinstance(value, cst.Name | cst.Attribute) else None


@memoised(())
def given_for(parameter: cst.Param) -> list[cst.BaseExpression]:
    """What the project's callers pass to a parameter, through functions that only hand it on."""
    found: list[cst.BaseExpression] = []
    for value in arguments_for(parameter):
        onward = parameter_behind(value)
        found += (onward and given_for(onward)) or [value]
    return found
