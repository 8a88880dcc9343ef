"""Of all the unsafe steps of one parse, the ones worth a finding, and which of those are shown by default."""

from collections.abc import Iterator
from dataclasses import replace

from hostlint.analysis.state.confidence import Evidence, is_default
from hostlint.analysis.state.facts import is_within
from hostlint.analysis.state.frames import Trace
from hostlint.analysis.state.guards import Escape, escape_of
from hostlint.analysis.state.round_trips import is_round_trip
from hostlint.analysis.state.steps import Claim, Step, Use
from hostlint.semantic import module_of
from hostlint.source.syntax import statement_of


def _escape(step: Step) -> Escape:
    failing = step.used if isinstance(step, Claim) and not step.has_escaped else step
    return (
        escape_of((*failing.calls, failing.node), failing.error)
        if failing and failing.error
        else Escape.CERTAIN
    )


def _is_relied_on(claim: Claim, trace: Trace) -> bool:
    if trace.has_unknown_users and claim.has_escaped and Evidence.FIELDS in claim.evidence:
        return True
    later = (step for step in trace.steps if not isinstance(step, Claim) and is_within(step.path, claim.path))
    return any(_escape(step) >= Escape.LIKELY for step in later)


def _has_idle_fields(claim: Claim, trace: Trace) -> bool:
    """Only state is followed far enough for the lack of a failing use to show anything."""
    gap = claim.gap
    if claim.route.producer != "state" or gap.outer or gap.cls:
        return False
    if trace.has_unknown_users and claim.has_escaped:
        return False
    fields = [(*claim.path, name) for name in (*gap.required, *gap.optional)]
    later = (step.path for step in trace.steps if not isinstance(step, Claim))
    return not any(path == claim.path or any(is_within(path, field) for field in fields) for path in later)


def _is_default(step: Step, trace: Trace) -> bool:
    route = step.route
    evidence = step.evidence | route.evidence | route.role.signs

    def suffices(more: Evidence) -> bool:
        return is_default(step.fault, route.producer, evidence | more, len(route.hops))

    if not suffices(Evidence.NONE):
        if not (isinstance(step, Claim) and suffices(Evidence.RELIED_ON) and _is_relied_on(step, trace)):
            return False
        evidence |= Evidence.RELIED_ON
    if isinstance(step, Claim) and _has_idle_fields(step, trace):
        evidence |= Evidence.IDLE_FIELDS
    return suffices(Evidence.ROUND_TRIP) or (suffices(Evidence.NONE) and not is_round_trip(step))


def _fault(step: Step) -> object:
    """Returns what the steps have in common that one finding stands for."""
    if not isinstance(step, Use):
        return type(step), step.landing
    return (
        module_of(step.landing),
        step.path[:-1] if step.error == "KeyError" else step.path,
        step.error == "KeyError",
    )


def _covers(earlier: Step, step: Step) -> bool:
    """Returns whether repairing one step repairs another."""
    is_upstream = step.route.hops[: len(earlier.route.hops)] == earlier.route.hops
    if isinstance(step, Claim):
        return isinstance(earlier, Claim) and is_upstream and is_within(step.path, earlier.path)
    if not isinstance(step, Use):
        return False
    if not step.strict and step.landing is earlier.landing:
        return True
    if not isinstance(earlier, Claim) and statement_of(step.node) is statement_of(earlier.node):
        return True
    if step.strict or not isinstance(earlier, Claim | Use):
        return False
    is_near = is_upstream or module_of(earlier.landing) is module_of(step.landing)
    return is_near and (is_within(step.path, earlier.path) or is_within(earlier.path, step.path))


def _order(step: Step) -> tuple[bool, int]:
    """Uses come last. Of defaults that null defeats, the innermost is the likeliest to meet one."""
    is_defeated = Evidence.NULL_PAST_HANDLER in step.evidence and step.route.producer == "reply"
    return isinstance(step, Use), -len(step.path) if is_defeated else 0


def _candidates(usual: Trace, strict: Trace | None) -> Iterator[Step]:
    """Yields the default steps and then the others, each time with the uses last."""
    for step in sorted(usual.steps, key=_order):
        if _is_default(step, usual):
            yield replace(step, strict=False)
    yield from sorted(strict.steps, key=lambda step: isinstance(step, Use)) if strict else ()


def worth_reporting(usual: Trace, strict: Trace | None) -> list[Step]:
    """Returns one step for each fault. `strict` has followed the document further than `usual`."""
    kept: dict[object, Step] = {}
    for step in _candidates(usual, strict):
        if _fault(step) in kept or any(_covers(earlier, step) for earlier in kept.values()):
            continue
        if _escape(step) >= (Escape.UNKNOWN if step.strict else Escape.LIKELY):
            kept[_fault(step)] = step
    return list(kept.values())
