"""Where a parsed document comes from, and what the code around the parse shows that its author expected."""

import libcst as cst

from hostlint.analysis.state.accesses import accesses_of
from hostlint.analysis.state.confidence import Evidence
from hostlint.analysis.state.facts import ANY, EVERY, LIST, NULL, OBJECT, Facts
from hostlint.analysis.state.files import Role, strongest_role
from hostlint.analysis.state.guards import parse_handler
from hostlint.analysis.state.producers import (
    is_in_exception_class,
    is_own_text,
    producer_of,
    starts_with_brace,
)
from hostlint.analysis.state.sources import (
    attribute_source,
    first_of_its_kind,
    is_checked,
    is_in_source,
    is_silenced,
    parsed_argument,
    source_of,
)
from hostlint.analysis.state.steps import Parse, Route
from hostlint.analysis.state.streams import file_parsed
from hostlint.analysis.state.values import Raw
from hostlint.flow import Catcher
from hostlint.source.syntax import dotted, is_name, leaves, statements, targets
from hostlint.source.tree import parent


def _assigns_none(handler: Catcher, parse: cst.Call) -> bool:
    """Returns whether a handler sets the parse's own target to None, and goes on."""
    above = parent(parse)
    ours = {dotted(target) for target in targets(above if type(above) is cst.Await else parse)}
    if isinstance(handler, cst.WithItem) or leaves(handler.body):
        return False
    emptied = [
        line for line in statements(handler.body) if type(line) is cst.Assign and is_name(line.value, "None")
    ]
    return any(dotted(target.target) in ours for line in emptied for target in line.targets)


def route_of(call: Parse) -> Route | None:
    """Returns where a call's result comes from: the parser, the file, the handler. None if it is trusted."""
    if isinstance(call, cst.Attribute):
        source = attribute_source(call)
        return Route(call, source, None, Role("other"), "request", None) if source else None
    source = source_of(call)
    if (
        source is None
        or is_checked(call, source)
        or is_in_source(call)
        or first_of_its_kind(call) is not call
    ):
        return None
    given = parsed_argument(call) if source.reads == "text" else None
    if given and is_own_text(given):
        return None
    file = file_parsed(call)
    role = strongest_role(accesses_of(file, call)) if file else Role("other")
    if role.kind == "shipped":
        return None
    handler = parse_handler(call, source, file is not None)
    evidence = Evidence.EXPECTED if handler else Evidence.NONE
    if is_silenced(call, source) or (handler and _assigns_none(handler, call)):
        evidence |= Evidence.GIVES_NONE
    if is_in_exception_class(call):
        evidence |= Evidence.BUILDS_ERROR
    if source.empty == "null":
        evidence |= Evidence.EMPTY_IS_NULL
    return Route(
        call, source, file, role, role.producer if file else producer_of(call, source), handler, evidence
    )


def route_to(user: cst.CSTNode, route: Route) -> Route | None:
    """Returns the route to a caller, who may be the one to name the file or pass the text."""
    parse, file = route.parse, route.file
    if isinstance(parse, cst.Attribute):
        return route.through("returned to this caller", user)
    if file and (own := [read for read in accesses_of(file, parse) if user in read.named_by]):
        role = strongest_role(own)
        route = route._replace(role=role, producer=role.producer)
    elif not file and not route.hops:
        route = route._replace(producer=producer_of(parse, route.source, user))
    if route.handler is None and (handler := parse_handler(user, route.source, False)):
        route = route._replace(handler=handler, evidence=route.evidence | Evidence.EXPECTED)
    return None if route.role.kind == "shipped" else route.through("returned to this caller", user)


def first_value(route: Route) -> Raw:
    """Returns the document, with what the parser or its text guarantees."""
    returns, parse = route.source.returns, route.parse
    known: Facts = {}
    if returns == "list":
        known = {(): LIST}
    elif returns == "dict" or (type(parse) is cst.Call and not route.file and starts_with_brace(parse)):
        known = {(): OBJECT}
    if route.source.empty == "object":  # a format without null
        known = {**known, **{(EVERY,) * depth: ANY & ~NULL for depth in range(1, 5)}}
    return Raw(known=known)
