"""What the runs of one job share: their workers, and one bound on calls in flight."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from accord.engine.worker_pool import WorkerPool
from accord.workers.base import Worker


class SharedWorkerPool(WorkerPool):
    def __init__(self, whole: WorkerPool, workers: Sequence[Worker], in_flight: asyncio.Semaphore) -> None:
        super().__init__(workers, whole.latency)
        self.out = {worker: error for worker, error in whole.out.items() if worker in workers}
        self._slots, self._not_before = whole._slots, whole._not_before
        self._in_flight = in_flight

    @asynccontextmanager
    async def turn(self, worker: Worker) -> AsyncIterator[None]:
        async with self._in_flight, super().turn(worker):
            yield
