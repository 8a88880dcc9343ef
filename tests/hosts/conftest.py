import gc
import json
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest

from hostlint.cli.main import main


class Result(NamedTuple):
    code: int
    out: str
    err: str


class Sandbox:
    """A project folder, which is the working directory, with room for hosts beside it."""

    def __init__(self, root, capfd):
        self.root, self._capfd = root, capfd

    def write(self, files):
        for name, text in files.items():
            (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())

    def run(self, *arguments):
        code = main([*map(str, arguments)])
        gc.enable()
        return Result(code, *self._capfd.readouterr())

    def findings(self, *arguments):
        result = self.run("check", "--output-format=json", *arguments)
        assert result.code in (0, 1), result.err
        rows = json.loads(result.out)
        return [
            (one["filename"], one["location"]["row"], one["code"], one["message"], one["help"])
            for one in rows
        ]

    def lock(self):
        folder = self.root / ".hostlint" / "hosts"
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.*")}


@pytest.fixture
def sandbox(tmp_path, monkeypatch, capfd):
    (root := Path(tmp_path, "project")).mkdir()
    monkeypatch.chdir(root)
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "PRE_COMMIT"):
        monkeypatch.delenv(name, raising=False)
    return Sandbox(root, capfd)
