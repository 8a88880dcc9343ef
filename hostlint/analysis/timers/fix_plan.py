"""Splits a round of work into the steps that a failure skips, and those that must run all the same."""

from collections.abc import Sequence

import libcst as cst

from hostlint.analysis.timers.fix_steps import (
    assigned_in,
    called_in,
    helpers_run_by,
    is_in_finally,
    is_listed,
    is_logging,
    is_pause,
    is_steady,
    only_releases,
    place_of,
    places_in,
    receiver_of,
    takes_from_queue,
)
from hostlint.semantic import Module, bindings_of, home_of, is_variable, names_of, self_class, value_of
from hostlint.source.syntax import (
    LOOPS,
    argument,
    assigned,
    conditions,
    earlier_statements,
    is_name,
    is_target,
    statement_of,
    statements,
)
from hostlint.source.tree import ancestors, contains, enclosing, executed, find, parent, precedes


def steps_on(lines: Sequence[cst.CSTNode]) -> list[cst.CSTNode]:
    """Returns the statements on some lines, with `a; b` opened up."""
    return [
        step
        for line in lines
        for step in (line.body if isinstance(line, cst.SimpleStatementLine) else [line])
    ]


class Plan:
    """The lines of a block, in three parts.

    `guarded` goes in a `try`: from the first line that can fail, up to those that need not be skipped.
    `tail` runs after a failure too. It holds only pauses, releases, tests for a stop, and the `kept` nodes,
    such as the call that arms the next run. `header` is the test of a loop.
    """

    def __init__(
        self,
        lines: Sequence[cst.CSTNode],
        failing: Sequence[cst.CSTNode],
        kept: Sequence[cst.CSTNode] = (),
        header: cst.CSTNode | None = None,
    ) -> None:
        self._failing = failing
        self._kept = kept
        self._header = [] if header is None else [header]
        risky = [index for index, line in enumerate(lines) if any(contains(line, node) for node in failing)]
        first, end = risky[0], risky[-1] + 1
        while not self._can_be_tail(lines[first:end], lines[end:]):
            end += 1
        self.head, self.guarded, self.tail = list(lines[:first]), list(lines[first:end]), list(lines[end:])
        self._helpers = helpers_run_by(self.guarded)

    def _can_be_tail(self, guarded: Sequence[cst.CSTNode], tail: Sequence[cst.CSTNode]) -> bool:
        results = _results_of(guarded)
        return all(self._always_runs(step, tail) and not places_in(step) & results for step in steps_on(tail))

    def _always_runs(self, step: cst.CSTNode, tail: Sequence[cst.CSTNode]) -> bool:
        if isinstance(step, cst.If):
            inner_steps = (inner for inner in _without_logging(_branches(step)) if not _is_plain_exit(inner))
            return _is_plain_test(step.test) and all(self._always_runs(inner, tail) for inner in inner_steps)
        if isinstance(step, cst.Try | cst.With):
            return _is_interruptible_pause(step)
        if isinstance(step, cst.BaseCompoundStatement):
            return False
        if any(contains(step, node) for node in self._kept) or self._sets_up_kept(step):
            return True
        if call := called_in(step):
            return is_pause(call) or only_releases(call)
        return isinstance(step, cst.Assign) and _works_out_delay(step, tail)

    def _sets_up_kept(self, step: cst.CSTNode) -> bool:
        """`timer.daemon = True` and `timer.start()`, after `timer = Timer(...)`."""
        earlier = (statement_of(node) for node in self._kept if precedes(node, step))
        timers = {place_of(target) for statement in earlier for target in assigned_in(statement)}
        return isinstance(step, cst.Expr | cst.Assign) and bool(timers & places_in(step))

    def _can_be_skipped(self, node: cst.CSTNode) -> bool:
        is_guarded = any(contains(line, node) for line in self.guarded)
        return is_guarded and bool(self._failures_before(node))

    def _failures_before(self, node: cst.CSTNode) -> list[cst.CSTNode]:
        """The failures that keep a node from running. Those under its own `finally` do not."""
        final = enclosing(node, cst.Finally)
        own_try = final and parent(final)
        earlier = (failure for failure in self._failing if precedes(failure, node))
        return [failure for failure in earlier if not (own_try and contains(own_try, failure))]

    def _guarded_calls(self) -> list[cst.Call]:
        return [call for line in self.guarded for call in find(line, cst.Call)]

    def leaves_something_held(self) -> bool:
        """Returns whether a failure could skip a release, or lead to one for what was never acquired."""
        if any(_is_release(call) and self._can_be_skipped(call) for call in self._guarded_calls()):
            return True
        in_helpers = (call for helper in self._helpers for call in find(helper.node.body, cst.Call))
        if any(is_listed(call, "releases") and not is_in_finally(call) for call in in_helpers):
            return True
        acquired = {receiver_of(call) for call in self._guarded_calls() if is_listed(call, "acquires")}
        if acquired & _released_on(self.tail):
            return True
        # What is acquired here and released elsewhere, as by a task that failed to start, would stay held.
        calls = filter(None, map(called_in, steps_on(self.head)))
        held = {receiver_of(call) for call in calls if is_listed(call, "acquires")}
        return (
            bool(held - _released_on([*self.head, *self.guarded, *self.tail]))
            or self._skips_second_of_a_pair()
        )

    def _skips_second_of_a_pair(self) -> bool:
        """`pool.borrow()` and `pool.give()`, or `busy = True` and `busy = False`, around a failure."""
        nodes = [node for line in (*self._header, *self.head, *self.guarded) for node in executed(line)]
        touches = [(node, place) for node in nodes if (place := _touched_by(node))]
        for second, place in touches:
            if second in self._failing or not self._can_be_skipped(second):
                continue
            for first, first_place in touches:
                is_pair = first_place == place and isinstance(first, cst.Call) == isinstance(second, cst.Call)
                between = [node for node in self._failures_before(second) if precedes(first, node)]
                if is_pair and between and not _uses_result_of(between, statement_of(second)):
                    return True
        return False

    def stalls(self) -> bool:
        """Returns whether a lasting failure would keep the work from moving on, or from ever stopping."""
        results = _results_of(self.guarded)
        nodes = [node for line in self.guarded for node in executed(line)]
        for node in nodes:
            if isinstance(node, cst.Return) or (
                isinstance(node, cst.Break) and not self._leaves_inner_loop(node)
            ):
                tests = [test for test, _ in conditions(node) if self._can_be_skipped(test)]
                if tests and not any(places_in(test) & results or self._has_failure(test) for test in tests):
                    return True
        deciding = self._deciding_places()
        for target in (target for line in self.guarded for target in assigned_in(line)):
            statement = statement_of(target)
            value = getattr(statement, "value", None)
            if value is None or place_of(target) not in deciding or not self._can_be_skipped(target):
                continue
            if not self._has_failure(value) and not places_in(value) & (results - {place_of(target)}):
                return True
        return False

    def _has_failure(self, node: cst.CSTNode) -> bool:
        return any(contains(node, failure) for failure in self._failing)

    def _leaves_inner_loop(self, leave: cst.Break) -> bool:
        loop = enclosing(leave, LOOPS)
        return loop is not None and any(contains(line, loop) for line in self.guarded)

    def _deciding_places(self) -> set[str]:
        """What a round reads before it gets past its failures, and what the tail reads."""
        readers = [*self._header, *self.head, *self.tail, *map(statement_of, self._failing)]
        readers += [test for failure in self._failing for test, _ in conditions(failure)]
        for line in self.guarded:
            readers += [
                step
                for step in executed(line)
                if isinstance(step, cst.BaseSmallStatement) and not self._can_be_skipped(step)
            ]
        return {place for reader in readers for place in places_in(reader)}

    def is_paced(self) -> bool:
        """Returns whether a round that fails is sure to wait."""
        steps = steps_on([*self.head, *self.guarded, *self.tail])
        # Beside a pause, `get()` may well be that of something other than a queue.
        has_pause = any(is_pause(call) for step in (*self._header, *steps) for call in find(step, cst.Call))
        for part in (*self._header, *steps):
            for call in _certain_calls(part):
                is_reached = not self._can_be_skipped(call) and not self._has_failure(call)
                if is_reached and (self._really_waits(call) if has_pause else takes_from_queue(call)):
                    return True
        return False

    def spare_pause(self) -> cst.Expr | None:
        """Returns a statement of the round that a handler can repeat in order to wait."""
        results = _results_of(self.guarded)
        for line in reversed([*self.head, *self.guarded, *self.tail]):
            for statement in reversed(find(line, cst.Expr)):
                call = called_in(statement)
                variables = (name for name in find(statement, cst.Name) if is_variable(name))
                is_bound = not any(self._is_set_in_the_round(name) for name in variables)
                if call and is_bound and self._really_waits(call) and not places_in(call) & results:
                    return statement
        return None

    def _is_set_in_the_round(self, variable: cst.Name) -> bool:
        lines = (*self.head, *self.guarded, *self.tail)
        return any(place_of(target) == variable.value for line in lines for target in assigned_in(line))

    def is_steady(self, call: cst.Call) -> bool:
        """Returns whether the first argument of a call, its delay, does not depend on the skipped work."""
        bodies = [*self.guarded, *(helper.node.body for helper in self._helpers)]
        targets = [target for body in bodies for target in assigned_in(body)]
        changed = {
            place_of(target).rpartition(".")[2]
            for target in targets
            if not _is_own_local(target, self.guarded)
        }
        delays = call.args if is_pause(call) else call.args[:1]
        return all(is_steady(arg.value, changed) for arg in delays)

    def _really_waits(self, call: cst.Call) -> bool:
        if not is_pause(call) or getattr(argument(call, 0), "value", None) == "0" or not self.is_steady(call):
            return False
        # A wait for an event ends at once while that is set, unless the work then stops or clears it.
        waits = [
            inner for inner in find(call, cst.Call) if is_name(getattr(inner.func, "attr", None), "wait")
        ]
        return all(self._ends_or_clears(wait) for wait in waits)

    def _ends_or_clears(self, wait: cst.Call) -> bool:
        statement = enclosing(wait, cst.Try)
        if (
            statement
            and _is_interruptible_pause(statement)
            and any(isinstance(node, cst.Break | cst.Return) for node in executed(statement))
        ):
            return True
        event = receiver_of(wait)
        lines = [*self.head, *self.tail]
        tests = [*self._header, *(branch.test for line in lines for branch in find(line, cst.If))]
        clears = (
            call
            for line in lines
            for call in find(line, cst.Call)
            if is_name(getattr(call.func, "attr", None), "clear")
        )
        return any(event in places_in(test) for test in tests) or event in map(receiver_of, clears)


def _is_release(call: cst.Call) -> bool:
    return is_listed(call, "releases") or is_listed(call, "closes")


def _released_on(lines: Sequence[cst.CSTNode]) -> set[str | None]:
    return {receiver_of(call) for line in lines for call in find(line, cst.Call) if _is_release(call)}


def _is_own_local(target: cst.BaseExpression, guarded: Sequence[cst.CSTNode]) -> bool:
    """Whether it is a variable that lives only in a helper."""
    if not isinstance(target, cst.Name) or any(contains(line, target) for line in guarded):
        return False
    return not isinstance(home_of(target), Module)


def _results_of(guarded: Sequence[cst.CSTNode]) -> set[str]:
    """What the lines assign, and so leave unbound or stale after a failure. A flag has a value either way."""
    targets = [target for line in guarded for target in assigned_in(line)]
    results = {place_of(target) for target in targets if not _is_flag(target, guarded[0])}
    for line in guarded:
        results.update(
            node.name.value for node in executed(line) if isinstance(node, cst.FunctionDef | cst.ClassDef)
        )
    return results


def _is_flag(target: cst.BaseExpression, start: cst.CSTNode) -> bool:
    if not is_name(assigned(target), "True", "False"):
        return False
    if not isinstance(target, cst.Name):
        return True
    earlier = (
        place_of(name)
        for statement in earlier_statements(start)
        if isinstance(statement, cst.BaseSmallStatement)
        for name in assigned_in(statement)
    )
    return target.value in earlier


def _uses_result_of(failures: Sequence[cst.CSTNode], statement: cst.CSTNode) -> bool:
    results = {place_of(target) for failure in failures for target in assigned_in(statement_of(failure))}
    own_targets = {place_of(target) for target in assigned_in(statement)}
    return bool(places_in(statement) & (results - own_targets))


def _touched_by(node: cst.CSTNode) -> str | None:
    """The object whose method a call runs, or what is set to a constant, which a later step might undo."""
    if isinstance(node, cst.Call) and isinstance(node.func, cst.Attribute):
        receiver = node.func.value
        is_namespace = self_class(receiver) or isinstance(value_of(receiver), Module)
        return (
            None if is_namespace or is_logging(node) or is_listed(node, "steady-calls") else receiver_of(node)
        )
    if isinstance(node, cst.Name | cst.Attribute) and is_target(node):
        return place_of(node)
    return None


def _branches(statement: cst.If) -> list[cst.CSTNode]:
    orelse = statement.orelse
    rest = statements(orelse.body) if isinstance(orelse, cst.Else) else [orelse] if orelse else []
    return [*statements(statement.body), *rest]


def _without_logging(steps: list[cst.CSTNode]) -> list[cst.CSTNode]:
    """Drops the logging that only comments on an exit or a pause. Alone, it may announce a success."""
    others = [step for step in steps if not ((call := called_in(step)) and is_logging(call))]
    return others or steps


def _is_plain_test(test: cst.CSTNode) -> bool:
    """Whether it only reads state, or waits."""
    return all(is_pause(call) or is_listed(call, "steady-calls") for call in find(test, cst.Call))


def _is_plain_exit(step: cst.CSTNode) -> bool:
    return isinstance(step, cst.Break | cst.Return) and _is_plain_test(step)


def _is_interruptible_pause(step: cst.Try | cst.With) -> bool:
    """`try: await wait_for(stop.wait(), 5)`, with handlers that do nothing or leave."""
    calls = find(step.body, cst.Call)
    is_wait = all(is_listed(call, "sleeps") or is_listed(call, "steady-calls") for call in calls)
    others = [call for call in find(step, cst.Call) if call not in calls and not is_logging(call)]
    is_suppressed = all(names_of(call.func) == ["contextlib.suppress"] for call in others)
    return any(map(is_pause, calls)) and is_wait and is_suppressed and not assigned_in(step)


def _works_out_delay(step: cst.Assign, tail: Sequence[cst.CSTNode]) -> bool:
    """`elapsed = time() - start`: a variable that is set only here, for the lines that follow."""
    target = step.targets[0].target
    if len(step.targets) > 1 or not isinstance(target, cst.Name) or len(bindings_of(target)) > 1:
        return False
    is_read = any(target.value in places_in(later) for later in steps_on(tail) if precedes(step, later))
    return is_read and _is_plain_test(step.value)


def _certain_calls(part: cst.CSTNode) -> list[cst.Call]:
    """The calls that a statement makes whichever branch it takes, if nothing fails first."""

    def is_certain(call: cst.Call) -> bool:
        for above, child in ancestors(call):
            if child is part:
                break
            is_optional_operand = isinstance(above, cst.BooleanOperation) and child is above.right
            is_branch = isinstance(above, cst.If | cst.IfExp) and child is not above.test
            if (
                is_optional_operand
                or is_branch
                or isinstance(above, (*LOOPS, cst.ExceptHandler, cst.Else, cst.Match))
            ):
                return False
        return True

    if (
        isinstance(parent(part), cst.While)
        and isinstance(part, cst.BooleanOperation)
        and isinstance(part.operator, cst.And)
    ):
        return find(part, cst.Call)  # the loop goes on only if all of them ran
    return [call for call in find(part, cst.Call) if is_certain(call)]
