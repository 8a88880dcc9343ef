"""An editor for the tests: pytest-lsp's client, talking to `hostlint server` in a process of its own."""

import asyncio
import re
import subprocess
import sys
import textwrap
from contextlib import asynccontextmanager
from pathlib import Path

from lsprotocol import types
from pytest_lsp import make_test_lsp_client

from hostlint.files import write_atomically

HOSTLINT = [sys.executable, "-P", "-m", "hostlint"]
PLUGIN = ["--plugin", str(Path(__file__).with_name("toy_rules.py"))]
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
EVERYWHERE = types.Range(types.Position(0, 0), types.Position(10_000, 0))


def write(folder, files):
    """Each file appears whole, so that a server which looks at just that moment sees no empty one."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(str(folder / name), textwrap.dedent(text).encode())


def run_hostlint(folder, *arguments):
    return subprocess.run([*HOSTLINT, *arguments], cwd=folder, capture_output=True, text=True, check=False)


def codes(diagnostics):
    return [one.code for one in diagnostics]


async def until(condition):
    async with asyncio.timeout(600):  # only ends a hang
        while not (value := condition()):
            await asyncio.sleep(0.01)
    return value


def capabilities(pull, encoding, markdown):
    formats = [types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText]
    return types.ClientCapabilities(
        general=types.GeneralClientCapabilities(position_encodings=[encoding]),
        text_document=types.TextDocumentClientCapabilities(
            diagnostic=types.DiagnosticClientCapabilities() if pull else None,
            publish_diagnostics=types.PublishDiagnosticsClientCapabilities(),
            hover=types.HoverClientCapabilities(content_format=formats),
        ),
        notebook_document=types.NotebookDocumentClientCapabilities(
            types.NotebookDocumentSyncClientCapabilities()
        ),
        workspace=types.WorkspaceClientCapabilities(
            diagnostics=types.DiagnosticWorkspaceClientCapabilities(refresh_support=pull),
            did_change_watched_files=types.DidChangeWatchedFilesClientCapabilities(dynamic_registration=True),
        ),
    )


class Editor:
    def __init__(self, encoding):
        self.encoding = encoding
        self.client = make_test_lsp_client()
        self.texts, self.versions, self.published, self.registered = {}, {}, [], []
        features = self.client.protocol.fm.features
        features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = self.published.append
        features[types.CLIENT_REGISTER_CAPABILITY] = lambda params: self.registered.extend(
            params.registrations
        )

    @property
    def messages(self):
        return [one.message for one in self.client.messages]

    def open(self, file, text=None, language="python"):
        """`file` is a path or, for a buffer that is no file, a URI."""
        uri = file if isinstance(file, str) else file.as_uri()
        self.texts[uri] = file.read_text(encoding="utf-8") if text is None else text
        self.versions[uri] = 1
        item = types.TextDocumentItem(uri, language, 1, self.texts[uri])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return uri

    def edit(self, uri, text):
        self.texts[uri] = text
        self.versions[uri] += 1
        name = types.VersionedTextDocumentIdentifier(self.versions[uri], uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(name, [change]))

    def close(self, uri):
        del self.texts[uri]
        self.client.text_document_did_close(
            types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri))
        )

    def reset(self):
        for uri in list(self.texts):
            self.close(uri)
        self.client.messages.clear()

    def report_change(self, path):
        event = types.FileEvent(path.as_uri(), types.FileChangeType.Changed)
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    async def pull(self, uri):
        params = types.DocumentDiagnosticParams(types.TextDocumentIdentifier(uri))
        return list((await self.client.text_document_diagnostic_async(params)).items)

    async def pushed(self, uri, expected):
        """Waits until the codes that were last published, for the present text, are those expected."""

        def latest():
            last = next((one for one in reversed(self.published) if one.uri == uri), None)
            is_current = last and last.version == self.versions[uri]
            return last if is_current and codes(last.diagnostics) == expected else None

        return (await until(latest)).diagnostics

    async def actions(self, uri, only=None, where=EVERYWHERE):
        context = types.CodeActionContext([], only=[only] if only else None)
        params = types.CodeActionParams(types.TextDocumentIdentifier(uri), where, context)
        return await self.client.text_document_code_action_async(params)

    async def hover(self, uri, needle):
        """Hovers over the first character of some text."""
        *above, line = re.split(r"\r\n?|\n", self.texts[uri].partition(needle)[0])
        codec, unit = CODECS[self.encoding]
        position = types.Position(len(above), len(line.encode(codec)) // unit)
        params = types.HoverParams(types.TextDocumentIdentifier(uri), position)
        return await self.client.text_document_hover_async(params)

    def offset(self, text, position):
        codec, unit = CODECS[self.encoding]
        start = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text))][position.line]
        return start + len(text[start:].encode(codec)[: position.character * unit].decode(codec))

    def marked(self, uri, where):
        text = self.texts[uri]
        return text[self.offset(text, where.start) : self.offset(text, where.end)]

    def apply(self, action):
        ((uri, edits),) = action.edit.changes.items()
        self.edit(uri, text := self.edited(uri, edits))
        return text

    def edited(self, uri, edits):
        text = old = self.texts[uri]
        spans = [(self.offset(old, one.range.start), self.offset(old, one.range.end), one) for one in edits]
        for start, end, edit in sorted(spans, key=lambda span: span[:2])[::-1]:
            text = text[:start] + edit.new_text + text[end:]
        return text


@asynccontextmanager
async def started(*flags, pull=True, encoding="utf-16", markdown=True, folders=(), process_id=None):
    editor = Editor(encoding)
    client = editor.client
    await client.start_io(*HOSTLINT, "server", *flags)
    params = types.InitializeParams(
        capabilities(pull, encoding, markdown),
        process_id=process_id,
        workspace_folders=[types.WorkspaceFolder(folder.as_uri(), folder.name) for folder in folders],
    )
    editor.offers = (await client.initialize_session(params)).capabilities
    editor.process = client._server
    try:
        yield editor
    finally:
        if editor.process.returncode is None:
            await client.shutdown_session()
        await client.stop()
