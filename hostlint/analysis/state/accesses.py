"""Finds the reader of a file that the program writes, and the writer of one that it reads."""

import os
from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.state.definitions import words_in
from hostlint.analysis.state.paths import PathParts, combined, parts_of
from hostlint.analysis.state.sources import is_writer, source_of
from hostlint.analysis.state.spots import access_offsets
from hostlint.analysis.state.streams import Opened, file_behind
from hostlint.analysis.state.users import own_callers
from hostlint.analysis.state.writes import files_written, final_file
from hostlint.resolve.calls import modules_seeing
from hostlint.resolve.modules import neighbours
from hostlint.resolve.searches import siblings_spelling
from hostlint.semantic import (
    Module,
    enclosing_function,
    function_with,
    module_of,
    passed,
    project,
)
from hostlint.source.discover import is_test_file
from hostlint.source.syntax import argument
from hostlint.source.tree import descendants

_EXCHANGE_WORDS = {"export", "import", "report", "output", "out", "convert"}
_TEMPLATE_WORDS = {"init", "initialize", "initialise", "generate", "scaffold", "template"}
_MOST_COMPANIONS = 6


def file_parsed(call: cst.Call) -> Opened | None:
    """The file whose content a parser is given."""
    source = source_of(call)
    given = argument(call, 0, "fp", "s", "path") if source else None
    if source is None or given is None or source.reads == "network":
        return None
    return Opened(call, given, "r") if source.reads == "path" else file_behind(given)


def path_arguments(parts: PathParts, call: cst.Call) -> list[cst.BaseExpression]:
    return [arg.value for arg, parameter in passed(call) if parameter.node in parts.parameters]


def parts_of_file(opened: Opened) -> PathParts:
    parts = parts_of(opened.path)
    given = path_arguments(parts, opened.through) if opened.through else []
    return combined([parts.as_folder(), *map(parts_of, given)]) if given else parts


def _accesses(module: Module, writes: bool) -> Iterator[Opened]:
    offsets = access_offsets(module, writes)
    for piece in filter(None, dict.fromkeys(map(module.piece_at, offsets))):
        for call in (node for node in descendants(piece.node) if type(node) is cst.Call):
            if writes:
                yield from map(final_file, files_written(call) if is_writer(call) else ())
            elif opened := file_parsed(call):
                yield opened


def is_exchange(parts: PathParts, site: cst.CSTNode, writes: bool) -> bool:
    """Whether the file is made for someone else, or comes from them."""
    function = enclosing_function(site)
    words = words_in(function.name if function and function.name != "__init__" else "")
    is_template = writes and not _TEMPLATE_WORDS.isdisjoint(words)
    return is_template or not _EXCHANGE_WORDS.isdisjoint(parts.own_words | words)


def _companions(module: Module) -> list[Module]:
    """The modules of the same folder that this one imports from, if they are few."""
    folder = os.path.dirname(module.path)
    paths = sorted(path for path in neighbours(module) if os.path.dirname(path) == folder)
    return list(map(project().module, paths)) if len(paths) <= _MOST_COMPANIONS else []


def _siblings_naming(module: Module, parts: PathParts) -> list[Module]:
    """The modules of the same folder that spell the file's name."""
    names = sorted(name for name in parts.identities if isinstance(name, str) and "*" not in name)
    found = sorted({path for name in names for path in siblings_spelling(module.path, name)})
    return [project().module(path) for path in found if not is_test_file(path)]


def _identities(parts: PathParts) -> frozenset[object]:
    """Those of a path and, if it is a parameter, of what the module's calls pass for it."""
    calls = (call for parameter in parts.parameters for call in own_callers(function_with(parameter)))
    given = (parts_of(one) for call in calls for one in path_arguments(parts, call))
    return parts.identities.union(*(one.identities for one in given if not one.parameters))


def counterpart(parts: PathParts, site: cst.CSTNode, writes: bool) -> Opened | None:
    """Where the program reads the file that it writes at `site`, or writes the one that it reads."""
    if not parts.identities or is_exchange(parts, site, writes):
        return None
    module = module_of(site)
    modules = [module, *_companions(module), *_siblings_naming(module, parts)]
    for home, name in parts.symbols:
        modules += [one for one in modules_seeing(home, name, name) if not is_test_file(one.path)]
    for near in dict.fromkeys(modules):
        for other in _accesses(near, not writes):
            theirs = parts_of_file(other)
            is_same = not parts.identities.isdisjoint(_identities(theirs))
            if is_same and not is_exchange(theirs, other.call, not writes):
                return other
    return None
