"""Notebook documents: findings, edits, fixes and hovers by cell."""

from contextlib import contextmanager
from pathlib import Path

import pytest
from lsprotocol import types

from .driver import started, until, write

pytestmark = pytest.mark.asyncio(loop_scope="session")
TIMER = (
    "import threading\n\nasync def tick(): ...",
    "%%time\n!echo don't\n'😀'; threading.Timer(1, tick).start()",
)


class Notebook:
    def __init__(self, editor, uri):
        self.editor, self.uri, self.count = editor, uri, 0

    def cells(self, sources):
        """Returns new cells, and their documents. A source that starts with `#` is Markdown."""
        cells, items = [], []
        for source in sources:
            self.count += 1
            uri, is_text = (
                f"vscode-notebook-cell:{self.uri.partition(':')[2]}#{self.count}",
                source[:1] == "#",
            )
            self.editor.texts[uri], self.editor.versions[uri] = source, 1
            cells.append(types.NotebookCell(types.NotebookCellKind(1 if is_text else 2), uri))
            items.append(types.TextDocumentItem(uri, "markdown" if is_text else "python", 1, source))
        return cells, items

    def change(self, **changes):
        event = types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(**changes))
        name = types.VersionedNotebookDocumentIdentifier(2, self.uri)
        self.editor.client.notebook_document_did_change(types.DidChangeNotebookDocumentParams(name, event))

    def type(self, uri, where, text):
        self.editor.texts[uri] = self.editor.edited(uri, [types.TextEdit(where, text)])
        self.editor.versions[uri] += 1
        name = types.VersionedTextDocumentIdentifier(self.editor.versions[uri], uri)
        edit = types.TextDocumentContentChangePartial(where, text)
        self.change(text_content=[types.NotebookDocumentCellContentChanges(name, [edit])])


@contextmanager
def opened(editor, uri, *sources):
    notebook = Notebook(editor, uri)
    cells, items = notebook.cells(sources)
    document = types.NotebookDocument(uri, "jupyter-notebook", 1, cells)
    editor.client.notebook_document_did_open(types.DidOpenNotebookDocumentParams(document, items))
    yield notebook, *(item.uri for item in items)
    name = types.NotebookDocumentIdentifier(uri)
    editor.client.notebook_document_did_close(types.DidCloseNotebookDocumentParams(name, []))
    editor.texts.clear()


@pytest.mark.parametrize("is_saved", [True, False])
async def test_findings_follow_edits_of_any_cell(editor, project, is_saved):
    assert editor.offers.notebook_document_sync
    uri = (project / "a.ipynb").as_uri() if is_saved else "untitled:Untitled-1"
    with opened(editor, uri, "# Title (", *TIMER) as (notebook, _, first, second):
        (diagnostic,) = await editor.pushed(second, ["HL303"])
        assert (diagnostic.range.start.line, editor.marked(second, diagnostic.range)) == (2, "tick")
        assert first in [related.location.uri for related in diagnostic.related_information]
        assert await editor.pull(second) == []
        notebook.type(second, diagnostic.range, "print")
        await editor.pushed(second, [])
        cells, items = notebook.cells(["async def print(): ..."])
        array = types.NotebookCellArrayChange(0, 1, cells)
        notebook.change(structure=types.NotebookDocumentCellChangeStructure(array, items))
        await editor.pushed(second, ["HL303"])
    await until(lambda: not [params for params in editor.published if params.uri == second][-1].diagnostics)


async def test_fixes_are_made_in_their_cells(project):
    rules = Path(__file__).parents[1] / "cli" / "data" / "demo_rules.py"
    async with started("--plugin", str(rules), "--unsafe-fixes") as editor:
        sources = "import json", "# Text", "%%time\nshout()", "old()"
        with opened(editor, (project / "a.ipynb").as_uri(), *sources) as (_, first, _, second, third):

            def after(action):
                return {uri: editor.edited(uri, edits) for uri, edits in action.edit.changes.items()}

            fix, ignore = await editor.actions(second, "quickfix")
            fixed = {first: "import json\nimport logging", second: "%%time\nlogging.warning()"}
            assert after(fix) == fixed
            assert after(ignore) == {second: "%%time\n# hostlint: ignore[T003]\nshout()"}
            assert not await editor.actions(second, "source.fixAll")
            (everything,) = await editor.actions(first, "notebook.source.fixAll")
            assert after(everything) == fixed | {third: "new()"}


async def test_a_hover_shows_the_hosts_signature(editor, project):
    host = "class Bus:\n    def send(self, topic): ...\n"
    write(project, {"hostlint.toml": "[hosts.bus]\napi = 'acme.Bus'\n", "acme.py": host})
    sources = "x = 1\ny = 2", "%%time\ndef setup(bus):\n    bus.send('a')"
    with opened(editor, (project / "a.ipynb").as_uri(), *sources) as (_, _, cell):
        hover = await editor.hover(cell, "send")
        assert "send(topic)" in hover.contents.value and editor.marked(cell, hover.range) == "send"
        assert await editor.hover(cell, "time") is None


async def test_a_notebook_that_is_shown_as_python_is_checked_as_python(editor, project):
    uri = editor.open(project / "a.ipynb", f"{TIMER[0]}\nthreading.Timer(1, tick).start()\n")
    assert [diagnostic.code for diagnostic in await editor.pull(uri)] == ["HL303"]
