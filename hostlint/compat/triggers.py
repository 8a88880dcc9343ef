"""Which files and words are worth a look. These gates may select too much, never too little."""

import os
import re
from functools import cached_property

from hostlint.compat.releases import Release
from hostlint.resolve.pieces import Piece
from hostlint.resolve.scopes import Module
from hostlint.resolve.workspace import Workspace
from hostlint.source.discover import is_test_file
from hostlint.source.words import Word

_BLANKS = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256))
_ATTRIBUTE = re.compile(r"\.[\s\\]*(\w+)")
_SETTER = re.compile(r"@\s*(\w+)\s*\.")
_QUOTED = re.compile(r"""['"](\w[\w.:/-]*)(?=['"])""")


def member_words(text: str) -> set[str]:
    """Returns the words that may name a member or an event: after a dot, in quotes, or with a setter."""
    return {*_ATTRIBUTE.findall(text), *_QUOTED.findall(text), *_SETTER.findall(text)}


def member_words_in(module: Module) -> set[str]:
    return member_words(module.source.text)


def may_spell(module: Module, word: str) -> bool:
    return module.source.spells(word)


def pieces_with(module: Module, word: str) -> list[Piece]:
    """Returns the pieces in whose code a word stands."""
    return list(filter(None, dict.fromkeys(map(module.piece_at, module.word_offsets(word)))))


def pieces_quoting(module: Module, text: str) -> list[Piece]:
    """Returns the pieces with a string that may start with a text."""
    source = module.source.text
    offsets = (match.start() for match in Word(text).finditer(source))
    quoted = (at for at in offsets if at and source[at - 1] in "'\"")
    return list(filter(None, dict.fromkeys(map(module.piece_at, quoted))))


class Spelling:
    """The words in one release's source."""

    def __init__(self, release: Release, workspace: Workspace) -> None:
        self._release = release
        self._workspace = workspace
        self._found: dict[str, list[str]] = {}

    def _path(self, file: str) -> str:
        return os.path.join(self._release.folder, *file.split("/"))

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        sources = (
            file
            for file in self._release.files
            if file.endswith(".py") and not is_test_file(self._path(file))
        )
        return {file: self._workspace.data(self._path(file)) for file in sources}

    @cached_property
    def _words(self) -> dict[str, set[bytes]]:
        by_size = sorted(self._texts.items(), key=lambda entry: len(entry[1]))
        return {self._path(file): set(text.translate(_BLANKS).split()) for file, text in by_size}

    def files_with(self, text: str) -> list[str]:
        """Returns the paths of the files that may spell a name or a string, the shortest file first."""
        if text not in self._found:
            wanted = set(text.encode().translate(_BLANKS).split())
            self._found[text] = [path for path, words in self._words.items() if wanted <= words]
        return self._found[text]

    def lost_in(self, later: "Spelling") -> set[str]:
        """Returns the `member_words` on the lines that a later release no longer has in the same file."""
        lost: list[bytes] = []
        for file, text in self._texts.items():
            if text != (other := later._texts.get(file, b"")):
                kept = set(other.splitlines())
                lost += (line for line in text.splitlines() if line not in kept)
        return member_words(b"\n".join(lost).decode(errors="replace"))
