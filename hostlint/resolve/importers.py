"""Who imports whom, read from bytes. It may name too many importers; the resolver has the last word."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence

from hostlint.source.imports import Import


def module_stem(path: str) -> str:
    """The path without its suffix; for a package, its folder."""
    return os.path.splitext(path)[0].removesuffix(f"{os.sep}__init__")


def _absolute_module(path: str, imported: Import) -> str:
    """Returns the imported module's name. A relative import goes by the whole path that it leads to."""
    if not imported.level:
        return imported.full or imported.module
    folder = path.rsplit(os.sep, imported.level)[0].replace(os.sep, ".")
    return f"{folder}.{imported.module}" if imported.module else folder


class ImportIndex:
    def __init__(self, files: Iterable[tuple[str, Sequence[Import]]]) -> None:
        self._takers: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        """For each module and each of its members, the files that import it. The module itself is ""."""
        for path, imports in files:
            self.add(path, imports)

    def add(self, path: str, imports: Sequence[Import]) -> None:
        for imported in imports:
            self._takers[_absolute_module(path, imported)][imported.member].add(path)

    def _members(self, parts: list[str]) -> dict[str, set[str]]:
        return self._takers.get(".".join(parts)) or {}

    def importers(self, path: str, taken: str = "") -> set[str]:
        """Returns the files that may import a module or, with `taken`, that name from it."""
        parts = module_stem(path).replace(os.sep, ".").split(".")
        found: set[str] = set()
        for start in range(len(parts)):
            members = self._members(parts[start:])
            if taken:
                found.update(members.get(taken, ()), members.get("*", ()))
            else:
                found.update(*members.values(), self._members(parts[start:-1]).get(parts[-1], ()))
        return found - {path}
