"""Finds, in a module's text alone, the places that may parse or write JSON."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from hostlint.config.names import Names, glob_pattern
from hostlint.engine.triggers import Trigger
from hostlint.resolve.context import memoised
from hostlint.semantic import Module, Project, all_imports, word_pattern

_Spots = Callable[[str, Module], list[int]]
_CALLED = r"(?=\s*\()"
_OPENS = re.compile(r"open|read|DecodeError")
_OPENS_TO_WRITE = re.compile(r"open|write_text|write_bytes")
_HANDS_ON = re.compile(r"(?:write|save|store|persist|flush|(?<![a-z])put|dump(?!s))\w*\s*\(", re.IGNORECASE)
_WRITES_OR_RETURNS = re.compile(rf"{_HANDS_ON.pattern}|write_|print|return", re.IGNORECASE)
_OWNER = re.compile(r"((\w+)[\w.]*?)\s*\.\s*\Z")
_CONSUMER = re.compile(r"(\w+)\s*\(\s*(?:await\s+)?[\w.]*\Z")
_NEEDS = {
    "load": "json",
    "dump": "json",
    "decode": "msgspec",
    "encode": "msgspec",
    "from_json": "pydantic_core",
    "get_json": "flask",
}
"""Words that are common elsewhere count only in a file that names their library."""


def _is_foreign(module: Module, offset: int, word: str) -> bool:
    """Whether the word is being defined, or is plainly another library's, as in `yaml.load`."""
    masked = module.source.masked
    if masked.endswith("def ", 0, offset):
        return True
    if word not in (*_NEEDS, "loads", "dumps") or masked[offset - 1] != ".":
        return False
    owner = _OWNER.search(masked, max(0, offset - 60), offset)
    imports = [one for one in all_imports(module) if owner and one.alias == owner[2]]
    if word not in _NEEDS and (not imports or imports[0].member or (owner and "." in owner[1])):
        return False
    spelled = [owner[1] if owner else "", *(f"{one.module}.{one.member}" for one in imports)]
    return not any(_NEEDS.get(word, "json") in name.lower() or "json" in name.lower() for name in spelled)


def _word_offsets(word: str, module: Module) -> list[int]:
    return [one for one in module.offsets(word_pattern(word)) if not _is_foreign(module, one, word)]


def _in_pieces_with(pattern: re.Pattern[str], module: Module, offsets: Iterable[int]) -> list[int]:
    return [one for one in offsets if (piece := module.piece_at(one)) and pattern.search(piece.masked)]


def _unvalidated(module: Module, offsets: Iterable[int]) -> list[int]:
    """Leaves out the calls whose result goes straight into a validator."""
    validators, masked = module.project.catalogue["validators"], module.source.masked
    consumers = ((one, _CONSUMER.search(masked, max(0, one - 120), one)) for one in offsets)
    return [one for one, found in consumers if not (found and f"?.{found[1]}" in validators)]


def _parser_offsets(word: str, module: Module) -> list[int]:
    return _unvalidated(module, _word_offsets(word, module))


def _method_offsets(word: str, module: Module) -> list[int]:
    return _unvalidated(module, module.offsets(word_pattern(word, rf"(?<=\.{word}){_CALLED}")))


@memoised(False)
def writes_files(module: Module) -> bool:
    return _OPENS_TO_WRITE.search(module.source.masked) is not None


def _writer_offsets(word: str, module: Module) -> list[int]:
    return _in_pieces_with(
        _WRITES_OR_RETURNS if writes_files(module) else _HANDS_ON, module, _word_offsets(word, module)
    )


def _word_triggers(names: Names, spots: _Spots) -> Iterator[Trigger]:
    for word in sorted(names.words):
        pattern = r"\b{}\b".format(glob_pattern(word, r"\w*"))
        if "*" in word:
            yield Trigger(pattern)
        else:
            yield Trigger(pattern, _NEEDS.get(word, ""), _spots(spots, word), word, _CALLED)


@cache
def _spots(find: _Spots, word: str) -> Callable[[Module], list[int]]:
    """One object for each word, so that the rules' triggers are equal and are searched for once."""
    return partial(find, word)


def _parsers(project: Project, checked_too: bool) -> Names:
    sources = (one for one in project.catalogue.json_sources if checked_too or one.returns != "checked")
    return Names(name for source in sources for name in source.names.patterns)


def value_triggers(project: Project) -> Iterator[Trigger]:
    """The calls that return unchecked JSON."""
    yield from _word_triggers(_parsers(project, False), _parser_offsets)
    for source in project.catalogue.json_sources:
        for word in source.methods:
            yield Trigger(rf"\.{re.escape(word)}\s*\(", spots=_spots(_method_offsets, word))


def read_triggers(project: Project) -> Iterator[Trigger]:
    """The calls that can parse a file."""
    yield from _word_triggers(_parsers(project, True), _file_parser_offsets)
    for source in project.catalogue.json_sources:
        for word in source.methods if source.reads != "network" else ():
            yield Trigger(rf"\.{re.escape(word)}\s*\(")


def _file_parser_offsets(word: str, module: Module) -> list[int]:
    offsets = _word_offsets(word, module)
    is_checked = word not in _parsers(module.project, False).words
    return _in_pieces_with(_OPENS, module, offsets) if is_checked else offsets


def write_triggers(project: Project) -> Iterator[Trigger]:
    return _word_triggers(project.catalogue["json-writers"], _writer_offsets)


def access_offsets(module: Module, writes: bool) -> list[int]:
    """Where a module may write JSON to a file, or parse one."""
    names = module.project.catalogue["json-writers"] if writes else _parsers(module.project, True)
    aliases = {one.alias for one in all_imports(module) if one.member in names.words}
    spelled = (word for word in sorted(names.words | aliases) if word in module.source.text)
    return [one for word in spelled for one in (_writer_offsets if writes else _word_offsets)(word, module)]
