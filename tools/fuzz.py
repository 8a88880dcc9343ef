"""Fuzzes the outline against LibCST's view of a file, and the whole check on damaged code.

python -m tools.fuzz FOLDER... [--minutes 20] [--seed 1]
"""

import argparse
import random
import re
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import libcst as cst

from hostlint.config.settings import Options
from hostlint.engine.run import run
from hostlint.findings import Finding
from hostlint.source.outline import Cut, body_start, outline
from hostlint.source.parse import parse_module
from hostlint.source.positions import spans
from hostlint.source.text import Source, Unreadable, decode

_LARGEST_FILE = 40_000
_TOKENS = [
    *"()[]{}:;,=.@*\\#'\"\n\t\f é",
    *(
        '"""',
        "'''",
        "\\\n",
        "\n\n",
        "    ",
        " # c\n",
        "f'{",
        'f"{x!r:{"w"}}"',
        "r'\\''",
        "lambda: ",
        "await ",
    ),
    *(
        "def ",
        "class ",
        "async ",
        "else",
        "match ",
        "import ",
        "None",
        "self",
        "yield ",
        "not ",
        " if x else ",
    ),
]
_LINES = [
    *(
        '"""',
        "# comment (",
        "x = (",
        ")",
        "pass",
        "return",
        "continue",
        "break",
        "raise",
        "@decorator",
        "else:",
    ),
    *(
        "if x:",
        "try:",
        "finally:",
        "while True:",
        "with a as b:",
        "class K: pass",
        "def f(): pass",
        "x = 1; y = 2",
    ),
    *("import json, time", "data = json.loads(text)", "time.sleep(1)", "send = service.send; send()"),
]


def _edited(text: str, rng: random.Random) -> str:
    lines, words = text.split("\n"), re.findall(r"\w+", text) or ["x"]
    at, row = rng.randrange(len(text) + 1), rng.randrange(len(lines))
    indent = lines[row][: len(lines[row]) - len(lines[row].lstrip())]
    match rng.randrange(6):
        case 0:
            return text[:at] + rng.choice(_TOKENS) + text[at:]
        case 1:
            return text[:at] + text[at + rng.randint(1, 8) :]
        case 2:
            return text.replace(rng.choice(words), rng.choice(words), rng.randint(1, 3))
        case 3:
            del lines[row]
        case 4:
            lines.insert(row, indent + rng.choice(lines).lstrip())
        case _:
            lines.insert(row, indent + rng.choice(_LINES))
    return "\n".join(lines)


def mutate(text: str, rng: random.Random) -> str:
    """A few small edits of the kind that typing makes."""
    for _ in range(rng.randint(1, 3)):
        text = _edited(text, rng)
    return text


def _disagreement(
    source: Source, cuts: list[Cut], nodes: Sequence[cst.CSTNode], places: dict[int, tuple[int, int]]
) -> str:
    ours = [(source.location(one.start).row, one.end) for one in cuts]
    theirs = [(source.location(places[id(node)][0]).row, places[id(node)][1]) for node in nodes]
    if ours != theirs:
        return f"statements differ at {min(set(ours) ^ set(theirs))}"
    for one, node in zip(cuts, nodes, strict=True):
        kind = {cst.FunctionDef: "def", cst.ClassDef: "class"}.get(type(node))
        if (kind or one.name) and (kind, getattr(getattr(node, "name", None), "value", "")) != one[:2]:
            return f"row {source.location(one.start).row} is not {one.kind} {one.name}"
        if isinstance(node, cst.ClassDef) and (start := body_start(source.masked, one)):
            inner = _disagreement(source, outline(source.masked, start, one.end), node.body.body, places)
            if inner:
                return inner
    return ""


def outline_fault(text: str) -> str:
    """How the outline differs from LibCST's; empty if it does not, or if the code is invalid."""
    try:
        whole = parse_module(text)
    except Unreadable:
        return ""
    source = Source("", text)
    return _disagreement(source, outline(source.masked, 0, len(text)), whole.body, spans(whole, source, 0))


def check_fault(text: str, folder: Path) -> str:
    """How the check of a text crashes, or differs with and without laziness."""
    (folder / "pyproject.toml").touch()
    (folder / "module.py").write_text(text, encoding="utf-8")
    results: list[list[Finding]] = []
    for eager in (False, True):
        report = run([str(folder)], Options(strict=True, eager=eager, jobs=1))
        if report.failures:
            return report.failures[0]
        results.append([finding for finding in report.findings if not finding.code.startswith("HL0")])
    different = set(results[0]) ^ set(results[1])
    return f"lazy and eager differ: {min(different)[:7]}" if different else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    files = sorted(file for folder in options.folders for file in folder.rglob("*.py"))
    files = [file for file in files if 0 < file.stat().st_size < _LARGEST_FILE]
    rng, kept = random.Random(options.seed), Path(tempfile.mkdtemp(prefix="hostlint-fuzz-"))
    deadline, tried, faults = time.monotonic() + options.minutes * 60, 0, 0
    while time.monotonic() < deadline:
        try:
            text = mutate(decode(rng.choice(files).read_bytes()), rng)
        except Unreadable:
            continue
        tried += 1
        with tempfile.TemporaryDirectory() as folder:
            try:
                fault = outline_fault(text) or check_fault(text, Path(folder))
            except Exception as error:  # noqa: BLE001 - a crash is what is being looked for
                fault = repr(error)
        if fault:
            faults += 1
            (path := kept / f"{tried}.py").write_text(text, encoding="utf-8")
            print(f"{path}: {fault}", flush=True)
    print(f"{tried} inputs, {faults} faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
