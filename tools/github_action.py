"""The script of action.yml: installs hostlint in an environment of its own, and runs it."""

import os
import shlex
import shutil
import subprocess
import sys
import venv
from pathlib import Path


def installed_python() -> Path:
    """Returns the interpreter of an environment that has this copy of hostlint."""
    folder = Path(os.environ["RUNNER_TEMP"], "hostlint")
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        venv.create(folder, symlinks=os.name != "nt", with_pip=True)
    source = Path(__file__).resolve().parents[1]
    subprocess.run([python, "-P", "-m", "pip", "install", "--quiet", source], check=True)
    return python


def main() -> int:
    command = os.environ["HOSTLINT_COMMAND"]
    try:
        if command not in ("check", "compat"):
            raise ValueError("`command` must be `check` or `compat`")
        arguments = shlex.split(os.environ["HOSTLINT_ARGS"])
    except ValueError as error:
        print(f"::error::hostlint cannot read its inputs: {error}")
        return 2
    environment = dict(os.environ)
    is_activated = environment.get("VIRTUAL_ENV") or environment.get("CONDA_PREFIX")
    if not is_activated and (job_python := shutil.which("python")):
        environment["VIRTUAL_ENV"] = job_python  # jobs often install their dependencies without a venv
    hostlint = [str(installed_python()), "-P", "-m", "hostlint", command, "--output-format", "github"]
    return subprocess.run([*hostlint, *arguments], env=environment, check=False).returncode


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError:
        print("::error::hostlint could not be installed; the reason is above")
        sys.exit(2)
