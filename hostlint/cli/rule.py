"""`hostlint rule`: lists the rules, or explains one."""

import json
import sys
from collections.abc import Iterator, Sequence

import click

from hostlint.cli.check import plugin_option
from hostlint.cli.terminal import paint_for, plugin_output_diverted, show_error, write
from hostlint.config.selection import known
from hostlint.findings import RuleInfo
from hostlint.report.escapes import printable
from hostlint.report.view import Paint


@click.command(short_help="List the rules, or explain one.")
@click.argument("selector", metavar="[CODE or NAME]", required=False)
@plugin_option
@click.option("--output-format", type=click.Choice(["text", "json"]), default="text")
def rule(selector: str | None, plugins: tuple[str, ...], output_format: str) -> int:
    """List the rules, or explain one. A prefix such as HL3 lists its family."""
    from hostlint.engine.loading import load_rules

    with plugin_output_diverted():
        loaded = load_rules(plugins)
        rules = [one.info() for one in loaded.rules]
    for failure in loaded.failures:
        show_error(failure)
    if selector is not None:
        exact = {one.code for one in rules if selector.lower() in (one.code.lower(), one.name)}
        codes = exact or known(selector.upper() if selector.isalnum() else selector, rules, "the arguments")
        rules = [one for one in rules if one.code in codes]
    paint = paint_for(sys.stdout)
    if output_format == "json":
        lines = [json.dumps([one._asdict() | {"summary": one.summary} for one in rules], indent=2)]
    else:
        lines = list(_page(rules[0], paint) if selector and len(rules) == 1 else _table(rules, paint))
    write("".join(f"{line}\n" for line in lines), sys.stdout)
    return 2 if loaded.failures else 0


def _table(rules: Sequence[RuleInfo], paint: Paint) -> Iterator[str]:
    code_width = max((len(one.code) for one in rules), default=0)
    name_width = max((len(one.name) for one in rules), default=0)
    for one in rules:
        code = paint(one.code.ljust(code_width), one.severity)
        yield f"{code}  {one.name:{name_width}}  {paint.prose(printable(one.summary))}"


def _page(info: RuleInfo, paint: Paint) -> Iterator[str]:
    yield paint(f"# {info.code} {info.name} ({info.severity})", "strong")
    yield ""
    in_code = False
    for line in map(printable, info.doc.split("\n")):
        if line.startswith("```"):
            in_code = not in_code
            yield paint(line, "faint")
        else:
            yield paint(line, "code") if in_code else paint.prose(line, "strong" * line.startswith("#"))
