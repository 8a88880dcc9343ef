"""A job is one piece of work that a timer runs later. This is where the timer rules start."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.timer_triggers import timer_triggers
from hostlint.analysis.timers.callbacks import Target, parameter_behind
from hostlint.analysis.timers.deaths import chain_death, loop_death
from hostlint.analysis.timers.fixes import guard_callback
from hostlint.analysis.timers.guards import guard_of, may_be_guarded
from hostlint.analysis.timers.loops import is_repeating, is_sleep
from hostlint.analysis.timers.operations import reads_other_object
from hostlint.analysis.timers.raising import Risk, escaping, risks_of_calling, worst
from hostlint.analysis.timers.rearming import rearms
from hostlint.analysis.timers.restarts import is_restarted, project_uses
from hostlint.analysis.timers.runners import runner_of
from hostlint.analysis.timers.sketches import block_end, may_rearm
from hostlint.analysis.timers.spelling import Rank
from hostlint.analysis.timers.tasks import is_held
from hostlint.analysis.timers.works import COROUTINE_RUNNERS, Work, callbacks_of, direct_works, with_tasks
from hostlint.config.timers import Timer
from hostlint.engine.triggers import Trigger
from hostlint.findings import Fix
from hostlint.flow.scheduling import Registration, registration
from hostlint.resolve.context import memoised, project
from hostlint.resolve.modules import all_imports
from hostlint.resolve.pieces import module_of, span_of
from hostlint.resolve.scopes import Function, Module, function_of
from hostlint.source.suppressions import MARK
from hostlint.source.syntax import STRINGS, brief, is_name, last_name, statements
from hostlint.source.tree import contains, find, precedes


class Job(NamedTuple):
    """`start` sets `target` going, and the program names it at `place`."""

    start: Registration
    target: Target
    place: cst.CSTNode
    spawn: Timer | None = None
    """The task or thread that it runs in, if that is not the timer's own."""
    held: bool = False

    @property
    def function(self) -> Function | None:
        return self.target if isinstance(self.target, Function) else None

    @property
    def name(self) -> str:
        return self.target.name if isinstance(self.target, Function) else brief(self.target)

    @property
    def fault(self) -> str:
        """The same for every timer that runs one function."""
        return self.function.qualname if self.function and self.name != "lambda" else ""

    @property
    def is_dropped(self) -> bool:
        """Whether it is an `async def` whose coroutine nobody awaits."""
        is_async = self.function is not None and self.function.is_async
        return is_async and self.spawn is None and self.start.timer.coroutine == "dropped" and not self.is_run

    @property
    def is_run(self) -> bool:
        """Whether the timer calls `asyncio.run`, or the like, with it."""
        return self.place is not self.start.callback and last_name(self.start.callback) in COROUTINE_RUNNERS

    @property
    def is_open(self) -> bool:
        """Whether it is a wrapper's parameter for which no caller was found."""
        return not isinstance(self.target, Function) and parameter_behind(self.target) is not None

    @property
    def on_error(self) -> str:
        """What an error leads to, in the catalogue's words."""
        if self.spawn and self.start.timer.on_error != "logged":
            return "printed" if self.spawn.on_error == "silent" and not self.held else self.spawn.on_error
        timer = self.start.timer
        if timer.by_result and not self._repeats_by_result:
            return "logged"
        is_handled = any(map(project_uses, timer.unless)) or is_restarted(self.start)
        return "handled" if is_handled else timer.on_error

    @property
    def _repeats_by_result(self) -> bool:
        results = self.function.returned if self.function else []
        return not all(is_name(one, "None", "False") or last_name(one) == "SOURCE_REMOVE" for one in results)

    @property
    def stops_repeating(self) -> bool:
        return self.start.timer.repeats and self.on_error == "stops"

    @property
    def is_rearmed(self) -> bool:
        """Whether the callback runs again through this very timer, or by starting a task for itself."""
        timers = [arm.timer for arm in rearms(self.function, self.function)] if self.function else []
        return self.start in timers or (bool(timers) and all(one.timer.kind == "spawn" for one in timers))

    def risks(self) -> Iterator[Risk]:
        """What can raise with nothing to catch it. Arming the next run is taken to work."""
        target, survives = self.target, self.start.timer.survives
        if not isinstance(target, Function):
            yield from risks_of_calling(target)
            return
        arms = [arm.call for arm in rearms(target, target)]
        for risk in escaping(target):
            if risk.raises[0] not in survives and not any(contains(arm, risk.node) for arm in arms):
                yield risk

    def risk(self, least: Rank = Rank.POSSIBLE) -> Risk | None:
        return worst(self.risks(), least)

    @property
    def is_bare(self) -> bool:
        """Whether it is a named function with no `try` in it."""
        function = self.function
        return function is not None and self.name != "lambda" and not find(function.node.body, cst.Try)

    def slight_risk(self) -> Risk | None:
        """For a bare function: anything that could raise, down to a read such as `self.peer.name`."""
        function = self.function
        if function is None or not self.is_bare or may_be_guarded(function):
            return None
        reads = (one for one in find(function.node.body, cst.Attribute) if reads_other_object(one))
        unguarded = (Risk(one, one, Rank.DOUBTFUL) for one in reads if not guard_of(one))
        return self.risk(Rank.DOUBTFUL) or next(unguarded, None)

    def ends_repeating_work(self) -> bool:
        """Whether an error in it does more than fail once."""
        if self.stops_repeating or self.function is None:
            return self.stops_repeating
        loops = find(self.function.node.body, cst.While)
        return chain_death(self.function) is not None or any(map(loop_death, loops))


def job_triggers() -> list[Trigger]:
    """The triggers for `jobs_at`. Where errors are logged, only a callback that re-arms is not strict."""
    timers = [
        one for one in project().catalogue.timers if one.kind == "timer" and one.on_error != "propagates"
    ]
    logged = [one for one in timers if one.on_error == "logged"]
    once = timer_triggers(one for one in logged if not one.repeats)
    return [
        *timer_triggers(one for one in timers if one not in logged),
        *when_strict(timer_triggers(logged)),
        *(one._replace(spots=_rearming(one)) for one in once),
        Trigger(r"sleep\(|sleep as ", spots=_sleepers),
    ]


@cache
def _rearming(trigger: Trigger) -> Callable[[Module], Iterator[int]]:
    """The places of a trigger at which a callback may arm its own next run."""
    return lambda module: (offset for offset in trigger.offsets(module) if may_rearm(module, offset))


def when_strict(triggers: Iterable[Trigger]) -> list[Trigger]:
    """The triggers, for the files where `Module.wants_strict` is true."""
    strict = project().settings.strict
    return [one if strict else one._replace(needs=re.escape(MARK)) for one in triggers]


def _sleepers(module: Module) -> Iterator[int]:
    """The functions that may sleep first, or sleep and then start themselves again."""
    masked = module.source.masked
    sleep = "|".join(sorted(_sleep_names(module)))
    first = re.compile(
        rf'[^:]*?(?:\((?:[^()]|\([^()]*\))*\)[^:]*):\s*(?:"+\s*)?(?:try:\s*)?(?:await )?[\w.]*(?:{sleep})\('
    )
    for call in re.finditer(rf"(?:{sleep})\(", masked):
        start = masked.rfind("def ", 0, call.start())
        name = masked[start + 4 : masked.find("(", start)].strip()
        again = re.compile(rf"[(=,]\s*(?:\w+\.)?{re.escape(name)}\b")
        if start >= 0 and (
            first.match(masked, start) or again.search(masked, call.end(), block_end(module, start))
        ):
            yield start


@memoised(frozenset())
def _sleep_names(module: Module) -> set[str]:
    renamed = all_imports(module) if "sleep as " in module.source.text else ()
    return {"sleep", *(one.alias for one in renamed if one.member == "sleep")}


@memoised(())
def jobs_at(node: cst.Call | cst.FunctionDef) -> list[Job]:
    """The jobs of a call to a timer. A function that sleeps first, in a task or thread, is a job too."""
    if isinstance(node, cst.FunctionDef):
        return _delayed(function_of(node))
    start = registration(node)
    if start is None or start.timer.kind != "timer" or start.timer.on_error == "propagates":
        return []
    timer, module = start.timer, module_of(node)
    is_quiet = timer.on_error == "logged" and not module.wants_strict
    if is_quiet and (timer.repeats or not may_rearm(module, span_of(node)[0])):
        return []
    return [job for job in jobs_of(start, with_tasks(callbacks_of(start))) if not job.is_dropped]


def jobs_of(start: Registration, works: Iterable[Work]) -> list[Job]:
    return [Job(start, *work) for work in works]


def _delayed(function: Function) -> list[Job]:
    sleeps = [call for call in find(function.node.body, cst.Call) if _is_delay(call)]
    if not sleeps or any(map(is_repeating, find(function.node.body, cst.While))):
        return []
    again = [arm for arm in rearms(function, function, 2) if arm.timer.timer.kind == "spawn"]
    if again and precedes(sleeps[0], again[0].call):
        start = again[0].timer
    elif (
        contains(_first_statement(function), sleeps[0])
        and (runner := runner_of(function, 3))
        and runner.start
    ):
        start = runner.start
    else:
        return []
    if start.timer.kind != "spawn" or not any(work.target is function for work in direct_works(start)):
        return []
    place = start.callback if module_of(start.call) is function.module else function.node
    return [Job(start, function, place, start.timer, is_held(start))]


def _is_delay(call: cst.Call) -> bool:
    return last_name(call.func) in _sleep_names(module_of(call)) and is_sleep(call)


def _first_statement(function: Function) -> cst.CSTNode:
    body = statements(function.node.body)
    first = next((one for one in body if not isinstance(getattr(one, "value", None), STRINGS)), body[0])
    first = statements(first.body)[0] if type(first) is cst.Try else first
    return first if type(first) is cst.Expr else function.node.params


def callback_fix(job: Job) -> Fix | None:
    """Returns the fix that guards a job's function, if that is in the module where the job is reported."""
    function, timer = job.function, job.start.timer
    if function is None or function.module is not module_of(job.place):
        return None
    failing = [risk.node for risk in job.risks()]
    if job.risk() is None:  # only reads that could raise, so all of them are guarded
        failing += [read for read in find(function.node.body, cst.Attribute) if reads_other_object(read)]
    return guard_callback(
        function, failing, repeats=timer.repeats, by_result=timer.by_result and job.stops_repeating
    )
