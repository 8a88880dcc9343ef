"""The words without which code cannot parse a document or write one to a file."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from hostlint.analysis.state.sources import dumper_names
from hostlint.engine.triggers import Trigger, words
from hostlint.semantic import Module, Project

_CALLED = r"[\s)]*\("
_CALLED_IN_BYTES = r"(?:[\s)\\]|#.*\n)*\("
_COMMON_WORDS = ("decode", "encode", "parse")


def _functions(names: Iterable[str]) -> Iterator[Trigger]:
    """Yields a trigger for each last word. A very common word needs its library's name too."""
    for name in names:
        word = name.rpartition(".")[2]
        needs = rf"\b{re.escape(name.partition('.')[0])}\b" if word in _COMMON_WORDS else ""
        yield from words(word, needs=needs, after=_CALLED)


@cache
def _method(word: str) -> Trigger:
    return Trigger(
        rf"\b{re.escape(word)}{_CALLED_IN_BYTES}", spots=lambda module: module.word_offsets(word, _CALLED)
    )


@cache
def _attribute(name: str) -> Trigger:
    *_, holder, word = ["", *name.split(".")]
    pattern, needs = (rf"\b{re.escape(part)}\b" for part in (word, holder))
    return Trigger(pattern, needs, lambda module: module.attribute_offsets(word))


@cache
def _beside(word: str, other: str) -> Callable[[Module], list[int]]:
    """Returns spots for a word, in the statements that have another word too."""

    def spots(module: Module) -> list[int]:
        pieces = {module.piece_at(at) for at in module.word_offsets(other, r"\s*=")}
        return [at for at in module.word_offsets(word) if module.piece_at(at) in pieces]

    return spots


def value_triggers(project: Project) -> list[Trigger]:
    """Returns triggers for the calls that give an unchecked document."""
    sources = [source for source in project.catalogue.json_sources if source.returns != "checked"]
    methods = [_method(word) for source in sources for word in source.methods]
    methods += [_attribute(name) for source in sources for name in source.attributes.patterns]
    return [
        *dict.fromkeys(_functions(name for source in sources for name in source.names.patterns)),
        *methods,
    ]


def read_triggers(project: Project) -> list[Trigger]:
    """Returns triggers for the calls that can parse a file."""
    sources = [source for source in project.catalogue.json_sources if source.reads != "network"]
    methods = [_method(word) for source in sources for word in source.methods]
    return [
        *dict.fromkeys(_functions(name for source in sources for name in source.names.patterns)),
        *methods,
    ]


def write_triggers(project: Project) -> list[Trigger]:
    """Returns triggers for the calls that can put a document into a file."""
    catalogue = project.catalogue
    return [
        *dict.fromkeys(_functions(dumper_names(project).patterns)),
        *words(*catalogue["stream-writers"].words, after=_CALLED),
        *words(*catalogue["path-writers"].words),
        Trigger(r"\bprint\b", r"\bfile\b", _beside("print", "file")),
    ]
