"""The package, as a user installs it."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]


def test_a_built_wheel_checks_the_example(project, source_copy, offline_pip):
    def run(*command):
        return subprocess.run(
            command, env=os.environ | offline_pip, text=True, capture_output=True, check=False
        )

    subprocess.run([sys.executable, "-m", "venv", "env"], check=True)
    scripts = project.root / "env" / ("Scripts" if os.name == "nt" else "bin")
    built = run(scripts / "pip", "wheel", "--no-deps", "--wheel-dir", "wheels", source_copy)
    assert built.returncode == 0, built.stderr
    (wheel,) = project.root.glob("wheels/*-py3-none-any.whl")
    assert run(scripts / "pip", "install", "--no-deps", "--force-reinstall", wheel).returncode == 0
    shutil.copytree(ROOT / "example", "example")
    result = run(scripts / "hostlint", "check", "example", "--output-format", "concise")
    assert re.findall(r": (HL\d)", result.stdout) == ["HL4", "HL1", "HL2", "HL3"], result.stderr


def test_no_further_dependency_needs_a_compiler():
    """The README names the platforms for which google-re2 has no wheel. tomli also has a pure one."""
    pending = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    compiled = set()
    for requirement in map(Requirement, pending):
        if requirement.name != "libcst" and (
            not requirement.marker or requirement.marker.evaluate({"extra": ""})
        ):
            package = distribution(requirement.name)
            pending += package.requires or []
            if "none-any" not in package.read_text("WHEEL"):
                compiled.add(requirement.name)
    assert compiled - {"tomli"} == {"google-re2"}
