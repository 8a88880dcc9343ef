"""Times `hostlint server` from an edit to pulled diagnostics, and follows its memory.

    python -m benchmarks.editor [--file PATH]... [--edits N]

Statements are typed above random `return`s of a file in a copy of homeassistant, one character an edit,
so many texts are half-typed and none comes twice.
"""

import asyncio
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import count, islice, product
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

import click
import libcst as cst
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from benchmarks.fetch import unpacked

_PIN = "homeassistant==2026.2.3"
_SETTINGS = {"off": "", "on": 'packs = ["homeassistant"]'}
# The three files that are nearest to 2,000 lines, and one that is full of tasks and JSON.
_FILES = (
    "helpers/event.py",
    "components/alexa/handlers.py",
    "components/conversation/default_agent.py",
    "components/backup/manager.py",
)
_STATEMENTS = (
    'self.hass.states.async_set("backup.state", {n})',
    'data{n} = json.loads(path.read_text())["backups"]',
    "self.hass.loop.call_later({n}, self._async_tick)",
    "total = sum(one.size for one in backups) + {n}",
)
_RETURN = re.compile(r"^ +(?=return\b)", re.MULTILINE)
_SAMPLES = 20


class Figures(NamedTuple):
    first: float
    edits: list[float]
    parses: list[float]
    megabytes: list[float]


def typing(text: str) -> Iterator[str]:
    """The file after each keystroke. A finished statement is dropped, so that the file keeps its size."""
    places, chooser = list(_RETURN.finditer(text)), random.Random(0)
    for number in count():
        place, statement = chooser.choice(places), chooser.choice(_STATEMENTS).format(n=number)
        above, below = text[: place.end()], text[place.start() :]
        for typed in range(1, len(statement) + 1):
            yield f"{above}{statement[:typed]}  # {number}\n{below}"


def _megabytes_of_server() -> float:
    """The resident memory of the server and its worker."""
    table = subprocess.check_output(["ps", "-Ao", "pid=,ppid=,rss=,args="], text=True)
    rows = [line.split(maxsplit=3) for line in table.splitlines()]
    (server,) = [row[0] for row in rows if row[1] == str(os.getpid()) and "hostlint" in row[3]]
    return sum(int(row[2]) for row in rows if server in row[:2]) / 1024


def _parse_seconds(text: str) -> float:
    start = time.perf_counter()
    cst.parse_module(text)
    return time.perf_counter() - start


async def measure(root: Path, file: Path, edits: int) -> Figures:
    text, uri, client = file.read_text(encoding="utf-8"), file.as_uri(), LanguageClient("benchmark", "1")
    problems: list[types.ShowMessageParams] = []
    client.feature(types.WINDOW_SHOW_MESSAGE)(lambda message: problems.append(message))
    pull = types.DocumentDiagnosticParams(types.TextDocumentIdentifier(uri))
    pulls = types.TextDocumentClientCapabilities(diagnostic=types.DiagnosticClientCapabilities())

    start = time.perf_counter()
    await client.start_io(sys.executable, "-m", "hostlint", "server")
    hello = types.InitializeParams(types.ClientCapabilities(text_document=pulls), root_uri=root.as_uri())
    await client.initialize_async(hello)
    client.initialized(types.InitializedParams())
    client.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "python", 0, text))
    )
    await client.text_document_diagnostic_async(pull)
    figures = Figures(time.perf_counter() - start, [], [], [])

    for version, edited in enumerate(islice(typing(text), edits), 1):
        name = types.VersionedTextDocumentIdentifier(version, uri)
        change = types.TextDocumentContentChangeWholeDocument(edited)
        start = time.perf_counter()
        client.text_document_did_change(types.DidChangeTextDocumentParams(name, [change]))
        report = await client.text_document_diagnostic_async(pull)
        figures.edits.append(time.perf_counter() - start)
        if version % (edits // _SAMPLES) == 0:
            figures.parses.append(_parse_seconds(text))
            figures.megabytes.append(_megabytes_of_server())
            _require_fresh(report, edited)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()  # type: ignore[no-untyped-call]
    if problems:
        raise click.ClickException(problems[0].message)
    return figures


def _require_fresh(report: object, text: str) -> None:
    """An answer that misses a syntax error, or sees one that is gone, was quick for the wrong reason."""
    try:
        is_broken = not cst.parse_module(text)
    except cst.ParserSyntaxError:
        is_broken = True
    assert isinstance(report, types.RelatedFullDocumentDiagnosticReport)
    if is_broken != any(one.code == "HL001" for one in report.items):
        raise click.ClickException("the server's answer does not fit the text")


def _row(label: str, figures: Figures) -> str:
    slow, parse = quantiles(figures.edits, n=20)[-1], median(figures.parses)
    times = (median(figures.edits), slow, max(figures.edits), parse)
    memory = ", ".join(f"{figures.megabytes[index]:.0f}" for index in (1, _SAMPLES // 2 - 1, _SAMPLES - 1))
    cells = [
        label,
        f"{figures.first:.1f} s",
        *(f"{one * 1000:.0f} ms" for one in times),
        f"{slow / parse:.2f}",
    ]
    return f"| {' | '.join(cells)} | {memory} |"


@click.command(help=__doc__)
@click.option("--file", "files", multiple=True, default=_FILES, help="A path within the package.")
@click.option("--edits", type=click.IntRange(min=_SAMPLES), default=2000, show_default=True)
def main(files: tuple[str, ...], edits: int) -> None:
    columns = ("File", "Pack", "First answer", "Median", "p95", "Worst", "Parse", "p95 / parse", "MB")
    click.echo(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    with tempfile.TemporaryDirectory() as scratch:
        root, package = Path(scratch), Path(scratch, "homeassistant")
        shutil.copytree(unpacked(_PIN) / package.name, package, ignore=shutil.ignore_patterns("*.json"))
        for file, (pack, settings) in product(files, _SETTINGS.items()):
            (root / "hostlint.toml").write_text(settings)
            click.echo(_row(f"`{file}` | {pack}", asyncio.run(measure(root, package / file, edits))))


if __name__ == "__main__":
    main()
