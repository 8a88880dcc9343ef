"""Notebooks in the editor: each Python cell is a document, and the worker checks them as one file."""

from collections.abc import Iterable, Iterator, Sequence

from lsprotocol import types

from hostlint.findings import Edit, Finding
from hostlint.lsp.documents import Document, Snapshot
from hostlint.lsp.positions import Lines
from hostlint.report.cells import Described, Notebooks
from hostlint.source.text import NOTEBOOK

SYNC = types.NotebookDocumentSyncOptions(
    [types.NotebookDocumentFilterWithCells([types.NotebookCellLanguage("python")], "jupyter-notebook")]
)


def opened_cells(path: str, items: Iterable[types.TextDocumentItem]) -> Iterator[Document]:
    for item in items:
        if item.language_id == "python":
            yield Document(item.uri, item.uri, item.version, item.text, notebook=path)


def rearranged(cells: Sequence[str], change: types.NotebookCellArrayChange) -> tuple[str, ...]:
    new = [cell.document for cell in change.cells or ()]
    return (*cells[: change.start], *new, *cells[change.start + change.delete_count :])


def edited(cell: Document, content: types.NotebookDocumentCellContentChanges, encoding: str) -> Document:
    """Returns a cell after some edits. For cells, editors send ranges whatever the server asks for."""
    text = cell.text
    for change in content.changes:
        if isinstance(change, types.TextDocumentContentChangePartial):
            lines = Lines(text, encoding)
            text = (
                text[: lines.offset(change.range.start)]
                + change.text
                + text[lines.offset(change.range.end) :]
            )
        else:
            text = change.text
    return cell._replace(version=content.document.version, text=text)


def in_documents(findings: Sequence[Finding], snapshot: Snapshot) -> list[Finding]:
    """Returns the findings with each place in an open notebook moved to its cell's document."""
    notebooks = Notebooks({path: snapshot.notebook_text(path).encode() for path in snapshot.notebooks})

    def moved(place: Described) -> Described:
        if place.cell and place.filename in snapshot.notebooks:
            return place._replace(filename=snapshot.notebooks[place.filename][place.cell - 1])
        return notebooks.in_file(place)

    return [
        moved(finding)._replace(related=tuple(map(moved, finding.related)))
        for finding in notebooks.by_cell(findings)
    ]


def within_cell(edit: Edit, cell: Document) -> Edit:
    """Returns an edit that fits a cell whose last line has no end, as it has in the checked text."""
    rows = Lines(cell.text, "utf-32").as_python_reads.count("\n") + 1
    if edit.end_location.row <= rows:
        return edit
    return edit._replace(content=("\n" * (edit.location.row > rows) + edit.content).removesuffix("\n"))


def notebook_path(path: str) -> str:
    """Returns the name under which a notebook is checked. One that was never saved may lack the suffix."""
    return path.removesuffix(".py").removesuffix(NOTEBOOK) + NOTEBOOK
