"""Tries the fixes and the baseline on copies of real projects, with `--strict`. Exits 1 on any fault.

    python -m benchmarks.adoption [NAME==VERSION...]

It needs pip and ruff, and prints a Markdown table.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.fetch import unpacked
from benchmarks.speed import PROJECTS
from hostlint.fixes.apply import parses
from hostlint.source.text import decode

_CHECK = ("hostlint", "check", "--no-cache", "--strict", "--quiet")
_FIX = (*_CHECK, "--fix", "--unsafe-fixes")
_FAULT = "\n\nimport threading\n\n\nasync def _added(): ...\n\n\nthreading.Timer(1, _added).start()\n"


@contextmanager
def _copy(pin: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(unpacked(pin), Path(scratch, "project"))
        (folder / "hostlint.toml").write_text("")
        yield folder


def _run(folder: Path, *command: str) -> str:
    done = subprocess.run([sys.executable, "-m", *command], cwd=folder, capture_output=True, check=False)
    if done.returncode > 1:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr.decode()}")
    return done.stdout.decode()


def _findings(folder: Path, *command: str) -> list[dict[str, Any]]:
    return list(json.loads(_run(folder, *command, "--output-format", "json")))


def _tally(findings: list[dict[str, Any]]) -> Counter[str]:
    return Counter(f"{one['filename']}: {one['code']}" for one in findings)


def _contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*.py")}


def try_fixes(pin: str) -> tuple[int, int, int, list[str]]:
    """The numbers of findings, of fixes and of changed files, and what went wrong."""
    with _copy(pin) as folder:
        before, old = _findings(folder, *_CHECK), _contents(folder)
        fixable = sorted({one["filename"] for one in before if one["fix"]})
        ruff = "ruff", "check", "--isolated", "--no-cache", "hostlint.toml", *fixable
        style = _tally(_findings(folder, *ruff))
        after, new = _findings(folder, *_FIX), _contents(folder)
        changed = [path for path in new if new[path] != old[path]]
        unfixed = _tally([one for one in before if not one["fix"]])
        faults = [f"{path}: does not parse" for path in changed if not parses(decode(new[path]))]
        faults += [f"{place} was left or added" for place in _tally(after) - unfixed]
        faults += [f"{place} is new to ruff" for place in _tally(_findings(folder, *ruff)) - style]
        _run(folder, *_FIX)
        faults += [f"{path}: changed again" for path, data in _contents(folder).items() if data != new[path]]
    return len(before), sum(bool(one["fix"]) for one in before), len(changed), faults


def try_baseline(pin: str) -> list[str]:
    """Records the findings, reformats everything, and adds one fault to a file that has old ones."""
    with _copy(pin) as folder:
        victim = _findings(folder, *_CHECK)[0]["filename"]
        check = *_CHECK, "--baseline", "baseline.json"
        _run(folder, *check, "--update-baseline")
        _run(folder, "ruff", "format", "--isolated", "--no-cache", "--line-length", "60")
        faults = [f"{place} came back after reformatting" for place in _tally(_findings(folder, *check))]
        with open(folder / victim, "a") as file:
            file.write(_FAULT)
        if (shown := _tally(_findings(folder, *check))) != Counter([f"{victim}: HL303"]):
            faults.append(f"one added fault gave {dict(shown)}")
    return faults


def main() -> int:
    print("| Project | Findings | With a fix | Files changed | Faults in fixes | Faults in the baseline |")
    print("|---|---|---|---|---|---|")
    faults = []
    for pin in sys.argv[1:] or PROJECTS:
        *counts, in_fixes = try_fixes(pin)
        in_baseline = try_baseline(pin) if counts[0] else []
        cells = " | ".join(f"{count:,}" for count in (*counts, len(in_fixes), len(in_baseline)))
        print(f"| {pin.replace('==', ' ')} | {cells} |", flush=True)
        faults += in_fixes + in_baseline
    print(*faults, sep="\n", file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
