"""Scores the hostlint of this environment on known bugs, labelled findings and real projects.

    python -m benchmarks.score                          every list, with each miss and false alarm
    python -m benchmarks.score releases --only HL3      part of one list
    python -m benchmarks.score labels --against main    what the working tree changes

cases      tests/fixtures/cases: bad/ is caught on a marked line, and good/ has no finding of that family
releases   releases.toml: wheels with a reported bug, and the releases that fixed them
upgrades   upgrades.toml, harmless-upgrades.toml: wheels with two versions of a host, for `hostlint compat`
labels     labels.tsv: findings labelled `fix` should be shown, and `meh` and `false` should not
corpus     corpus.txt: large projects, whose findings are counted and compared

The exit code is 2 if a run of hostlint failed, 1 if anything fell short, and else 0.
"""

import argparse
import csv
import re
import sys
import tomllib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.score import report
from benchmarks.score.cases import all_cases, judge_case
from benchmarks.score.linter import Linter, RunFailed
from benchmarks.score.outcomes import Outcome
from benchmarks.score.projects import Entry, judge_project, judge_release, judge_upgrade

_LISTS = Path(__file__).parents[1]
_KINDS = ("cases", "releases", "upgrades", "labels", "corpus")
Judges = Iterator[tuple[str, Callable[[], Outcome]]]


class Scorer:
    """Each method named for a list yields its selected entries: a name, and a function that judges it."""

    def __init__(self, linter: Linter, options: argparse.Namespace) -> None:
        self._linter = linter
        self._options = options
        self._selects = options.only.search
        self._check = ["check", "--no-cache", "--jobs=1"]
        if options.strict:
            self._check.append("--strict")

    def score(self, kind: str) -> dict[str, Outcome]:
        judges = dict(getattr(self, kind)())
        with ThreadPoolExecutor(self._options.jobs) as pool:
            return dict(zip(judges, pool.map(_outcome, judges.values()), strict=True))

    def cases(self) -> Judges:
        check = partial(self._linter.run, arguments=[*self._check, "."])
        for case in all_cases():
            if self._selects(case.name):
                yield case.name, partial(judge_case, case, check, strict=self._options.strict)

    def releases(self) -> Judges:
        for release in _entries("releases.toml", "release"):
            if self._selects(f"{release['wheel']} {release['code']}"):
                judge = partial(judge_release, release, self._linter, self._check, bare=self._options.bare)
                yield f"{release['wheel']} (bug on line {release['lines'][0]})", judge

    def upgrades(self) -> Judges:
        for upgrade in (
            *_entries("upgrades.toml", "upgrade"),
            *_entries("harmless-upgrades.toml", "upgrade"),
        ):
            if self._selects(f"{upgrade['wheel']} {upgrade['kind']}"):
                name = f"{upgrade['wheel']} ({upgrade['old']} to {upgrade['new']}, {upgrade['kind']})"
                yield name, partial(judge_upgrade, upgrade, self._linter)

    def labels(self) -> Judges:
        labels_by_pin: dict[str, list[Entry]] = {}
        with (_LISTS / "labels.tsv").open(encoding="utf-8", newline="") as file:
            for label in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                if self._selects(f"{label['wheel']} {label['code']}"):
                    labels_by_pin.setdefault(label["wheel"], []).append(label)
        for pin, labels in sorted(labels_by_pin.items()):
            yield pin, partial(judge_project, pin, labels, self._linter, self._check)

    def corpus(self) -> Judges:
        for pin in self._options.wheel or (_LISTS / "corpus.txt").read_text(encoding="utf-8").split():
            if self._selects(pin):
                yield pin, partial(judge_project, pin, [], self._linter, self._check)


def _entries(file: str, table: str) -> list[Entry]:
    return list(tomllib.loads((_LISTS / file).read_text(encoding="utf-8"))[table])


def _outcome(judge: Callable[[], Outcome]) -> Outcome:
    try:
        return judge()
    except RunFailed as error:
        return Outcome(error=str(error))


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.score", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("kinds", nargs="*", metavar="LIST", help=f"any of {', '.join(_KINDS)}; default: all")
    add(
        "--only",
        type=partial(re.compile, flags=re.IGNORECASE),
        default="",
        metavar="REGEX",
        help="names and codes",
    )
    add("--strict", action="store_true", help="check with --strict")
    add("--bare", action="store_true", help="releases: say where the host is, and declare nothing")
    add("--wheel", action="append", metavar="NAME==VERSION", help="corpus: this wheel instead; repeatable")
    add("--against", metavar="OLD", help="list what differs from a git revision or a hostlint executable")
    add("--hostlint", metavar="NEW", help="score this revision or executable, not the working tree")
    add("--findings", action="store_true", help="also list every finding in real projects")
    add("-j", "--jobs", type=int, default=1, help="projects to check at a time")
    options = parser.parse_args()
    for kind in options.kinds:
        if kind not in _KINDS:
            parser.error(f"unknown list {kind}; the lists are {', '.join(_KINDS)}")
    return options


def main() -> int:
    options = _options()
    new = Linter.named(options.hostlint) if options.hostlint else Linter(Path(sys.executable))
    old = Linter.named(options.against) if options.against else None
    totals = []
    exit_code = 0
    for kind in options.kinds or _KINDS:
        outcomes = Scorer(new, options).score(kind)
        if not outcomes:
            continue
        errors, shortfalls = list(report.errors(outcomes)), list(report.shortfalls(outcomes))
        if old:
            before = Scorer(old, options).score(kind)
            lines = [*(f"old {error}" for error in report.errors(before)), *report.changes(before, outcomes)]
            totals.append(f"{kind:9}old: {report.summary(before)}")
        else:
            lines = list(shortfalls)
        if options.findings:
            lines += [f"{name} {found}" for name, outcome in outcomes.items() for found in outcome.findings]
        print(f"== {kind}", *errors, *lines, "", sep="\n", flush=True)
        totals.append(f"{kind:9}{'new: ' if old else ''}{report.summary(outcomes)}")
        exit_code = max(exit_code, 2 if errors else 1 if shortfalls else 0)
    print(*totals or ["--only selects nothing"], sep="\n")
    return exit_code if totals else 2


if __name__ == "__main__":
    raise SystemExit(main())
