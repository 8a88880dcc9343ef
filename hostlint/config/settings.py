"""Finds and reads the settings that govern a path."""

import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from hostlint.config.schema import validate_settings
from hostlint.errors import HostlintError
from hostlint.source.discover import CONFIG_NAMES, Finder, folders_up

DEFAULT_SERVICES = ("service", "*_service", "svc", "*_svc", "services.*", "*Service", "*Host", "*Runtime")
LOCK_FOLDER = os.path.join(".hostlint", "hosts")
_ROOT_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", ".git")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Options(NamedTuple):
    """What the command line or the Python API says. It wins over the settings file."""

    config: str | None = None
    isolated: bool = False
    select: Sequence[str] | None = None
    extend_select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    exclude: Sequence[str] = ()
    force_exclude: bool = False
    strict: bool = False
    python: str | None = None
    python_version: tuple[int, int] | None = None
    """The version for which the standard library is read, instead of the environment's."""
    extensible: bool = True
    """False: the hosts' `extensible` keys do not count, because two releases are compared."""
    hosts: Sequence[str] = ()
    """Further hosts, each a package or a pack."""
    plugins: Sequence[str] = ()
    jobs: int | None = None
    cache: bool = False
    eager: bool = False
    """Parse own files whole and use no triggers. Slow: it exists so that tests can check the lazy path."""
    only_included: bool = False


class Settings(NamedTuple):
    """One project: its folder, its validated settings table and the options of this run."""

    root: str
    file: str | None
    table: dict[str, Any]
    options: Options

    @property
    def strict(self) -> bool:
        return self.options.strict or bool(self.table.get("strict"))

    @property
    def services(self) -> Sequence[str]:
        return tuple(self.table.get("services", DEFAULT_SERVICES))

    @property
    def declares_hosts(self) -> bool:
        return bool(self.table.get("hosts") or self.table.get("packs") or self.options.hosts)

    @property
    def auto_hosts(self) -> bool:
        return bool(self.table.get("auto-hosts", True))

    def path(self, relative: str) -> str:
        return os.path.normpath(os.path.join(self.root, os.path.expanduser(relative)))

    def finder(self) -> Finder:
        extra = [(self.root, line) for line in self.table.get("extend-exclude", ())]
        for line in self.options.exclude:
            if os.path.isabs(line) or line.startswith(os.pardir):
                folder, name = os.path.split(os.path.abspath(line))
                extra.append((folder, f"/{name}"))
            else:
                extra.append((os.getcwd() if "/" in line.rstrip("/") else self.root, line))
        includes = self.table.get("include"), self.table.get("extend-include", ())
        return Finder(self.root, self.table.get("exclude"), extra, *includes)


def parse_toml(path: str, data: bytes | None = None) -> dict[str, Any]:
    import tomli

    try:
        return tomli.loads((_read(path) if data is None else data).decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise HostlintError(f"{path}: not valid TOML: {error}") from None


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise HostlintError(f"{path}: cannot read the file: {error.strerror}") from None


def validated(path: str, table: Any, validate: Callable[[Any, str], None], key: str = "") -> dict[str, Any]:
    try:
        validate(table, key)
    except HostlintError as error:
        raise HostlintError(f"{path}: {error}") from None
    return dict(table)


def _settings_table(path: str) -> dict[str, Any] | None:
    """The file's settings; None for a pyproject.toml that has no hostlint table."""
    is_pyproject = os.path.basename(path) == "pyproject.toml"
    document = parse_toml(path)
    tools = document.get("tool")
    if isinstance(tools, dict) and "hostlint" in tools:
        return validated(path, tools["hostlint"], validate_settings, "tool.hostlint")
    return None if is_pyproject else validated(path, document, validate_settings)


class Locator:
    """Answers, for any folder, which project it belongs to."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self._own: dict[str, Settings | None] = {}
        self._given: Settings | None = None
        if options.config and options.isolated:
            raise HostlintError("--config and --isolated contradict each other; use one")
        if options.config:
            file = os.path.abspath(options.config)
            self._given = Settings(os.path.dirname(file), file, _settings_table(file) or {}, options)

    def own_settings(self, folder: str, passing: bool = False) -> Settings | None:
        """The settings file in this very folder.

        In `passing`, a pyproject.toml that never mentions hostlint is not even parsed: templates and
        test data hold broken ones.
        """
        if self._given or self.options.isolated:
            return None
        if folder not in self._own:
            self._own[folder] = None
            for name in CONFIG_NAMES:
                file = os.path.join(folder, name)
                if not os.path.isfile(file):
                    continue
                if passing and name == "pyproject.toml" and b"hostlint" not in _read(file):
                    continue
                if (table := _settings_table(file)) is not None:
                    self._own[folder] = Settings(folder, file, table, self.options)
                    break
        return self._own[folder]

    def is_project(self, folder: str) -> bool:
        return self.own_settings(folder, passing=True) is not None

    def settings_for(self, folder: str) -> Settings:
        if self._given:
            return self._given
        found = (self.own_settings(up) for up in folders_up(folder))
        return next(filter(None, found), None) or Settings(_unconfigured_root(folder), None, {}, self.options)


def _unconfigured_root(folder: str) -> str:
    home = os.path.expanduser("~")
    for up in folders_up(folder):
        if up == home or os.path.basename(up) == "site-packages":
            break
        if any(os.path.exists(os.path.join(up, mark)) for mark in _ROOT_MARKS):
            return up
    working = os.getcwd()
    if working not in (home, os.path.dirname(working)) and folder.startswith(os.path.join(working, "")):
        folder = working
    while os.path.isfile(os.path.join(os.path.dirname(folder), "__init__.py")):
        if os.path.dirname(folder) == folder:
            break
        folder = os.path.dirname(folder)
    return folder
