"""The names in a module that may hold one of the project's services, judged from its text."""

import re
from collections.abc import Iterator

from hostlint.analysis.hosts.shapes import class_bodies, occurrences
from hostlint.resolve.hostwords import names_a_service, services, spelt_like
from hostlint.resolve.modules import imported_file, neighbours
from hostlint.semantic import Module, all_imports, memoised, project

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
_DECLARATIONS = (("self.", " ="), ("self.", ":"), ("def ", "("), ("    ", ":"), ("    ", " ="))
_SUPER_OR_DEF = re.compile(r"super\(|def[ \t]+(?!__init__)")


def _seeds(module: Module) -> set[str]:
    """The services that a module defines or imports from the project, and names spelt like one."""
    text, patterns = module.source.text, services(project())
    classes, holders = spelt_like(module, patterns.classes), spelt_like(module, patterns.holders)
    found = {word for word in classes if f"class {word}" in text}
    found |= {word for word in holders if _is_handed_or_held(module, word)}
    used = [word for word in holders if f"{word}." in text or f"{word}(" in text or f"{word} as " in text]
    from_package = any(
        f"{word} import " in text or f"{word}." in text for word in holders & patterns.packages
    )
    for one in all_imports(module) if classes or used or from_package else ():
        words = [word for word in (*classes, *used) if f"{one.full or one.alias}.{word}" in text]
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
            if use[2] or (use[1] and not _is_plainly_there(module, use[1])):
                yield at
    for bases, start, end in class_bodies(masked) if words else ():
        if any(base.rpartition(".")[2] in words for base in bases):
            yield from (use.start() for use in _SUPER_OR_DEF.finditer(masked, start, end))
            uses = _SELF.finditer(masked, start, end)
            yield from (use.start() for use in uses if use[2] or not _is_plainly_there(module, use[1]))


@memoised(False)
def _is_plainly_there(module: Module, name: str) -> bool:
    """Whether the module, or one from which it may get a service, declares a member of this name."""
    if any(f"{start}{name}{end}" in module.source.text for start, end in _DECLARATIONS):
        return True
    near = (project().module(path) for path in sorted(neighbours(module)) if _may_export_a_service(path))
    return any(f"{start}{name}{end}" in one.source.text for one in near for start, end in _DECLARATIONS)
