"""Tells new findings from those that a baseline records. Each entry hides one finding, never two."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from hostlint.config.selection import per_file_ignores
from hostlint.config.settings import Settings
from hostlint.engine.outcome import UNREADABLE, Checked, Report
from hostlint.engine.run import run
from hostlint.errors import HostlintError
from hostlint.findings import Finding, RuleInfo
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
    kept: int
    """Entries that were not found again, but stay because that proves nothing."""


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
            broken = {finding.filename for finding in part.findings if finding.code == UNREADABLE}
            for entry, count in self._gone(free, part).items():
                stale += count if self._covers(entry.file) and entry.file not in broken else 0
        if report.failures or any(finding.code == UNREADABLE for finding in new):
            stale = 0
        return Sifted(sorted(new, key=Finding.order), len(report.findings) - len(new), stale)

    def recorded(self, report: Report) -> dict[str, Counter[Entry]]:
        """What the baselines that an update would write hold now."""
        paths = [path for one in report.projects if (path := self.path_for(one.settings))]
        if not paths:
            raise HostlintError("--update-baseline needs `--baseline FILE` or the `baseline` setting")
        return {path: read_entries(path) if os.path.lexists(path) else Counter() for path in paths}

    def update(self, report: Report) -> list[Update]:
        """Records the findings. An entry goes only if its finding was looked for and is no longer there."""
        parts = self._parts(report)
        updates = []
        for path, before in self.recorded(report).items():
            part, free = parts[path], before.copy()
            added = self._match(free, part)
            gone = self._gone(free, part)
            entries = free - gone + Counter(map(Entry.of, part.findings))
            kept = _unproven(before - entries, entries, part.projects)
            entries += kept
            write_entries(path, entries)
            # An entry that is kept was not moved, so the finding that took its place is a new one.
            new = len(added) + (kept - gone).total()
            updates.append(Update(path, entries.total(), new, (gone - kept).total(), kept.total()))
        return updates

    def left_out(self, report: Report) -> list[Settings]:
        """Returns the settings of the checked projects that have no baseline."""
        return [project.settings for project in report.projects if not self.path_for(project.settings)]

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
        """The unmatched entries that this run looked for."""
        sought = _sought(report.projects, report.rules, self._covers)
        return Counter({entry: free[entry] for entry in +free if sought(entry)})

    def _match(self, free: Counter[Entry], report: Report) -> list[Finding]:
        """Takes from `free` an entry for each finding that has one, and returns the other findings."""
        left = _match_within_files(free, report.findings, report.projects, report.rules)
        recorded = {_MOVED(entry) for entry in +free}
        if not any(_MOVED(Entry.of(finding)) in recorded for finding in left):
            return left
        wider = [self._check_project(one.settings) for one in report.projects if not self._is_whole(one)]
        projects = [*report.projects, *(project for one in wider for project in one.projects)]
        ours = {path for one in report.projects for path in one.files}
        others = {finding for one in wider for finding in one.findings if finding.filename not in ours}
        # Findings elsewhere choose first: the copy is more likely in the files being checked.
        spare = free.copy()
        rivals = _match_within_files(spare, sorted(others, key=Finding.order), projects, report.rules)
        sought = _sought(projects, report.rules, lambda path: True)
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


def _is_deleted(path: str) -> bool:
    """Returns whether a file is known not to exist; one in a folder that cannot be read may."""
    try:
        os.lstat(path)
    except (OSError, ValueError) as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError | ValueError)
    return False


def _unproven(dropped: Counter[Entry], rest: Counter[Entry], projects: Sequence[Checked]) -> Counter[Entry]:
    """Returns those of the entries that an update would drop whose findings may still be there."""
    innermost_first = sorted(projects, key=lambda project: project.settings.root, reverse=True)
    homes = {path: index for index, project in enumerate(innermost_first) for path in project.files}
    roots = [os.path.join(project.settings.root, "") for project in innermost_first]
    by_project: defaultdict[int, Counter[Entry]] = defaultdict(Counter)
    for entry, count in dropped.items():
        if not _is_deleted(entry.file):
            around = next((index for index, root in enumerate(roots) if entry.file.startswith(root)), 0)
            by_project[homes.get(entry.file, around)][entry] = count
    kept: Counter[Entry] = Counter()
    for index, entries in by_project.items():
        from hostlint.report.recheck import unproven  # it needs LibCST

        kept += unproven(entries, rest, innermost_first[index])
    return kept


def _sought(
    projects: Sequence[Checked], rules: Sequence[RuleInfo], covers: Callable[[str], bool]
) -> Callable[[Entry], bool]:
    """Whether a check of the projects looked for an entry's finding; `covers` speaks for deleted files."""
    homes = {path: project for project in projects for path in project.files}
    ignored = {project.settings.root: per_file_ignores(project.settings, rules, True) for project in projects}

    def has_run(entry: Entry, project: Checked) -> bool:
        return entry.code in project.codes and (project.settings.strict or not entry.strict)

    def sought(entry: Entry) -> bool:
        if home := homes.get(entry.file):
            return has_run(entry, home) and entry.code not in ignored[home.settings.root](entry.file)
        return (
            covers(entry.file)
            and _is_deleted(entry.file)
            and any(has_run(entry, project) for project in projects)
        )

    return sought


def _match_within_files(
    free: Counter[Entry], findings: Iterable[Finding], projects: Sequence[Checked], rules: Sequence[RuleInfo]
) -> list[Finding]:
    left = _pair(free, findings, lambda entry: True, _UNCHANGED)
    return _pair(free, left, _sought(projects, rules, lambda path: False), _EDITED_AROUND, _MOVED_IN_FILE)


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
