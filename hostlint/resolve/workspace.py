"""A project's files as bytes: which there are, what a module name stands for, who imports whom."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from hashlib import sha1

from hostlint.config.settings import Locator, Settings
from hostlint.source.text import Unreadable, read

_IMPORT = re.compile(
    rb"\n[ \t]*+(?:from[ \t]*([\w.\x80-\xff]+)[ \t]*(?:import[ \t]*(\([^)]*|[^\n]*))?|import[ \t]+([^\n#;]+))"
)
_DOT = ord(".")
_Index = defaultdict[bytes, dict[str, bytes]]
"""For each module name, the files that import it, with the text of the names that they take from it."""


def digest(data: bytes) -> str:
    return sha1(data, usedforsecurity=False).hexdigest()[:20]


def module_stem(path: str) -> str:
    """The path without its suffix; for a package, its folder."""
    return os.path.splitext(path)[0].removesuffix(f"{os.sep}__init__")


class Workspace:
    """`texts` holds unsaved content, which wins over what is on disk."""

    def __init__(self, settings: Settings, texts: Mapping[str, bytes]) -> None:
        self.settings = settings
        self.texts = dict(texts)
        self._data: dict[str, bytes] = {}
        self._digests: dict[str, str] = {}
        self._listings: dict[str, frozenset[str]] = {}
        self._probes: dict[str, str] = {}

    @cached_property
    def files(self) -> list[str]:
        """Every file of the project, checked in this run or not."""
        locator = Locator(self.settings.options)
        return self.settings.finder().walk(self.settings.root, locator.is_project)[0]

    def listed_files(self) -> list[str]:
        """`files`, if anything has needed them."""
        return self.files if "files" in vars(self) else []

    def has_read(self, path: str) -> bool:
        return path in self._data

    def read(self, path: str) -> bytes:
        """Raises `Unreadable`."""
        data = self.texts.get(path)
        if data is None and (data := self._data.get(path)) is None:
            data = self._data[path] = read(path)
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
            self._digests.pop(path, None)
            if "_importers" in vars(self) and path in self._listed:
                self._index(self._importers, path)

    def forget_listings(self) -> None:
        """Files may have come or gone."""
        self._listings.clear()
        self._probes.clear()
        before = vars(self).pop("files", None)
        if before is not None and before != self.files:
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

    def _index(self, index: _Index, path: str) -> None:
        data = self.data(path).removeprefix(b"\xef\xbb\xbf")
        if b"\r" in data:
            data = data.replace(b"\r", b"\n")
        for source, names, modules in _IMPORT.findall(b"\n" + data):
            if modules:
                for words in filter(None, map(bytes.split, modules.split(b","))):
                    index[words[0]].setdefault(path, b"")
                continue
            if source[0] == _DOT:  # a relative import is filed under the path that it leads to
                name = source.lstrip(b".")
                folder = _dotted(path.rsplit(os.sep, len(source) - len(name))[0])
                source = folder + b"." + name if name else folder
            files = index[source]
            if names not in (known := files.get(path, b"")) or not names:
                files[path] = known + b" " + names

    @cached_property
    def _importers(self) -> _Index:
        index: _Index = defaultdict(dict)
        for path in self.files:
            self._index(index, path)
        return index

    def importers(self, path: str) -> list[str]:
        """The project's files that seem to import the module at `path`. There may be too many."""
        parts = _dotted(module_stem(path)).split(b".")
        index, found, name = self._importers, set[str](), parts[-1]
        for start in range(len(parts)):
            found.update(index.get(b".".join(parts[start:]), ()))
            if package := index.get(b".".join(parts[start:-1])):
                found.update([file for file, names in package.items() if name in names])
        unsaved = [file for file in self.texts if file not in self._listed and parts[-1] in self.texts[file]]
        found.update(filter(self.settings.finder().is_included, unsaved) if unsaved else ())
        found.discard(path)
        return sorted(found)

    def mentions(self, path: str, word: str) -> bool:
        """Whether a file may spell `word`. How accents are spelt depends on its encoding."""
        return word.encode() in self.data(path) if word.isascii() else not self.data(path).isascii()


def _dotted(path: str) -> bytes:
    return path.replace(os.sep, ".").encode(errors="replace")
