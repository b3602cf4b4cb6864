"""`wilf serve`: the protocol's messages, each handed to the part that answers it.

Hover and the list of code actions are plain functions: they cannot wait for Lean, so they never do.
"""

import json
import sys
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import quote

import attrs
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from wilf import __version__
from wilf.errors import WilfError
from wilf.lsp import wording
from wilf.lsp.actions import load_actions
from wilf.lsp.editor import Editor
from wilf.lsp.job import Job, Place

COMMAND_PREFIX = "wilf.action."


@attrs.frozen
class Target:
    """The one argument of every command: where the user was."""

    uri: str
    version: int
    range: types.Range


class WilfServer(LanguageServer):
    editor: Editor

    def __init__(self) -> None:
        super().__init__("wilf", __version__)
        self.actions = load_actions()
        self.converter = self.protocol._converter
        features: dict[str, Callable[..., Any]] = {
            types.INITIALIZE: self.on_initialize,
            types.SHUTDOWN: self.on_shutdown,
            types.TEXT_DOCUMENT_HOVER: self.on_hover,
            types.TEXT_DOCUMENT_CODE_ACTION: self.on_code_action,
            "wilf/cursor": self.on_cursor,
        }
        for method, handler in features.items():
            self.feature(method)(partial(handler))
        # These replace pygls's own: it would keep a second copy of each file, and its commands go
        # on running after they are cancelled.
        self.protocol.fm.builtin_features.update(
            {
                types.TEXT_DOCUMENT_DID_OPEN: self.on_open,
                types.TEXT_DOCUMENT_DID_CHANGE: self.on_change,
                types.TEXT_DOCUMENT_DID_CLOSE: self.on_close,
                types.WORKSPACE_EXECUTE_COMMAND: self.on_command,
            }
        )
        for name in self.actions:
            self.command(COMMAND_PREFIX + name)(partial(self.on_command))

    def on_initialize(self, params: types.InitializeParams) -> None:
        try:
            self.editor = Editor(self, params.initialization_options or {})
        except WilfError as error:
            raise JsonRpcInvalidParams(str(error)) from None

    async def on_shutdown(self, _: None) -> None:
        await self.editor.shut_down()

    def on_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self.editor.scout.follow(self.editor.open(params.text_document), 0)

    def on_change(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self.editor.documents.get(params.text_document.uri):
            for change in params.content_changes:
                self.editor.scout.follow(document, document.change(change))
            document.version = params.text_document.version
            self.editor.scout.notice_change()
            self.editor.refresh(document)

    def on_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self.editor.close(params.text_document.uri)

    def on_cursor(self, params: Any) -> None:
        if document := self.editor.documents.get(params.textDocument.uri):
            position = types.Position(params.position.line, params.position.character)
            self.editor.scout.follow(document, document.offset(position))

    def on_hover(self, params: types.HoverParams) -> types.Hover | None:
        place = self._place(params.text_document.uri, types.Range(params.position, params.position))
        finding = place.finding() if place else None
        if not (place and finding and finding.mark.start <= place.start <= finding.mark.end):
            return None
        word = place.document.range(finding.mark.start, finding.mark.end)
        if finding.tree:
            text = wording.working(finding.tree)
        elif outcome := place.outcome():
            text = wording.hover(outcome, partial(self._link, place))
        else:
            self.editor.scout.hurry(place.document, finding)
            text = wording.looking(self.editor.note)
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text), word)

    def on_code_action(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        kind = types.CodeActionKind.QuickFix
        invoked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
        place = self._place(params.text_document.uri, params.range, invoked)
        if place is None or kind not in (params.context.only or [kind]):
            return []
        self.editor.scout.follow(place.document, place.start)
        arguments = self._arguments(place)
        return [
            types.CodeAction(
                title,
                kind,
                command=types.Command(title, COMMAND_PREFIX + name, arguments=arguments),
            )
            for name, action in self.actions.items()
            if (title := action.title(place))
        ]

    async def on_command(self, params: types.ExecuteCommandParams) -> None:
        try:
            action = self.actions[params.command.removeprefix(COMMAND_PREFIX)]
            (target,) = self.converter.structure(params.arguments, list[Target])
        except Exception:
            usage = f"Commands are {COMMAND_PREFIX}NAME, with one argument {{uri, version, range}}."
            raise JsonRpcInvalidParams(usage) from None
        place = self._place(target.uri, target.range)
        if place is None or place.document.version != target.version:
            self.editor.tell("The file changed since that was offered. Please ask again.")
        else:
            await Job(place, action.name).run(action)

    def _place(self, uri: str, range: types.Range, invoked: bool = True) -> Place | None:
        if (document := self.editor.documents.get(uri)) is None:
            return None
        start, end = sorted([document.offset(range.start), document.offset(range.end)])
        return Place(self.editor, document, start, end, invoked)

    def _arguments(self, place: Place) -> list[Any]:
        document = place.document
        target = Target(document.uri, document.version, document.range(place.start, place.end))
        return [self.converter.unstructure(target)]

    def _link(self, place: Place, name: str, label: str) -> str:
        if not self.editor.is_vscode:  # Only VS Code follows links to commands.
            return f"{label}: see the code actions."
        query = quote(json.dumps(self._arguments(place)), safe="")
        return f"[{label}](command:{COMMAND_PREFIX}{name}?{query})"


def serve() -> None:
    # The engine's algebra runs on a thread. Each message crosses threads several times, and would
    # wait out Python's default 5 ms turn at every crossing.
    sys.setswitchinterval(0.0005)
    protocol_output, sys.stdout = sys.stdout.buffer, sys.stderr
    WilfServer().start_io(stdout=protocol_output)
