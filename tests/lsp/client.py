"""An editor for the tests: a real protocol client that talks to a real `wilf serve`.

It counts positions by itself, so that it cannot share a mistake with the server.
"""

import asyncio
import json
import os
import re
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import unquote

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pygls.protocol import default_converter

import wilf

PATIENCE = 300
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def make_project(root):
    root.mkdir(parents=True, exist_ok=True)
    (root / "lakefile.toml").write_text('name = "demo"\n\n[[lean_lib]]\nname = "Demo"\n')
    toolchain = Path(__file__).parents[2] / "lean" / "lean-toolchain"
    (root / "lean-toolchain").write_text(toolchain.read_text())
    return root


def converter():
    """lsprotocol takes every code action that has a command for a bare command."""
    made = default_converter()
    made.register_structure_hook(
        types.Command | types.CodeAction, lambda data, _: made.structure(data, types.CodeAction)
    )
    return made


async def eventually(probe, pause=0.05):
    async with asyncio.timeout(PATIENCE):
        while True:
            found = probe()
            if found := await found if asyncio.iscoroutine(found) else found:
                return found
            await asyncio.sleep(pause)


class File:
    def __init__(self, editor, path, text):
        self.editor, self.path, self.uri = editor, path, path.as_uri()
        self.text, self.version = text, 1
        self.id = types.TextDocumentIdentifier(self.uri)
        self.warnings = []
        self.undo_steps = 0
        self.read_only = False

    def position(self, offset):
        codec, unit = CODECS[self.editor.encoding]
        before = self.text[:offset]
        return types.Position(
            before.count("\n"), len(before.rpartition("\n")[2].encode(codec)) // unit
        )

    def offset(self, position):
        codec, unit = CODECS[self.editor.encoding]
        lines = self.text.split("\n")
        column = lines[position.line].encode(codec)[: position.character * unit].decode(codec)
        return sum(len(line) + 1 for line in lines[: position.line]) + len(column)

    def find(self, at):
        """An offset, or where a string first stands."""
        return at if isinstance(at, int) else self.text.index(at)

    def type(self, at, text, *, over=""):
        start = self.find(at)
        assert self.text.startswith(over, start)
        span = types.Range(self.position(start), self.position(start + len(over)))
        self.text = self.text[:start] + text + self.text[start + len(over) :]
        self.version += 1
        self.editor.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(self.version, self.uri),
                [types.TextDocumentContentChangePartial(span, text)],
            )
        )

    def apply(self, edits):
        spans = [(self.offset(e.range.start), self.offset(e.range.end), e.new_text) for e in edits]
        for start, end, text in sorted(spans, reverse=True):
            self.type(start, text, over=self.text[start:end])
        self.undo_steps += 1

    async def hover(self, at="sorry"):
        params = types.HoverParams(self.id, self.position(self.find(at)))
        hover = await self.editor.client.text_document_hover_async(params)
        return hover and hover.contents.value

    async def answer(self, at="sorry", pause=0.05):
        """The hover, once Wilf has stopped looking."""

        async def settled():
            text = await self.hover(at)
            return None if text and "still looking" in text else [text]

        return (await eventually(settled, pause))[0]

    async def click(self, hover):
        command, arguments = re.search(r"\]\(command:([\w.]+)\?([^)]+)\)", hover).groups()
        await self.editor.execute(command, json.loads(unquote(arguments)))

    async def actions(self, at="sorry", selected=""):
        start = self.find(at)
        span = types.Range(self.position(start), self.position(start + len(selected)))
        params = types.CodeActionParams(self.id, span, types.CodeActionContext([]))
        return await self.editor.client.text_document_code_action_async(params)

    async def titles(self, at="sorry", selected=""):
        return [action.title for action in await self.actions(at, selected)]

    async def act(self, title, at="sorry", selected=""):
        offered = await self.actions(at, selected)
        (command,) = (action.command for action in offered if action.title.startswith(title))
        await self.editor.execute(command.command, command.arguments)


class Editor:
    def __init__(self, root, encoding):
        self.root, self.encoding = root, encoding
        self.files, self.failures, self.log = {}, [], ""
        self.reset()
        self.client = LanguageClient("tests", "0", converter_factory=converter)
        for method, handler in {
            types.WORKSPACE_APPLY_EDIT: lambda params: self._apply(params.edit),
            types.WINDOW_SHOW_MESSAGE: lambda params: self.messages.append(params.message),
            types.WINDOW_SHOW_MESSAGE_REQUEST: lambda params: self._choose(params),
            types.WINDOW_WORK_DONE_PROGRESS_CREATE: lambda params: None,
            types.WINDOW_LOG_MESSAGE: lambda params: None,
            types.PROGRESS: lambda params: self.progress.append(params),
            types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: lambda params: self._warn(params),
            "wilf/status": lambda params: setattr(self, "busy", params.busy),
        }.items():
            self.client.feature(method)(handler)

    def reset(self):
        for file in self.files.values():
            self.client.text_document_did_close(types.DidCloseTextDocumentParams(file.id))
        self.files, self.messages, self.questions, self.progress = {}, [], [], []
        self.busy = False
        self.accepts_offers = False
        self.overtake = None
        """Typing that the user gets in just as the server's next edit arrives."""

    @property
    def process(self):
        return self.client._server

    def open(self, text, path=None):
        """Files share a path by default, and so a warm worker."""
        file = File(self, path or self.root / "Demo.lean", text)
        self.files[file.uri] = file
        item = types.TextDocumentItem(file.uri, "lean4", file.version, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return file

    async def execute(self, command, arguments):
        params = types.ExecuteCommandParams(command, arguments)
        await asyncio.wait_for(self.client.workspace_execute_command_async(params), PATIENCE)

    def _apply(self, edit):
        if typing := self.overtake:
            self.overtake = None
            typing()
        (change,) = edit.document_changes
        file = self.files[change.text_document.uri]
        if file.read_only or change.text_document.version != file.version:
            return types.ApplyWorkspaceEditResult(applied=False)
        try:
            file.apply(change.edits)
        except AssertionError as error:  # which pygls would only send to the server
            self.failures.append(error)
        return types.ApplyWorkspaceEditResult(applied=True)

    def _choose(self, params):
        self.questions.append(params.message)
        return params.actions[0] if self.accepts_offers else None

    def _warn(self, params):
        if file := self.files.get(params.uri):
            file.warnings = list(params.diagnostics)


@asynccontextmanager
async def serving(root, encoding="utf-16", *, links=True, variables=(), **settings):
    editor = Editor(root, encoding)
    client = editor.client
    environment = {**os.environ, "PYTHONPATH": str(Path(wilf.__file__).parents[1])}
    environment.update(variables)
    await client.start_io(sys.executable, "-m", "wilf", "serve", env=environment)
    log = asyncio.create_task(editor.process.stderr.read())
    try:
        capabilities = types.ClientCapabilities(
            general=types.GeneralClientCapabilities(position_encodings=[encoding]),
            window=types.WindowClientCapabilities(work_done_progress=True),
            workspace=types.WorkspaceClientCapabilities(
                apply_edit=True,
                workspace_edit=types.WorkspaceEditClientCapabilities(document_changes=True),
            ),
        )
        options = {"commandLinks": links, "settings": settings}
        result = await client.initialize_async(
            types.InitializeParams(capabilities, initialization_options=options)
        )
        assert result.capabilities.position_encoding == encoding
        client.initialized(types.InitializedParams())
        yield editor
    finally:
        if editor.process.returncode is None:
            await asyncio.wait_for(client.shutdown_async(None), 60)
            client.exit(None)
        await asyncio.wait_for(client.stop(), 60)
        editor.log = (await log).decode()
        print(editor.log, end="", file=sys.stderr)
