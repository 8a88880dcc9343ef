"""What `hostlint check` does: check, fix, apply the baseline, print, choose the exit code."""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TextIO

from hostlint.cli import summary
from hostlint.cli.output_file import refuse_overwriting, save
from hostlint.cli.terminal import (
    ProgressBar,
    columns,
    paint_for,
    plugin_output_diverted,
    show_error,
    show_warning,
    write,
)
from hostlint.config.settings import Options
from hostlint.engine.checker import Checker
from hostlint.engine.outcome import Report
from hostlint.engine.run import run
from hostlint.errors import HostlintError
from hostlint.lock.drift import drift_warnings
from hostlint.report.baseline import Baselines, Sifted, Update
from hostlint.report.formats import STATISTICS, renderer
from hostlint.report.view import View

if TYPE_CHECKING:
    from hostlint.fixes.passes import Repairs

_STDIN = "-"


class Request(NamedTuple):
    """The flags that the engine has no use for."""

    paths: tuple[str, ...]
    stdin_filename: str | None
    fix: bool
    unsafe_fixes: bool
    diff: bool
    baseline: str | None
    update_baseline: bool
    no_baseline: bool
    output_format: str
    output_file: str | None
    statistics: bool
    quiet: bool
    fail_on: str
    exit_zero: bool
    add_ignore: str | None = None
    """The reason to write into the comments, which may be empty."""
    watch: bool = False

    @property
    def reads_stdin(self) -> bool:
        return _STDIN in self.paths or self.stdin_filename is not None

    def contradiction(self) -> str | None:
        if self.reads_stdin and set(self.paths) - {_STDIN}:
            return "standard input cannot be checked together with other paths"
        if self.no_baseline and (self.baseline or self.update_baseline):
            return "--no-baseline contradicts --baseline and --update-baseline"
        if self.update_baseline and (self.diff or self.reads_stdin):
            return "--update-baseline records files as they are on disk: it takes no --diff or standard input"
        if self.diff and (self.statistics or self.output_format not in ("full", "concise")):
            return "--diff prints a diff instead of findings: it takes no --statistics or --output-format"
        if self.add_ignore is not None and (self.fix or self.update_baseline or self.reads_stdin):
            return "--add-ignore takes no --fix, --update-baseline or standard input"
        if self.add_ignore and not self.add_ignore.isprintable():
            return "--add-ignore: the reason must be one line of text"
        if self.watch and (self.add_ignore is not None or self.update_baseline or self.reads_stdin):
            return "--watch takes no --add-ignore, --update-baseline or standard input"
        if self.statistics and self.output_format not in STATISTICS:
            return f"--statistics works with these formats only: {', '.join(STATISTICS)}"
        return None


class Session:
    def __init__(
        self, request: Request, options: Options, observe: Callable[[Checker], None] | None = None
    ) -> None:
        if problem := request.contradiction():
            raise HostlintError(problem)
        self.request = request
        self.options = options
        self._observe = observe
        self.paths = list(request.paths or ["."])
        self.texts: dict[str, bytes] = {}
        if request.reads_stdin:
            self.paths = [os.path.abspath(request.stdin_filename or _STDIN)]
            if os.path.isdir(self.paths[0]):
                raise HostlintError(f"--stdin-filename: {request.stdin_filename} is a folder")
            self.texts[self.paths[0]] = sys.stdin.buffer.read()
        self.baselines = Baselines(request.baseline, self.paths, self.texts)

    def run(self) -> int:
        request = self.request
        with plugin_output_diverted(), ProgressBar(not request.quiet) as progress:
            report, repairs = self._check_and_fix(progress)
            updates = self._update_baselines(report) if request.update_baseline else []
            sifted = self._sift(report)
        failures = list(dict.fromkeys([*report.failures, *(repairs.failures if repairs else ())]))
        if repairs and request.diff:
            self._show_diff(repairs)
            notes = summary.of_diff(repairs, sifted.findings)
            failing = bool(repairs.changes)
        else:
            self._show_findings(report._replace(findings=sifted.findings, failures=failures))
            notes = [*(summary.of_fixes(repairs) if repairs else ()), *summary.of_updates(updates)]
            if sifted.findings or not updates:
                notes += summary.of_check(report, sifted, request.unsafe_fixes, bool(failures))
            failing = any(request.fail_on in ("warning", one.severity) for one in sifted.findings)
        for settings in self.baselines.left_out(report) if request.update_baseline else ():
            show_warning(summary.without_baseline(settings))
        for checked in report.projects:
            for warning in drift_warnings(checked.settings):
                show_warning(warning)
        for failure in summary.condensed(failures):
            show_error(failure)
        if not request.quiet:
            write(summary.painted(notes, paint_for(sys.stderr)), sys.stderr)
        return 2 if failures else int(failing and not request.exit_zero)

    def _check_and_fix(self, progress: ProgressBar) -> tuple[Report, "Repairs | None"]:
        """The report on the code as it is after any fixes."""
        request = self.request
        fixing = request.fix or request.diff or request.add_ignore is not None
        report = run(self.paths, self.options, self.texts, progress, free=fixing, observe=self._observe)
        self._guard_output_file(report)
        if not fixing:
            return report, None
        repairs = self._planned_repairs(report)
        if request.diff or not repairs.changes:
            return report, repairs
        if request.reads_stdin:
            self.texts |= {path: change.new for path, change in repairs.changes.items()}
        else:
            repairs.write()
        return run(self.paths, self.options, self.texts, progress, free=False, observe=self._observe), repairs

    def _sift(self, report: Report) -> Sifted:
        return Sifted(report.findings) if self.request.no_baseline else self.baselines.sift(report)

    def _update_baselines(self, report: Report) -> list[Update]:
        if report.failures:
            problems = [*summary.condensed(report.failures), "The baseline was left alone."]
            raise HostlintError("\n".join(problems))
        return self.baselines.update(report)

    def _planned_repairs(self, report: Report) -> "Repairs":
        from hostlint.fixes.ignores import Ignores
        from hostlint.fixes.passes import Repairs

        repairs: Repairs
        if self.request.add_ignore is not None:
            repairs = Ignores(self.request.add_ignore.strip(), lambda checked: self._sift(checked).findings)
        elif self.request.update_baseline:
            self.baselines.recorded(report)  # a damaged one must stop the run before any file is changed
            repairs = Repairs(self.request.unsafe_fixes, lambda checked: checked.findings)
        else:
            repairs = Repairs(self.request.unsafe_fixes, lambda checked: self._sift(checked).findings)
        repairs.plan(report, self.texts, self.paths)
        return repairs

    def _guard_output_file(self, report: Report) -> None:
        if output := self.request.output_file:
            baselines = [self.baselines.path_for(project.settings) for project in report.projects]
            refuse_overwriting(output, report.projects, filter(None, baselines))

    def _show_diff(self, repairs: "Repairs") -> None:
        from hostlint.report.diff import for_terminal, patch

        diff = b"".join(patch(path, change.old, change.new) for path, change in repairs.changes.items())
        is_read = sys.stdout.isatty() and not self.request.output_file
        self._show(for_terminal(diff, paint_for(sys.stdout)) if is_read else diff, sys.stdout)

    def _show_findings(self, report: Report) -> None:
        request = self.request
        stream = sys.stdout
        if request.reads_stdin and request.fix:  # as a filter: the fixed source takes standard output
            write(self.texts[self.paths[0]], sys.stdout)
            stream = sys.stderr
        view = View(report, self.texts, request.unsafe_fixes)
        if not request.output_file:
            view = view._replace(paint=paint_for(stream), width=columns(stream))
        self._show(renderer(request.output_format, request.statistics)(view), stream)

    def _show(self, content: str | bytes, stream: TextIO) -> None:
        if self.request.output_file:
            save(self.request.output_file, content if isinstance(content, bytes) else content.encode())
        else:
            write(content, stream)
