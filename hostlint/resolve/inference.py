"""Works out what an expression stands for."""

import builtins
from collections.abc import Iterable, Sequence

import libcst as cst

from hostlint.resolve import annotations, classes, elements, members, queries, receivers
from hostlint.resolve.bindings import Binding, Imported, bindings_of
from hostlint.resolve.context import memoised, project
from hostlint.resolve.modules import import_module, star_imports, submodule
from hostlint.resolve.pieces import module_of
from hostlint.resolve.reaching import reaching
from hostlint.resolve.scopes import Class, Function, Module, enclosing_class, function_of
from hostlint.resolve.values import NONE, Coroutine, External, Instance, Method, Super, Value
from hostlint.source.syntax import argument, assigned, code, is_name, last_name, string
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
        base = value_of(node.value)
        return receivers.as_receiver(node, base and members.member(base, node.attr.value))
    if type(node) is cst.Call:
        return _call(node) or receivers.fetched(node)
    if type(node) is cst.Await:
        awaited = value_of(node.expression)
        if isinstance(awaited, Coroutine):
            return result_of(awaited.callee)
        return awaited if isinstance(awaited, External) else None
    if type(node) is cst.Lambda:
        return function_of(node)
    if type(node) is cst.NamedExpr:
        return value_of(node.value)
    if type(node) is cst.IfExp:
        return agreed(map(value_of, (node.body, node.orelse)))
    if type(node) is cst.BooleanOperation and type(node.operator) is cst.Or:
        return agreed(map(value_of, (node.left, node.right)))
    if type(node) is cst.Subscript:
        if isinstance(generic := value_of(node.value), Class):
            return generic if _is_generic(generic) else None
        is_key = type(node.slice[0].slice) is cst.Index
        return (elements.looked_up(node.value) or receivers.fetched(node)) if is_key else None
    return _LITERALS.get(type(node))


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
    unread = next((star for star in star_imports(module) if isinstance(star, External)), None)
    return unread and External(f"{unread.name}.{node.value}")


def bound_value(found: Sequence[Binding | cst.Attribute], every: Sequence[Binding] = ()) -> Value | None:
    """The value of a variable that any of `found` may have set. An annotation on `every` binding counts."""
    imports = [one for one in found if isinstance(one, Imported)]
    if imports and not any(type(one) is cst.Name and _is_local_choice(one) for one in found):
        # Fallbacks for a missing module: the first that can be read stands for all.
        values = [_imported(one) for one in imports]
        return next((one for one in values if one and not isinstance(one, External)), values[0])
    if all(isinstance(one, Function | Class) for one in found):
        return last if isinstance(last := found[-1], Function | Class) else None
    value = agreed(map(_target_value, found))
    if value is None or value == NONE:
        for one in (*found, *every):
            if isinstance(one, cst.CSTNode) and (stated := _stated(one)):
                return stated
    return value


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
    return elements.looped_over(target) or _unpacked(target)


def _unpacked(target: cst.CSTNode) -> Value | None:
    """Returns `open_connection()[1]` for the second target that a library call's result is unpacked into."""
    element = parent(target)
    targets = element and parent(element)
    if not isinstance(targets, cst.Tuple | cst.List) or cst.StarredElement in map(type, targets.elements):
        return None
    whole = value_of(source) if (source := assigned(targets)) else None
    if (
        not isinstance(whole, External)
        or "." not in whole.name.partition("(")[0]
        or not whole.name.endswith(")")
    ):
        return None
    return External(f"{whole.name}[{targets.elements.index(element)}]")


def _yielded(manager: cst.BaseExpression) -> Value | None:
    """What a host's `@contextmanager` gives to its `with`."""
    callee = value_of(manager.func) if type(manager) is cst.Call and project().has_hosts else None
    function = callee.function if isinstance(callee, Method) else callee
    if not isinstance(function, Function):
        return None
    if not any(name.endswith("contextmanager") for name in classes.decorator_names(function)):
        return None
    yielded = (one.value for one in find(function.node.body, cst.Yield) if one.value)
    return elements.iterated(manager) or agreed(map(value_of, yielded))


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
    wanted = (f"type[{variable}]", f"Type[{variable}]")
    if not any(
        one.annotation and code(one.annotation.annotation) in wanted
        for one in function.parameters[bool(function.cls) :]
    ):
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
        return _looked_up_by_class(node, function) or result_of(callee)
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
        return elements.looked_up(node.func.value) or External(f"{callee.name}()")
    if callee.name == "type":
        return held.cls if isinstance(held := first and value_of(first), Instance) else None
    return External(f"{callee.name}()")


@memoised()
def result_of(callee: Function | Method) -> Value | None:
    """What a call returns; for an `async def`, once it is awaited."""
    function = callee.function if isinstance(callee, Method) else callee
    if function.is_generator or "overload" in classes.decorator_names(function):
        return None
    returns = getattr(function.node, "returns", None)
    if isinstance(callee, Method):
        is_self = returns and annotations.typing_name(annotations.unquoted(returns.annotation)) == "Self"
        returned = function.returned
        if is_self or (returned and all(classes.self_class(one) for one in returned)):
            return Instance(callee.receiver) if isinstance(callee.receiver, Class) else callee.receiver
    if returns and (stated := annotations.instance_of(returns.annotation)) != _CALLABLE:
        return stated
    return agreed(map(value_of, function.returned))


queries.value_of = value_of
queries.result_of = result_of
queries.bound_value = bound_value
