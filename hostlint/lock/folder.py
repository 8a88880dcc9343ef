"""The lock on disk: reading it, comparing it, and replacing it as a whole."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from difflib import unified_diff
from pathlib import Path

from hostlint.config.lock_manifest import GENERATED, MANIFEST
from hostlint.errors import HostlintError


def read_lock(folder: str) -> dict[str, str]:
    """The texts by path within the lock. A checkout may have changed line ends; that is no drift."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != ".DS_Store")
    try:
        return {path.relative_to(folder).as_posix(): path.read_text("utf-8-sig", "replace") for path in paths}
    except OSError as error:
        raise HostlintError(f"{error.filename}: cannot read the file: {error.strerror}") from None


def changed_files(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    """The manifest comes first: a new version explains the rest."""
    changed = (name for name in {*old, *new} if old.get(name) != new.get(name))
    return sorted(changed, key=lambda name: (name != MANIFEST, name))


def differences(old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[str]:
    """A diff from the lock to the installed hosts. A file that only one of them has takes one line."""
    for name in changed_files(old, new):
        if name in old and name in new:
            texts = old[name].splitlines(), new[name].splitlines()
            yield from unified_diff(*texts, f"{name} (locked)", f"{name} (installed)", lineterm="", n=0)
        else:
            yield f"{name}: {'locked, but no longer needed or installed' if name in old else 'not locked'}"


def write_lock(folder: str, old: Mapping[str, str], new: Mapping[str, str]) -> None:
    """Builds the new lock beside the old one and then swaps them, so that the two are never mixed."""
    for name, text in sorted(old.items()):
        if text and GENERATED not in text.splitlines()[:3]:
            raise HostlintError(
                f"{os.path.join(folder, name)} was not written by `hostlint lock` and would be lost; "
                "remove it, or move it to a folder that `search-paths` names"
            )
    target = Path(folder).resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=target.parent) as scratch:
            draft = Path(scratch, "new")
            for name, text in new.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(text.encode(errors="backslashreplace"))
            _swap(draft, target, Path(scratch, "old"))
    except OSError as error:
        raise HostlintError(f"{folder}: cannot write the lock: {error.strerror}") from None


def _swap(draft: Path, target: Path, aside: Path) -> None:
    try:
        if target.is_dir():
            target.rename(aside)
        if draft.exists():
            draft.rename(target)
    except BaseException:
        if aside.exists() and not target.exists():
            aside.rename(target)
        raise
