"""Prints the default findings in real projects, to be read and labelled.

    python -m benchmarks.noise [NAME==VERSION...]

The default projects are those in `noise.txt`.
"""

import sys
from collections import Counter
from pathlib import Path

from benchmarks.fetch import unpacked
from benchmarks.score.linter import Linter


def main() -> None:
    pins = sys.argv[1:] or Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").split()
    linter = Linter(Path(sys.executable))
    findings, lines = [], 0
    for folder in map(unpacked, pins):
        findings += [(folder.name, finding) for finding in linter.run(folder, ["check", "--no-cache"], "")]
        lines += sum(path.read_bytes().count(b"\n") for path in folder.rglob("*.py"))
    for project, finding in sorted(findings):
        print(f"{project}/{finding}")
    print(f"{len(findings)} findings in {lines:,} lines of {len(pins)} projects")
    print(*sorted(Counter(finding.code for _, finding in findings).items()))


if __name__ == "__main__":
    main()
