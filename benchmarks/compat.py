"""Times `hostlint compat` on a plugin with two versions of Django at hand, beside one ty run for each.

    python -m benchmarks.compat [--runs N]

It needs pip and the `bench` extra. Each figure is the median of several interleaved runs.
"""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.fetch import copy_sources, unpacked

PLUGIN = "django-extensions==3.2.3"
HOSTS = ("django==4.2.16", "django==5.2.7")
_BIN = Path(sys.executable).parent


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(commands: Sequence[Sequence[str | Path]], folder: Path) -> tuple[float, float]:
    """Returns the wall seconds and the CPU seconds that some commands take, one after the other."""
    wall, cpu = time.perf_counter(), _cpu_seconds()
    for program, *arguments in commands:
        done = subprocess.run([_BIN / program, *arguments], cwd=folder, capture_output=True, check=False)
        if done.returncode not in (0, 1):
            raise SystemExit(f"{program} exited with {done.returncode}: {done.stderr.decode()}")
    return time.perf_counter() - wall, _cpu_seconds() - cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs
    old, new = map(unpacked, HOSTS)
    tasks: dict[str, list[list[str | Path]]] = {
        "hostlint compat": [["hostlint", "compat", "django", "--from", old, "--to", new]],
        "ty, twice": [["ty", "check", "--extra-search-path", host, "."] for host in (old, new)],
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "plugin")
        copy_sources(unpacked(PLUGIN), folder)
        lines = sum(file.read_bytes().count(b"\n") for file in folder.rglob("*.py"))
        rounds = [{name: timed(commands, folder) for name, commands in tasks.items()} for _ in range(runs)]
    print(f"| {PLUGIN}, {lines:,} lines | Wall seconds | CPU seconds |\n|---|--:|--:|")
    for name in tasks:
        wall, cpu = map(statistics.median, zip(*(timings[name] for timings in rounds), strict=True))
        print(f"| {name} | {wall:.2f} | {cpu:.2f} |")


if __name__ == "__main__":
    main()
