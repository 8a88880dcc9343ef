"""Claims that a value is of a type. One stays open while later checks in its function may make it true."""

from dataclasses import dataclass, replace

from hostlint.analysis.state.confidence import Evidence
from hostlint.analysis.state.facts import Facts, both
from hostlint.analysis.state.guards import is_caught_along
from hostlint.analysis.state.shapes import Shape, Unchecked, has_fields, is_detailed, unchecked_in
from hostlint.analysis.state.steps import Claim, Use
from hostlint.analysis.state.values import Raw

CAST, ANNOTATED, RETURNED, PASSED = "cast to", "annotated as", "returned as", "passed as"


@dataclass(eq=False)
class OpenClaim:
    """`owner` is the frame in which it was made."""

    step: Claim
    shape: Shape
    raw: Raw
    owner: object
    gap: Unchecked
    is_guarded: bool = False
    """What a false claim would raise is caught."""
    has_escaped: bool = False
    """The value has been returned or stored."""

    def credit(self, facts: Facts) -> None:
        now = unchecked_in(self.shape, both(facts, self.raw.known), self.raw.path)
        self.gap = min(self.gap, now, key=lambda gap: gap.size)

    def _is_excused(self) -> bool:
        step = self.step
        if step.how == PASSED and not is_detailed(self.shape):
            return True
        return not self.has_escaped and (
            self.is_guarded or is_caught_along((*step.calls, step.node), "TypeError")
        )

    def closed(self, used: Use | None) -> Claim | None:
        """Returns the unsafe step, if something is still unchecked. `used` fails if the claim is false."""
        gap = self.gap
        if not any(gap) or (used is None and self._is_excused()):
            return None
        evidence = Evidence.CAST if self.step.how == CAST else Evidence.NONE
        if gap.required or gap.cls or (gap.outer and has_fields(self.shape) and not self.raw.path):
            evidence |= Evidence.FIELDS
        if not self.raw.path and (gap.outer or gap.required):
            evidence |= Evidence.NEAR_THE_TOP
        return replace(self.step, gap=gap, used=used, has_escaped=self.has_escaped, evidence=evidence)
