"""What hostlint knows about libraries: the bundled TOML data, the packs in use, the project's own keys."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from glob import escape, glob
from typing import Any

from hostlint.config.hosts import Host
from hostlint.config.names import Names
from hostlint.config.schema import CATALOGUE_LISTS, validate_catalogue
from hostlint.config.settings import Settings, parse_toml, validated
from hostlint.config.state import JsonSource
from hostlint.config.timers import Timer
from hostlint.errors import HostlintError, suggestion


def data_files(folders: Iterable[str], kind: str) -> dict[str, str]:
    """The `catalogue` or `packs` files of the rule packages in `folders`, by name."""
    paths = (
        path for folder in folders for path in sorted(glob(os.path.join(escape(folder), kind, "*.toml")))
    )
    return {os.path.basename(path).removesuffix(".toml") if kind == "packs" else path: path for path in paths}


@cache
def read_data(path: str) -> dict[str, Any]:
    return validated(path, parse_toml(path), validate_catalogue)


class Catalogue:
    def __init__(self, settings: Settings, folders: Sequence[str]) -> None:
        layers = [(path, None, read_data(path)) for path in data_files(folders, "catalogue").values()]
        packs = data_files(folders, "packs") if "packs" in settings.table else {}
        used: list[tuple[str, str | None, dict[str, Any]]] = []
        for pack in settings.table.get("packs", ()):
            if pack not in packs:
                hint = suggestion(pack, packs) or f"; the packs are {', '.join(packs)}"
                raise HostlintError(f"{settings.file}: unknown pack `{pack}`{hint}")
            used.append((packs[pack], pack, read_data(packs[pack])))
        self._layers = [*layers, *used, (settings.file or "", None, settings.table)]
        self.hosts = list(
            {
                name: Host.from_table(name, table, file, pack)
                for file, pack, layer in self._layers
                for name, table in layer.get("hosts", {}).items()
            }.values()
        )
        self.timers = [Timer(key, table) for key, table in self._tables("timers").items()]
        self.json_sources = [JsonSource(key, table) for key, table in self._tables("json-sources").items()]
        self.exceptions: dict[str, list[str]] = self._tables("exceptions")
        self._lists = {
            key: Names(name for _, _, layer in self._layers for name in layer.get(key, ()))
            for key in CATALOGUE_LISTS
        }

    def _tables(self, key: str) -> dict[str, Any]:
        """Later layers come first, and replace earlier entries of the same name."""
        merged: dict[str, Any] = {}
        for _, _, layer in reversed(self._layers):
            for name, table in layer.get(key, {}).items():
                merged.setdefault(name, table)
        return merged

    def __getitem__(self, key: str) -> Names:
        """One of the lists, such as `guards` or `validators`."""
        return self._lists[key]
