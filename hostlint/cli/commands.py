"""The `hostlint` command, which imports only the subcommand that is asked for."""

import os
from importlib import import_module

import click

from hostlint import __version__
from hostlint.errors import HostlintError, nearest

_HOMES = {
    "check": "hostlint.cli.check",
    "compat": "hostlint.cli.compat",
    "rule": "hostlint.cli.rule",
    **dict.fromkeys(("init", "hosts", "lock"), "hostlint.cli.host_commands"),
    "server": "hostlint.lsp.command",
}
_OWN_FLAGS = ("-h", "--help", "-V", "--version")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_HOMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(_HOMES[cmd_name]), cmd_name) if cmd_name in _HOMES else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*_HOMES, *_OWN_FLAGS) and not ctx.resilient_parsing:
            word = args[0]
            if word.isidentifier() and not os.path.exists(word):
                match = nearest(word, _HOMES)
                hint = f"did you mean `hostlint {match}`?" if match else "see `hostlint --help`"
                raise HostlintError(f"{word}: no such command, file or folder; {hint}")
            args = ["check", *args]
        return super().parse_args(ctx, args)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, "-V", "--version", message="hostlint %(version)s")
def commands() -> None:
    """Finds the Python bugs that pass a green test suite and fail in production.

    `hostlint PATH` is short for `hostlint check PATH`.
    """
