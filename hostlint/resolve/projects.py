"""A project's modules and those of its hosts, found as `import` would find them, but never run."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import libcst as cst

from hostlint.config.catalogue import Catalogue
from hostlint.resolve.bindings import bound_names
from hostlint.resolve.context import current, shared
from hostlint.resolve.dependencies import Dependencies
from hostlint.resolve.environment import host_folders, python_version, search_folders
from hostlint.resolve.importers import module_stem
from hostlint.resolve.scopes import Module, word_pattern
from hostlint.resolve.workspace import Workspace
from hostlint.source.discover import folders_up

_KEPT_CHARACTERS = 1_600_000
_KEPT_MODULES = 1000
_TYPING_MODULES = ("typing", "typing_extensions", "abc", "sys")
"""The resolver knows these by name, in stubs too."""
_PATH_EXTENDERS = ("extend_path", "declare_namespace")
Place = tuple[str, bool]
"""A folder on the import path, and whether it is outside the project."""


class Project:
    """As it is made, only imports of the project's own code and of its declared hosts are followed."""

    sees_dependencies = False

    def __init__(self, workspace: Workspace, rule_folders: Sequence[str], locked: bool = True) -> None:
        self.workspace = workspace
        self.settings = settings = workspace.settings
        self.catalogue = Catalogue(settings, rule_folders)
        self.dependencies = Dependencies(workspace, locked)
        self.own_folders = self.dependencies.own_folders
        self.search_folders = search_folders(settings)
        self.host_folders = host_folders(settings, locked)
        self.facts: dict[object, Any] = {}
        self.parsed_characters = 0
        self.spare_nodes: dict[tuple[str, bool], cst.CSTNode] = {}
        self._modules: dict[str, Module] = {}
        self._inside = os.path.join(settings.root, "")
        outside = (*self.search_folders, *self.host_folders, *self.dependencies.folders)
        self._outside_folders = {folder: os.path.join(folder, "") for folder in outside}
        self._rule_folders = rule_folders
        self._base = self
        """The project that keeps the modules, for its view too."""

    @cached_property
    def with_dependencies(self) -> "Project":
        """A view in which the installed packages are hosts too, and declared standard modules are read.

        The catalogues know libraries by name, so the rules that use them must not see this.
        """
        is_automatic = self.settings.auto_hosts and any(
            map(self.workspace.listing, self.dependencies.folders)
        )
        if self.sees_dependencies or not (is_automatic or self.host_packages):
            return self
        view = copy(self)
        for name in ("host_packages", "_pack_members"):
            vars(view).pop(name, None)
        view.sees_dependencies = True
        view.facts = {}
        view.catalogue = Catalogue(self.settings, self._rule_folders, self.dependencies.is_installed)
        return view

    @property
    def has_hosts(self) -> bool:
        return self.sees_dependencies or bool(self.catalogue.hosts)

    def is_host_package(self, package: str) -> bool:
        """Returns whether a top-level package is a host's: declared or, in the view, installed."""
        if package in self.host_packages or not self.sees_dependencies:
            return package in self.host_packages
        for folder in (*self.own_folders, *self.dependencies.folders_for(package)):
            self.probe(os.path.join(folder, package))  # for the record of what the answer depends on
        return self.dependencies.is_installed(package)

    @cached_property
    def host_packages(self) -> frozenset[str]:
        """The top-level packages of the hosts that the settings or a pack declare."""
        hosts = self.catalogue.hosts
        return frozenset(name.partition(".")[0] for host in hosts for name in (*host.api, *host.hooks))

    @cached_property
    def typeshed(self) -> str:
        """The folder of the standard library's stubs."""
        from typeshed_client.finder import find_typeshed

        return str(find_typeshed()) if self._base is self else self._base.typeshed

    def is_in_typeshed(self, path: str) -> bool:
        return "typeshed" in vars(self._base) and path.startswith(self.typeshed + os.sep)

    @cached_property
    def python_version(self) -> tuple[int, int]:
        """The version for which the standard library is read."""
        return python_version(self.settings, self.dependencies.folders)

    def module(self, path: str) -> Module:
        current().files.add(path)
        module = self._modules.pop(path, None) or Module(self._base, path)
        self._modules[path] = module  # the least recently used comes first
        if module.error:
            current().unreadable[path, 0] = module.error
        return module

    def synthetic(self, name: str, text: str) -> Module:
        """A module made from declarations in the settings."""
        key = f"<{name}>"
        if key not in self._modules:
            self._modules[key] = Module(self._base, key, text)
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
        while self._base.parsed_characters > _KEPT_CHARACTERS or len(self._modules) > _KEPT_MODULES:
            self.forget([next(iter(self._modules))])

    def probe(self, stem: str, stubs_first: bool = False) -> str:
        if self.is_in_typeshed(stem) and not self._is_in_this_python(stem):
            return ""
        question = f"{stem}?" if stubs_first else stem
        answer = current().probes[question] = self.workspace.probe(question)
        return answer

    def _is_in_this_python(self, stem: str) -> bool:
        """Returns whether the project's version of Python has the module at a path in typeshed."""
        from typeshed_client.finder import get_typeshed_versions

        name = stem[len(self.typeshed) + 1 :].replace(os.sep, ".")
        if (versions := get_typeshed_versions(Path(self.typeshed)).get(name)) is None:
            return True
        return versions.min <= self.python_version <= (versions.max or self.python_version)

    def outside_folder(self, path: str) -> str | None:
        """The search path or environment folder that holds a file which is not the project's own."""
        if self.is_in_typeshed(path):
            return self.typeshed
        for folder, prefix in self._outside_folders.items():
            if path.startswith(prefix):
                holds_project = self._inside.startswith(prefix)
                is_member = folder in self.own_folders and not self._inside.startswith(prefix)
                if not (is_member or (holds_project and path.startswith(self._inside))):
                    return folder
        return None

    def must_be_readable(self, path: str) -> bool:
        """Returns whether a fault in a file fails the run: it does in own code and in declared hosts."""
        if self.outside_folder(path) is None:
            return True
        return self.module_name(path).partition(".")[0] in self._base.host_packages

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

    def _folders_for(self, package: str, importer: Module | None) -> Iterator[Place]:
        """Yields the places in which a top-level package is looked for."""
        if importer and self.is_in_typeshed(importer.path):
            if package not in _TYPING_MODULES:
                yield self.typeshed, True
            return
        if package == "typing_extensions":
            return
        is_standard = package in sys.stdlib_module_names
        from_host = importer is not None and not importer.is_own
        if importer and not from_host and not is_standard:
            for folder in folders_up(importer.import_root):
                yield folder, False
                if not folder.startswith(self._inside):
                    break
        if not (is_standard and from_host):
            own = self.own_folders[:2] if is_standard else self.own_folders
            yield from ((folder, False) for folder in own)
            yield from ((folder, True) for folder in self.search_folders)
        if (from_host and not is_standard) or package in self._base.host_packages:
            yield from ((folder, True) for folder in self.host_folders)
        if self.sees_dependencies:
            yield from ((folder, True) for folder in self.dependencies.folders_for(package))
            if package in self._base.host_packages and package not in ("typing", "abc"):
                yield self.typeshed, True

    def locate(self, name: str, importer: Module | None = None) -> str:
        """What an absolute import finds: a file, a namespace package's folder, or nothing."""
        origin = importer and (
            importer.import_root if importer.is_own else self.is_in_typeshed(importer.path)
        )
        return shared(("locate", name, origin), lambda: self._locate(name, importer))

    def _locate(self, name: str, importer: Module | None) -> str:
        namespace = ""
        for found in self.copies(name, importer):
            if not found.endswith(os.sep):
                return found
            namespace = namespace or found
        return namespace

    def copies(self, name: str, importer: Module | None = None) -> Iterator[str]:
        """Yields each file or namespace folder for which an absolute name may stand, the likeliest first."""
        package, *rest = parts = name.split(".")
        tops = [package, f"{package}-stubs"]
        # Third-party stubs leave out names that exist, so they come first only for the project's own hosts.
        if any(package in host.packages and not host.pack for host in self.catalogue.hosts):
            tops.reverse()
        everywhere = dict.fromkeys(self._folders_for(package, importer))
        namesakes = [place for place in everywhere if not place[1] and self.is_namesake(place[0], package)]
        places: Iterable[Place] = [place for place in everywhere if place not in namesakes]
        for length in range(1, len(parts)):
            places = self._portions(places, parts[:length])
        for folder, outside in chain(places, namesakes):
            for top in tops if outside else (package,):
                if found := self.descend(folder, [top, *rest], outside):
                    yield found

    def _portions(self, places: Iterable[Place], package: Sequence[str]) -> Iterator[Place]:
        """Yields the places in which a package's submodules are looked for.

        A regular package wins over plain folders of its name, and hides the copies further down the path
        unless it extends its `__path__`.
        """
        plain_folders = []
        regular = ""
        for place in places:
            folder, outside = place
            found = self.descend(folder, package, False)
            has_stubs = outside and self.probe(os.path.join(folder, f"{package[0]}-stubs"), True)
            if not found and not has_stubs:
                continue
            if regular and not self._extends_path(regular):
                break
            if not found.endswith(os.sep):
                regular = regular or found
            if regular or has_stubs:
                yield place
            else:
                plain_folders.append(place)
        yield from plain_folders

    def _extends_path(self, init_file: str) -> bool:
        """Returns whether a package is a namespace in the style of `pkgutil` or `pkg_resources`."""
        current().files.add(init_file)
        words = [word for word in _PATH_EXTENDERS if self.workspace.mentions(init_file, word)]
        return any(word_pattern(word).search(self.module(init_file).source.masked) for word in words)

    @cached_property
    def _pack_members(self) -> dict[str, set[str]]:
        """For each package of a pack, the modules and classes right below it that the pack names."""
        members: dict[str, set[str]] = {}
        for host in self.catalogue.hosts:
            for name in (*host.api, *host.hooks) if host.pack else ():
                package, *rest = name.split(".")
                members.setdefault(package, set()).update(rest[:1])
        return members

    def is_namesake(self, folder: str, package: str) -> bool:
        """Returns whether `folder` has a package named like a pack's host, with none of its members."""
        if not (members := self._pack_members.get(package)):
            return False
        if not (found := self.probe(top := os.path.join(folder, package))):
            return False
        if any(self.probe(os.path.join(top, member)) for member in members):
            return False
        return found.endswith(os.sep) or members.isdisjoint(bound_names(self.module(found)))

    def descend(self, folder: str, parts: Sequence[str], stubs_first: bool) -> str:
        found = "" if parts else self.probe(folder, stubs_first)
        for part in parts:
            folder = os.path.join(folder, part)
            if not (found := self.probe(folder, stubs_first)):
                break
        return found
