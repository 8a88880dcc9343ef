"""The names in a module that may hold one of the project's services, judged from its text."""

import re
from collections.abc import Iterator

from hostlint.analysis.hosts.membership import is_host
from hostlint.analysis.hosts.shapes import class_bodies, covers, def_shape
from hostlint.resolve.glances import glance
from hostlint.resolve.hostwords import names_a_service, spelt_like
from hostlint.resolve.modules import imported_file, neighbours
from hostlint.resolve.pieces import Piece
from hostlint.resolve.services import services
from hostlint.resolve.signatures import Parameter
from hostlint.semantic import Function, Module, all_imports, find_member, memoised, project
from hostlint.source.outline import bracket_end
from hostlint.source.words import chain_start, occurrences

_HOLDER = re.compile(
    r"(?:(\w+)[ \t]*:[ \t]*[\w.|\"' ]*(?:(?:Optional|Annotated|Final|ClassVar|type)\[[\"']?)?"
    r"|(\w+)[ \t]*(?::[^=\n]*)?=[ \t]*(?:await |cast\(|\w+ or )?[\w.]*)\Z"
)
_NAMED_AFTER = re.compile(r"(?:\([^\n]*\))?[ \t]+as[ \t]+(\w+)")
_RETURNS = re.compile(r"(?:->[ \t\"']*|return )[\w.]*\Z")
_DEF = re.compile(r"def[ \t]+(\w+)")
_UNTYPED = re.compile(r"\s*[,)=]")
_IN_HEADER = re.compile(r"def \w+\((?:(?:[^()]|\([^()]*\))*,)?\s*\Z")
_METHOD_CALL = re.compile(r"\.\w+\(")
_SELF = re.compile(r"self\.(\w+)(\()?")
_USE = re.compile(r"(?:\.(\w+))?(\()?")
_CHAINED = re.compile(r"[\s)]*\.")
_DECLARATIONS = (("self.", " ="), ("self.", ":"), ("def ", "("), ("    ", ":"), ("    ", " ="))


def _seeds(module: Module) -> set[str]:
    """The services that a module defines or imports from the project, and names spelt like one."""
    text, patterns = module.source.text, services(project())
    classes, holders = spelt_like(module, patterns.classes), spelt_like(module, patterns.holders)
    found = {word for word in classes if f"class {word}" in text}
    found |= {word for word in holders if _is_handed_or_held(module, word)}
    used = [word for word in holders if f"{word}." in text or f"{word}(" in text]
    used += (
        [imported.member for imported in all_imports(module) if imported.member in holders] if holders else []
    )
    from_package = bool(holders & patterns.packages)
    taken_from: dict[str, list[str]] = {}
    for word in (*classes, *used):
        for at in occurrences(text, word):
            taken_from.setdefault(text[chain_start(text, at) : at], []).append(word)
    for one in all_imports(module) if taken_from or from_package else ():
        words = [*taken_from.get(f"{one.full or one.alias}.", ())]
        is_inside = from_package and not one.member.islower() and f"{one.module}._" in patterns.qualnames
        if is_inside or one.member in classes or one.member in holders:
            words.append(one.alias)
        if words and (path := imported_file(module, one)) and _may_export_a_service(path):
            found.update(words)
    return found


def _is_handed_or_held(module: Module, word: str) -> bool:
    """Whether it is an untyped parameter, or an attribute with methods in a module next to a service."""
    text, is_held = module.source.text, False
    for at in occurrences(text, word):
        end = at + len(word)
        if _UNTYPED.match(text, end) and _IN_HEADER.match(text, text.rfind("def ", 0, at), at):
            return True
        is_held = is_held or (text[at - 1] == "." and _METHOD_CALL.match(text, end) is not None)
    return (
        is_held
        and word not in services(project()).packages
        and any(map(_may_export_a_service, sorted(neighbours(module))))
    )


@memoised(False)
def _may_export_a_service(path: str) -> bool:
    if project().outside_folder(path):
        return False
    source, patterns = project().module(path), services(project())
    is_inside = f"{source.qualname}._" in patterns.qualnames and "class " in source.source.text
    return is_inside or (names_a_service(path) and bool(spelt_like(source, patterns.classes)))


@memoised(frozenset())
def hot_words(module: Module) -> frozenset[str]:
    pending = _seeds(module) if names_a_service(module.path) else set()
    found: set[str] = set()
    while pending:
        found.add(word := pending.pop())
        for at in occurrences(module.source.text, word):
            pending |= set(_receivers_of(module.source.text, at, at + len(word))) - found
    return frozenset(found)


def _receivers_of(text: str, start: int, end: int) -> Iterator[str]:
    """The names that the word at this place gives its value or its type to."""
    line = text.rfind("\n", 0, start) + 1
    if text.startswith(".", end) and text[start].islower():
        return
    if found := _HOLDER.search(text, line, start) or _NAMED_AFTER.match(text, end):
        yield from filter(None, found.groups())
    elif _RETURNS.search(text, line, start) and (found := _DEF.match(text, text.rfind("def ", 0, start))):
        yield found[1]


def service_spots(module: Module) -> Iterator[int]:
    """Where such a name is called or has a method called, and where a member is used that may be missing."""
    words, masked = hot_words(module), module.source.masked
    for word in words:
        for at in occurrences(module.source.text, word):
            use = _USE.match(module.source.text, at + len(word))
            if not use or not module.source.is_code(at) or masked.endswith(("def ", "class "), 0, at):
                continue
            if (use[2] or (use[1] and not _is_plainly_there(module, use[1]))) and _may_reach_one(
                module, at, use
            ):
                yield at
    for bases, start, end in class_bodies(masked) if words else ():
        if any(base.rpartition(".")[2] in words for base in bases):
            yield from occurrences(masked, "super", start, end)
            yield from (
                one.start() for one in _DEF.finditer(masked, start, end) if _may_differ(module, one, start)
            )
            uses = _SELF.finditer(masked, start, end)
            yield from (use.start() for use in uses if use[2] or not _is_plainly_there(module, use[1]))


def _may_reach_one(module: Module, at: int, use: re.Match[str]) -> bool:
    """False for a plain function whose result is not used on the spot, and for other objects' members."""
    start = chain_start(use.string, at)
    values = glance(module, start, use.string[start : use.end()].removesuffix("("))
    masked = module.source.masked
    is_chained = use[2] and _CHAINED.match(masked, bracket_end(masked, use.end() - 1))
    return not values or masked[start - 1] in ")]" or bool(is_chained) or any(map(is_host, values[-2:]))


def _may_differ(module: Module, header: re.Match[str], body: int) -> bool:
    """False for a method that overrides nothing, or plainly takes the calls of what it overrides."""
    piece, name = module.piece_at(header.start()), header[1]
    if name == "__init__" or piece is None or piece.cls is None or piece.cut.start < body:
        return name != "__init__"
    if piece.cut.name != name or (found := find_member(piece.cls, name, 1)) is None:
        return False
    theirs = found[1][-1]
    if not isinstance(theirs, Function) or not theirs.is_piece:
        return True
    (was_async, old), (is_async, new) = map(_header, (theirs.piece, piece))
    return was_async > is_async or not covers(new, old)


def _header(piece: Piece) -> tuple[bool, list[Parameter]]:
    masked, head = piece.module.source.masked, piece.cut.head
    return masked.startswith("async", head), def_shape(masked, masked.find("(", head))


@memoised(False)
def _is_plainly_there(module: Module, name: str) -> bool:
    """Whether the module, or one from which it may get a service, declares a member of this name."""
    if any(f"{start}{name}{end}" in module.source.text for start, end in _DECLARATIONS):
        return True
    near = (project().module(path) for path in sorted(neighbours(module)) if _may_export_a_service(path))
    return any(f"{start}{name}{end}" in one.source.text for one in near for start, end in _DECLARATIONS)
