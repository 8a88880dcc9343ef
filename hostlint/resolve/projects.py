"""A project's modules and those of its hosts, found as `import` would find them, but never run."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import libcst as cst

from hostlint.config.catalogue import Catalogue
from hostlint.resolve.context import current
from hostlint.resolve.environment import host_folders, search_folders
from hostlint.resolve.importers import module_stem
from hostlint.resolve.scopes import Module
from hostlint.resolve.workspace import Workspace
from hostlint.source.discover import folders_up

_KEPT_CHARACTERS = 1_600_000
_KEPT_MODULES = 1000


class Project:
    def __init__(self, workspace: Workspace, rule_folders: Sequence[str], locked: bool = True) -> None:
        self.workspace = workspace
        self.settings = settings = workspace.settings
        self.catalogue = Catalogue(settings, rule_folders)
        self.own_folders = [settings.root, os.path.join(settings.root, "src")]
        self.search_folders = search_folders(settings)
        self.host_folders = host_folders(settings, locked)
        self.facts: dict[object, Any] = {}
        self.parsed_characters = 0
        self.spare_nodes: dict[tuple[str, bool], cst.CSTNode] = {}
        self._modules: dict[str, Module] = {}
        self._inside = os.path.join(settings.root, "")

    @cached_property
    def host_packages(self) -> frozenset[str]:
        """The top-level packages that are read from the environment."""
        hosts = self.catalogue.hosts
        return frozenset(name.partition(".")[0] for host in hosts for name in (*host.api, *host.hooks))

    def module(self, path: str) -> Module:
        current().files.add(path)
        module = self._modules.pop(path, None) or Module(self, path)
        self._modules[path] = module  # the least recently used comes first
        if module.error:
            current().unreadable[path, 0] = module.error
        return module

    def synthetic(self, name: str, text: str) -> Module:
        """A module made from declarations in the settings."""
        key = f"<{name}>"
        if key not in self._modules:
            self._modules[key] = Module(self, key, text)
        return self._modules[key]

    def forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            if module := self._modules.pop(path, None):
                module.release()

    def edited(self, paths: Iterable[str]) -> None:
        """As `forget`, but the pieces that turn out to be unchanged need not be parsed again."""
        modules = [self._modules[path] for path in paths if path in self._modules]
        if modules:
            self.spare_nodes = {key: node for module in modules for key, node in module.reusable_nodes()}
        self.forget(module.path for module in modules)

    def close(self) -> None:
        self.forget(list(self._modules))

    def trim(self) -> None:
        """Frees the trees that were not used for longest. Only safe between files."""
        while self.parsed_characters > _KEPT_CHARACTERS or len(self._modules) > _KEPT_MODULES:
            self.forget([next(iter(self._modules))])

    def probe(self, stem: str, stubs_first: bool = False) -> str:
        question = f"{stem}?" if stubs_first else stem
        answer = current().probes[question] = self.workspace.probe(question)
        return answer

    def outside_folder(self, path: str) -> str | None:
        """The search path or environment folder that holds a file which is not the project's own."""
        for folder in (*self.search_folders, *self.host_folders):
            if path.startswith(prefix := os.path.join(folder, "")):
                holds_project = self._inside.startswith(prefix) or folder in self.own_folders
                if not (holds_project and path.startswith(self._inside)):
                    return folder
        return None

    def import_root(self, path: str) -> str:
        """The folder to which a file's module name is relative."""
        if outside := self.outside_folder(path):
            return outside
        top = os.path.dirname(path)
        for folder in folders_up(top):
            if self.probe(os.path.join(folder, "__init__")):
                top = os.path.dirname(folder)
            elif not os.path.dirname(folder).startswith(self._inside):
                break
        return top

    def module_name(self, path: str) -> str:
        relative = module_stem(path)[len(os.path.join(self.import_root(path), "")) :]
        return relative.replace(os.sep, ".").replace("-stubs", "")

    def _folders_for(self, package: str, importer: Module | None) -> Iterator[tuple[str, bool]]:
        """Where to look, and whether that is outside the project."""
        is_standard = package in sys.stdlib_module_names
        from_host = importer is not None and not importer.is_own
        if importer and not from_host and not is_standard:
            for folder in folders_up(importer.import_root):
                yield folder, False
                if not folder.startswith(self._inside):
                    break
        if not (is_standard and from_host):
            yield from ((folder, False) for folder in self.own_folders)
            yield from ((folder, True) for folder in self.search_folders)
        if (from_host and not is_standard) or package in self.host_packages:
            yield from ((folder, True) for folder in self.host_folders)

    def locate(self, name: str, importer: Module | None = None) -> str:
        """What an absolute import finds: a file, a namespace package's folder, or nothing."""
        package, *rest = name.split(".")
        namespace, tops = "", [package, f"{package}-stubs"]
        # Third-party stubs leave out names that exist, so they come first only for the project's own hosts.
        if any(package in host.packages and not host.pack for host in self.catalogue.hosts):
            tops.reverse()
        for folder, outside in dict.fromkeys(self._folders_for(package, importer)):
            for top in tops if outside else (package,):
                found = self.descend(folder, [top, *rest], outside)
                if found and not found.endswith(os.sep):
                    return found
                namespace = namespace or found
            if rest and self.probe(os.path.join(folder, package), outside).endswith((".py", ".pyi")):
                break  # a regular package hides the copies further down the path
        return namespace

    def descend(self, folder: str, parts: Sequence[str], stubs_first: bool) -> str:
        found = "" if parts else self.probe(folder, stubs_first)
        for part in parts:
            folder = os.path.join(folder, part)
            if not (found := self.probe(folder, stubs_first)):
                break
        return found
