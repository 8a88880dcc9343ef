"""Lists and downloads releases with pip, so that its settings for indexes, proxies and logins hold."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from packaging.version import Version

from hostlint.compat.uv import uv_variables
from hostlint.errors import HostlintError

_OLDEST_MINOR = 6
_WHEELS_ONLY = "--only-binary=:all:"


class NotInIndex(HostlintError):
    """The index answered, and has nothing that fits."""


class Index:
    """The index from which the project in the folder `root` gets the distribution `name`."""

    def __init__(self, name: str, root: str) -> None:
        self.name = name
        self.variables = uv_variables(name, root)

    def _pip(self, *arguments: str) -> str:
        # -P: a `pip.py` in the working folder is the project's code, which must not run.
        command = [sys.executable, "-P", "-m", "pip", *arguments]
        flags = ["--ignore-requires-python", "--no-input", "--disable-pip-version-check", "--no-color"]
        variables = {**self.variables, **os.environ, "PIP_QUIET": "0", "PIP_VERBOSE": "0"}
        done = subprocess.run(
            command + flags, env=variables, capture_output=True, text=True, errors="replace", check=False
        )
        if done.returncode == 0:
            return done.stdout
        lines = done.stderr.strip().splitlines() or [f"pip exited with {done.returncode}"]
        if retries := [line for line in lines if "Retrying" in line]:
            cause = retries[-1].rpartition("broken by ")[2]
            raise HostlintError(f"cannot reach the package index for {self.name}: {cause}")
        if "No matching distribution" in lines[-1]:
            raise NotInIndex(f"the package index has no `{self.name}`")
        errors = [line.removeprefix("ERROR: ") for line in lines if line.startswith("ERROR: ")]
        raise HostlintError(f"pip cannot fetch {self.name}: {(errors or lines[-1:])[0]}")

    def versions(self) -> list[Version]:
        """Returns the releases that are not yanked, the oldest first. Some may have no wheel."""
        listed = self._pip("index", "versions", "--json", "--pre", self.name)
        return sorted(map(Version, json.loads(listed.splitlines()[-1])["versions"]))

    def download(self, version: Version, folder: str) -> Path:
        """Returns a release's wheel, saved in an empty folder. A wheel for another Python will do."""
        command = ["download", "--no-deps", _WHEELS_ONLY, "--dest", folder, f"{self.name}=={version}"]
        own = sys.version_info.minor
        for minor in sorted(range(_OLDEST_MINOR, own + 4), key=lambda minor: abs(minor - own)):
            with suppress(NotInIndex):
                self._pip(*command, *([] if minor == own else [f"--python-version=3.{minor}"]))
                return next(Path(folder).glob("*.whl"))
        if version not in (known := self.versions()):
            raise unknown_version(self.name, str(version), known)
        raise NotInIndex(
            f"{self.name} {version} has no wheel for this platform, and hostlint builds nothing;"
            " unpack its source and give that folder"
        )


def unknown_version(name: str, wanted: str, known: list[Version]) -> NotInIndex:
    """Returns the error for a version that is not among those of the index."""
    return NotInIndex(f"the package index has no {name} {wanted}; it has {known[0]} to {known[-1]}")
