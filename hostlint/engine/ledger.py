"""The outcomes that are still true, and how to tell when one no longer is."""

import os
import sys
import time
from collections.abc import Iterable
from typing import NamedTuple

from hostlint.engine.outcome import Aliases, Outcome
from hostlint.resolve.workspace import Workspace

_SETTLED_NS = 2_000_000_000
QUIET = Outcome()


class Needs(NamedTuple):
    files: Iterable[str]
    probes: Iterable[str]
    searches: Iterable[str]


def stamp(path: str) -> str:
    """Changes whenever the file does, unless that was only a moment ago."""
    try:
        status = os.stat(path)
    except OSError:
        return "missing"
    return f"{status.st_ctime_ns} {status.st_mtime_ns} {status.st_size} {status.st_ino}"


class Ledger:
    """Without `records` it only collects the outcomes of one run."""

    def __init__(self, workspace: Workspace, records: bool) -> None:
        self.workspace = workspace
        self.records = records
        self.outcomes: dict[str, Outcome] = {}
        self.needs: dict[str, Needs] = {}
        self.exports: dict[str, Aliases] = {}
        self.missing_imports: dict[str, list[str]] = {}
        """For each file that has some, the packages that it imports and that are not installed."""
        self.stamps: dict[str, str] = {}
        self.digests: dict[str, str] = {}
        self.probes: dict[str, str] = {}
        self.doubtful: set[str] = set()
        """Outcomes that serve this run but must not be kept."""
        self.modified = False

    def add(self, path: str, outcome: Outcome) -> None:
        self.modified = True
        self.outcomes[path] = (
            outcome._replace(files={}, probes={}, searches=()) if outcome != QUIET else QUIET
        )
        if not self.records:
            return
        files = outcome.files or ({path: self.workspace.digest(path)} if path else {})
        facts = ((self.digests, files), (self.probes, outcome.probes))
        # Something that changed during the run may have been seen in two states.
        clashes = sum(known.setdefault(key, new) != new for known, seen in facts for key, new in seen.items())
        if clashes or outcome.failures or not outcome.lasting:
            self.doubtful.add(path)
        if outcome.files or outcome.probes:
            self.needs[path] = Needs(
                *([*map(sys.intern, one)] for one in (files, outcome.probes, outcome.searches))
            )

    def drop(self, path: str) -> None:
        self.needs.pop(path, None)
        self.doubtful.discard(path)
        if self.outcomes.pop(path, None) is not None:
            self.modified = True

    def refresh(self) -> set[str]:
        """Looks at the disk, drops what is out of date, and returns the files that changed."""
        workspace, stamps = self.workspace, self.stamps
        fresh = str(time.time_ns() - _SETTLED_NS)
        touched = []
        for path in dict.fromkeys((*workspace.listed_files(), *stamps, *self.digests)):
            if path not in stamps and workspace.has_read(path):
                self.digests.setdefault(path, workspace.digest(path))
            now = stamp(path)
            if now != stamps.get(path) or path in workspace.texts:
                touched.append(path)
                is_fresh = now != "missing" and now > fresh
                stamps[path] = "" if is_fresh or path in workspace.texts else now
        self.modified = self.modified or bool(touched)
        answers = {question: workspace.probe(question) for question in self.probes}
        moved = {question for question, answer in answers.items() if answer != self.probes[question]}
        self.probes = answers
        changed = self.changed(touched, moved)
        for path in (path for path in touched if stamps[path] == "missing" and path not in self.digests):
            del stamps[path]
            self.exports.pop(path, None)
        return changed

    def changed(self, paths: Iterable[str], probes: Iterable[str] = ()) -> set[str]:
        """Drops what depends on these files, if their content is new, or on these probes."""
        workspace, digests, moved = self.workspace, self.digests, set(probes)
        paths = list(paths)
        workspace.forget(paths)
        changed = {path for path in paths if path not in digests or digests[path] != workspace.digest(path)}
        for path in (*changed, *self.doubtful):
            self.drop(path)
        for path in changed:
            digests.pop(path, None)
        has_new_imports = bool(changed) and workspace.reindex(changed)
        if changed or moved:
            self.modified = True
            searches = {search for needs in self.needs.values() for search in needs.searches}
            found = set(workspace.out_of_date(searches, changed, has_new_imports) if changed else ())
            for path, needs in list(self.needs.items()):
                if not all(map(set.isdisjoint, (changed, moved, found), needs)):
                    self.drop(path)
        return changed
