"""One version of a host, wherever it comes from: the index, a wheel, a source folder or an environment."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import Distribution, distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from hostlint.compat.index import Index, NotInIndex, unknown_version
from hostlint.compat.requirements import declared_requirements, parsed
from hostlint.compat.wheels import fetched, unpacked
from hostlint.errors import HostlintError
from hostlint.resolve.environment import package_folders

_SOURCE = (".py", ".pyi")


@dataclass(frozen=True)
class Release:
    """`folder` goes on the import path. The standard library has none, and no `files` or `packages`."""

    name: str
    version: str
    folder: str = ""
    files: Sequence[str] = ()
    """The source files, relative to `folder`, with forward slashes."""
    requirements: Sequence[Requirement] = ()

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    @cached_property
    def packages(self) -> set[str]:
        """The top-level packages and modules."""
        return {file.partition("/")[0].partition(".")[0] for file in self.files}


def _is_importable(file: str) -> bool:
    return file.endswith(_SOURCE) and os.path.splitext(file.partition("/")[0])[0].isidentifier()


def _source_files(name: str, folder: Path) -> list[str]:
    """Returns the files of the package that is named like a distribution, or else of all in the folder."""
    tops = [path for path in sorted(folder.glob("*")) if path.suffix in _SOURCE or _is_package(path)]
    named = [path for path in tops if canonicalize_name(path.stem).strip("-") == canonicalize_name(name)]
    if not named and len(list(folder.glob("*.dist-info"))) > 1:
        return []
    files = (file for top in named or tops for file in (top, *sorted(top.rglob("*.py*"))))
    return [file.relative_to(folder).as_posix() for file in files if file.suffix in _SOURCE]


def _is_package(path: Path) -> bool:
    return any(path.glob("__init__.py*"))


def _of_distribution(name: str, distribution: Distribution, folders: Sequence[str]) -> Release:
    folder = str(distribution.locate_file(""))
    record = (distribution.read_text("RECORD") or "").splitlines()
    files = [file for line in record if _is_importable(file := line.rsplit(",", 2)[0])]
    if all(file.startswith(("__editable__", "_editable")) for file in files):
        found = ((place, _source_files(name, Path(place))) for place in (folder, *folders))
        folder, files = next(((place, files) for place, files in found if files), (folder, []))
    return Release(name, distribution.version, folder, files, parsed(distribution.requires or ()))


def installed(name: str, folders: Sequence[str]) -> Release | None:
    """Returns the release of a distribution that an environment's folders, or an unpacked wheel, hold."""
    distribution = next(iter(distributions(name=name, path=list(folders))), None)
    return _of_distribution(name, distribution, folders) if distribution else None


def at_path(name: str, given: str) -> Release:
    """Returns the release in a wheel, an unpacked wheel, an environment or a source folder."""
    path = Path(unpacked(given) if given.endswith(".whl") and os.path.isfile(given) else given).absolute()
    if folders := package_folders(str(path)):
        if release := installed(name, folders):
            return release
    elif _is_package(path):
        return Release(name, given, str(path.parent), _source_files(path.name, path.parent))
    else:
        for place in (path / "src", path / "lib", path):
            if files := _source_files(name, place):
                return Release(name, given, str(place), files, declared_requirements(str(path)))
    raise HostlintError(f"{given} does not hold {name}: give its wheel, its source or an environment with it")


class Releases:
    """The releases of one distribution in the project's index. `pre` admits pre-releases."""

    def __init__(self, name: str, root: str, pre: bool, announce: Callable[[str], None]) -> None:
        self.name = name
        self.pre = pre
        self._root = root
        self._announce = announce

    @cached_property
    def _index(self) -> Index:
        return Index(self.name, self._root)

    @cached_property
    def _versions(self) -> list[Version]:
        self._announce(f"Listing the releases of {self.name}")
        return self._index.versions()

    def admitted(self, specifier: SpecifierSet) -> list[Version]:
        """Returns the versions that fit, the oldest first: pre-releases only if wanted, or all there is."""
        found = list(specifier.filter(self._versions, prereleases=self.pre or None))
        if not found:
            raise unknown_version(self.name, str(specifier), self._versions)
        return found

    def exact(self, version: Version) -> Release:
        """Returns one release."""
        release = installed(self.name, [fetched(self._index, version, self._announce)])
        if release is None:
            raise NotInIndex(f"the wheel of {self.name} {version} holds another distribution")
        return release

    def newest(self, specifier: SpecifierSet | None = None, present: Release | None = None) -> Release:
        """Returns the newest release that fits. It is not fetched if it is no newer than `present`."""
        version = self.admitted(specifier or SpecifierSet())[-1]
        is_present = present and SpecifierSet(f">={version}").contains(present.version, prereleases=True)
        return present if present and is_present else self.exact(version)

    def given(self, text: str) -> Release:
        """Returns what `--from` or `--to` names. `7` and `7.2` mean the newest release that starts so."""
        try:
            version = Version(text)
        except InvalidVersion:
            if not os.path.exists(text):
                raise HostlintError(f"{text} is not a version of {self.name}, nor a file or folder") from None
            return at_path(self.name, text)
        if len(version.release) < 3 and version.base_version == str(version):
            return self.newest(SpecifierSet(f"=={version}.*"))
        return self.exact(version)


def newest_patches(versions: Iterable[Version]) -> list[Version]:
    """Returns the last of each minor version, from versions in ascending order."""
    return list({(version.major, version.minor): version for version in versions}.values())
