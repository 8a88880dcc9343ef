"""The protocol's requests and notifications, each handed to the part that deals with it."""

import asyncio
import os
import re
from typing import Any, NoReturn

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from hostlint import __version__
from hostlint.findings import Finding, Location
from hostlint.lsp import actions, hover, notebooks
from hostlint.lsp.documents import Document
from hostlint.lsp.editor import Editor
from hostlint.lsp.protocol import Protocol
from hostlint.lsp.remote import Crash, Remote
from hostlint.lsp.session import Session
from hostlint.source.discover import SUFFIXES
from hostlint.source.notebook import Notebook
from hostlint.source.text import NOTEBOOK

_WATCHED = ("**/*.{py,pyi,pyw,ipynb,toml}", "**/.gitignore")
_PARENT_SECONDS = 1.0


def _is_running(process: int) -> bool:
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def _touches(finding: Finding, start: Location, end: Location) -> bool:
    return finding.location <= end and start <= finding.end_location


class Server:
    def __init__(self, remote: Remote) -> None:
        self.lsp = LanguageServer(
            "hostlint", __version__, types.TextDocumentSyncKind.Full, notebooks.SYNC, protocol_cls=Protocol
        )
        self.editor = Editor(self.lsp, remote)
        self._tasks: list[asyncio.Task[None]] = []
        self._exit_code = 1
        documents: dict[str, Any] = {
            types.TEXT_DOCUMENT_DID_OPEN: self.did_open,
            types.TEXT_DOCUMENT_DID_CHANGE: self.did_change,
            types.TEXT_DOCUMENT_DID_CLOSE: self.did_close,
            types.NOTEBOOK_DOCUMENT_DID_OPEN: self.did_open_notebook,
            types.NOTEBOOK_DOCUMENT_DID_CHANGE: self.did_change_notebook,
            types.NOTEBOOK_DOCUMENT_DID_CLOSE: self.did_close_notebook,
        }
        # pygls's own handlers for these keep a second copy of each text, and a future for each edit.
        self.lsp.protocol.fm.builtin_features.update(documents)
        self.lsp.protocol.fm.features.update(
            {
                types.INITIALIZED: self.initialized,
                types.SHUTDOWN: self.shutdown,
                types.EXIT: self.exit,
                types.TEXT_DOCUMENT_DID_SAVE: self.did_save,
                types.WORKSPACE_DID_CHANGE_WATCHED_FILES: self.did_change_files,
                types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self.take_folders,
                types.WORKSPACE_DID_CHANGE_CONFIGURATION: lambda _: None,
                types.TEXT_DOCUMENT_DIAGNOSTIC: self.diagnostic,
                types.TEXT_DOCUMENT_CODE_ACTION: self.code_action,
                types.TEXT_DOCUMENT_HOVER: self.hover,
            }
        )
        self.lsp.protocol.fm.feature_options.update(
            {
                types.TEXT_DOCUMENT_DIAGNOSTIC: types.DiagnosticOptions(True, False, "hostlint"),
                types.TEXT_DOCUMENT_CODE_ACTION: types.CodeActionOptions(
                    [actions.QUICK_FIX, actions.FIX_ALL, actions.FIX_NOTEBOOK]
                ),
            }
        )

    def serve(self) -> NoReturn:
        self.lsp.start_io()
        self.exit()

    def shutdown(self, _: None) -> None:
        self._exit_code = 0
        for task in self._tasks:
            task.cancel()

    def exit(self, _: None = None) -> NoReturn:
        """Does not wait for the threads, which may be blocked on a pipe."""
        self.editor.remote.stop()
        os._exit(self._exit_code)

    def initialized(self, _: types.InitializedParams) -> None:
        self.take_folders()
        self._tasks = [
            asyncio.create_task(work) for work in (self.editor.keep_in_step(), self._follow_editor())
        ]
        if self.editor.can("workspace.did_change_watched_files.dynamic_registration"):
            watchers = [types.FileSystemWatcher(pattern) for pattern in _WATCHED]
            options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
            registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self.lsp.client_register_capability(types.RegistrationParams([registration]))

    async def _follow_editor(self) -> None:
        """Exits with the editor, even if another process keeps its end of the pipe open."""
        process = self.lsp.process_id
        # On Windows the test is a signal. In a container the editor's process is never to be seen.
        if process and os.name == "posix" and _is_running(process):
            while _is_running(process):
                await asyncio.sleep(_PARENT_SECONDS)
            self.exit()

    def take_folders(self, _: object = None) -> None:
        workspace = self.lsp.workspace
        uris = [folder.uri for folder in workspace.folders.values()] or [workspace.root_uri or ""]
        folders = tuple(os.path.normpath(path) for path in map(to_fs_path, uris) if path)
        self.editor.change(self.editor.snapshot._replace(folders=folders))

    def _path(self, uri: str) -> str:
        """A buffer that is not a file is checked as if it lay in the first workspace folder."""
        if path := to_fs_path(uri):
            # A notebook that is open as text is Python, as Jupytext shows it.
            return os.path.abspath(path) + ".py" * path.endswith(NOTEBOOK)
        documents = self.editor.snapshot.documents.values()
        folder = next(iter(self.editor.snapshot.folders), os.getcwd())
        new = os.path.join(folder, re.sub(r"\W", "-", uri) + ".py")
        return next((one.path for one in documents if one.uri == uri), new)

    def _document(self, uri: str) -> Document | None:
        return self.editor.snapshot.documents.get(self._path(uri))

    def _take(self, document: Document) -> None:
        self.editor.change(self.editor.snapshot.having(document), document.path)

    def did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        if item.language_id == "python" or (item.uri.endswith(SUFFIXES) and not item.uri.endswith(NOTEBOOK)):
            self._take(Document(item.uri, self._path(item.uri), item.version, item.text))

    def did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        if (document := self._document(params.text_document.uri)) and params.content_changes:
            text = params.content_changes[-1].text
            self._take(document._replace(version=params.text_document.version, text=text))

    def did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        if document := self._document(params.text_document.uri):
            self.editor.close(document)

    def _set_cells(self, path: str, cells: tuple[str, ...] | None) -> None:
        """Gives a notebook these cells or, with None, closes it."""
        snapshot = self.editor.snapshot
        others = {other: uris for other, uris in snapshot.notebooks.items() if other != path}
        self.editor.change(snapshot._replace(notebooks=others if cells is None else others | {path: cells}))
        for document in snapshot.documents.values():
            if document.notebook == path and document.uri not in (cells or ()):
                self.editor.close(document)

    def did_open_notebook(self, params: types.DidOpenNotebookDocumentParams) -> None:
        path = notebooks.notebook_path(self._path(params.notebook_document.uri))
        self._set_cells(path, tuple(cell.document for cell in params.notebook_document.cells))
        for cell in notebooks.opened_cells(path, params.cell_text_documents):
            self._take(cell)

    def did_change_notebook(self, params: types.DidChangeNotebookDocumentParams) -> None:
        path = notebooks.notebook_path(self._path(params.notebook_document.uri))
        if path not in self.editor.snapshot.notebooks or not (change := params.change.cells):
            return
        if structure := change.structure:
            self._set_cells(path, notebooks.rearranged(self.editor.snapshot.notebooks[path], structure.array))
            for cell in notebooks.opened_cells(path, structure.did_open or ()):
                self._take(cell)
        for content in change.text_content or ():
            if document := self._document(content.document.uri):
                self._take(notebooks.edited(document, content, self.editor.view().encoding))

    def did_close_notebook(self, params: types.DidCloseNotebookDocumentParams) -> None:
        self._set_cells(notebooks.notebook_path(self._path(params.notebook_document.uri)), None)

    def did_save(self, params: types.DidSaveTextDocumentParams) -> None:
        self._disk_changed(self._path(params.text_document.uri))

    def did_change_files(self, _: types.DidChangeWatchedFilesParams) -> None:
        self._disk_changed()

    def _disk_changed(self, path: str = "") -> None:
        snapshot = self.editor.snapshot
        self.editor.change(snapshot._replace(disk_changes=snapshot.disk_changes + 1), path)

    async def diagnostic(
        self, params: types.DocumentDiagnosticParams
    ) -> types.RelatedFullDocumentDiagnosticReport:
        path = self._path(params.text_document.uri)
        return types.RelatedFullDocumentDiagnosticReport(await self.editor.pull(path))

    async def code_action(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        if (document := self._document(params.text_document.uri)) is None:
            return []
        editor, path = self.editor, document.path
        findings = await editor.findings(path)
        if document.notebook:  # on save, the plain kind is asked of every cell, and this one only once
            wants_all = actions.is_wanted(actions.FIX_NOTEBOOK, params.context)
        else:
            wants_all = actions.is_wanted(actions.FIX_ALL, params.context) and any(
                one.fix for one in findings
            )
        file = document.notebook or path
        fixed = await editor.ask(Session.fixed, file) if wants_all else None
        if self._document(document.uri) is not document:
            return []  # the request's range is about an older text
        view = editor.view()
        offered: list[types.CodeAction] = []
        if findings and actions.is_wanted(actions.QUICK_FIX, params.context):
            start, end = map(view.lines(path).location, (params.range.start, params.range.end))
            offered += actions.quick_fixes(view, [one for one in findings if _touches(one, start, end)])
        return [*offered, actions.fix_all(view, file, fixed)] if isinstance(fixed, str) else offered

    async def hover(self, params: types.HoverParams) -> types.Hover | None:
        if (document := self._document(params.text_document.uri)) is None:
            return None
        view = self.editor.view()
        where = view.lines(document.path).location(params.position)
        findings = [one for one in await self.editor.findings(document.path) if _touches(one, where, where)]
        if self.editor.has_crashed(document.path):
            return None
        if (
            self._document(document.uri) is not document
            or (checked := self._as_checked(document, where)) is None
        ):
            return None
        facts = await self.editor.ask(Session.facts_at, document.notebook or document.path, checked)
        if self._document(document.uri) is not document or isinstance(facts, Crash):
            return None
        if (place := facts.declaration or next(iter(findings), None)) is None:
            return None
        formats = self.editor.can("text_document.hover.content_format") or [types.MarkupKind.Markdown]
        contents = hover.contents(findings, facts, types.MarkupKind.Markdown in formats)
        shift = where.row - checked.row if facts.declaration else 0
        start, end = (Location(row + shift, column) for row, column in (place.location, place.end_location))
        return types.Hover(contents, view.lines(document.path).range(start, end))

    def _as_checked(self, document: Document, location: Location) -> Location | None:
        """Returns where a place in a document is in the text that the worker checks."""
        if not (path := document.notebook):
            return location
        snapshot = self.editor.snapshot
        notebook = Notebook(snapshot.notebook_text(path).encode())
        return notebook.in_python(snapshot.notebooks[path].index(document.uri) + 1, location)
