"""`hostlint server`: its flags. `hostlint --help` imports this, so pygls is imported late."""

import os
from typing import Any, NoReturn

import click

from hostlint.cli.check import check
from hostlint.config.settings import Options
from hostlint.errors import HostlintError

_AS_FOR_CHECK = {
    *("select", "extend_select", "ignore", "strict", "plugins", "exclude", "config", "isolated", "python"),
    *("hosts", "unsafe_fixes", "baseline"),
}


@click.command(params=[flag for flag in check.params if flag.name in _AS_FOR_CHECK])
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some clients always pass it
def server(unsafe_fixes: bool, baseline: str | None, select: tuple[str, ...], **flags: Any) -> NoReturn:
    """Run the language server on standard input and output."""
    from hostlint.lsp.messages import Setup
    from hostlint.lsp.remote import Remote

    options = Options(select=select or None, jobs=1, **flags)
    for plugin in options.plugins:
        if not os.path.exists(plugin):
            raise HostlintError(f"--plugin: {plugin}: no such file or folder")
    options = options._replace(config=options.config and os.path.abspath(options.config))
    remote = Remote(Setup(options, baseline, unsafe_fixes))  # the worker loads while pygls does

    from hostlint.lsp.server import Server

    Server(remote).serve()
