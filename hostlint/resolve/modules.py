"""Follows imports from one module to another."""

import os
import re

import libcst as cst

from hostlint.resolve.bindings import Imported, bindings_in
from hostlint.resolve.context import current, memoised, project
from hostlint.resolve.pieces import module_of
from hostlint.resolve.scopes import Module, word_pattern
from hostlint.resolve.values import External
from hostlint.source.imports import Import, parse_imports

_MOST_STARS = 150
_COMMENT = re.compile(r"#.*")
_STATEMENT = re.compile(r"(?:from\b[\w. \t]*?\bimport|import)\b(?:\([^()]*\)|\\\n|[^\n;])*")


def absolute_name(importer: Module, name: str, level: int) -> str:
    if not level:
        return name
    parts = importer.qualname.split(".")
    kept = parts[: max(0, len(parts) - level + importer.is_package)]
    return ".".join(filter(None, [*kept, name]))


def _find(importer: Module | None, name: str, level: int) -> str:
    if not level or not importer:
        return project().locate(name, importer) if name else ""
    folder = importer.path.rsplit(os.sep, level)[0]
    found = project().descend(folder, name.split(".") if name else [], not importer.is_own)
    return found if found or importer.is_own else _find(importer, absolute_name(importer, name, level), 0)


@memoised()
def import_module(importer: Module | None, name: str, level: int) -> Module | External:
    """The module that an import in `importer` finds, or only its name."""
    found = _find(importer, name, level)
    if found and not found.endswith(os.sep):
        return project().module(found)
    return External(absolute_name(importer, name, level) if importer else name, importer if found else None)


def submodule(importer: Module | None, package: str, level: int, name: str) -> Module | External:
    return import_module(importer, f"{package}.{name}".lstrip("."), level)


def imported_file(importer: Module, one: Import) -> str:
    """The file in which an imported name is looked up, without outlining it; empty if there is none."""
    inner = (
        _find(importer, f"{one.module}.{one.member}".lstrip("."), one.level) if one.member.islower() else ""
    )
    path = inner or _find(importer, one.full or one.module, one.level)
    if not path or path.endswith(os.sep):
        return ""
    current().files.add(path)
    return path


@memoised(())
def star_imports(module: Module) -> list[Module | External]:
    """The modules from which everything is imported, the last one first. Too many count as unread."""
    if module.source.text.count("import *") > _MOST_STARS:
        return [External(module.qualname)]
    stars = [one for one in bindings_in(module, "*") if isinstance(one, Imported)]
    return [import_module(module, one.what.module, one.what.level) for one in reversed(stars)]


def all_imports(module: Module) -> list[Import]:
    """Every import in a module, also those inside functions, read from the text."""
    found: list[Import] | None = module.facts.get("imports")
    if found is None:
        masked = module.source.masked
        starts = (masked.rfind("\n", 0, word.start()) + 1 for word in word_pattern("import").finditer(masked))
        statements = dict.fromkeys(
            match[0] for start in starts if (match := _STATEMENT.search(masked, start))
        )
        found = module.facts["imports"] = [one for text in statements for one in parse_imports(text)]
    return found


@memoised(())
def imports_named(module: Module, alias: str) -> list[Import]:
    """The imports that bind a name, read from the lines around its mentions. One in a string counts too."""
    text, found = module.source.text, []
    for match in word_pattern(alias, r"[ \t]*[,)#\n]").finditer(text):
        keyword = text.rfind("import ", max(0, match.start() - 4000), match.start())
        statement = _STATEMENT.search(text, module.source.line_start(keyword)) if keyword >= 0 else None
        if statement and statement.end() >= match.start() + len(alias):
            found += [one for one in parse_imports(_COMMENT.sub("", statement[0])) if one.alias == alias]
    return found


@memoised(frozenset())
def neighbours(module: Module) -> frozenset[str]:
    """The project's files that a module imports from, directly or through a package's re-exports."""
    found: set[str] = set()
    steps = [(module, one) for one in all_imports(module)]
    seen = set(steps)
    for importer, one in steps:
        path = _find(importer, one.full or one.module, one.level)
        found.add(path)
        if path and one.member:
            found.add(_find(importer, f"{one.module}.{one.member}".lstrip("."), one.level))
        if one.member and path.endswith("__init__.py") and (package := project().module(path)).is_own:
            passed_on = {
                (package, other) for other in all_imports(package) if other.alias in (one.member, "*")
            }
            steps += passed_on - seen
            seen |= passed_on
    files = (path for path in found - {module.path} if path.endswith(".py"))
    return frozenset(path for path in files if project().outside_folder(path) is None)


def reportable(node: cst.CSTNode) -> bool:
    """Whether a finding may be placed here: in the file being checked, or in one that imports from it.

    That bound lets a check of a single file find everything that a check of the project finds in it.
    """
    module = module_of(node)
    return module.path == current().path or (module.is_own and current().path in neighbours(module))
