"""Checks on a real project that speed hides nothing. It works on a copy.

    python -m tools.agree FOLDER [--eager] [--edits 200] [--seed 1]

`--eager` compares the lazy path with the eager one. `--edits` compares cached and uncached findings
after each of so many random edits.
"""

import argparse
import random
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from hostlint.config.settings import Options
from hostlint.engine.run import run
from hostlint.findings import Finding
from tools.fuzz import mutate


def findings(folder: Path, options: Options) -> list[Finding]:
    report = run([str(folder)], options)
    if report.failures:
        raise SystemExit("\n".join(report.failures))
    return report.findings


def differences(label: str, ours: Iterable[Finding], theirs: Iterable[Finding]) -> int:
    first, second = set(ours), set(theirs)
    for one in sorted(first ^ second, key=Finding.order):
        side = "only" if one in first else "lacks"
        print(f"{label} {side}: {one.filename}:{one.location.row}: {one.code} {one.message}", flush=True)
    return len(first ^ second)


def compare_eager(folder: Path) -> int:
    faults = 0
    for strict in (False, True):
        lazy, eager = (findings(folder, Options(strict=strict, eager=eager)) for eager in (False, True))
        faults += differences(
            "lazy", *([one for one in found if one.code != "HL001"] for found in (lazy, eager))
        )
        print(f"strict={strict}: {len(lazy)} findings lazy, {len(eager)} eager")
    return faults


def compare_cached(folder: Path, edits: int, rng: random.Random) -> int:
    """Half of the edits go to files that findings point to, where a stale answer is likeliest."""
    originals = {path: path.read_text(encoding="utf-8") for path in sorted(folder.rglob("*.py"))}
    before = findings(folder, Options(strict=True, cache=True))
    named = {name for one in before for name in (one.filename, *(place.filename for place in one.related))}
    involved = [path for path in originals if str(path) in named] or list(originals)
    faults = changes = 0
    for number in range(edits):
        path = rng.choice(involved if rng.random() < 0.5 else list(originals))
        match rng.randrange(8):
            case 0:
                path.unlink(missing_ok=True)
            case 1:
                path.write_text(originals[rng.choice(involved)], encoding="utf-8")
            case 2:
                (path.parent / rng.choice(involved).name).write_text(originals[path], encoding="utf-8")
            case _:
                path.write_text(mutate(originals[path], rng), encoding="utf-8")
        cached, fresh = (findings(folder, Options(strict=True, cache=cache)) for cache in (True, False))
        faults += differences(f"after edit {number} of {path}, the cache", cached, fresh)
        changes, before = changes + (fresh != before), fresh
    print(f"{edits} edits, of which {changes} changed the findings")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--eager", action="store_true")
    parser.add_argument("--edits", type=int, default=0)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(options.folder, Path(scratch, "project")))
        (folder / "pyproject.toml").touch()
        faults = compare_eager(folder) if options.eager else 0
        faults += compare_cached(folder, options.edits, random.Random(options.seed)) if options.edits else 0
    print(f"{faults} differences")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
