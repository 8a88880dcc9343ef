"""Guesses a project's hosts from its imports, its entry points and the names that it calls methods on."""

import os
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from hostlint.config.catalogue import read_data
from hostlint.config.settings import parse_toml
from hostlint.resolve.classes import find_member
from hostlint.resolve.declared import named
from hostlint.resolve.projects import Project
from hostlint.resolve.scopes import Class
from hostlint.source.discover import Finder, is_test_file

_ASIDE = {"test", "tests", "testing", "doc", "docs", "example", "examples", "benchmarks", "scripts"}
_METADATA = ("pyproject.toml", "setup.cfg", "setup.py")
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
        metadata = [self.project.settings.path(name) for name in _METADATA]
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

    def _entry_point_groups(self) -> list[str]:
        path = self.project.settings.path("pyproject.toml")
        document = parse_toml(path) if os.path.isfile(path) else {}
        return [*_inner(document, "project", "entry-points"), *_inner(document, "tool", "poetry", "plugins")]

    def _plugged_into(self) -> Iterator[tuple[str, Table]]:
        """A project that registers under `datasette` or `flake8.extension` is a plugin of that package."""
        for package in {group.partition(".")[0] for group in self._entry_point_groups()}:
            for folder in (*self.project.search_folders, *self.project.host_folders):
                if package.isidentifier() and self.project.probe(top := os.path.join(folder, package)):
                    specs = self._hook_modules(_files_under(top))
                    yield package, {"api": package, "receivers": []} | _hooks(specs)
                    break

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


def _inner(table: Any, *keys: str) -> Table:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, dict) else {}


def _hooks(modules: list[str]) -> Table:
    return {"hooks": modules[0] if len(modules) == 1 else modules} if modules else {}


def _is_named_after(receiver: str, cls: str) -> bool:
    """Whether a name is the class's name, or that without its last word, give or take a plural."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+", cls)]
    spelt = receiver.replace("_", "").lower()
    return spelt.removesuffix("s") in {
        "".join(part).removesuffix("s") for part in (words, words[:-1]) if part
    }
