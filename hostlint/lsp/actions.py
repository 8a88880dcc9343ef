"""The code actions: a finding's own fix, a comment that ignores it, and all fixes at once."""

from collections.abc import Iterable, Iterator, Sequence

from lsprotocol import types

from hostlint.engine.outcome import UNREADABLE, UNUSED_SUPPRESSION
from hostlint.findings import Edit, Finding, Location
from hostlint.lsp.diagnostics import View
from hostlint.source.suppressions import MARK, read_suppressions
from hostlint.source.text import Source

QUICK_FIX = "quickfix"
FIX_ALL = "source.fixAll.hostlint"


def is_wanted(kind: str, context: types.CodeActionContext) -> bool:
    if context.only:
        return any(kind == one or kind.startswith(one + ".") or not one for one in context.only)
    # Editors ask on every move of the cursor, which is too often to work out all the fixes.
    return kind != FIX_ALL or context.trigger_kind != types.CodeActionTriggerKind.Automatic


def ignore_comment(source: Source, finding: Finding) -> Edit:
    """Adds the rule to the statement's ignore comment, or puts one above it, where formatters leave it."""
    for comment in read_suppressions(source):
        text = source.text[source.offset(comment.location) : source.offset(comment.end_location)]
        covers = comment.first_row <= finding.location.row <= comment.last_row
        if covers and comment.rules and "ignore-file" not in text:
            row, column = comment.end_location
            return Edit(Location(row, column - 1), Location(row, column - 1), f", {finding.code}")
    start, _ = source.logical_line(source.offset(finding.location))
    indent = source.indent_at(start).replace("\f", "")
    return Edit(source.location(start), source.location(start), f"{indent}# {MARK} ignore[{finding.code}]\n")


def _change(view: View, path: str, edits: Iterable[types.TextEdit]) -> types.WorkspaceEdit:
    return types.WorkspaceEdit(changes={view.uri(path): list(edits)})


def _quick_fix(view: View, finding: Finding, title: str, edits: Iterable[Edit]) -> types.CodeAction:
    change = _change(view, finding.filename, map(view.lines(finding.filename).edit, edits))
    return types.CodeAction(title, QUICK_FIX, [view.diagnostic(finding)], edit=change)


def quick_fixes(view: View, findings: Sequence[Finding]) -> Iterator[types.CodeAction]:
    """For findings of one file."""
    for finding in findings:
        if fix := finding.fix:
            title = f"{finding.code}: {fix.message}{'' if fix.safe else ' (changes behaviour)'}"
            action = _quick_fix(view, finding, title, fix.edits)
            action.is_preferred = fix.safe
            yield action
    if ignorable := [one for one in findings if one.code not in (UNREADABLE, UNUSED_SUPPRESSION)]:
        source = Source("", view.lines(ignorable[0].filename).as_python_reads)
        for edit, finding in {ignore_comment(source, one): one for one in ignorable}.items():
            yield _quick_fix(view, finding, f"{finding.code}: Ignore this finding", [edit])


def fix_all(view: View, path: str, fixed: str) -> types.CodeAction:
    change = _change(view, path, view.lines(path).edits_to(fixed))
    return types.CodeAction("hostlint: Fix all", FIX_ALL, edit=change)
