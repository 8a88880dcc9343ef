"""Finds the interpreter that a pyenv shim would start, without running the shim."""

import os
import re
from pathlib import Path
from shutil import which

from hostlint.errors import HostlintError
from hostlint.source.discover import folders_up


def _versions_in(file: Path) -> list[str]:
    """Returns the first word of each line of a version file that is not a comment."""
    if not file.is_file() or not os.access(file, os.R_OK):
        return []
    lines = (line.split() for line in file.read_text("utf-8-sig", "replace").splitlines())
    return [words[0] for words in lines if words and not words[0].startswith("#")]


def _selected_versions(root: Path) -> list[str]:
    """Returns the versions that `pyenv shell`, `pyenv local` or `pyenv global` has chosen."""
    if chosen := os.environ.get("PYENV_VERSION"):
        return chosen.split(":")
    local_files = (Path(folder, ".python-version") for folder in folders_up(os.getcwd()))
    return _versions_in(next(filter(os.path.isfile, local_files), root / "version"))


def _installation(root: Path, version: str) -> Path | None:
    """Returns the folder of a version. A prefix such as `3.12` stands for its newest release."""
    versions = root / "versions"
    prefix = version.removeprefix("python-")
    for name in (version, prefix):
        if (versions / name).is_dir():
            return versions / name
    release = re.compile(rf"{re.escape(prefix)}[.-][\d.]+")
    releases = [folder for folder in versions.iterdir() if release.fullmatch(folder.name)]
    return max(releases, key=lambda folder: [*map(int, re.findall(r"\d+", folder.name))], default=None)


def _system_interpreter(shim: Path) -> str | None:
    folders = [folder for folder in os.get_exec_path() if Path(folder).name != shim.parent.name]
    return which(shim.stem if shim.suffix == ".bat" else shim.name, path=os.pathsep.join(folders))


def is_shim(path: str) -> bool:
    """Returns whether a file is a version manager's stand-in for an interpreter."""
    return os.path.basename(os.path.dirname(path)) == "shims" and os.path.isfile(path)


def interpreter_behind(shim_path: str) -> str:
    """Returns the interpreter for which a shim stands, or raises an error that says why there is none."""
    shim = Path(shim_path)
    root = shim.parent.parent
    if not (root / "versions").is_dir():
        raise HostlintError(f"{shim} is a shim, which hostlint does not run; name the interpreter behind it")
    for version in _selected_versions(root):
        if version == "system":
            break
        if (folder := _installation(root, version)) is None:
            raise HostlintError(f"{shim} stands for pyenv's version `{version}`, which is not installed")
        for interpreter in (folder / "bin" / shim.name, folder / f"{shim.name.removesuffix('.bat')}.exe"):
            if interpreter.is_file():
                return str(interpreter)
    if system := _system_interpreter(shim):
        return system
    raise HostlintError(f"{shim} is a pyenv shim, and no selected version has `{shim.name}`")
