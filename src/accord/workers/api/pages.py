"""Asking a server what costs nothing, such as its list of models, without loading the model layer."""

import httpx2

from accord.domain.base import Json
from accord.workers.api import faults
from accord.workers.api.providers import Target
from accord.workers.api.transport import new_client

_PAGE_SECONDS = 5
_REACH_SECONDS = 15


async def page(target: Target, url: str) -> Json:
    """A JSON page, or an empty one if the server has none."""
    try:
        found = (await _get(target, url, {}, _PAGE_SECONDS)).json()
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


async def reach(target: Target) -> None:
    """Try the address and the key. Raises `WorkerError` for any answer but success."""
    headers = {"Authorization": f"Bearer {target.key}"} if target.key else {}
    if target.kind == "anthropic":
        headers["anthropic-version"] = "2023-06-01"
    elif target.kind == "google":
        headers = {"x-goog-api-key": target.key}
    response = await _get(target, target.url + target.provider.free_page, headers, _REACH_SECONDS)
    if not response.is_success:
        raise faults.rejected(target, response.status_code, response.text, response.headers)


async def _get(target: Target, url: str, headers: dict[str, str], seconds: float) -> httpx2.Response:
    try:
        async with new_client(target) as client:
            return await client.get(url, headers=headers, params=target.query, timeout=seconds)
    except httpx2.HTTPError as error:
        raise faults.unreachable(target, error) from None
