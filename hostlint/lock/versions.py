"""Which version of a host is installed or locked. It is read from files; the host is never imported."""

import os
import re
from collections.abc import Iterator
from itertools import chain
from urllib.parse import unquote

from hostlint.config.settings import LOCK_FOLDER
from hostlint.lock.manifest import MANIFEST, locked_versions
from hostlint.resolve.context import current, memoised, project
from hostlint.resolve.environment import is_locked

_STATED = re.compile(rb"^Version: *([\w.+!-]+)", re.MULTILINE)
_TREE = re.compile(rb'"url": *"file://([^"]*)"')
_METADATA = {".dist-info": ("METADATA", "RECORD"), ".egg-info": ("PKG-INFO", "top_level.txt")}


def _read(path: str) -> bytes:
    current().files.add(path)
    return project().workspace.data(path)


def _spelling(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _distributions(folder: str, package: str) -> Iterator[str]:
    """The metadata files in `folder` of the distributions that install `package`, likeliest first."""
    found = [os.path.splitext(entry) for entry in sorted(project().workspace.listing(folder))]
    found = [(stem, kind) for stem, kind in found if kind in _METADATA]
    for stem, kind in found:
        if _spelling(stem.partition("-")[0]) == _spelling(package):
            yield os.path.join(folder, stem + kind, _METADATA[kind][0])
    installs = re.compile(rf"^{re.escape(package)}(?:/|\.py,|\r?$)".encode(), re.MULTILINE)
    for stem, kind in found:
        metadata, contents = (os.path.join(folder, stem + kind, name) for name in _METADATA[kind])
        if installs.search(project().workspace.data(contents)):
            yield metadata


def _editable_installs(path: str) -> Iterator[str]:
    """The metadata files of the installs whose source tree holds `path`, the innermost tree first."""
    trees = {}
    for folder in project().host_folders:
        for entry in sorted(project().workspace.listing(folder)):
            origin = os.path.join(folder, entry, "direct_url.json")
            if entry.endswith(".dist-info") and (url := _TREE.search(project().workspace.data(origin))):
                tree = unquote(url[1].decode(errors="replace"))
                if f"/{path.replace(os.sep, '/').lstrip('/')}".startswith(f"{tree.rstrip('/')}/"):
                    trees[tree] = os.path.join(folder, entry, "METADATA")
    return (trees[tree] for tree in sorted(trees, reverse=True))


@memoised()
def host_version(package: str) -> str | None:
    """The version of the copy of a top-level package that the project's imports find."""
    path = project().locate(package).rstrip(os.sep)
    if not path:
        return None
    if is_locked(settings := project().settings, path):
        _read(os.path.join(lock := settings.path(LOCK_FOLDER), MANIFEST))
        return locked_versions(lock).get(package)
    beside = os.path.dirname(os.path.dirname(path) if "__init__." in os.path.basename(path) else path)
    for metadata in chain(_distributions(beside, package), _editable_installs(path)):
        if stated := _STATED.search(_read(metadata)):
            return stated[1].decode()
    return None
