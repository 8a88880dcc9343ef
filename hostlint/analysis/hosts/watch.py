"""Which code is checked against hosts. It is judged from text, so that the rest need not be parsed.

A module near a declared host is checked whole. In the source of a pack's own host, `screen` picks the
definitions. Elsewhere those are checked that use a name which may hold one of the project's services.
"""

import re
from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.hosts.absence import missing_import
from hostlint.analysis.hosts.screen import Screen
from hostlint.analysis.hosts.shapes import class_bodies, occurrences
from hostlint.engine.triggers import Trigger
from hostlint.resolve.hostwords import (
    is_near_a_host,
    may_be_handed_a_host,
    names_a_service,
    services,
    spelt_like,
)
from hostlint.resolve.modules import imported_file
from hostlint.resolve.pieces import Piece
from hostlint.semantic import (
    Module,
    Project,
    all_imports,
    memoised,
    module_of,
    project,
    span_of,
    word_pattern,
)
from hostlint.source.imports import Import
from hostlint.source.tree import parent

_HOLDER = re.compile(
    r"(?:(\w+)[ \t]*:[ \t]*[\w.|\"' ]*(?:(?:Optional|Annotated|Final|ClassVar|type)\[[\"']?)?"
    r"|(\w+)[ \t]*(?::[^=\n]*)?=[ \t]*(?:await |cast\(|\w+ or )?[\w.]*)\Z"
)
_NAMED_AFTER = re.compile(r"(?:\([^\n]*\))?[ \t]+as[ \t]+(\w+)")
_RETURNS = re.compile(r"(?:->[ \t\"']*|return )[\w.]*\Z")
_DEF = re.compile(r"def[ \t]+(\w+)")
_UNTYPED = re.compile(r"\s*[,)=]")
_IN_HEADER = re.compile(r"def \w+\((?:(?:[^()]|\([^()]*\))*,)?\s*\Z")
_INHERITED = re.compile(r"self\.(\w+)|super\(")


def use_triggers(checked: Project) -> list[Trigger]:
    return [Trigger(r"\w" if checked.catalogue.hosts else services(checked).pattern, spots=spots)]


def is_in_a_packs_host(module: Module) -> bool:
    package = module.qualname.partition(".")[0]
    return any(host.pack and package in host.packages for host in project().catalogue.hosts)


@memoised(False)
def is_checked_whole(module: Module) -> bool:
    if not project().catalogue.hosts or is_in_a_packs_host(module):
        return False
    return is_near_a_host(module) or may_be_handed_a_host(module)


def _service_seeds(module: Module) -> set[str]:
    """The services that a module defines or imports from the project, and its untyped holders of one."""
    if not names_a_service(module.path):
        return set()
    text, patterns = module.source.text, services(project())
    classes, holders = spelt_like(module, patterns.classes), spelt_like(module, patterns.holders)
    found = {word for word in classes if f"class {word}" in text}
    found |= {
        word
        for word in holders
        if any(_is_untyped_parameter(text, at, word) for at in occurrences(text, word))
    }
    for one in all_imports(module):
        path = f"{one.module}.{one.member}"
        is_named = one.member in classes or one.member in holders or (holders and path in patterns.qualnames)
        words = (
            {one.alias}
            if is_named
            else {word for word in classes | holders if f"{one.full or one.alias}.{word}" in text}
        )
        if words and _may_export_a_service(module, one):
            found |= words
    return found


def _is_untyped_parameter(text: str, at: int, word: str) -> bool:
    return bool(
        _UNTYPED.match(text, at + len(word)) and _IN_HEADER.match(text, text.rfind("def ", 0, at), at)
    )


def _may_export_a_service(module: Module, one: Import) -> bool:
    path = imported_file(module, one)
    if not path or project().outside_folder(path):
        return False
    source, patterns = project().module(path), services(project())
    is_in_services = f"{source.qualname}._" in patterns.qualnames and "class " in source.source.text
    return is_in_services or bool(spelt_like(source, patterns.classes))


@memoised(frozenset())
def hot_words(module: Module) -> frozenset[str]:
    """The names in a module that may hold a host."""
    pending = _service_seeds(module)

    found: set[str] = set()
    text = module.source.text
    while pending:
        found.add(word := pending.pop())
        for at in occurrences(text, word):
            pending |= set(_receivers_of(module, at, at + len(word))) - found
    return frozenset(found)


def _receivers_of(module: Module, start: int, end: int) -> Iterator[str]:
    """The names that the word at this place gives its value or its type to."""
    text = module.source.text
    line = text.rfind("\n", 0, start) + 1
    if text.startswith(".", end) and text[start].islower():
        return
    if found := _HOLDER.search(text, line, start) or _NAMED_AFTER.match(text, end):
        yield from filter(None, found.groups())
    elif _RETURNS.search(text, line, start) and (found := _DEF.match(text, text.rfind("def ", 0, start))):
        yield found[1]


@memoised(())
def spots(module: Module) -> list[int]:
    """An offset in each definition or statement that is to be checked."""
    if is_checked_whole(module):
        return [piece.cut.head for piece in _pieces(module.pieces)]
    if is_in_a_packs_host(module):
        return list(Screen(module).suspects())
    words, source = hot_words(module), module.source
    found = [
        at
        for word in words
        for at in occurrences(source.text, word)
        if source.text.startswith((".", "("), at + len(word))
        and not source.text.endswith(("def ", "class "), 0, at)
        and source.is_code(at)
    ]
    for bases, start, end in class_bodies(source.masked) if words else ():
        if any(base.rpartition(".")[2] in words for base in bases):
            found += [use.start() for use in _INHERITED.finditer(source.masked, start, end)]
            found += [use.start() for use in _DEF.finditer(source.masked, start, end)]
    return found


def _pieces(pieces: list[Piece]) -> Iterator[Piece]:
    for piece in pieces:
        if piece.cut.kind != "import":
            yield piece
        yield from _pieces(piece.opens.pieces if piece.opens else [])


def import_spots(module: Module) -> list[int]:
    """The import statements, in a module where one of them names something that a host lacks."""
    imports = (one for one in all_imports(module) if not one.level) if is_checked_whole(module) else ()
    if any(missing_import(module, one.full or one.module, one.member) for one in imports):
        return module.offsets(word_pattern("import"))
    return []


def is_watched(node: cst.CSTNode) -> bool:
    """Whether a spot lies in the method, function or statement around a node.

    Rules ask this before they report, so that their findings do not depend on what else was parsed.
    """
    module = module_of(node)
    if is_checked_whole(module):
        return True
    chain = [node]
    while (above := parent(chain[-1])) is not None:
        chain.append(above)
    while len(chain) > 1 and isinstance(chain[-1], cst.ClassDef | cst.IndentedBlock):
        chain.pop()
    start, end = span_of(chain[-1])
    return any(start <= at < end for at in spots(module))
