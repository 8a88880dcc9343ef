"""The code actions: a finding's own fix, a comment that ignores it, and all fixes at once."""

from collections.abc import Iterable, Iterator, Sequence

from lsprotocol import types

from hostlint.findings import Edit, Finding
from hostlint.fixes.ignores import ignore_comment, is_ignorable
from hostlint.lsp.diagnostics import View
from hostlint.source.text import Source

QUICK_FIX = "quickfix"
FIX_ALL = "source.fixAll.hostlint"


def is_wanted(kind: str, context: types.CodeActionContext) -> bool:
    if context.only:
        return any(kind == one or kind.startswith(one + ".") or not one for one in context.only)
    # Editors ask on every move of the cursor, which is too often to work out all the fixes.
    return kind != FIX_ALL or context.trigger_kind != types.CodeActionTriggerKind.Automatic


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
    if ignorable := list(filter(is_ignorable, findings)):
        source = Source("", view.lines(ignorable[0].filename).as_python_reads)
        for edit, finding in {ignore_comment(source, [finding]): finding for finding in ignorable}.items():
            yield _quick_fix(view, finding, f"{finding.code}: Ignore this finding", [edit])


def fix_all(view: View, path: str, fixed: str) -> types.CodeAction:
    change = _change(view, path, view.lines(path).edits_to(fixed))
    return types.CodeAction("hostlint: Fix all", FIX_ALL, edit=change)
