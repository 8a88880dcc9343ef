"""Finds the Python files under a folder, honouring .gitignore and the exclude settings."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from hostlint.source.contents import python_in
from hostlint.source.imports import imports_in_file
from hostlint.source.patterns import Pattern, parse_patterns, verdict
from hostlint.source.text import NOTEBOOK, Unreadable, read

SUFFIXES = (".py", ".pyi", ".pyw", NOTEBOOK)
CONFIG_NAMES = ("hostlint.toml", "pyproject.toml")
_ALWAYS_SKIPPED = {".git", ".hg", ".svn", ".bzr", "__pycache__", ".hostlint_cache", ".hostlint"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
USUAL_EXCLUDES = frozenset(
    {".direnv", ".eggs", ".ipynb_checkpoints", ".mypy_cache", ".nox", ".pyenv", ".pytest_cache", ".pytype"}
    | {".ruff_cache", ".tox", ".venv", ".vscode", "__pypackages__", "_build", "buck-out", "build", "dist"}
    | {"node_modules", "site-packages", "venv"}
)


def is_test_file(path: str) -> bool:
    return bool(re.fullmatch(r"test_.*\.py|.*_test\.py|conftest\.py", os.path.basename(path)))


def _ignore_file(folder: str, name: str) -> list[Pattern]:
    path = os.path.join(folder, name)
    is_link = name == ".gitignore" and os.path.islink(path)  # git does not follow one
    if is_link or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return []
    with open(path, encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
        text = file.read()
    return parse_patterns(folder, re.split(r"\r?\n", text + "\n"))


def _setting_patterns(folder: str, lines: Iterable[str]) -> list[Pattern]:
    return parse_patterns(folder, [re.sub(r"^(!?)\./", r"\1", line) for line in lines])


def folders_up(folder: str) -> Iterator[str]:
    while True:
        yield folder
        if (above := os.path.dirname(folder)) == folder:
            return
        folder = above


def is_covered(patterns: list[Pattern], path: str) -> bool:
    """Returns whether the patterns exclude a path or a folder above it."""
    return any(verdict(patterns, up, up != path or os.path.isdir(path)) for up in folders_up(path))


class _Found(NamedTuple):
    files: list[str]
    nested: list[str]
    """Folders with settings of their own."""
    links: list[str]
    """Links to folders, not yet followed."""


class Finder:
    """The files of one project. `exclude` of None stands for the usual excludes, and so for `include`."""

    def __init__(
        self,
        root: str,
        exclude: Iterable[str] | None,
        extra: Iterable[tuple[str, str]],
        include: Iterable[str] | None = None,
        extend_include: Iterable[str] = (),
    ) -> None:
        self.root = root
        self._usual = exclude is None
        self._excludes: list[Pattern] = []
        for folder, line in [*((root, line) for line in exclude or ()), *extra]:
            self._excludes += _setting_patterns(folder, [line])
        self._suffixes = SUFFIXES if include is None else ()
        self._includes = _setting_patterns(root, [*(include or ()), *extend_include])
        self._ignores = cache(self._read_ignores)

    def _read_ignores(self, folder: str) -> list[Pattern]:
        """Returns git's patterns for a folder's entries, the nearest last."""
        own = _ignore_file(folder, ".gitignore")
        if os.path.exists(os.path.join(folder, ".git")):
            return _ignore_file(folder, os.path.join(".git", "info", "exclude")) + own
        above = os.path.dirname(folder)
        in_repository = any(os.path.exists(os.path.join(up, ".git")) for up in folders_up(above))
        if above == folder or not (in_repository or _is_within(above, self.root)):
            return own
        inherited = self._ignores(above)
        # An ignored folder is entered only when the user names it, and then its files are wanted.
        return own if verdict(inherited, folder, True) else inherited + own

    def _excludes_entry(self, excludes: list[Pattern], path: str, is_folder: bool) -> bool:
        """Returns whether the settings leave out this very file or folder."""
        name = os.path.basename(path)
        if is_folder and name in _ALWAYS_SKIPPED:
            return True
        if (excluded := verdict(excludes, path, is_folder)) is not None:
            return excluded
        # `build` and `venv` are also the names of real packages.
        return is_folder and self._usual and name in USUAL_EXCLUDES and not _is_package(path)

    def _is_source(self, path: str) -> bool:
        """Returns whether the include settings take a file."""
        included = verdict(self._includes, path, False) if self._includes else None
        return path.endswith(self._suffixes) if included is None else included

    def _folders_to(self, path: str) -> list[str]:
        """Returns the folders between the root and a path."""
        above = folders_up(os.path.dirname(path))
        return [folder for folder in above if folder != self.root and _is_within(folder, self.root)]

    def is_excluded(self, path: str) -> bool:
        """Whether the exclude settings cover a file or a folder above it, within the project."""
        if any(self._excludes_entry(self._excludes, folder, True) for folder in self._folders_to(path)):
            return True
        return is_covered(self._excludes, path)

    def is_included(self, path: str) -> bool:
        """Whether a walk of the project would reach a file or folder."""
        if not _is_within(path, self.root) or self.is_excluded(path):
            return False
        if not (os.path.isdir(path) or self._is_source(path)):
            return False
        entries = [(path, os.path.isdir(path)), *((folder, True) for folder in self._folders_to(path))]
        return not any(
            verdict(self._ignores(os.path.dirname(entry)), entry, is_folder) for entry, is_folder in entries
        )

    def walk(self, top: str, is_project: Callable[[str], bool]) -> tuple[list[str], list[str]]:
        """The files under `top`, and the folders left out because they have settings of their own.

        A folder that cannot be listed is returned as a file, so that reading it reports the problem.
        A link to a folder elsewhere is followed if that is a package, or if the files import it.
        """
        found = _Found([], [], [])
        excludes = _for_named_folder(self._excludes, top)
        self._walk_from(top, _for_named_folder(self._ignores(top), top), excludes, is_project, found, top)
        walked = [os.path.realpath(top)]
        while link := next(
            (link for link in sorted(found.links) if _leads_on(link, walked, found.files)), ""
        ):
            walked.append(os.path.realpath(link))
            found.links.remove(link)
            if folder := self._name_for_target(link):
                self._walk_from(folder, self._ignores(folder), excludes, is_project, found, top)
        return sorted(set(found.files)), sorted(set(found.nested))

    def _name_for_target(self, link: str) -> str | None:
        """Returns the path by which a linked folder is checked: its own, if the project holds it."""
        target, root = os.path.realpath(link), os.path.realpath(self.root)
        if "site-packages" in target.split(os.sep):
            return None
        if not _is_within(target, root):
            return link
        own_path = self.root + target[len(root) :]
        return own_path if self.is_included(own_path) else None

    def _walk_from(
        self,
        start: str,
        start_ignores: list[Pattern],
        excludes: list[Pattern],
        is_project: Callable[[str], bool],
        found: _Found,
        top: str,
    ) -> None:
        pending = [(start, start_ignores)]
        while pending:
            folder, ignores = pending.pop()
            try:
                with os.scandir(folder) as listing:
                    entries = {entry.name: entry for entry in listing}
            except OSError:
                found.files.append(folder)
                continue
            if folder != top and not _ENVIRONMENT_MARKS.isdisjoint(entries):
                continue
            if folder != top and any(name in entries for name in CONFIG_NAMES) and is_project(folder):
                found.nested.append(folder)
                continue
            if folder != start and ".git" in entries:
                ignores = self._ignores(folder)
            elif folder != start and ".gitignore" in entries:
                ignores = ignores + _ignore_file(folder, ".gitignore")
            for entry in entries.values():
                is_link = entry.is_symlink()
                is_folder = os.path.isdir(entry.path) if is_link else entry.is_dir()
                if not is_folder and not self._is_source(entry.path):
                    continue
                if ignores and verdict(ignores, entry.path, is_folder):
                    continue
                if (excludes or is_folder) and self._excludes_entry(excludes, entry.path, is_folder):
                    continue
                if is_folder and is_link:
                    found.links.append(entry.path)
                elif is_folder:
                    pending.append((entry.path, ignores))
                elif not is_link or os.path.isfile(entry.path):
                    found.files.append(entry.path)


def _is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def _is_package(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, "__init__.py"))


def _for_named_folder(patterns: list[Pattern], folder: str) -> list[Pattern]:
    """Returns the patterns without those, such as `gen/**`, that would leave a named folder empty."""
    any_file = os.path.join(folder, "\0")
    emptying = [
        pattern
        for pattern in patterns
        if pattern.takes_all_below and folder.startswith(pattern.base) and pattern.matches(any_file, False)
    ]
    if not emptying or any(not verdict(patterns, path, os.path.isdir(path)) for path in _entries(folder)):
        return patterns
    return [pattern for pattern in patterns if pattern.is_negated or pattern not in emptying]


def _entries(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in os.listdir(folder)]
    except OSError:
        return []


def _leads_on(link: str, walked: list[str], files: list[str]) -> bool:
    """Returns whether a link to a folder leads to code that the files use and that is not walked yet."""
    target = os.path.realpath(link)
    if any(_is_within(target, folder) for folder in walked) or _is_within(walked[0], target):
        return False
    name = os.path.basename(link)
    return name.isidentifier() and (_is_package(link) or any(_imports(path, name) for path in files))


def _imports(path: str, package: str) -> bool:
    try:
        data = python_in(path, read(path))
    except Unreadable:
        return False
    imports = imports_in_file(data) if os.fsencode(package) in data else []
    return any(package in (found.member, *(found.full or found.module).split(".")) for found in imports)
