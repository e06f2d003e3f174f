"""What the runs of one job share: a bound on calls in flight, and a cap on what they spend together."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager

from accord.domain.errors import Paused
from accord.domain.events import Event
from accord.domain.results import Limits, Result
from accord.domain.workers import Usage
from accord.engine.budget import Budget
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


class JobBudget:
    """Counts what this command pays, so running it again starts from nothing."""

    def __init__(self, max_calls: int | None, max_cost: float | None) -> None:
        self.max_calls, self.max_cost = max_calls, max_cost
        self.stop: Paused | None = None
        self._calls = 0
        self._used = Usage()
        self._spent = self._promised = 0.0
        self._priced = True

    @contextmanager
    def reserve(self, cost: float) -> Iterator[None]:
        if self.max_calls is not None and self._calls >= self.max_calls:
            self.stop = Paused(f"The cap of {self.max_calls:,} calls for the whole command is spent.")
            raise self.stop
        if self.max_cost is not None and cost + self._promised + self._spent > self.max_cost + 1e-9:
            self.stop = Paused(f"The cost cap of ${self.max_cost:g} for the whole command is reached.")
            raise self.stop
        self._calls += 1
        self._promised += cost
        try:
            yield
        finally:
            self._promised -= cost

    def charge(self, usage: Usage) -> None:
        self._used.input_tokens += usage.input_tokens
        self._used.output_tokens += usage.output_tokens
        self._spent += usage.cost_usd or 0
        self._priced &= usage.cost_usd is not None

    def settle(self, result: Result) -> None:
        result.calls, result.cost_usd = self._calls, round(self._spent, 6) if self._priced else None
        result.input_tokens, result.output_tokens = self._used.input_tokens, self._used.output_tokens


class PooledBudget(Budget):
    def __init__(self, limits: Limits, events: Sequence[Event], job_budget: JobBudget) -> None:
        super().__init__(limits, events)
        self._job_budget = job_budget

    @contextmanager
    def reserve(self, cost: float) -> Iterator[None]:
        with super().reserve(cost), self._job_budget.reserve(cost):
            yield

    def charge(self, usage: Usage | None) -> None:
        super().charge(usage)
        if usage:
            self._job_budget.charge(usage)
