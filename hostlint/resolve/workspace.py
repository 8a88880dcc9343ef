"""A project's files as bytes: which there are, what a module name stands for, who imports whom."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from hashlib import sha1
from typing import Any

from hostlint.config.settings import Locator, Settings
from hostlint.resolve.importers import ImportIndex
from hostlint.resolve.reach import Reach
from hostlint.source.contents import python_in
from hostlint.source.imports import Import, imports_in_file
from hostlint.source.text import Unreadable, read

_MOST_KEPT = 200
_REACH = "reach"


def search_key(text: str, scope: str = "") -> str:
    """Returns the record of a search for a text. `scope` is a module, if only its importers are searched."""
    return f"{text}\0{scope}"


def reach_key(kind: str, home: str, words: Iterable[str], answer: object) -> str:
    """Returns the record of a question to `Reach`. `words` are the one asked about, then its aliases."""
    return "\0".join((_REACH, kind, home, " ".join(words), digest(repr(answer).encode())))


def digest(data: bytes) -> str:
    return sha1(data, usedforsecurity=False).hexdigest()[:20]


@lru_cache(maxsize=1)
def _index_of_one(path: str, data: bytes) -> ImportIndex:
    index = ImportIndex()
    index.add(path, data)
    return index


class Workspace:
    """`texts` holds unsaved content, which wins over what is on disk."""

    def __init__(self, settings: Settings, texts: Mapping[str, bytes]) -> None:
        self.settings = settings
        self.texts = dict(texts)
        self._data: dict[str, bytes] = {}
        self.focus: tuple[str, ...] = ()
        """If not empty, only findings in these files are wanted."""
        self.reach = Reach(self)
        self.stored_index: Callable[[], bytes] | None = None
        """Gives the index of imports from the cache or another process, or nothing if that has failed."""
        self._has_other_files = False
        """Whether files with imports have come or gone since the index was stored."""
        self._imports: dict[str, list[Import]] = {}
        self._spelling: dict[str, set[str]] = {}
        self.answers: dict[object, Any] = {}
        """What checks share; see `context.shared`."""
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
        unlisted = [path for path in self.texts if path not in self._listed]
        return tuple(filter(self.settings.finder().is_included, unlisted)) if unlisted else ()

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
            self.answers.clear()
            self._data.pop(path, None)
            self._edited.add(path)
            self._digests.pop(path, None)
            self._imports.pop(path, None)

    def reindex(self, changed: Collection[str]) -> bool:
        """Takes in the imports of files with new content, and returns whether any import may be new."""
        has_new_imports = True
        if self.has_import_index:
            has_new_imports = self._update_index(self.import_index, changed) or self._has_other_files
        self.reach.forget(changed, has_new_imports)
        return has_new_imports

    def forget_listings(self) -> None:
        """Files may have come or gone."""
        self.answers.clear()
        self._listings.clear()
        self._probes.clear()
        before = vars(self).pop("files", None)
        if before is not None and before != self.files:
            self._spelling.clear()
            self.reach = Reach(self)
            self.stored_index = None
            vars(self).pop("import_index", None)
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

    @property
    def has_import_index(self) -> bool:
        """Whether `import_index` can be had without reading every file."""
        return self.stored_index is not None or "import_index" in vars(self)

    @cached_property
    def import_index(self) -> ImportIndex:
        stored = self.stored_index() if self.stored_index else b""
        index = ImportIndex(stored)
        if stored:
            self._has_other_files = self._update_index(index, index.files ^ set(self.all_files()))
        else:
            for path in self.all_files():
                index.add(path, self.data(path))
        return index

    def _update_index(self, index: ImportIndex, paths: Collection[str]) -> bool:
        """Reads the imports of some files again, and returns whether any has changed."""
        known = self._listed.union(self._unlisted())
        has_changed = index.replace({path: self.data(path) if path in known else b"" for path in paths})
        index.files = set(known)
        return has_changed

    def index_to_store(self) -> bytes:
        """Returns the index of imports as bytes, if there is one."""
        if "import_index" in vars(self):
            return self.import_index.to_bytes()
        return self.stored_index() if self.stored_index else b""

    def imports_of(self, path: str) -> list[Import]:
        if path not in self._imports:
            self._imports[path] = imports_in_file(self.data(path))
        return self._imports[path]

    def importers(self, path: str, name: str = "") -> list[str]:
        """Returns the files that seem to import a module, or `name` from it."""
        return sorted(self.import_index.importers(path, name))

    def out_of_date(self, searches: Iterable[str], changed: set[str], has_new_imports: bool) -> Iterator[str]:
        """Yields the recorded searches that may find something else, now that some files have changed."""
        for search in searches:
            if search.count("\0") == 1:
                if any(self._is_found_by(path, search) for path in changed):
                    yield search
                continue
            _, kind, home, spelt, _ = search.split("\0")
            words = spelt.split()
            if has_new_imports or any(self.mentions(path, word) for path in changed for word in words):
                ask = self.reach.naming if kind == "naming" else self.reach.downstream
                if reach_key(kind, home, words, ask(home, words[0])) != search:
                    yield search

    def _is_found_by(self, path: str, search: str) -> bool:
        text, _, scope = search.rpartition("\0")
        return self.mentions(path, text) and (not scope or self.imports(path, scope))

    def imports(self, path: str, module: str) -> bool:
        """Whether one file is among the `importers` of another."""
        return bool(_index_of_one(path, self.data(path)).importers(module))

    def spelling(self, text: str) -> list[str]:
        """Returns the files that may spell a text. Only edited ones are searched twice."""
        if len(self._edited) > _MOST_KEPT or len(self._spelling) > _MOST_KEPT:
            self._spelling, self._edited = {}, set()
        if text not in self._spelling:
            self._spelling[text] = {path for path in self.files if self.mentions(path, text)}
        edited = {path for path in self._edited & self._listed if self.mentions(path, text)}
        return sorted(self._spelling[text] - self._edited | edited)

    def mentions(self, path: str, word: str) -> bool:
        """Whether a file may spell `word`. How accents are spelt depends on its encoding."""
        return word.encode() in self.data(path) if word.isascii() else not self.data(path).isascii()
