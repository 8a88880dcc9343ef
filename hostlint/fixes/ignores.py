"""Writes ignore comments, for `--add-ignore` and for editors."""

from collections.abc import Callable, Iterable, Sequence

from hostlint.engine.outcome import UNREADABLE, UNUSED_SUPPRESSION, Report
from hostlint.findings import Edit, Finding, Fix, Location
from hostlint.fixes.passes import Repairs
from hostlint.source.contents import python_in
from hostlint.source.suppressions import MARK, read_suppressions
from hostlint.source.text import Source, decode


def is_ignorable(finding: Finding) -> bool:
    """Returns whether a comment may answer a finding. Unreadable code and stale comments need repair."""
    return finding.code not in (UNREADABLE, UNUSED_SUPPRESSION)


def ignore_comment(source: Source, findings: Sequence[Finding], reason: str = "") -> Edit:
    """Returns the edit that hides some findings of one statement.

    It adds their rules to the statement's ignore comment, or puts one above it, where formatters leave it.
    """
    codes, location = ", ".join(sorted({finding.code for finding in findings})), findings[0].location
    for comment in read_suppressions(source):
        text = source.text[source.offset(comment.location) : source.offset(comment.end_location)]
        if comment.covers(location) and comment.rules and "ignore-file" not in text:
            row, column = comment.end_location
            return Edit(Location(row, column - 1), Location(row, column - 1), f", {codes}")
    start, _ = source.logical_line(source.offset(location))
    indent = source.indent_at(start).replace("\f", "")
    ending = f" -- {reason}\n" if reason else "\n"
    return Edit(source.location(start), source.location(start), f"{indent}# {MARK} ignore[{codes}]{ending}")


class Ignores(Repairs):
    """Answers findings with ignore comments instead of their own fixes."""

    verbs = "Added", "add"
    noun = "ignore comment"

    def __init__(self, reason: str, shown: Callable[[Report], list[Finding]]) -> None:
        super().__init__(True, shown)
        self._reason = reason

    def _takes(self, finding: Finding) -> bool:
        return is_ignorable(finding)

    def _with_fixes(self, path: str, findings: list[Finding]) -> Iterable[Finding]:
        source = Source(path, decode(python_in(path, self.changes[path].new)))
        by_statement: dict[tuple[int, int], list[Finding]] = {}
        for finding in findings:
            by_statement.setdefault(source.logical_line(source.offset(finding.location)), []).append(finding)
        for group in by_statement.values():
            yield group[0]._replace(fix=Fix("", True, (ignore_comment(source, group, self._reason),)))
