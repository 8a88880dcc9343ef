"""Times a cold check of some input and of ten times as much: more files, and one longer file.

python -m benchmarks.scaling
"""

import re
import shutil
import tempfile
from pathlib import Path

from benchmarks.fetch import unpacked
from benchmarks.speed import Task, measure

_PIN, _PACKAGE, _FILE = "prefect==3.10.0", "prefect", "runner/runner.py"
_FILE_COPIES = 10


def _more_files(folder: Path, times: int) -> None:
    """Each copy is a package of its own, which imports only from itself."""
    for copy in range(times):
        package = shutil.copytree(unpacked(_PIN) / _PACKAGE, folder / f"{_PACKAGE}{copy}")
        for path in package.rglob("*.py"):
            path.write_bytes(re.sub(rb"\b%s\b" % _PACKAGE.encode(), package.name.encode(), path.read_bytes()))


def _longer_file(folder: Path, times: int) -> None:
    """Each copy's classes and functions have names of their own."""
    text = (unpacked(_PIN) / _PACKAGE / _FILE).read_text(encoding="utf-8")
    names = "|".join(re.findall(r"^(?:class|def|async def) (\w+)", text, re.MULTILINE))
    copies = (re.sub(rf"\b({names})\b", rf"\g<1>{copy}", text) for copy in range(times * _FILE_COPIES))
    (folder / "long.py").write_text("".join(copies), encoding="utf-8")


def main() -> None:
    print("| Input | Lines | Seconds | Ten times as much | Ratio |\n| --- | --: | --: | --: | --: |")
    for label, make in (("More files", _more_files), ("One longer file", _longer_file)):
        lines, seconds = [], []
        for times in (1, 10):
            with tempfile.TemporaryDirectory() as scratch:
                make(folder := Path(scratch), times)
                (folder / "pyproject.toml").touch()
                lines.append(sum(path.read_bytes().count(b"\n") for path in folder.rglob("*.py")))
                seconds.append(
                    measure({"": Task(("hostlint", "check", "--no-cache"))}, folder, 3)[""].seconds
                )
        once, tenfold = seconds
        print(f"| {label} | {lines[0]:,} | {once:.2f} | {tenfold:.2f} | {tenfold / once:.1f} |")


if __name__ == "__main__":
    main()
