"""The HL406 fix, through the command. The fixed programs are run."""

import os
import stat
import subprocess
import sys

import pytest

PROGRAM = """\
import json
import sys
from pathlib import Path

STATE = Path("state.json")


def load():
    return json.loads(STATE.read_text()) if STATE.exists() else []


def save(items):
{body}


save([*load(), {{"good": 1, "bad": object()}}[sys.argv[1]]])
"""
WRITES = {
    "open": '    with open(STATE, "w", encoding="utf-8") as file:\n        json.dump(items, file)',
    "method": '    with STATE.open("w") as file:  # kept\n        json.dump(items, file)',
    "joined": '    with (Path.cwd() / "state.json").open("w") as file:\n        json.dump(items, file)',
    "text": "    STATE.write_text(\n        json.dumps(items),\n    )",
    "twice": "    STATE.write_text(json.dumps(items))\n"
    '    with open(STATE, "w") as file:\n        json.dump(items, file)',
}
HARMFUL = {
    "read too": '    with open(STATE, "r+") as file:\n        json.dump(items, file)',
    "locked": '    import fcntl\n    with open(STATE, "w") as file:\n'
    "        fcntl.flock(file, 2)\n        json.dump(items, file)",
    "used inside": '    with open(STATE, "w") as file:\n        STATE.chmod(0o600)\n'
    "        json.dump(items, file)",
    "own opener": '    with open(STATE, "w", opener=private) as file:\n        json.dump(items, file)',
    "not a local path": '    (bucket() / "state.json").write_text(json.dumps(items))',
    "name taken": "    draft_path = 1\n    STATE.write_text(json.dumps([*items, draft_path]))",
}


def hostlint(folder, *options):
    command = [sys.executable, "-m", "hostlint", "check", "-n", "--strict", "--select", "HL406", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def run(folder, value):
    return subprocess.run(
        [sys.executable, "app.py", value], cwd=folder, capture_output=True, check=False
    ).returncode


def write_program(folder, body):
    (folder / "pyproject.toml").touch()
    (folder / "app.py").write_text(text := PROGRAM.format(body=body))
    return text


@pytest.mark.skipif(os.name == "nt", reason="needs modes and links")
@pytest.mark.parametrize("name", WRITES)
def test_the_fixed_program_keeps_the_content_the_mode_and_the_link(name, tmp_path):
    write_program(tmp_path, WRITES[name])
    assert hostlint(tmp_path, "--fix", "--unsafe-fixes").returncode == 0
    state, real = tmp_path / "state.json", tmp_path / "data" / "real.json"
    assert run(tmp_path, "good") == 0
    real.parent.mkdir()
    state.rename(real)
    state.symlink_to(real)
    real.chmod(0o640)
    os.link(real, old := tmp_path / "old")

    assert run(tmp_path, "good") == 0
    assert old.read_text() == "[1]"
    assert run(tmp_path, "bad") == 1
    assert real.read_text() == "[1, 1]"
    assert state.is_symlink()
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert list(real.parent.iterdir()) == [real]


@pytest.mark.parametrize("name", HARMFUL)
def test_no_fix_is_offered_where_it_could_do_harm(name, tmp_path):
    text = write_program(tmp_path, HARMFUL[name])
    assert "HL406" in hostlint(tmp_path, "--fix", "--unsafe-fixes").stdout
    assert (tmp_path / "app.py").read_text() == text


def test_the_fix_is_unsafe(tmp_path):
    text = write_program(tmp_path, WRITES["open"])
    assert hostlint(tmp_path, "--fix").returncode == 1
    assert (tmp_path / "app.py").read_text() == text
