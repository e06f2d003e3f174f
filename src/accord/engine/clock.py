"""The time that one call has taken, without the time that Accord itself held it back."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

GRACE = 0.4  # of its limit, that a call has left after each sign of life
LONGEST = 3  # times its limit


class CallClock:
    def __init__(self) -> None:
        self.heard = False  # the worker has shown life
        self._began = self._last_sign = time.monotonic()
        self._deadline: asyncio.Timeout | None = None
        self._stopped = False
        self._stretchable = 0.0  # the limit, if signs of life may stretch it

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    @property
    def silence(self) -> float:
        """Seconds since the worker last showed life, or 0 if it is not being waited for."""
        return 0 if self._stopped or self._deadline is None else time.monotonic() - self._last_sign

    def hear(self) -> None:
        self.heard, self._last_sign = True, time.monotonic()
        deadline, limit = self._deadline, self._stretchable
        if deadline and limit and not deadline.expired() and (when := deadline.when()):
            later = min(self._last_sign + GRACE * limit, self._began + LONGEST * limit)
            if later > when:
                deadline.reschedule(later)

    @asynccontextmanager
    async def running(self, limit: float, *, stretch: bool) -> AsyncIterator[None]:
        """Raises `TimeoutError` after `limit` seconds. With `stretch`, a call that shows life gets longer."""
        self._stretchable = limit if stretch else 0
        self._began = self._last_sign = time.monotonic()
        try:
            async with asyncio.timeout(limit) as self._deadline:
                yield
        finally:
            self._deadline = None

    def expire(self) -> None:
        """End the running call now."""
        if self._deadline and not self._deadline.expired():
            self._stretchable = 0
            self._deadline.reschedule(0)

    @contextmanager
    def stopped(self) -> Iterator[None]:
        deadline, since = self._deadline, time.monotonic()
        when = deadline.when() if deadline and not deadline.expired() else None
        if deadline and when is not None:
            deadline.reschedule(None)
        self._stopped = True
        try:
            yield
        finally:
            self._stopped, self._last_sign = False, time.monotonic()
            self._began += self._last_sign - since
            if deadline and when is not None:
                deadline.reschedule(when + self._last_sign - since)
