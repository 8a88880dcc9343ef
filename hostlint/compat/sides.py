"""The project as it is checked against one release."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any, TypeVar

from hostlint.compat.python import PYTHON, has_module
from hostlint.compat.releases import Release
from hostlint.compat.triggers import Spelling
from hostlint.config.selection import selected_codes
from hostlint.config.settings import Settings
from hostlint.engine.checker import Checker, Progress
from hostlint.engine.loading import load_rules
from hostlint.engine.outcome import HOST_RULES, UNREADABLE, Report
from hostlint.findings import Related
from hostlint.resolve.context import checking, viewing
from hostlint.resolve.dependencies import top_packages
from hostlint.resolve.environment import own_folders
from hostlint.resolve.pieces import Recut
from hostlint.resolve.projects import Project
from hostlint.resolve.scopes import Module
from hostlint.resolve.workspace import Workspace

T = TypeVar("T")


def imported_packages(workspace: Workspace, files: Sequence[str]) -> set[str]:
    """Returns the top-level packages that some files may import."""
    return top_packages(imported for path in files for imported in workspace.imports_of(path))


class Side:
    """`libraries` are those of the release's own dependencies that go on the import path with it."""

    def __init__(
        self, settings: Settings, files: Sequence[str], release: Release, libraries: Sequence[Release] = ()
    ) -> None:
        self.release = release
        self.files = files
        self.libraries = libraries
        self._given = settings
        rules = [rule.info() for rule in load_rules(tuple(settings.options.plugins)).rules]
        codes = [
            code for code in selected_codes(settings, rules, lenient=True) if code.startswith(HOST_RULES)
        ]
        options = settings.options._replace(select=[UNREADABLE, *codes], extend_select=(), ignore=())
        paths = [source.folder for source in (release, *libraries) if source.folder]
        table = settings.table | {"search-paths": [*paths, *settings.table.get("search-paths", ())]}
        if release.name == PYTHON:
            major, minor = map(int, release.version.split("."))
            options = options._replace(python_version=(major, minor))
        options = options._replace(hosts=[*options.hosts, *sorted(self.packages)], extensible=False)
        self.checker = Checker(settings._replace(table=table, options=options), {})
        self.spelling = Spelling(release, self.checker.workspace)
        self.memo: dict[tuple[Any, ...], Any] = {}

    def with_library(self, library: Release) -> "Side":
        """Returns the same side with one more release on its import path."""
        return Side(self._given, self.files, self.release, [*self.libraries, library])

    def files_importing(self, packages: set[str]) -> list[str]:
        """Returns the project's files that may import one of some top-level packages."""
        return [path for path in self.files if packages & imported_packages(self.checker.workspace, [path])]

    @cached_property
    def packages(self) -> set[str]:
        """The top-level packages that are the host, less those that the project's own code hides."""
        workspace = Workspace(self._given, {})
        names = self.release.packages or filter(self.has_module, imported_packages(workspace, self.files))
        folders = own_folders(self._given)
        return {
            name
            for name in names
            if not any(workspace.probe(os.path.join(folder, name)).endswith(".py") for folder in folders)
        }

    def has_module(self, name: str) -> bool:
        """Returns whether a module is the host's. Of a distribution, only the package counts."""
        if self.release.name == PYTHON:
            return has_module(self.release, name)
        return any(name.partition(".")[0] in source.packages for source in (self.release, *self.libraries))

    def is_supplied(self, name: str, importer: Module) -> bool:
        """Returns whether the project has a module that the host has lost, itself or as a backport."""
        found = self.project.locate(name.partition(".")[0], importer)
        if found and not self.project.outside_folder(found):
            return True
        folders = self.project.dependencies.folders if self.release.name == PYTHON else ()
        return any(self.project.descend(folder, name.split("."), False) for folder in folders)

    def labelled(self, place: Related) -> Related:
        """Returns a place whose message names the release in which it lies."""
        for release in (self.release, *self.libraries):
            if place.filename.startswith(os.path.join(release.folder or self.project.typeshed, "")):
                return place._replace(message=f"{place.message} ({release})")
        return place

    @property
    def project(self) -> Project:
        return self.checker.runner.project.with_dependencies

    def check(self, files: Sequence[str], progress: Progress | None = None) -> Report:
        """Returns what the rules for hosts find in some of the files."""
        return self.checker.check(files, whole=files is self.files, progress=progress)

    def active(self) -> AbstractContextManager[None]:
        """Within a check, makes the resolver answer for this side."""
        return viewing(self.project, self.memo)


def asked(sides: Sequence[Side], question: Callable[[], T]) -> T:
    """Returns the answer to a question that needs the resolver of some sides. The first is active."""
    while True:
        try:
            with checking(sides[0].project):
                return question()
        except Recut:
            continue
        finally:
            for side in sides:
                side.memo.clear()
