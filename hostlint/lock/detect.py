"""Guesses a project's hosts from its imports, its entry points and the names that it calls methods on."""

import os
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from hostlint.config.catalogue import read_data
from hostlint.config.hosts import package_table
from hostlint.resolve.classes import bases, find_member
from hostlint.resolve.declared import named
from hostlint.resolve.dependencies import top_packages
from hostlint.resolve.entry_points import METADATA_FILES, entry_point_groups
from hostlint.resolve.projects import Project
from hostlint.resolve.scopes import Class, definition_in
from hostlint.resolve.values import External
from hostlint.source.discover import Finder, is_test_file

_ASIDE = {"test", "tests", "testing", "doc", "docs", "example", "examples", "benchmarks", "scripts"}
_CLASS = re.compile(r"^class +(\w+)", re.MULTILINE)
_METHOD_CALL = re.compile(r"(?<!\w)([a-z_]\w*)\.([a-z]\w*)\(")
_HOOK_SPEC = re.compile(rb"^@(?:\w+\.)*hookspec\b", re.MULTILINE)
Table = dict[str, Any]


class Survey:
    """Needs a check to be under way. Tests, docs and examples say nothing about what a project plugs into."""

    def __init__(self, project: Project) -> None:
        self.project = project
        files, root = project.workspace.files, project.settings.root
        self.files = [path for path in files if not _is_aside(os.path.relpath(path, root))] or files

    def _text(self, path: str) -> str:
        return self.project.workspace.data(path).decode("utf-8-sig", "replace").replace("\r", "\n")

    def packs(self, available: Mapping[str, str]) -> dict[str, str]:
        """The packs whose host the project imports or shows signs of, each with its package."""
        metadata = [self.project.settings.path(name) for name in METADATA_FILES]
        texts = [*map(self._text, (*metadata, *self.files))]
        found = {}
        for name, path in available.items():
            pack = read_data(path)
            imports = rf"^[ \t]*(?:from|import) +{re.escape(pack['package'])}\b"
            signs = re.compile("|".join([imports, *pack.get("signs", ())]), re.MULTILINE)
            if any(map(signs.search, texts)):
                found[name] = pack["package"]
        return found

    def hosts(self) -> dict[str, Table]:
        """Host tables for what no pack covers."""
        return dict(
            sorted([*self._plugged_into(), *self._own_hooks(), *self._services()], key=lambda one: one[0])
        )

    @cached_property
    def dependencies(self) -> list[str]:
        """The installed packages that the project imports."""
        workspace = self.project.workspace
        imported = {package for path in self.files for package in top_packages(workspace.imports_of(path))}
        return sorted(filter(self.project.dependencies.is_installed, imported))

    def _plugged_into(self) -> Iterator[tuple[str, Table]]:
        """A plugin registers under `flake8.extension`, or is named `flake8_quotes` and imports flake8."""
        packages = {group.partition(".")[0] for group in entry_point_groups(self.project.workspace)}
        own_names = {self.project.module_name(path).partition(".")[0].lower() for path in self.files}
        words = {word for name in own_names for word in name.split("_")}
        packages.update(package for package in self.dependencies if package.lower() in words)
        for package in packages:
            if package.isidentifier() and self._installed_folder(package):
                yield package, self.table_for(package)

    def _installed_folder(self, package: str) -> str | None:
        folders = (*self.project.search_folders, *self.project.host_folders)
        return next(filter(self.project.probe, (os.path.join(folder, package) for folder in folders)), None)

    def table_for(self, name: str) -> Table:
        """Returns the table that declares a package, with its pluggy hooks."""
        folder = self._installed_folder(name)
        return package_table(name) | _hooks(self._hook_modules(_files_under(folder)) if folder else [])

    def extended(self) -> dict[str, Table]:
        """Returns the tables for the installed packages from whose classes the project derives its own."""
        packages: set[str] = set()
        for module in map(self.project.module, self.files):
            defined = (definition_in(piece) for piece in module.pieces if piece.cut.kind == "class")
            for cls in (cls for cls in defined if isinstance(cls, Class)):
                names = (base.name for base in bases(cls) if isinstance(base, External))
                packages.update(name.partition(".")[0] for name in names)
        return {package: self.table_for(package) for package in self.dependencies if package in packages}

    def _hook_modules(self, files: list[str]) -> list[str]:
        specs = (path for path in files if _HOOK_SPEC.search(self.project.workspace.data(path)))
        return sorted({self.project.module_name(path) for path in specs})

    def _own_hooks(self) -> Iterator[tuple[str, Table]]:
        if specs := self._hook_modules(self.files):
            yield f"{specs[0].partition('.')[0]}-hooks", _hooks(specs)

    def _services(self) -> Iterator[tuple[str, Table]]:
        """`subagents.start(...)` makes a host of the one service class `Subagent...` that has `start`."""
        called: dict[str, set[str]] = {}
        for path in self.files:
            for receiver, method in _METHOD_CALL.findall(self._text(path)):
                called.setdefault(receiver, set()).add(method)
        candidates = list(self._service_classes())
        for receiver, methods in called.items():
            alike = (named(name) for name in candidates if _is_named_after(receiver, name.rpartition(".")[2]))
            fitting = [
                cls
                for cls in alike
                if isinstance(cls, Class)
                and 2 * sum(find_member(cls, method) is not None for method in methods) >= len(methods)
            ]
            if len(fitting) == 1:
                yield receiver, {"api": fitting[0].qualname}

    def _service_classes(self) -> Iterator[str]:
        outside = (path for folder in self.project.search_folders for path in _files_under(folder))
        for path in (*self.files, *outside):
            for name in _CLASS.findall(self._text(path)):
                if any(fnmatchcase(name, pattern) for pattern in self.project.settings.services):
                    yield f"{self.project.module_name(path)}.{name}"


def _is_aside(path: str) -> bool:
    return is_test_file(path) or not _ASIDE.isdisjoint(path.split(os.sep)[:-1])


def _files_under(folder: str) -> list[str]:
    files = Finder(folder, None, ()).walk(folder, lambda _: False)[0]
    return [path for path in files if not _is_aside(os.path.relpath(path, folder))]


def _hooks(modules: list[str]) -> Table:
    return {"hooks": modules[0] if len(modules) == 1 else modules} if modules else {}


def _is_named_after(receiver: str, cls: str) -> bool:
    """Whether a name is the class's name, or that without its last word, give or take a plural."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+", cls)]
    spelt = receiver.replace("_", "").lower()
    return spelt.removesuffix("s") in {
        "".join(part).removesuffix("s") for part in (words, words[:-1]) if part
    }
