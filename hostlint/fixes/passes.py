"""Fixes files in memory, pass after pass until no fix is left, and then writes each of them once."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from hostlint.config.settings import Settings
from hostlint.engine.checker import Checker
from hostlint.engine.outcome import Report
from hostlint.files import write_atomically
from hostlint.findings import Finding
from hostlint.report.escapes import relative
from hostlint.source.contents import python_in
from hostlint.source.discover import folders_up
from hostlint.source.text import NOTEBOOK, Unreadable, decode, read

MAX_PASSES = 30


class Change(NamedTuple):
    old: bytes
    new: bytes
    fixed: int


class Repairs:
    """`shown` picks from a report the findings that are to be fixed if they can be."""

    verbs = "Fixed", "fix"
    noun = "finding"

    def __init__(self, unsafe: bool, shown: Callable[[Report], list[Finding]]) -> None:
        self.unsafe = unsafe
        self._shown = shown
        self.changes: dict[str, Change] = {}
        self.failures: list[str] = []
        self.skipped: list[str] = []

    def plan(self, report: Report, texts: Mapping[str, bytes], named: Iterable[str]) -> None:
        """`texts` holds the content that the report saw instead of the disk's; `named`, the user's paths."""
        fixable = self._fixable(report)
        editable = _editable_folders(report, named)
        for checked in report.projects:
            files = {os.path.realpath(path): path for path in reversed(checked.files) if path in fixable}
            for path in sorted(files.values()):
                if editable.isdisjoint(folders_up(os.path.realpath(path))):
                    reason = "a link leads out of the project. Name it to change it"
                    self.skipped.append(f"{relative(path)} was not changed: {reason}.")
                    continue
                try:
                    data = texts[path] if path in texts else read(path)
                    self.changes[path] = Change(data, data, 0)
                except Unreadable as error:
                    self.failures.append(f"{path}: not fixed: {error.reason}")
            self._converge(checked.settings, sorted(self.changes.keys() & files.values()))
        self.changes = {path: one for path, one in sorted(self.changes.items()) if one.new != one.old}

    def _fixable(self, report: Report) -> dict[str, list[Finding]]:
        found: dict[str, list[Finding]] = {}
        for finding in self._shown(report):
            if self._takes(finding):
                found.setdefault(finding.filename, []).append(finding)
        return found

    def _takes(self, finding: Finding) -> bool:
        return finding.fix is not None and (finding.fix.safe or self.unsafe)

    def _with_fixes(self, path: str, findings: list[Finding]) -> Iterable[Finding]:
        """Returns a file's findings, each with the fix that is to be applied."""
        return findings

    def _converge(self, settings: Settings, paths: list[str]) -> None:
        """Even the first pass checks anew: only then are the positions sure to be those of our bytes."""
        fixable: dict[str, list[Finding]] = {}
        for _ in range(MAX_PASSES):
            if not paths:
                return
            checker = Checker(settings, {path: change.new for path, change in self.changes.items()})
            try:
                fixable = self._fixable(checker.check(paths))
            finally:
                checker.close()
            paths = [path for path in paths if path in fixable and self._apply(path, fixable[path])]
        for path in paths:
            codes = ", ".join(sorted({finding.code for finding in fixable[path]}))
            self.failures.append(f"{path}: not fixed: the fixes of {codes} go on after {MAX_PASSES} passes")
            del self.changes[path]

    def _apply(self, path: str, findings: list[Finding]) -> bool:
        from hostlint.fixes.apply import apply_fixes, apply_to_notebook, parses

        owners = {finding.fix: finding for finding in self._with_fixes(path, findings) if finding.fix}
        change = self.changes[path]
        apply = apply_to_notebook if path.endswith(NOTEBOOK) else apply_fixes
        result = apply(change.new, owners)
        if result.data != change.new:
            self.changes[path] = Change(change.old, result.data, change.fixed + len(result.applied))
            return True
        if result.refused and not parses(decode(python_in(path, change.new))):
            self.skipped.append(f"{relative(path)} was not fixed, because it has a syntax error.")
        else:
            self.failures += [
                f"{path}:{owners[fix].location.row}: the fix of {owners[fix].code} was not applied: {reason}"
                for fix, reason in result.refused
            ]
        return False

    def write(self) -> None:
        for path, change in list(self.changes.items()):
            if problem := _write(path, change):
                self.failures.append(f"{path}: not fixed: {problem}")
                del self.changes[path]


def _editable_folders(report: Report, named: Iterable[str]) -> set[str]:
    """Returns where the named paths and their projects really are, past any links."""
    paths = set(map(os.path.abspath, named))
    above = {folder for path in paths for folder in folders_up(path)}
    roots = {checked.settings.root for checked in report.projects} & above
    return set(map(os.path.realpath, paths | roots))


def _write(path: str, change: Change) -> str | None:
    try:
        if read(path) != change.old:
            return "the file changed while it was being checked"
        if not os.access(path, os.W_OK):
            return "the file is read-only"
        write_atomically(path, change.new)
    except Unreadable as error:
        return error.reason
    except OSError as error:
        return f"cannot write the file: {error.strerror}"
    return None
