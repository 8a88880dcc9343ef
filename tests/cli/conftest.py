import gc
import io
import json
import os
import shutil
import signal
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest

from hostlint.cli.main import main

DEMO_RULES = str(Path(__file__).parent / "data" / "demo_rules.py")
SURROUNDINGS = ("NO_COLOR", "FORCE_COLOR", "GITHUB_WORKSPACE", "CI_PROJECT_DIR", "PRE_COMMIT")


class Result(NamedTuple):
    code: int
    data: bytes
    err: str

    @property
    def out(self):
        return self.data.decode()

    def is_error(self, *words):
        """Exit 2, with one message that has these words, and nothing on standard output."""
        assert (self.code, self.out, self.err.lower().count("error:")) == (2, "", 1), self.err
        assert "Traceback" not in self.err and "internal error" not in self.err
        return all(word in self.err for word in words)


class Project:
    """A temporary project, which is the working folder."""

    demo = ("--plugin", DEMO_RULES)

    def __init__(self, root, capture, monkeypatch):
        self.root, self._capture, self._monkeypatch = root, capture, monkeypatch
        self.write("pyproject.toml", "")

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return path

    def read(self, name):
        return (self.root / name).read_bytes()

    def run(self, *arguments, stdin=b""):
        """Runs the command in this process."""
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        code = main([str(one) for one in arguments])
        out, err = self._capture.readouterr()
        return Result(code, out, err.decode())

    def check(self, *arguments, stdin=b""):
        return self.run("check", "--no-cache", *self.demo, *arguments, stdin=stdin)

    def found(self, *arguments, stdin=b""):
        result = self.check("--output-format", "json", *arguments, stdin=stdin)
        rows = json.loads(result.out)
        assert result.code == bool(rows), result.err
        return [f"{row['filename']}:{row['location']['row']} {row['code']}" for row in rows]

    def start(self, *arguments, python=("-m", "hostlint"), **popen):
        """Starts the command as a process."""
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        # A shell starts a background job with SIGINT ignored, and its children would inherit that.
        interruptible = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
        command = [sys.executable, *python, *map(str, arguments)]
        return subprocess.Popen(command, **streams | interruptible | popen)

    def process(self, *arguments, **popen):
        process = self.start(*arguments, **popen)
        out, err = process.communicate(timeout=600)  # only ends a hang
        return Result(process.returncode, out, err.decode())


@pytest.fixture
def project(tmp_path, capfdbinary, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in (*SURROUNDINGS, *(name for name in os.environ if name.startswith("GIT_"))):
        monkeypatch.delenv(name, raising=False)
    yield Project(tmp_path, capfdbinary, monkeypatch)
    gc.enable()


@pytest.fixture(scope="session")
def offline_pip(tmp_path_factory):
    """Variables with which a new environment builds packages and finds dependencies without an index."""
    folder = tmp_path_factory.mktemp("site")
    sites = [path for path in sys.path if path.endswith("-packages")]
    (folder / "sitecustomize.py").write_text(f"import sys\nsys.path += {sites!r}\n")
    return {
        "PYTHONPATH": str(folder),
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this as the value of "build isolation"
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "VIRTUALENV_SETUPTOOLS": "bundle",
        "VIRTUALENV_NO_PERIODIC_UPDATE": "1",
    }


@pytest.fixture(scope="session")
def source_copy(tmp_path_factory):
    """What an install needs of the working tree, in a folder where a build may leave its files."""
    root, folder = Path(__file__).parents[2], tmp_path_factory.mktemp("source")
    for name in ("hostlint", "rules", "tools"):
        shutil.copytree(root / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(root / name, folder)
    return folder
