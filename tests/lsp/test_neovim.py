import asyncio
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from lsp.statements import EASY

MANUAL = Path(__file__).parents[2] / "docs" / "other-editors.md"


@pytest.mark.skipif(not shutil.which("nvim"), reason="Neovim is not on PATH")
async def test_the_manuals_set_up_works(folder, fresh_lean, wilf_on_path, tmp_path):
    snippet = re.search(r"```lua\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]
    (tmp_path / "init.lua").write_text(snippet)
    file = folder / "FromNeovim.lean"
    file.write_text(EASY.replace("sorry", "/- 𝓝 -/ sorry"), encoding="utf-8", newline="\r\n")
    drive = f"autocmd VimEnter * ++nested luafile {Path(__file__).with_name('neovim.lua')}"
    neovim = await asyncio.create_subprocess_exec(
        *["nvim", "--headless", "-n", "-i", "NONE", "-u", tmp_path / "init.lua", "-c", drive, file],
        env={**os.environ, **wilf_on_path, "XDG_STATE_HOME": str(tmp_path)},
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
    )
    output, _ = await neovim.communicate()
    assert neovim.returncode == 0
    seen = json.loads(output)
    assert "checked proof" in seen["hover"]
    assert seen["undone"]
    assert await fresh_lean(file.read_bytes().decode()) == ""
