"""List prices, from the data that ships inside genai-prices. Nothing is fetched."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation


def list_price(
    model: str,
    input_tokens: int,
    output_tokens: int,
    *,
    provider: str | None = None,
    url: str | None = None,
    cache_read: int = 0,
    cache_write: int = 0,
) -> float | None:
    """Dollars, or None for a model or a provider that the data lacks. Cached tokens are part of the input."""
    cached = {"cache_read_tokens": cache_read, "cache_write_tokens": cache_write}
    counts = {"input_tokens": input_tokens, "output_tokens": output_tokens} | {
        k: v for k, v in cached.items() if v
    }
    found = _look_up(model, counts, provider, url)
    return float(found.total_price) if found else None


def list_window(model: str, *, provider: str | None = None, url: str | None = None) -> int | None:
    """The tokens that one request may hold, or None where the data does not say."""
    found = _look_up(model, {"input_tokens": 1}, provider, url)
    return found.model.context_window if found else None


def _look_up(
    model: str, counts: dict[str, int], provider: str | None, url: str | None
) -> "PriceCalculation | None":
    from genai_prices import Usage, calc_price

    try:
        if url:
            return calc_price(Usage(**counts), model, provider_api_url=url)
        return calc_price(Usage(**counts), model, provider_id=provider)
    except (LookupError, ValueError):
        return None
