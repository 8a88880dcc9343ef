"""Notices an installed host whose version is not the locked one. Only metadata is read, so it is quick."""

import os
from collections.abc import Iterator

from hostlint.config.lock_manifest import locked_versions
from hostlint.config.settings import LOCK_FOLDER, Settings
from hostlint.resolve.environment import host_folders, search_folders
from hostlint.resolve.metadata import metadata_files, stated_version
from hostlint.resolve.workspace import Workspace


def _installed(workspace: Workspace, folders: list[str], package: str) -> tuple[str, str] | None:
    """Returns the first folder that has a package, and the version that it has there."""
    for folder in folders:
        if path := workspace.probe(os.path.join(folder, package)):
            files = metadata_files(workspace, folders, package, path)
            if version := next(filter(None, map(stated_version, map(workspace.data, files))), None):
                return folder, version
            if not path.endswith(os.sep):
                break
    return None


def drift_warnings(settings: Settings) -> Iterator[str]:
    """Yields a message for each locked host that is installed in another version."""
    lock = settings.path(LOCK_FOLDER)
    if not os.path.isdir(lock) or lock not in (environments := host_folders(settings)):
        return
    folders = [*search_folders(settings), *environments]
    workspace = Workspace(settings, {})
    for package, locked in locked_versions(lock).items():
        found = _installed(workspace, [folder for folder in folders if folder != lock], package)
        if found is None or found[1] == locked:
            continue
        folder, version = found
        difference = f"{package} {version} is installed in {folder}, but {lock} has {locked}"
        if folders.index(folder) < folders.index(lock):
            yield f"{difference}; {version} was used. To update the lock, run `hostlint lock`"
        else:
            yield f"{difference}; the lock was used. To use {version}, activate that environment"
