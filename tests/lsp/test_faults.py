"""A restless user, dying processes and a read-only file, against the real server."""

import asyncio
import random
import re
from contextlib import suppress

import psutil
import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcRequestCancelled

from leaning import alive
from lsp.client import eventually, serving
from lsp.conftest import PATIENT
from lsp.statements import EASY

STEPS = 1000
HEAD = "import Wilf\n\ndef limit := 7\n\n"
# Each is true for some numbers only, so a stale or misplaced proof does not check.
CLAIMS = [
    "(a : Nat) (h : a < {}) : a < 5",
    ": {} < limit",
    "(𝓧 : List Nat) : (𝓧 ++ [{}]).getLast? ≠ some 3",
    "(n : Nat) : Wilf.sum (fun k => Wilf.choose n k) (n + 1) + {} % 2 = 2 ^ n",
]
NOISE = ["-- 𝓝 sorry", "/- sorry\u2028-/", '#check "sorry"']
# With this below, keeping one old text for each step would cost 200 MB.
BALLAST = f"/- 𝓝{' ballast' * 6000} -/\n"


class User:
    """Works on a file of blocks between blank lines, and keeps what Wilf wrote."""

    def __init__(self, editor, seed):
        self.editor, self.rng, self.made = editor, random.Random(seed), 0
        blocks = "".join(self.theorem(claim) for claim in CLAIMS)
        self.file = editor.open(HEAD + blocks + BALLAST)
        self.running, self.written = {}, []
        self.apply, self.file.apply = self.file.apply, self.receive

    def theorem(self, claim=None):
        self.made += 1
        claim = (claim or self.rng.choice(CLAIMS)).format(self.rng.randrange(10))
        return f"theorem t{self.made} {claim} := by\n  sorry\n\n"

    def receive(self, edits):
        file = self.file
        for edit in edits:
            start, end = file.offset(edit.range.start), file.offset(edit.range.end)
            opening = file.text[:start].rpartition("\n\n")[2]
            assert opening.startswith("theorem") and opening.endswith(":= by\n  ")
            assert file.text[start:end] == "sorry"
            self.written.append(f"{file.text.splitlines()[2]}\n{opening}{edit.new_text}\n")
        self.apply(edits)

    def pick(self, pattern):
        return self.rng.choice([*re.finditer(pattern, self.file.text, re.DOTALL)] or [None])

    def replace(self, pattern, text):
        if found := self.pick(pattern):
            self.file.type(found.start(), text, over=found[0])

    def edit(self):
        rng, gap = self.rng, r"(?<=\n\n)(?!def)"
        crowded = self.file.text.count("\n\n") > 9
        pattern, text = rng.choice(
            [
                (r"(?<=\n\n)(?!def)[^\n].*?\n\n", "") if crowded else (gap, self.theorem()),
                (r"(?<=\n\n)(?:-- |/- s|#).*?\n\n", ""),
                (gap, rng.choice(NOISE) + "\n\n"),
                (
                    r"(?<=:= )\d|(?<=\(h : a < )\d|(?<=: )\d|(?<=\[)\d|\d(?= %)",
                    str(rng.randrange(10)),
                ),
                (r"(?<=:= by\n  )(?!sorry).*?(?=\n\n)", "sorry"),
                (r"(?<=  )sorry", "sorr"),
            ]
        )
        self.replace(pattern, text)

    async def hover(self):
        found = self.pick("sorry")
        await self.file.hover(found.start() if found else 0)

    async def click(self):
        found = self.pick("(?<=  )sorry")
        offered = await self.file.actions(found.start() if found else 0)
        wanted = [a.command for a in offered if a.title.startswith(("prove", "insert", "wz_"))]
        if wanted:
            command, key = self.rng.choice(wanted), f"click {len(self.running)}"
            params = types.ExecuteCommandParams(command.command, command.arguments)
            self.running[key] = self.editor.client.protocol.send_request_async(
                types.WORKSPACE_EXECUTE_COMMAND, params, msg_id=key
            )
            if self.rng.random() < 0.3:
                self.editor.overtake = self.edit

    async def cancel(self):
        client, way = self.editor.client, self.rng.randrange(3)
        waiting = [key for key, reply in self.running.items() if not reply.done()]
        if way == 0 and waiting:
            client.protocol.notify(types.CANCEL_REQUEST, types.CancelParams(waiting[-1]))
        elif way == 1 and self.editor.progress:
            token = self.editor.progress[-1].token
            client.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams(token))
        elif way == 2:
            with suppress(JsonRpcRequestCancelled):
                here = {"line": 0, "character": 0}
                target = {"uri": self.file.uri, "version": self.file.version}
                target["range"] = {"start": here, "end": here}
                await self.editor.execute("wilf.action.cancel", [target])

    async def settle(self):
        for reply in self.running.values():
            with suppress(JsonRpcRequestCancelled):
                await asyncio.wait_for(reply, 300)

    async def prove_all(self):
        """In a file without mistakes, and with a keystroke that overtakes the edit."""
        self.file.type(len(self.file.text) - len(BALLAST), self.theorem())
        while self.pick(r"sorr\n"):
            self.replace(r"sorr\n", "sorry\n")
        self.editor.overtake = self.edit
        await self.file.act("prove every", at=0)

    async def step(self):
        self.edit()
        await self.rng.choices([self.hover, self.click, self.cancel], [5, 2, 2])[0]()
        await asyncio.sleep(self.rng.expovariate(300))


@pytest.mark.parametrize("seed", [0])
async def test_a_thousand_edits_hovers_and_cancellations(folder, fresh_lean, seed):
    seen = set()
    async with serving(folder, **PATIENT) as editor:
        server, user = psutil.Process(editor.process.pid), User(editor, seed)
        file = user.file
        await user.prove_all()
        for number in range(1, STEPS + 1):
            await user.step()
            if number % 100 == 0:
                await user.settle()
                await user.prove_all()
                seen.update(server.children(recursive=True))
            if number == 100:
                early = server.memory_info().rss
            if number == 550:
                user.rng.choice(server.children()).kill()
        assert server.memory_info().rss - early < 25 << 20

        editor.overtake = None
        before = file.text
        file.type(len(HEAD), EASY + "\n")
        await file.act("prove this", at=file.text.index("sorry"))
        assert (
            file.text
            == f"{before[: len(HEAD)]}{EASY.replace('sorry', 'omega')}\n{before[len(HEAD) :]}"
        )
        assert len(server.children(recursive=True)) == 2  # for the imports, and for headers
    await eventually(lambda: not any(map(alive, seen)))
    assert "Traceback" not in editor.log and not editor.failures
    assert user.written
    parts = (f"namespace N{n}\n{text}end N{n}\n" for n, text in enumerate(set(user.written)))
    assert "error" not in await fresh_lean("import Wilf\n" + "".join(parts))


async def test_a_server_killed_in_mid_proof_leaves_nothing_and_the_next_works(folder, editor):
    marker = folder / "running"
    # A loop that never looks for a cancellation.
    text = f'#eval do\n  IO.FS.writeFile "{marker.as_posix()}" ""\n  while true do pure ()\n{EASY}'
    async with serving(folder, background=False, **PATIENT) as doomed:
        file = doomed.open(text)
        proving = asyncio.create_task(file.act("prove this"))
        await eventually(marker.exists)
        running = psutil.Process(doomed.process.pid).children(recursive=True)
        doomed.process.kill()
        await doomed.process.wait()
        proving.cancel()
        await eventually(lambda: not any(map(alive, running)))
    assert running and file.text == text
    again = editor.open(EASY)
    await again.act("prove this")
    assert "sorry" not in again.text


async def test_a_read_only_file_is_left_alone_with_a_reason(editor):
    file = editor.open(EASY)
    file.read_only = True
    await file.act("prove this")
    assert file.text == EASY and "read-only" in editor.messages[-1]
    file.read_only = False
    await file.act("insert the checked proof")
    assert "sorry" not in file.text
