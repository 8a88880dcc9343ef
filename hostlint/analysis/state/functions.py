"""Runs a function: one that the document comes into, or one that it is passed to."""

import libcst as cst

from hostlint.analysis.state.claims import PASSED, RETURNED
from hostlint.analysis.state.conditions import constant
from hostlint.analysis.state.facts import EVERY, OBJECT, Computed, Key
from hostlint.analysis.state.frames import Frame, Store
from hostlint.analysis.state.values import (
    FALSE,
    UNREACHED,
    Constant,
    Operand,
    Pack,
    Raw,
    State,
    Value,
    carrying,
    joined,
    merged,
    raws,
)
from hostlint.flow import is_own
from hostlint.resolve.references import resolved_references
from hostlint.resolve.search import cut_short
from hostlint.semantic import (
    Function,
    annotation_of,
    callee_of,
    function_behind,
    function_of,
    memoised,
    passed,
    self_class,
    value_of,
)
from hostlint.source.syntax import COMPREHENSIONS, call_of, dotted, is_name, last_name, string
from hostlint.source.tree import find, parent

Given = list[tuple[cst.Param, cst.CSTNode, Value | None]]
"""Parameters, each with its argument and that argument's value."""


def own_receiver(node: cst.CSTNode) -> str | None:
    """Returns `self` for `self.name` and `self.name(...)`, however the method spells it."""
    method = node.func if type(node) is cst.Call else node
    return dotted(method.value) if type(method) is cst.Attribute and self_class(method.value) else None


def claim_result(frame: Frame, node: cst.CSTNode, value: Value | None) -> None:
    """Notes that a value is returned or yielded, as the type that the function declares."""
    frame.let_escape(value)
    returns = getattr(frame.function.node, "returns", None) if frame.function else None
    if returns and (claim := frame.open_claim(node, value, returns.annotation, RETURNED)):
        claim.has_escaped = True
        frame.close_claim(claim)


def leave(frame: Frame, node: cst.CSTNode, value: Value | None) -> None:
    """Ends one path through a function."""
    if frame.state.is_reached:
        frame.review_claims()
        claim_result(frame, node, value)
        frame.exits.append((value, frame.state))
    frame.state = UNREACHED


@memoised(())
def _inner_functions(function: Function) -> list[Function]:
    return list(map(function_of, find(function.node.body, cst.FunctionDef)))


def _run_closures(frame: Frame, outer: Function) -> None:
    """An inner function that is only handed out runs later, with the variables as they were left."""
    names = {name: value for name, value in frame.state.names.items() if raws(value)}
    for function in _inner_functions(outer) if names else ():
        if not any(map(call_of, resolved_references(function))):
            own = {parameter.name.value for parameter in function.parameters}
            seen = {name: value for name, value in names.items() if name not in own}
            run_function(Frame(frame.trace, frame.route, function, State(seen, frame.state.facts)), function)


def run_function(frame: Frame, function: Function) -> Value | None:
    """Returns the result. The frame is left in the state that holds however the function returned."""
    body = function.node.body
    if isinstance(body, cst.BaseExpression):
        leave(frame, body, frame.evaluate(body))
    else:
        frame.run(body)
        leave(frame, body, FALSE)
    frame.close_claims()
    frame.state = joined([state for _, state in frame.exits])
    _run_closures(frame, function)
    if frame.yielded:
        item = merged([(value, {}) for value in frame.yielded])
        return None if item is None else Pack({EVERY: item})
    exits = frame.exits
    return merged(
        [(None if value is None else carrying(value, end.facts), end.facts) for value, end in exits]
    )


def _shared_names(frame: Frame, call: cst.Call, function: Function) -> dict[str, Value]:
    """Returns the variables that the callee sees: all for an inner function, else those on `self`."""
    if frame.function and function.outer is frame.function:
        return dict(frame.state.names)
    prefix = f"{receiver}." if (receiver := own_receiver(call)) else None
    return {name: value for name, value in frame.state.names.items() if prefix and name.startswith(prefix)}


def _can_enter(frame: Frame, node: cst.Call, function: Function) -> bool:
    if function is frame.function or node in frame.calls or not is_own(function):
        return False
    if frame.trace.calls_left <= 0:
        cut_short(frame.route.parse)
    return frame.trace.calls_left > 0 and frame.trace.reaches(frame.route.through("", node))


def _enter(frame: Frame, node: cst.Call, function: Function, given: Given) -> Value | None:
    """Follows the document into a callee. One that cannot be followed is taken to check what it gets."""
    everything = Pack({position: value for position, (_, _, value) in enumerate(given) if value is not None})
    if function is frame.function and isinstance(parent(node), COMPREHENSIONS) and len(raws(everything)) == 1:
        return raws(everything)[0]  # it rebuilds a container by calling itself, as a key renamer does
    if not _can_enter(frame, node, function):
        frame.trust(everything)
        return None
    frame.trace.calls_left -= 1
    shared = _shared_names(frame, node, function)
    route = frame.route.through(f"passed to `{function.name}` here", node)
    inner = Frame(frame.trace, route, function, State(shared, frame.state.facts), (*frame.calls, node))
    is_spread = any(arg.star for arg in node.args)
    for parameter in function.parameters:
        default = parameter.default
        is_option = default and not is_spread and (is_name(default, "True", "False") or string(default))
        inner.state = inner.state.binding(
            parameter.name.value, Constant(default) if default and is_option else None
        )
    for parameter, source, value in given:
        inner.state = inner.state.binding(parameter.name.value, value)
        if raws(value) and not parameter.star and (annotation := annotation_of(parameter)):
            inner.open_claim(source, value, annotation, PASSED)
    result = run_function(inner, function)
    if not inner.state.is_reached:
        frame.trust(everything)
        return None
    frame.learn(inner.state.facts)
    if own_receiver(node):
        for name in (*shared, *inner.stored):
            frame.state = frame.state.binding(name, inner.state.names.get(name))
        frame.stored |= inner.stored
        return result
    keep_stores(inner)
    return _instance(inner) if function.name == "__init__" else result


def _instance(frame: Frame) -> Pack | None:
    """Returns what a constructor made, if it stored something that is worth following."""
    held = {name.rpartition(".")[2]: frame.state.names.get(name) for name in frame.stored}
    parts: dict[Key, Value] = {
        Computed(name): carrying(raw, frame.state.facts)
        for name, raw in held.items()
        if isinstance(raw, Raw) and frame.is_worth_carrying(raw)
    }
    return Pack(parts, True) if parts else None


def call_function(frame: Frame, node: cst.Call, function: Function, args: list[Operand]) -> Value | None:
    """Returns what a call of one of the project's functions gives."""
    operands = dict(zip(node.args, args, strict=True))
    given: Given = []
    for arg, parameter in passed(node):
        value = operands[arg][1]
        is_type = is_name(arg.value, "str", "int", "float", "bool", "list", "dict")
        if value is None and (literal := arg.value if is_type else constant(operands[arg])):
            value = Constant(literal)
        if isinstance(parameter.node, cst.Param) and parameter.kind not in ("rest", "keywords"):
            given.append((parameter.node, arg.value, value))
        else:
            frame.trust(value)
    for arg, (_, value) in operands.items():
        if arg.star == "**" and isinstance(value, Raw) and (rest := function.node.params.star_kwarg):
            given.append((rest, arg.value, carrying(value, value.being(OBJECT))))
    return _enter(frame, node, function, given)


def apply_callback(
    frame: Frame, node: cst.Call, callback: cst.BaseExpression, item: Value | None
) -> Value | None:
    """Runs a function that a call such as `map` gives each item to."""
    found = function_behind(value_of(callback)) if raws(item) else None
    parameters = found[0].parameters[found[1] :] if found else []
    return _enter(frame, node, found[0], [(parameters[0], callback, item)]) if found and parameters else None


def keep_stores(frame: Frame) -> None:
    """Notes what a finished function has left in attributes and module variables."""
    for name, target in frame.stored.items():
        if (value := frame.state.names.get(name)) is not None and raws(value):
            route = frame.route.through("stored here", target)
            frame.trace.stores.append(
                Store(target, carrying(value, frame.state.facts), route, frame.function)
            )


def call_sharing(frame: Frame, node: cst.Call, args: list[Operand]) -> Value | None:
    """Runs a call that may reach the document only through `self`, or as an inner function."""
    if type(node.func) is cst.Name:
        inner = _inner_functions(frame.function) if frame.function else []
        function = next((function for function in inner if function.name == node.func.value), None)
        return call_function(frame, node, function, args) if function else None
    held = {
        name.partition(".")[2] for name, value in frame.state.names.items() if "." in name and raws(value)
    }
    method = callee_of(node) if held and own_receiver(node) else None
    if (
        method
        and is_own(method)
        and not held.isdisjoint(map(last_name, find(method.node.body, cst.Attribute)))
    ):
        return call_function(frame, node, method, args)
    return None
