"""The named workers, and what the runs that share them have learned about them."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from accord.domain.workers import WorkerError
from accord.engine.latency import LatencyStats
from accord.workers.base import Worker


class WorkerPool:
    def __init__(self, workers: Sequence[Worker], latency: LatencyStats) -> None:
        self.workers = list(workers)
        self.latency = latency
        self.out: dict[Worker, WorkerError] = {}  # asking these again cannot help
        self._slots: dict[str, asyncio.Semaphore] = {}
        self._not_before: dict[Worker, float] = {}

    async def check(self) -> None:
        """Find out before any dispatch who cannot work."""
        await asyncio.gather(*map(self._check, self.workers))

    def cool(self, worker: Worker, seconds: float) -> None:
        """Hold back every seat, not only the one that was told to wait."""
        self._not_before[worker] = max(self._not_before.get(worker, 0), time.monotonic() + seconds)

    @asynccontextmanager
    async def turn(self, worker: Worker) -> AsyncIterator[None]:
        info = worker.info
        async with self._slots.setdefault(info.endpoint, asyncio.Semaphore(info.concurrency)):
            while (wait := self._not_before.get(worker, 0) - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            if error := self.out.get(worker):
                raise WorkerError(error.fault, str(error))
            yield

    async def _check(self, worker: Worker) -> None:
        try:
            await worker.check()
        except WorkerError as error:
            self.out[worker] = error
