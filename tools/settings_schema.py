"""Writes hostlint.schema.json: `python -m tools.settings_schema`.

The forms come from the checks that validate the settings, and the descriptions from the manual's tables.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hostlint.config.checks import schema_of
from hostlint.config.schema import validate_settings

ROOT = Path(__file__).parents[1]
FILE = ROOT / "hostlint.schema.json"
_PAGES = ("configuration.md", "hosts.md", "timers.md", "state.md")
_TABLE_OF_KEYS = re.compile(r"^\| (?:Key|List)\b.*\n(?:\|.*\n)+", re.MULTILINE)
_DETAILS = ("Value", "Default")
_LINK = re.compile(r"\[([^\]]+)\]\([^)]+\)")


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row)[1:-1]]


def _documented_tables() -> Iterator[dict[str, str]]:
    """Yields, for each table of keys in the manual, the description of each key."""
    for page in _PAGES:
        for table in _TABLE_OF_KEYS.findall((ROOT / "docs" / page).read_text(encoding="utf-8")):
            header, _, *rows = map(_cells, _LINK.sub(r"\1", table).splitlines())
            descriptions: dict[str, str] = {}
            for row in rows:
                keys = re.findall(r"`([\w-]+)`", row[0])
                cells = {title: cell.rstrip(".") for title, cell in zip(header[1:], row[1:], strict=False)}
                details = [f"{title}: {cell}." for title in _DETAILS if (cell := cells.pop(title, ""))]
                text = " ".join([*(f"{cell}." for cell in cells.values() if cell), *details])
                descriptions |= dict.fromkeys(keys, f"{row[0]}: {text}" if keys[1:] else text)
            yield descriptions


def _described(schema: Any, tables: list[dict[str, str]]) -> Any:
    """Returns a schema with descriptions, each from the table that shares most keys with its own."""
    if not isinstance(schema, dict):
        return schema
    described = dict(schema)
    if "additionalProperties" in schema:
        described["additionalProperties"] = _described(schema["additionalProperties"], tables)
    if properties := schema.get("properties"):
        nearest_first = sorted(tables, key=lambda table: -len(table.keys() & properties.keys()))
        described["properties"] = {}
        for key in sorted(properties):
            note = next(({"description": table[key]} for table in nearest_first if key in table), {})
            described["properties"][key] = note | _described(properties[key], tables)
    return described


def schema_text() -> str:
    head = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "hostlint.toml, or [tool.hostlint] in pyproject.toml",
    }
    return (
        json.dumps(head | _described(schema_of(validate_settings), list(_documented_tables())), indent=2)
        + "\n"
    )


if __name__ == "__main__":
    FILE.write_text(schema_text(), encoding="utf-8")
