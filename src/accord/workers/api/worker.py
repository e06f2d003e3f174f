"""A model behind an HTTP API."""

import re
from typing import TYPE_CHECKING

from accord.domain.workers import Call, Completion, Usage, WorkerError, WorkerInfo
from accord.screening.secrets import mask
from accord.workers.api import ollama
from accord.workers.api.loop import Attempt, Rejections
from accord.workers.api.providers import Target
from accord.workers.api.wire import Tokens
from accord.workers.masking import mask_spec
from accord.workers.models import identity
from accord.workers.prices import list_price

if TYPE_CHECKING:
    from accord.workers.api.connection import Connection


class ApiWorker:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._connection: Connection | None = None
        self._rejections: Rejections = set()
        own_hardware = target.kind == "ollama" and not ollama.is_cloud(target.model)
        self.info = WorkerInfo(
            name=target.name,
            kind=target.kind,
            model=identity(mask_spec(target.model)),
            access="write",
            billing="free" if own_hardware else "key" if target.key or target.provider.hosted else "unknown",
            endpoint=target.shown_url,
            concurrency=ollama.CONCURRENCY if own_hardware else 256,
            toolless=True,
            spares="never" if own_hardware else "always",
            timeout=ollama.TIMEOUT if own_hardware else None,
        )

    async def check(self) -> None:
        self._require_key()
        if self._target.kind == "ollama":
            self.info.small = await ollama.require_model(self._connect())

    async def reach(self) -> None:
        """Try the address and the key, at no cost. A server need not list its models."""
        try:
            await self._connect().models()
        except WorkerError as error:
            if error.fault in ("auth", "transient"):
                raise

    async def complete(self, call: Call) -> Completion:
        self._require_key()
        attempt = Attempt(call, self._connect(), self._rejections, self._cost)
        try:
            text = await attempt.run()
        except WorkerError as error:
            error.usage = self._usage(attempt.spent) if attempt.spent else None
            raise
        return Completion(mask(text, self._target.secrets), self._usage(attempt.spent), attempt.remark)

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return self._cost(Tokens(input_tokens, output_tokens))

    async def close(self) -> None:
        if connection := self._connection:
            self._connection = None
            await connection.close()

    def _connect(self) -> "Connection":
        from accord.workers.api.connection import Connection

        self._connection = self._connection or Connection(self._target)
        return self._connection

    def _require_key(self) -> None:
        key, variable = self._target.key, self._target.key_variable
        if self._target.provider.hosted and not key:
            raise WorkerError("auth", f"There is no API key. Set {variable}.")
        if not re.fullmatch(r"[!-~]*", key):
            raise WorkerError(
                "auth", f"{variable} holds a space or a character that no key has. Paste it again."
            )

    def _usage(self, turns: list[Tokens | None]) -> Usage:
        """A turn that the server did not count makes the cost unknown, rather than too low."""
        counted = [tokens for tokens in turns if tokens]
        costs = [cost for cost in map(self._cost, counted) if cost is not None]
        return Usage(
            input_tokens=sum(tokens.input for tokens in counted),
            output_tokens=sum(tokens.output for tokens in counted),
            cost_usd=sum(costs) if len(costs) == len(turns) or self.info.billing == "free" else None,
        )

    def _cost(self, tokens: Tokens) -> float | None:
        target = self._target
        if tokens.billed is not None:
            return tokens.billed
        if self.info.billing == "free":
            return 0.0
        if not target.provider.hosted and not target.url.startswith("https:"):
            return None  # no vendor sells over plain HTTP, so the price data need not be loaded
        return list_price(
            target.model,
            tokens.input,
            tokens.output,
            provider=target.kind,
            url=None if target.provider.hosted else target.url,
            cache_read=tokens.cache_read,
            cache_write=tokens.cache_write,
        )
