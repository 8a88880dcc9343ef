"""Callables that are held only weakly, and weak references that are mistaken for the method."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import libcst as cst

from hostlint.analysis.detached.confidence import Evidence
from hostlint.analysis.detached.held import holder_of, lasting_holder, spellings
from hostlint.flow import (
    Callee,
    argument_for,
    calls_in,
    can_follow,
    definitions,
    destinations,
    facts_at,
    flow_from,
    is_listed,
    is_own,
    parameter_behind,
    partial_of,
    passed_to,
    reads_of,
    registration,
    stores_of,
    uncalled,
)
from hostlint.flow.backward import operands
from hostlint.resolve.constants import constant_truth
from hostlint.resolve.modules import is_test_code
from hostlint.resolve.references import Where, local_reads, member_mentions, mentions
from hostlint.semantic import (
    Class,
    External,
    Function,
    Instance,
    Method,
    callee_of,
    enclosing_function,
    find_method,
    function_with,
    home_of,
    mro,
    project,
    value_of,
)
from hostlint.source.syntax import (
    argument,
    assigned,
    call_of,
    is_target,
    last_name,
    receiving_call,
    string,
    subscripts,
    targets,
)
from hostlint.source.tree import descendants, parent

Kind = Literal["weak-references", "weak-sets", "weak-keys", "weak-values", "weak-receivers"]
"""The catalogue's list that the holder is in. `weak-receivers` keep a method while its object lives."""
KINDS: tuple[Kind, ...] = ("weak-references", "weak-sets", "weak-keys", "weak-values", "weak-receivers")


_WEAK_METHOD = External("weakref.WeakMethod")


class Dying(NamedTuple):
    """A callable that nothing keeps alive, and what it is: "bound method", "lambda" and so on."""

    node: cst.CSTNode
    noun: str
    evidence: Evidence = Evidence.FREED_AT_ONCE
    when: str = "at once and never called"


def _is_weak_signal(call: cst.Call) -> bool:
    """Returns whether a call connects a receiver to a signal that will hold it weakly."""
    keywords = project().catalogue["signal-keywords"].patterns
    is_unread = last_name(call.func) == "connect" and value_of(call.func) is None
    if not is_listed(call.func, "weak-receivers") and not (is_unread and argument(call, None, *keywords)):
        return False
    weak = argument(call, 2, "weak")
    return not any(arg.star for arg in call.args) and (weak is None or constant_truth(weak) is True)


def _choices(callee: cst.BaseExpression) -> list[cst.BaseExpression]:
    """Returns a callee and, for a local variable, what it may be set to."""
    is_variable = type(callee) is cst.Name and isinstance(home_of(callee), Function)
    values = (
        [source for source in definitions(callee) if not isinstance(source, cst.Param)] if is_variable else []
    )
    return [callee, *(part for value in values for part in operands(value) or [value])]


def weakly_held(call: cst.Call) -> Iterator[tuple[cst.BaseExpression, Kind]]:
    """Yields the expressions that a weak reference, a signal or the container that a call makes will hold."""
    first = argument(call, 0, "receiver")
    is_table = first is not None and value_of(call.func) == External("collections.defaultdict")
    maker = first if is_table and first else call.func
    maker = maker.value if type(maker) is cst.Subscript else maker
    kind = next((kind for kind in KINDS[:-1] for choice in _choices(maker) if is_listed(choice, kind)), None)
    if kind is None:
        if (
            first
            and type(parent(call)) is not cst.Decorator
            and _is_weak_signal(call)
            or first
            and value_of(call.func) == _WEAK_METHOD
            and type(first) is cst.Attribute
        ):
            yield first, "weak-receivers"
    elif kind == "weak-references":
        yield from [(first, kind)] if first and not is_table else ()
    else:
        if isinstance(first, cst.List | cst.Tuple | cst.Set) and kind == "weak-sets":
            yield from ((element.value, kind) for element in first.elements)
        for container in flow_from(call, None, (None,) if is_table else ()):
            if not container.inside and (item := _added(container.node, kind)):
                yield item, kind


def _added(container: cst.CSTNode, kind: Kind) -> cst.BaseExpression | None:
    above = parent(container)
    if type(above) is cst.Subscript and above.value is container and is_target(above):
        return assigned(above) if kind == "weak-values" else next(iter(subscripts(above)), None)
    call = call_of(above) if above and last_name(above) in ("add", "setdefault") else None
    return argument(call, int(kind == "weak-values")) if call else None


def _is_unshared(made: cst.BaseExpression) -> bool:
    """Returns whether a call makes an object of the project's whose constructor hands `self` to nothing."""
    cls = value_of(made.func) if type(made) is cst.Call else None
    if not isinstance(cls, Class) or find_method(cls, "__new__") or cls.node.decorators:
        return False
    if not all(isinstance(base, Class) and not base.node.keywords for base in mro(cls)):
        return False
    constructors = (find_method(base, "__init__") for base in mro(cls) if isinstance(base, Class))
    uses = (parent(read) for found in constructors if found for read in local_reads(found.parameters[0]))
    return all(type(use) is cst.Attribute and not isinstance(value_of(use), Method) for use in uses)


def _temporary(node: cst.BaseExpression, kind: Kind) -> str | None:
    """Returns what an expression is, if it makes a new callable each time that it is evaluated."""
    if type(node) is cst.Lambda:
        return "lambda"
    if type(node) is cst.Call:
        maker = callee_of(node)
        results = maker.returned if maker and is_own(maker) and not maker.decorators else []
        closures = [value_of(result) for result in results]
        if closures and all(
            isinstance(made, Function) and _is_unkept_closure(made, maker) for made in closures
        ):
            return "closure"
        return "partial" if partial_of(node) else None
    method = value_of(node) if type(node) is cst.Attribute else None
    if (
        not isinstance(method, Method)
        or type(node) is not cst.Attribute
        or method.function.name != node.attr.value
    ):
        return None
    if kind == "weak-receivers":
        return (
            "method of a new object"
            if isinstance(method.receiver, Instance) and _is_unshared(node.value)
            else None
        )
    return None if cst.Call in map(type, method.function.decorators) else "bound method"


def _is_unkept_closure(closure: Function, maker: Function | None) -> bool:
    if closure.outer is not maker or not all(
        is_listed(uncalled(found), "inspecting-calls") for found in closure.decorators
    ):
        return False
    return all(isinstance(parent(node), cst.Return | cst.Attribute) for node in mentions(closure))


def _is_registration(call: cst.Call | None) -> bool:
    return call is not None and (_is_weak_signal(call) or is_listed(call.func, "weak-references"))


def _until_return(node: cst.CSTNode, noun: str, held: cst.CSTNode, function: Function) -> Dying:
    """Returns a callable that lives until a function returns. One that goes on to do more may mean that."""
    later = (call for call in calls_in(function.node.body) if can_follow(held, call))
    does_more = any(
        not _is_registration(call) and not is_listed(call.func, "inspecting-calls") for call in later
    )
    is_set_up = function.name in project().catalogue["set-up-functions"] and not is_test_code(
        function.module.path
    )
    is_meant = function.is_generator or (does_more and not is_set_up)
    evidence = Evidence.FREED_AFTER_MORE_WORK if is_meant else Evidence.FREED_AT_ONCE
    return Dying(node, noun, evidence, f"when `{function.name}` returns, and never called after that")


def _dying_local(held: cst.Name, function: Function, kind: Kind) -> Dying | None:
    """Returns the callable in a variable that is used for nothing but weak holds."""
    call, closure = receiving_call(held), value_of(held)
    if call and cst.Name in map(type, targets(call)):
        return None
    if isinstance(closure, Function) and closure.name == held.value and closure.outer is function:
        node, noun = held, None if closure.decorators else "local function"
        reads = list[cst.BaseExpression](mentions(closure))
    else:
        stores = stores_of(held)
        value = assigned(stores[0]) if len(stores) == 1 else None
        node, noun = value or held, value and _temporary(value, kind)  # type: ignore[assignment]
        reads = list(reads_of(stores[0])) if noun else []
    is_unkept = all(read is held or _is_registration(receiving_call(read)) for read in reads)
    return _until_return(node, noun, held, function) if noun and is_unkept else None


def _dying_owner(method: cst.Attribute) -> Dying | None:
    """Returns a method of a new object whose variable is used for nothing but weak holds."""
    home = home_of(method.value) if type(method.value) is cst.Name else None
    stores = stores_of(method.value) if isinstance(home, Function) else []
    made = assigned(stores[0]) if len(stores) == 1 else None
    if (
        not isinstance(home, Function)
        or not made
        or not isinstance(value_of(method), Method)
        or not _is_unshared(made)
    ):
        return None
    uses = (parent(read) for read in reads_of(stores[0]))
    is_unkept = all(type(use) is cst.Attribute and _is_registration(receiving_call(use)) for use in uses)
    return _until_return(method, "method of a local object", method, home) if is_unkept else None


def dying_receiver(decorator: cst.BaseExpression, function: Function) -> Dying | None:
    """Returns a local function that a decorator connects to a signal, and that nothing else uses."""
    outer = function.outer
    if not isinstance(outer, Function):
        return None
    is_weak = (
        _is_weak_signal(decorator) if type(decorator) is cst.Call else is_listed(decorator, "weak-receivers")
    )
    if not is_weak or decorator is not function.decorators[0] or any(mentions(function)):
        return None
    return _until_return(decorator, "local function", function.node, outer)


def dying_callables(
    held: cst.BaseExpression, kind: Kind, seen: tuple[cst.Param, ...] = ()
) -> Iterator[Dying]:
    """Yields the callables that reach a weakly held expression, here or from callers, and nothing keeps."""
    home = home_of(held) if type(held) is cst.Name else None
    noun = _temporary(held, kind) or ("bound method" if _is_called_through(held, kind) else None)
    if noun:
        yield Dying(held, noun)
    elif kind == "weak-receivers" and type(held) is cst.Attribute and (local := _dying_owner(held)):
        yield local
    if not isinstance(home, Function) or type(held) is not cst.Name:
        return
    if local := _dying_local(held, home, kind):
        yield local
    sources = definitions(held)
    parameter = sources[0] if len(sources) == 1 and type(sources[0]) is cst.Param else None
    if parameter is None or parameter in seen or not parameter_behind(held) or _is_kept(parameter, held):
        return
    # A function far from the callable that keys a table by it is most often a cache, which then only misses.
    for given in _arguments(parameter) if kind != "weak-keys" or not seen else ():
        if not _takes_branch(held, receiving_call(given)):
            continue
        for dying in dying_callables(given, kind, (*seen, parameter)):
            is_method = dying.noun == "bound method"
            if not _tells_apart(home, "method-tests" if is_method else "function-tests") and (
                is_method or kind != "weak-keys"
            ):
                yield dying


def _is_called_through(held: cst.BaseExpression, kind: Kind) -> bool:
    """Returns whether it is a member of an unknown object, and what the weak reference gives is called."""
    reference = receiving_call(held)
    if type(held) is not cst.Attribute or kind != "weak-references" or not reference or value_of(held.value):
        return False
    if held.attr.value.lstrip("_") not in project().catalogue["callback-methods"]:
        return False
    results = (call for found in destinations(reference) if (call := call_of(found.node)))
    return any(call_of(found.node) for result in results for found in destinations(result))


def _arguments(parameter: cst.Param) -> Iterator[cst.BaseExpression]:
    """Yields what is passed to a parameter, also on unknown objects that are named after the class."""
    known = passed_to(parameter, Where.REPORTED | Where.TESTS)
    yield from known
    function = function_with(parameter)
    for node in member_mentions(function.cls, function.name, Where.REPORTED) if function.cls else ():
        call, receiver = call_of(node), last_name(node.value).replace("_", "")
        if call and receiver and function.cls and function.cls.name.lower().endswith(receiver):
            given = (
                None if value_of(node.value) else Callee(node, function, True).argument_for(parameter, call)
            )
            yield from [given] if given and given not in known else ()


def _takes_branch(held: cst.BaseExpression, call: cst.Call | None) -> bool:
    """Returns whether a call's flags, such as `weak=False`, let the function get as far as the weak hold."""
    for test, outcome in facts_at(held):
        flag = parameter_behind(test)
        if flag and call and flag is not parameter_behind(held):
            is_known = callee_of(call) is function_with(flag)
            if not is_known or constant_truth(argument_for(flag, call)) is not outcome:
                return False
    return True


def _tells_apart(function: Function, key: str) -> bool:
    """Returns whether a function tests for a kind of callable, and so is taken to handle it."""
    tests = spellings(function.module, project().catalogue[key].patterns)
    words = (last_name(node) or string(node) or "" for node in descendants(function.node.body))
    return any(word in tests for word in words)


def _is_kept(parameter: cst.Param, held: cst.BaseExpression) -> bool:
    """Returns whether the function also holds a parameter strongly or runs it, on the same path."""
    opposite = {(test, not outcome) for test, outcome in facts_at(held)}
    for read in reads_of(parameter):
        call, function = receiving_call(read), enclosing_function(read)
        is_added = call is not None and last_name(call.func) in project().catalogue["container-adders"]
        is_used = (
            call_of(read) or type(parent(read)) is cst.Return or function is not function_with(parameter)
        )
        if read is not held and (is_added or is_used or lasting_holder(holder_of(read))):
            place = function.node if function and function is not function_with(parameter) else read
            if opposite.isdisjoint(facts_at(place)):
                return True
    return False


def misuse_of_weak_method(call: cst.Call) -> cst.CSTNode | None:
    """Returns where the `WeakMethod` that a call makes is registered or called as if it were the method."""
    if value_of(call.func) != _WEAK_METHOD:
        return None
    for node, _, _ in destinations(call):
        called, taker = call_of(node), receiving_call(node)
        if value_of(node) != value_of(call):
            continue
        if called and (called.args or type(parent(called)) is cst.Expr):
            return node
        start = taker and registration(taker)
        if start and start.callback is node:
            return node
        if (
            taker
            and isinstance(value_of(taker.func), External)
            and last_name(taker.func) in project().catalogue["subscribers"]
        ):
            return node
    return None
