"""Tells a recorded finding that has been repaired from one that a run was unable to look for."""

import os
import sys
from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property

import libcst as cst

from hostlint.engine.checker import Checker
from hostlint.engine.outcome import HOST_RULES, UNREADABLE, UNUSED_SUPPRESSION, Checked, Report
from hostlint.engine.places import identity
from hostlint.engine.runner import unreadable
from hostlint.findings import Finding
from hostlint.lock.closure import locate_anywhere
from hostlint.lock.opening import ask, open_project
from hostlint.report.entries import Entry
from hostlint.resolve.context import current
from hostlint.resolve.modules import all_imports, neighbours
from hostlint.resolve.pieces import Piece
from hostlint.resolve.scopes import scope_of
from hostlint.source.suppressions import read_suppressions
from hostlint.source.syntax import statement_of
from hostlint.source.tree import descendants


def unproven(dropped: Counter[Entry], rest: Counter[Entry], checked: Checked) -> Counter[Entry]:
    """Returns those of the `dropped` entries whose findings the code may still have, beside the `rest`."""
    recheck = _Recheck(checked, {entry.file for entry in dropped}, rest)
    try:
        return Counter({entry: count for entry, count in dropped.items() if recheck.may_remain(entry)})
    finally:
        recheck.close()


def _nodes_of(pieces: Iterable[Piece]) -> list[cst.CSTNode]:
    """Parses some pieces and their members, and returns all the nodes."""
    nodes = []
    for piece in pieces:
        nodes += descendants(piece.node)
        nodes += _nodes_of(piece.opens.pieces if piece.opens else ())
    return nodes


class _Recheck:
    """Looks closely at some files. The project is checked again only if an entry's code is still there."""

    def __init__(self, checked: Checked, files: set[str], recorded: Counter[Entry]) -> None:
        self.recorded = recorded
        self.checked = checked
        self.files = files
        settings = checked.settings
        # What `--exclude` leaves out may cause findings in the other files.
        options = settings.options._replace(exclude=())
        self.checker = Checker(settings._replace(options=options), {}, records=True)
        self.project = open_project(settings._replace(options=options._replace(eager=True)))
        self.syntax_errors = cache(self._syntax_errors)
        self.causes = cache(self._causes)

    def close(self) -> None:
        self.checker.close()
        self.project.close()

    def may_remain(self, entry: Entry) -> bool:
        errors = self.syntax_errors(entry.file)
        if entry.code == UNREADABLE:
            return entry in Counter(map(Entry.of, errors)) - self.recorded
        if errors:
            return True
        if not ask(self.project, lambda: self._has_code_of(entry)):
            return False
        if self.report.failures or entry in self.missed or self._met_unreadable_code(entry.file):
            return True
        if entry.code == UNUSED_SUPPRESSION:
            return self._names_rule_that_is_off(entry)
        return entry.code.startswith(HOST_RULES) and ask(self.project, lambda: self._lacks_host(entry.file))

    @cached_property
    def report(self) -> Report:
        """The report on the whole project."""
        return self.checker.check(sorted({*self.checker.workspace.files, *self.files}), whole=True)

    @cached_property
    def missed(self) -> Counter[Entry]:
        """What only a check of the whole project finds."""
        return Counter(map(Entry.of, self.report.findings)) - self.recorded

    def _syntax_errors(self, path: str) -> list[Finding]:
        def parse() -> list[Finding]:
            module = self.project.module(path)
            _nodes_of(module.pieces)
            return [unreadable(module.source, error) for error in current().unreadable.values()]

        return ask(self.project, parse)

    def _has_code_of(self, entry: Entry) -> bool:
        """Returns whether the file still has the underlined code in its scope, or the statement anywhere."""
        module = self.project.module(entry.file)
        if entry.code == UNUSED_SUPPRESSION:
            return any(
                ",".join(comment.rules) == entry.source for comment in read_suppressions(module.source)
            )
        for node in _nodes_of(module.pieces):
            scope = scope_of(node)
            if (scope.title if scope else "") == entry.scope and identity(node).source == entry.source:
                return True
            if statement_of(node) is node and identity(node).statement == entry.statement:
                return True
        return False

    def _causes(self, path: str) -> set[str]:
        """Returns the files whose checks can report in a file."""
        return {path, *ask(self.project, lambda: neighbours(self.project.module(path)))}

    def _met_unreadable_code(self, path: str) -> bool:
        outcomes = self.checker.ledger.outcomes
        for cause in self.causes(path):
            findings = outcomes[cause].findings if cause in outcomes else ()
            if self.syntax_errors(cause) or any(finding.code == UNREADABLE for finding in findings):
                return True
        return False

    def _names_rule_that_is_off(self, entry: Entry) -> bool:
        named = entry.source.split(",")
        off = (rule for rule in self.report.rules if rule.code not in self.checked.codes)
        return any(rule.code in named or rule.name in named for rule in off)

    def _lacks_host(self, path: str) -> bool:
        """Returns whether the hosts are not declared, or an import that the file needs finds nothing."""
        is_undeclared = self.project.settings.options.isolated or not self.project.with_dependencies.has_hosts
        return is_undeclared or any(map(self._misses_import, self.causes(path)))

    def _misses_import(self, path: str) -> bool:
        """Returns whether a package that a file imports, or that its check looked for, is not installed."""
        module = self.project.module(path)
        packages = {
            imported.module.partition(".")[0] for imported in all_imports(module) if not imported.level
        }
        needs = self.checker.ledger.needs.get(path)
        for question in needs.probes if needs else ():
            folder, name = os.path.split(question.removesuffix("?"))
            if folder in self.project.host_folders and name.isidentifier():
                packages.add(name)
        packages -= sys.stdlib_module_names
        return not all(
            self.project.with_dependencies.locate(name, module) or locate_anywhere(name) for name in packages
        )
