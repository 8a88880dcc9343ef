"""Adds declarations to a settings file, and keeps its comments and layout."""

import json
import os
from collections.abc import Mapping, MutableMapping
from typing import Any

import tomlkit
import tomlkit.items
from tomlkit.exceptions import TOMLKitError

from hostlint.config.settings import Settings, parse_toml
from hostlint.errors import HostlintError
from hostlint.files import write_atomically

_BOM = "\ufeff"
Table = Mapping[str, Any]


def settings_file(settings: Settings) -> str:
    pyproject = os.path.join(settings.root, "pyproject.toml")
    default = pyproject if os.path.isfile(pyproject) else os.path.join(settings.root, "hostlint.toml")
    return settings.file or default


def _add(table: MutableMapping[str, Any], key: str, value: Any) -> None:
    """Adds a key above the comments that end a table, since those are about the next one."""
    trailing: list[Any] = []
    if isinstance(table, tomlkit.items.Table):
        while table.value.body and table.value.body[-1][0] is None:
            trailing.insert(0, table.value.body.pop())
    table[key] = value
    if isinstance(table, tomlkit.items.Table):
        table.value.body.extend(trailing)


def _merge(table: MutableMapping[str, Any], additions: Table) -> None:
    for key, value in additions.items():
        if isinstance(table.get(key), MutableMapping):
            _merge(table[key], value)
        elif key in table:
            raise ValueError(f"`{key}` is not a table")
        else:
            _add(table, key, value)


def _meaning(data: bytes, additions: Table) -> str:
    """Returns what a file says once the additions are merged in, in a form that can be compared."""
    document = parse_toml("", data)
    _merge(document, additions)
    return json.dumps(document, sort_keys=True, default=str)


def _edited(data: bytes, merged: Table, appended: Table) -> bytes:
    """Returns the content with some declarations put into its tables, and others after its end."""
    text = data.decode()
    newline = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
    document = tomlkit.parse(text.removeprefix(_BOM).replace(newline, "\n"))
    _merge(document, merged)
    new = tomlkit.dumps(document)
    if new and appended:
        new = new.removesuffix("\n") + "\n\n"
    return (_BOM * text.startswith(_BOM) + new + tomlkit.dumps(appended)).replace("\n", newline).encode()


def _write(path: str, data: bytes) -> None:
    try:
        write_atomically(path, data)
    except OSError as error:
        raise HostlintError(f"{path}: cannot write the file: {error.strerror}") from None


def add_declarations(path: str, keys: Table, hosts: Mapping[str, Table]) -> str:
    """Adds keys and host tables that the file does not have, and returns them as text."""
    try:
        with open(path, "rb") as file:
            data = file.read()
    except FileNotFoundError:
        data = b""
    is_nested = "tool" in parse_toml(path, data) or os.path.basename(path) == "pyproject.toml"

    def placed(table: Table) -> Table:
        return {"tool": {"hostlint": table}} if is_nested and table else table

    tables = {"hosts": hosts} if hosts else {}
    everything = placed({**keys, **tables})
    added = tomlkit.dumps(everything)
    # New tables read best at the end, where TOML allows it; an inline table must grow in place.
    for merged, appended in ({}, everything), (placed(keys), placed(tables)), (everything, {}):
        try:
            new = _edited(data, merged, appended)
            is_faithful = _meaning(new, {}) == _meaning(data, everything)
        except (TOMLKitError, ValueError, HostlintError):
            continue
        if is_faithful:
            _write(path, new)
            return added
    raise HostlintError(
        f"{path}: cannot add to these settings without rewriting them; add by hand:\n\n{added}"
    )
