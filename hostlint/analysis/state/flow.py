"""Follows one parse to callees and callers, and through attributes and module variables."""

from collections.abc import Sequence
from typing import TypeVar

import libcst as cst

from hostlint.analysis.state import claims, functions, statements
from hostlint.analysis.state.accesses import file_parsed
from hostlint.analysis.state.definitions import own_receiver
from hostlint.analysis.state.facts import LIST, MISSING, OBJECT, Facts
from hostlint.analysis.state.files import Role, role_for, role_of
from hostlint.analysis.state.frames import Frame, Store, Trace
from hostlint.analysis.state.guards import parse_handler
from hostlint.analysis.state.leads import has_sink, returns_a_scalar
from hostlint.analysis.state.ranking import worth_reporting
from hostlint.analysis.state.sources import first_of_its_kind, is_checked, is_in_source, source_of
from hostlint.analysis.state.steps import Route, Step
from hostlint.analysis.state.streams import is_own_text, is_successful_answer
from hostlint.analysis.state.users import is_private, own_callers, readers, result_users
from hostlint.analysis.state.values import Raw, State, Value, carrying, raws
from hostlint.resolve.pieces import piece_of
from hostlint.resolve.scopes import enclosing_class, word_pattern
from hostlint.semantic import Function, enclosing_function, memoised, module_of, mro, scope_of
from hostlint.source.syntax import argument, dotted, last_name, statement_of
from hostlint.source.tree import ancestors

S = TypeVar("S", bound=Step)
_OUTER_CHECKS: dict[str, Facts] = {"dict": {(): OBJECT}, "list": {(): LIST}}
_MOST_HOPS = 5
_MOST_PLACES = 40


def _is_unchecked(value: Value | None) -> bool:
    return any(raw.kinds({}) for raw in raws(value))


def _may_matter_above(function: Function, result: Value | None) -> bool:
    return not returns_a_scalar(function) or any(raw.kinds({}) & MISSING for raw in raws(result))


def _route_to(user: cst.CSTNode, route: Route) -> Route | None:
    role = role_for(route.file, user) if route.file and type(user) is cst.Call else None
    if role and role.kind == "shipped":
        return None
    if role and (role.kind == "state" or route.role.is_given):
        route = route._replace(role=role)
    handler = route.handler or parse_handler(user, route.source, False)
    return route._replace(handler=handler).through("returned to this caller", user)


def _is_other_subclass(user: cst.CSTNode, method: Function, route: Route) -> bool:
    """A base's method gets the value from one subclass's override. Its other subclasses never do."""
    origin, caller = enclosing_class(route.parse), enclosing_class(user)
    if not origin or not caller or method.cls is origin or method.cls not in mro(origin):
        return False
    return method.cls in mro(caller) and caller not in mro(origin) and origin not in mro(caller)


def _is_reached_through_callers(method: Function, read: cst.BaseExpression) -> bool:
    """A private method whose callers all read the attribute too is run from them, after their checks."""
    calls = own_callers(method) if is_private(method) and own_receiver(read) else []
    word = word_pattern(last_name(read))
    return bool(calls) and all(
        own_receiver(call) and (caller := enclosing_function(call)) and word.search(caller.masked)
        for call in calls
    )


class _Follower:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.seen: set[object] = set()

    def run(self, frame: Frame, node: cst.CSTNode) -> None:
        """Runs the code around `node`, and then the code that gets its result."""
        if frame.function is None:
            _run_module(frame, node)
            functions.keep_stores(frame)
        else:
            self._hand_up(frame, frame.function, functions.run_function(frame, frame.function))

    def _hand_up(self, frame: Frame, function: Function, result: Value | None) -> None:
        names, facts = frame.state.names, frame.state.facts
        held = {name: carrying(names[name], facts) for name in frame.stored if "." in name and name in names}
        is_helper = bool(held) and is_private(function)
        users: Sequence[cst.BaseExpression] = own_callers(function) if is_helper else []
        if _is_unchecked(result) and (frame.is_thorough or _may_matter_above(function, result)):
            users = result_users(function, bool(frame.route.file))
        # What a private method leaves on `self` may yet be checked by the method that called it.
        if not (is_helper and users and all(map(own_receiver, users))):
            functions.keep_stores(frame)
            held = {}
        for user in users if held or _is_unchecked(result) else ():
            route = None if _is_other_subclass(user, function, frame.route) else _route_to(user, frame.route)
            if route and self._is_new(user, route):
                caller = Frame(self.trace, route, enclosing_function(user), start=(user, result, State(held)))
                caller.stored = {name: frame.stored[name] for name in held}
                self.run(caller, user)

    def _is_new(self, place: object, route: Route) -> bool:
        key = place, route.is_suspect
        if key in self.seen or len(route.hops) > _MOST_HOPS or len(self.seen) >= _MOST_PLACES:
            return False
        self.seen.add(key)
        return True

    def spread(self, store: Store) -> None:
        """Runs the functions that read an attribute or a module variable."""
        target, value, route, writer = store
        home = target[0].module if isinstance(target, tuple) else module_of(target)
        if not Frame(self.trace, route, writer).is_thorough and not has_sink(home.source.masked):
            return
        for read in readers(target, bool(route.file)) if _is_unchecked(value) else ():
            function, name = enclosing_function(read), dotted(read)
            if not name or not function or function is writer or _is_reached_through_callers(function, read):
                continue
            if self._is_new((function, name), route):
                self.run(Frame(self.trace, route, function, State({name: value})), read)


def _run_module(frame: Frame, node: cst.CSTNode) -> None:
    """Runs a statement at the top of a module or class, and the later ones that name what it binds."""
    piece = piece_of(node)
    around = [above for above, _ in ancestors(node) if isinstance(above, cst.BaseStatement)]
    statements.run(frame, around[-1] if around else statement_of(node))
    for later in piece.module.pieces if scope_of(node) is None else ():
        is_later = later.cut.start > piece.cut.start and later.cut.kind in ("simple", "compound")
        if is_later and any(
            raws(value) and name in later.masked for name, value in frame.state.names.items()
        ):
            statements.run(frame, later.node)
    claims.close_all(frame)


def route_of(call: cst.Call) -> Route | None:
    """Where a call's result comes from, if it is JSON that the program has no reason to trust."""
    source = source_of(call)
    if (
        source is None
        or is_checked(call, source)
        or is_in_source(call)
        or first_of_its_kind(call) is not call
    ):
        return None
    given = argument(call, 0) if source.reads == "text" else None
    if given and is_own_text(given):
        return None
    file = file_parsed(call)
    role = role_of(file) if file else Role("other")
    handler = parse_handler(call, source, file is not None)
    has_contract = handler is not None and file is None and is_successful_answer(call)
    return None if role.kind == "shipped" else Route(call, source, file, role, handler, has_contract)


@memoised(())
def unsafe_steps(call: cst.Call) -> list[Step]:
    """For a call that parses JSON: the first unsafe step of each kind in each file."""
    route = route_of(call)
    if route is None:
        return []
    trace = Trace(module_of(call).wants_strict)
    follower = _Follower(trace)
    start = call, Raw(known=_OUTER_CHECKS.get(route.source.returns, {})), State()
    follower.run(Frame(trace, route, enclosing_function(call), start=start), call)
    for store in trace.stores:
        follower.spread(store)
    return worth_reporting(trace.steps)


def steps_of(call: cst.Call, kind: type[S]) -> list[S]:
    return [step for step in unsafe_steps(call) if isinstance(step, kind)]
