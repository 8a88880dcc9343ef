"""The lines that close a run, on standard error."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from hostlint.config.settings import Settings
from hostlint.engine.outcome import Report
from hostlint.findings import Finding
from hostlint.report.baseline import Sifted, Update
from hostlint.report.escapes import printable, relative
from hostlint.report.view import Paint, counted

if TYPE_CHECKING:
    from hostlint.fixes.passes import Repairs

_MOST_NAMED = 12
_CRASH = re.compile(r"(the rule \w+ crashed) on .*?: (.*?:\d+: \w+)", re.DOTALL)


def of_check(report: Report, sifted: Sifted, unsafe_fixes: bool, failed: bool) -> list[str]:
    findings = sifted.findings
    files = counted(sum(len(one.files) for one in report.projects), "file")
    if findings:
        errors = sum(one.severity == "error" for one in findings)
        kinds = (errors, "error"), (len(findings) - errors, "warning")
        lines = [f"Checked {files}: {' and '.join(counted(*kind) for kind in kinds if kind[0])}."]
    elif any(one.files for one in report.projects):
        lines = [f"Checked {files}: no {'new ' * bool(sifted.hidden)}findings."]
    else:
        return ["No Python files found to check."]
    lines += _fix_hints(findings, unsafe_fixes)
    if sifted.hidden:
        lines.append(f"The baseline hides {counted(sifted.hidden, 'old finding')}.")
    if sifted.stale:
        gone = counted(sifted.stale, "finding")
        lines.append(f"The baseline lists {gone} that the code no longer has: run `--update-baseline`.")
    if cut := sum(checked.cut_searches for checked in report.projects):
        searches = "1 search" if cut == 1 else f"{cut:,} searches"
        lines.append(f"{searches} through the code reached a limit, so some findings may be missing.")
    lines += _missing_packages(report)
    if failed:
        lines.append("The run is incomplete: see the errors above.")
    elif not findings:
        lines += _not_looked_at(report)
    return lines


def _missing_packages(report: Report) -> Iterable[str]:
    if names := sorted({name for checked in report.projects for name in checked.missing_packages}):
        more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
        yield f"Not installed, so calls into them were not checked: {', '.join(names[:_MOST_NAMED])}{more}."


def _not_looked_at(report: Report) -> Iterable[str]:
    if off := len(report.rules) - len({code for one in report.projects for code in one.codes}):
        yield f"{off} of the {len(report.rules)} rules {'is' if off == 1 else 'are'} switched off."
    if not any(checked.settings.declares_hosts or checked.settings.auto_hosts for checked in report.projects):
        yield "No host is declared, so calls into a host's API were not checked: see `hostlint init`."
    if not all(one.settings.strict for one in report.projects):
        yield "`--strict` finds more."


def _fix_hints(findings: Sequence[Finding], unsafe_fixes: bool) -> Iterable[str]:
    fixes = [one.fix for one in findings if one.fix]
    held_back = 0 if unsafe_fixes else sum(not fix.safe for fix in fixes)
    if ready := len(fixes) - held_back:
        yield f"[*] {ready:,} fixable with `--fix{' --unsafe-fixes' * unsafe_fixes}`."
    if held_back:
        yield f"{held_back:,}{' more' * bool(ready)} fixable with `--fix --unsafe-fixes`."


def _amount(repairs: "Repairs") -> str:
    total = sum(change.fixed for change in repairs.changes.values())
    return f"{counted(total, repairs.noun)} in {counted(len(repairs.changes), 'file')}"


def of_fixes(repairs: "Repairs") -> list[str]:
    return [f"{repairs.verbs[0]} {_amount(repairs)}."] * bool(repairs.changes) + repairs.skipped


def of_diff(repairs: "Repairs", findings: Sequence[Finding]) -> list[str]:
    verb = repairs.verbs[1]
    lines = [
        f"Would {verb} {_amount(repairs)}." if repairs.changes else f"Nothing to {verb}.",
        *repairs.skipped,
    ]
    if held_back := sum(not (one.fix.safe or repairs.unsafe) for one in findings if one.fix):
        lines.append(f"`--unsafe-fixes` would fix {held_back:,}{' more' * bool(repairs.changes)}.")
    return lines


def of_updates(updates: Iterable[Update]) -> Iterable[str]:
    for update in updates:
        yield (
            f"The baseline {relative(update.path)} holds {counted(update.total, 'finding')}"
            f" ({update.added:,} added, {update.removed:,} removed)."
        )
        if update.kept:
            yield (
                f"It keeps {counted(update.kept, 'finding')} that this run could not look for:"
                " code is unreadable or left out, a host is missing, or a rule is off."
            )


def without_baseline(settings: Settings) -> str:
    """Returns the reason why an update did not record a project's findings."""
    if settings.file is None:
        return f"{settings.root} was not recorded: it has no settings; pass `--baseline FILE`"
    return (
        f"{settings.root} was not recorded: it has its own settings, {settings.file}, which name no"
        " `baseline`; set one there, or pass `--baseline FILE` to record every project in one file"
    )


def condensed(failures: Iterable[str]) -> list[str]:
    """A rule that crashes at one place for many files is named once."""
    groups: dict[object, list[str]] = {}
    for failure in failures:
        crash = _CRASH.match(failure)
        groups.setdefault(crash.groups() if crash else failure, []).append(failure)
    return [
        first + f" (and on {counted(len(rest), 'more file')})" * bool(rest)
        for first, *rest in groups.values()
    ]


def painted(lines: Sequence[str], paint: Paint) -> str:
    return "".join(
        f"{paint.prose(printable(line), 'strong' * (not index))}\n" for index, line in enumerate(lines)
    )
