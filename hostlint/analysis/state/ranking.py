"""Of all the unsafe steps of one parse, the ones worth a finding: one for each fault."""

from hostlint.analysis.state.facts import is_within
from hostlint.analysis.state.steps import Claim, Step, Use
from hostlint.semantic import module_of
from hostlint.source.syntax import statement_of


def _is_upstream(first: Step, second: Step) -> bool:
    return second.route.hops[: len(first.route.hops)] == first.route.hops


def _covers(better: Step, step: Step) -> bool:
    """Whether repairing `better` repairs `step`, or says the same more exactly."""
    if better is step or better.strict > step.strict:
        return False
    if not isinstance(better, Claim | Use):
        return isinstance(step, Use) and statement_of(step.node) is statement_of(better.node)
    if isinstance(better, Claim):
        is_later = isinstance(step, Use) or (isinstance(step, Claim) and _is_upstream(better, step))
        return is_later and is_within(step.path, better.path)
    if isinstance(step, Claim):
        return step.strict > better.strict and is_within(better.path, step.path)
    return isinstance(step, Use) and _is_upstream(better, step) and better.route.hops != step.route.hops


def worth_reporting(steps: list[Step]) -> list[Step]:
    """The first step of each kind in each file, unless another covers it."""
    first: dict[object, Step] = {}
    for step in sorted(steps, key=lambda step: step.strict):
        first.setdefault((type(step), module_of(step.landing)), step)
    kept = list(first.values())
    for step in reversed(first.values()):
        if any(_covers(other, step) for other in kept):
            kept.remove(step)
    return kept
