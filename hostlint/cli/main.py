"""The command line."""

import gc
import json
import os

import click

from hostlint.config.settings import Options
from hostlint.engine.run import run as check_paths


@click.group()
def run() -> None:
    """Finds the Python bugs that pass a green test suite and fail in production."""


@run.command()
@click.argument("paths", nargs=-1)
@click.option("--select")
@click.option("--config")
@click.option("--python")
@click.option("--jobs", type=int)
@click.option("--strict", is_flag=True)
@click.option("--no-cache", is_flag=True)
@click.option("--output-format", default="concise")
def check(
    paths: tuple[str, ...],
    select: str | None,
    config: str | None,
    python: str | None,
    jobs: int | None,
    strict: bool,
    no_cache: bool,
    output_format: str,
) -> None:
    """Check files or folders."""
    gc.disable()
    codes = select.split(",") if select else None
    options = Options(config, select=codes, strict=strict, python=python, jobs=jobs, cache=not no_cache)
    report = check_paths(paths or ["."], options, free=False)
    if output_format == "json":
        places = ("location", "end_location")
        rows = [
            one._asdict() | {key: getattr(one, key)._asdict() for key in places} for one in report.findings
        ]
        click.echo(json.dumps(rows))
    for one in report.findings if output_format != "json" else ():
        click.echo(f"{os.path.relpath(one.filename)}:{one.location.row}: {one.code} {one.message}")
    for failure in report.failures:
        click.echo(failure, err=True)
    raise SystemExit(2 if report.failures else bool(report.findings))
