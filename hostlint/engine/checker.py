"""Checks files of one project, doing only the work that its ledger has no answer for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from hostlint.config.selection import selected_codes
from hostlint.config.settings import Settings
from hostlint.engine.cache import Cache
from hostlint.engine.ledger import Ledger
from hostlint.engine.merge import merge
from hostlint.engine.outcome import HOST_RULES, Checked, Outcome, Report
from hostlint.findings import Finding, RuleInfo
from hostlint.resolve.dependencies import Dependencies
from hostlint.resolve.workspace import Workspace
from hostlint.source.discover import Finder

if TYPE_CHECKING:
    from hostlint.engine.runner import Runner

Progress = Callable[[int, int], None]
"""Told how many files have been checked, and how many need it."""
_HOSTS = ""
_FEW_FILES = 200


class Checker:
    """`records`: outcomes are kept up to date, for further checks or for the cache."""

    def __init__(self, settings: Settings, texts: Mapping[str, bytes], records: bool = False) -> None:
        self.settings = settings
        self.workspace = Workspace(settings, texts)
        self.ledger = Ledger(self.workspace, records)
        self._cache: Cache | None = None
        self._rules: Sequence[RuleInfo] | None = None

    @cached_property
    def runner(self) -> "Runner":
        from hostlint.engine.runner import Runner

        runner = Runner(self.workspace, self.ledger.records)
        if self._cache and self._rules is None:
            self._cache.note_program(runner.loaded.files)
        return runner

    @property
    def rules(self) -> Sequence[RuleInfo]:
        if self._rules is None:
            self._rules = [rule.info() for rule in self.runner.loaded.rules]
        return self._rules

    @property
    def _load_failures(self) -> list[str]:
        return self.runner.failures if "runner" in vars(self) else []

    def open_cache(self) -> None:
        self.ledger.records = True
        self._cache = Cache(self.workspace)
        self._rules = self._cache.load(self.ledger)
        _ = self.workspace.files  # a new file anywhere can change a search
        self.ledger.refresh()

    def set_text(self, path: str, data: bytes | None) -> None:
        """Gives a file unsaved content or, with None, takes it away again."""
        if data is None:
            self.workspace.texts.pop(path, None)
        else:
            self.workspace.texts[path] = data
        self.ledger.stamps[path] = ""
        self._forget(self.ledger.changed([path]))

    def refresh(self) -> None:
        """Takes in whatever has changed on disk."""
        self.workspace.forget_listings()
        vars(self).pop("_finder", None)
        self._forget(self.ledger.refresh())

    def _forget(self, paths: Iterable[str]) -> None:
        if "runner" in vars(self):
            self.runner.project.edited(paths)

    def close(self) -> None:
        if "runner" in vars(self):
            self.runner.project.close()

    def check(
        self,
        files: Sequence[str],
        named: Iterable[str] = (),
        whole: bool = False,
        progress: Progress | None = None,
    ) -> Report:
        """`named` files are checked for syntax too. `whole` says that `files` are all of the project's."""
        ledger, rules = self.ledger, self.rules
        codes = selected_codes(self.settings, rules, bool(self._load_failures))
        if _HOSTS not in ledger.outcomes and self.settings.declares_hosts:
            ledger.add(_HOSTS, self.runner.verify_hosts())
        wanted, known = self._wanted(files, whole), ledger.outcomes
        if missing := [
            path for path in wanted if path not in known or known[path].focus not in ((), wanted[path])
        ]:
            self._run(missing, wanted, progress)
        outcomes = {path: known[path] for path in (_HOSTS, *wanted) if path in known}
        for path in named:
            syntax: Sequence[Finding] = self.runner.check_syntax(path).findings
            outcomes[path] = outcomes.get(path, Outcome())._replace(
                findings=[*outcomes[path].findings, *syntax]
            )
        not_installed = self._missing_packages(files, missing, codes)
        failures = self._load_failures
        if self._cache and ledger.modified and not failures:
            self._cache.save(ledger, rules)
        failures = [*failures, *(failure for outcome in outcomes.values() for failure in outcome.failures)]
        cut_searches = sum(outcomes[path].cut_searches for path in files if path in outcomes)
        checked = Checked(self.settings, files, codes, not_installed, cut_searches)
        findings = sorted(
            merge(checked, rules, outcomes, bool(failures), self.workspace.texts), key=Finding.order
        )
        return Report(findings, failures, [checked], rules)

    def _missing_packages(
        self, files: Sequence[str], rerun: Sequence[str], codes: frozenset[str]
    ) -> list[str]:
        """Returns the packages that the files import and that would be hosts if they were installed."""
        known = self.ledger.missing_imports
        if not (rerun or known) or not any(code.startswith(HOST_RULES) for code in codes):
            return []
        dependencies = Dependencies(self.workspace)
        known.update((path, dependencies.missing_imports(path)) for path in rerun)
        return sorted(
            filter(dependencies.is_missing, {name for path in files for name in known.get(path, ())})
        )

    def _wanted(self, files: Sequence[str], whole: bool) -> dict[str, tuple[str, ...]]:
        """The files, and the others whose code can cause findings in them, each with its job's focus."""
        if whole or len(files) > _FEW_FILES:
            return dict.fromkeys(files if whole else (*self.workspace.files, *files), ())
        others = sorted(filter(self._finder.is_included, self.runner.neighbours(files).difference(files)))
        return dict.fromkeys(others, (*files, *others)) | dict.fromkeys(files, ())

    @cached_property
    def _finder(self) -> Finder:
        return self.settings.finder()

    def _run(
        self, missing: Sequence[str], wanted: Mapping[str, tuple[str, ...]], progress: Progress | None
    ) -> None:
        from hostlint.engine import workers
        from hostlint.engine.scan import Scan

        def importers(path: str) -> Iterable[str]:
            if len(wanted) >= len(self.workspace.listed_files()) > 0:
                return self.workspace.importers(path)
            return {*wanted, *self.ledger.outcomes} - {path, _HOSTS}

        jobs = Scan(self.runner, self.ledger, wanted, importers).run(missing)
        for done, (job, outcome) in enumerate(workers.outcomes(self.runner, jobs), 1):
            self.ledger.add(job.path, outcome)
            if progress:
                progress(done, len(jobs))
