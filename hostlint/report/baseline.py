"""Tells new findings from those that a baseline records. Each entry hides one finding, never two."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from hostlint.config.settings import Settings
from hostlint.engine.outcome import UNREADABLE, Checked, Report
from hostlint.engine.run import run
from hostlint.errors import HostlintError
from hostlint.findings import Finding
from hostlint.report.entries import Entry, read_entries, write_entries
from hostlint.report.escapes import relative

Key = Callable[[Entry], object]
_UNCHANGED: Key = attrgetter("file", "code", "scope", "source", "statement")
_EDITED_AROUND: Key = attrgetter("file", "code", "scope", "source")
_MOVED_IN_FILE: Key = attrgetter("file", "code", "source", "statement")
_MOVED_WITH_SCOPE: Key = attrgetter("code", "scope", "source", "statement")
_MOVED: Key = attrgetter("code", "source", "statement")


class Sifted(NamedTuple):
    findings: list[Finding]
    """Those that no baseline records."""
    hidden: int = 0
    stale: int = 0
    """Recorded findings that are gone. Counted only under the folders that were checked."""


class Update(NamedTuple):
    path: str
    total: int
    added: int
    removed: int


class Baselines:
    """The baselines of one run over `paths`: the file that is `given`, or else each project's own.

    `check_project` reports on a whole project. A run on some files needs it only when a finding there
    is recorded for another file, to learn whether it was moved or copied.
    """

    def __init__(
        self,
        given: str | None = None,
        paths: Iterable[str] = (),
        texts: Mapping[str, bytes] | None = None,
        check_project: Callable[[Settings], Report] | None = None,
    ) -> None:
        self._given = given
        self._folders = tuple(os.path.join(os.path.abspath(path), "") for path in paths)
        self._check_project = check_project or (lambda one: run([one.root], one.options, texts))

    def path_for(self, settings: Settings) -> str | None:
        if self._given is not None:
            return _spelled_from(settings.root, self._given)
        return settings.path(settings.table["baseline"]) if "baseline" in settings.table else None

    def sift(self, report: Report) -> Sifted:
        new: list[Finding] = []
        stale = 0
        for path, part in self._parts(report).items():
            if path is None:
                new += part.findings
                continue
            free = read_entries(path)
            new += self._match(free, part)
            stale += sum(count for entry, count in self._gone(free, part).items() if self._covers(entry.file))
        return Sifted(sorted(new, key=Finding.order), len(report.findings) - len(new), stale)

    def recorded(self, report: Report) -> dict[str, Counter[Entry]]:
        """What the baselines that an update would write hold now."""
        paths = [path for one in report.projects if (path := self.path_for(one.settings))]
        if not paths:
            raise HostlintError("--update-baseline needs `--baseline FILE` or the `baseline` setting")
        return {path: read_entries(path) if os.path.lexists(path) else Counter() for path in paths}

    def update(self, report: Report) -> list[Update]:
        """Records the findings. Entries for files and rules that were not checked are kept."""
        parts = self._parts(report)
        updates = []
        for path, free in self.recorded(report).items():
            part = parts[path]
            added = self._match(free, part)
            gone = self._gone(free, part)
            entries = free - gone + Counter(map(Entry.of, part.findings))
            write_entries(path, entries)
            updates.append(Update(path, entries.total(), len(added), gone.total()))
        return updates

    def _parts(self, report: Report) -> dict[str | None, Report]:
        """The report, split by baseline file."""
        parts: dict[str | None, Report] = {}
        homes: dict[str, Report] = {}
        for one in report.projects:
            part = parts.setdefault(self.path_for(one.settings), report._replace(findings=[], projects=[]))
            part.projects.append(one)
            homes |= dict.fromkeys(one.files, part)
        for finding in report.findings:  # unreadable code is reported in files that were not asked for, too
            homes.get(finding.filename, next(iter(parts.values()))).findings.append(finding)
        return parts

    def _covers(self, path: str) -> bool:
        return path.startswith(self._folders)

    def _is_whole(self, checked: Checked) -> bool:
        return self._covers(os.path.join(checked.settings.root, ""))

    def _gone(self, free: Counter[Entry], report: Report) -> Counter[Entry]:
        """The unmatched entries that this run would have found. Unreadable code may still hold its own."""
        sought = _sought(report.projects, self._covers)
        broken = {one.filename for one in report.findings if one.code == UNREADABLE}
        gone = (one for one in +free if sought(one) and (one.file not in broken or one.code == UNREADABLE))
        return Counter({entry: free[entry] for entry in gone})

    def _match(self, free: Counter[Entry], report: Report) -> list[Finding]:
        """Takes from `free` an entry for each finding that has one, and returns the other findings."""
        left = _match_within_files(free, report.findings, report.projects)
        recorded = {_MOVED(entry) for entry in +free}
        if not any(_MOVED(Entry.of(finding)) in recorded for finding in left):
            return left
        wider = [self._check_project(one.settings) for one in report.projects if not self._is_whole(one)]
        projects = [*report.projects, *(project for one in wider for project in one.projects)]
        ours = {path for one in report.projects for path in one.files}
        others = {finding for one in wider for finding in one.findings if finding.filename not in ours}
        # Findings elsewhere choose first: the copy is more likely in the files being checked.
        spare = free.copy()
        rivals = _match_within_files(spare, sorted(others, key=Finding.order), projects)
        sought = _sought(projects, lambda path: True)
        _pair(spare, rivals, sought, _MOVED_WITH_SCOPE, _MOVED)
        before = spare.copy()
        left = _pair(spare, left, sought, _MOVED_WITH_SCOPE, _MOVED)
        free -= before - spare
        return left


def _spelled_from(root: str, path: str) -> str:
    """The absolute path, through the same symbolic links as `root`, so that file names below both agree."""
    folder, name = os.path.split(os.path.abspath(path))
    real = os.path.realpath(folder)
    respelled = os.path.normpath(os.path.join(root, relative(real, os.path.realpath(root))))
    return os.path.join(respelled if os.path.realpath(respelled) == real else folder, name)


def _sought(projects: Sequence[Checked], covers: Callable[[str], bool]) -> Callable[[Entry], bool]:
    """Whether a check of the projects looked for an entry's finding; `covers` speaks for deleted files."""
    homes = {path: one for one in projects for path in one.files}

    def sought(entry: Entry) -> bool:
        if entry.file in homes:
            checks: Sequence[Checked] = [homes[entry.file]]
        else:
            checks = projects if covers(entry.file) and not os.path.exists(entry.file) else []
        return any(entry.code in one.codes and (one.settings.strict or not entry.strict) for one in checks)

    return sought


def _match_within_files(
    free: Counter[Entry], findings: Iterable[Finding], projects: Sequence[Checked]
) -> list[Finding]:
    left = _pair(free, findings, lambda entry: True, _UNCHANGED)
    return _pair(free, left, _sought(projects, lambda path: False), _EDITED_AROUND, _MOVED_IN_FILE)


def _pair(
    free: Counter[Entry], findings: Iterable[Finding], usable: Callable[[Entry], bool], *keys: Key
) -> list[Finding]:
    """Pairs findings with entries by each key in turn, and returns the findings that are left."""
    left = list(findings)
    for key in keys if left else ():
        candidates: dict[object, list[Entry]] = {}
        for entry in sorted(filter(usable, +free)):
            candidates.setdefault(key(entry), []).append(entry)
        unpaired = []
        for finding in left:
            if match := next((one for one in candidates.get(key(Entry.of(finding)), ()) if free[one]), None):
                free[match] -= 1
            else:
                unpaired.append(finding)
        left = unpaired
    return left
