"""The code actions: a finding's own fix, a comment that ignores it, and all fixes at once."""

from collections.abc import Iterable, Iterator, Sequence

from lsprotocol import types

from hostlint.findings import Edit, Finding
from hostlint.fixes.ignores import ignore_comment, is_ignorable
from hostlint.lsp.diagnostics import View
from hostlint.lsp.notebooks import within_cell
from hostlint.source.notebook import Notebook
from hostlint.source.text import Source

QUICK_FIX = "quickfix"
FIX_ALL = "source.fixAll.hostlint"
FIX_NOTEBOOK = f"notebook.{FIX_ALL}"


def is_wanted(kind: str, context: types.CodeActionContext) -> bool:
    if context.only:
        return any(kind == one or kind.startswith(one + ".") or not one for one in context.only)
    # Editors ask on every move of the cursor, which is too often to work out all the fixes.
    return kind == QUICK_FIX or context.trigger_kind != types.CodeActionTriggerKind.Automatic


def _quick_fix(view: View, finding: Finding, title: str, edits: Iterable[Edit]) -> types.CodeAction:
    changes: dict[str, list[types.TextEdit]] = {}
    for edit in edits:
        path = finding.filename
        if edit.cell:
            path = view.notebooks[view.documents[path].notebook][edit.cell - 1]
            edit = within_cell(edit, view.documents[path])
        changes.setdefault(view.uri(path), []).append(view.lines(path).edit(edit))
    return types.CodeAction(title, QUICK_FIX, [view.diagnostic(finding)], edit=types.WorkspaceEdit(changes))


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
    """`fixed` is the new content of a file or a whole notebook."""
    kind, texts = FIX_ALL, {path: fixed}
    if path in view.notebooks:
        sources = Notebook(fixed.encode()).sources.values()
        kind, texts = FIX_NOTEBOOK, dict(zip(view.notebooks[path], sources, strict=True))
    changes = {
        view.uri(part): edits
        for part, text in texts.items()
        if part in view.documents and (edits := list(view.lines(part).edits_to(text)))
    }
    return types.CodeAction("hostlint: Fix all", kind, edit=types.WorkspaceEdit(changes))
