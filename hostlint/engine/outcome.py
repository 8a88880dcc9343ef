"""What passes between the parts of a run. Plain data: nothing here needs LibCST."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hostlint.config import selection
from hostlint.config.settings import Settings
from hostlint.findings import Finding, RuleInfo
from hostlint.source.suppressions import Suppression

UNREADABLE = selection.UNREADABLE
UNUSED_SUPPRESSION = "HL002"
HOST_RULES = "HL2"
Aliases = dict[str, list[int]]
"""For each word that stands for a trigger word, the indexes of those triggers."""


class Job(NamedTuple):
    path: str
    hits: Sequence[int]
    aliases: Aliases
    focus: tuple[str, ...]
    """If not empty, the file is run only for what it causes in these files."""


class Outcome(NamedTuple):
    """The result of one file's check, and what it depends on."""

    findings: Sequence[Finding] = ()
    suppressions: Sequence[Suppression] = ()
    failures: Sequence[str] = ()
    focus: Sequence[str] = ()
    cut_searches: int = 0
    """How many searches reached a limit."""
    files: Mapping[str, str] = {}
    """The files that were read, with their digests."""
    probes: Mapping[str, str] = {}
    searches: Sequence[str] = ()
    """The words for which the whole project was searched."""
    lasting: bool = True
    """False when the same input might give another outcome."""


class Checked(NamedTuple):
    """What was looked at in one project."""

    settings: Settings
    files: Sequence[str]
    codes: frozenset[str]
    missing_packages: Sequence[str] = ()
    """What the files import and could not be checked against, because it is not installed."""
    cut_searches: int = 0


class Report(NamedTuple):
    findings: list[Finding]
    """Sorted, without those that are suppressed. No baseline has been applied."""
    failures: list[str]
    """Plugins that did not load and rules that crashed: the findings may be incomplete."""
    projects: list[Checked]
    rules: Sequence[RuleInfo]
