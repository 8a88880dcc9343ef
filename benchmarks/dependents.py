"""Checks real projects against their real dependencies, with no settings, and lists the HL1 and HL2 findings.

    python -m benchmarks.dependents [--work FOLDER] [NAME==VERSION...]

The default projects are those in `dependents.txt`. Their dependencies are the newest wheels that they admit.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from benchmarks.fetch import CACHE


def build(pin: str, work: Path) -> Path:
    """Returns a folder with a wheel's files, and its dependencies in `.venv`."""
    name = pin.partition("==")[0].partition("[")[0]
    folder = work / name
    if not (folder / "hostlint.toml").exists():
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / ".venv"], check=True)
        pip = [sys.executable, "-m", "pip", "--quiet", f"--python={folder / '.venv'}"]
        install = [*pip, "install", "--only-binary=:all:", "--no-compile", pin]
        subprocess.run(install, check=True)
        subprocess.run([*pip, "uninstall", "--yes", name], check=True)
        subprocess.run([*install, "--no-deps", f"--target={folder}"], check=True)
        (folder / "hostlint.toml").touch()  # empty: it only marks the project's root
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pins", nargs="*")
    parser.add_argument("--work", type=Path, default=CACHE.with_name("hostlint-dependents"))
    options = parser.parse_args()
    pins = options.pins or Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").split()
    check = [sys.executable, "-m", "hostlint", "check", "-nq", "--select=HL1,HL2", "--output-format=concise"]
    findings = lines = 0
    for pin in pins:
        folder = build(pin, options.work.resolve())
        run = subprocess.run(check, cwd=folder, capture_output=True, text=True, check=False)
        for line in (*run.stdout.splitlines(), *run.stderr.splitlines()):
            print(f"{folder.name}: {line}", flush=True)
        findings += len(run.stdout.splitlines())
        sources = (path for top in folder.iterdir() if top.name != ".venv" for path in top.rglob("*.py"))
        lines += sum(
            path.read_bytes().count(b"\n") for path in (*folder.glob("*.py"), *sources) if path.is_file()
        )
    print(f"{findings} findings in {lines:,} lines of {len(pins)} projects")


if __name__ == "__main__":
    main()
