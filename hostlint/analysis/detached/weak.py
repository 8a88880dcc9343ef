"""Bound methods that are held only weakly, and weak references that are mistaken for the method."""

import re
from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.detached.flow import calls_of, destinations, reads_of
from hostlint.analysis.edits import replace, splice, standard_module
from hostlint.engine.triggers import Trigger, words
from hostlint.findings import Fix
from hostlint.flow.scheduling import registration
from hostlint.resolve.bindings import Imported, bindings_in, bindings_of, home_of
from hostlint.resolve.calls import calls_to, likely_calls_to, passed
from hostlint.resolve.classes import attribute_stores, function_with, self_class
from hostlint.resolve.context import project
from hostlint.resolve.inference import value_of
from hostlint.resolve.names import names_of
from hostlint.resolve.pieces import module_of
from hostlint.resolve.projects import Project
from hostlint.resolve.reaching import reaching
from hostlint.resolve.scopes import Function
from hostlint.resolve.signatures import matched, parameters_of
from hostlint.resolve.values import External, Instance, Method
from hostlint.source.syntax import (
    argument,
    assigned,
    call_of,
    conditions,
    is_name,
    is_target,
    last_name,
    receiving_call,
    subscripts,
    targets,
)
from hostlint.source.tree import parent

_LISTS = ("weak-references", "weak-sets", "weak-keys", "weak-values")
_KNOWS_METHODS = re.compile(r"ismethod|MethodType|WeakMethod|__self__|__func__|im_self")
_REGISTERS = re.compile(r"connect|subscribe|add_\w*(callback|listener|handler)|finalize")
_CALLBACK_STARTS = ("on_", "handle_", "notify", "refresh", "update")
_HOPS = 3


def triggers(checked: Project) -> list[Trigger]:
    names = ["weakref.WeakMethod", *(name for key in _LISTS for name in checked.catalogue[key].patterns)]
    after = r"(?:\)|(?:\[[^()\n]*\])?\((?!self\)))"
    return [
        one
        for name in names
        for one in words(name.rpartition(".")[2], needs=name.partition(".")[0], after=after)
    ]


def weakly_held(call: cst.Call) -> Iterator[cst.BaseExpression]:
    """The expressions that a weak reference, or the weak container that the call makes, will hold."""
    catalogue = project().catalogue
    first, is_table = argument(call, 0), last_name(call.func) == "defaultdict"
    maker = first if is_table and first else call.func
    names = names_of(maker.value if type(maker) is cst.Subscript else maker)
    kind = next((key for key in _LISTS if catalogue[key].has_any(names)), None)
    if kind == "weak-references" and not is_table:
        yield from [first] if first and not is_name(first, "self") else ()
    elif kind:
        if isinstance(first, cst.List | cst.Tuple | cst.Set) and kind == "weak-sets":
            yield from (element.value for element in first.elements)
        for container in destinations(call, False, (None,) * is_table):
            if item := _added(container, kind):
                yield item


def _added(container: cst.CSTNode, kind: str) -> cst.BaseExpression | None:
    above = parent(container)
    if type(above) is cst.Subscript and above.value is container and is_target(above):
        return assigned(above) if kind == "weak-values" else next(iter(subscripts(above)), None)
    if (
        type(above) is cst.Attribute
        and above.attr.value in ("add", "setdefault")
        and (call := call_of(above))
    ):
        return argument(call, int(kind == "weak-values"))
    return None


def _is_fresh_method(node: cst.BaseExpression) -> bool:
    """Each `obj.method` makes a new bound method, which nothing else holds."""
    if type(node) is not cst.Attribute or not isinstance(value := value_of(node), Method):
        return False
    return value.function.name == node.attr.value and not any(
        type(one) is cst.Call for one in value.function.decorators
    )


def is_called_through(reference: cst.Call, held: cst.BaseExpression) -> bool:
    """Whether it is a member of an unknown object, and what the weak reference gives back is called."""
    if type(held) is not cst.Attribute or receiving_call(held) is not reference or value_of(held.value):
        return False
    is_named = held.attr.value.lstrip("_").startswith(_CALLBACK_STARTS)
    return is_named and any(call_of(one) for got in calls_of(reference) for one in destinations(got))


def _constant_flag(test: cst.BaseExpression, call: cst.Call) -> bool | None:
    """The truth of a test on a parameter, or on the attribute that it is stored in, for one call."""
    if type(test) is cst.UnaryOperation and type(test.operator) is cst.Not:
        return None if (inner := _constant_flag(test.expression, call)) is None else not inner
    if type(test) is cst.Attribute and (cls := self_class(test.value)):
        stores = attribute_stores(cls, test.attr.value)
        return _constant_flag(value, call) if len(stores) == 1 and (value := assigned(stores[0])) else None
    found = reaching(test) if type(test) is cst.Name else []
    if len(found) != 1 or type(parameter := found[0]) is not cst.Param:
        return None
    if call not in calls_to(function_with(parameter)):
        return None
    given = next((arg.value for arg, one in passed(call) if one.node is parameter), parameter.default)
    return is_name(given, "True") if is_name(given, "True", "False", "None") else None


def dying_methods(held: cst.BaseExpression, hops: int = _HOPS) -> Iterator[cst.BaseExpression]:
    """The bound methods that reach a weakly held expression, here or through callers, and nothing keeps."""
    if _is_fresh_method(held):
        yield held
    found = reaching(held) if type(held) is cst.Name else []
    if len(found) == 1 and type(local := found[0]) is cst.Name and isinstance(home_of(local), Function):
        value, reference = assigned(local), receiving_call(held)
        outlives = reference is None or not any(type(one) is cst.Name for one in targets(reference))
        if value and outlives and _is_fresh_method(value) and reads_of(local) == [held]:
            yield value
    if not hops or len(found) != 1 or type(parameter := found[0]) is not cst.Param:
        return
    function, tests = function_with(parameter), list(conditions(held))
    start, end = function.span
    if _KNOWS_METHODS.search(function.module.source.text, start, end) or _is_kept(parameter, held):
        return
    signature = parameters_of(function.node.params, bound=True)
    guessed = {call: matched(signature, call.args) for call in likely_calls_to(function) if not tests}
    for call, pairs in ({call: passed(call) for call in calls_to(function)} | guessed).items():
        if all(_constant_flag(test, call) in (None, outcome) for test, outcome in tests):
            for arg in (arg for arg, one in pairs if one.node is parameter and not parameter.star):
                yield from dying_methods(arg.value, hops - 1)


def _is_kept(parameter: cst.Param, held: cst.BaseExpression) -> bool:
    """Whether the function also stores the parameter strongly, on the same path."""
    known = set(conditions(held))
    for read in reads_of(parameter):
        call = receiving_call(read)
        is_stored = any(type(target) is not cst.Name for target in targets(read)) or (
            call is not None and last_name(call.func) in ("append", "add")
        )
        if (
            read is not held
            and is_stored
            and not any((test, not outcome) in known for test, outcome in conditions(read))
        ):
            return True
    return False


def misuse_of_weak_method(call: cst.Call) -> cst.CSTNode | None:
    """Where a `WeakMethod` is registered or called as if it were the method itself."""
    if last_name(call.func) != "WeakMethod" and "weakref.WeakMethod" not in names_of(call.func):
        return None
    for node in destinations(call):
        if not isinstance(value := value_of(node), External) or not value.name.endswith("WeakMethod()"):
            continue
        if (called := call_of(node)) and (called.args or type(parent(called)) is cst.Expr):
            return node
        if taker := receiving_call(node):
            found = registration(taker)
            is_unread = isinstance(value_of(taker.func), External) and _REGISTERS.fullmatch(
                last_name(taker.func)
            )
            if (found and found.callback is node) or is_unread:
                return node
    return None


def _suits_weak_method(held: cst.BaseExpression | None) -> bool:
    """`WeakMethod` raises unless it gets a method of Python's, whose owner can be referred to weakly."""
    method = value_of(held) if held else None
    if not isinstance(method, Method):
        return False
    owner = method.receiver.cls if isinstance(method.receiver, Instance) else method.receiver
    return not bindings_in(owner, "__slots__")


def use_weak_method(call: cst.Call) -> Fix | None:
    """Turns `weakref.ref(obj.method)` into `weakref.WeakMethod(obj.method)`."""
    callee, module = call.func, module_of(call)
    if value_of(callee) != External("weakref.ref") or not _suits_weak_method(argument(call, 0)):
        return None
    if type(callee) is cst.Attribute:
        edits = [replace(callee.attr, "WeakMethod")]
    elif type(callee) is cst.Name and (len(module.names(callee.value)) > 1 or not bindings_of(callee)):
        found = standard_module("weakref", call)
        edits = [*found[1], replace(callee, f"{found[0]}.WeakMethod")] if found else []
    else:
        binding = bindings_of(callee)[0] if type(callee) is cst.Name else None
        piece = binding.piece if isinstance(binding, Imported) else None
        if piece is None or len(piece.imports) != 1 or "WeakMethod" in module.source.text:
            return None
        edits = [
            splice(module, piece.cut.head, piece.cut.end, "from weakref import WeakMethod"),
            replace(callee, "WeakMethod"),
        ]
    return Fix("Use `WeakMethod`", False, tuple(edits)) if edits else None
