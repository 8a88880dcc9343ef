"""Which of the packages that a project imports are installed, and so are hosts without being declared."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from hostlint.config.lock_manifest import locked_versions
from hostlint.config.settings import LOCK_FOLDER
from hostlint.errors import HostlintError
from hostlint.resolve.environment import dependency_folders, own_folders, search_folders
from hostlint.resolve.workspace import Workspace
from hostlint.source.discover import folders_up
from hostlint.source.imports import Import, imports_in
from hostlint.source.text import Source, Unreadable, decode

COMPILED = (".so", ".pyd", ".pyc")
_NEVER_HOSTS = frozenset({*sys.stdlib_module_names, "__main__", "_typeshed", "typing_extensions"})


class Dependencies:
    """Answers from folder listings alone, so that a run which the cache settles stays quick."""

    def __init__(self, workspace: Workspace, locked: bool = True) -> None:
        self.workspace = workspace
        self.settings = settings = workspace.settings
        self.own_folders = own_folders(settings)
        self._lock = settings.path(LOCK_FOLDER)
        folders = (*search_folders(settings), *dependency_folders(settings))
        self.folders = [folder for folder in folders if locked or folder != self._lock]
        self._imported: set[str] = set()
        """Packages that some file is known to import."""
        self._ignored = _NEVER_HOSTS.union(settings.table.get("ignore-hosts", ()))

    @cached_property
    def _locked(self) -> frozenset[str]:
        """The hosts in the lock. Of the libraries behind them it has too little to check against."""
        with suppress(HostlintError):  # it is refused where a declared host needs it
            return frozenset(locked_versions(self._lock))
        return frozenset()

    def may_be_host(self, package: str) -> bool:
        """Returns whether the settings let a top-level package be a host without being declared."""
        return self.settings.auto_hosts and package not in self._ignored

    def folders_for(self, package: str) -> list[str]:
        """Returns where a package that is not declared as a host is looked for."""
        if not self.may_be_host(package):
            return []
        return [folder for folder in self.folders if folder != self._lock or package in self._locked]

    def _has(self, folder: str, package: str) -> bool:
        return any(self.workspace.probe(os.path.join(folder, name)) for name in (package, f"{package}-stubs"))

    def is_installed(self, package: str) -> bool:
        """Returns whether a package's source or stubs are there, and no module of the project hides them."""
        if not any(self._has(folder, package) for folder in self.folders_for(package)):
            return False
        own = (self.workspace.probe(os.path.join(folder, package)) for folder in self.own_folders)
        return not any(path.endswith((".py", ".pyi")) for path in own)

    @cached_property
    def _known_names(self) -> frozenset[str]:
        """The names of the installed modules, compiled ones too, and of the project's files and folders."""
        folders = (*self.own_folders, *self.folders)
        names = {name for folder in folders for name in self.workspace.listing(folder)}
        for folder in {path.rpartition(os.sep)[0] for path in self.workspace.listed_files()}:
            names.add(folder.rpartition(os.sep)[2])
        names.update(path.rpartition(os.sep)[2] for path in self.workspace.listed_files())
        modules = (name for name in names if "." not in name or name.endswith((".py", ".pyi", *COMPILED)))
        return frozenset(name.partition(".")[0].removesuffix("-stubs") for name in modules)

    def is_missing(self, package: str) -> bool:
        """Returns whether a package would be a host if it were installed."""
        return self.may_be_host(package) and package not in self._known_names

    def missing_imports(self, path: str) -> list[str]:
        """Returns the packages that a file imports and that are not installed."""
        missing = set(filter(self.is_missing, top_packages(self.workspace.imports_of(path))))
        if not missing <= self._imported:  # a docstring may spell an import too
            with suppress(Unreadable):
                masked = Source(path, decode(self.workspace.data(path))).masked
                self._imported |= top_packages(imports_in(masked))
        if not (missing := missing & self._imported):
            return []
        inside = os.path.join(self.settings.root, "")
        above = [folder for folder in folders_up(os.path.dirname(path)) if folder.startswith(inside)]
        return sorted(name for name in missing if not any(self._has(folder, name) for folder in above))


def top_packages(imports: Iterable[Import]) -> set[str]:
    """Returns the top-level packages that absolute imports name."""
    return {imported.module.partition(".")[0] for imported in imports if not imported.level}
