"""Fetches what a release needs to be understood, such as the package that its classes derive from."""

import sys
from collections.abc import Callable
from functools import partial

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from hostlint.compat.hooks import classes_in
from hostlint.compat.releases import Release, installed
from hostlint.compat.requirements import is_optional
from hostlint.compat.sides import Side, asked
from hostlint.errors import HostlintError
from hostlint.resolve.classes import lineage
from hostlint.resolve.context import project
from hostlint.resolve.declared import named
from hostlint.resolve.members import member
from hostlint.resolve.modules import all_imports
from hostlint.resolve.names import value_names
from hostlint.resolve.scopes import Module


def _packages_behind(side: Side) -> set[str]:
    """Returns the packages that define what the project takes from the host, and the bases of that."""
    chains: list[list[str]] = []
    for path in side.files_importing(side.packages):
        module = project().module(path)
        chains += [names for names in map(lineage, classes_in(module)) if any(map(side.has_module, names))]
        for imported in all_imports(module):
            source = (
                named(imported.module) if not imported.level and side.has_module(imported.module) else None
            )
            if isinstance(source, Module) and imported.member:
                chains.append(value_names(member(source, imported.member)))
    return {name.partition(".")[0] for names in chains for name in names}


def _lacking_provider(package: str, side: Side) -> Requirement | None:
    """Returns the dependency whose name suggests that it holds a package, unless a fitting one is there."""
    word = canonicalize_name(package).strip("-")
    declared = (needed for release in (side.release, *side.libraries) for needed in release.requirements)
    found = (
        needed for needed in declared if word in canonicalize_name(needed.name) and not is_optional(needed)
    )
    needed = min(found, key=lambda needed: len(needed.name), default=None)
    present = needed and installed(needed.name, side.project.dependencies.folders)
    return (
        None
        if needed and present and needed.specifier.contains(present.version, prereleases=True)
        else needed
    )


def with_libraries(
    side: Side, wanted: set[str], fetch: Callable[[Requirement], Release], notes: list[str]
) -> Side:
    """Returns a side that also has those of the release's dependencies that matter and are not installed.

    `wanted` are packages of the host that may have moved to a dependency. What is missing goes into `notes`.
    """
    tried = {"?", *sys.stdlib_module_names, *side.packages}
    while True:
        before = side
        needed = (wanted | asked([side], partial(_packages_behind, side))) - tried
        tried |= needed
        for package in sorted(needed):
            try:
                if requirement := _lacking_provider(package, side):
                    side = side.with_library(fetch(requirement))
            except HostlintError as error:
                notes.append(f"What {side.release} takes from `{package}` was not checked: {error}.")
        if side is before:
            return side
