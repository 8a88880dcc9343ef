"""Where a value came from, and what has been checked about it on this path. See docs/state.md."""

from hostlint.analysis.state.damage import FailingRead, InPlaceWrite, failing_read, in_place_writes
from hostlint.analysis.state.facts import describe, listed, subject
from hostlint.analysis.state.files import Role, role_of
from hostlint.analysis.state.fixes import replacing_fix
from hostlint.analysis.state.following import steps_of, unsafe_steps
from hostlint.analysis.state.routes import route_of
from hostlint.analysis.state.rule import JsonRule
from hostlint.analysis.state.sources import is_writer, source_of
from hostlint.analysis.state.steps import Claim, PathUse, Route, Step, Unpack, Use
from hostlint.analysis.state.streams import file_parsed
from hostlint.analysis.state.triggers import read_triggers, value_triggers, write_triggers
from hostlint.analysis.state.writes import files_written, is_in_place

__all__ = [
    "Claim",
    "FailingRead",
    "InPlaceWrite",
    "JsonRule",
    "PathUse",
    "Role",
    "Route",
    "Step",
    "Unpack",
    "Use",
    "describe",
    "failing_read",
    "file_parsed",
    "files_written",
    "in_place_writes",
    "is_in_place",
    "is_writer",
    "listed",
    "read_triggers",
    "replacing_fix",
    "role_of",
    "route_of",
    "source_of",
    "steps_of",
    "subject",
    "unsafe_steps",
    "value_triggers",
    "write_triggers",
]
