"""Which files a name can get to, judged from bytes. It may name too many; the resolver has the last word."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from hostlint.source.imports import Import

_DEF = re.compile(rb"def(?:[ \t\f]|\\\r?\n?)+([\w\x80-\xff]+)")


class Files(Protocol):
    """What the searches need of a workspace."""

    def all_files(self) -> list[str]: ...
    def data(self, path: str) -> bytes: ...
    def mentions(self, path: str, word: str) -> bool: ...
    def importers(self, path: str, name: str = "") -> list[str]: ...
    def imports_of(self, path: str) -> list["Import"]: ...


class Reach:
    """Answers are kept until `forget` is told that a file has changed."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._dependents: dict[str, list[str]] = {}
        self._importers: dict[str, list[str]] = {}
        self._answers: dict[tuple[str, str], list[str]] = {}

    def forget(self, paths: Collection[str], has_new_imports: bool) -> None:
        for (home, word), found in list(self._answers.items()):
            if has_new_imports or any((path in found) != self._files.mentions(path, word) for path in paths):
                del self._answers[home, word]
        if has_new_imports:
            self._dependents.clear()
            self._importers.clear()
        for path in paths if "_definers" in vars(self) else ():
            self._add_definitions(self._definers, path)

    def _direct_importers(self, path: str) -> list[str]:
        if path not in self._importers:
            self._importers[path] = self._files.importers(path)
        return self._importers[path]

    def _spellings(self, path: str, name: str) -> list[str]:
        """Returns the words under which a file may use a name that it imports."""
        if not self._files.mentions(path, name):
            return []
        aliases = (imported.alias for imported in self._files.imports_of(path) if imported.member == name)
        return list(dict.fromkeys([name, *aliases]))

    def naming(self, home: str, name: str, among: Sequence[str] = ()) -> list[tuple[str, str]]:
        """Returns each file that may get a module's name, through any re-exports, with its spelling there.

        With `among`, only those files are looked at.
        """
        if among:
            return [(path, word) for path in among if path != home for word in self._spellings(path, name)]
        found: dict[tuple[str, str], None] = {}
        exporters = [(home, name)]
        seen = set(exporters)
        for exporter, word in exporters:
            for path in self._direct_importers(exporter):
                found.update(dict.fromkeys((path, spelling) for spelling in self._spellings(path, word)))
            for path in self._files.importers(exporter, word):
                passed_on = {(path, spelling) for spelling in self._spellings(path, word) or [word]}
                exporters += sorted(passed_on - seen)
                seen |= passed_on
        return [place for place in found if place != (home, name)]

    def downstream(self, home: str, word: str, among: Sequence[str] = ()) -> list[str]:
        """Returns the files that spell a word and import a module, at any distance."""
        if among:
            return [path for path in among if self._files.mentions(path, word)]
        if home not in self._dependents:
            found, seen = [home], {home}
            for path in found:
                fresh = [importer for importer in self._direct_importers(path) if importer not in seen]
                seen.update(fresh)
                found += fresh
            self._dependents[home] = sorted(found[1:])
        if (home, word) not in self._answers:
            self._answers[home, word] = [
                path for path in self._dependents[home] if self._files.mentions(path, word)
            ]
        return self._answers[home, word]

    def _add_definitions(self, index: dict[bytes, set[str]], path: str) -> None:
        for name in _DEF.findall(self._files.data(path)):
            index.setdefault(name if name.isascii() else b"", set()).add(path)

    @cached_property
    def _definers(self) -> dict[bytes, set[str]]:
        index: dict[bytes, set[str]] = {}
        for path in self._files.all_files():
            self._add_definitions(index, path)
        return index

    def defining(self, name: str) -> list[str]:
        """Returns the files that may have a `def` of this name."""
        return sorted(self._definers.get(name.encode() if name.isascii() else b"", ()))
