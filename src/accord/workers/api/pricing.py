"""What a request to one model costs: the user's own prices, or else the list price."""

from dataclasses import dataclass
from functools import cached_property

from accord.config.models import ModelSettings
from accord.workers.api.providers import Target
from accord.workers.prices import list_price, list_window

CACHE_WRITE_RATE = 1.25  # of the input price, wherever a write is charged for
_SAMPLE = 100_000  # tokens; below the sizes from which some models cost more


@dataclass(frozen=True)
class Tokens:
    input: int = 0  # with those cached
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    billed: float | None = None  # dollars, where the provider says


class Pricing:
    def __init__(self, target: Target, settings: ModelSettings, *, free: bool) -> None:
        self._settings, self._free = settings, free
        self._model = settings.same_as or target.model
        self._seller = {"provider": target.provider.seller} if target.provider.seller else {"url": target.url}
        if settings.same_as and not target.provider.seller:
            self._seller = {}
        # No vendor sells over plain HTTP, so the price data need not be loaded.
        self._listed = not free and not self._seller.get("url", "").startswith("http:")

    @cached_property
    def window(self) -> int | None:
        return self._settings.window or (list_window(self._model, **self._seller) if self._listed else None)

    @cached_property
    def cache_saving(self) -> float:
        """Dollars saved on a million input tokens that are read from the cache."""
        plain, cached = self.cost(Tokens(_SAMPLE)), self.cost(Tokens(_SAMPLE, cache_read=_SAMPLE))
        return round(max(0.0, (plain or 0) - (cached or 0)) * 1e6 / _SAMPLE, 6)

    @cached_property
    def cache_is_cheap(self) -> bool:
        """Whether a read from the cache saves at least three quarters of the price."""
        return self.cache_saving >= 0.75 * (self.cost(Tokens(_SAMPLE)) or 0) * 1e6 / _SAMPLE > 0

    def most(self, input: int, output: int) -> float | None:
        """With nothing read from the cache, and all of the input written to it."""
        plain, written = self.cost(Tokens(input, output)), self.cost(Tokens(input, output, cache_write=input))
        return plain and max(plain, written or 0)

    def cost(self, tokens: Tokens) -> float | None:
        own = self._settings
        if tokens.billed is not None:
            return tokens.billed
        if own.input_price is not None and own.output_price is not None:
            read = own.input_price if own.cached_price is None else own.cached_price
            fresh = tokens.input - tokens.cache_read + (CACHE_WRITE_RATE - 1) * tokens.cache_write
            return (
                fresh * own.input_price + tokens.cache_read * read + tokens.output * own.output_price
            ) / 1e6
        if not self._listed:
            return 0.0 if self._free else None
        return list_price(
            self._model,
            tokens.input,
            tokens.output,
            cache_read=tokens.cache_read,
            cache_write=tokens.cache_write,
            **self._seller,
        )
