"""The state of one editing session: open documents, Lean workers, and the way back to the user."""

import asyncio
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from wilf.lean.pool import Pool
from wilf.lean.project import Project
from wilf.lean.text import Edit
from wilf.lsp import wording
from wilf.lsp.findings import Document
from wilf.lsp.scout import Scout
from wilf.lsp.watch import watch
from wilf.prove.prover import Prover
from wilf.prove.summary import failure
from wilf.settings import Settings, load_settings


class Editor:
    def __init__(self, server: LanguageServer, options: dict[str, Any]) -> None:
        """`options` are the client's `initializationOptions`."""
        self.server = server
        self.is_vscode = bool(options.get("commandLinks"))
        self._overrides: dict[str, Any] = options.get("settings") or {}
        self.pool = Pool(load_settings(**self._overrides), notify=self._set_note)
        self.prover = Prover(self.pool)
        self.scout = Scout(self.pool, self.settings_for, self.refresh)
        self.documents: dict[str, Document] = {}
        self.jobs: dict[asyncio.Task[None], str | None] = {}
        """The actions now running, each with its progress token if the client shows progress."""
        self.note: str | None = None
        """Slow set-up that is under way, such as building the Lean library."""
        self._scouting = asyncio.create_task(self.scout.run())
        self._watchers: dict[Path, asyncio.Task[None]] = {}
        self._warnings: dict[str, list[types.Diagnostic]] = {}

    def settings_for(self, document: Document) -> Settings:
        return load_settings(document.project.root, **self._overrides)

    def open(self, item: types.TextDocumentItem) -> Document:
        self.close(item.uri)
        encoding = self.server.workspace.position_encoding or "utf-16"
        document = Document(item.uri, item.text, item.version, encoding)
        self.documents[item.uri] = document
        if (root := document.project.root) and root not in self._watchers:
            self._watchers[root] = asyncio.create_task(self._watch(root, document.project))
        return document

    def close(self, uri: str) -> None:
        if document := self.documents.pop(uri, None):
            document.close()
            self.scout.notice_change()
            self.refresh(document)
            self._warnings.pop(uri, None)

    async def shut_down(self) -> None:
        tasks = [self._scouting, *self._watchers.values(), *self.jobs]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        await self.pool.close()

    def refresh(self, document: Document) -> None:
        """Brings the document's warnings and the status bar up to date."""
        warnings = [
            types.Diagnostic(
                document.range(finding.mark.start, finding.mark.end),
                failure(answer.outcome),
                types.DiagnosticSeverity.Warning,
                source="wilf",
            )
            for finding, answer in document.answered()
            if answer.outcome and answer.outcome.status == "refuted"
        ]
        if warnings != self._warnings.get(document.uri, []):
            self._warnings[document.uri] = warnings
            self.server.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(document.uri, warnings, document.version)
            )
        busy = self.scout.busy or bool(self.jobs)
        if not busy:
            self.note = None
        if self.is_vscode:
            self.server.protocol.notify("wilf/status", {"busy": busy})

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        message = wording.without_links(f"Wilf: {message}")
        self.server.window_show_message(types.ShowMessageParams(kind, message))

    async def ask(self, question: str, button: str) -> bool:
        """For a running action: whether the user pressed the button."""
        params = types.ShowMessageRequestParams(
            types.MessageType.Info,
            wording.without_links(f"Wilf: {question}"),
            [types.MessageActionItem(button)],
        )
        with self.scout.resumed():
            choice = await self.server.window_show_message_request_async(params)
        return choice is not None

    def report(self, token: str | None, message: str) -> None:
        if token:
            report = types.WorkDoneProgressReport(message=wording.without_links(message))
            self.server.work_done_progress.report(token, report)

    async def edit(self, document: Document, edits: Iterable[Edit], label: str) -> bool:
        """Asks the client to change the present text, as one undo step. False if it would not."""
        changes = [
            types.TextEdit(document.range(*edit.span), edit.text)
            for edit in sorted(set(edits), key=lambda edit: edit.span)
        ]
        workspace = self.server.client_capabilities.workspace
        if workspace and workspace.workspace_edit and workspace.workspace_edit.document_changes:
            # With the version, a client refuses an edit that a keystroke has overtaken.
            versioned = types.OptionalVersionedTextDocumentIdentifier(
                document.uri, document.version
            )
            edit = types.WorkspaceEdit(
                document_changes=[types.TextDocumentEdit(versioned, changes)]
            )
        else:
            edit = types.WorkspaceEdit(changes={document.uri: changes})
        params = types.ApplyWorkspaceEditParams(edit, label)
        return (await self.server.workspace_apply_edit_async(params)).applied

    def _set_note(self, message: str) -> None:
        self.note = message
        self.server.window_log_message(types.LogMessageParams(types.MessageType.Info, message))
        for token in self.jobs.values():
            self.report(token, message)

    async def _watch(self, root: Path, project: Project) -> None:
        try:
            await watch(root, partial(self._rebuilt, project))
        except OSError as error:
            self.tell(
                f"Cannot watch {root} ({error}). Restart Wilf after each build.",
                types.MessageType.Warning,
            )
        finally:
            del self._watchers[root]

    async def _rebuilt(self, project: Project) -> None:
        with self.scout.paused():
            for document in self.documents.values():
                if document.project == project:
                    document.builds += 1
                    self.refresh(document)
            await self.pool.restart(project)
