"""Who imports whom, read from bytes. It may name too many importers; the resolver has the last word."""

import marshal
import os
from collections.abc import Mapping
from functools import cache

from hostlint.source.imports import bound_by, statements_in_file

Entries = dict[str, dict[str, str]]
"""For each imported module, the files that import it, each with the text of the names that it takes."""


def module_stem(path: str) -> str:
    """The path without its suffix; for a package, its folder."""
    return os.path.splitext(path)[0].removesuffix(f"{os.sep}__init__")


@cache
def _source_module(source: str) -> tuple[str, int]:
    """Returns the module and the level that the text after a `from` names."""
    imported = bound_by(source, "name")[0]
    return imported.module, imported.level


def _imported_modules(path: str, data: bytes) -> dict[str, str]:
    """Returns a file's part of `Entries`. A relative import goes by the whole path that it leads to."""
    found: dict[str, str] = {}
    for source, names in statements_in_file(data):
        if not source:
            for imported in bound_by(source, names):
                found.setdefault(imported.full or imported.module, "")
            continue
        module, level = _source_module(source)
        if level:
            folder = path.rsplit(os.sep, level)[0].replace(os.sep, ".")
            module = f"{folder}.{module}" if module else folder
        found[module] = f"{found[module]}\n,{names}" if module in found else names
    return found


class ImportIndex:
    def __init__(self, stored: bytes = b"") -> None:
        self.entries: Entries
        self.files: set[str]
        self.entries, self.files = marshal.loads(stored) if stored else ({}, set())
        self._takers: dict[str, dict[str, list[str]]] = {}

    def to_bytes(self) -> bytes:
        return marshal.dumps((self.entries, self.files))

    def add(self, path: str, data: bytes) -> None:
        """Takes in a file that is not in the index yet."""
        self.files.add(path)
        for module, names in _imported_modules(path, data).items():
            self.entries.setdefault(module, {})[path] = names
            self._takers.pop(module, None)

    def replace(self, files: Mapping[str, bytes]) -> bool:
        """Takes in the new content of some files, and returns whether any of their imports has changed."""
        old: dict[str, dict[str, str]] = {path: {} for path in files}
        for module, importers in self.entries.items() if files else ():
            for path in importers.keys() & old.keys():
                old[path][module] = importers[path]
        changed = [path for path, data in files.items() if _imported_modules(path, data) != old[path]]
        for path in changed:
            for module in old[path]:
                del self.entries[module][path]
                self._takers.pop(module, None)
            self.add(path, files[path])
        return bool(changed)

    def _taking(self, module: str, member: str) -> list[str]:
        """Returns the files that import one member of a module by name."""
        if module not in self.entries:
            return []
        if module not in self._takers:
            takers = self._takers[module] = {}
            for path, names in self.entries[module].items():
                for imported in bound_by(".", names):
                    takers.setdefault(imported.member, []).append(path)
        return self._takers[module].get(member, [])

    def importers(self, path: str, taken: str = "") -> set[str]:
        """Returns the files that may import a module or, with `taken`, that name from it."""
        parts = module_stem(path).replace(os.sep, ".").split(".")
        found: set[str] = set()
        for start in range(len(parts)):
            module = ".".join(parts[start:])
            if taken:
                found.update(self._taking(module, taken), self._taking(module, "*"))
            else:
                found.update(self.entries.get(module, ()), self._taking(module.rpartition(".")[0], parts[-1]))
        return found - {path}
