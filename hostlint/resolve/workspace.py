"""A project's files as bytes: which there are, what a module name stands for, who imports whom."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from hashlib import sha1
from typing import TYPE_CHECKING

from hostlint.config.settings import Locator, Settings
from hostlint.resolve.importers import ImportIndex
from hostlint.resolve.reach import Reach
from hostlint.source.imports import Import, imports_in_file
from hostlint.source.text import Unreadable, python_in, read

if TYPE_CHECKING:
    import re2

_MOST_KEPT = 200
_REACH = "reach"
PASSED_ON = "passed on: "
"""Starts a search for the files that re-export a name."""


def search_key(text: str, scope: str = "") -> str:
    """`scope` is a folder with its separator, or a module whose importers are searched."""
    return f"{text}\0{scope}"


def reach_key(kind: str, home: str, word: str, answer: object) -> str:
    """Returns the record of a question to `Reach`. It holds as long as the answer stays the same."""
    return "\0".join((_REACH, kind, home, word, digest(repr(answer).encode())))


def digest(data: bytes) -> str:
    return sha1(data, usedforsecurity=False).hexdigest()[:20]


class Workspace:
    """`texts` holds unsaved content, which wins over what is on disk."""

    def __init__(self, settings: Settings, texts: Mapping[str, bytes]) -> None:
        self.settings = settings
        self.texts = dict(texts)
        self._data: dict[str, bytes] = {}
        self.focus: tuple[str, ...] = ()
        """If not empty, only findings in these files are wanted."""
        self.reach = Reach(self)
        self._few: tuple[tuple[str, ...], ImportIndex] = (), ImportIndex(())
        self._imports: dict[str, list[Import]] = {}
        self._spelling: dict[tuple[str, object], set[str]] = {}
        self._edited: set[str] = set()
        self._digests: dict[str, str] = {}
        self._listings: dict[str, frozenset[str]] = {}
        self._probes: dict[str, str] = {}

    @cached_property
    def files(self) -> list[str]:
        """Every file of the project, checked in this run or not."""
        locator = Locator(self.settings.options)
        return self.settings.finder().walk(self.settings.root, locator.is_project)[0]

    def all_files(self) -> list[str]:
        """Returns `files`, and those that exist only as unsaved text."""
        return [*self.files, *self._unlisted()]

    def _unlisted(self) -> tuple[str, ...]:
        return tuple(path for path in self.texts if path not in self._listed)

    def listed_files(self) -> list[str]:
        """`files`, if anything has needed them."""
        return self.files if "files" in vars(self) else []

    def has_read(self, path: str) -> bool:
        return path in self._data and path not in self.texts

    def read(self, path: str) -> bytes:
        """Returns a file's Python. Raises `Unreadable`."""
        if (data := self._data.get(path)) is None:
            data = self._data[path] = python_in(path, self.texts[path] if path in self.texts else read(path))
        return data

    def data(self, path: str) -> bytes:
        """As `read`, but an unreadable file is empty."""
        try:
            return self.read(path)
        except Unreadable:
            return b""

    def digest(self, path: str) -> str:
        if path not in self._digests:
            try:
                self._digests[path] = digest(self.read(path))
            except Unreadable as error:
                self._digests[path] = error.reason
        return self._digests[path]

    def forget(self, paths: Iterable[str]) -> None:
        """Drops what was read from files that may have changed."""
        for path in paths:
            self._data.pop(path, None)
            self._edited.add(path)
            self._digests.pop(path, None)
            old_imports = self._imports.pop(path, None)
            if path in self._few[0]:
                self._few = (), ImportIndex(())
            is_indexed = "_importers" in vars(self)
            if is_indexed and path in self._listed:
                self._importers.add(path, self.imports_of(path))
            self.reach.forget(path, is_indexed and self.imports_of(path) != old_imports)

    def forget_listings(self) -> None:
        """Files may have come or gone."""
        self._listings.clear()
        self._probes.clear()
        before = vars(self).pop("files", None)
        if before is not None and before != self.files:
            self._spelling.clear()
            self.reach = Reach(self)
            vars(self).pop("_importers", None)
            vars(self).pop("_listed", None)

    @cached_property
    def _listed(self) -> frozenset[str]:
        return frozenset(self.files)

    def listing(self, folder: str) -> frozenset[str]:
        if (names := self._listings.get(folder)) is None:
            try:
                names = frozenset(os.listdir(folder))
            except OSError:
                names = frozenset()
            self._listings[folder] = names
        return names

    def probe(self, question: str) -> str:
        """What `import` finds at a path that has no suffix: a file, a folder and a separator, or nothing.

        A question that ends in `?` prefers a stub to its source.
        """
        if (answer := self._probes.get(question)) is None:
            answer = self._probes[question] = self._probe(question)
        return answer

    def _probe(self, question: str) -> str:
        stem = question.removesuffix("?")
        suffixes = (".py", ".pyi") if stem == question else (".pyi", ".py")
        folder, name = os.path.split(stem)
        names = self.listing(folder)
        for suffix in suffixes:
            if name in names and f"__init__{suffix}" in self.listing(stem):
                return os.path.join(stem, f"__init__{suffix}")
        for suffix in suffixes:
            if name + suffix in names:
                return stem + suffix
        return os.path.join(stem, "") if name in names and os.path.isdir(stem) else ""

    @cached_property
    def _importers(self) -> ImportIndex:
        return ImportIndex((path, imports_in_file(self.data(path))) for path in self.files)

    def imports_of(self, path: str) -> list[Import]:
        if path not in self._imports:
            self._imports[path] = imports_in_file(self.data(path))
        return self._imports[path]

    def importers(self, path: str, name: str = "") -> list[str]:
        """Returns the files that seem to import a module, or `name` from it."""
        few = self._unlisted()
        if self._few[0] != few:
            included = filter(self.settings.finder().is_included, few)
            self._few = few, ImportIndex((file, self.imports_of(file)) for file in included)
        return sorted(self._few[1].importers(path, name) | self._importers.importers(path, name))

    def may_pass_on(self, path: str, name: str) -> bool:
        """Whether a file may import a name only so that others can import it from there."""
        data = self.data(path)
        if path.endswith("__init__.py"):
            return name.encode() in data or any(found.member == "*" for found in self.imports_of(path))
        count = data.count(name.encode())
        return count == 1 or (count > 0 and b"__all__" in data)

    def is_out_of_date(self, search: str, changed: Iterable[str]) -> bool:
        """Returns whether one of an outcome's `searches` may find something else, now that files changed."""
        if not search.startswith(f"{_REACH}\0") or search.count("\0") == 1:
            return any(self._is_found_by(path, search) for path in changed)
        _, kind, home, word, _ = search.split("\0")
        ask = self.reach.naming if kind == "naming" else self.reach.downstream
        return reach_key(kind, home, word, ask(home, word)) != search

    def _is_found_by(self, path: str, search: str) -> bool:
        text, _, scope = search.rpartition("\0")
        name = text.removeprefix(PASSED_ON)
        if not (self.mentions(path, text) if name == text else self.may_pass_on(path, name)):
            return False
        if not scope or scope.endswith(os.sep):
            return scope in ("", os.path.join(os.path.dirname(path), ""))
        return self.imports(path, scope)

    def imports(self, path: str, module: str) -> bool:
        """Whether one file is among the `importers` of another."""
        return bool(ImportIndex([(path, self.imports_of(path))]).importers(module))

    def spelling(self, text: str, pattern: "re2._Regexp | None" = None) -> list[str]:
        """The files that may spell a text, and match a pattern. Only edited ones are searched twice."""

        def search(paths: Iterable[str]) -> set[str]:
            spelt = (path for path in paths if self.mentions(path, text))
            return {path for path in spelt if pattern is None or pattern.search(self.data(path))}

        if len(self._edited) > _MOST_KEPT or len(self._spelling) > _MOST_KEPT:
            self._spelling, self._edited = {}, set()
        key = text, pattern and pattern.pattern
        if key not in self._spelling:
            self._spelling[key] = search(self.files)
        return sorted(self._spelling[key] - self._edited | search(self._edited & self._listed))

    def mentions(self, path: str, word: str) -> bool:
        """Whether a file may spell `word`. How accents are spelt depends on its encoding."""
        return word.encode() in self.data(path) if word.isascii() else not self.data(path).isascii()
