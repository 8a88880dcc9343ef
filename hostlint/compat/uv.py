"""Translates uv's index settings into pip's variables."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from packaging.utils import canonicalize_name

from hostlint.config.settings import parse_toml
from hostlint.source.discover import folders_up

_DEFAULTS = ("UV_DEFAULT_INDEX", "UV_INDEX_URL")


def _from_variables() -> dict[str, Any]:
    indexes = []
    for variable in ("UV_INDEX", "UV_EXTRA_INDEX_URL", *_DEFAULTS):
        for entry in os.environ.get(variable, "").split():
            name, url = entry.split("=", 1) if re.match(r"[\w.-]+=", entry) else ("", entry)
            indexes.append({"name": name, "url": url, "default": variable in _DEFAULTS})
    return {"index": indexes, "find-links": [*filter(None, os.environ.get("UV_FIND_LINKS", "").split(","))]}


def _layers(root: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields each table of uv's settings with its folder, the one that wins first."""
    yield os.getcwd(), _from_variables()
    home = os.environ.get("APPDATA") or os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    files = [os.path.join(up, name) for up in folders_up(root) for name in ("uv.toml", "pyproject.toml")]
    files += [os.path.join(home, "uv", "uv.toml"), "/etc/uv/uv.toml"]
    for file in filter(os.path.isfile, [os.environ.get("UV_CONFIG_FILE", ""), *files]):
        table = parse_toml(file)
        table = table.get("tool", {}).get("uv", {}) if file.endswith("pyproject.toml") else table
        yield os.path.dirname(file), table.get("pip", {}) | table


def _address(index: dict[str, Any], folder: str) -> str:
    """Returns an index's URL, with the login that uv's variables give for it."""
    scheme, separator, rest = str(index.get("url", "")).partition("://")
    if not separator:
        return Path(folder, scheme).absolute().as_uri()
    prefix = "UV_INDEX_" + re.sub(r"\W", "_", index.get("name", "")).upper()
    login = [quote(os.environ.get(f"{prefix}_{part}", ""), safe="") for part in ("USERNAME", "PASSWORD")]
    return f"{scheme}://{':'.join(login)}@{rest}" if any(login) else index["url"]


def uv_variables(name: str, root: str) -> dict[str, str]:
    """Returns the variables with which pip looks for a distribution where uv would."""
    defaults: list[str] = []
    extras: list[str] = []
    links, pinned = [], set()
    for folder, table in _layers(root):
        for package, source in table.get("sources", {}).items():
            if canonicalize_name(package) == canonicalize_name(name):
                pinned |= {entry.get("index") for entry in (source if isinstance(source, list) else [source])}
        indexes = [*table.get("index", ()), *({"url": url} for url in table.get("extra-index-url", ()))]
        indexes += [{"url": table["index-url"], "default": True}] if "index-url" in table else []
        links += [_address({"url": link}, folder) for link in table.get("find-links", ())]
        for index in indexes:
            if index.get("name", "") in pinned:
                return {"PIP_INDEX_URL": _address(index, folder)}
            if not index.get("explicit"):
                (defaults if index.get("default") else extras).append(_address(index, folder))
    found = {"PIP_INDEX_URL": defaults[:1], "PIP_EXTRA_INDEX_URL": extras, "PIP_FIND_LINKS": links}
    return {variable: " ".join(urls) for variable, urls in found.items() if urls}
