"""The worker's answers about the open documents. All analysis is the engine's."""

import os
import time

from hostlint.engine.checker import Checker
from hostlint.engine.outcome import Report
from hostlint.errors import HostlintError
from hostlint.findings import Location
from hostlint.fixes.passes import MAX_PASSES
from hostlint.lsp.messages import Changes, Facts, Result, Setup
from hostlint.lsp.projects import Projects
from hostlint.report.baseline import Baselines
from hostlint.source.text import NOTEBOOK, as_saved
from hostlint.source.watch import Watch

_RETRY_SECONDS = 3
_INSTALLED = {"site-packages", "dist-packages"}


class Session:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.watch = Watch()
        self.projects = Projects(setup.options, self.watch)
        self._texts: dict[str, str] = {}
        self._results: dict[str, Result] = {}
        self._has_news = False
        self._retry_at: float | None = None

    def update(self, changes: Changes) -> None:
        """Comes before every question, so that the answer is for the editor's present state."""
        touched = self.watch.look() if self.watch.is_cheap or not changes.texts else None
        for path, text in changes.texts.items():
            self._set_text(path, text)
        if touched or changes.on_disk or changes.folders != self.projects.folders:
            self.projects.folders = changes.folders
            self.projects.refresh()
            self._results.clear()
            self._has_news = self._has_news or bool(touched)

    def _set_text(self, path: str, text: str | None) -> None:
        if text is None:
            del self._texts[path]
        else:
            self._texts[path] = text
        self.projects.set_text(path, None if text is None else as_saved(text))
        self._results.clear()

    def forget_projects(self) -> None:
        self.projects.close()
        self._results.clear()

    def has_news(self) -> bool:
        """Whether the open documents should be checked again although the editor has reported nothing."""
        if self._retry_at and time.monotonic() > self._retry_at:
            self._results = {path: one for path, one in self._results.items() if not one.problems}
            self._retry_at, self._has_news = None, True
        news, self._has_news = self._has_news, False
        return news

    def check(self, path: str) -> Result:
        if path not in self._results and path in self._texts:
            try:
                self._results[path] = self._check(path)
            except HostlintError as error:
                # What is missing, such as a host that is yet to be installed, cannot be watched.
                self._retry_at = self._retry_at or time.monotonic() + _RETRY_SECONDS
                self._results[path] = Result(problems=[str(error)])
                self.projects.discard(path)
        return self._results.get(path, Result())

    def _check(self, path: str) -> Result:
        checker = self.projects.checker_for(path)
        if _is_foreign(path, checker):
            return Result()
        report = checker.check([path], named=[path])
        own = report._replace(findings=[one for one in report.findings if one.filename == path])

        def check_project(_: object) -> Report:
            return checker.check(checker.workspace.files, whole=True)

        baselines = Baselines(self.setup.baseline, check_project=check_project)
        self.watch.add(filter(None, [baselines.path_for(checker.settings)]))
        self.projects.watch_inputs(checker)
        return Result(baselines.sift(own).findings, report.failures)

    def fixed(self, path: str) -> str | None:
        """The document as `hostlint check --fix` would leave it, or None if that is how it is."""
        from hostlint.fixes.apply import apply_to_notebook, fixed_text

        original = text = self._texts.get(path, "")
        try:
            for _ in range(MAX_PASSES):
                offered = (one.fix for one in self.check(path).findings if one.fix)
                fixes = [fix for fix in offered if fix.safe or self.setup.unsafe_fixes]
                if fixes and path.endswith(NOTEBOOK):
                    new = apply_to_notebook(text.encode(), fixes).data.decode()
                else:
                    new = fixed_text(text, fixes)
                if new == text:
                    return None if text == original else text
                self._set_text(path, text := new)
            return None
        finally:
            if text != original:
                self._set_text(path, original)

    def facts_at(self, path: str, location: Location) -> Facts:
        from hostlint.lsp.declarations import declaration_at

        codes = {one.code for one in self.check(path).findings}
        try:
            checker = self.projects.checker_for(path)
            rules = [rule for rule in checker.rules if rule.code in codes]
            return Facts(rules, declaration_at(checker.runner, path, location))
        except HostlintError:
            return Facts()


def _is_foreign(path: str, checker: Checker) -> bool:
    """Editors open excluded files and installed libraries too, and nobody wants findings there."""
    settings = checker.settings
    is_installed = settings.file is None and not _INSTALLED.isdisjoint(path.split(os.sep))
    return is_installed or settings.finder().is_excluded(path)
