"""Copying a run's record to its mailbox while it grows, so that another machine can go on from it."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from temporalio.service import RPCError

from accord.domain.events import Event
from accord.domain.replies import R
from accord.engine.asks import Answer, Ask
from accord.engine.run import M, Run
from accord.fleet.mailbox import Mailbox
from accord.record.records import Record
from accord.record.seal import Seal

RETRY_SECONDS = 1
WORTH_KEEPING_SECONDS = 10  # a check that took this long is not left for another machine to repeat
# These cost money. Other events travel with the next of them.
_URGENT = ("called", "turn", "replied", "failed", "lost")


class Mirror:
    def __init__(self, mailbox: Mailbox, events: list[Event]) -> None:
        self._mailbox, self._events = mailbox, list(events)
        self._behind, self._sending = asyncio.Event(), asyncio.Lock()
        self._heard_at = time.monotonic()

    def hear(self, event: Event) -> None:
        self._events.append(event)
        before, self._heard_at = self._heard_at, time.monotonic()
        if event.type in _URGENT or self._heard_at - before > WORTH_KEEPING_SECONDS:
            self._behind.set()

    @property
    def run_id(self) -> str | None:
        return self._events[0].run_id if self._events else None

    async def keep_up(self) -> None:
        """Until cancelled, or until another machine has taken the task over."""
        while await self._behind.wait():
            self._behind.clear()
            # A send that is cut off may still arrive, and this machine would then take it for another's.
            await asyncio.shield(self.flush())

    async def flush(self, seal: Seal | None = None, *, only_paid: bool = False) -> None:
        """Return once the server holds the events so far. While the server is down, that is a wait."""
        async with self._sending:
            unsent = self._events[len(self._mailbox.record.events) :]
            if only_paid and not any(event.type in _URGENT for event in unsent):
                return
            # A run's last event goes only with its seal.
            events = self._events[: None if seal or self._events[-1].type != "finished" else -1]
            while len(events) > len(self._mailbox.record.events):
                try:
                    await self._mailbox.send(Record(events, seal))
                except RPCError:
                    await asyncio.sleep(RETRY_SECONDS)


class MirroredRun(Run):
    """It begins nothing until the replies that came before are safe on the server."""

    def __init__(self, run: Run, mirror: Mirror) -> None:
        vars(self).update(vars(run))
        self._mirror = mirror

    async def ask(self, ask: Ask[R]) -> Answer[R]:
        await self._mirror.flush(only_paid=True)
        return await super().ask(ask)

    async def step(self, key: str, kind: type[M], act: Callable[[], Awaitable[M]], label: str = "") -> M:
        await self._mirror.flush(only_paid=True)
        return await super().step(key, kind, act, label)
