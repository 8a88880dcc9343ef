"""Which version of a host is installed or locked. It is read from files; the host is never imported."""

import os

from hostlint.config.lock_manifest import MANIFEST, locked_versions
from hostlint.config.settings import LOCK_FOLDER
from hostlint.resolve.context import current, memoised, project
from hostlint.resolve.environment import is_locked
from hostlint.resolve.metadata import metadata_files, stated_version


def _read(path: str) -> bytes:
    current().files.add(path)
    return project().workspace.data(path)


@memoised()
def host_version(package: str) -> str | None:
    """The version of the copy of a top-level package that the project's imports find."""
    path = project().locate(package)
    if not path:
        return None
    if is_locked(settings := project().settings, path):
        _read(os.path.join(lock := settings.path(LOCK_FOLDER), MANIFEST))
        return locked_versions(lock).get(package)
    for metadata in metadata_files(project().workspace, project().host_folders, package, path):
        if version := stated_version(_read(metadata)):
            return version
    return None
