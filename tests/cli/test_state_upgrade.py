"""What 0.1.0 showed by default and is now strict must not make a run fail."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parent / "data" / "state-0.1.0"


def hostlint(folder, *options):
    command = [sys.executable, "-m", "hostlint", "check", "-n", "--output-format", "concise", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.fixture
def project(tmp_path):
    for source in PROJECT.iterdir():
        shutil.copy(source, tmp_path / source.name.removesuffix(".txt"))
    (tmp_path / "pyproject.toml").touch()
    return tmp_path


@pytest.mark.parametrize("paths", [[], ["users.py"]], ids=["project", "one file"])
def test_ignore_comments_stay_in_use(project, paths):
    done = hostlint(project, "--select", "HL4,HL002", *paths)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_old_baseline_still_matches(project):
    for file in project.glob("*.py"):
        file.write_text("\n".join(line.partition("  # hostlint")[0] for line in file.read_text().split("\n")))
    assert hostlint(project, "--baseline", "baseline.json").returncode == 0
    everything = hostlint(project, "--strict").stdout.splitlines()
    left = hostlint(project, "--strict", "--baseline", "baseline.json").stdout.splitlines()
    assert len(everything) - len(left) == 6
