"""The commands about hosts: `init`, `hosts` and `lock`."""

import gc
import os
from itertools import islice

import click

from hostlint.config.settings import LOCK_FOLDER, Settings
from hostlint.errors import HostlintError

_DIFF_LINES = 60
_config = click.option("--config", metavar="FILE", help="Use this settings file.")
_python = click.option("--python", metavar="ENV", help="Read hosts from this environment or interpreter.")


def _declaring(config: str | None, python: str | None) -> Settings:
    from hostlint.lock.opening import settings_here

    settings = settings_here(config, python)
    if not settings.declares_hosts:
        raise HostlintError("no host is declared; run `hostlint init`, or set `packs` or `hosts`")
    return settings


@click.command()
@_config
@_python
def init(config: str | None, python: str | None) -> None:
    """Find the project's hosts and declare them.

    Settings that are there already are never changed.
    """
    from hostlint.lock.editing import add_declarations, settings_file
    from hostlint.lock.listing import shown
    from hostlint.lock.opening import settings_here
    from hostlint.lock.planning import plan

    settings = settings_here(config, python)
    keys, hosts, notes = plan(settings)
    if keys or hosts:
        path = settings_file(settings)
        click.echo(f"Added to {shown(path)}:\n\n{add_declarations(path, keys, hosts)}")
        flag = f" --python {python}" if python and "python" not in keys else ""
        notes.append(f"Next: `hostlint check{flag}`; `hostlint hosts{flag}` shows what was found.")
    elif settings.declares_hosts and not notes:
        notes.append("Nothing to add: every host that was found is declared.")
    elif not notes:
        notes.append(
            "No host was found. To declare one, add this to pyproject.toml:\n\n"
            '[tool.hostlint.hosts.app]  # `app`: the name that holds it in your code\napi = "package.module.Class"'
        )
    click.echo("\n".join(notes))


@click.command()
@click.argument("name", required=False)
@_config
@_python
def hosts(name: str | None, config: str | None, python: str | None) -> None:
    """Show the hosts and where each was found.

    With the NAME of a host or pack, or a dotted name in a host, show its signatures.
    """
    from hostlint.lock.listing import described, summary
    from hostlint.lock.opening import ask, open_project
    from hostlint.resolve.declared import verify_hosts

    project = open_project(_declaring(config, python))
    if name:
        ask(project, verify_hosts)
        click.echo(ask(project, lambda: "\n".join(described(name))))
    else:
        click.echo(ask(project, lambda: "\n\n".join(map("\n".join, map(summary, project.catalogue.hosts)))))
        ask(project, verify_hosts)


@click.command()
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if the lock differs from the hosts.")
@_config
@_python
def lock(check: bool, config: str | None, python: str | None) -> None:
    """Save the hosts' signatures as .pyi files to commit.

    With them, `hostlint check` needs no host installed.
    """
    from hostlint.lock.contents import make_lock
    from hostlint.lock.folder import changed_files, differences, read_lock, write_lock
    from hostlint.lock.listing import shown
    from hostlint.lock.opening import ask, open_project
    from hostlint.resolve.declared import verify_hosts

    gc.disable()
    settings = _declaring(config, python)
    project = open_project(settings, locked=False)
    ask(project, verify_hosts)
    folder = settings.path(LOCK_FOLDER)
    old, (new, versions, problems) = read_lock(folder), make_lock(project)
    for problem in problems:
        click.echo(f"warning: {shown(problem)}; it is locked as unknown", err=True)
    named = ", ".join(f"{package} {version}" for package, version in versions.items())
    contents = f"{len(new) - 1} module{'s' * (len(new) != 2)}{f' ({named})' if named else ''}"
    if not old and not new:
        click.echo("Nothing to lock: every host is part of the project or declared by hand.")
    elif not changed_files(old, new):
        click.echo(f"{shown(folder)} is up to date: {contents}.")
    elif not check:
        write_lock(folder, old, new)
        click.echo(
            f"Locked {contents} in {shown(folder)}." if new else f"Removed {shown(folder)}: no host needs it."
        )
    elif not os.path.isdir(folder):
        click.echo(f"There is no lock in {shown(folder)}. Run `hostlint lock`.")
        raise SystemExit(1)
    else:
        lines = differences(old, new)
        click.echo("\n".join([*islice(lines, _DIFF_LINES), *["..."] * any(lines)]))
        count = len(changed_files(old, new))
        click.echo(f"{count} file{'s' * (count != 1)} in {shown(folder)} out of date. Run `hostlint lock`.")
        raise SystemExit(1)
