"""One function being followed, and what it records about the value's steps."""

from dataclasses import dataclass, field
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.state.claims import OpenClaim
from hostlint.analysis.state.facts import (
    EVERY,
    MISSING,
    NULL,
    NUMBER,
    OBJECT,
    TRUSTED,
    Facts,
    Path,
    both,
    is_within,
    kinds_at,
    likely,
)
from hostlint.analysis.state.guards import is_caught
from hostlint.analysis.state.steps import PathUse, Route, Step, Use
from hostlint.analysis.state.values import Raw, State, Value, raws, verdict
from hostlint.semantic import Class, Function

_MOST_CALLS = 60
_MOST_ROUNDS = 200
_NEAR_HOPS, _FAR_HOPS = 1, 3
_DEEPEST_FIELD = 3


class Store(NamedTuple):
    """A part of the document that `writer` has left in a module variable or an attribute."""

    target: cst.BaseExpression | tuple[Class, str]
    value: Value
    route: Route
    writer: Function | None


@dataclass
class Trace:
    """What all frames that follow one parse share."""

    wants_strict: bool
    steps: list[Step] = field(default_factory=list)
    claims: list[OpenClaim] = field(default_factory=list)
    stores: list[Store] = field(default_factory=list)
    calls_left: int = _MOST_CALLS
    rounds_left: int = _MOST_ROUNDS
    """For running a loop once for each element of a constant."""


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
    inner: dict[str, Function] = field(default_factory=dict)
    """The functions that it has defined."""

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

    @property
    def is_thorough(self) -> bool:
        """Whether a plain use could still be reported, so that any code may matter."""
        return self.trace.wants_strict or (self.route.is_suspect and self.is_wanted(Use, False))

    def is_worth_carrying(self, raw: Raw) -> bool:
        """Into an object's attribute: a field that `.get` may have made None, or a suspect document."""
        return bool(self.kinds(raw) & MISSING) or (not raw.path and self.route.is_suspect)

    def use(self, node: cst.CSTNode, raw: Raw, needs: int, action: str, error: str) -> None:
        """An operation that works only on some kinds. Afterwards the value is known to be one of them."""
        if (wrong := likely(self.kinds(raw) & ~needs)) & ~NUMBER:
            has_default = raw.fetched and not raw.optional
            strict = self._is_strict(raw.path, wrong, has_default and needs == OBJECT)
            self._fail(Use(node, raw.path, self.route, strict, action, wrong, needs, error, has_default))
        self.learn(raw.being(needs))

    def need_key(self, node: cst.CSTNode, raw: Raw, action: str) -> None:
        if kinds_at(self.known(raw), raw.path) & MISSING:
            strict = self._is_strict(raw.path, MISSING)
            self._fail(Use(node, raw.path, self.route, strict, action, MISSING, 0, "KeyError"))
        self.learn({raw.path: ~MISSING})

    @property
    def _is_far(self) -> bool:
        """Whether a handler around the parse is too many calls away to say what is expected here."""
        return self.route.role.kind != "state" and len(self.route.hops) > _FAR_HOPS

    def _is_strict(self, path: Path, wrong: int, has_default: bool = False) -> bool:
        """A field that is deep, or known to be there and not null, is seldom what goes wrong.

        A successful answer has the promised shape, though null may stand in for an optional part.
        """
        route, is_null = self.route, bool(wrong & (NULL | MISSING))
        if route.is_silenced and is_null and not path:
            return False
        if not route.is_suspect or len(path) > _DEEPEST_FIELD:
            return True
        if route.has_contract:
            return not (has_default and is_null)
        if self._is_far:
            return True
        is_deep = len(self.calls) > 1 or len(route.hops) > _NEAR_HOPS
        return bool(path) and route.role.kind != "state" and (not is_null or is_deep)

    def _fail(self, use: Use) -> None:
        claims = [claim for claim in self.trace.claims if is_within(use.path, claim.raw.path)]
        if not claims and not self.is_wanted(Use, use.strict):
            return
        if self.is_caught(use.node, use.error):
            for claim in claims:
                claim.is_guarded = True
            return
        for claim in claims:
            claim.credit(self.state.facts)
            claim.close(use.node)
        if self.is_wanted(Use, use.strict):
            self.trace.steps.append(use)

    def use_as_path(self, node: cst.CSTNode, raw: Raw, action: str) -> None:
        wrong = self.kinds(raw) & (NULL | MISSING)
        may_be_key = raw.path[-1:] == (EVERY,) and kinds_at(self.known(raw), raw.path[:-1]) & OBJECT
        is_suspect = self.route.is_suspect and not self._is_far
        strict = not (is_suspect or wrong & MISSING or (raw.fetched and self.route.file))
        is_unsafe = wrong and raw.path and not may_be_key
        if is_unsafe and self.is_wanted(PathUse, strict) and not self.is_caught(node, "TypeError"):
            self.trace.steps.append(PathUse(node, raw.path, self.route, strict, action, wrong))
        self.trust(raw)
