"""One function being followed, and what it records about the value's steps."""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import libcst as cst

from hostlint.analysis.state.claims import OpenClaim
from hostlint.analysis.state.confidence import Evidence, reach_of
from hostlint.analysis.state.facts import (
    EVERY,
    LIST,
    MISSING,
    NULL,
    NUMBER,
    OBJECT,
    TRUSTED,
    TRUTHY,
    Facts,
    both,
    is_within,
    kinds_at,
    likely,
)
from hostlint.analysis.state.guards import is_caught_along, is_under_narrow_handler
from hostlint.analysis.state.shapes import is_detailed, shape_of, unchecked_in
from hostlint.analysis.state.steps import Claim, PathUse, Route, Step, Use
from hostlint.analysis.state.values import UNREACHED, Operand, Pack, Raw, State, Value, joined, raws, verdict
from hostlint.resolve.records import option
from hostlint.semantic import Class, Function, memoised
from hostlint.source.syntax import statements
from hostlint.source.tree import children, contains, enclosing, extent

MOST_CALLS = 60
"""That are entered for one function that gets the document. The search is then cut short."""
MOST_HOPS = 8
"""How far a document is followed for strict findings."""
_MOST_ROUNDS = 200
"""Of loops that are run once for each element of a constant. The rest are run once for all."""


class Store(NamedTuple):
    """A part of the document that `writer` has left in a module variable or an attribute."""

    target: cst.BaseExpression | tuple[Class, str]
    value: Value
    route: Route
    writer: Function | None


@dataclass
class Trace:
    """What all frames that follow one parse share. `handlers` run each kind of statement and expression."""

    handlers: Mapping[type, Callable[["Frame", Any], Value | None]]
    is_strict: bool
    steps: list[Step] = field(default_factory=list)
    claims: list[OpenClaim] = field(default_factory=list)
    stores: list[Store] = field(default_factory=list)
    has_unknown_users: bool = False
    calls_left: int = MOST_CALLS
    rounds_left: int = _MOST_ROUNDS

    def reaches(self, route: Route) -> bool:
        """Returns whether a finding that is wanted can lie this far from the parse."""
        return len(route.hops) <= (MOST_HOPS if self.is_strict else reach_of(route.producer, route.evidence))


@memoised(())
def _statements(block: cst.CSTNode) -> list[cst.CSTNode]:
    return statements(block)


@dataclass(eq=False)
class Frame:
    """`calls` lead from the outermost function that is followed to this one."""

    trace: Trace
    route: Route
    function: Function | None
    state: State = field(default_factory=State)
    calls: tuple[cst.Call, ...] = ()
    start: tuple[cst.CSTNode, Value | None, State] | None = None
    """Until it is reached: where the document comes in, its value, and the attributes that are set there."""
    exits: list[tuple[Value | None, State]] = field(default_factory=list)
    yielded: list[Value] = field(default_factory=list)
    loops: list[tuple[list[State], list[State]]] = field(default_factory=list)
    """For each open loop, the states at `break` and at `continue`."""
    stored: dict[str, cst.BaseExpression] = field(default_factory=dict)
    """The attributes and module variables that have been given a part of the document."""

    def run(self, block: cst.CSTNode) -> None:
        """Runs the statements of a block, from the one that the document comes in at."""
        body, first = _statements(block), 0
        if self.start:
            if not contains(block, self.start[0]):
                return
            first = bisect_right(body, extent(self.start[0])[0], key=lambda statement: extent(statement)[1])
        for index in range(first, len(body)):
            if not self.state.is_reached or self._has_let_go(block):
                return
            if handler := self.trace.handlers.get(type(body[index])):
                handler(self, body[index])
            self.review_claims()

    def _has_let_go(self, block: cst.CSTNode) -> bool:
        """Returns whether nothing that the rest of the function does can concern the document."""
        if (
            self.start
            or self.calls
            or self.exits
            or not self.function
            or block is not self.function.node.body
        ):
            return False
        return not any(map(raws, self.state.names.values()))

    def evaluate(self, node: cst.CSTNode) -> Value | None:
        """Returns what an expression holds of the document, or tells about it."""
        if self.start and node is self.start[0]:
            _, value, left = self.start
            self.start = None
            self.state = State({**self.state.names, **left.names}, left.facts)
            return value
        if handler := self.trace.handlers.get(type(node)):
            return handler(self, node)
        for child in children(node):
            self.evaluate(child)
        return None

    def operand(self, node: cst.BaseExpression) -> Operand:
        return node, self.evaluate(node)

    def test(self, node: cst.BaseExpression) -> tuple[State, State]:
        """Returns the states in which a condition is true and false."""
        if type(node) is cst.UnaryOperation and type(node.operator) is cst.Not:
            if_true, if_false = self.test(node.expression)
            return if_false, if_true
        if type(node) is not cst.BooleanOperation:
            return self.split(self.evaluate(node))
        is_and = type(node.operator) is cst.And
        left = self.test(node.left)
        self.state = left[not is_and]
        right = self.test(node.right) if self.state.is_reached else (UNREACHED, UNREACHED)
        return (right[0], joined([left[1], right[1]])) if is_and else (joined([left[0], right[0]]), right[1])

    def split(self, value: Value | None) -> tuple[State, State]:
        """Returns the states in which a value is true and false."""
        if self.start:
            return self.state, self.state
        if_true, if_false = verdict(value)
        return self.state.knowing(if_true), self.state.knowing(if_false)

    def learn(self, facts: Facts | None) -> None:
        self.state = self.state.knowing(facts)

    def trust(self, value: Value | None) -> None:
        self.learn({raw.path: TRUSTED for raw in raws(value)})

    def kinds(self, raw: Raw) -> int:
        return raw.kinds(self.state.facts)

    def known(self, raw: Raw) -> Facts:
        return both(self.state.facts, raw.known)

    def is_worth_carrying(self, raw: Raw) -> bool:
        """Returns whether to follow a value into an object's attribute: the document, or what may be None."""
        return not raw.path or bool(self.kinds(raw) & MISSING)

    def record(self, step: Step) -> None:
        """Notes an unsafe step, with what its place shows."""
        if self.state.is_reached:
            is_looped = any(enclosing(site, cst.While) for site in (*self.calls, step.node))
            evidence = step.evidence | (Evidence.ENDS_LOOP if is_looped else Evidence.NONE)
            self.trace.steps.append(replace(step, calls=self.calls, evidence=evidence))

    def use(self, node: cst.CSTNode, raw: Raw, needs: int, action: str, error: str) -> None:
        """Applies an operation that works only on some kinds. The value is then known to be one of them."""
        if (wrong := likely(self.kinds(raw) & ~needs)) & ~NUMBER:
            evidence = Evidence.NONE
            if not raw.path or (len(raw.path) == 1 and wrong & (NULL | MISSING)):
                evidence |= Evidence.NEAR_THE_TOP
            if wrong & NULL and not raw.path:
                evidence |= Evidence.NULL_DOCUMENT
            if wrong & NULL and raw.fetched and not raw.optional:
                evidence |= Evidence.NULL_BEATS_DEFAULT
                if needs == OBJECT and is_under_narrow_handler(node):
                    evidence |= Evidence.NULL_PAST_HANDLER
            self._fail(Use(node, raw.path, self.route, action, wrong, needs, error=error, evidence=evidence))
        self.learn(raw.being(needs))

    def need_key(self, node: cst.CSTNode, raw: Raw, action: str) -> None:
        """Applies an operation that raises KeyError if a field is missing."""
        if kinds_at(self.known(raw), raw.path) & MISSING:
            evidence = Evidence.NEAR_THE_TOP if len(raw.path) == 1 else Evidence.NONE
            self._fail(
                Use(node, raw.path, self.route, action, MISSING, 0, error="KeyError", evidence=evidence)
            )
        self.learn({raw.path: ~MISSING})

    def _fail(self, use: Use) -> None:
        claims = [claim for claim in self.trace.claims if is_within(use.path, claim.raw.path)]
        if claims and is_caught_along((*self.calls, use.node), use.error):
            for claim in claims:
                claim.is_guarded = True
            return
        for claim in claims:
            claim.credit(self.state.facts)
            self.close_claim(claim, replace(use, calls=self.calls))
        self.record(use)

    def use_as_path(self, node: cst.CSTNode, raw: Raw, action: str) -> None:
        """Applies an operation that takes a path."""
        wrong, known = self.kinds(raw) & (NULL | MISSING), self.known(raw)
        may_be_key = raw.path[-1:] == (EVERY,) and kinds_at(known, raw.path[:-1]) & OBJECT
        if wrong and raw.path and not may_be_key:
            was_indexed = any(step.path == raw.path and step.error == "KeyError" for step in self.trace.steps)
            is_tested = isinstance(raw.path[-1], str) and not raw.fetched and not was_indexed
            evidence = Evidence.LETS_NONE_THROUGH if wrong & MISSING or is_tested else Evidence.NONE
            self.record(
                PathUse(node, raw.path, self.route, action, wrong, error="TypeError", evidence=evidence)
            )
        self.trust(raw)

    def open_claim(
        self, node: cst.CSTNode, value: Value | None, annotation: cst.BaseExpression, how: str
    ) -> OpenClaim | None:
        """Notes that a value is said to be of a type. None: that is true, says nothing, or has been said."""
        if not raws(value) or not self.state.is_reached:
            return None
        shape = shape_of(annotation)
        if isinstance(value, Pack) and shape.item and EVERY in value.parts:
            return self.open_claim(node, value.parts[EVERY], shape.item, how)
        if not isinstance(value, Raw) or not shape.kinds & (OBJECT | LIST):
            return None
        if shape.cls and any(
            option(self.route.parse, hook) for hook in ("object_hook", "object_pairs_hook", "cls")
        ):
            return None
        earlier = [claim.shape for claim in self.trace.claims if claim.raw.path == value.path]
        gap = unchecked_in(shape, self.known(value), value.path)
        if not any(gap) or (earlier and (any(map(is_detailed, earlier)) or not is_detailed(shape))):
            return None
        step = Claim(node, value.path, self.route, how, annotation, gap, calls=self.calls)
        self.trace.claims.append(claim := OpenClaim(step, shape, value, self, gap))
        return claim

    def close_claim(self, claim: OpenClaim, used: Use | None = None) -> None:
        self.trace.claims.remove(claim)
        if step := claim.closed(used):
            self.trace.steps.append(step)

    def close_claims(self) -> None:
        for claim in [claim for claim in self.trace.claims if claim.owner is self]:
            self.close_claim(claim)

    def review_claims(self) -> None:
        """Credits the open claims with what has been checked by now, where the value can be of their type."""
        for claim in self.trace.claims if self.state.is_reached else ():
            kinds = self.kinds(claim.raw)
            if kinds == TRUSTED or kinds & claim.shape.kinds & TRUTHY:
                claim.credit(self.state.facts)

    def let_escape(self, value: Value | None) -> None:
        """Notes that a value is returned or stored, so that this function's handlers no longer cover it."""
        for claim in self.trace.claims:
            if claim.owner is self and any(raw.path == claim.raw.path for raw in raws(value)):
                claim.has_escaped = True
