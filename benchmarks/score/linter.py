"""Runs one version of hostlint on scratch copies of projects, and keeps its answers."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.fetch import CACHE, copy_sources
from benchmarks.score.outcomes import Finding

_STORE = CACHE.with_name("hostlint-scores")
_REPOSITORY = Path(__file__).parents[2]
_SCRIPTS = "Scripts" if os.name == "nt" else "bin"
_DESCRIBE_INSTALLATION = """
import importlib.metadata, importlib.util, json, sys
packages = [importlib.util.find_spec(name).origin for name in ("hostlint", "hostlint_rules")]
versions = {f"{found.name} {found.version}" for found in importlib.metadata.distributions()}
print(json.dumps([packages, [sys.version, *sorted(versions)]]))
"""


class RunFailed(Exception):
    """hostlint gave no findings: it crashed, refused the command or took too long."""


class Linter:
    """The hostlint that an interpreter has installed.

    Answers are kept under a digest of its code, so they are reused until that changes.
    """

    def __init__(self, python: Path) -> None:
        self._python = python
        packages, versions = json.loads(_output(python, "-P", "-c", _DESCRIBE_INSTALLATION))
        self._answers = _STORE / "answers" / _digest(versions, [Path(init).parent for init in packages])
        self._answers.mkdir(parents=True, exist_ok=True)

    @classmethod
    def named(cls, name: str) -> "Linter":
        """The hostlint at the path of an executable, or else at a git revision."""
        if Path(name).is_file():
            return cls(Path(name).resolve().with_name(Path(sys.executable).name))
        return cls(_install_revision(name))

    def run(self, project: Path, arguments: Sequence[str], settings: str | None = None) -> list[Finding]:
        """The findings of `hostlint ARGUMENTS` in a copy of `project`, with `settings` as its config."""
        is_wheel = project.parent == CACHE  # which never changes, and can be large
        inputs = [project.name, arguments, settings]
        answer = self._answers / _digest(inputs, [] if is_wheel else [project])
        if not answer.exists():
            with tempfile.TemporaryDirectory(dir=self._answers) as scratch:
                written = Path(scratch, "answer")
                written.write_text(json.dumps(self._run(project, arguments, settings)), encoding="utf-8")
                written.replace(answer)
        return [Finding(*fields) for fields in json.loads(answer.read_text(encoding="utf-8"))]

    def _run(self, project: Path, arguments: Sequence[str], settings: str | None) -> list[Finding]:
        command = [str(self._python), "-P", "-m", "hostlint", *arguments, "--output-format", "json"]
        # Compiling hostlint anew would take longer than checking a small project.
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{_STORE}/pyc"}
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch, "project").resolve()
            if project.parent == CACHE:
                copy_sources(project, root)
            else:
                shutil.copytree(project, root)
            if settings is not None:
                (root / "hostlint.toml").write_text(settings, encoding="utf-8")
            try:
                done = subprocess.run(
                    command,
                    cwd=root,
                    env=environment,
                    capture_output=True,
                    encoding="utf-8",
                    timeout=900,
                    check=False,
                )
            except subprocess.TimeoutExpired as error:
                raise RunFailed(f"`hostlint {arguments[0]}` ran for {error.timeout:.0f} seconds") from error
        if done.returncode not in (0, 1) or not done.stdout:
            raise RunFailed(f"`hostlint {arguments[0]}` exited {done.returncode}: {done.stderr.strip()}")
        return [
            Finding(
                Path(os.path.relpath(root / found["filename"], root)).as_posix(),
                found["location"]["row"],
                found["end_location"]["row"],
                found["code"],
                found["message"].replace(f"{root}{os.sep}", ""),
            )
            for found in json.loads(done.stdout)
        ]


def _output(*command: str | Path) -> str:
    done = subprocess.run(command, cwd=_REPOSITORY, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout


def _digest(facts: object, folders: Sequence[Path]) -> str:
    digest = hashlib.sha256(json.dumps(facts).encode())
    for folder in folders:
        for file in sorted(folder.rglob("*")):
            if file.is_file() and file.suffix != ".pyc":
                digest.update(os.fsencode(file.relative_to(folder)) + b"\0" + file.read_bytes() + b"\0")
    return digest.hexdigest()[:32]


def _install_revision(revision: str) -> Path:
    """The interpreter of an environment that holds hostlint as it was at `revision`."""
    commit = _output("git", "rev-parse", "--verify", f"{revision}^{{commit}}").strip()
    folder = _STORE / "revisions" / commit
    python = Path(_SCRIPTS, Path(sys.executable).name)
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            archive, environment = Path(scratch, "source.tar"), Path(scratch, "environment")
            _output("git", "archive", "--output", archive, commit)
            _output(sys.executable, "-m", "venv", "--without-pip", environment)
            _output(sys.executable, "-m", "pip", "--python", environment, "install", "--no-compile", archive)
            if not folder.exists():  # another run may have installed it meanwhile
                environment.rename(folder)
    return folder / python
