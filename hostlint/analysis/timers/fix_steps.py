"""What the steps of repeating work do, as far as a fix must know: pause, release, log, read and assign."""

import libcst as cst

from hostlint.semantic import (
    Function,
    bindings_of,
    callee_of,
    function_behind,
    is_variable,
    module_of,
    names_of,
    project,
    value_of,
)
from hostlint.source.syntax import (
    argument,
    assigned,
    dotted,
    is_target,
    last_name,
    receiving_call,
    statements,
)
from hostlint.source.tree import descendants, enclosing, executed, find, parent


def called_in(statement: cst.CSTNode) -> cst.Call | None:
    """Returns the call that is all of a statement, awaited or not."""
    value = statement.value if isinstance(statement, cst.Expr) else None
    if isinstance(value, cst.Await):
        return value.expression if isinstance(value.expression, cst.Call) else None
    if isinstance(value, cst.Yield):
        return value.value if isinstance(value.value, cst.Call) else None
    return value if isinstance(value, cst.Call) else None


def receiver_of(call: cst.Call) -> str | None:
    """Returns `self.lock` for `self.lock.release()`."""
    return dotted(call.func.value) if isinstance(call.func, cst.Attribute) else None


def is_listed(call: cst.Call, key: str) -> bool:
    """Returns whether a list of the catalogue has the call, by its full name or its last one."""
    full_names = names_of(call.func)
    last_names = [name.rpartition(".")[2] for name in full_names]
    return project().catalogue[key].has_any([last_name(call.func), *full_names, *last_names])


def is_logging(call: cst.Call) -> bool:
    return is_listed(call, "logging-calls")


def only_logs(block: cst.CSTNode) -> bool:
    """Returns whether each statement of a block logs, pauses, or leaves without a result."""
    for statement in statements(block):
        call = called_in(statement)
        if call is not None and (is_logging(call) or is_pause(call)):
            continue
        is_plain_return = isinstance(statement, cst.Return) and statement.value is None
        is_plain_raise = isinstance(statement, cst.Raise) and statement.exc is None
        if not (is_plain_return or is_plain_raise or isinstance(statement, cst.Pass | cst.Break)):
            return False
    return True


def is_pause(call: cst.Call) -> bool:
    """Returns whether a call only waits: a sleep, a wait with a time-out, or a helper that does just that."""
    callee = callee_of(call)
    if callee is not None and callee.module.is_own:
        steps = [called_in(step) for step in statements(callee.node.body) if not _is_docstring(step)]
        if steps and all(step is not None and is_listed(step, "sleeps") for step in steps):
            return True
    if not call.args or not is_listed(call, "sleeps"):
        return False
    # `wait_for(work(), 5)` is work, and `wait_for(stop.wait(), 5)` a pause.
    awaited = argument(call, 0)
    return last_name(call.func) != "wait_for" or (
        isinstance(awaited, cst.Call) and is_listed(awaited, "sleeps")
    )


def _is_docstring(statement: cst.CSTNode) -> bool:
    return isinstance(statement, cst.Expr) and isinstance(statement.value, cst.SimpleString)


def only_releases(call: cst.Call) -> bool:
    """Returns whether a call gives something back, and does nothing that needs the work to have succeeded."""
    callee = callee_of(call)
    if callee is None or not callee.module.is_own:
        return is_listed(call, "releases")
    steps = [called_in(step) for step in statements(callee.node.body) if not _is_docstring(step)]
    return bool(steps) and all(step is not None and is_listed(step, "releases") for step in steps)


def takes_from_queue(call: cst.Call) -> bool:
    """Returns whether a call waits for a queue's next item, as `get()` and `iter(queue.get, None)` do."""
    if last_name(call.func) == "iter":
        return len(call.args) == 2 and last_name(call.args[0].value) == "get"
    waits = all(last_name(arg.keyword) == "timeout" or last_name(arg.value) == "True" for arg in call.args)
    return isinstance(call.func, cst.Attribute) and last_name(call.func) == "get" and waits


def assigned_in(node: cst.CSTNode) -> list[cst.BaseExpression]:
    """Returns the variables, attributes and items that code assigns or deletes."""
    kinds = (cst.Name, cst.Attribute, cst.Subscript)
    return [target for target in executed(node) if isinstance(target, kinds) and is_target(target)]


def place_of(target: cst.CSTNode) -> str:
    """Returns the dotted name of what an assignment changes: `self.seen` for `self.seen[key]`."""
    while isinstance(target, cst.Subscript):
        target = target.value
    return dotted(target) or ""


def places_in(node: cst.CSTNode) -> set[str]:
    """Returns the dotted names of all variables and attributes that code mentions."""
    mentions = (
        inner
        for inner in descendants(node)
        if isinstance(inner, cst.Attribute) or (isinstance(inner, cst.Name) and is_variable(inner))
    )
    return {name for name in map(dotted, mentions) if name}


def helpers_run_by(nodes: list[cst.CSTNode]) -> list[Function]:
    """Returns the functions of the same module that code calls or passes on, directly or through others."""
    found: list[Function] = []
    pending = list(nodes)
    while pending:
        for call in find(pending.pop(), cst.Call):
            for expression in (call.func, *(arg.value for arg in call.args)):
                behind = function_behind(value_of(expression)) if dotted(expression) else None
                if behind and behind[0].module is module_of(call) and behind[0] not in found:
                    found.append(behind[0])
                    pending.append(behind[0].node.body)
    return found


def is_in_finally(node: cst.CSTNode) -> bool:
    return enclosing(node, cst.Finally) is not None


def is_steady(delay: cst.CSTNode, changed: set[str]) -> bool:
    """Returns whether an expression has the same worth after a failed round as after a good one.

    `changed` has the last names of what the skipped work assigns. A deadline that it moves on would stay
    in the past, and so might one that a function works out.
    """
    for node in executed(delay):
        if isinstance(node, cst.Call) and not is_listed(node, "steady-calls") and not is_pause(node):
            outer = receiving_call(node)
            if outer is None or not (is_pause(outer) and is_listed(node, "sleeps")):
                return False
        if isinstance(node, cst.Name) and node.value in changed and not isinstance(parent(node), cst.Param):
            return False
        if isinstance(node, cst.Name) and is_variable(node) and not _has_steady_value(node, changed):
            return False
    return True


def _has_steady_value(variable: cst.Name, changed: set[str]) -> bool:
    """Looks at the values that a variable is given inside a loop."""
    for binding in bindings_of(variable):
        if isinstance(binding, cst.Name) and enclosing(binding, (cst.While, cst.For)):
            value = assigned(binding)
            if value is None or not is_steady(value, changed | {variable.value}):
                return False
    return True
