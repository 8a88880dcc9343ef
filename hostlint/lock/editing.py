"""Adds declarations to a settings file. Every byte that is in the file already stays as it is."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from hostlint.config.settings import Settings, parse_toml
from hostlint.errors import HostlintError
from hostlint.files import write_atomically

_TABLE = re.compile(r"^[ \t]*\[.*", re.MULTILINE)
_BOM = "\ufeff"
Table = Mapping[str, Any]


def _lines(table: Table) -> str:
    """Strings and lists of strings are spelt the same in JSON and TOML."""
    return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in table.items())


def _host_tables(prefix: str, hosts: Mapping[str, Table]) -> str:
    keys = {name: name if name.isascii() else f'"{name}"' for name in hosts}
    return "".join(f"\n[{prefix}hosts.{keys[name]}]\n{_lines(table)}" for name, table in hosts.items())


def declarations(prefix: str, keys: Table, hosts: Mapping[str, Table]) -> str:
    """The text for a file that has no hostlint settings yet."""
    header = f"[{prefix[:-1]}]\n" if prefix and keys else ""
    return (header + _lines(keys) + _host_tables(prefix, hosts)).lstrip("\n")


def _drafts(text: str, prefix: str, keys: Table, hosts: Mapping[str, Table]) -> Iterator[str]:
    """Ways to add the declarations. Which one is right depends on how the user has laid out the file."""
    end = "\r\n" if "\r\n" in text else "\n"
    text += end * bool(text and not text.endswith("\n"))
    new_keys, new_hosts = (part.replace("\n", end) for part in (_lines(keys), _host_tables(prefix, hosts)))
    if not prefix and text:
        comments = re.match(r"(?:#.*\n)*", text)
        start = comments.end() if comments else 0
        yield text[:start] + new_keys + text[start:] + new_hosts
    for header in _TABLE.finditer(text):
        if "hostlint" in header[0]:
            yield text[: header.end() + 1] + new_keys + text[header.end() + 1 :] + new_hosts
    yield text + end * bool(text) + declarations(prefix, keys, hosts).replace("\n", end)


def settings_file(settings: Settings) -> str:
    pyproject = os.path.join(settings.root, "pyproject.toml")
    default = pyproject if os.path.isfile(pyproject) else os.path.join(settings.root, "hostlint.toml")
    return settings.file or default


def add_declarations(path: str, keys: Table, hosts: Mapping[str, Table]) -> str:
    """Adds keys and host tables that the file does not have, and returns them as text."""
    try:
        with open(path, "rb") as file:
            data = file.read()
    except FileNotFoundError:
        data = b""
    wanted = table = parse_toml(path, data)
    is_nested = os.path.basename(path) == "pyproject.toml" or "tool" in wanted
    prefix = "tool.hostlint." if is_nested else ""
    for key in prefix.split(".")[:-1]:
        table = table.setdefault(key, {}) if isinstance(table.get(key, {}), dict) else {}
    table.update(keys)
    if hosts:
        table.setdefault("hosts", {}).update(hosts)
    text, added = data.decode(), declarations(prefix, keys, hosts)
    for draft in _drafts(text.removeprefix(_BOM), prefix, keys, hosts):
        new = (_BOM * text.startswith(_BOM) + draft).encode()
        if _says(new, wanted):
            try:
                write_atomically(path, new)
            except OSError as error:
                raise HostlintError(f"{path}: cannot write the file: {error.strerror}") from None
            return added
    raise HostlintError(
        f"{path}: cannot add to these settings without rewriting them; add by hand:\n\n{added}"
    )


def _says(data: bytes, wanted: Table) -> bool:
    try:
        found = parse_toml("", data)
    except HostlintError:
        return False
    return json.dumps(found, sort_keys=True, default=str) == json.dumps(wanted, sort_keys=True, default=str)
