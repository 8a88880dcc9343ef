"""Which errors end a loop, and whether that does harm."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.timers.confidence import Doubt, is_default
from hostlint.analysis.timers.guards import acts, expected_errors, guard_of, is_broad
from hostlint.analysis.timers.loops import (
    Loop,
    is_paced,
    is_repeating,
    plainly_ends,
    purpose_of,
    scheduler_calls,
)
from hostlint.analysis.timers.raising import Risk, rank, risks_at, risks_of_calling
from hostlint.analysis.timers.restarts import is_traced, lifetime_doubts
from hostlint.analysis.timers.runners import Runner, runner_of
from hostlint.analysis.timers.slips import slips_in
from hostlint.flow import (
    ANY_ERROR,
    Catcher,
    ErrorClass,
    Verdict,
    after_catch,
    calls_in,
    catchers,
    catches,
    handler_around,
    is_expected,
    is_sleep,
    is_spelt,
    registration,
    waits_for_input,
)
from hostlint.resolve.references import mentions_anywhere
from hostlint.semantic import (
    External,
    Instance,
    enclosing_function,
    find_method,
    memoised,
    module_of,
    project,
    value_of,
)
from hostlint.source.syntax import LOOPS, TRIES, call_of
from hostlint.source.tree import ancestors, contains, enclosing, find


class Ending(NamedTuple):
    """An error after which repeating work does not go on."""

    risk: Risk
    guard: Catcher | None = None
    """A handler that catches it, but does not keep the work going."""
    doubts: frozenset[Doubt] = frozenset()
    is_final: bool = False
    """Whether all that starts the work was found, and none of it starts the work again."""

    @property
    def is_strict(self) -> bool:
        return not is_default(self.risk.kind, self.risk.depth, self.doubts)


def most_harmful(endings: Iterable[Ending]) -> Ending | None:
    """Returns the ending that is best to report."""
    return min(endings, key=lambda ending: (ending.is_strict, rank(ending.risk)), default=None)


def risks_in(block: cst.CSTNode) -> Iterator[Risk]:
    """Yields the risks that arrive in a block. A `raise` in a handler there ends the work on purpose."""
    for call in calls_in(block):
        yield from risks_at(call)
    for node in find(block, cst.Raise):
        yield from () if handler_around(node) else risks_at(node)
    yield from slips_in(block)


@memoised()
def loop_runner(loop: Loop) -> Runner | None:
    """Returns what runs a repeating loop where nobody sees its errors."""
    function = enclosing_function(loop)
    if function is None or (function.is_generator and not function.decorators) or plainly_ends(loop):
        return None
    runner = runner_of(function) if is_paced(loop) else runner_of(function, 0)
    if runner is None or (runner.is_guess and not is_paced(loop)) or purpose_of(loop) == "ends":
        return None
    is_inner = any(isinstance(above, LOOPS) and is_repeating(above) for above, _ in ancestors(loop))
    return None if is_inner else runner


@memoised()
def loop_ending(loop: Loop) -> Ending | None:
    """Returns the error that ends a loop which runs in the background, or which runs scheduled jobs."""
    if not _unguarded_steps(loop) and not any(slips_in(loop.body)):
        return None
    runner = loop_runner(loop)
    if runner is None and not (scheduler_calls(loop) and is_repeating(loop)):
        return None
    found = most_harmful(loop_endings(loop))
    if found is None or runner is None or (found.is_strict and not module_of(loop).wants_strict):
        return found
    doubts = found.doubts.union(lifetime_doubts(runner), _callers_doubts(runner, found.risk))
    return found._replace(doubts=doubts, is_final=not doubts and is_traced(runner))


def _unguarded_steps(loop: Loop) -> list[cst.Call | cst.Raise]:
    """Returns the calls and `raise` statements of a loop, less those under a guard that lets it go on."""
    steps: list[cst.Call | cst.Raise] = [
        node for node in find(loop.body, cst.Raise) if not handler_around(node)
    ]
    steps += calls_in(loop.body)
    return [step for step in steps if (guard := guard_of(step)) is None or _gives_up(guard, loop)]


def loop_endings(loop: Loop) -> Iterator[Ending]:
    """Yields each error in a loop's body after which it does not go round again."""
    schedulers = scheduler_calls(loop)
    risks = [
        risk
        for step in _unguarded_steps(loop)
        for risk in (_job_risks(step) if step in schedulers and type(step) is cst.Call else risks_at(step))
    ]
    for risk in (*risks, *slips_in(loop.body)):
        guard = guard_of(risk.node, risk.error)
        if (
            risk.kind != "remote"
            and (guard is None or _gives_up(guard, loop))
            and not _is_in_delay(risk, loop)
        ):
            if purpose_of(loop) == "repeats":
                yield Ending(risk, guard, frozenset(_doubts(risk, loop)))
            elif (
                expected_errors([risk.node])
                and not _in_retry(risk).is_strict
                and risk.kind not in ("file", "process")
            ):
                yield Ending(_in_retry(risk), guard, frozenset(_doubts(risk, loop)))


def _in_retry(risk: Risk) -> Risk:
    """Returns a risk as a loop that is there to outlast failures meets it.

    A handler for one library's errors is not enough there for a call into another.
    """
    callee = value_of(risk.origin.func) if type(risk.origin) is cst.Call else None
    if risk.kind != "expected" or not isinstance(callee, External):
        return risk
    packages = {name.partition(".")[0] for caught in expected_errors(risk.path) for name in caught.aliases}
    return risk if {"OSError", callee.name.partition(".")[0]} & packages else risk._replace(kind="io-like")


def _is_in_delay(risk: Risk, loop: Loop) -> bool:
    """Returns whether a slight risk is in working out how long to sleep."""
    call = enclosing(risk.node, cst.Call)
    while call and not is_sleep(call):
        call = enclosing(call, cst.Call)
    return call is not None and risk.error is ANY_ERROR and risk.kind not in ("io-like", "awaited")


@memoised(False)
def _gives_up(guard: Catcher, loop: Loop) -> bool:
    """Returns whether a loop is over after a guard, and nothing shows that this is meant."""
    if not is_broad(guard) or acts(guard):
        return False
    onward = [point for point in after_catch(guard) if not isinstance(point, str)]
    if any(isinstance(point, LOOPS) and contains(point, loop) for point in onward):
        return False
    return not any(
        isinstance(point, cst.BaseSmallStatement) and acts(point)
        for point in onward
        if not enclosing(point, cst.Finally)
    )


def _winds_up(node: cst.CSTNode, error: ErrorClass) -> bool:
    """Returns whether a `finally` around a node, or a handler that passes an error on, acts on it."""
    finals = (
        above.finalbody
        for above, child in ancestors(node)
        if isinstance(above, TRIES) and child is not above.finalbody
    )
    return any(final and acts(final) for final in finals) or _is_acted_on(node, error)


def _is_acted_on(node: cst.CSTNode, error: ErrorClass) -> bool:
    return any(catches(catcher, error) is Verdict.YES and acts(catcher) for catcher in catchers(node))


def _doubts(risk: Risk, loop: Loop) -> Iterator[Doubt]:
    if _winds_up(loop, risk.error) or _is_acted_on(risk.node, risk.error):
        yield "winds up"
    if type(risk.node) is cst.Raise:
        yield "on purpose"
    if _is_on_link(risk) and _serves_link(loop):
        yield "link is gone"


def _is_on_link(risk: Risk) -> bool:
    """Returns whether an error is that of an open connection or stream."""
    if risk.error.derives_from("ConnectionError"):
        return True
    return (
        risk.kind != "parsing" and type(risk.origin) is cst.Call and is_spelt(risk.origin.func, "link-calls")
    )


def _serves_link(loop: Loop) -> bool:
    """Returns whether a loop reads from one connection or stream, or feeds one from a queue."""
    if any(is_spelt(call.func, "connecting-calls") for call in calls_in(loop.body)):
        return False
    reads = [call for call in calls_in(loop) if waits_for_input(call) and call.args]
    return isinstance(loop, cst.For) or bool(reads) or not any(map(is_sleep, calls_in(loop)))


def _callers_doubts(runner: Runner, risk: Risk) -> Iterator[Doubt]:
    """Yields what the functions between the runner and the loop do about an error."""
    for call in runner.calls:
        guard = guard_of(call, risk.error)
        is_expected_there = guard is not None and not is_broad(guard)
        if (
            is_expected_there
            or _winds_up(call, risk.error)
            or (risk.error is ANY_ERROR and is_expected([call]))
        ):
            yield "winds up"


def _job_risks(call: cst.Call) -> list[Risk]:
    """Returns what the jobs behind `run_pending()` can raise. If none is found, they may raise anything."""
    scheduler = value_of(call.func.value) if type(call.func) is cst.Attribute else None
    if isinstance(scheduler, Instance):
        methods = (find_method(scheduler.cls, name) for name in project().catalogue["job-runners"].patterns)
        if any(guard_of(inner) for method in methods if method for inner in calls_in(method.node.body)):
            return []
    jobs = list(_scheduled_jobs())
    risks = [risk._replace(path=(call, risk.origin)) for job in jobs for risk in risks_of_calling(job)]
    return risks if jobs else [Risk((call,), ANY_ERROR, "callback")]


def _scheduled_jobs() -> Iterator[cst.BaseExpression | cst.FunctionDef]:
    timers = [
        timer for timer in project().catalogue.timers if timer.repeats and timer.on_error == "propagates"
    ]
    for word in sorted({word for timer in timers for word in timer.names.words}):
        for call in filter(None, map(call_of, mentions_anywhere(word))):
            if (found := registration(call)) and found.timer in timers:
                yield found.callback
