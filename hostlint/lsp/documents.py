"""What the editor has open. Plain data: it passes between the server and its worker."""

from collections.abc import Mapping
from typing import NamedTuple


class Document(NamedTuple):
    uri: str
    path: str
    version: int
    text: str


class Snapshot(NamedTuple):
    """The editor's state at one moment. It is replaced, never changed, so identity tells what is stale."""

    documents: Mapping[str, Document] = {}
    """By path, the one edited last at the end."""
    folders: tuple[str, ...] = ()
    disk_changes: int = 0
    """How often the editor has said that files changed on disk."""

    def without(self, path: str) -> "Snapshot":
        return self._replace(documents={key: one for key, one in self.documents.items() if key != path})

    def having(self, document: Document) -> "Snapshot":
        return self._replace(documents={**self.without(document.path).documents, document.path: document})
