"""Keeps the editor's diagnostics in step with its documents and with the disk."""

import asyncio
from collections.abc import Callable, Container, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]
from pygls.lsp.server import LanguageServer

from hostlint.engine.outcome import UNREADABLE
from hostlint.findings import Finding, Location
from hostlint.lsp.diagnostics import View
from hostlint.lsp.documents import Document, Snapshot
from hostlint.lsp.messages import Result
from hostlint.lsp.notebooks import in_documents
from hostlint.lsp.remote import Crash, Remote
from hostlint.lsp.session import Session

R = TypeVar("R")
_BURST_SECONDS = 0.05
_PAUSE_SECONDS = 0.3
_POLL_SECONDS = 1.0


def _unchecked(path: str, crash: Crash) -> Finding:
    return Finding(UNREADABLE, "", "error", str(crash), "", path, Location(1, 1), Location(2, 1))


class Editor:
    def __init__(self, server: LanguageServer, remote: Remote) -> None:
        self.server = server
        self.remote = remote
        self.snapshot = Snapshot()
        self._thread = ThreadPoolExecutor(1)
        self._changed = asyncio.Event()
        self._shown: dict[str, list[types.Diagnostic]] = {}
        """What the editor shows for each document."""
        self._problems: dict[str, Sequence[str]] = {}
        self._crashes: dict[str, Result] = {}
        """A text that crashed the worker is not tried again for every edit to another file."""

    def can(self, capability: str) -> Any:
        return get_capability(self.server.client_capabilities, capability)

    @property
    def pulls(self) -> bool:
        return self.can("text_document.diagnostic") is not None

    def _pushes(self, path: str) -> bool:
        """Returns whether a document's diagnostics are pushed. Not every editor pulls for cells."""
        return not self.pulls or self.snapshot.file_of(path) != path

    def view(self) -> View:
        return View(self.snapshot, self.server.workspace.position_encoding or "utf-16")

    def change(self, snapshot: Snapshot, path: str = "") -> None:
        """`path` is the document that the change is about, if any."""
        if snapshot.disk_changes != self.snapshot.disk_changes:
            self._crashes.clear()
        self.snapshot = snapshot
        if self._pushes(path):
            self._shown.pop(path, None)  # an edit is always answered, so that the editor sees its version
        self._crashes.pop(path, None)
        self._changed.set()

    def close(self, document: Document) -> None:
        self.change(self.snapshot.without(document.path), document.path)
        self._shown.pop(document.path, None)
        self._problems.pop(document.path, None)
        if not self.pulls or document.notebook:
            self.server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, []))

    async def ask(self, method: Callable[..., R], *arguments: Any) -> R | Crash:
        """The worker's answer for the editor's present state. Edits that come meanwhile are sent as one."""

        def ask_now() -> tuple[Snapshot, R | Crash]:
            snapshot = self.snapshot
            try:
                return snapshot, self.remote.ask(snapshot, method, *arguments)
            except Crash as crash:
                return snapshot, crash

        while True:
            snapshot, answer = await asyncio.wrap_future(self._thread.submit(ask_now))
            if snapshot is self.snapshot:
                return answer

    def has_crashed(self, path: str) -> bool:
        return path in self._crashes

    async def findings(self, path: str) -> Sequence[Finding]:
        result = self._crashes.get(path) or await self.ask(Session.check, self.snapshot.file_of(path))
        if path not in self.snapshot.documents:
            return []
        if isinstance(result, Crash):
            result = self._crashes[path] = Result([_unchecked(path, result)])
        told = {problem for problems in self._problems.values() for problem in problems}
        self._tell([problem for problem in result.problems if problem not in told])
        self._problems[path] = result.problems
        return [
            finding for finding in in_documents(result.findings, self.snapshot) if finding.filename == path
        ]

    def _tell(self, problems: Sequence[str]) -> None:
        """One message, however many problems there are; the log gets them all."""
        for problem in problems:
            self.server.window_log_message(types.LogMessageParams(types.MessageType.Error, problem))
        if problems:
            more = f" (and {len(problems) - 1} more in the server's log)" * (len(problems) > 1)
            message = types.ShowMessageParams(types.MessageType.Error, f"hostlint: {problems[0]}{more}")
            self.server.window_show_message(message)

    async def pull(self, path: str) -> list[types.Diagnostic]:
        if self.pulls and self._pushes(path):
            return []
        findings = await self.findings(path)
        diagnostics = self.view().diagnostics(findings)
        if self.pulls and path in self.snapshot.documents:
            self._shown[path] = diagnostics
        return diagnostics

    async def keep_in_step(self) -> None:
        """Runs for as long as the server does. Other documents wait longer, so as not to delay typing."""
        others_wait = False
        while True:
            if await self._changes_within(_PAUSE_SECONDS if others_wait else _POLL_SECONDS):
                while await self._changes_within(_BURST_SECONDS):
                    pass
                await self._update(set(filter(self._pushes, self.snapshot.documents)) - self._shown.keys())
                others_wait = True
            elif others_wait or await self._has_news():
                await self._update({*self._shown, *filter(self._pushes, self.snapshot.documents)})
                others_wait = False

    async def _has_news(self) -> bool:
        """With nothing to check, the worker is not woken, nor one that keeps dying started again."""
        is_needed = not all(map(self.has_crashed, self.snapshot.documents))
        return is_needed and await self.ask(Session.has_news) is True

    async def _changes_within(self, seconds: float) -> bool:
        try:
            await asyncio.wait_for(self._changed.wait(), seconds)
        except TimeoutError:
            return False
        self._changed.clear()
        return True

    async def _update(self, paths: Container[str]) -> None:
        """Pushes what has changed or, to an editor that pulls, says that something has."""
        outdated = False
        for path in [path for path in reversed(list(self.snapshot.documents)) if path in paths]:
            if self._changed.is_set():
                break
            findings = await self.findings(path)
            diagnostics, document = self.view().diagnostics(findings), self.snapshot.documents.get(path)
            if document and diagnostics != self._shown.get(path):
                self._shown[path] = diagnostics
                outdated = outdated or not self._pushes(path)
                if self._pushes(path):
                    params = types.PublishDiagnosticsParams(document.uri, diagnostics, document.version)
                    self.server.text_document_publish_diagnostics(params)
        if outdated and self.can("workspace.diagnostics.refresh_support"):
            self.server.workspace_diagnostic_refresh(None)
