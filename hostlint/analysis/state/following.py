"""Follows one parse to callees and callers, and through attributes and module variables."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import libcst as cst

from hostlint.analysis.state.expressions import EXPRESSIONS
from hostlint.analysis.state.facts import LIST, MISSING, OBJECT
from hostlint.analysis.state.frames import MOST_CALLS, Frame, Store, Trace
from hostlint.analysis.state.functions import keep_stores, own_receiver, run_function
from hostlint.analysis.state.ranking import worth_reporting
from hostlint.analysis.state.routes import first_value, route_of, route_to
from hostlint.analysis.state.shapes import shape_of
from hostlint.analysis.state.statements import STATEMENTS
from hostlint.analysis.state.steps import Parse, Route, Step
from hostlint.analysis.state.values import State, Value, carrying, raws
from hostlint.flow import attribute_reads, callers, direct_calls, holder_class, reads_of
from hostlint.resolve.pieces import piece_of
from hostlint.resolve.references import (
    Where,
    constructions,
    member_mentions,
    resolved_references,
    wants_strict_nearby,
)
from hostlint.semantic import (
    Class,
    Function,
    attribute_uses,
    enclosing_class,
    enclosing_function,
    memoised,
    method_kind,
    module_of,
    mro,
    scope_of,
    value_of,
)
from hostlint.source.syntax import call_of, dotted, is_target, last_name, statement_of
from hostlint.source.tree import ancestors, find

S = TypeVar("S", bound=Step)
_HANDLERS = {**EXPRESSIONS, **STATEMENTS}


def _is_unchecked(value: Value | None) -> bool:
    return any(raw.kinds({}) for raw in raws(value))


def _is_private(function: Function) -> bool:
    return function.name.startswith("_") and not function.name.endswith("__")


def _returns_a_scalar(function: Function) -> bool:
    returns = getattr(function.node, "returns", None)
    return returns is not None and not shape_of(returns.annotation).kinds & (OBJECT | LIST)


def _calls_by_name(cls: Class, method: str, where: Where) -> Iterator[cst.Call]:
    """Yields the calls on unknown receivers named after the class: `client.get()` for `ApiClient`."""
    for mention in member_mentions(cls, method, where):
        word, call = last_name(mention.value).replace("_", ""), call_of(mention)
        if call and word and cls.name.lower().endswith(word) and value_of(mention.value) is None:
            yield call


def _result_users(function: Function, where: Where) -> list[cst.BaseExpression]:
    if function.cls and method_kind(function) == "property":
        return [*attribute_reads(function.cls, function.name, where)]
    if Where.NEAR in where:  # without the receivers that have to be traced, which cost most
        named = constructions if function.name == "__init__" else resolved_references
        return [*filter(None, map(call_of, named(function, where)))]
    found: list[cst.BaseExpression] = [*callers(function, where)]
    if found or function.cls is None:
        return found
    return list(_calls_by_name(function.cls, function.name, where))


def _is_other_subclass(user: cst.CSTNode, method: Function, route: Route) -> bool:
    """A base's method gets the value from one subclass's override. Its other subclasses never do."""
    origin, caller = enclosing_class(route.parse), enclosing_class(user)
    if not origin or not caller or method.cls is origin or method.cls not in mro(origin):
        return False
    return method.cls in mro(caller) and caller not in mro(origin) and origin not in mro(caller)


def _is_reached_through_callers(method: Function, read: cst.BaseExpression) -> bool:
    """A private method whose callers all read the attribute too is run from them, after their checks."""

    def reads_it_too(call: cst.Call) -> bool:
        caller = enclosing_function(call) if own_receiver(call) else None
        return caller is not None and last_name(read) in map(last_name, find(caller.node.body, cst.Attribute))

    calls = list(direct_calls(method)) if _is_private(method) and own_receiver(read) else []
    return bool(calls) and all(map(reads_it_too, calls))


def _run_module(frame: Frame, node: cst.CSTNode) -> None:
    """Runs a statement at the top of a module or class, and the later ones that name what it binds."""
    piece = piece_of(node)
    around = [above for above, _ in ancestors(node) if isinstance(above, cst.BaseStatement)]
    frame.run(around[-1] if around else statement_of(node))
    while scope_of(node) is None:
        held = [name.partition(".")[0] for name, value in frame.state.names.items() if raws(value)]
        mentions = (piece_of(mention) for name in held for mention in piece.module.names(name))
        later = [other for other in mentions if other.cut.start > piece.cut.start and not other.cut.name]
        if not later:
            break
        piece = min(later, key=lambda other: other.cut.start)
        frame.run(piece.node)
    frame.close_claims()
    keep_stores(frame)


class _Follower:
    """Runs each function that gets the document, the nearest first."""

    def __init__(self, route: Route, is_strict: bool) -> None:
        self.trace = Trace(_HANDLERS, is_strict)
        self._pending: list[tuple[Frame, cst.CSTNode]] = []
        self._seen: set[object] = set()
        parse = route.parse
        value = first_value(route)
        start = parse, value, State({name: value} if (name := dotted(parse)) else {})
        self._add(Frame(self.trace, route, enclosing_function(parse), start=start), parse, parse)

    def follow(self) -> Trace:
        for frame, node in self._pending:
            self.trace.calls_left = MOST_CALLS
            if frame.function is None:
                _run_module(frame, node)
            else:
                self._hand_up(frame, frame.function, run_function(frame, frame.function))
            while self.trace.stores:
                self._spread(self.trace.stores.pop(0))
        return self.trace

    def _add(self, frame: Frame, node: cst.CSTNode, place: object) -> None:
        key = place, frame.route.producer, frame.route.evidence
        if key not in self._seen and self.trace.reaches(frame.route):
            self._seen.add(key)
            self._pending.append((frame, node))

    def _where(self, route: Route) -> Where:
        """An API's client and a store are often reached through objects whose class is not named."""
        is_wide = self.trace.is_strict or (route.producer in ("reply", "state") and len(route.hops) < 2)
        return Where.REPORTED if is_wide else Where.REPORTED | Where.NEAR

    def _hand_up(self, frame: Frame, function: Function, result: Value | None) -> None:
        names, facts = frame.state.names, frame.state.facts
        held = {name: carrying(names[name], facts) for name in frame.stored if "." in name and name in names}
        is_helper, is_returned = bool(held) and _is_private(function), _is_unchecked(result)
        if is_returned and not self.trace.is_strict and _returns_a_scalar(function):
            is_returned = any(raw.kinds({}) & MISSING for raw in raws(result))
        goes_on = self.trace.reaches(frame.route.through("", function.node))
        users = (
            _result_users(function, self._where(frame.route))
            if goes_on and (is_returned or is_helper)
            else []
        )
        if is_returned and goes_on and not users:
            self.trace.has_unknown_users = True
        # What a private method leaves on `self` may yet be checked by the method that called it.
        if not (is_helper and users and all(map(own_receiver, users))):
            keep_stores(frame)
            held = {}
        for user in users if held or is_returned else ():
            route = None if _is_other_subclass(user, function, frame.route) else route_to(user, frame.route)
            if route:
                caller = Frame(self.trace, route, enclosing_function(user), start=(user, result, State(held)))
                caller.stored = {name: frame.stored[name] for name in held}
                self._add(caller, user, user)

    def _readers(
        self, target: cst.BaseExpression | tuple[Class, str], route: Route
    ) -> Iterable[cst.BaseExpression]:
        """Returns the reads of a store. For default findings, only state is followed out of its class."""
        if isinstance(target, tuple):
            cls, name = target
        elif type(target) is cst.Attribute and (holder := holder_class(target)):
            cls, name = holder, target.attr.value
        else:
            return reads_of(target, self._where(route))
        if self.trace.is_strict or route.producer == "state":
            return attribute_reads(cls, name, Where.REPORTED)
        owners = (owner for owner in mro(cls) if isinstance(owner, Class) and owner.module is cls.module)
        return [use for owner in owners for use in attribute_uses(owner, name) if not is_target(use)]

    def _spread(self, store: Store) -> None:
        """Adds the functions that read an attribute or a module variable."""
        target, value, route, writer = store
        if not self.trace.reaches(route) or not _is_unchecked(value):
            return
        for read in self._readers(target, route):
            function, name = enclosing_function(read), dotted(read)
            if (
                name
                and function
                and function is not writer
                and not _is_reached_through_callers(function, read)
            ):
                self._add(Frame(self.trace, route, function, State({name: value})), read, (function, name))


@memoised(())
def unsafe_steps(call: Parse) -> list[Step]:
    """Returns, for a call that parses a document, one unsafe step for each fault."""
    route = route_of(call)
    if route is None:
        return []
    strict = _Follower(route, True).follow() if wants_strict_nearby(module_of(call)) else None
    return worth_reporting(_Follower(route, False).follow(), strict)


def steps_of(call: Parse, kind: type[S]) -> list[S]:
    """Returns the unsafe steps of one kind: `Use`, `Claim`, `Unpack` or `PathUse`."""
    return [step for step in unsafe_steps(call) if isinstance(step, kind)]
