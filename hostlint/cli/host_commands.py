"""The commands about hosts: `init`, `hosts` and `lock`."""

import gc
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from itertools import islice
from typing import Any, TextIO

import click

from hostlint.cli.check import plugin_option
from hostlint.cli.terminal import show_warning, write
from hostlint.config.settings import LOCK_FOLDER, Locator, Options, Settings
from hostlint.errors import HostlintError
from hostlint.lock.drift import drift_warnings
from hostlint.report.escapes import printable

_DIFF_LINES = 60
_NO_HOST = """No host was found. To declare one, name it after the variable that holds it, in pyproject.toml:

[tool.hostlint.hosts.app]
api = "package.module.Class"
"""


def _say(lines: Iterable[str], stream: TextIO | None = None) -> None:
    write("".join(f"{printable(line)}\n" for line in lines), stream or sys.stdout)


def _with_settings(command: Callable[..., int]) -> Callable[..., int]:
    """Adds the options that choose the settings of the project around the working directory."""

    @click.option("--config", metavar="FILE", help="Use this settings file.")
    @click.option("--python", metavar="ENV", help="The environment in which hosts are looked for.")
    @plugin_option
    @wraps(command)
    def run(config: str | None, python: str | None, plugins: Sequence[str], **own: Any) -> int:
        gc.disable()
        options = Options(config=config, python=python, plugins=plugins)
        return command(Locator(options).settings_for(os.getcwd()), **own)

    return run


def _require_hosts(settings: Settings) -> None:
    if not settings.declares_hosts:
        raise HostlintError("no host is declared; run `hostlint init`, or set `packs` or `hosts`")


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


@click.command(short_help="Find the project's hosts and declare them.")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@_with_settings
def init(settings: Settings, names: Sequence[str]) -> int:
    """Find the project's hosts and declare them. Settings that exist are never changed.

    With a NAME, declare that package, pack or standard module instead.
    """
    from hostlint.lock.editing import add_declarations, settings_file
    from hostlint.lock.listing import shown
    from hostlint.lock.planning import plan

    keys, hosts, notes = plan(settings, names)
    if keys or hosts:
        path, python = settings_file(settings), settings.options.python
        _say([f"Added to {shown(path)}:", "", *add_declarations(path, keys, hosts).split("\n")])
        flag = f" --python {python}" if python and "python" not in keys else ""
        notes.append(f"Next, run `hostlint check{flag}`.")
    elif not notes and settings.declares_hosts:
        notes = ["Nothing to add: every host that was found is declared."]
    _say(notes or _NO_HOST.splitlines())
    return 0


@click.command(short_help="Show the hosts, where each was found, and their signatures.")
@click.argument("name", required=False)
@_with_settings
def hosts(settings: Settings, name: str | None) -> int:
    """Show the hosts and where each was found.

    With the NAME of a host or a pack, or a dotted name inside a host, show its signatures.
    """
    from hostlint.lock.listing import described, overview
    from hostlint.lock.opening import ask, open_project
    from hostlint.resolve.declared import verify_hosts

    project = open_project(settings).with_dependencies
    if not name:
        if not (lines := ask(project, lambda: [*overview()])):
            _require_hosts(settings)
        _say(lines)
    ask(project, verify_hosts)
    if name:
        _say(ask(project, lambda: [*described(name)]))
    for warning in drift_warnings(settings):
        show_warning(warning)
    return 0


@click.command(short_help="Save the hosts' signatures as .pyi files to commit.")
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if the lock differs from the hosts.")
@_with_settings
def lock(settings: Settings, check: bool) -> int:
    """Save the hosts' signatures as .pyi files. With them, `hostlint check` needs no host installed."""
    from hostlint.lock.contents import make_lock
    from hostlint.lock.folder import changed_files, differences, read_lock, write_lock
    from hostlint.lock.listing import shown

    _require_hosts(settings)
    folder = settings.path(LOCK_FOLDER)
    old, (new, modules, versions, problems) = read_lock(folder), make_lock(settings)
    _say((f"warning: {shown(problem)}; this is locked as unknown" for problem in problems), sys.stderr)
    place, changed = shown(folder), changed_files(old, new)
    named = ", ".join(f"{name} {version}" for name, version in versions.items() if name[0] != "_")
    contents = _counted(modules, "module") + (f" ({named})" if named else "")
    if not changed:
        _say(
            [
                f"{place} is up to date: {contents}."
                if new
                else "Nothing to lock: no host lies outside the project."
            ]
        )
    elif not check:
        write_lock(folder, old, new)
        _say(
            [
                f"Locked {contents} in {place}."
                if new
                else f"Removed {place}: no host lies outside the project."
            ]
        )
    elif not old:
        _say([f"There is no lock in {place}. Run `hostlint lock`."])
    else:
        lines = differences(old, new)
        _say([*islice(lines, _DIFF_LINES), *["..."] * any(lines)])
        _say([f"Out of date in {place}: {_counted(len(changed), 'file')}. Run `hostlint lock`."])
    return int(check and bool(changed))
