"""Decides what a file is to the program: state that it keeps, its own data, a scratch file, or input."""

import os
from collections.abc import Sequence
from typing import Literal, NamedTuple

import libcst as cst

from hostlint.analysis.state.accesses import Access, accesses_of, counterparts, writes_beside
from hostlint.analysis.state.confidence import Evidence, Producer, file_producer
from hostlint.analysis.state.guards import Escape, carries_on, escape_of
from hostlint.analysis.state.paths import parts_of, says, words_in
from hostlint.analysis.state.sources import is_call_to, is_method_call, source_of
from hostlint.analysis.state.streams import Opened, file_parsed
from hostlint.analysis.state.writes import Write, calls_beside, damage_to, tested_path
from hostlint.flow import (
    Catcher,
    Handler,
    call_names,
    calls_in,
    can_follow,
    caught_classes,
    definitions,
    direct_calls,
    error_class,
    facts_at,
    handler_around,
    handling_along,
    handling_here,
    ingredients,
    is_dead_end,
    uses,
)
from hostlint.resolve.classes import receiver_class
from hostlint.resolve.references import Where
from hostlint.resolve.searches import files_downstream
from hostlint.semantic import (
    Function,
    Module,
    callee_of,
    enclosing_class,
    enclosing_function,
    function_with,
    memoised,
    module_of,
    project,
)
from hostlint.source.syntax import COMPREHENSIONS, SEQUENCES, last_name, statement_of, statements
from hostlint.source.tree import find

_CALLER_LEVELS = 2
Place = tuple[str, cst.CSTNode]


class Role(NamedTuple):
    """`evidence` is the code that shows it, with a few words on how."""

    kind: Literal["state", "shipped", "scratch", "other"]
    evidence: tuple[Place, ...] = ()
    signs: Evidence = Evidence.NONE

    @property
    def producer(self) -> Producer:
        return file_producer(self.signs)


def _refuses_absence(test: cst.Call) -> bool:
    """Returns whether a test is that of `if not path.exists(): raise ...`."""
    branch = statement_of(test)
    if type(branch) is not cst.If or type(branch.test) is not cst.UnaryOperation:
        return False
    last = statements(branch.body)[-1]
    return type(last) is cst.Raise or is_dead_end(last)


@memoised()
def _allows_absence_at(site: cst.Call) -> cst.CSTNode | None:
    """Returns the test or handler by which a function goes on if the file is not there."""
    for call in calls_beside(site):
        is_listing = last_name(call.func) in project().catalogue["folder-listers"]
        allows = is_listing or (tested_path(call) and not _refuses_absence(call))
        if allows and (statement_of(call) is statement_of(site) or can_follow(call, site)):
            return call
    catcher = handling_here(site, error_class("FileNotFoundError")).by
    return catcher if isinstance(catcher, Catcher) and carries_on(catcher) else None


@memoised()
def _allows_absence(read: Access) -> cst.CSTNode | None:
    sites = [read.file.call, *reversed(read.way)]
    if found := next(filter(None, map(_allows_absence_at, sites)), None):
        return found
    function = enclosing_function(read.way[0])
    if function is None or says(_words_around(read), "artifact-words"):
        return None
    return next(filter(None, map(_allows_absence_at, direct_calls(function))), None)


def _writes_back(read: Access, write: Access) -> bool:
    """Returns whether one function reads the file and then writes it."""
    return any(first is not then and can_follow(first, then) for first in read.way for then in write.way)


def _age_test(site: cst.Call) -> cst.Name | None:
    function = enclosing_function(site)
    names = find(function.node.body, cst.Name) if function else []
    return next((name for name in names if name.value in project().catalogue["age-tests"]), None)


def _words_around(access: Access) -> frozenset[str]:
    """Returns the words of the path, and of the function and class that use it."""
    site = access.file.through or access.file.call
    scopes = (enclosing_function(site), enclosing_class(site))
    return access.parts.own_words.union(*(words_in(scope.name) for scope in scopes if scope))


def _is_named_state(access: Access) -> bool:
    if access.parts.is_shipped or access.is_exchange:
        return says(access.parts.own_words, "state-words")
    return says(access.parts.words | _words_around(access), "state-words")


def _is_first_run_only(function: Function) -> bool:
    """Returns whether a function is called only where some file has been found not to exist."""
    absent = [
        any(tested_path(test) and not outcome for test, outcome in facts_at(call))
        for call in direct_calls(function)
    ]
    return bool(absent) and all(absent)


def _is_maintenance_script(module: Module) -> bool:
    """Returns whether a module lies in a package, although nothing imports it and it is not `__main__`."""
    package, _, name = module.qualname.rpartition(".")
    return bool(package) and name != "__main__" and not files_downstream(module.path, "import")


def _is_migrated_copy(write: Access) -> bool:
    """Returns whether a migration reads one path that it is given and writes another, once."""
    function, path = enclosing_function(write.file.call), write.file.path
    if function is None or not says(words_in(function.name), "migration-words"):
        return False
    ours = set(parts_of(path).parameters)
    read = filter(None, map(file_parsed, calls_beside(write.file.call)))
    others = (set(parts_of(file.path).parameters) for file in read)
    return bool(ours) and any(theirs and ours.isdisjoint(theirs) for theirs in others)


def is_routine(write: Access) -> bool:
    """Returns whether a write saves data, rather than export it or set up an empty or default file."""
    if write.is_exchange or (write.write and write.write.is_empty):
        return False
    function = enclosing_function(write.way[0])
    handler = handler_around(write.file.call)
    if handler and any("FileNotFoundError" in caught.aliases for caught in caught_classes(handler)):
        return False
    if function is None:
        return not _is_maintenance_script(module_of(write.way[0]))
    if function.name == "__init__":
        return True
    if _is_migrated_copy(write):
        return False
    return not says(words_in(function.name), "set-up-words") and not _is_first_run_only(function)


def _is_fixed(read: Access) -> bool:
    """Returns whether the same file is read each time: not one of many, nor one that a user names."""
    parts = read.parts
    if parts.is_computed:
        return _is_named_state(read) or any(
            is_method_call(call, "folder-listers") for call in calls_beside(read.site)
        )
    is_spelling = (isinstance(found, tuple) and isinstance(found[0], Module) for found in parts.identities)
    return bool(parts.parameters) or not all(is_spelling)


def _is_artifact(write: Access) -> bool:
    return says(_words_around(write), "artifact-words")


def _is_kept(read: Access, write: Access) -> bool:
    if read.parts.is_shipped and not write.parts.is_shipped:  # it is made when the package is built
        return False
    if read.is_exchange or not is_routine(write) or says(map(str, write.parts.identities), "foreign-files"):
        return False
    if _is_artifact(write) and read.site not in _saved_sources(write):
        return False
    if says(read.parts.own_words, "state-words") and not says(_words_around(read), "artifact-words"):
        return True
    if _allows_absence(read) and (_is_fixed(read) or _age_test(read.site)):
        return True
    return _writes_back(read, write)


def _held_in(node: cst.BaseExpression) -> Sequence[cst.BaseExpression] | None:
    """Returns the expressions whose data a value to be saved is built from."""
    if isinstance(node, (cst.Dict, *SEQUENCES)):
        return [element.value for element in node.elements]
    if isinstance(node, COMPREHENSIONS):
        return [node.for_in.iter]
    if isinstance(node, cst.BinaryOperation):
        return [node.left, node.right]
    if isinstance(node, cst.Subscript):
        return [node.value]
    if type(node) is not cst.Call or callee_of(node):
        return None
    receiver = [node.func.value] if type(node.func) is cst.Attribute else []
    return () if source_of(node) else [*receiver, *(arg.value for arg in node.args)]


def _gathers(source: cst.CSTNode) -> bool:
    """Returns whether a value outlives its saving: an object's collection, or a library user's data."""
    if isinstance(source, cst.Param):
        function = function_with(source)
        is_setter = "setter" in map(last_name, function.decorators)
        return not (is_setter or receiver_class(source) or uses(function, Where.NEAR))
    values = definitions(source) if type(source) is cst.Attribute else []
    return any(
        (isinstance(value, cst.Dict | cst.List) and not value.elements)
        or (type(value) is cst.Call and not value.args and is_call_to(value, "container-copiers"))
        for value in values
    )


@memoised(())
def _saved_sources(write: Access) -> list[cst.CSTNode]:
    """Returns the expressions and parameters that the saved value is built from."""
    value = write.write and write.write.value
    ours = write.named_by[-1:]
    return [
        source.node
        for source in (ingredients(value, _held_in, _CALLER_LEVELS) if value else ())
        if not any(
            call not in ours and callee_of(call) is callee_of(named)
            for call in source.passed_by
            for named in ours
        )
    ]


def _logs_damage(read: Access) -> bool:
    """Returns whether the handler for a damaged file logs, and then goes on."""
    source = source_of(read.site)
    if source is None or not source.raises:
        return False
    catcher = handling_along(read.way, error_class(source.raises[0])).by
    if not isinstance(catcher, Handler) or not carries_on(catcher):
        return False
    callees = [call.func for call in calls_in(catcher.body)]
    names = (name for callee in callees for name in (last_name(callee), *call_names(callee)))
    return project().catalogue["logging-methods"].has_any([name.rpartition(".")[2] for name in names])


def _is_accumulated(write: Access, readers: list[Access]) -> bool:
    """Returns whether a write saves settings, what was read before, or what an object has gathered."""
    words, sources = _words_around(write), _saved_sources(write)
    if says(words | write.parts.words, "disposable-words"):
        return False
    if readers and all(map(_logs_damage, readers)):  # a loss is allowed for, so more must be at stake
        sources = [node for node in sources if not (isinstance(node, cst.Param) and receiver_class(node))]
    elif any(read.site in sources for read in readers):
        return True
    is_literal = any(type(source) is cst.Dict for source in sources[:2])
    parameters = [source for source in sources if isinstance(source, cst.Param) and not is_literal]
    attributes = [source for source in sources if type(source) is cst.Attribute]
    return any(map(_gathers, (*parameters, *attributes))) or bool(
        parameters and says(words, "settings-words")
    )


def _fails_on_damage(read: Access) -> bool:
    source = source_of(read.site)
    return source is not None and any(
        escape_of(read.way, error) >= Escape.CAUGHT_FAR for error in source.raises
    )


def _read_signs(read: Access) -> tuple[Evidence, tuple[Place, ...]]:
    may_be_kept = _is_named_state(read) or _age_test(read.site) or _allows_absence(read)
    writers = counterparts(read, is_near=not may_be_kept)
    if kept := [write for write in writers if _is_kept(read, write)]:
        torn = [write for write in kept if damage_to(write.file, write.named_by) != "none"]
        signs = Evidence.KEPT | (Evidence.TORN if torn else Evidence.NONE)
        return signs, (("the file is written here", (torn or kept)[0].file.call),)
    if writers:
        return Evidence.READ_BACK, (("the file is written here", writers[0].file.call),)
    # A path that is passed in may be that of a writer beside it, under another name.
    beside = writes_beside(read) if may_be_kept and read.named_by else []
    if read.parts.is_shipped or (beside and all(damage_to(write.file) == "none" for write in beside)):
        return Evidence.NONE, ()
    if age := _age_test(read.site):
        return Evidence.NO_WRITER | Evidence.AGE_TESTED, (("its age is tested here, as a cache's is", age),)
    if not says(read.parts.words, "input-words") and (absence := _allows_absence_at(read.file.call)):
        return Evidence.NO_WRITER | Evidence.MAY_BE_ABSENT, (("the file may not be there yet", absence),)
    return Evidence.NO_WRITER, ()


def _write_signs(write: Access) -> tuple[Evidence, tuple[Place, ...]]:
    readers = counterparts(write, is_near=_is_artifact(write))
    kept = [read for read in readers if _is_kept(read, write)]
    failing = next(filter(_fails_on_damage, kept), None)
    signs = Evidence.READ_BACK if readers else Evidence.NONE
    # Where only a library's users name the file, no reader can be matched, and its words break the tie.
    is_unnamed = not readers and not write.named_by and bool(write.parts.parameters)
    if kept or (is_unnamed and _is_named_state(write) and is_routine(write) and not _is_artifact(write)):
        signs |= Evidence.KEPT | (Evidence.ACCUMULATED if _is_accumulated(write, kept) else Evidence.NONE)
    if failing:
        return signs | Evidence.READER_FAILS, (("a damaged file makes this read fail", failing.site),)
    return signs, tuple(("the file is read back here", read.site) for read in (kept or readers)[:1])


@memoised(Role("other"))
def role_in(access: Access) -> Role:
    """Returns what the file of one access is to the program."""
    parts = access.parts
    if parts.is_temporary or (says(parts.own_words, "scratch-words") and not access.write):
        return Role("scratch")
    signs, places = _write_signs(access) if access.write else _read_signs(access)
    if access.named_by and places:
        places = (("the path is passed here", access.named_by[0]), *places)
    module_words = words_in(os.path.basename(module_of(access.site).path))
    if _is_named_state(access):
        signs |= Evidence.NAMED_STATE
    if signs & (Evidence.KEPT | Evidence.AGE_TESTED | Evidence.NAMED_STATE):
        return Role("state", places, signs)
    if parts.is_shipped and Evidence.READ_BACK not in signs:
        return Role("shipped")
    return Role("state" if says(module_words, "state-words") else "other", places, signs)


def strongest_role(accesses: list[Access]) -> Role:
    """Returns the role that asks for most care, of those of the files that one call may be given."""
    order = ("state", "other", "scratch", "shipped")
    roles = map(role_in, accesses)
    return min(
        roles, key=lambda role: (role.producer != "state", order.index(role.kind)), default=Role("other")
    )


def role_of(opened: Opened, writes: bool = False) -> Role:
    """Returns what a file that is read, or written, is to the program."""
    write = Write(opened, opened.call, opened.call) if writes else None
    return strongest_role(accesses_of(opened, opened.call, write))
