"""Whether one error ends repeating work: a loop, or a chain of timers in which each arms the next."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.handlers import Catcher, catchers
from hostlint.analysis.timers.guards import acts_on_error, guard_of, has_guard, is_broad, is_logging
from hostlint.analysis.timers.loops import Loop, is_repeating, is_scheduler, only_paces
from hostlint.analysis.timers.raising import Risk, operations_in, risks_at, risks_of_calling, worst
from hostlint.analysis.timers.rearming import rearms
from hostlint.analysis.timers.runners import Runner, runner_of
from hostlint.analysis.timers.spelling import Rank
from hostlint.flow.scheduling import registration
from hostlint.resolve.calls import callee_of, modules_seeing
from hostlint.resolve.classes import find_method
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.modules import neighbours
from hostlint.resolve.pieces import module_of
from hostlint.resolve.scopes import Function, Module, enclosing_function
from hostlint.resolve.values import Instance
from hostlint.source.syntax import LOOPS, call_of, leaves, statements
from hostlint.source.tree import ancestors, contains, enclosing, find, parent, precedes

_JOB_RUNNERS = ("run_pending", "_run_job")


class Death(NamedTuple):
    """`guard` is a handler that catches the error but does not keep the work going."""

    risk: Risk
    guard: Catcher | None


def _first(risks: Iterator[Risk]) -> Death | None:
    risk = worst(risks)
    return risk and Death(risk, guard_of(risk.node, risk.raises))


@memoised()
def loop_death(loop: Loop) -> Death | None:
    """The error that ends a repeating loop. Who would see it is a question for `runner_of`."""
    outer = (above for above, _ in ancestors(loop) if isinstance(above, LOOPS))
    return _first(loop_risks(loop)) if is_repeating(loop) and not any(map(is_repeating, outer)) else None


def runs_jobs(loop: Loop) -> bool:
    return any(map(is_scheduler, find(loop.body, cst.Call)))


def loop_runner(loop: Loop) -> Runner | None:
    """What runs a repeating loop where nobody sees its errors."""
    function = enclosing_function(loop) if is_repeating(loop) else None
    return runner_of(function) if function else None


def loop_risks(loop: Loop) -> Iterator[Risk]:
    """The risks in a loop's body after which it does not go round again; first, those with no handler."""
    for node in sorted(operations_in(loop.body), key=lambda one: any(catchers(one))):
        guard = guard_of(node)
        if (guard is None or _ends(guard, loop)) and not only_paces(node, loop):
            for risk in risks_of_step(node):
                if (guard := guard_of(node, risk.raises)) is None or _ends(guard, loop):
                    yield risk


def risks_of_step(node: cst.CSTNode) -> list[Risk]:
    """As `risks_at`, but `run_pending()` raises what its jobs raise."""
    return _job_risks(node) if type(node) is cst.Call and is_scheduler(node) else risks_at(node, 0)


def _ends(guard: Catcher, loop: Loop) -> bool:
    """Whether the loop is over after this guard, and nothing shows that this is meant."""
    if not is_broad(guard) or acts_on_error(guard):
        return False
    around = enclosing(guard, LOOPS)
    if around is None:
        return True
    last = None if isinstance(guard, cst.WithItem) else statements(guard.body)[-1]
    return type(last) is cst.Return or (
        type(last) is cst.Break
        and contains(around, loop)
        and not enclosing(around, LOOPS)
        and not _winds_up(around)
    )


def _winds_up(loop: cst.CSTNode) -> bool:
    """Whether the code after a loop does something about its end."""
    function = enclosing_function(loop)
    after = [call for call in find(function.node.body, cst.Call) if precedes(loop, call)] if function else []
    return not all(map(is_logging, after))


def _job_risks(call: cst.Call) -> list[Risk]:
    """What the jobs behind `run_pending()` can raise. If none is to be found, they may raise anything."""
    scheduler = value_of(call.func.value) if type(call.func) is cst.Attribute else None
    if isinstance(scheduler, Instance) and any(
        has_guard(find_method(scheduler.cls, one)) for one in _JOB_RUNNERS
    ):
        return []
    jobs = list(_scheduled_jobs(module_of(call)))
    risks = [risk for job in jobs for risk in risks_of_calling(job)]
    return [risk._replace(node=call) for risk in risks] if jobs else [Risk(call, call, Rank.KNOWN)]


def _scheduled_jobs(module: Module) -> Iterator[cst.BaseExpression | cst.FunctionDef]:
    timers = [
        timer for timer in project().catalogue.timers if timer.repeats and timer.on_error == "propagates"
    ]
    imported = [project().module(path) for path in sorted(neighbours(module))]
    for word in sorted({word for timer in timers for word in timer.names.words}):
        for near in dict.fromkeys((*modules_seeing(module, "", word), *imported)):
            for name in near.names(word, r"\("):
                above = parent(name)
                call = call_of(above if type(above) is cst.Attribute and above.attr is name else name)
                if (found := call and registration(call)) and found.timer in timers:
                    yield found.callback


@memoised()
def chain_death(function: Function) -> Death | None:
    """The error after which a callback that arms its own next run does not get to do so."""
    return _first(chain_risks(function, function))


def chain_risks(function: Function, callback: Function) -> Iterator[Risk]:
    """`function` is the callback, or a helper in which it arms its next run."""
    arms = [arm.call for arm in rearms(function, callback)]
    regular = [arm for arm in arms if not enclosing(arm, cst.ExceptHandler)]
    for node in operations_in(function.node.body) if regular else ():
        guard = guard_of(node)
        if any(_covers(arm, node) for arm in regular) or (guard and _goes_on(guard, arms)):
            continue
        risks = []
        if type(node) is cst.Call and node in regular:
            risks = _work_before(node, callback) if function is callback else []
        elif any(precedes(node, arm) and not _is_other_branch(node, arm) for arm in regular):
            risks = risks_at(node, 0)
        for risk in risks:
            if (guard := guard_of(node, risk.raises)) is None or not _goes_on(guard, arms):
                yield risk


def _work_before(arm: cst.Call, callback: Function) -> list[Risk]:
    """What a helper does before it arms the callback. Working out the next delay is not the work."""
    helper = None if registration(arm) else callee_of(arm)
    return [
        risk._replace(node=arm)
        for risk in (chain_risks(helper, callback) if helper else ())
        if risk.rank >= Rank.LIKELY or (risk.rank == Rank.UNKNOWN and type(parent(risk.node)) is cst.Expr)
    ]


def _covers(arm: cst.Call, node: cst.CSTNode) -> bool:
    """Whether the next run is armed whatever happens at `node`: before it, or in a `finally` around it."""
    if precedes(arm, node) and not _is_other_branch(arm, node):
        return True
    final = enclosing(arm, cst.Finally)
    return final is not None and (guarded := parent(final)) is not None and contains(guarded, node)


def _is_other_branch(first: cst.CSTNode, second: cst.CSTNode) -> bool:
    """Whether `second`, which comes later in the text, cannot run after `first`."""
    for above, child in ancestors(first):
        if contains(child, second):
            break
        if type(above) is cst.If and child is above.body:
            if (above.orelse and contains(above.orelse, second)) or leaves(child):
                return True
        elif type(above) is cst.ExceptHandler and leaves(above.body):
            return True
    return False


def _is_deferral(arm: cst.Call) -> bool:
    """Whether the callback only puts off its one piece of work: it arms itself and returns."""
    branch = enclosing(arm, (cst.If, cst.Else))
    return isinstance(branch, cst.If | cst.Else) and leaves(branch.body)


def _goes_on(guard: Catcher, arms: list[cst.Call]) -> bool:
    """Whether the chain survives an error that this guard catches, or is ended on purpose."""
    statement = parent(guard)
    if statement is None or not is_broad(guard) or any(contains(guard, arm) for arm in arms):
        return True
    if all(_is_deferral(arm) for arm in arms):
        return True
    stays = isinstance(guard, cst.WithItem) or type(statements(guard.body)[-1]) is not cst.Return
    return (stays and any(precedes(statement, arm) for arm in arms)) or acts_on_error(guard)
