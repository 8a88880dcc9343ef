"""Finds the Python files under a folder, honouring .gitignore and the exclude settings."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

SUFFIXES = (".py", ".pyi")
CONFIG_NAMES = ("hostlint.toml", "pyproject.toml")
_ALWAYS_SKIPPED = {".git", ".hg", ".svn", ".bzr", "__pycache__", ".hostlint_cache", ".hostlint"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
USUAL_EXCLUDES = frozenset(
    {".direnv", ".eggs", ".ipynb_checkpoints", ".mypy_cache", ".nox", ".pyenv", ".pytest_cache", ".pytype"}
    | {".ruff_cache", ".tox", ".venv", ".vscode", "__pypackages__", "_build", "buck-out", "build", "dist"}
    | {"node_modules", "site-packages", "venv"}
)

Verdict = Callable[[str], bool | None]
"""Takes an absolute path, ending in a separator for a folder. None: no pattern speaks of it."""


def is_test_file(path: str) -> bool:
    return bool(re.fullmatch(r"test_.*\.py|.*_test\.py|conftest\.py", os.path.basename(path)))


def patterns(folder: str, lines: Iterable[str]) -> Verdict:
    """Patterns in .gitignore syntax, relative to `folder`."""
    from pathspec import GitIgnoreSpec

    valid: list[Any] = []
    for line in lines:
        try:
            valid += GitIgnoreSpec.from_lines([line]).patterns
        except ValueError:  # git, too, lets a malformed pattern match nothing
            continue
    spec, base = GitIgnoreSpec(valid, backend="simple"), os.path.join(folder, "")
    return lambda path: spec.check_file(path[len(base) :]).include if path.startswith(base) else None


def _ignore_file(folder: str, name: str) -> list[Verdict]:
    path = os.path.join(folder, name)
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return []
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        return [patterns(folder, file.read().splitlines())]


def folders_up(folder: str) -> Iterator[str]:
    while True:
        yield folder
        if (above := os.path.dirname(folder)) == folder:
            return
        folder = above


class Finder:
    """The files of one project. `exclude` of None stands for the usual excludes."""

    def __init__(self, root: str, exclude: Iterable[str] | None, extra: Iterable[tuple[str, str]]) -> None:
        self.root = root
        self._usual = exclude is None
        lines = [*((root, line) for line in exclude or ()), *extra]
        self._excludes = [patterns(folder, [line.removeprefix("./")]) for folder, line in lines]
        self._ignores = cache(self._read_ignores)

    def _read_ignores(self, folder: str) -> list[Verdict]:
        """The ignore files in force in a folder, nearest first."""
        own = _ignore_file(folder, ".gitignore")
        if os.path.exists(os.path.join(folder, ".git")):
            return own + _ignore_file(folder, os.path.join(".git", "info", "exclude"))
        above = os.path.dirname(folder)
        in_repository = any(os.path.exists(os.path.join(up, ".git")) for up in folders_up(above))
        if above == folder or not (in_repository or above.startswith(self.root)):
            return own
        inherited = self._ignores(above)
        # An ignored folder is entered only when the user names it, and then its files are wanted.
        return own if _ignored(inherited, folder + os.sep) else own + inherited

    def _skips_folder(self, path: str, name: str) -> bool:
        if name in _ALWAYS_SKIPPED:
            return True
        # `build` and `venv` are also the names of real packages.
        return (
            self._usual and name in USUAL_EXCLUDES and not os.path.exists(os.path.join(path, "__init__.py"))
        )

    def is_excluded(self, path: str) -> bool:
        """Whether the exclude settings cover a file or a folder above it, within the project."""
        inside = os.path.join(self.root, "")
        folders = (up for up in folders_up(os.path.dirname(path)) if up.startswith(inside))
        if any(self._skips_folder(folder, os.path.basename(folder)) for folder in folders):
            return True
        return any(exclude(path + os.sep * os.path.isdir(path)) for exclude in self._excludes)

    def is_included(self, path: str) -> bool:
        """Whether a walk of the project would find a file."""
        if not path.startswith(os.path.join(self.root, "")) or self.is_excluded(path):
            return False
        return not _ignored(self._ignores(os.path.dirname(path)), path)

    def walk(self, top: str, is_project: Callable[[str], bool]) -> tuple[list[str], list[str]]:
        """The files under `top`, and the folders left out because they have settings of their own.

        A folder that cannot be listed is returned as a file, so that reading it reports the problem.
        """
        files: list[str] = []
        nested: list[str] = []
        excludes = [exclude for exclude in self._excludes if not exclude(top + os.sep)]
        pending = [(top, self._ignores(top))]
        while pending:
            folder, ignores = pending.pop()
            try:
                with os.scandir(folder) as listing:
                    entries = {entry.name: entry for entry in listing}
            except OSError:
                files.append(folder)
                continue
            if folder is not top:
                if not _ENVIRONMENT_MARKS.isdisjoint(entries):
                    continue
                if any(name in entries for name in CONFIG_NAMES) and is_project(folder):
                    nested.append(folder)
                    continue
                if ".gitignore" in entries:
                    ignores = _ignore_file(folder, ".gitignore") + ignores
            for name, entry in entries.items():
                is_folder = entry.is_dir(follow_symlinks=False)
                if self._skips_folder(entry.path, name) if is_folder else not name.endswith(SUFFIXES):
                    continue
                if excludes or ignores:
                    path = entry.path + os.sep * is_folder
                    if _ignored(ignores, path) or any(exclude(path) for exclude in excludes):
                        continue
                if is_folder:
                    pending.append((entry.path, ignores))
                elif not entry.is_symlink() or os.path.isfile(entry.path):
                    files.append(entry.path)
        return sorted(files), sorted(nested)


def _ignored(ignores: list[Verdict], path: str) -> bool:
    return next((verdict for ignore in ignores if (verdict := ignore(path)) is not None), False)
