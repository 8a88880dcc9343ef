"""Reads the version of an installed package from its distribution's metadata."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from urllib.parse import unquote

from hostlint.resolve.workspace import Workspace

_STATED = re.compile(rb"^Version: *([\w.+!-]+)", re.MULTILINE)
_TREE = re.compile(rb'"url": *"file://([^"]*)"')
_METADATA = {".dist-info": ("METADATA", "RECORD"), ".egg-info": ("PKG-INFO", "top_level.txt")}


def _spelling(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _distributions(workspace: Workspace, folder: str, package: str) -> Iterator[str]:
    """Yields the metadata files in `folder` of the distributions that install `package`, likeliest first."""
    found = [os.path.splitext(entry) for entry in sorted(workspace.listing(folder))]
    found = [(stem, kind) for stem, kind in found if kind in _METADATA]
    for stem, kind in found:
        if _spelling(stem.partition("-")[0]) == _spelling(package):
            yield os.path.join(folder, stem + kind, _METADATA[kind][0])
    installs = re.compile(rf"^{re.escape(package)}(?:/|\.py,|\r?$)".encode(), re.MULTILINE)
    for stem, kind in found:
        metadata, contents = (os.path.join(folder, stem + kind, name) for name in _METADATA[kind])
        if installs.search(workspace.data(contents)):
            yield metadata


def _editable_installs(workspace: Workspace, folders: Sequence[str], path: str) -> Iterator[str]:
    """Yields the metadata files of the installs whose source tree holds `path`, the innermost tree first."""
    trees = {}
    for folder in folders:
        for entry in sorted(workspace.listing(folder)):
            origin = os.path.join(folder, entry, "direct_url.json")
            if entry.endswith(".dist-info") and (url := _TREE.search(workspace.data(origin))):
                tree = unquote(url[1].decode(errors="replace"))
                if f"/{path.replace(os.sep, '/').lstrip('/')}".startswith(f"{tree.rstrip('/')}/"):
                    trees[tree] = os.path.join(folder, entry, "METADATA")
    yield from (trees[tree] for tree in sorted(trees, reverse=True))


def metadata_files(workspace: Workspace, folders: Sequence[str], package: str, path: str) -> Iterator[str]:
    """Returns the files that may state the version of the top-level package at `path`, likeliest first."""
    path = path.rstrip(os.sep)
    beside = os.path.dirname(os.path.dirname(path) if "__init__." in os.path.basename(path) else path)
    return chain(_distributions(workspace, beside, package), _editable_installs(workspace, folders, path))


def stated_version(metadata: bytes) -> str | None:
    """Returns the `Version` field of a metadata file."""
    return stated[1].decode() if (stated := _STATED.search(metadata)) else None
