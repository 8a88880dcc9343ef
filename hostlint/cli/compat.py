"""`hostlint compat`: its flags, and what it prints."""

import gc
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from hostlint.cli import summary
from hostlint.cli.check import check
from hostlint.cli.output_file import refuse_overwriting, save
from hostlint.cli.terminal import ProgressBar, columns, paint_for, plugin_output_diverted, show_error, write
from hostlint.config.settings import Options
from hostlint.engine.outcome import Report
from hostlint.errors import HostlintError
from hostlint.findings import Finding
from hostlint.report.escapes import printable
from hostlint.report.formats import renderer
from hostlint.report.view import View, counted

if TYPE_CHECKING:
    from packaging.specifiers import SpecifierSet

    from hostlint.compat.upgrades import Upgrades, Verdict

_SHARED_FLAGS = {
    *("select", "extend_select", "ignore", "strict", "plugins", "exclude", "config", "isolated", "python"),
    *("output_format", "output_file", "quiet", "fail_on", "exit_zero", "jobs"),
}


class _Answers:
    """What has been found out so far, for any number of dependencies."""

    def __init__(self, upgrades: "Upgrades") -> None:
        self.upgrades = upgrades
        self.reports: list[Report] = []
        self.failures: list[str] = []
        self.lines: list[str] = []
        self.files = counted(sum(len(files) for _, files in upgrades.projects), "file")

    def add_pair(self, name: str, first: str | None, last: str | None) -> None:
        old, new = self.upgrades.pair(name, first, last)
        if old == new and not last:
            self.lines.append(f"{old} is the newest release.")
            return
        (verdict,) = self.upgrades.verdicts([old, new], is_range=False)
        self.reports += verdict.reports
        outcome = counted(verdict.breaks, "break") if verdict.breaks else "no breaks found"
        self.lines += [f"{old} to {new.version}: {outcome} in {self.files}.", *dict.fromkeys(verdict.notes)]

    def add_range(self, name: str, first: str | None, last: str | None) -> None:
        specifier = self.upgrades.specifier(name, first, last)
        releases = self.upgrades.in_range(name, specifier, self.failures)
        if len(releases) < 2:
            found = f"only {releases[0]}" if releases else f"no release of {name}"
            self.lines.append(f"`{name}{specifier}` admits {found}: there is nothing to compare.")
            return
        verdicts = self.upgrades.verdicts(releases, is_range=True)
        self.reports += (report for verdict in verdicts for report in verdict.reports)
        self.lines += [*_table(verdicts), _bounds(name, specifier, verdicts)]
        self.lines += dict.fromkeys(note for verdict in verdicts for note in verdict.notes)

    def report(self) -> Report:
        """Returns all as one report. A fault that many releases have is shown for the first of them."""
        findings: dict[object, Finding] = {}
        for finding in (finding for report in self.reports for finding in report.findings):
            findings.setdefault((finding.filename, finding.location, finding.code), finding)
        failures = [*self.failures, *(failure for report in self.reports for failure in report.failures)]
        projects = {checked.settings.root: checked for report in self.reports for checked in report.projects}
        rules = self.reports[0].rules if self.reports else ()
        ordered = sorted(findings.values(), key=Finding.order)
        return Report(ordered, list(dict.fromkeys(failures)), list(projects.values()), rules)


def _table(verdicts: Sequence["Verdict"]) -> Iterator[str]:
    width = max(len(str(verdict.release)) for verdict in verdicts)
    for verdict in verdicts:
        yield f"{verdict.release!s:{width}}  {counted(verdict.breaks, 'break') if verdict.breaks else 'ok'}"


def _bounds(name: str, declared: "SpecifierSet", verdicts: Sequence["Verdict"]) -> str:
    """Returns a sentence with the narrowest requirement that admits every release without a break."""
    minors = [".".join(verdict.release.version.split(".")[:2]) for verdict in verdicts]
    clean = [index for index, verdict in enumerate(verdicts) if not verdict.breaks]
    if len(clean) == len(verdicts):
        return f"No breaks found with any release that `{name}{declared}` admits."
    if not clean:
        return f"Every release that `{name}{declared}` admits has a break."
    first, last = clean[0], clean[-1]
    kept = sorted(declared, key=str, reverse=True)
    lower = (
        [f">={verdicts[first].release.version}"]
        if first
        else [str(part) for part in kept if part.operator[0] in ">~="]
    )
    holes = [f"!={minors[index]}.*" for index in range(first, last) if index not in clean]
    upper = (
        [f"<{minors[last + 1]}"]
        if last + 1 < len(minors)
        else [str(part) for part in kept if part.operator[0] in "<~="]
    )
    holes += [str(part) for part in kept if part.operator == "!="]
    bounds = ",".join(dict.fromkeys([*lower, *holes, *upper]))
    return f"Checked `{name}{declared}`. The bounds that hold: `{name}{bounds}`."


@click.command(
    short_help="Find what an upgrade of a dependency would break.",
    params=[flag for flag in check.params if flag.name in _SHARED_FLAGS],
)
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option(
    "--from", "first", metavar="VERSION|PATH", help="The old release. The default is the installed one."
)
@click.option("--to", "last", metavar="VERSION|PATH", help="The new release. The default is the newest.")
@click.option("--range", "is_range", is_flag=True, help="Check each minor version that the project admits.")
@click.option("--pre", is_flag=True, help="Admit pre-releases.")
def compat(
    names: tuple[str, ...], first: str | None, last: str | None, is_range: bool, pre: bool, **flags: Any
) -> int:
    """Report what is wrong against a new release of a dependency and right against the old one.

    NAME is a distribution, or `python`; the default is every direct dependency. A release may also be a
    wheel, a source folder or an environment. Exits 0 when clean, 1 with findings, and 2 when the check
    could not be completed.
    """
    from hostlint.compat.upgrades import Upgrades

    if (first or last) and len(names) != 1:
        raise HostlintError("--from and --to need the name of one dependency")
    gc.disable()  # as in `check`
    options = Options(**{name: flags[name] for name in Options._fields if name in flags})

    def announce(step: str) -> None:
        if not flags["quiet"]:
            write(f"{paint_for(sys.stderr)(printable(step), 'faint')}\n", sys.stderr)

    with plugin_output_diverted(), ProgressBar(not flags["quiet"]) as progress:
        answers = _Answers(Upgrades(options._replace(select=options.select or None), pre, announce, progress))
        for name in names or answers.upgrades.dependencies():
            add = answers.add_range if is_range else answers.add_pair
            try:
                add("python" if name.lower() == "python" else name, first, last)
            except (HostlintError, OSError) as error:
                answers.failures.append(str(error))
    report = answers.report()
    if answers.lines:
        _show(report, flags["output_format"], flags["output_file"])
    for failure in summary.condensed(report.failures):
        show_error(failure)
    if not flags["quiet"]:
        write(summary.painted(answers.lines, paint_for(sys.stderr)), sys.stderr)
    is_failing = any(flags["fail_on"] in ("warning", finding.severity) for finding in report.findings)
    return 2 if report.failures else int(is_failing and not flags["exit_zero"])


def _show(report: Report, output_format: str, output_file: str | None) -> None:
    render = renderer(output_format)
    if output_file:
        refuse_overwriting(output_file, report.projects, ())
        save(output_file, render(View(report)).encode())
    else:
        write(render(View(report, paint=paint_for(sys.stdout), width=columns(sys.stdout))), sys.stdout)
