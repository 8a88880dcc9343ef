"""What the editor has open. Plain data: it passes between the server and its worker."""

import json
from collections.abc import Mapping
from typing import NamedTuple


class Document(NamedTuple):
    uri: str
    path: str
    """For a notebook's cell, its URI."""
    version: int
    text: str
    notebook: str = ""
    """For a cell, the path of its notebook."""


class Snapshot(NamedTuple):
    """The editor's state at one moment. It is replaced, never changed, so identity tells what is stale."""

    documents: Mapping[str, Document] = {}
    """By path, the one edited last at the end."""
    folders: tuple[str, ...] = ()
    disk_changes: int = 0
    """How often the editor has said that files changed on disk."""
    notebooks: Mapping[str, tuple[str, ...]] = {}
    """By path, the URIs of each notebook's cells. Only those in Python are among the documents."""

    def texts(self) -> dict[str, str]:
        """Returns the content of each open file, by path."""
        texts = {path: document.text for path, document in self.documents.items() if not document.notebook}
        return texts | {path: self.notebook_text(path) for path in self.notebooks}

    def notebook_text(self, path: str) -> str:
        sources = (self.documents[uri].text if uri in self.documents else "" for uri in self.notebooks[path])
        return json.dumps({"cells": [{"cell_type": "code", "source": source} for source in sources]})

    def file_of(self, path: str) -> str:
        """Returns the file that is checked for a document."""
        return (path in self.documents and self.documents[path].notebook) or path

    def without(self, path: str) -> "Snapshot":
        return self._replace(documents={key: one for key, one in self.documents.items() if key != path})

    def having(self, document: Document) -> "Snapshot":
        return self._replace(documents={**self.without(document.path).documents, document.path: document})
