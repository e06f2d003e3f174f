"""Ordering calls so that shared material is paid for once.

A provider caches a prefix only once its reply has begun, so seats that start together would each pay in full.
"""

import asyncio
from contextlib import suppress

from accord.domain.workers import Access, WorkerInfo
from accord.workers.limits import CHARS_PER_TOKEN, LEAST_CACHED_CHARS

DOLLARS_A_SECOND = 0.005  # what a second of the user's time is taken to be worth
LEAST_WAIT = 2.0  # a reply seldom begins sooner
LONGEST_WAIT = 60.0


class CacheWarming:
    def __init__(self) -> None:
        self._begun: dict[tuple[str, Access, str], asyncio.Event] = {}

    async def take_turn(self, worker: WorkerInfo, access: Access, shared: str) -> asyncio.Event | None:
        """Wait for the first call with this material, for as long as the saving is worth.

        That first call does not wait. It gets an event, to set when its reply begins or it ends.
        """
        saving = worker.cache_saving * len(shared) / CHARS_PER_TOKEN / 1e6
        worth = min(LONGEST_WAIT, saving / DOLLARS_A_SECOND)
        if worth < LEAST_WAIT or len(shared) < LEAST_CACHED_CHARS:
            return None
        key = (worker.name, access, shared)  # the tools on offer are part of the prefix
        with suppress(TimeoutError):
            async with asyncio.timeout(worth):
                while key in self._begun and not self._begun[key].is_set():
                    await self._begun[key].wait()
        return None if key in self._begun else self._begun.setdefault(key, asyncio.Event())

    def give_up(self, begun: asyncio.Event) -> None:
        """The first call has ended. If its reply never began, the next in line goes first."""
        if not begun.is_set():
            self._begun = {key: event for key, event in self._begun.items() if event is not begun}
            begun.set()
