"""Findings as the protocol's diagnostics."""

from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types

from hostlint.engine.outcome import UNUSED_SUPPRESSION
from hostlint.findings import Finding, Related
from hostlint.lsp.documents import Snapshot
from hostlint.lsp.positions import Lines
from hostlint.source.text import Unreadable, decode, read

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


class View:
    """The files as the editor sees them at one moment: open ones from its buffers, the rest from disk."""

    def __init__(self, snapshot: Snapshot, encoding: str) -> None:
        self.documents = snapshot.documents
        self.notebooks = snapshot.notebooks
        self.encoding = encoding
        self._lines: dict[str, Lines] = {}

    def lines(self, path: str) -> Lines:
        if path not in self._lines:
            try:
                text = self.documents[path].text if path in self.documents else decode(read(path))
            except Unreadable:
                text = ""
            self._lines[path] = Lines(text, self.encoding)
        return self._lines[path]

    def range(self, place: Finding | Related) -> types.Range:
        return self.lines(place.filename).range(place.location, place.end_location)

    def uri(self, path: str) -> str:
        return self.documents[path].uri if path in self.documents else Path(path).as_uri()

    def diagnostic(self, finding: Finding) -> types.Diagnostic:
        related = [
            types.DiagnosticRelatedInformation(
                types.Location(self.uri(one.filename), self.range(one)), one.message
            )
            for one in finding.related
        ]
        return types.Diagnostic(
            range=self.range(finding),
            message=finding.message,
            severity=_SEVERITIES[finding.severity],
            code=finding.code,
            source="hostlint",
            tags=[types.DiagnosticTag.Unnecessary] if finding.code == UNUSED_SUPPRESSION else None,
            related_information=related or None,
        )

    def diagnostics(self, findings: Iterable[Finding]) -> list[types.Diagnostic]:
        return [self.diagnostic(finding) for finding in findings]
