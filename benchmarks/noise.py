"""Counts the default findings in real projects, and draws 100 of them at random, to be read and judged.

    python -m benchmarks.noise [NAME==VERSION...]

The default projects are those in `noise.txt`.
"""

import random
import sys
from collections import Counter
from pathlib import Path

import hostlint
from benchmarks.fetch import CACHE, unpacked

_DRAWN = 100


def main() -> None:
    pins = sys.argv[1:] or Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").split()
    findings, lines = [], 0
    for folder in map(unpacked, pins):
        (folder / "pyproject.toml").touch()
        findings += hostlint.check(folder)
        lines += sum(path.read_bytes().count(b"\n") for path in folder.rglob("*.py"))
    drawn = random.Random(1).sample(findings, min(_DRAWN, len(findings)))
    for one in sorted(drawn, key=hostlint.Finding.order):
        print(f"{Path(one.filename).relative_to(CACHE)}:{one.location.row}: {one.code} {one.message}")
    print(f"{len(findings)} findings in {lines:,} lines of {len(pins)} projects")
    print(*sorted(Counter(one.code for one in findings).items()))


if __name__ == "__main__":
    main()
