"""Judges from text alone whether code is worth parsing, where only a claim, a `**` or a path can be reported.

That is the case for most JSON from the network, unless strict findings are wanted.
"""

import re

import libcst as cst

from hostlint.analysis.state.definitions import words_in
from hostlint.analysis.state.facts import Path
from hostlint.semantic import Function
from hostlint.source.outline import header_end
from hostlint.source.syntax import dotted

_SINKS = re.compile(r"[(,]\s*\*\*(?!kw)|cast\(|Path\(|open\(|path\.|shutil| / |from_(?:dict|json)|parse")
_PLAIN_RESULT = re.compile(r"->(?:None|str|int|float|bool|[| ])+:\Z")
_BUILDER_WORDS = {
    "from",
    "parse",
    "build",
    "make",
    "create",
    "convert",
    "decode",
    "load",
    "read",
    "to",
    "new",
}
_FILE_ENDINGS = ("dir", "directory", "folder", "path", "file", "name")


def has_sink(masked: str) -> bool:
    """Whether the code casts, unpacks, builds from a dict or handles paths."""
    return _SINKS.search(masked) is not None


def may_claim_or_sink(function: Function) -> bool:
    """Whether the function has a sink, or is likely to take a `TypedDict`."""
    return has_sink(function.masked) or function.module.source.spells("TypedDict")


def names_a_file(path: Path) -> bool:
    return bool(path) and isinstance(key := path[-1], str) and key.lower().endswith(_FILE_ENDINGS)


def _header(function: Function) -> str:
    piece = function.piece
    masked = piece.module.source.masked
    return masked[piece.cut.head : header_end(masked, piece.cut)] if function.is_piece else ""


def returns_a_scalar(function: Function) -> bool:
    return _PLAIN_RESULT.search(_header(function)) is not None


def may_build(call: cst.Call) -> bool:
    """Whether a call may turn a field into an object: a bare name, a method of a class or of `self`."""
    *holders, name = (dotted(call.func) or "?.?.?").split(".")
    return len(holders) < 2 or name[0].isupper() or not words_in(name).isdisjoint(_BUILDER_WORDS)
