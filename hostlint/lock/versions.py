"""Which version of a host is installed or locked. It is read from files; the host is never imported."""

import os
import re
from collections.abc import Iterator

from hostlint.resolve.context import current, memoised, project

VERSION_LINE = "# version: "
"""Starts the line of a locked package's top stub that gives the version it was made from."""
_LOCKED = re.compile(rf"^{VERSION_LINE}(\S+)".encode(), re.MULTILINE)
_STATED = re.compile(rb"^Version: *(\S+)", re.MULTILINE)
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


@memoised()
def host_version(package: str) -> str | None:
    """The version of the copy of a top-level package that the project's imports find."""
    path = project().locate(package).rstrip(os.sep)
    if not path:
        return None
    if path.endswith(".pyi") and (locked := _LOCKED.search(_read(path))):
        return locked[1].decode(errors="replace")
    beside = os.path.dirname(os.path.dirname(path) if "__init__." in os.path.basename(path) else path)
    for metadata in _distributions(beside, package):
        if stated := _STATED.search(_read(metadata)):
            return stated[1].decode(errors="replace")
    return None
