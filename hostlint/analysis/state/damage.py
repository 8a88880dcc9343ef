"""The reads that fail on a damaged file, and the writes that can damage one."""

from itertools import takewhile
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.state.accesses import Access, accesses_of
from hostlint.analysis.state.confidence import Evidence, is_default
from hostlint.analysis.state.facts import listed
from hostlint.analysis.state.files import Place, Role, is_routine, role_in
from hostlint.analysis.state.guards import Escape, escape_of, is_caught_along, mistaken_handlers
from hostlint.analysis.state.sources import parsed_argument, source_of
from hostlint.analysis.state.streams import content_sources, file_parsed, opened_by
from hostlint.analysis.state.writes import Write, damage_to, writes_at
from hostlint.config.state import JsonSource
from hostlint.flow import error_class
from hostlint.resolve.references import wants_strict_nearby
from hostlint.semantic import module_of
from hostlint.source.tree import parent


class FailingRead(NamedTuple):
    """A parse whose `error` gets out. `what` is `state file`, `file` or `text`."""

    source: JsonSource
    what: str
    damage: str
    """What makes the parser raise."""
    error: str
    is_uncaught: bool
    """Whether it has been shown that nothing catches it on some way up."""
    has_wrong_handler: bool
    related: list[Place]
    strict: bool

    @property
    def to_catch(self) -> str:
        """The classes for a handler, as a message names them."""
        errors = self.source.raises
        is_value_error = all(error_class(error).derives_from("ValueError") for error in errors)
        return "`ValueError`" if is_value_error else listed(f"`{error}`" for error in errors)


class InPlaceWrite(NamedTuple):
    """A write that destroys the old content first or, with `leaves_tail`, leaves the end of it."""

    write: Write
    role: Role
    leaves_tail: bool
    strict: bool


def _misdecodes(read: Access, source: JsonSource) -> bool:
    file = read.file
    ways = read.way, [file.through or file.call], [file.call]
    can_raise = file.can_misdecode(source.decodes)
    return can_raise and all(escape_of(way, "UnicodeDecodeError") > Escape.UNKNOWN for way in ways)


def _parses_lines(parse: cst.Call) -> bool:
    """Returns whether the text is one of those that a loop takes from the file, as in JSON Lines."""
    given = parsed_argument(parse)
    sources = (source.node for source in content_sources(given)) if given else ()
    before_file = takewhile(lambda node: type(node) is not cst.Call or not opened_by(node), sources)
    return any(isinstance(parent(node), cst.For | cst.CompFor) for node in before_file)


def _failing(parse: cst.Call, source: JsonSource, read: Access | None) -> FailingRead | None:
    wants_strict = module_of(parse).wants_strict
    way = read.way if read else (parse,)
    errors = [error for error in source.raises if not is_caught_along(way, error)]
    mistaken = mistaken_handlers(parse, source) if errors else []
    if not (errors or wants_strict) or not (read or mistaken):
        return None
    role = role_in(read) if read else Role("other")
    signs = role.signs | (Evidence.WRONG_HANDLER if mistaken else Evidence.NONE)
    if source.empty == "raises":
        signs |= Evidence.EMPTY_RAISES
    is_shown = is_default("read", role.producer, signs)
    if role.kind == "shipped" or not (is_shown or wants_strict):
        return None
    what = "text" if read is None else "state file" if role.kind == "state" else "file"
    damage = "empty or cut short" if source.empty == "raises" and not _parses_lines(parse) else "cut short"
    related: list[Place] = [("the file is read here", read.file.call), *role.evidence] if read else []
    related += [("this catches another parser's error", catcher) for catcher in mistaken]
    for error in errors:
        if escape := escape_of(way, error):
            strict = not is_shown or escape is Escape.UNKNOWN
            return FailingRead(
                source, what, damage, error, escape is Escape.CERTAIN, bool(mistaken), related, strict
            )
    if read and wants_strict and role.kind == "state" and _misdecodes(read, source):
        return FailingRead(source, what, damage, "UnicodeDecodeError", False, False, related, True)
    return None


def failing_read(parse: cst.Call) -> FailingRead | None:
    """Returns how a call that parses fails on a damaged file, if it does."""
    source = source_of(parse)
    if source is None or source.reads == "network":
        return None
    if not module_of(parse).wants_strict and all(is_caught_along([parse], error) for error in source.raises):
        return None
    file = file_parsed(parse)
    reads: list[Access | None] = [*accesses_of(file, parse)] if file else [None]
    found = filter(None, (_failing(parse, source, read) for read in reads))
    return min(found, key=lambda read: (read.strict, read.what != "state file"), default=None)


def _in_place(write: Write, access: Access) -> InPlaceWrite | None:
    damage = damage_to(write.file, access.named_by)
    if damage not in ("emptied", "old tail") or write.is_empty:
        return None
    if not (damage == "old tail" or is_routine(access) or wants_strict_nearby(module_of(write.sink))):
        return None
    role = role_in(access)
    if role.kind != "state" and Evidence.READ_BACK not in role.signs:
        return None
    signs = role.signs | (Evidence.OLD_TAIL if damage == "old tail" else Evidence.NONE)
    return InPlaceWrite(write, role, damage == "old tail", not is_default("write", role.producer, signs))


def in_place_writes(sink: cst.Call) -> list[InPlaceWrite]:
    """Returns the writes in place that a call makes to files which the program keeps or reads back."""
    found = []
    for write in writes_at(sink):
        if damage_to(write.file) in ("emptied", "old tail"):
            each = filter(None, (_in_place(write, access) for access in accesses_of(write.file, sink, write)))
            found += sorted(each, key=lambda candidate: candidate.strict)[:1]
    return found
