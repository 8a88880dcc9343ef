"""Works out what an expression stands for."""

import builtins
from collections.abc import Iterable, Sequence

import libcst as cst

from hostlint.resolve import annotations, classes, declared, elements, members, queries, receivers, unions
from hostlint.resolve.bindings import (
    Binding,
    Imported,
    binding_node,
    bindings_of,
    is_type_checking,
    whole_piece,
)
from hostlint.resolve.context import memoised, project
from hostlint.resolve.modules import import_module, may_be_starred_from, star_imports, submodule
from hostlint.resolve.pieces import module_of
from hostlint.resolve.reaching import reaching
from hostlint.resolve.scopes import Class, Function, Module, enclosing_class, function_of
from hostlint.resolve.signatures import arguments_of, mismatch, parameters_of
from hostlint.resolve.values import NONE, Coroutine, External, Instance, Method, Super, Value
from hostlint.source.syntax import (
    argument,
    assigned,
    conditions,
    is_name,
    last_name,
    string,
    subscripts,
)
from hostlint.source.tree import find, owner, parent

_BUILTINS = frozenset(vars(builtins)) - {"_"}
_LITERALS: dict[type, Value] = {
    kind: External(f"{name}()")
    for name, kinds in {
        "str": (cst.SimpleString, cst.ConcatenatedString, cst.FormattedString),
        "int": (cst.Integer,),
        "float": (cst.Float,),
        "list": (cst.List, cst.ListComp),
        "dict": (cst.Dict, cst.DictComp),
        "set": (cst.Set, cst.SetComp),
        "tuple": (cst.Tuple,),
    }.items()
    for kind in kinds
}
_CONSTANTS = {"None": NONE, "True": External("bool()"), "False": External("bool()")}
_CASTS = ("typing.cast", "typing_extensions.cast")
_CALLABLE = External("Callable()")


def agreed(values: Iterable[Value | None]) -> Value | None:
    """The one value that all of them have, None the constant aside."""
    found = set(values)
    if len(found) > 1:
        found.discard(NONE)
    return found.pop() if len(found) == 1 else None


@memoised()
def value_of(node: cst.CSTNode) -> Value | None:
    """What an expression stands for, if that can be known."""
    if type(node) is cst.Name:
        return _CONSTANTS.get(node.value) or receivers.as_receiver(node, _name(node))
    if type(node) is cst.Attribute:
        return receivers.as_receiver(node, _attribute(node))
    if type(node) is cst.Call:
        return _call(node) or receivers.fetched(node)
    if type(node) is cst.Await:
        awaited = value_of(node.expression)
        if isinstance(awaited, Coroutine):
            return result_of(awaited.callee)
        return (elements.taken_out(node) or awaited) if isinstance(awaited, External) else None
    if type(node) is cst.Lambda:
        return function_of(node)
    if type(node) is cst.NamedExpr:
        return value_of(node.value)
    if type(node) is cst.IfExp:
        if is_type_checking(node.test):
            return _at_run_time(value_of(node.body), value_of(node.orelse))
        return agreed(map(value_of, (node.body, node.orelse)))
    if type(node) is cst.BooleanOperation and type(node.operator) is cst.Or:
        return agreed(map(value_of, (node.left, node.right)))
    if type(node) is cst.Subscript:
        if isinstance(generic := value_of(node.value), Class):
            return generic if _is_generic(generic) else None
        is_key = type(node.slice[0].slice) is cst.Index
        return (elements.taken_out(node) or receivers.fetched(node)) if is_key else None
    return _LITERALS.get(type(node))


def _attribute(node: cst.Attribute) -> Value | None:
    if base := value_of(node.value):
        return members.member(base, node.attr.value)
    holders = unions.possible_types(node.value) if project().has_hosts else []
    return agreed(members.member(holder, node.attr.value) for holder in holders)


def _is_generic(cls: Class) -> bool:
    return bool(cls.node.type_parameters) or any(type(base.value) is cst.Subscript for base in cls.node.bases)


def _name(node: cst.Name) -> Value | None:
    if found := reaching(node):
        return bound_value(found, bindings_of(node))
    module = module_of(node)
    if starred := members.starred(module, node.value):
        return starred
    if node.value in _BUILTINS:
        return External(node.value)
    unread = [star for star in star_imports(module) if isinstance(star, External)]
    likely = [star for star in unread if may_be_starred_from(star, node.value)] if len(unread) > 1 else unread
    return External(f"{likely[0].name}.{node.value}") if likely else None


def bound_value(found: Sequence[Binding | cst.Attribute], every: Sequence[Binding] = ()) -> Value | None:
    """The value of a variable that any of `found` may have set. An annotation on `every` binding counts."""
    imports = [one for one in found if isinstance(one, Imported)]
    if imports and not any(type(one) is cst.Name and _is_local_choice(one) for one in found):
        # Fallbacks for a missing module: the first that can be read stands for all.
        values = [_imported(imported) for imported in imports]
        return next((value for value in values if value and not isinstance(value, External)), values[0])
    if all(isinstance(one, Function | Class) for one in found):
        return last if isinstance(last := found[-1], Function | Class) else None
    value = agreed(map(_target_value, found))
    if (
        value is None
        and len(found) == 2
        and _is_for_type_checkers(found[0]) != _is_for_type_checkers(found[1])
    ):
        return _at_run_time(*map(_target_value, found if _is_for_type_checkers(found[0]) else found[::-1]))
    if value is None or value == NONE:
        for one in (*found, *every):
            if isinstance(one, cst.CSTNode) and (stated := _stated(one)):
                return stated
    return value


def _is_for_type_checkers(binding: Binding | cst.Attribute) -> bool:
    node = (
        binding
        if isinstance(binding, cst.CSTNode)
        else None
        if whole_piece(binding)
        else binding_node(binding)
    )
    return bool(node and any(outcome and is_type_checking(test) for test, outcome in conditions(node)))


def _at_run_time(for_checkers: Value | None, real: Value | None) -> Value | None:
    """Returns what a name really is or, if that is a stand-in like `object`, what type checkers are told."""
    return real if isinstance(real, Class | Function | Module | Instance) else for_checkers


def _is_local_choice(target: cst.Name) -> bool:
    """Whether a function's variable may be set to something else instead of to what it imports."""
    return owner(target) is not None and not is_name(assigned(target), "None")


def _stated(target: cst.CSTNode) -> Value | None:
    if type(target) is cst.Param and target.star in ("*", "**"):
        return External("tuple()" if target.star == "*" else "dict()")
    annotation = annotations.annotation_of(target)
    return annotations.instance_of(annotation) if annotation else None


@memoised()
def _target_value(target: Binding | cst.Attribute) -> Value | None:
    if isinstance(target, Function | Class):
        return target
    if isinstance(target, Imported):
        return _imported(target)
    if type(target) is cst.Param and (cls := classes.receiver_class(target)):
        return cls if classes.method_kind(classes.function_with(target)) == "class" else Instance(cls)
    stated = _stated(target)
    if type(target) is cst.Param:
        return stated or receivers.parameter_value(target)
    value = assigned(target)
    if stated and (stated != _CALLABLE or value is None):
        return stated
    if value is not None:
        return value_of(value)
    above = parent(target)
    if type(above) is cst.AsName and type(item := parent(above)) is cst.WithItem:
        return _yielded(item.item) or _entered(value_of(item.item))
    return elements.taken_out(target, is_target=True) or _unpacked(target)


def _unpacked(target: cst.CSTNode) -> Value | None:
    """Returns what a target gets from a call's tuple: `open_connection()[1]` if the callee is not read."""
    place = elements.unpacking(target)
    source = assigned(place[0]) if place else None
    if place is None or source is None:
        return None
    targets, index = place
    call = source.expression if type(source) is cst.Await else source
    callee = value_of(call.func) if type(call) is cst.Call else None
    if isinstance(callee, Function | Method):
        returned = (callee.function if isinstance(callee, Method) else callee).returned
        return agreed(_item(result, index, len(targets.elements)) for result in returned)
    whole = value_of(source)
    if isinstance(whole, External) and "." in whole.name.partition("(")[0] and whole.name.endswith(")"):
        return External(f"{whole.name}[{index}]")
    return None


def _item(result: cst.BaseExpression, index: int, length: int) -> Value | None:
    items = result.elements if type(result) is cst.Tuple else ()
    is_plain = len(items) == length and cst.StarredElement not in map(type, items)
    return value_of(items[index].value) if is_plain else None


def _yielded(manager: cst.BaseExpression) -> Value | None:
    """What a host's `@contextmanager` gives to its `with`."""
    callee = value_of(manager.func) if type(manager) is cst.Call and project().has_hosts else None
    function = callee.function if isinstance(callee, Method) else callee
    if not isinstance(function, Function):
        return None
    if not any(name.endswith("contextmanager") for name in classes.decorator_names(function)):
        return None
    yielded = (one.value for one in find(function.node.body, cst.Yield) if one.value)
    return elements.host_object(elements.iterated(manager)) or agreed(map(value_of, yielded))


def _entered(manager: Value | None) -> Value | None:
    if isinstance(manager, Instance):
        enter = members.member(manager, "__enter__") or members.member(manager, "__aenter__")
        return result_of(enter) if isinstance(enter, Method) else None
    return manager if isinstance(manager, External) else None


def _imported(binding: Imported) -> Value | None:
    importer, what = binding.piece.module, binding.what
    source = import_module(importer, what.module, what.level)
    if not what.member:
        return source
    if isinstance(source, Module) and source is not importer:
        return members.member(source, what.member)
    return submodule(importer, what.module, what.level, what.member)


def _looked_up_by_class(call: cst.Call, function: Function) -> Value | None:
    """The result of `get(Mailer)` for a `def get(kind: type[T]) -> T`."""
    returns = getattr(function.node, "returns", None)
    if len(call.args) != 1 or returns is None or not (variable := last_name(returns.annotation)):
        return None
    stated = (annotations.annotation_of(parameter) for parameter in function.parameters[bool(function.cls) :])
    kinds = (
        kind for kind in stated if type(kind) is cst.Subscript and annotations.typing_name(kind) == "type"
    )
    if not any(is_name(inner, variable) for kind in kinds for inner in subscripts(kind)):
        return None
    return Instance(cls) if isinstance(cls := value_of(call.args[0].value), Class) else None


def _is_plain_decorator(function: Function) -> bool:
    plain = project().catalogue["plain-decorators"]
    return function.name in plain.words and function.qualname in plain


def _call(node: cst.Call) -> Value | None:
    callee = value_of(node.func)
    if isinstance(callee, Class):
        return Instance(callee)
    if isinstance(callee, Function) and node.args and _is_plain_decorator(callee):
        return wrapped if isinstance(wrapped := value_of(node.args[0].value), Function) else None
    if isinstance(callee, Function | Method):
        function = callee.function if isinstance(callee, Method) else callee
        if function.is_async and not function.is_generator:
            return Coroutine(callee)
        if overloads := _overloads(function):
            given, is_bound = arguments_of(node.args), isinstance(callee, Method)
            fitting = (
                variant
                for variant in overloads
                if not mismatch(parameters_of(variant.node.params, is_bound), given)
            )
            if result := agreed(_result(overload, callee) for overload in fitting):
                return result
        return _looked_up_by_class(node, function) or result_of(callee)
    if isinstance(callee, Instance) and project().has_hosts:
        method = members.member(callee, "__call__")
        return result_of(method) if isinstance(method, Method) and not method.function.is_async else None
    if not isinstance(callee, External) or callee in (NONE, _CALLABLE):
        return None
    first = argument(node, 0)
    if callee.name == "super":
        cls = value_of(first) if first else enclosing_class(node)
        return Super(cls) if isinstance(cls, Class) else None
    if callee.name in _CASTS:
        return annotations.instance_of(first) if first else None
    if callee.name == "getattr":
        base, name = first and value_of(first), string(argument(node, 1))
        return members.member(base, name) if base and name else None
    if callee.name.endswith("().get") and len(node.args) == 1 and type(node.func) is cst.Attribute:
        return elements.taken_out(node) or External(f"{callee.name}()")
    if callee.name == "type":
        return held.cls if isinstance(held := first and value_of(first), Instance) else None
    return External(f"{callee.name}()")


def _overloads(function: Function) -> list[Function]:
    return [variant for variant in classes.variants(function) if classes.is_overload(variant)]


@memoised()
def result_of(callee: Function | Method) -> Value | None:
    """What a call returns; for an `async def`, once it is awaited."""
    function = callee.function if isinstance(callee, Method) else callee
    variants = _overloads(function) if classes.is_overload(function) else [function]
    return agreed(_result(variant, callee) for variant in variants)


def _result(function: Function, callee: Function | Method) -> Value | None:
    if function.is_generator:
        return None
    if isinstance(callee, Method) and _returns_its_receiver(function):
        return Instance(callee.receiver) if isinstance(callee.receiver, Class) else callee.receiver
    returns = getattr(function.node, "returns", None) or declared.result_by_hand(function)
    if returns and (stated := annotations.instance_of(returns.annotation)) != _CALLABLE:
        return stated
    return agreed(map(value_of, function.returned))


def _returns_its_receiver(method: Function) -> bool:
    """Returns whether a method gives `self`, or a new object of whichever class it is called on."""
    if returns := getattr(method.node, "returns", None):
        stated = annotations.unquoted(returns.annotation)
        own = annotations.annotation_of(method.parameters[0]) if method.parameters else None
        own = own and annotations.unquoted(own)
        own = (
            subscripts(own)[0]
            if type(own) is cst.Subscript and annotations.typing_name(own) == "type"
            else own
        )
        if annotations.typing_name(stated) == "Self" or (
            type(stated) is cst.Name and is_name(own, stated.value)
        ):
            return True
    is_factory = classes.method_kind(method) == "class"
    results = [node.func if is_factory and type(node) is cst.Call else node for node in method.returned]
    return bool(results) and all(map(classes.self_class, results))


queries.value_of = value_of
queries.result_of = result_of
queries.bound_value = bound_value
