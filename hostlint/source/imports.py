"""Answers "what does this code import?" from its text: imports are too many to be worth a tree."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from hostlint.source.text import Unreadable, decode

_GAP = r"(?:[ \t\f]|\\\n)"
_MODULE = r"""(?:[ \t\f.]++|\\\n|(?!import\b)[^\s.;:#\\'"]++)*+"""
_NAMES = rf"{_GAP}*+\((?:[^()#]++|#[^\n]*+)*+|(?:[^\n;#\\]++|\\\n)*+"
# The names are only looked ahead at, so that an unclosed bracket cannot hide the statements after it.
_STATEMENT = re.compile(rf"[\n;:][ \t\f]*+(?:lazy{_GAP}++)?(?:from\b({_MODULE}))?import\b(?=({_NAMES}))")
_REST_OF_STATEMENT = re.compile(r".*\n(?:[^)#]++|#.*)*+")
"""Reaches at least to the end of the import statement in which it starts."""
_IGNORED = re.compile(r"#[^\n]*|[(\\]")
_DOTTED = r"\w++(?:\s*+\.\s*+\w++)*+"
_ALIASED = rf"\s*+{_DOTTED}(?:\s++as\s++\w++)?\s*+"
_LISTED = rf"{_ALIASED}(?:,{_ALIASED})*+"
_VALID_SOURCE = re.compile(rf"[\s.]*+(?:{_DOTTED})?\s*+")
_VALID_NAMES = re.compile(rf"{_LISTED}|\s*+\({_LISTED},?\s*+|\s*+\*\s*+")


class Import(NamedTuple):
    """One imported name. `import a.b` has no `member`; `from a import *` has the member `*`."""

    alias: str
    module: str
    level: int = 0
    member: str = ""
    full: str = ""
    """`a.b` for `import a.b`, which binds only `a`."""


def imports_in(text: str) -> list[Import]:
    """Returns every name that the code imports, at any depth, in the order of the text.

    The answer is exact for masked text. Otherwise it also has the imports that strings and comments spell.
    """
    return [imported for source, names in _statements(text) for imported in bound_by(source, names)]


def count_valid_imports(masked: str) -> int:
    """Returns how many import statements are well-formed, in text without line continuations."""
    return sum(_is_valid(source, names) for source, names in _statements(masked))


@lru_cache(maxsize=8192)
def _is_valid(source: str, names: str) -> bool:
    return bool(_VALID_SOURCE.fullmatch(source) and _VALID_NAMES.fullmatch(names))


def _statements(text: str) -> list[tuple[str, str]]:
    """Returns, for each import statement, the text after `from` and the text after `import`."""
    last_keyword = text.rfind("import")
    if last_keyword < 0:
        return []
    rest = _REST_OF_STATEMENT.match(text, last_keyword)
    return _STATEMENT.findall("\n" + text[: rest.end() if rest else None])


def statements_in_file(data: bytes) -> list[tuple[str, str]]:
    """Returns a file's imports for `bound_by`, and perhaps more: to save time, its strings are not masked."""
    if data.isascii() and b"\r" not in data:
        return _statements(data.decode())
    try:
        return _statements(decode(data))
    except Unreadable:
        return _statements(data.decode(errors="replace"))


def imports_in_file(data: bytes) -> list[Import]:
    """Returns all that a file imports, and perhaps more, as `statements_in_file` does."""
    return [imported for source, names in statements_in_file(data) for imported in bound_by(source, names)]


@lru_cache(maxsize=8192)
def parse_imports(masked: str) -> Sequence[Import]:
    """Returns the names that one import statement binds."""
    return imports_in(masked)


@lru_cache(maxsize=16384)
def bound_by(source: str, names: str) -> Sequence[Import]:
    """Returns what `from SOURCE import NAMES` binds or, without a source, what `import NAMES` does."""
    entries = [words for entry in _IGNORED.sub(" ", names).split(",") if (words := entry.split())]
    if not source:
        return [_plain_import(words) for words in entries]
    dotted = "".join(source.replace("\\", " ").split())
    module = dotted.lstrip(".")
    level = len(dotted) - len(module)
    return [Import(words[-1], module, level, words[0]) for words in entries]


def _plain_import(words: list[str]) -> Import:
    if len(words) > 2 and words[-2] == "as":
        return Import(words[-1], "".join(words[:-2]))
    full = "".join(words)
    package = full.partition(".")[0]
    return Import(package, package, full=full)
