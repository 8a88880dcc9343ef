"""Follows imports from one module to another."""

import os
import sys

import libcst as cst

from hostlint.resolve.bindings import Imported, bindings_in
from hostlint.resolve.context import current, memoised, project, shared
from hostlint.resolve.pieces import module_of
from hostlint.resolve.scopes import Module
from hostlint.resolve.values import External
from hostlint.source.discover import is_test_file
from hostlint.source.imports import Import, imports_in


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
    if found or (importer.is_own and importer.qualname.partition(".")[0] not in project().host_packages):
        return found
    return _find(importer, absolute_name(importer, name, level), 0)  # in another part of a namespace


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
    """The modules from which everything is imported, the last one first."""
    stars = [one for one in bindings_in(module, "*") if isinstance(one, Imported)]
    return [import_module(module, one.what.module, one.what.level) for one in reversed(stars)]


@memoised(False)
def may_export(path: str, name: str) -> bool:
    """Returns False if no file behind a star import spells a name, which spares them all an outline."""
    current().files.add(path)
    workspace = project().workspace
    if workspace.mentions(path, name):
        return True
    is_outside = project().outside_folder(path) is not None
    for star in (imported for imported in workspace.imports_of(path) if imported.member == "*"):
        folder = path.rsplit(os.sep, star.level)[0]
        parts = star.module.split(".") if star.module else []
        source = project().descend(folder, parts, is_outside) if star.level else ""
        if not source.endswith((".py", ".pyi")) or may_export(source, name):
            return True
    return False


@memoised(True)
def may_be_starred_from(source: External, name: str) -> bool:
    """Returns False if a module is of the standard library, and typeshed does not give it a name."""
    is_standard = source.name.partition(".")[0] in sys.stdlib_module_names
    path = project().descend(project().typeshed, source.name.split("."), False) if is_standard else ""
    if not path.endswith(".pyi"):
        return True
    module = project().module(path)
    stars = star_imports(module)
    return bool(bindings_in(module, name)) or any(
        may_be_starred_from(star if isinstance(star, External) else External(star.qualname), name)
        for star in stars
    )


def all_imports(module: Module) -> list[Import]:
    """Every import in a module, also those inside functions, read from the text."""
    found: list[Import] | None = module.facts.get("imports")
    if found is None:
        found = module.facts["imports"] = list(dict.fromkeys(imports_in(module.source.masked)))
    return found


def imports_named(module: Module, alias: str) -> list[Import]:
    """Returns the imports that bind a name, in any scope. Star imports have the name `*`."""
    if not module.source.spells(alias):
        return []
    return [imported for imported in all_imports(module) if imported.alias == alias]


@memoised(frozenset())
def neighbours(module: Module) -> frozenset[str]:
    """The project's files that a module imports from, directly or through a package's re-exports."""
    current().files.add(module.path)
    return shared((neighbours, module.path), lambda: _neighbours(module))


def _neighbours(module: Module) -> frozenset[str]:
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


def is_test_code(path: str) -> bool:
    """Returns whether a file is a test, or any other file in a folder of tests."""
    folders = path.removeprefix(project().outside_folder(path) or project().settings.root).split(os.sep)[:-1]
    return is_test_file(path) or not {"test", "tests", "testing"}.isdisjoint(folders)


def reportable(node: cst.CSTNode) -> bool:
    """Whether a finding may be placed here: in the file being checked, or in one that imports from it.

    That bound lets a check of a single file find everything that a check of the project finds in it.
    """
    module = module_of(node)
    return module.path == current().path or (module.is_own and current().path in neighbours(module))
