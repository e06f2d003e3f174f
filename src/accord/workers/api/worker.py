"""A model behind an HTTP API."""

import asyncio
import re
import threading
from typing import TYPE_CHECKING

from accord.config.models import ModelSettings
from accord.domain.workers import Call, Completion, WorkerError, WorkerInfo
from accord.workers.api import ollama
from accord.workers.api.credentials import BEDROCK_CONNECTIONS
from accord.workers.api.pricing import Pricing, Tokens
from accord.workers.api.providers import Target
from accord.workers.limits import CHARS_PER_TOKEN
from accord.workers.masking import mask_spec
from accord.workers.models import identity, is_small
from accord.workers.tools import Toolbox

if TYPE_CHECKING:
    from accord.workers.api.endpoint import Endpoint

CONCURRENCY = 256
IMPORTING = (
    threading.Lock()
)  # two threads that import the same packages can each see the other's half-made module


class ApiWorker:
    def __init__(self, target: Target, settings: ModelSettings) -> None:
        own_hardware = target.kind == "ollama" and not ollama.is_cloud(target.model)
        free = own_hardware and settings.input_price is None
        self._target, self._settings, self._pricing = target, settings, Pricing(target, settings, free=free)
        self._endpoint: Endpoint | None = None
        self._connecting = asyncio.Lock()
        model = settings.same_as or mask_spec(target.model)
        concurrency = BEDROCK_CONNECTIONS if target.kind == "bedrock" else CONCURRENCY
        self.info = WorkerInfo(
            name=target.name,
            kind=target.kind,
            model=identity(model),
            access="write",
            billing="free" if free else "key" if target.key or target.provider.hosted else "unknown",
            endpoint=target.shown_url,
            concurrency=ollama.CONCURRENCY if own_hardware else concurrency,
            toolless=True,
            small=is_small(model),
            spares="never" if own_hardware else "always",
            timeout=ollama.TIMEOUT if own_hardware else None,
            window=self._pricing.window,
            cache_saving=self._pricing.cache_saving,
            spending="turns",
        )
        if target.provider.hosted and self.price(1, 1) is None:
            self.info.note = (
                f"{target.name} has no known price, so --max-cost may not hold it. Set one under [models]."
            )

    async def check(self) -> None:
        if self._target.kind == "ollama":
            self.info.small = await ollama.require_model(self._target) or self.info.small
            self.info.window = self.info.window or await ollama.loaded_window(self._target) or None
        await self._connect()

    async def reach(self) -> None:
        """Try the address and the key, at no cost. A server need not list its models."""
        from accord.workers.api.pages import reach

        # For a cloud's own login, `check` has done what can be done.
        if self._target.provider.free_page and (self._target.key or not self._target.provider.hosted):
            try:
                await reach(self._target)
            except WorkerError as error:
                if error.fault in ("auth", "transient"):
                    raise

    async def complete(self, call: Call) -> Completion:
        self._require_fit(call)
        endpoint = await self._connect()
        from accord.workers.api.loop import ToolLoop

        toolbox = await Toolbox.for_call(call)
        return await ToolLoop(call, endpoint, toolbox).run()

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return self._pricing.cost(Tokens(input_tokens, output_tokens))

    async def close(self) -> None:
        if endpoint := self._endpoint:
            self._endpoint = None
            await endpoint.close()

    async def _connect(self) -> "Endpoint":
        async with self._connecting:
            self._endpoint = self._endpoint or await asyncio.to_thread(self._new_endpoint)
        return self._endpoint

    def _new_endpoint(self) -> "Endpoint":
        self._require_key()
        with IMPORTING:
            from accord.workers.api.endpoint import Endpoint

            return Endpoint(self._target, self._settings, self._pricing)

    def _require_key(self) -> None:
        target = self._target
        if target.provider.hosted and not target.provider.cloud and not target.key:
            raise WorkerError("auth", f"There is no API key. Set {target.key_variable}.")
        if not re.fullmatch(r"[!-~]*", target.key):
            problem = f"{target.key_variable} holds a space or a character that no key has."
            raise WorkerError("auth", f"{problem} Paste it again.")

    def _require_fit(self, call: Call) -> None:
        """A private server may cut a prompt without a word, so the window that the user set is held here."""
        tokens, window = (len(call.lens) + len(call.brief)) // CHARS_PER_TOKEN, self._settings.window
        if window and tokens > window:
            problem = f"The brief, of about {tokens:,} tokens, is too long for the window of {window:,}."
            raise WorkerError(
                "too_long", f"{problem} Give less context, or name a model with a larger window."
            )
