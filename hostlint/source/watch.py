"""Notices changes to the files and folders that a check depends on, by looking at them.

Editors do not report changes outside the workspace, where hosts live, and some report none at all.
"""

import os
import time
from collections.abc import Iterable

_CLOCK_SLACK_NS = 50_000_000
_FEW = 300
_Stamp = tuple[int, ...]


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return (0,)
    return max(status.st_ctime_ns, status.st_mtime_ns), status.st_ctime_ns, status.st_size, status.st_ino


class Watch:
    def __init__(self) -> None:
        self._stamps: dict[str, _Stamp] = {}
        self._looked = time.time_ns()

    def add(self, paths: Iterable[str]) -> None:
        """Watches what has been read since the last look. What is newer than that counts as changed."""
        for path in paths:
            if path not in self._stamps:
                stamp = _stamp(path)
                self._stamps[path] = () if stamp[0] > self._looked - _CLOCK_SLACK_NS else stamp

    @property
    def is_cheap(self) -> bool:
        """Whether a look takes so little time that every keystroke can afford one."""
        return len(self._stamps) <= _FEW

    def look(self) -> set[str]:
        """The paths that have changed since the last look."""
        self._looked = time.time_ns()
        before, self._stamps = self._stamps, {path: _stamp(path) for path in self._stamps}
        return {path for path, stamp in self._stamps.items() if stamp != before[path]}
