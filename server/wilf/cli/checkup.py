"""The checks of `wilf doctor`. Each tries the real thing."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Literal, get_args

import httpx
from pydantic import SecretStr

from wilf.errors import WilfError
from wilf.lean.dependency import library_folder, library_state
from wilf.lean.pool import Pool, Source
from wilf.lean.project import Project
from wilf.settings import Role


@dataclass(frozen=True)
class Finding:
    subject: str
    state: Literal["ok", "absent", "broken"]
    detail: str


async def examine(pool: Pool, project: Project) -> AsyncIterator[Finding]:
    if project.root:
        yield Finding("Project", "ok", str(project.root))
    else:
        yield Finding("Project", "ok", "None here, so files are checked with core Lean only.")
    try:
        toolchain = await pool.toolchain(project)
        await _load(pool, project, "")
    except WilfError as error:
        yield Finding("Lean", "broken", str(error))
    else:
        yield Finding("Lean", "ok", f"{toolchain.version}, in {toolchain.prefix}")
        yield await _library(pool, project)
        yield await _mathlib(pool, project)
    llm, kimina = pool.settings.llm, pool.settings.kimina
    endpoints = filter(None, map(llm.endpoint, get_args(Role)))
    servers = dict.fromkeys((str(endpoint.base_url), endpoint.api_key) for endpoint in endpoints)
    for url, key in servers:
        yield await _server("Model", url, "models", key)
    if not servers:
        yield Finding("Model", "absent", "Optional: set WILF_LLM__BASE_URL and WILF_LLM__MODEL.")
    for url in kimina.url.split(",") if kimina.url else ():
        yield await _server("Kimina", url, "health", kimina.api_key)
    if not kimina.url:
        yield Finding("Kimina", "absent", "Optional: set WILF_KIMINA__URL.")


async def _load(pool: Pool, project: Project, header: str) -> None:
    async with pool.worker(Source(header, project)):
        pass


async def _library(pool: Pool, project: Project) -> Finding:
    state = library_state(project)
    if state == "outdated":
        return Finding(
            "Library", "broken", "The project's copy is another version: run `wilf init`."
        )
    try:
        await _load(pool, project, "import Wilf")
    except WilfError as error:
        return Finding("Library", "broken", str(error))
    if state == "missing":
        return Finding("Library", "absent", "Proofs of identities import it: run `wilf init`.")
    return Finding("Library", "ok", str(library_folder(project) or "Built in."))


async def _mathlib(pool: Pool, project: Project) -> Finding:
    try:
        await _load(pool, project, "import Mathlib")
    except WilfError as error:
        if "unknown module prefix" in str(error):
            return Finding("Mathlib", "absent", "Optional: use a Lake project that requires it.")
        return Finding("Mathlib", "broken", f"{error} `lake exe cache get` fetches its build.")
    return Finding("Mathlib", "ok", "`import Mathlib` loads.")


async def _server(subject: str, base: str, path: str, key: SecretStr | None) -> Finding:
    headers = {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}
    try:
        shown = httpx.URL(base).copy_with(userinfo=b"", query=None)
        async with httpx.AsyncClient(timeout=10) as client:
            reply = await client.get(f"{base.rstrip('/')}/{path}", headers=headers)
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        return Finding(subject, "broken", f"No answer ({type(error).__name__}): check its address.")
    if reply.is_success:
        return Finding(subject, "ok", f"{shown} answers.")
    remedy = "its key" if reply.status_code in (401, 403) else "its address"
    return Finding(subject, "broken", f"{shown} answers {reply.status_code}: check {remedy}.")
