"""Finds the readers of a file that the program writes, and the writers of one that it reads."""

from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.state.paths import PathParts, combined, parts_of, says, words_in
from hostlint.analysis.state.sources import dumper_names
from hostlint.analysis.state.streams import Opened, file_parsed
from hostlint.analysis.state.writes import Write, final_file, writes_at
from hostlint.flow import argument_for, direct_calls, is_own
from hostlint.resolve.modules import is_test_code
from hostlint.resolve.search import cut_short
from hostlint.resolve.searches import files_naming, files_spelling
from hostlint.semantic import (
    Class,
    Function,
    Module,
    all_imports,
    callee_of,
    enclosing_class,
    enclosing_function,
    function_with,
    member,
    memoised,
    module_of,
    project,
    span_of,
)
from hostlint.source.syntax import call_of, receiving_call
from hostlint.source.tree import enclosing, parent

_MOST_FAR_MODULES = 12
"""That name a file. A name as common as that does not stand for one file, so none of them is searched."""
_LEVELS = 2
"""How many callers up a path is traced."""


class Access(NamedTuple):
    """A read or a write of one file. A function that is given its path has one for each caller."""

    file: Opened
    parts: PathParts
    site: cst.Call
    """The call that parses it, or that writes to it."""
    named_by: tuple[cst.Call, ...] = ()
    """The calls that pass the path, the outermost first."""
    write: Write | None = None

    @property
    def way(self) -> tuple[cst.Call, ...]:
        """The calls that are under way when the site is reached, and then the site."""
        last = enclosing_function(self.file.handed_over[0] if self.file.handed_over else self.site)
        leads_here = bool(self.named_by) and callee_of(self.named_by[-1]) is last
        return (*(self.named_by if leads_here else ()), *self.file.handed_over, self.site)

    @property
    def is_exchange(self) -> bool:
        """Whether the file is made for someone else, or comes from them."""
        function = enclosing_function((*self.named_by, self.file.through or self.site)[0])
        return says(self.parts.own_words | words_in(function.name if function else ""), "exchange-words")


def _given(parts: PathParts, call: cst.Call) -> PathParts:
    """Returns the parts of a path with what one call passes for its parameters."""
    own = [parameter for parameter in parts.parameters if function_with(parameter) is callee_of(call)]
    arguments = filter(None, (argument_for(parameter, call) for parameter in own))
    rest = tuple(parameter for parameter in parts.parameters if parameter not in own)
    return combined([parts._replace(parameters=rest), *map(parts_of, arguments)])


def _for_each_caller(access: Access, levels: int) -> Iterator[Access]:
    parts = access.parts
    functions = dict.fromkeys(map(function_with, parts.parameters if levels else ()))
    calls = [call for function in functions for call in direct_calls(function)]
    for call in calls:
        named = access._replace(parts=_given(parts, call), named_by=(call, *access.named_by))
        yield from _for_each_caller(named, levels - 1 if module_of(call) is module_of(access.site) else 0)
    if not calls:
        names = ((module_of(parameter), parameter.name.value) for parameter in parts.parameters if levels)
        yield access._replace(parts=parts._replace(identities=parts.identities.union(names)))


@memoised(())
def accesses_of(file: Opened, site: cst.Call, write: Write | None = None) -> list[Access]:
    """Returns an access for each file that a call may read or write."""
    parts = parts_of(final_file(file).path if write else file.path)
    if file.through:
        parts = _given(parts, file.through)
    return list(_for_each_caller(Access(file, parts, site, write=write), _LEVELS))


def _calls_of(module: Module, words: Iterable[str]) -> Iterator[cst.Call]:
    """Yields the calls that run a function or method of one of some names, under any alias."""
    words = set(words)
    aliases = {imported.alias for imported in all_imports(module) if imported.member in words}
    for name in (name for word in sorted(words | aliases) for name in module.names(word)):
        above = parent(name)
        named = above if type(above) is cst.Attribute and above.attr is name else name
        if call := call_of(named) or receiving_call(named):
            yield call


def _reads_in(module: Module) -> Iterator[Access]:
    sources = [source for source in project().catalogue.json_sources if source.reads != "network"]
    for call in _calls_of(module, (word for source in sources for word in source.names.words)):
        if file := file_parsed(call):
            yield from accesses_of(file, call)


def _writes_in(module: Module) -> Iterator[Access]:
    catalogue = project().catalogue
    dumpers = dumper_names(project())
    words = dumpers.words | catalogue["stream-writers"].words | catalogue["path-writers"].words
    for call in (*_calls_of(module, words), *filter(None, map(receiving_call, _file_keywords(module)))):
        for write in writes_at(call):
            yield from accesses_of(write.file, call, write)


def _file_keywords(module: Module) -> list[cst.BaseExpression]:
    """Returns what is passed as `file=`, as to `print`."""
    args = map(parent, module.names("file", r"\s*="))
    return [arg.value for arg in args if type(arg) is cst.Arg and arg.keyword]


@memoised({})
def _by_identity(module: Module, writes: bool) -> dict[object, list[Access]]:
    found: dict[object, list[Access]] = {}
    for access in _writes_in(module) if writes else _reads_in(module):
        for identity in access.parts.identities:
            found.setdefault(identity, []).append(access)
    return found


def writes_beside(access: Access) -> list[Access]:
    """Returns the writes, to any file, in the class of an access or else among its module's functions."""
    index = _by_identity(module_of(access.site), True)
    writes = dict.fromkeys(write for same in index.values() for write in same)
    return [write for write in writes if enclosing_class(write.site) is enclosing_class(access.site)]


def _helper_modules(paths: Iterable[str], parts: PathParts) -> Iterator[str]:
    """Yields the modules of the functions that get the path by name, as in `write_json(STATE, data)`."""
    attributes = (
        found[1] for found in parts.identities if isinstance(found, tuple) and isinstance(found[0], Class)
    )
    helpers = (found.name for found in parts.identities if isinstance(found, Function))
    constants = (name for home, name in parts.symbols if not isinstance(member(home, name), Class))
    for word, path in product(sorted({*attributes, *helpers, *constants}), dict.fromkeys(paths)):
        for arg in filter(None, (enclosing(name, cst.Arg) for name in project().module(path).names(word))):
            call = parent(arg)
            if type(call) is cst.Call and (callee := callee_of(call)) and is_own(callee):
                yield callee.module.path


def _modules_to_search(access: Access) -> Iterator[list[str]]:
    """Yields ever wider circles of the modules that may use the same file."""
    parts = access.parts
    near = [module_of(call).path for call in (access.site, access.file.call, *access.named_by)]
    yield near
    homes = [home.path for home, _ in parts.symbols]
    yield [*homes, *_helper_modules([*near, *homes], parts)]
    names = sorted(
        name for name in parts.identities if isinstance(name, str) and "." in name and "*" not in name
    )
    naming = [path for home, name in parts.symbols for path, _ in files_naming(home.path, name)]
    far = [
        path
        for path in dict.fromkeys([*naming, *(path for name in names for path in files_spelling(name))])
        if not is_test_code(path)
    ]
    if len(far) > _MOST_FAR_MODULES:
        cut_short(access)
    else:
        yield [*far, *_helper_modules(far, parts)]


def counterparts(access: Access, is_near: bool = False) -> list[Access]:
    """Returns the nearest readers of the file that is written, or writers of the one that is read."""
    circles = islice(_modules_to_search(access), 1 if is_near else None)
    for paths in circles if access.parts.identities else ():
        found: dict[Access, None] = {}
        for path in dict.fromkeys(paths):
            if not is_test_code(path) or path == module_of(access.site).path:
                index = _by_identity(project().module(path), access.write is None)
                matches = {other for identity in access.parts.identities for other in index.get(identity, ())}
                found.update(dict.fromkeys(sorted(matches, key=_position)))
        if others := [other for other in found if not _differ(access.parts, other.parts)]:
            return others
    return []


def _position(access: Access) -> list[tuple[str, tuple[int, int]]]:
    return [(module_of(call).path, span_of(call)) for call in access.way]


def _differ(first: PathParts, second: PathParts) -> bool:
    """Returns whether both paths have file names, and none in common."""
    ours, theirs = ({name for name in parts.identities if isinstance(name, str)} for parts in (first, second))
    return bool(ours and theirs) and ours.isdisjoint(theirs)
