"""Runs a function: one that the document comes into, or one that it is passed to."""

import libcst as cst

from hostlint.analysis.state import claims, expressions, statements
from hostlint.analysis.state.conditions import Operand, constant
from hostlint.analysis.state.definitions import has_body, own_receiver, words_in
from hostlint.analysis.state.facts import EVERY, Computed, Key
from hostlint.analysis.state.frames import Frame, Store
from hostlint.analysis.state.values import (
    FALSE,
    UNREACHED,
    Constant,
    Pack,
    Raw,
    State,
    Value,
    carrying,
    joined,
    merged,
    raws,
)
from hostlint.semantic import (
    Function,
    annotation_of,
    callee_of,
    function_behind,
    memoised,
    passed,
    references,
    typing_name,
    value_of,
)
from hostlint.source.syntax import brief, call_of, is_name, last_name
from hostlint.source.syntax import statements as statements_of
from hostlint.source.tree import find

Given = list[tuple[cst.Param, cst.CSTNode, Value | None]]
"""Parameters, each with its argument and that argument's value."""
_DEEPEST = 5
_EXIT_WORDS = {"exit", "abort", "die", "fail", "fatal", "raise", "throw", "bail", "quit", "panic", "skip"}


@memoised(False)
def never_returns(statement: cst.CSTNode) -> bool:
    """Whether a statement raises, or calls something that always raises or ends the program."""
    call = statement.value if type(statement) is cst.Expr else None
    if type(call) is not cst.Call:
        return type(statement) is cst.Raise
    name = last_name(call.func)
    if name != "raise_for_status" and not words_in(name).isdisjoint(_EXIT_WORDS):
        return True
    if name == "error" and "parser" in brief(call.func):
        return True
    is_near = type(call.func) is cst.Name or own_receiver(call)
    function = callee_of(call) if is_near else None
    if (
        function is None
        or not function.module.is_own
        or not isinstance(node := function.node, cst.FunctionDef)
    ):
        return False
    if node.returns and typing_name(node.returns.annotation) in ("NoReturn", "Never"):
        return True
    last = statements_of(node.body)[-1]
    return not find(node.body, cst.Return) and "NotImplemented" not in brief(last) and never_returns(last)


def claim_result(frame: Frame, node: cst.CSTNode, value: Value | None) -> None:
    claims.escape(frame, value)
    returns = getattr(frame.function.node, "returns", None) if frame.function else None
    if returns and (claim := claims.open_claim(frame, node, value, returns.annotation, claims.RETURNED)):
        claim.has_escaped = True
        claim.close()


def leave(frame: Frame, node: cst.CSTNode, value: Value | None) -> None:
    if frame.state.is_reached:
        claims.review(frame)
        claim_result(frame, node, value)
        frame.exits.append((value, frame.state))
    frame.state = UNREACHED


def _run_closures(frame: Frame) -> None:
    """An inner function that is only handed out runs later, with the variables as they were left."""
    names = {name: value for name, value in frame.state.names.items() if raws(value)}
    for function in frame.inner.values() if names else ():
        if not any(map(call_of, references(function))):
            own = {one.name.value for one in function.parameters}
            seen = {name: value for name, value in names.items() if name not in own}
            run_function(Frame(frame.trace, frame.route, function, State(seen, frame.state.facts)), function)


def run_function(frame: Frame, function: Function) -> Value | None:
    """Returns the result. The frame is left in the state that holds however the function returned."""
    body = function.node.body
    if isinstance(body, cst.BaseExpression):
        leave(frame, body, expressions.evaluate(frame, body))
    else:
        statements.run(frame, body)
        leave(frame, body, FALSE)
    claims.close_all(frame)
    frame.state = joined([state for _, state in frame.exits])
    _run_closures(frame)
    if frame.yielded:
        item = merged([(one, {}) for one in frame.yielded])
        return None if item is None else Pack({EVERY: item})
    results = [
        (None if value is None else carrying(value, state.facts), state.facts) for value, state in frame.exits
    ]
    return merged(results)


def _shared_names(frame: Frame, call: cst.Call, function: Function) -> dict[str, Value]:
    """The caller's variables that the callee sees: all for an inner function, else attributes of `self`."""
    if function.outer is frame.function and frame.function:
        return dict(frame.state.names)
    prefix = f"{receiver}." if (receiver := own_receiver(call)) else None
    return {name: value for name, value in frame.state.names.items() if prefix and name.startswith(prefix)}


def _enter(frame: Frame, node: cst.Call, function: Function, given: Given) -> Value | None:
    """Follows the document into a callee. One that cannot be followed is taken to check what it gets."""
    everything = Pack({position: value for position, (_, _, value) in enumerate(given) if value is not None})
    is_recursive = function is frame.function or node in frame.calls
    if is_recursive or len(frame.calls) >= _DEEPEST or frame.trace.calls_left <= 0 or not has_body(function):
        frame.trust(everything)
        return None
    frame.trace.calls_left -= 1
    shared = _shared_names(frame, node, function)
    route = frame.route.through(f"passed to `{function.name}` here", node)
    inner = Frame(frame.trace, route, function, State(shared, frame.state.facts), (*frame.calls, node))
    for one in function.parameters:
        flag = Constant(one.default) if one.default and is_name(one.default, "True", "False") else None
        inner.state = inner.state.binding(one.name.value, flag)
    for parameter, source, value in given:
        inner.state = inner.state.binding(parameter.name.value, value)
        if raws(value) and (annotation := annotation_of(parameter)):
            claims.open_claim(inner, source, value, annotation, claims.PASSED)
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
    """What a constructor made, if it stored something that is worth following."""
    held = {name.rpartition(".")[2]: frame.state.names.get(name) for name in frame.stored}
    parts: dict[Key, Value] = {
        Computed(name): carrying(raw, frame.state.facts)
        for name, raw in held.items()
        if isinstance(raw, Raw) and frame.is_worth_carrying(raw)
    }
    return Pack(parts, True) if parts else None


def call(frame: Frame, node: cst.Call, function: Function, args: list[Operand]) -> Value | None:
    operands = dict(zip(node.args, args, strict=True))
    given: Given = []
    for arg, parameter in passed(node):
        value = operands[arg][1]
        if value is None and (literal := constant(operands[arg]) or _type_name(arg.value)):
            value = Constant(literal)
        if isinstance(parameter.node, cst.Param) and parameter.kind not in ("rest", "keywords"):
            given.append((parameter.node, arg.value, value))
        else:
            frame.trust(value)
    return _enter(frame, node, function, given)


def apply(frame: Frame, node: cst.Call, callback: cst.BaseExpression, item: Value | None) -> Value | None:
    """Runs a function that a call such as `map` gives each item to."""
    found = function_behind(value_of(callback)) if raws(item) else None
    parameters = found[0].parameters[found[1] :] if found else []
    return _enter(frame, node, found[0], [(parameters[0], callback, item)]) if found and parameters else None


def _type_name(node: cst.BaseExpression) -> cst.BaseExpression | None:
    return node if is_name(node, "str", "int", "float", "bool", "list", "dict") else None


def keep_stores(frame: Frame) -> None:
    """Notes what a finished function has left in attributes and module variables."""
    for name, target in frame.stored.items():
        if (value := frame.state.names.get(name)) is not None and raws(value):
            route = frame.route.through("stored here", target)
            frame.trace.stores.append(
                Store(target, carrying(value, frame.state.facts), route, frame.function)
            )


def call_sharing(frame: Frame, node: cst.Call, args: list[Operand]) -> Value | None:
    """A call that is given nothing, but may reach the document through `self` or as an inner function."""
    attributes = [
        name.partition(".")[2] for name, value in frame.state.names.items() if "." in name and raws(value)
    ]
    if type(node.func) is cst.Name:
        function = frame.inner.get(node.func.value)
    else:
        method = callee_of(node) if attributes and own_receiver(node) else None
        function = method if method and any(name in method.masked for name in attributes) else None
    return call(frame, node, function, args) if function else None
