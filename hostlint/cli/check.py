"""`hostlint check`: its flags."""

import gc
from collections.abc import Callable
from typing import Any

import click

from hostlint.cli.session import Request, Session
from hostlint.config.settings import Options, cores
from hostlint.report.formats import FORMATS


def _split(ctx: click.Context, flag: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    words = tuple(filter(None, (word.strip() for value in values for word in value.split(","))))
    if values and not words and flag.name == "select":
        raise click.BadParameter("it names no rule")
    return words


def _listed(name: str, metavar: str, help: str) -> Callable[[Any], Any]:
    return click.option(name, metavar=metavar, multiple=True, callback=_split, help=help)


def _switch(*names: str, help: str) -> Callable[[Any], Any]:
    return click.option(*names, is_flag=True, help=help)


host_option = click.option(
    "--host",
    "hosts",
    metavar="NAME",
    multiple=True,
    callback=_split,
    help="Check against this package, standard module or own package too.",
)
plugin_option = click.option(
    "--plugin", "plugins", metavar="PATH", multiple=True, help="Load rules from a .py file or a folder."
)


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """The reason of `--add-ignore` needs its `=`, so that a path may follow the bare flag."""
        return super().parse_args(ctx, [f"{word}=" if word == "--add-ignore" else word for word in args])


@click.command(cls=_Command, short_help="Check files or folders.")
@click.argument("paths", nargs=-1)
@_listed("--select", "RULES", "Run only these rules: codes, prefixes such as HL3, names or ALL.")
@_listed("--extend-select", "RULES", "Run these rules too.")
@_listed("--ignore", "RULES", "Do not run these rules.")
@_switch("--strict", help="Add the findings that are true but common in code that works.")
@plugin_option
@_listed("--exclude", "PATTERNS", "Skip these files and folders too.")
@_switch("--force-exclude", help="Skip excluded files even when they are named.")
@_switch("--only-included", help="Skip the named files that a check of the working folder would skip.")
@click.option("--stdin-filename", metavar="FILE", help="The file that standard input stands for.")
@click.option("--config", metavar="FILE", help="Use this settings file for every path.")
@_switch("--isolated", help="Use no settings file.")
@click.option("--python", metavar="ENV", help="The environment in which hosts are looked for.")
@host_option
@_switch("--fix", help="Apply the safe fixes.")
@_switch("--unsafe-fixes", help="Include the fixes that change behaviour.")
@_switch("--diff", help="Print what --fix would change, and write nothing.")
@click.option("--add-ignore", metavar="[=REASON]", help="Write an ignore comment for each finding.")
@_switch("-w", "--watch", help="Check again whenever a file changes.")
@click.option("--baseline", metavar="FILE", help="Hide the findings recorded in this file.")
@_switch("--update-baseline", help="Record the current findings in the baseline.")
@_switch("--no-baseline", help="Show the findings that the configured baseline hides.")
@click.option(
    "--output-format",
    type=click.Choice(list(FORMATS)),
    default="full",
    metavar="FORMAT",
    help=f"One of {', '.join(FORMATS)}. The default is full.",
)
@click.option("-o", "--output-file", metavar="FILE", help="Write the findings to this file.")
@_switch("--statistics", help="Count the findings of each rule instead of listing them.")
@_switch("-q", "--quiet", help="Print no summary and no progress bar.")
@click.option(
    "--fail-on",
    type=click.Choice(["warning", "error"]),
    default="warning",
    help="The lowest severity that gives exit code 1. The default is warning.",
)
@_switch("-e", "--exit-zero", help="Exit 0 even with findings.")
@_switch("-n", "--no-cache", help="Neither read nor write the cache.")
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    default=cores,
    metavar="N",
    help="The most processes to use. The default is one for each core.",
)
def check(select: tuple[str, ...], no_cache: bool, **flags: Any) -> int:
    """Check files or folders (default: the current folder), or standard input with `-`.

    Exits 0 when clean, 1 with findings, and 2 when the check could not be completed.
    """
    engine_flags = {name: flags.pop(name) for name in Options._fields if name in flags}
    options = Options(select=select or None, cache=not no_cache, **engine_flags)
    request = Request(**flags)
    if request.watch:
        from hostlint.cli.watch import Watcher

        Watcher(request, options).run()
    gc.disable()  # the process is short-lived, and nearly all that it allocates lives to the end
    return Session(request, options).run()
