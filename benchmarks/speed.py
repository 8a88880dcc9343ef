"""Times hostlint beside other tools on pinned projects, and prints Markdown tables.

    python -m benchmarks.speed [PROJECT...] [--slow-peers] [--chart docs/speed.svg]

It needs pip and the `bench` extra. Each figure is the median wall time of several interleaved runs.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.chart import bar_chart
from benchmarks.fetch import unpacked

PROJECTS = ("celery==5.7.0", "prefect==3.10.0", "django==6.1.4", "homeassistant==2026.2.3")
_BIN = Path(sys.executable).parent
_COLD = ("hostlint", "check", "--no-cache")
PEERS = {
    "ruff": ("ruff", "check", "--no-cache", "--isolated", "--output-format=concise", "."),
    "ty": ("ty", "check", "--output-format=concise", "."),
    "pyrefly": ("pyrefly", "check", "--output-format=min-text", "."),
}
SLOW_PEERS = {
    "mypy": ("mypy", "--cache-dir", os.devnull, "--ignore-missing-imports", "."),
    "pylint": ("pylint", "--errors-only", "--jobs=0", "--recursive=y", "."),
}


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    """The peak resident size of the largest process."""


class Task(NamedTuple):
    command: Sequence[str]
    prepare: Callable[[], object] | None = None


def timed(command: Sequence[str], folder: Path) -> Timing:
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([_BIN / command[0], *command[1:]], cwd=folder, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1) and command[0] not in SLOW_PEERS:
        raise SystemExit(f"`{' '.join(command)}` exited with {process.returncode} in {folder}")
    return Timing(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def measure(tasks: Mapping[str, Task], folder: Path, runs: int) -> dict[str, Timing]:
    samples: dict[str, list[Timing]] = {name: [] for name in tasks}
    for _ in range(runs):
        for name, task in tasks.items():
            if task.prepare:
                task.prepare()
            samples[name].append(timed(task.command, folder))
    return {
        name: Timing(statistics.median(one.seconds for one in found), max(one.megabytes for one in found))
        for name, found in samples.items()
    }


def hostlint_tasks(folder: Path) -> dict[str, Task]:
    """The file that is edited or checked alone is the one at the 90th percentile by size."""
    by_size = sorted(folder.rglob("*.py"), key=lambda path: (path.stat().st_size, path))
    file, staged = (
        by_size[len(by_size) * 9 // 10],
        by_size[len(by_size) // 2 :: max(1, len(by_size) // 10)][:5],
    )
    originals = {path: path.read_bytes() for path in by_size}

    def edit() -> None:
        file.write_bytes(file.read_bytes() + b"\nedited = 1\n")

    def restore() -> None:
        for path, data in originals.items():
            if path.read_bytes() != data:
                path.write_bytes(data)

    def warm_up() -> None:
        restore()
        timed(("hostlint", "check"), folder)

    return {
        "hostlint": Task(_COLD, restore),
        "warm": Task(("hostlint", "check"), warm_up),
        "after an edit": Task(("hostlint", "check"), edit),
        "one file": Task(("hostlint", "check", str(file))),
        "hook, 5 files": Task(("hostlint", "check", "--force-exclude", *map(str, staged))),
        "SARIF": Task((*_COLD, "--output-format=sarif")),
        "Python API": Task(("python", "-P", "-c", "import hostlint; hostlint.check('.', cache=False)")),
        "--fix": Task(
            ("hostlint", "check", "--fix", "--unsafe-fixes"),
            lambda: shutil.rmtree(folder / ".hostlint_cache"),
        ),
    }


def table(rows: Mapping[str, Mapping[str, str]], columns: Sequence[str]) -> str:
    lines = [["Project", *columns], ["---", *["--:"] * len(columns)]]
    lines += [[name, *(row[column] for column in columns)] for name, row in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("projects", nargs="*", default=PROJECTS, metavar="name==version")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--slow-peers", action="store_true", help="also time mypy and pylint, if installed")
    parser.add_argument("--chart", type=Path, help="write the cold times as an SVG chart")
    options = parser.parse_args()
    slow = {name: line for name, line in SLOW_PEERS.items() if options.slow_peers and (_BIN / name).exists()}
    peers = {name: Task(command) for name, command in (PEERS | slow).items()}
    cells: dict[str, dict[str, str]] = {}
    cold: dict[str, dict[str, float]] = {}
    for pin in options.projects:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(shutil.copytree(unpacked(pin), Path(scratch, "project")))
            (folder / "pyproject.toml").touch()
            lines = sum(path.read_bytes().count(b"\n") for path in folder.rglob("*.py"))
            own = hostlint_tasks(folder)
            timings = measure({"hostlint": own.pop("hostlint")} | peers | own, folder, options.runs)
        name = pin.replace("==", " ")
        cells[name] = {task: f"{timing.seconds:.2f}" for task, timing in timings.items()}
        peak = max(timings[task].megabytes for task in ("hostlint", *own))
        cells[name] |= {"Lines": f"{lines:,}", "Peak MB": f"{peak:.0f}"}
        cold[name] = {tool: timings[tool].seconds for tool in ("hostlint", *peers)}
        print(name, cells[name], file=sys.stderr)
    print(table(cells, ["Lines", "hostlint", *peers]), table(cells, [*own, "Peak MB"]), sep="\n\n")
    if options.chart:
        options.chart.write_text(bar_chart(cold), encoding="utf-8")


if __name__ == "__main__":
    main()
