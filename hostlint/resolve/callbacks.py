"""What a host says that it will pass to a callback: by its `events`, or by a `Callable[...]` parameter."""

from collections.abc import Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.resolve import annotations, classes, declared, queries
from hostlint.resolve.bindings import is_type_checking
from hostlint.resolve.context import memoised, project
from hostlint.resolve.scopes import Class, Function
from hostlint.resolve.signatures import (
    Arguments,
    Parameter,
    arguments_of,
    matched,
    mismatch,
    parameters_of,
    slots,
)
from hostlint.resolve.values import Instance, Method
from hostlint.source.syntax import (
    argument,
    assigned,
    call_of,
    code,
    conditions,
    last_name,
    one_line,
    string,
    subscripts,
)
from hostlint.source.tree import parent

ANY_EVENT = "*"
_Pairs = Sequence[tuple[cst.Arg, Parameter]]
_NOT_CALLABLE = {"None", "str", "int", "float", "bool", "bytes", "list", "dict", "tuple", "set", "Literal"}


class Offer(NamedTuple):
    """One way in which a callback is called. `types` has the annotation of each positional argument."""

    arguments: Arguments
    names: Sequence[str]
    types: Sequence[cst.BaseExpression | None]
    declaration: cst.CSTNode


class Subscription(NamedTuple):
    """`callback` is the argument or, for a decorator, the `def` below. It must fit one of the offers."""

    callback: cst.BaseExpression | cst.FunctionDef
    offers: Sequence[Offer]
    event: str = ""


@memoised(())
def subscriptions(node: cst.Call | cst.Decorator) -> list[Subscription]:
    """The callbacks that a call hands over, or that a decorator which is not called is put on."""
    callee, args = (node.func, node.args) if isinstance(node, cst.Call) else (node.decorator, ())
    above = parent(node) if type(node) is cst.Call else node
    below = parent(above) if type(above) is cst.Decorator else None
    definition = below if type(below) is cst.FunctionDef else None
    applied = call_of(node)
    event = event_subscription(callee, args, definition or (applied and argument(applied, 0)))
    typed = _typed(callee, args) if args else []
    typed += _decorating(callee, definition, above is not node) if definition else []
    if event is None:
        return typed
    found, is_packs = event
    return typed if is_packs and any(one.event for one in typed) else [found]


def _offer(function: Function, bound: bool) -> Offer:
    signature = parameters_of(function.node.params, bound)
    places = [one for one in slots(signature) if one.required]
    keywords = tuple(one.name for one in signature if one.kind == "keyword" and one.required)
    kinds = {one.kind for one in signature}
    is_open = "rest" in kinds or len(places) < len(slots(signature))
    return Offer(
        Arguments(len(places), keywords, is_open, "keywords" in kinds),
        [*(one.name for one in places), *(f"{name}=..." for name in keywords)],
        [annotations.annotation_of(one.node) if one.node else None for one in places],
        function.node,
    )


def event_subscription(
    callee: cst.BaseExpression, args: Sequence[cst.Arg], below: cst.BaseExpression | cst.FunctionDef | None
) -> tuple[Subscription, bool] | None:
    """What `events` says about a call, and whether a pack says it."""
    hosts = [host for host in project().catalogue.hosts if host.events]
    value = queries.value_of(callee) if hosts and type(callee) is cst.Name else None
    function = value.function if isinstance(value, Method) else value
    method = function.name if isinstance(function, Function) else last_name(callee)
    if not (hosts := [host for host in hosts if method in host.events]):
        return None
    if type(callee) is cst.Attribute:
        value = queries.value_of(callee.value)
    owner = value.receiver if isinstance(value, Method) else value
    name = next(filter(None, (text_of(arg.value) for arg in args if not arg.star)), "")
    if not args and type(below) is cst.FunctionDef:
        name = below.name.value
    plain = [arg.value for arg in args if not arg.star and text_of(arg.value) is None]
    callback = below or max(filter(_likeness, plain), key=_likeness, default=None)
    for host in (host for host in hosts if declared.belongs_to(owner, host)):
        event = name if name in host.events[method] else ANY_EVENT
        if callback and (signature := declared.event_signature(host, method, event)):
            return Subscription(callback, [_offer(signature, False)], name), host.pack is not None
    return None


def _likeness(node: cst.BaseExpression) -> int:
    """How much an argument looks like the callback."""
    value = queries.value_of(node)
    if isinstance(value, Function | Method):
        return 3
    if type(node) is cst.Call or isinstance(value, Instance | Class):
        return 2
    return int(value is None)


@memoised()
def text_of(node: cst.CSTNode) -> str | None:
    """The value of a string literal, or of a constant or enum member that is set to one."""
    if not isinstance(node, cst.Name | cst.Attribute):
        return string(node)
    found = annotations.defining_bindings(node)
    if type(node) is cst.Attribute and not found:
        base = queries.value_of(node.value)
        cls = base.cls if isinstance(base, Instance) else base
        member = classes.find_member(cls, node.attr.value) if isinstance(cls, Class) else None
        found = member[1] if member else []
    source = assigned(found[0]) if len(found) == 1 and type(found[0]) is cst.Name else None
    return text_of(source) if source else None


def _typed(callee: cst.BaseExpression, args: Sequence[cst.Arg]) -> list[Subscription]:
    value = queries.value_of(callee)
    function = classes.find_method(value, "__init__") if isinstance(value, Class) else value
    function = function.function if isinstance(function, Method) else function
    if not isinstance(function, Function):
        return []
    if _is_only_for_type_checkers(function):
        return []
    every = classes.variants(function)
    signatures = (
        parameters_of(one.node.params, value is not function)
        for one in [one for one in every if classes.is_overload(one)] or every
    )
    fitting = [matched(one, args) for one in signatures if mismatch(one, arguments_of(args)) is None]
    events = [_literal_met(pairs) for pairs in fitting]
    event = next(filter(None, events), "")
    chosen = [pairs for pairs, met in zip(fitting, events, strict=True) if met or (met == "" and not event)]
    found = []
    for arg in args if chosen else ():
        landings = [next((one for given, one in pairs if given is arg), None) for pairs in chosen]
        offers = [one and offers_for(one, pairs, args) for one, pairs in zip(landings, chosen, strict=True)]
        if all(offers):
            found.append(Subscription(arg.value, [one for some in offers for one in some or ()], event))
    return found


def _is_only_for_type_checkers(function: Function) -> bool:
    """Such a class stands in for one that cannot be typed, like a Qt signal, which adapts to its slot."""
    tests = conditions(function.cls.node) if function.cls and not function.cls.is_piece else ()
    return any(outcome and is_type_checking(test) for test, outcome in tests)


def _decorating(callee: cst.BaseExpression, below: cst.FunctionDef, is_called: bool) -> list[Subscription]:
    """For `@site.hook`, by its first parameter; for `@site.route(...)`, by the decorator that it returns."""
    value = queries.value_of(callee)
    function = value.function if isinstance(value, Method) else value
    if not isinstance(function, Function) or len(classes.variants(function)) > 1:
        return []
    offers: Sequence[Offer] = ()
    if is_called and (returns := getattr(function.node, "returns", None)):
        made = _allowed(returns.annotation, function.node, (), ())
        taken = made[0].types[0] if len(made) == 1 and len(made[0].types) == 1 else None
        offers = _allowed(taken, function.node, (), ()) if taken else ()
    elif not is_called and "*" not in [one.star for one in function.parameters]:
        first = slots(parameters_of(function.node.params, value is not function))[:1]
        offers = offers_for(first[0]) if first else ()
    return [Subscription(below, offers)] if offers else []


def _literal_met(pairs: _Pairs) -> str | None:
    """The string by which a `Literal` parameter picks this overload; None if one rules the overload out."""
    for arg, parameter in pairs:
        annotation = parameter.node and annotations.annotation_of(parameter.node)
        if type(annotation) is cst.Subscript and annotations.typing_name(annotation) == "Literal":
            texts = [string(one) for one in subscripts(annotation)]
            if all(texts) and (text := text_of(arg.value)):
                return text if text in texts else None
    return ""


def offers_for(parameter: Parameter, pairs: _Pairs = (), args: Sequence[cst.Arg] = ()) -> list[Offer]:
    """Empty unless every callable that the annotation allows has known parameters."""
    annotation = annotations.annotation_of(parameter.node) if parameter.node else None
    return _allowed(annotation, parameter.node, pairs, args) if annotation and parameter.node else []


def _allowed(
    annotation: cst.BaseExpression, place: cst.CSTNode, pairs: _Pairs, args: Sequence[cst.Arg]
) -> list[Offer]:
    found = []
    for one in annotations.alternatives(_bound(annotation) or annotation):
        name = "None" if one is annotations.NONE_ANNOTATION else annotations.typing_name(one)
        offer = _callable(one, place, pairs, args) if name == "Callable" else _protocol(one, name)
        if offer:
            found.append(offer)
        elif name not in _NOT_CALLABLE:
            return []
    return found


def _bound(annotation: cst.BaseExpression) -> cst.BaseExpression | None:
    """The `bound` of a type variable."""
    target = next(iter(annotations.defining_bindings(annotation)), None)
    call = assigned(target) if type(target) is cst.Name else None
    return (
        argument(call, None, "bound")
        if type(call) is cst.Call and annotations.typing_name(call.func) == "TypeVar"
        else None
    )


def _protocol(node: cst.BaseExpression, name: str) -> Offer | None:
    value = None if name else annotations.instance_of(node)
    if not isinstance(value, Instance) or not classes.is_protocol(value.cls):
        return None
    call = classes.find_method(value.cls, "__call__")
    return _offer(call, True) if call and not call.decorators else None


def _callable(
    node: cst.BaseExpression,
    place: cst.CSTNode,
    pairs: _Pairs,
    args: Sequence[cst.Arg],
) -> Offer | None:
    inner = subscripts(node) if type(node) is cst.Subscript else []
    if not inner:
        return None
    taken = inner[0]
    types = [one.value for one in taken.elements] if type(taken) is cst.List else []
    spread = [one for one in getattr(taken, "elements", ()) if _is_spread(one)]
    if type(taken) is cst.List and not spread:
        return Offer(
            Arguments(len(types)),
            [one_line(annotations.unquoted(one)) for one in types],
            types,
            place,
        )
    # `Callable[[*Ts], R]` and `Callable[P, R]` get the rest of the call, if its `*args` are typed alike.
    word = last_name(taken) or (len(types) == 1 and code(types[0]).removeprefix("Unpack[").rstrip("]"))
    parameters = classes.function_with(place).parameters if type(place) is cst.Param else []
    rest = next((one for one in parameters if one.star == "*" and one.annotation), None)
    if not word or rest is None or word not in code(rest):
        return None
    passed = [arg for arg, one in pairs if one.kind in ("rest", "keywords")] + [
        arg for arg in args if arg.star
    ]
    names = [
        f"{arg.keyword.value}=..." if arg.keyword else f"{arg.star}{one_line(arg.value)}" for arg in passed
    ]
    return Offer(arguments_of(passed), names, [], place)


def _is_spread(element: cst.BaseElement) -> bool:
    is_unpack = type(element.value) is cst.Subscript and annotations.typing_name(element.value) == "Unpack"
    return type(element) is cst.StarredElement or is_unpack
