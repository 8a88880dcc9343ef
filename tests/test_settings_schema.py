"""hostlint.schema.json is current, and accepts what the command accepts."""

import json

import pytest
import tomlkit
from jsonschema import Draft7Validator

from hostlint.cli.main import main
from hostlint.config.schema import validate_settings
from hostlint.errors import HostlintError
from tools.settings_schema import FILE, schema_text

SCHEMA = json.loads(FILE.read_text(encoding="utf-8"))
VALIDATOR = Draft7Validator(SCHEMA)
LEAVES = [True, 1, 1.5, "", "a.b", "a b", "(x: int)", "timer", "text", [], ["a.b"], ["a b"], [""], [1], {}]
VALUES = [*LEAVES, *({"k": leaf} for leaf in LEAVES), *({"k": {"k": leaf}} for leaf in LEAVES), {"1": "()"}]


def is_accepted(table):
    try:
        validate_settings(table, "")
    except HostlintError:
        return False
    return True


def sample_tables():
    """Yields settings in which each key, at each level, has each kind of value."""
    for key, schema in [*SCHEMA["properties"].items(), ("unknown", {})]:
        yield from ({key: value} for value in VALUES)
        entry = schema.get("additionalProperties", {})
        for inner in [*entry["properties"], "unknown"] if "properties" in entry else ():
            needed = {entry["anyOf"][0]["required"][0]: ["a.b"]}
            for value in VALUES:
                yield {key: {"name": {inner: value}}}
                yield {key: {"name": needed | {inner: value}}}


def test_the_committed_schema_is_current():
    assert FILE.read_text(encoding="utf-8") == schema_text(), "run `python -m tools.settings_schema`"
    Draft7Validator.check_schema(SCHEMA)


def test_the_schema_agrees_with_the_validator():
    assert [table for table in sample_tables() if VALIDATOR.is_valid(table) != is_accepted(table)] == []


def test_a_key_is_described_by_its_own_table():
    keys = SCHEMA["properties"]
    assert "scripts" in keys["extend-include"]["description"]
    assert "Signatures" in keys["hosts"]["additionalProperties"]["properties"]["methods"]["description"]


@pytest.mark.parametrize("table", [{"include": ["*.py"]}, {"include": "*.py"}, {"includes": []}])
def test_the_command_agrees_with_the_schema(tmp_path, table):
    (tmp_path / "hostlint.toml").write_text("#:schema ./hostlint.schema.json\n" + tomlkit.dumps(table))
    assert (main(["check", "--no-cache", str(tmp_path)]) == 0) == VALIDATOR.is_valid(table)
