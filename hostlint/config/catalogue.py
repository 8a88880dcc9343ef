"""What hostlint knows about libraries: the bundled TOML data, the packs in use, the project's own keys."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from glob import escape, glob
from typing import Any

from hostlint.config.checks import is_dotted
from hostlint.config.hosts import Host, package_table
from hostlint.config.names import Names
from hostlint.config.schema import CATALOGUE, validate_catalogue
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


def pack_for(name: str, packs: dict[str, str]) -> str | None:
    """Returns the pack that has this name, or is for the package of this name."""
    fitting = (pack for pack, path in packs.items() if name in (pack, read_data(path).get("package")))
    return next(fitting, None)


def _declared_packs(settings: Settings, packs: dict[str, str]) -> list[str]:
    for pack in settings.table.get("packs", ()):
        if pack not in packs:
            hint = suggestion(pack, packs) or f"; the packs are {', '.join(packs)}"
            raise HostlintError(f"{settings.file}: unknown pack `{pack}`{hint}")
    given = (pack_for(name, packs) for name in settings.options.hosts)
    return [*settings.table.get("packs", ()), *filter(None, given)]


def _given_hosts(settings: Settings, packs: dict[str, str]) -> dict[str, Any]:
    """Returns the tables for the packages that `--host` names and no pack covers."""
    names = [name for name in settings.options.hosts if not pack_for(name, packs)]
    for name in names:
        if not is_dotted(name):
            raise HostlintError(f"--host: `{name}` is not the name under which a package is imported")
    return {name: package_table(name) for name in names}


class Catalogue:
    """With `is_installed`, the packs of the packages that it accepts are in use too."""

    def __init__(
        self, settings: Settings, folders: Sequence[str], is_installed: Callable[[str], bool] | None = None
    ) -> None:
        layers = [(path, None, read_data(path)) for path in data_files(folders, "catalogue").values()]
        packs = data_files(folders, "packs") if settings.declares_hosts or is_installed else {}
        declared = _declared_packs(settings, packs)
        automatic = [
            pack
            for pack, path in packs.items()
            if is_installed and pack not in declared and is_installed(read_data(path).get("package", pack))
        ]
        added = settings.table.get("catalogue", {})
        _check_additions(added, [layer for _, _, layer in layers], settings.file)
        own = {key: value for key, value in settings.table.items() if key in CATALOGUE or key == "hosts"}
        self._layers: list[tuple[str, str | None, dict[str, Any]]] = [
            *layers,
            *((packs[pack], pack, read_data(packs[pack])) for pack in (*automatic, *declared)),
            ("--host", None, {"hosts": _given_hosts(settings, packs)}),
            (settings.file or "", None, own),
            (settings.file or "", None, added),
        ]
        self.hosts = list(
            {
                name: Host.from_table(name, table, file, pack, pack in automatic, layer.get("package"))
                for file, pack, layer in self._layers
                for name, table in layer.get("hosts", {}).items()
            }.values()
        )
        self._lists: dict[str, Names] = {}
        self._keyed_lists: dict[str, dict[str, Names]] = {}

    @cached_property
    def timers(self) -> list[Timer]:
        return [Timer(key, table) for key, table in self._tables("timers").items()]

    @cached_property
    def json_sources(self) -> list[JsonSource]:
        return [JsonSource(key, table) for key, table in self._tables("json-sources").items()]

    @cached_property
    def exceptions(self) -> dict[str, list[str]]:
        return self._tables("exceptions")

    def _tables(self, key: str) -> dict[str, Any]:
        """Later layers come first, and replace earlier entries of the same name."""
        merged: dict[str, Any] = {}
        for _, _, layer in reversed(self._layers):
            for name, table in layer.get(key, {}).items():
                merged.setdefault(name, table)
        return merged

    def __getitem__(self, key: str) -> Names:
        """Returns one of the lists, such as `guards`, with the entries of every layer."""
        if key not in self._lists:
            lists = [layer[key] for _, _, layer in self._layers if key in layer]
            if not lists and key not in CATALOGUE:
                raise KeyError(f"no catalogue file has the key `{key}`")
            self._lists[key] = Names(name for names in lists for name in names)
        return self._lists[key]

    def table(self, key: str) -> dict[str, Names]:
        """Returns a table of lists, such as `raises`. Lists under one name are joined across the layers."""
        if key not in self._keyed_lists:
            joined: dict[str, list[str]] = {}
            for _, _, layer in self._layers:
                for name, entries in layer.get(key, {}).items():
                    joined.setdefault(name, []).extend(entries)
            self._keyed_lists[key] = {name: Names(entries) for name, entries in joined.items()}
        return self._keyed_lists[key]


def _check_additions(added: dict[str, Any], layers: list[dict[str, Any]], file: str | None) -> None:
    """Refuses a key of the `catalogue` setting that no rule package defines, or defines in another form."""
    forms = {key: type(value) for layer in layers for key, value in layer.items() if key not in CATALOGUE}
    for key, value in added.items():
        if key not in forms or key == "hosts":
            raise HostlintError(f"{file}: unknown key `catalogue.{key}`{suggestion(key, forms)}")
        if type(value) is not forms[key]:
            form = "a table of lists" if forms[key] is dict else "a list"
            raise HostlintError(f"{file}: `catalogue.{key}` must be {form}")
