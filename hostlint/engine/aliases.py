"""Finds the other names that a file gives to a trigger word. It is part of the gate: it may find too many."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from hostlint.source.imports import Import, imports_in_file
from hostlint.source.outline import body_start, outline
from hostlint.source.text import Source, Unreadable, decode
from hostlint.source.words import occurrences

# This reads the text backwards, from the start of the word.
_REST_OF_CHAIN = r"(?:\s*\.[\s)]*\w+)*[\s(]*"
_ASSIGNED = re.compile(rf"{_REST_OF_CHAIN}(?:(?:esle|ro)\b[^=]*)?=(?![=!<>])")
_CLASS = re.compile(r"class(?<!\wclass)\s+(\w+)")
_BLOCK = re.compile(r":[ \t]*\n")
_TARGET = re.compile(r"(\.[\s(]*)?(\w+)[\s)]*(?:=|:[^=]*=)")
_IN_A_CALL = re.compile(r"[\w\])]\s*\(")
_USED_UP = re.compile(r"[ \t]*[(.]")


class FileAliases:
    def __init__(self, path: str, data: bytes) -> None:
        self._path = path
        self._data = data

    @cached_property
    def _imports(self) -> list[Import]:
        return imports_in_file(self._data)

    @cached_property
    def _source(self) -> Source:
        try:
            return Source(self._path, decode(self._data))
        except Unreadable:
            return Source(self._path, "")

    @cached_property
    def _backwards(self) -> str:
        return self._source.joined[::-1]

    def of(self, word: str, is_alias: bool) -> Iterator[str]:
        """Yields each other name of a word. `is_alias` says that the word is itself one."""
        imports = [found for found in self._imports if (found.member or found.module).split(".")[-1] == word]
        passes_on = is_alias or self._path.endswith("__init__.py") or b"__all__" in self._data
        for imported in imports:
            if imported.alias != word or (passes_on and imported.member):
                yield imported.alias
        spelt = word.encode()
        if self._data.count(spelt) - self._data.count(spelt + b"(") > len(imports) or not word.isascii():
            for offset in occurrences(self._source.text, word):
                if not _USED_UP.match(self._source.text, offset + len(word)):
                    yield from self._given_at(offset)

    def _given_at(self, offset: int) -> Iterator[str]:
        joined = self._source.joined
        if not self._source.is_code(offset):
            return
        start = len(joined) - offset
        if assignment := _ASSIGNED.match(self._backwards, start):
            end = len(joined) - assignment.end() + 1
            last_word = len(joined[: end - 1].rstrip("\t\f\n )"))
            line = joined[max(joined.rfind(mark, 0, last_word) for mark in "\n;") + 1 : end]
            for dot, name in () if _IN_A_CALL.search(line) else _TARGET.findall(line):
                is_attribute = bool(dot) or self._source.before(joined.rfind(name, 0, end)) == "."
                # A local variable is in the same piece as the word.
                if is_attribute or not self._is_in_function(offset) or "global" in joined:
                    yield name
        elif header := self._class_header_before(offset):
            yield header

    def _class_header_before(self, offset: int) -> str:
        """Returns the name of the class in whose list of bases an offset lies, if it does."""
        index = bisect_right(self._class_headers, offset, key=lambda header: header.start())
        if not index:
            return ""
        header = self._class_headers[index - 1]
        between = self._source.joined[header.end() : offset]
        return header[1] if not _BLOCK.search(between) and between.count("(") > between.count(")") else ""

    @cached_property
    def _class_headers(self) -> list[re.Match[str]]:
        return list(_CLASS.finditer(self._source.joined))

    @cached_property
    def _function_bounds(self) -> list[int]:
        """The offsets at which the functions of the module and of its classes start and end."""
        masked = self._source.masked
        cuts = outline(masked, 0, len(masked))
        for cut in cuts:
            if cut.kind == "class" and (body := body_start(masked, cut)):
                cuts += outline(masked, body, cut.end)
        return sorted(bound for cut in cuts if cut.kind == "def" for bound in (cut.start, cut.end))

    def _is_in_function(self, offset: int) -> bool:
        return bisect_right(self._function_bounds, offset) % 2 == 1
