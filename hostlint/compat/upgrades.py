"""From a dependency's name to an answer: which releases are compared, and what breaks with each."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property, partial, reduce
from operator import and_
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import InvalidName, canonicalize_name
from packaging.version import Version

from hostlint.compat.comparison import breaks
from hostlint.compat.index import NotInIndex
from hostlint.compat.libraries import with_libraries
from hostlint.compat.python import PYTHON, python_release, python_releases
from hostlint.compat.releases import Release, Releases, installed, newest_patches
from hostlint.compat.requirements import declared_requirements, is_optional, required_python
from hostlint.compat.sides import Side, imported_packages
from hostlint.compat.wheels import DamagedWheel
from hostlint.config.settings import Locator, Options
from hostlint.engine.checker import Progress
from hostlint.engine.outcome import Report
from hostlint.engine.run import find_targets
from hostlint.errors import HostlintError
from hostlint.report.view import counted
from hostlint.resolve.environment import dependency_folders, python_version, search_folders


class Verdict(NamedTuple):
    """What breaks with one release, and sentences on what could not be checked."""

    release: Release
    reports: list[Report]
    notes: list[str]

    @property
    def breaks(self) -> int:
        return sum(len(report.findings) for report in self.reports)


def _up_to(last: Version) -> str:
    """Returns the bound that admits a version and, for one such as `7.2`, all that start so."""
    *kept, final = last.release
    return f"<={last}" if len(kept) > 1 else f"<{'.'.join(map(str, [*kept, final + 1]))}"


class Upgrades:
    """The project in the working folder, and the releases of its dependencies."""

    def __init__(
        self, options: Options, pre: bool, announce: Callable[[str], None], progress: Progress
    ) -> None:
        self.settings = Locator(options).settings_for(os.getcwd())
        found = find_targets(["."], options)
        self.projects = [
            (targets.settings, sorted(set().union(*targets.found.values()))) for targets in found
        ]
        if not any(files for _, files in self.projects):
            raise HostlintError(
                "there are no Python files in this folder; run `hostlint compat` in the project's"
            )
        self._indexes: dict[str, Releases] = {}
        self._pre = pre
        self._announce = announce
        self._progress = progress

    @cached_property
    def _environment(self) -> list[str]:
        return [*search_folders(self.settings), *dependency_folders(self.settings)]

    @cached_property
    def _requirements(self) -> list[Requirement]:
        return declared_requirements(self.settings.root)

    def _declared(self, name: str) -> list[Requirement]:
        """Returns the project's requirements on a distribution: those that always hold, or else the first."""
        key = canonicalize_name(name)
        found = [needed for needed in self._requirements if canonicalize_name(needed.name) == key]
        return [needed for needed in found if not is_optional(needed)] or found[:1]

    def _releases(self, name: str) -> Releases:
        try:
            key = canonicalize_name(name, validate=True)
        except InvalidName:
            raise HostlintError(
                f"`{name}` is not a distribution's name; give versions with --from and --to"
            ) from None
        return self._indexes.setdefault(key, Releases(name, self.settings.root, self._pre, self._announce))

    def dependencies(self) -> list[str]:
        """Returns the names of the direct dependencies. An optional one counts if it is installed."""
        wanted = (
            found
            for found in self._requirements
            if not is_optional(found) or installed(found.name, self._environment)
        )
        names = {canonicalize_name(requirement.name): requirement.name for requirement in wanted}
        if not names:
            raise HostlintError(
                f"{self.settings.root} declares no dependencies; name one: `hostlint compat NAME`"
            )
        return list(names.values())

    def pair(self, name: str, old: str | None, new: str | None) -> tuple[Release, Release]:
        """Returns the two releases that `--from` and `--to` name: by default the installed and the newest."""
        if name == PYTHON:
            major, minor = python_version(self.settings, self._environment)
            present = python_releases(SpecifierSet(f">={major}.{minor}")) or python_releases()[-1:]
            return python_release(old) if old else present[0], python_release(new) if new else present[-1]
        releases = self._releases(name)
        first = releases.given(old) if old else installed(name, self._environment)
        if first is None:
            releases.admitted(SpecifierSet())  # a misspelt name is the likelier cause
            raise HostlintError(
                f"{name} is not installed in the project's environment; give --from, or --python"
            )
        return first, releases.given(new) if new else releases.newest(present=first)

    def specifier(self, name: str, first: str | None, last: str | None) -> SpecifierSet:
        """Returns the versions from `first` to `last` or, without either, those that the project admits."""
        if first or last:
            try:
                return SpecifierSet(f">={first or 0}") & (_up_to(Version(last)) if last else "")
            except ValueError:
                raise HostlintError("with --range, --from and --to must be versions") from None
        if name == PYTHON:
            return required_python(self.settings.root)
        found = self._declared(name)
        if not found:
            raise HostlintError(
                f"the project declares no requirement on {name}; give --from and --to as the range"
            )
        return reduce(and_, (needed.specifier for needed in found))

    def in_range(self, name: str, specifier: SpecifierSet, failures: list[str]) -> list[Release]:
        """Returns the newest patch of each minor version that fits. One that cannot be had is a failure."""
        if name == PYTHON:
            return python_releases(specifier)
        releases, found = self._releases(name), []
        for version in newest_patches(releases.admitted(specifier)):
            try:
                found.append(releases.exact(version))
            except (NotInIndex, DamagedWheel) as error:
                failures.append(str(error))
        return found

    def _library(self, requirement: Requirement, fetched: list[Release]) -> Release:
        """Returns a host's dependency. As an installer does, it keeps a release for as long as that fits."""
        releases = self._releases(requirement.name)
        specifier = reduce(
            and_, (needed.specifier for needed in self._declared(releases.name)), requirement.specifier
        )
        for release in reversed(fetched):
            if release.name == releases.name and specifier.contains(release.version, prereleases=True):
                return release
        has_floor = any(part.operator.startswith(">") for part in specifier)
        fetched.append(releases.exact(newest_patches(releases.admitted(specifier))[0 if has_floor else -1]))
        return fetched[-1]

    def verdicts(self, releases: Sequence[Release], is_range: bool) -> list[Verdict]:
        """Returns what breaks with each release of a range, or else with the second of two."""
        verdicts = [Verdict(release, [], []) for release in releases]
        fetch = partial(self._library, fetched=[])
        for settings, files in self.projects:
            sides = [Side(settings, files, release) for release in releases]
            packages = {package for side in sides for package in side.packages}
            if not packages and releases[0].name != PYTHON:
                raise HostlintError(
                    f"{releases[-1]} has no Python source, or the project's own code hides it"
                )
            used = packages & imported_packages(sides[0].checker.workspace, files)
            if not used and settings.root == self.settings.root:
                verdicts[-1].notes.append(f"No file imports {releases[-1].name}.")
            sides = [with_libraries(side, used, fetch, verdicts[-1].notes) for side in sides]
            for index in range(0 if is_range else 1, len(sides)):
                self._judge(sides, index, verdicts)
        return verdicts if is_range else verdicts[1:]

    def _judge(self, sides: Sequence[Side], index: int, verdicts: Sequence[Verdict]) -> None:
        side, verdict = sides[index], verdicts[index]
        self._announce(f"Checking against {side.release}")
        others = sorted(set(range(len(sides))) - {index}, key=lambda other: (abs(other - index), other))
        best_earlier = min(reversed(range(index)), key=lambda other: verdicts[other].breaks, default=None)
        earlier = None if best_earlier is None else sides[best_earlier]
        result = breaks(side, [sides[other] for other in others], earlier, self._progress)
        verdict.reports.append(result.report)
        if side.libraries:
            verdict.notes.append(f"{side.release} was read with {', '.join(map(str, side.libraries))}.")
        if missing := set(result.report.projects[0].missing_packages):
            names = ", ".join(sorted(missing))
            verdict.notes.append(f"Not installed, so what comes through them was not checked: {names}.")
        if result.undecided:
            verdict.notes.append(
                f"{counted(result.undecided, 'finding')} against {side.release} may not be new:"
                " that code could not be resolved against the other release."
            )
