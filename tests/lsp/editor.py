"""An editor's part in a session with `mc --lsp`, over pytest-lsp's client. In a text, ‸ marks the cursor."""

import contextlib
import os
import re
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest_lsp
from lsprotocol import types
from mc_case import MC

CURSOR = "‸"
EVERYTHING = types.Range(types.Position(0, 0), types.Position(10**6, 0))


def position_of(text, offset):
    before = re.split(r"\r\n|\r|\n", text[:offset])
    return types.Position(len(before) - 1, len(before[-1].encode("utf-16-le")) // 2)


def offset_of(text, position):
    starts = [0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", text))]
    start = starts[position.line]
    return start + len(text[start:].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le"))


def edited(text, edits):
    for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
        text = text[: offset_of(text, edit.range.start)] + edit.new_text + text[offset_of(text, edit.range.end) :]
    return text


class Editor:
    def __init__(self, client, folder):
        self.client = client
        self.folder = folder
        self.drafts = {}  # by URI
        self.version = 0

    def save(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(text.encode())

    def type(self, marked, name="main.m"):
        """Opens or changes a document, which the next requests are about."""
        uri, text = (self.folder / name).as_uri(), marked.replace(CURSOR, "")
        self.version += 1
        if uri in self.drafts:
            document = types.VersionedTextDocumentIdentifier(self.version, uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        else:
            item = types.TextDocumentItem(uri, "rosettam", self.version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.drafts[uri] = text
        self.document = types.TextDocumentIdentifier(uri)
        self.cursor = position_of(text, max(0, marked.find(CURSOR)))
        self.here = {"text_document": self.document, "position": self.cursor}
        return self

    def close(self, name):
        uri = (self.folder / name).as_uri()
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri)))
        del self.drafts[uri]

    def name_of(self, uri):
        return str(Path(unquote(uri.removeprefix("file://"))).relative_to(self.folder))

    def text_of(self, uri):
        return self.drafts[uri] if uri in self.drafts else (self.folder / self.name_of(uri)).read_bytes().decode()

    def quote(self, span, uri=None):
        text = self.text_of(uri or self.document.uri)
        return text[offset_of(text, span.start) : offset_of(text, span.end)]

    def place(self, location):
        return (
            f"{self.name_of(location.uri)}:{location.range.start.line + 1} {self.quote(location.range, location.uri)}"
        )

    def after(self, edit):
        """The texts that a WorkspaceEdit changes, by name."""
        return {self.name_of(uri): edited(self.text_of(uri), edits) for uri, edits in edit.changes.items()}

    async def diagnostics(self, name="main.m"):
        await self.hints()  # they are published before any request is answered
        return list(self.client.diagnostics.get((self.folder / name).as_uri(), []))

    async def hints(self):
        return await self.client.text_document_inlay_hint_async(types.InlayHintParams(self.document, EVERYTHING))

    async def hinted(self):
        """The text, with each hint in «»."""
        edits = [types.TextEdit(types.Range(h.position, h.position), f"«{h.label}»") for h in await self.hints()]
        return edited(self.text_of(self.document.uri), edits)

    async def hover(self):
        found = await self.client.text_document_hover_async(types.HoverParams(**self.here))
        return found.contents.value if found else ""

    async def definitions(self):
        found = await self.client.text_document_definition_async(types.DefinitionParams(**self.here))
        return [self.place(location) for location in found or []]

    async def references(self):
        params = types.ReferenceParams(context=types.ReferenceContext(True), **self.here)
        return [self.place(location) for location in await self.client.text_document_references_async(params)]

    async def completions(self):
        found = await self.client.text_document_completion_async(types.CompletionParams(**self.here))
        return {item.label: item for item in found.items}

    async def fixes(self):
        params = types.CodeActionParams(
            self.document, types.Range(self.cursor, self.cursor), types.CodeActionContext([])
        )
        return await self.client.text_document_code_action_async(params)

    async def formatted(self):
        params = types.DocumentFormattingParams(self.document, types.FormattingOptions(2, True))
        return edited(self.text_of(self.document.uri), await self.client.text_document_formatting_async(params))

    async def renamed(self, name):
        return self.after(await self.client.text_document_rename_async(types.RenameParams(new_name=name, **self.here)))


@contextlib.asynccontextmanager
async def started(folder, *arguments):
    client = await pytest_lsp.ClientServerConfig([str(MC), "--lsp", *arguments]).start()
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await client.initialize_session(types.InitializeParams(capabilities, root_uri=folder.as_uri()))
    try:
        yield Editor(client, folder)
    finally:
        await client.shutdown_session()
        status = client._server.returncode
        await client.stop()
    assert (status, client.log_messages) == (0, [])


def main(file):
    """In a new process, since pytest must import its plugins itself."""
    os.execv(sys.executable, [sys.executable, "-m", "pytest", file, *sys.argv[1:]])
