"""One function being followed, and what it records about the value's steps."""

from dataclasses import dataclass, field

import libcst as cst

from hostlint.analysis.state.facts import (
    EVERY,
    LIST,
    MISSING,
    NULL,
    OBJECT,
    TRUSTED,
    TRUTHY,
    Facts,
    Path,
    both,
    is_within,
    kinds_at,
)
from hostlint.analysis.state.guards import caught_here, is_caught
from hostlint.analysis.state.shapes import Gap, Shape, gap_of, is_detailed, shape_of
from hostlint.analysis.state.steps import Claim, PathUse, Route, Step, Use
from hostlint.analysis.state.values import Pack, Raw, State, Value, raws, verdict
from hostlint.semantic import Function
from hostlint.source.syntax import argument

_MOST_CALLS = 60


@dataclass
class OpenClaim:
    """A claim that later checks in its function may still make true."""

    node: cst.CSTNode
    how: str
    annotation: cst.BaseExpression
    shape: Shape
    raw: Raw
    frame: "Frame"
    gap: Gap
    is_guarded: bool = False
    has_escaped: bool = False

    def gap_at(self, facts: Facts) -> Gap:
        return gap_of(self.shape, both(facts, self.raw.known), self.raw.path)


@dataclass
class Trace:
    """What all frames that follow one parse share."""

    wants_strict: bool
    steps: list[Step] = field(default_factory=list)
    claims: list[OpenClaim] = field(default_factory=list)
    stores: list[tuple[cst.BaseExpression, Value, Route]] = field(default_factory=list)
    """The attributes and module variables in which parts of the document are left."""
    calls_left: int = _MOST_CALLS


@dataclass
class Frame:
    """`calls` lead from the outermost function that is followed to this one."""

    trace: Trace
    route: Route
    function: Function | None
    state: State = field(default_factory=State)
    calls: tuple[cst.Call, ...] = ()
    start: tuple[cst.CSTNode, Value | None, State] | None = None
    """The expression at which the document comes in, its value, and the attributes that it sets."""
    exits: list[tuple[Value | None, State]] = field(default_factory=list)
    yielded: list[Value] = field(default_factory=list)
    loops: list[tuple[list[State], list[State]]] = field(default_factory=list)
    """For each open loop, the states at `break` and at `continue`."""
    stored: dict[str, cst.BaseExpression] = field(default_factory=dict)
    """The attributes and module variables that have been given a part of the document."""
    inner: set[str] = field(default_factory=set)
    """The names of the functions that it has defined."""

    def learn(self, facts: Facts | None) -> None:
        self.state = self.state.knowing(facts)

    def trust(self, value: Value | None) -> None:
        self.learn({raw.path: TRUSTED for raw in raws(value)})

    def kinds(self, raw: Raw) -> int:
        return raw.kinds(self.state.facts)

    def known(self, raw: Raw) -> Facts:
        return both(self.state.facts, raw.known)

    def split(self, value: Value | None) -> tuple[State, State]:
        """The states in which a value is true and false."""
        if self.start:
            return self.state, self.state
        if_true, if_false = verdict(value)
        return self.state.knowing(if_true), self.state.knowing(if_false)

    def is_caught(self, node: cst.CSTNode, error: str) -> bool:
        return is_caught((*self.calls, node), error)

    def is_wanted(self, kind: type[Step], strict: bool) -> bool:
        """Whether a step here could be the one that is reported."""
        if not self.state.is_reached or (strict and not self.trace.wants_strict):
            return False
        return not any(
            type(step) is kind and step.strict <= strict and step.route.hops[:1] == self.route.hops[:1]
            for step in self.trace.steps
        )

    def use(self, node: cst.CSTNode, raw: Raw, needs: int, action: str, error: str) -> None:
        """An operation that works only on some kinds. Afterwards the value is known to be one of them."""
        if wrong := self.kinds(raw) & ~needs:
            self._fail(node, raw.path, action, wrong, needs, error, raw.fetched and not raw.optional)
        self.learn(raw.being(needs))

    def need_key(self, node: cst.CSTNode, raw: Raw, action: str) -> None:
        if kinds_at(self.known(raw), raw.path) & MISSING:
            self._fail(node, raw.path, action, MISSING, 0, "KeyError", False)
        self.learn({raw.path: ~MISSING})

    def _fail(
        self,
        node: cst.CSTNode,
        path: Path,
        action: str,
        wrong: int,
        needs: int,
        error: str,
        has_default: bool,
    ) -> None:
        strict = not self.route.is_suspect
        claims = [claim for claim in self.trace.claims if is_within(path, claim.raw.path)]
        if not claims and not self.is_wanted(Use, strict):
            return
        if self.is_caught(node, error):
            for claim in claims:
                claim.is_guarded = True
            return
        for claim in claims:
            claim.gap = min(claim.gap, claim.gap_at(self.state.facts), key=lambda gap: gap.size)
            self._close(claim, node)
        if self.is_wanted(Use, strict):
            self.trace.steps.append(
                Use(node, path, self.route, strict, action, wrong, needs, error, has_default)
            )

    def use_as_path(self, node: cst.CSTNode, raw: Raw, action: str) -> None:
        wrong = self.kinds(raw) & (NULL | MISSING)
        may_be_key = raw.path[-1:] == (EVERY,) and kinds_at(self.known(raw), raw.path[:-1]) & OBJECT
        strict = not (self.route.is_suspect or wrong & MISSING)
        is_unsafe = wrong and raw.path and not may_be_key
        if is_unsafe and self.is_wanted(PathUse, strict) and not self.is_caught(node, "TypeError"):
            self.trace.steps.append(PathUse(node, raw.path, self.route, strict, action, wrong))
        self.trust(raw)

    def claim(self, node: cst.CSTNode, value: Value | None, annotation: cst.BaseExpression, how: str) -> None:
        """Notes that a value is said to be of a type."""
        if not raws(value) or not self.state.is_reached:
            return
        shape = shape_of(annotation)
        if isinstance(value, Pack) and shape.item and EVERY in value.parts:
            self.claim(node, value.parts[EVERY], shape.item, how)
        if not isinstance(value, Raw) or not shape.kinds & (OBJECT | LIST):
            return
        if shape.cls and argument(self.route.parse, None, "object_hook", "object_pairs_hook", "cls"):
            return
        claim = OpenClaim(node, how, annotation, shape, value, self, Gap())
        claim.gap = claim.gap_at(self.state.facts)
        if any(claim.gap):
            claim.is_guarded = any(caught_here(site, "TypeError") for site in (*self.calls, node))
            self.trace.claims.append(claim)

    def escapes(self, value: Value | None) -> None:
        for claim in self.trace.claims:
            if claim.frame is self and any(raw.path == claim.raw.path for raw in raws(value)):
                claim.has_escaped = True

    def review_claims(self) -> None:
        """Credits the open claims with what has been checked by now."""
        for claim in self.trace.claims if self.state.is_reached else ():
            kinds = self.kinds(claim.raw)
            if kinds == TRUSTED or kinds & claim.shape.kinds & TRUTHY:
                claim.gap = min(claim.gap, claim.gap_at(self.state.facts), key=lambda gap: gap.size)

    def close_claims(self, keep: int = 0) -> None:
        """Judges this function's claims, except the first `keep` of all."""
        for claim in [claim for claim in self.trace.claims[keep:] if claim.frame is self]:
            is_idle = claim.how == "passed as" and not is_detailed(claim.shape)
            if is_idle or (claim.is_guarded and not claim.has_escaped):
                claim.gap = Gap()
            self._close(claim, None)

    def _close(self, claim: OpenClaim, used: cst.CSTNode | None) -> None:
        self.trace.claims = [other for other in self.trace.claims if other is not claim]
        gap, frame = claim.gap, claim.frame
        if gap.required or gap.cls:
            strict = False
        elif gap.outer and is_detailed(claim.shape):
            strict = bool(claim.raw.path) and not frame.route.is_suspect
        else:
            is_cast = claim.how == "cast to" and frame.route.source.reads != "network"
            strict = not (gap.outer and not claim.raw.path and (is_cast or frame.route.file))
        if any(gap) and (frame.trace.wants_strict or not strict):
            what = claim.how, claim.annotation, gap, used
            self.trace.steps.append(Claim(claim.node, claim.raw.path, frame.route, strict, *what))
