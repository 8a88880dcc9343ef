"""Follows one parse to callees and callers, and through attributes and module variables."""

from collections.abc import Iterator
from typing import TypeVar

import libcst as cst

from hostlint.analysis.state import functions, statements
from hostlint.analysis.state.definitions import callers, holder_class, in_tests
from hostlint.analysis.state.facts import LIST, OBJECT, TRUSTED, Facts, is_within, kinds_at
from hostlint.analysis.state.files import Role, file_parsed, role_for, role_of
from hostlint.analysis.state.frames import Frame, Trace
from hostlint.analysis.state.guards import parse_handler
from hostlint.analysis.state.sources import is_checked, source_of
from hostlint.analysis.state.spots import wants_strict
from hostlint.analysis.state.steps import Claim, Route, Step, Use
from hostlint.analysis.state.streams import is_own_text
from hostlint.analysis.state.values import Raw, State, Value, carrying, raws
from hostlint.resolve.pieces import piece_of
from hostlint.semantic import (
    Class,
    Function,
    attribute_uses,
    defining_bindings,
    enclosing_function,
    memoised,
    mentions_of,
    method_kind,
    module_of,
    mro,
    references,
    self_class,
)
from hostlint.source.syntax import argument, dotted, is_target, statement_of

S = TypeVar("S", bound=Step)
_OUTER_CHECKS: dict[str, Facts] = {"dict": {(): OBJECT}, "list": {(): LIST}}
_MOST_HOPS = 5
_MOST_PLACES = 40


def _is_unchecked(value: Value | None) -> bool:
    return any(kinds_at(raw.known, raw.path) != TRUSTED for raw in raws(value))


def _users(function: Function) -> list[cst.CSTNode]:
    if method_kind(function) == "property":
        return [one for one in references(function) if not in_tests(one)]
    return [*callers(function)]


def _route_to(user: cst.CSTNode, route: Route) -> Route | None:
    role = role_for(route.file, user) if route.file and type(user) is cst.Call else None
    if role and role.kind == "shipped":
        return None
    if role and (role.kind == "state" or route.role.is_given):
        route = route._replace(role=role)
    handler = route.handler or parse_handler(user, route.source.raises, False)
    return route._replace(handler=handler).through("returned to this caller", user)


def _is_on_self(user: cst.CSTNode) -> bool:
    method = user.func if type(user) is cst.Call else user
    return type(method) is cst.Attribute and self_class(method.value) is not None


class _Follower:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.seen: set[object] = set()

    def run(self, frame: Frame, node: cst.CSTNode) -> None:
        """Runs the code around `node`, and then the code that gets its result."""
        function = frame.function
        if function is None:
            self._run_module(frame, node)
            functions.keep_stores(frame)
            return
        result = functions.run_function(frame, function)
        held = {
            name: value for name, value in frame.state.names.items() if name in frame.stored and "." in name
        }
        is_step = bool(held) and function.name.startswith("_") and not function.name.endswith("__")
        users = _users(function) if _is_unchecked(result) or is_step else []
        # What a private method leaves on `self` may yet be checked by the method that called it.
        if not (is_step and users and all(map(_is_on_self, users))):
            functions.keep_stores(frame)
            held = {}
        left = State({name: carrying(value, frame.state.facts) for name, value in held.items()})
        for user in users if held or _is_unchecked(result) else ():
            if (route := _route_to(user, frame.route)) and self._is_new(user, route):
                stored = {name: frame.stored[name] for name in held}
                start = user, result, left
                self.run(Frame(self.trace, route, enclosing_function(user), start=start, stored=stored), user)

    def _run_module(self, frame: Frame, node: cst.CSTNode) -> None:
        """Runs a statement at the top of a module or class, and the later ones that name what it binds."""
        piece = piece_of(node)
        statements.run(frame, piece.node)
        for later in piece.module.pieces if piece.cls is None else ():
            names = [name for name, value in frame.state.names.items() if raws(value)]
            is_later = later.cut.start > piece.cut.start and later.cut.kind in ("simple", "compound")
            if is_later and any(name in later.masked for name in names):
                statements.run(frame, later.node)
        frame.close_claims()

    def _is_new(self, place: object, route: Route) -> bool:
        key = place, route.is_suspect
        if key in self.seen or len(route.hops) > _MOST_HOPS or len(self.seen) >= _MOST_PLACES:
            return False
        self.seen.add(key)
        return True

    def spread(self, target: cst.BaseExpression, value: Value, route: Route) -> None:
        """Runs the functions that read an attribute or a module variable."""
        for read in _reads(target) if _is_unchecked(value) else ():
            function, name = enclosing_function(read), dotted(read)
            if (
                name
                and function
                and function is not enclosing_function(target)
                and self._is_new((function, name), route)
            ):
                self.run(Frame(self.trace, route, function, State({name: value})), read)


def _reads(target: cst.BaseExpression) -> Iterator[cst.BaseExpression]:
    if type(target) is cst.Name:
        found = mentions_of(module_of(target), target.value, target.value)
        yield from (one for one in found if target in defining_bindings(one) and not in_tests(one))
    elif type(target) is cst.Attribute and (cls := holder_class(target)):
        for one in mro(cls):
            uses = attribute_uses(one, target.attr.value) if isinstance(one, Class) else []
            yield from (use for use in uses if not is_target(use))


def route_of(call: cst.Call) -> Route | None:
    """Where a call's result comes from, if it is JSON that the program has no reason to trust."""
    source = source_of(call)
    if source is None or is_checked(call, source):
        return None
    given = argument(call, 0) if source.reads == "text" else None
    if given and is_own_text(given):
        return None
    file = file_parsed(call)
    role = role_of(file) if file else Role("other")
    handler = parse_handler(call, source.raises, file is not None)
    return None if role.kind == "shipped" else Route(call, source, file, role, handler)


def _rank(step: Step) -> tuple[bool, bool]:
    return step.strict, isinstance(step, Use)


def _is_same_fault(step: Step, other: Step) -> bool:
    """Whether `other` says the same better: a claim about the value, or a more specific step beside it."""
    if isinstance(step, Use) and not isinstance(other, Use | Claim):
        return other.strict <= step.strict and statement_of(step.node) is statement_of(other.node)
    claim, use = (step, other) if isinstance(step, Claim) else (other, step)
    is_pair = isinstance(claim, Claim) and isinstance(use, Use) and is_within(use.path, claim.path)
    return is_pair and _rank(other) < _rank(step)


@memoised(())
def unsafe_steps(call: cst.Call) -> list[Step]:
    """For a call that parses JSON: the first unsafe step of each kind in each file."""
    route = route_of(call)
    if route is None:
        return []
    trace = Trace(wants_strict(module_of(call)))
    follower = _Follower(trace)
    checked: Facts = _OUTER_CHECKS.get(route.source.returns, {})
    follower.run(
        Frame(trace, route, enclosing_function(call), start=(call, Raw(known=checked), State())), call
    )
    for store in trace.stores:
        follower.spread(*store)
    first: dict[object, Step] = {}
    for step in sorted(trace.steps, key=lambda step: step.strict):
        first.setdefault((type(step), module_of(step.landing)), step)
    return [
        step for step in first.values() if not any(_is_same_fault(step, other) for other in first.values())
    ]


def steps_of(call: cst.Call, kind: type[S]) -> list[S]:
    return [step for step in unsafe_steps(call) if isinstance(step, kind)]
