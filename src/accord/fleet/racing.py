"""Work that runs beside a task which only ever ends by failing."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


async def alongside(work: Coroutine[Any, Any, T], companion: Coroutine[Any, Any, object]) -> T:
    """The result of `work`, unless `companion` raises first. Both have ended when this returns."""
    working, accompanying = asyncio.create_task(work), asyncio.create_task(companion)
    tasks: list[asyncio.Task[Any]] = [working, accompanying]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            accompanying.result()
        return await working
    finally:
        for task in tasks:
            if not task.cancelling():
                task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
