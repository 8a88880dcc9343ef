"""The catalogue's keys for JSON and state files."""

from collections.abc import Sequence
from typing import Any

from hostlint.config.checks import FLAG, STRINGS, TEXT, one_of
from hostlint.config.names import CALL_KEYS, Calls, Names

STATE_LISTS = (
    *("validators", "non-validators", "unchecked-constructors", "record-makers"),
    *("json-writers", "file-openers", "path-functions", "package-data", "state-words"),
)
JSON_SOURCE_KEYS = CALL_KEYS | {
    "reads": one_of("text", "path", "network"),
    "attributes": STRINGS,
    "format": TEXT,
    "raises": STRINGS,
    "empty": one_of("raises", "null", "object"),
    "decodes": FLAG,
    "returns": one_of("any", "dict", "list", "checked"),
    "checked-by": STRINGS,
    "silenced-by": STRINGS,
}


class JsonSource(Calls):
    """A function that returns a parsed document. docs/state.md explains the keys."""

    def __init__(self, key: str, table: dict[str, Any]) -> None:
        super().__init__(key, table)
        self.reads: str = table.get("reads", "text")
        self.attributes = Names(table.get("attributes", ()))
        self.format: str = table.get("format", "JSON")
        self.empty: str = table.get("empty", "raises")
        self.raises: Sequence[str] = table.get("raises", ("json.JSONDecodeError",))
        self.decodes: bool = table.get("decodes", True)
        self.returns: str = table.get("returns", "any")
        self.checked_by: Sequence[str] = table.get("checked-by", ())
        self.silenced_by: Sequence[str] = table.get("silenced-by", ())
