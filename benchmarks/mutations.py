"""Breaks the host calls of real plugins, and counts how many of the breaks each checker reports.

    python -m benchmarks.mutations [--set NAME] [--tools hostlint,locked,ty,mypy] [--misses]

hostlint runs with no settings. `locked` is hostlint with the pack declared, a lock and no host installed.
Dropped and added `await`s are drawn and counted apart from the other mutations. The exit code is 1 if
hostlint has an HL2 finding in an unchanged plugin, or if `locked` misses another mutation than an
added `await` that `hostlint` catches.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple, TypeVar

from benchmarks.fetch import CACHE, unpacked
from benchmarks.mutation_sites import AWAIT_KINDS, Mutation

HERE = Path(__file__).parent
PINS = tomllib.loads((HERE / "plugins.toml").read_text(encoding="utf-8"))
TOOLS = ("hostlint", "locked", "ty", "mypy")
HOSTLINT = (sys.executable, "-m", "hostlint")
T = TypeVar("T")
_DIAGNOSTIC = re.compile(r"^(\S+\.py):(\d+):(?:\d+:)? ((?:error|warning).*)", re.MULTILINE)


class Diagnostic(NamedTuple):
    file: str
    line: int
    text: str


class Plugin(NamedTuple):
    pin: str
    pack: str
    folder: Path


def output(*command: str | Path, cwd: Path | None = None, codes: Sequence[int] = (0,)) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode not in codes:
        raise SystemExit(f"{' '.join(map(str, command))} failed in {cwd or '.'}:\n{done.stdout}{done.stderr}")
    return done.stdout


def environment(folder: Path, pins: Sequence[str]) -> Path:
    """The interpreter of an environment that holds `pins`."""
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not folder.exists():
        output(sys.executable, "-m", "venv", folder)
    output(python, "-m", "pip", "install", "--only-binary=:all:", *pins)
    return python


class Bench:
    def __init__(self, work: Path, tools: Sequence[str], hosts: str) -> None:
        self.work, self.tools = work, tools
        self.python = environment(work / hosts, PINS["environments"][hosts])
        self.peers = environment(work / "peers", PINS["peers"]) if {"ty", "mypy"} & {*tools} else self.python

    def fetch(self, pin: str, pack: str) -> Plugin:
        """A fresh copy of a plugin, with a lock if that is wanted."""
        folder = self.work / "plugins" / pin.replace("==", "-")
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(unpacked(pin), folder)
        if "locked" in self.tools:
            (folder / "locked.toml").write_text(f'packs = ["{pack}"]\npython = "not-installed"\n')
            output(*HOSTLINT, "lock", "--config=locked.toml", "--python", self.python, cwd=folder)
        return Plugin(pin, pack, folder)

    def mutations(self, plugins: Sequence[Plugin]) -> Iterator[tuple[Plugin, list[Mutation]]]:
        for pack, table in PINS["hosts"].items():
            if theirs := [plugin for plugin in plugins if plugin.pack == pack]:
                picker = self.python, HERE / "mutation_sites.py", json.dumps(table)
                found = json.loads(output(*picker, *(plugin.folder for plugin in theirs)))
                for plugin, rows in zip(theirs, found, strict=True):
                    yield plugin, [Mutation(*row) for row in rows]

    def diagnostics(self, tool: str, plugin: Plugin) -> list[Diagnostic]:
        if tool in ("hostlint", "locked"):
            flags = [
                "--no-cache",
                "--output-format=json",
                "--select=HL2",
                f"--python={self.python}" if tool == "hostlint" else "--config=locked.toml",
            ]
            rows = json.loads(output(*HOSTLINT, "check", *flags, cwd=plugin.folder, codes=(0, 1)))
            texts = (f"{row['code']} {row['message']}. {row['help']}" for row in rows)
            places = ((Path(row["filename"]).as_posix(), row["location"]["row"]) for row in rows)
            return [Diagnostic(*place, text) for place, text in zip(places, texts, strict=True)]
        flags = ["check", f"--python={self.python}", "--output-format=concise", "--exclude=.hostlint"]
        if tool == "mypy":  # by default, mypy would skip untyped functions and untyped hosts
            flags = [f"--python-executable={self.python}", "--check-untyped-defs", "--follow-untyped-imports"]
            flags += ["--explicit-package-bases", f"--cache-dir={self.work / 'mypy' / plugin.folder.name}"]
        text = output(self.peers, "-m", tool, *flags, ".", cwd=plugin.folder, codes=(0, 1))
        return [Diagnostic(Path(a).as_posix(), int(b), c) for a, b, c in _DIAGNOSTIC.findall(text)]


def in_turn(queues: Iterable[Sequence[T]]) -> list[T]:
    return [item for turn in zip_longest(*queues) for item in turn if item]


def drawn(found: dict[Plugin, list[Mutation]], count: int, seed: int) -> dict[Plugin, list[Mutation]]:
    """Takes from the plugins, and from the kinds of mutation, in turn. No call is broken twice."""
    queues = []
    for plugin, mutations in found.items():
        shuffled = random.Random(f"{seed} {plugin.pin}").sample(mutations, len(mutations))
        kinds = dict.fromkeys(one.kind for one in shuffled)
        calls: dict[tuple[str, int], Mutation] = {}
        for one in in_turn([one for one in shuffled if one.kind == kind] for kind in kinds):
            calls.setdefault((one.file, one.first_line), one)
        queues.append([(plugin, one) for one in calls.values()])
    picks = in_turn(queues)[:count]
    return {plugin: [one for owner, one in picks if owner == plugin] for plugin in found}


def rounds(mutations: Sequence[Mutation]) -> list[list[Mutation]]:
    """Groups that can be applied together: one mutation to a function, so that none hides another."""
    scopes: dict[tuple[str, int], list[Mutation]] = {}
    for one in mutations:
        scopes.setdefault((one.file, one.scope), []).append(one)
    return [[one for one in group if one] for group in zip_longest(*scopes.values())]


@contextmanager
def applied(folder: Path, mutations: Sequence[Mutation]) -> Iterator[None]:
    originals = {one.file: (folder / one.file).read_bytes() for one in mutations}
    for one in sorted(mutations, key=lambda one: -one.start):
        data = (folder / one.file).read_bytes()
        (folder / one.file).write_bytes(data[: one.start] + one.text.encode() + data[one.end :])
    yield
    for file, data in originals.items():
        (folder / file).write_bytes(data)


def is_caught(tool: str, mutation: Mutation, before: list[Diagnostic], after: list[Diagnostic]) -> bool:
    """Any new diagnostic on the call's lines counts for a peer; only an HL2 finding does for hostlint."""
    return any(
        one.file == mutation.file
        and mutation.first_line <= one.line <= mutation.last_line
        and (tool in ("ty", "mypy") or one.text.startswith("HL2"))
        for one in Counter(after) - Counter(before)
    )


class Score:
    def __init__(self, bench: Bench, shows_misses: bool) -> None:
        self.bench, self.shows_misses = bench, shows_misses
        self.rows: dict[str, Counter[str]] = {}
        self.faults: list[str] = []

    def _check(self, plugin: Plugin) -> dict[str, list[Diagnostic]]:
        return {tool: self.bench.diagnostics(tool, plugin) for tool in self.bench.tools}

    def add(self, plugin: Plugin, mutations: Sequence[Mutation]) -> None:
        before = self._check(plugin)
        alarms = (one for one in before.get("hostlint", ()) if one.text.startswith("HL2"))
        self.faults += [f"unchanged: {plugin.pin} {one.file}:{one.line}: {one.text}" for one in alarms]
        for group in rounds(mutations):
            with applied(plugin.folder, group):
                after = self._check(plugin)
            for one in group:
                catchers = [tool for tool in after if is_caught(tool, one, before[tool], after[tool])]
                # A lock keeps too little of an unannotated body to show that its result cannot be awaited.
                is_lost = "locked" in after and "hostlint" in catchers and "locked" not in catchers
                if is_lost and one.kind != "add an await":
                    self.faults.append(
                        f"not when locked: {plugin.pin} {one.file}:{one.first_line}: {one.kind}"
                    )
                for row in (one.kind,) if one.kind in AWAIT_KINDS else (plugin.pin, one.kind, "all"):
                    self.rows.setdefault(row, Counter()).update(["mutations", *catchers])
                if self.shows_misses and "hostlint" not in catchers:
                    print(f"missed: {plugin.pin} {one.file}:{one.first_line}: {one.kind}: {one.callee}")

    def table(self) -> Iterator[str]:
        columns = ["mutations", *self.bench.tools]
        yield f"| | {' | '.join(columns)} |"
        yield "|---" * (len(columns) + 1) + "|"
        for row in sorted(
            self.rows, key=lambda row: (row in AWAIT_KINDS, row == "all", "==" not in row, row)
        ):
            yield f"| {row} | {' | '.join(str(self.rows[row][column]) for column in columns)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--set", choices=PINS["sets"], default="tuned-1")
    parser.add_argument("--tools", type=lambda text: text.split(","), default=TOOLS)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="list what hostlint misses")
    parser.add_argument("--work", type=Path, default=CACHE.with_name("hostlint-mutations"))
    options = parser.parse_args()
    if unknown := {*options.tools} - {*TOOLS}:
        parser.error(f"unknown tool {unknown.pop()}; the tools are {', '.join(TOOLS)}")
    bench = Bench(
        options.work.resolve(), options.tools, "async" if options.set.endswith("async") else "hosts"
    )
    plugins = [bench.fetch(pin, pack) for pack, pins in PINS["sets"][options.set].items() for pin in pins]
    score = Score(bench, options.misses)
    found = dict(bench.mutations(plugins))
    for is_await, count in ((False, options.count), (True, options.count // 2)):
        wanted = {
            plugin: [one for one in found[plugin] if (one.kind in AWAIT_KINDS) == is_await]
            for plugin in found
        }
        for plugin, mutations in drawn(wanted, count, options.seed).items():
            score.add(plugin, mutations)
    print(*score.table(), *dict.fromkeys(score.faults), sep="\n")
    raise SystemExit(bool(score.faults))


if __name__ == "__main__":
    main()
