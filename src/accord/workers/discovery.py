"""The workers that this machine already has: a logged-in CLI, an API key, a running Ollama, in that order."""

import contextlib
import os
from collections.abc import AsyncGenerator
from typing import NamedTuple

from accord.domain.errors import AccordError
from accord.domain.workers import WorkerError, WorkerInfo
from accord.workers.api import ollama
from accord.workers.api.providers import PROVIDERS, key_variable, parse
from accord.workers.specs import build_worker

AGENTS = ("claude", "codex", "gemini", "cursor")

HOW_TO_GET_ONE = """No worker was named or found. Any one of these will do:
  - log in to a coding agent's CLI: claude, codex, gemini or cursor-agent
  - set ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY or OPENROUTER_API_KEY
  - run Ollama, with a model pulled
  - pass --worker local, for a small model with no key and no account (a 3.4 GB download)
  - pass --mock, to see a run in which no model is consulted"""

_WHO_PAYS = {
    "subscription": "your subscription pays",
    "key": "an API key pays",
    "free": "nothing is billed",
    "unknown": "billing is unknown",
}


class Found(NamedTuple):
    spec: str
    how: str  # where it was found, and what pays


async def discover() -> Found | None:
    """The first one. Nothing after it is looked at, and `local` and `mock` are never chosen."""
    async with contextlib.aclosing(candidates()) as found:
        return await anext(found, None)


async def candidates() -> AsyncGenerator[Found]:
    for name in AGENTS:
        if info := await _logged_in(name):
            yield Found(name, f"logged-in CLI; {who_pays(info)}")
    for kind, provider in PROVIDERS.items():
        if (
            provider.hosted
            and not provider.cloud
            and os.environ.get(variable := key_variable(kind), "").strip()
        ):
            yield Found(f"{kind}:{provider.default_model}", f"{variable} is set; that API key pays")
    if model := await _ollama_model():
        yield Found(f"ollama:{model}", f"Ollama is running; {_WHO_PAYS['free']}")


def who_pays(info: WorkerInfo) -> str:
    return _WHO_PAYS[info.billing]


async def _logged_in(name: str) -> WorkerInfo | None:
    with contextlib.suppress(WorkerError, AccordError):
        async with contextlib.AsyncExitStack() as stack:
            worker = build_worker(name)
            stack.push_async_callback(worker.close)
            await worker.check()
            return worker.info
    return None


async def _ollama_model() -> str | None:
    """The largest chat model that runs there. A cloud model would go to a vendor that nobody chose."""
    with contextlib.suppress(WorkerError, AccordError):
        installed = await ollama.list_models(parse("ollama:any")) or []
        if usable := [entry for entry in installed if ollama.chats_locally(entry)]:
            return str(max(usable, key=ollama.parameters)["name"])
    return None
