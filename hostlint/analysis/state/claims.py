"""Claims that a value is of a type. One stays open while later checks in its function may make it true."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import libcst as cst

from hostlint.analysis.state.facts import EVERY, LIST, OBJECT, TRUSTED, TRUTHY, Facts, both
from hostlint.analysis.state.guards import caught_here
from hostlint.analysis.state.shapes import Gap, Shape, gap_of, has_fields, is_detailed, shape_of
from hostlint.analysis.state.steps import Claim
from hostlint.analysis.state.values import Pack, Raw, Value, raws
from hostlint.source.syntax import argument

if TYPE_CHECKING:
    from hostlint.analysis.state.frames import Frame

CAST, ANNOTATED, RETURNED, PASSED = "cast to", "annotated as", "returned as", "passed as"


@dataclass(eq=False)
class OpenClaim:
    node: cst.CSTNode
    how: str
    annotation: cst.BaseExpression
    shape: Shape
    raw: Raw
    frame: "Frame"
    gap: Gap
    is_guarded: bool = False
    """What a false claim would raise is caught."""
    has_escaped: bool = False
    """The value has been returned or stored."""

    def credit(self, facts: Facts) -> None:
        now = gap_of(self.shape, both(facts, self.raw.known), self.raw.path)
        self.gap = min(self.gap, now, key=lambda gap: gap.size)

    def is_strict(self, is_used: bool) -> bool:
        route, gap, is_whole = self.frame.route, self.gap, not self.raw.path
        if gap.required or gap.cls:
            return False
        if not gap.outer:
            return True
        if has_fields(self.shape):
            return not (is_whole or route.is_suspect)
        if self.frame.calls and not is_used:
            return True
        if is_detailed(self.shape):
            return not (is_whole or route.role.kind == "state" or (route.is_suspect and len(route.hops) < 2))
        is_cast = self.how == CAST and route.source.reads != "network"
        return not (is_whole and (is_cast or (route.file and route.role.kind != "scratch")))

    def close(self, used: cst.CSTNode | None = None) -> None:
        """`used` is the operation that fails if the claim is false."""
        trace = self.frame.trace
        trace.claims.remove(self)
        is_idle = self.how == PASSED and not is_detailed(self.shape)
        is_excused = not used and (is_idle or (self.is_guarded and not self.has_escaped))
        strict = self.is_strict(used is not None)
        if any(self.gap) and not is_excused and (trace.wants_strict or not strict):
            what = self.how, self.annotation, self.gap, used
            trace.steps.append(Claim(self.node, self.raw.path, self.frame.route, strict, *what))


def open_claim(
    frame: "Frame", node: cst.CSTNode, value: Value | None, annotation: cst.BaseExpression, how: str
) -> OpenClaim | None:
    """Notes that a value is said to be of a type. None: that is true, says nothing, or has been said."""
    if not raws(value) or not frame.state.is_reached:
        return None
    shape = shape_of(annotation)
    if isinstance(value, Pack) and shape.item and EVERY in value.parts:
        return open_claim(frame, node, value.parts[EVERY], shape.item, how)
    if not isinstance(value, Raw) or not shape.kinds & (OBJECT | LIST):
        return None
    if shape.cls and argument(frame.route.parse, None, "object_hook", "object_pairs_hook", "cls"):
        return None
    earlier = [one.shape for one in frame.trace.claims if one.raw.path == value.path]
    gap = gap_of(shape, frame.known(value), value.path)
    if not any(gap) or (earlier and (any(map(is_detailed, earlier)) or not is_detailed(shape))):
        return None
    is_guarded = any(caught_here(site, "TypeError") for site in (*frame.calls, node))
    frame.trace.claims.append(claim := OpenClaim(node, how, annotation, shape, value, frame, gap, is_guarded))
    return claim


def escape(frame: "Frame", value: Value | None) -> None:
    for claim in frame.trace.claims:
        if claim.frame is frame and any(raw.path == claim.raw.path for raw in raws(value)):
            claim.has_escaped = True


def review(frame: "Frame") -> None:
    """Credits the open claims with what has been checked by now, where the value can be of their type."""
    for claim in frame.trace.claims if frame.state.is_reached else ():
        kinds = frame.kinds(claim.raw)
        if kinds == TRUSTED or kinds & claim.shape.kinds & TRUTHY:
            claim.credit(frame.state.facts)


def close_all(frame: "Frame") -> None:
    for claim in [claim for claim in frame.trace.claims if claim.frame is frame]:
        claim.close()
