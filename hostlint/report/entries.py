"""Findings without their positions: the entries of a baseline file, and fingerprints."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from hostlint.errors import HostlintError
from hostlint.files import write_atomically
from hostlint.findings import Finding
from hostlint.report.escapes import relative

VERSION = 1
_TEXT_FIELDS = ("file", "code", "scope", "source", "statement")


class Entry(NamedTuple):
    """`file` is absolute here, and relative to the baseline's folder on disk."""

    file: str
    code: str
    scope: str
    source: str
    statement: str
    strict: bool

    @classmethod
    def of(cls, finding: Finding) -> "Entry":
        return cls(finding.filename, finding.code, *finding.identity, finding.strict)


def fingerprints(findings: Iterable[Finding], base: str) -> Iterator[str]:
    """One for each finding, all different, and unchanged by edits to other code or by reformatting."""
    from hashlib import sha256

    seen: Counter[object] = Counter()
    for entry in map(Entry.of, findings):
        key = relative(entry.file, base), entry.code, entry.scope, entry.source
        seen[key] += 1
        yield sha256(json.dumps([*key, seen[key]]).encode()).hexdigest()[:32]


def _is_entry(row: Any) -> bool:
    return (
        isinstance(row, dict)
        and all(isinstance(row.get(field), str) for field in _TEXT_FIELDS)
        and type(row.get("count")) is int
        and row["count"] > 0
        and isinstance(row.get("strict", False), bool)
    )


def read_entries(path: str) -> Counter[Entry]:
    def damaged(reason: object) -> HostlintError:
        advice = "Repair or restore it. To start a new one, move it away and pass `--update-baseline`."
        return HostlintError(f"{path}: the baseline is damaged: {reason}\n{advice}")

    if not os.path.exists(path):
        raise HostlintError(f"{path}: no such baseline; `hostlint check --update-baseline` creates it")
    if not os.path.isfile(path):
        raise HostlintError(f"{path}: the baseline is not a regular file")
    try:
        with open(path, "rb") as file:
            document = json.load(file)
    except OSError as error:
        raise HostlintError(f"{path}: cannot read the baseline: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise damaged(f"not valid JSON: {error}") from None
    if not isinstance(document, dict) or type(document.get("version")) is not int:
        raise damaged("it has no `version`")
    if document["version"] != VERSION:
        problem = f"the baseline has format {document['version']}, and this hostlint reads format {VERSION}"
        raise HostlintError(f"{path}: {problem}; upgrade hostlint")
    if not isinstance(document.get("findings"), list):
        raise damaged("it has no list of `findings`")
    entries: Counter[Entry] = Counter()
    for number, row in enumerate(document["findings"], 1):
        if not _is_entry(row):
            raise damaged(f"entry {number} needs the strings {', '.join(_TEXT_FIELDS)} and a count above 0")
        name = os.path.normpath(os.path.join(os.path.dirname(path), row["file"]))
        entry = Entry(
            name, row["code"], row["scope"], row["source"], row["statement"], row.get("strict", False)
        )
        entries[entry] += row["count"]
    return entries


def write_entries(path: str, entries: Counter[Entry]) -> None:
    """One entry a line, sorted, so that version control shows and merges changes well."""
    folder = os.path.dirname(path)
    rows = sorted(
        (entry._replace(file=relative(entry.file, folder)), count) for entry, count in entries.items()
    )
    lines = (
        json.dumps(dict(zip(_TEXT_FIELDS, entry, strict=False), count=count) | _strictness(entry))
        for entry, count in rows
    )
    listed = ",".join(f"\n    {line}" for line in lines) + "\n  " * bool(rows)
    try:
        os.makedirs(folder, exist_ok=True)
        write_atomically(path, f'{{\n  "version": {VERSION},\n  "findings": [{listed}]\n}}\n'.encode())
    except OSError as error:
        raise HostlintError(f"{path}: cannot write the baseline: {error.strerror}") from None


def _strictness(entry: Entry) -> dict[str, bool]:
    return {"strict": True} if entry.strict else {}
