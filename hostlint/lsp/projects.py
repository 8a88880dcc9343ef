"""One long-lived `Checker` for each project that has an open document."""

import os
from collections.abc import Sequence
from contextlib import chdir, nullcontext

from hostlint.config.settings import Locator, Options, Settings
from hostlint.engine.checker import Checker
from hostlint.resolve.environment import host_folders
from hostlint.resolve.projects import Project
from hostlint.source.discover import CONFIG_NAMES, folders_up
from hostlint.source.watch import Watch


class Projects:
    def __init__(self, options: Options, watch: Watch) -> None:
        self.options = options
        self.watch = watch
        self.folders: Sequence[str] = ()
        """The editor's workspace folders."""
        self.texts: dict[str, bytes] = {}
        self._settings: dict[str, Settings] = {}
        self._checkers: dict[str, Checker] = {}

    def set_text(self, path: str, data: bytes | None) -> None:
        """Every project is told, because one project's file can be another's host."""
        if data is None:
            self.texts.pop(path, None)
            self._settings.pop(path, None)
        else:
            self.texts[path] = data
        for checker in self._checkers.values():
            checker.set_text(path, data)

    def refresh(self) -> None:
        """Takes in whatever has changed on disk."""
        self._settings.clear()
        for checker in self._checkers.values():
            checker.refresh()

    def close(self) -> None:
        self._settings.clear()
        while self._checkers:
            self._checkers.popitem()[1].close()

    def checker_for(self, path: str) -> Checker:
        """Raises `HostlintError` for bad settings."""
        if path not in self._settings or self._settings[path].root not in self._checkers:
            settings = self._locate(path)
            old = self._checkers.get(settings.root)
            if old is None or old.settings != settings or _environment_moved(old):
                self._replace(settings)
            self._settings[path] = settings
        return self._checkers[self._settings[path].root]

    def _locate(self, path: str) -> Settings:
        """The settings that `hostlint check` would use if it were run in the file's workspace folder."""
        above = list(folders_up(os.path.dirname(path)))
        candidates = (os.path.join(folder, name) for folder in above for name in CONFIG_NAMES)
        self.watch.add([self.options.config] if self.options.config else candidates)
        working = next((folder for folder in above if folder in self.folders and os.path.isdir(folder)), None)
        with chdir(working) if working else nullcontext():
            return Locator(self.options).settings_for(above[0])

    def _replace(self, settings: Settings) -> None:
        """Projects with no open document go too, now that the user has moved on to another."""
        for root in list(self._checkers):
            inside = os.path.join(root, "")
            if root == settings.root or not any(path.startswith(inside) for path in self.texts):
                self._checkers.pop(root).close()
        self._checkers[settings.root] = Checker(settings, self.texts, records=True)

    def discard(self, path: str) -> None:
        """The next check of this file's project starts afresh."""
        if (settings := self._settings.pop(path, None)) and settings.root in self._checkers:
            self._checkers.pop(settings.root).close()

    def watch_inputs(self, checker: Checker) -> None:
        """Watches the files that were read, and the folders in which modules were looked for."""
        ledger = checker.ledger
        self.watch.add(ledger.digests.keys() - self.texts.keys())
        self.watch.add({*map(os.path.dirname, ledger.probes), checker.settings.path(".venv")})


def _environment_moved(checker: Checker) -> bool:
    """Returns whether hosts are looked for elsewhere now, or the package of a pack has come or gone."""
    project = checker.runner.project
    if project.host_folders != host_folders(checker.settings):
        return True
    now = Project(checker.workspace, checker.runner.loaded.folders)
    return (now.own_folders, now.with_dependencies.host_packages) != (
        project.own_folders,
        project.with_dependencies.host_packages,
    )
