"""Decides what a file is to the program: state that it keeps, its own data, a scratch file, or input."""

import os
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

import libcst as cst

from hostlint.analysis.state.definitions import words_in
from hostlint.analysis.state.paths import PathParts, combined, parts_of
from hostlint.analysis.state.sources import is_writer, source_of
from hostlint.analysis.state.spots import access_offsets
from hostlint.analysis.state.streams import Opened, file_behind
from hostlint.analysis.state.users import callers, own_callers
from hostlint.analysis.state.writes import files_written, final_file
from hostlint.resolve.calls import modules_seeing
from hostlint.resolve.context import current
from hostlint.resolve.modules import neighbours
from hostlint.semantic import (
    Module,
    enclosing_class,
    enclosing_function,
    function_with,
    memoised,
    module_of,
    passed,
    project,
)
from hostlint.source.discover import is_test_file
from hostlint.source.syntax import argument, code, earlier_statements, statements
from hostlint.source.tree import descendants, find

_SCRATCH_WORDS = {"tmp", "temp", "temporary", "draft", "partial", "staging", "scratch", "bak", "backup"}
_EXCHANGE_WORDS = {"export", "import", "report", "output", "out", "convert"}
_INPUT_WORDS = {"config", "conf", "setting", "package", "schema", "template", "input"}
_TEMPLATE_WORDS = {"init", "initialize", "initialise", "generate", "scaffold", "template"}
_PLAIN_WORDS = {"state", "cache", "cached"}
_MOST_CALLERS = 30
_MOST_COMPANIONS = 6


class Role(NamedTuple):
    """`evidence` is the code that shows it, with a few words on how."""

    kind: Literal["state", "shipped", "scratch", "other"]
    evidence: tuple[tuple[str, cst.CSTNode], ...] = ()
    is_given: bool = False
    """It is a caller who names a state file; other callers may name other files."""


def file_parsed(call: cst.Call) -> Opened | None:
    """The file whose content a parser is given."""
    source = source_of(call)
    given = argument(call, 0, "fp", "s", "path") if source else None
    if source is None or given is None or source.reads == "network":
        return None
    return Opened(call, given, "r") if source.reads == "path" else file_behind(given)


def _arguments(parts: PathParts, call: cst.Call) -> list[cst.BaseExpression]:
    return [arg.value for arg, parameter in passed(call) if parameter.node in parts.parameters]


def _parts(opened: Opened) -> PathParts:
    parts = parts_of(opened.path)
    given = _arguments(parts, opened.through) if opened.through else []
    return combined([parts.as_folder(), *map(parts_of, given)]) if given else parts


def _accesses(module: Module, writes: bool) -> Iterator[Opened]:
    offsets = access_offsets(module, writes)
    for piece in filter(None, dict.fromkeys(map(module.piece_at, offsets))):
        for call in (node for node in descendants(piece.node) if type(node) is cst.Call):
            if writes:
                yield from map(final_file, files_written(call) if is_writer(call) else ())
            elif opened := file_parsed(call):
                yield opened


def _is_exchange(parts: PathParts, site: cst.CSTNode, writes: bool) -> bool:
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
    workspace, folder = project().workspace, os.path.dirname(module.path)
    current().searches.update(names)
    paths = (os.path.join(folder, one) for one in sorted(workspace.listing(folder)) if one.endswith(".py"))
    found = (path for path in paths if any(workspace.mentions(path, name) for name in names))
    return [project().module(path) for path in found if not is_test_file(path)]


def _absence_test(site: cst.CSTNode) -> cst.CSTNode | None:
    """The test after which a reader returns an empty value if the file is not there yet."""
    for statement in earlier_statements(site):
        if type(statement) is cst.If and re.search(r"exists|is_?file", code(statement.test)):
            last = statements(statement.body)[-1]
            if type(last) is cst.Return and re.fullmatch(
                r"None|0|\{\}|\[\]|(set|dict|list)\(\)", code(last.value) if last.value else "None"
            ):
                return statement.test
    return None


def _age_test(site: cst.CSTNode) -> cst.Name | None:
    function = enclosing_function(site)
    names = find(function.node.body, cst.Name) if function else []
    return next((name for name in names if name.value in ("st_mtime", "getmtime")), None)


def _identities(parts: PathParts) -> frozenset[object]:
    """Those of a path and, if it is a parameter, of what the module's calls pass for it."""
    calls = (call for parameter in parts.parameters for call in own_callers(function_with(parameter)))
    given = (parts_of(one) for call in calls for one in _arguments(parts, call))
    return parts.identities.union(*(one.identities for one in given if not one.parameters))


def _counterpart(parts: PathParts, site: cst.CSTNode, writes: bool) -> Opened | None:
    """Where the program reads the file that it writes at `site`, or writes the one that it reads."""
    module = module_of(site)
    modules = [module, *_companions(module), *_siblings_naming(module, parts)]
    for home, name in parts.symbols:
        modules += [one for one in modules_seeing(home, name, name) if not is_test_file(one.path)]
    for near in dict.fromkeys(modules) if parts.identities and not _is_exchange(parts, site, writes) else ():
        for other in _accesses(near, not writes):
            theirs = _parts(other)
            if not parts.identities.isdisjoint(_identities(theirs)) and not _is_exchange(
                theirs, other.call, not writes
            ):
                return other
    return None


def _says_state(words: frozenset[str] | set[str]) -> bool:
    return project().catalogue["state-words"].has_any(words)


def _surroundings(site: cst.CSTNode, writes: bool) -> set[str]:
    """The words around an access. A module's name, and a writer's that does not say `save`, must be plain."""
    names = " ".join(one.name for one in (enclosing_function(site), enclosing_class(site)) if one)
    near, far = words_in(names.replace("state_dict", "")), words_in(os.path.basename(module_of(site).path))
    return (near | far) & _PLAIN_WORDS | (set() if writes and near.isdisjoint(("save", "persist")) else near)


@memoised(Role("other"))
def _role(parts: PathParts, site: cst.CSTNode, writes: bool, depth: int) -> Role:
    if parts.is_temporary or not parts.own_words.isdisjoint(_SCRATCH_WORDS):
        return Role("scratch")
    is_plain = not parts.is_shipped and not _is_exchange(parts, site, writes)
    if _says_state(parts.words | _surroundings(site, writes) if is_plain else parts.own_words):
        return Role("state")
    if other := _counterpart(parts, site, writes):
        return Role("state", ((f"the file is {'read back' if writes else 'written'} here", other.call),))
    if parts.is_shipped:
        return Role("shipped")
    if not writes and (age := _age_test(site)):
        return Role("state", (("its age is tested here, as that of a cache is", age),))
    if not writes and parts.words.isdisjoint(_INPUT_WORDS) and (absence := _absence_test(site)):
        return Role("state", (("the file may not be there yet", absence),))
    functions = dict.fromkeys(map(function_with, parts.parameters if depth else ()))
    kinds = set()
    for call in [call for function in functions for call in callers(function)][:_MOST_CALLERS]:
        for given in _arguments(parts, call):
            role = _role(parts_of(given), call, writes, depth - 1)
            if role.kind == "state":
                return Role("state", (("a state file is passed here", given), *role.evidence), True)
            kinds.add(role.kind)
    return Role(kinds.pop() if len(kinds) == 1 else "other")


def role_of(opened: Opened, writes: bool = False) -> Role:
    return _role(_parts(opened), opened.through or opened.call, writes, 2)


def role_for(opened: Opened, call: cst.Call) -> Role | None:
    """The role of the file that one caller has a reader open, if it is the caller who names the file."""
    given = _arguments(_parts(opened), call)
    return _role(parts_of(given[0]), call, False, 1) if given else None
