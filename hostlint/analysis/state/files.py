"""Decides what a file is to the program: state that it keeps, its own data, a scratch file, or input."""

import os
import re
from typing import Literal, NamedTuple

import libcst as cst

from hostlint.analysis.state.accesses import counterpart, is_exchange, parts_of_file, path_arguments
from hostlint.analysis.state.definitions import words_in
from hostlint.analysis.state.paths import PathParts, parts_of
from hostlint.analysis.state.streams import Opened
from hostlint.analysis.state.users import callers
from hostlint.resolve.pieces import piece_of
from hostlint.semantic import (
    enclosing_class,
    enclosing_function,
    function_with,
    memoised,
    module_of,
    project,
)
from hostlint.source.syntax import code, earlier_statements, last_name, statements
from hostlint.source.tree import find, precedes

_SCRATCH_WORDS = {"tmp", "temp", "temporary", "draft", "partial", "staging", "scratch", "bak", "backup"}
_INPUT_WORDS = {"config", "conf", "setting", "package", "schema", "template", "input"}
_ARTIFACT_WORDS = {"artifact", "model", "result", "deserialize", "package", "manifest", "preset"}
_EXPECTS_ABSENCE = re.compile(
    r"exists|is_?file|glob\(|listdir|iterdir|suppress"
    r"|except\b(?::|.*(?:OS|IO|NotFound|Environment)Error|.*Exception\b)"
)
_PLAIN_WORDS = {"state", "cache", "cached"}
_EMPTY = ("None", "0", "{}", "[]", "set()", "dict()", "list()")
_DEPTH = 2
_MOST_CALLERS = 30


class Role(NamedTuple):
    """`evidence` is the code that shows it, with a few words on how."""

    kind: Literal["state", "shipped", "scratch", "other"]
    evidence: tuple[tuple[str, cst.CSTNode], ...] = ()
    is_given: bool = False
    """It is a caller who names a state file; other callers may name other files."""


def _absence_test(site: cst.CSTNode) -> cst.CSTNode | None:
    """The test after which a reader returns an empty value if the file is not there yet."""
    for statement in earlier_statements(site):
        if type(statement) is cst.If and re.search(r"exists|is_?file", code(statement.test)):
            last = statements(statement.body)[-1]
            if type(last) is cst.Return and (not last.value or code(last.value) in _EMPTY):
                return statement.test
    return None


def _age_test(site: cst.CSTNode) -> cst.Name | None:
    function = enclosing_function(site)
    names = find(function.node.body, cst.Name) if function else []
    return next((name for name in names if name.value in ("st_mtime", "getmtime")), None)


def _is_artifact(parts: PathParts, reading: cst.CSTNode, writing: cst.CSTNode) -> bool:
    """Whether the program takes it for granted that the file is there, as it cannot for state on a first run.

    A reader with no callers shows too little, unless its names speak of a product.
    """
    function = enclosing_function(reading)
    if "package.json" in parts.identities:
        return True
    if function is None or _EXPECTS_ABSENCE.search(function.masked):
        return False
    names = " ".join(one.name for one in (function, enclosing_class(reading)) if one)
    if not _ARTIFACT_WORDS.isdisjoint(words_in(names) | parts.own_words):
        return True
    calls = callers(function)
    texts = ((enclosing_function(call) or piece_of(call)).masked for call in calls)
    is_expected = any(map(_EXPECTS_ABSENCE.search, texts))
    return bool(calls) and not is_expected and not any(_writes_back(call, writing) for call in calls)


def _writes_back(read: cst.Call, writing: cst.CSTNode) -> bool:
    """Whether a reader's caller goes on to call the writer, for the same file."""
    caller, writer = enclosing_function(read), enclosing_function(writing)
    later = [one for one in find(caller.node.body, cst.Call) if precedes(read, one)] if caller else []
    given = {code(arg.value) for arg in read.args}
    writes = (one for one in later if writer and last_name(one.func) == writer.name)
    return any(not given or given & {code(arg.value) for arg in one.args} for one in writes)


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
    is_plain = not parts.is_shipped and not is_exchange(parts, site, writes)
    if _says_state(parts.words | _surroundings(site, writes) if is_plain else parts.own_words):
        return Role("state")
    if other := counterpart(parts, site, writes):
        reading, writing = (other.call, site) if writes else (site, other.call)
        if not _is_artifact(parts_of_file(other) if writes else parts, reading, writing):
            return Role("state", ((f"the file is {'read back' if writes else 'written'} here", other.call),))
    if parts.is_shipped:
        return Role("shipped")
    if not writes and depth == _DEPTH and (age := _age_test(site)):
        return Role("state", (("its age is tested here, as that of a cache is", age),))
    if not writes and parts.words.isdisjoint(_INPUT_WORDS) and (absence := _absence_test(site)):
        return Role("state", (("the file may not be there yet", absence),))
    functions = dict.fromkeys(map(function_with, parts.parameters if depth else ()))
    kinds = set()
    for call in [call for function in functions for call in callers(function)][:_MOST_CALLERS]:
        for given in path_arguments(parts, call):
            role = _role(parts_of(given), call, writes, depth - 1)
            if role.kind == "state":
                return Role("state", (("a state file is passed here", given), *role.evidence), True)
            kinds.add(role.kind)
    return Role(kinds.pop() if len(kinds) == 1 else "other")


def role_of(opened: Opened, writes: bool = False) -> Role:
    return _role(parts_of_file(opened), opened.through or opened.call, writes, _DEPTH)


def role_for(opened: Opened, call: cst.Call) -> Role | None:
    """The role of the file that one caller has a reader open, if it is the caller who names the file."""
    given = path_arguments(parts_of_file(opened), call)
    return _role(parts_of(given[0]), call, False, 1) if given else None
