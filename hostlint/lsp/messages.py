"""What passes between the server and its worker."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hostlint.config.settings import Options
from hostlint.findings import Finding, Location, RuleInfo


class Setup(NamedTuple):
    """The server's flags."""

    options: Options
    baseline: str | None
    unsafe_fixes: bool


class Changes(NamedTuple):
    """What has happened in the editor since the worker's last answer."""

    texts: Mapping[str, str | None]
    """None for a document that was closed."""
    folders: tuple[str, ...]
    on_disk: bool


class Result(NamedTuple):
    findings: Sequence[Finding] = ()
    problems: Sequence[str] = ()
    """Why the findings may be incomplete: bad settings, a plugin that failed."""


class Declaration(NamedTuple):
    """What a host declares for the name between `location` and `end_location`."""

    signature: str
    """A line for each overload."""
    place: str
    location: Location
    end_location: Location


class Facts(NamedTuple):
    """What a hover needs beside the findings."""

    rules: Sequence[RuleInfo] = ()
    declaration: Declaration | None = None
