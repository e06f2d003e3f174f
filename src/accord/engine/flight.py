"""Filling one seat: retries on a worker, fallback to the next, and a spare for a call that is overdue."""

import asyncio
import random
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from accord.domain.errors import AccordError, Paused, Unfilled
from accord.domain.workers import WorkerError
from accord.engine.asks import Ask
from accord.engine.attempt import Attempt, RunContext, describe
from accord.workers.base import Worker

ATTEMPTS = 3
BACKOFF_SECONDS = 0.5
LONGEST_WAIT = 120  # a longer Retry-After is a usage limit in all but name
WATCH_SECONDS = 0.25


class Flight:
    def __init__(self, context: RunContext, ask: Ask[Any]) -> None:
        self._context, self._ask = context, ask
        self._current: Attempt | None = None

    async def fly(self) -> None:
        """Store one valid reply, or raise `Unfilled` or `Paused`."""
        main = asyncio.create_task(self._down_the_line())
        tasks = [main]
        try:
            if late := await self._overdue(main):
                tasks.append(asyncio.create_task(self._spare(late.worker)))
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            if not self._filled():
                await asyncio.wait(tasks if main.done() else [main])
            if not self._filled():
                main.result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _overdue(self, main: asyncio.Task[None]) -> Attempt | None:
        # Polled, because a peer's reply may be what first tells us this worker's usual time.
        while not (await asyncio.wait([main], timeout=WATCH_SECONDS))[0]:
            if self._current and self._current.is_overdue():
                return self._current
        return None

    async def _spare(self, late: Worker) -> None:
        others = [
            worker for worker in self._line() if worker is not late and worker not in self._context.pool.out
        ]
        with suppress(WorkerError, Paused):
            await Attempt(self._context, self._ask, (others or [late])[0], spare=True).make()
            self._context.slow.add(late)

    async def _down_the_line(self) -> None:
        troubles: dict[Worker, WorkerError] = {}
        for worker in self._line():
            try:
                return await self._with_retries(worker)
            except WorkerError as error:
                troubles[worker] = error
                if error.fault in ("auth", "unknown_model", "usage_limit"):
                    self._context.pool.out[worker] = error
                elif error.fault in ("timeout", "transient"):
                    self._context.slow.add(worker)
        raise no_worker(f"the {self._ask.seat} seat", troubles)

    async def _with_retries(self, worker: Worker) -> None:
        problem = ""
        for left in reversed(range(ATTEMPTS)):
            self._current = Attempt(self._context, self._ask, worker, problem=problem)
            try:
                await self._current.make()
                return
            except WorkerError as error:
                self._heed(worker, error)
                if not left or error.fault not in ("invalid", "transient", "rate_limit"):
                    raise
                if error.fault == "invalid":
                    problem = describe(error)
                elif error.retry_after is None:
                    await asyncio.sleep(BACKOFF_SECONDS * 2 ** (ATTEMPTS - 1 - left) * random.uniform(1, 1.5))

    def _heed(self, worker: Worker, error: WorkerError) -> None:
        if error.fault == "timeout" and not worker.info.stoppable:
            # Accord cannot stop that agent, and no other may take a seat that it might still be working on.
            raise Paused(
                f"The {worker.info.name} agent for {self._ask.key} was not collected. Stop it before you resume."
            )
        if (wait := error.retry_after or 0) > LONGEST_WAIT:
            raise WorkerError("usage_limit", f"{describe(error)}. It asks for a wait of {wait:.0f} s")
        self._context.pool.cool(worker, wait)

    def _line(self) -> list[Worker]:
        """The preferred worker, then the others, strongest first."""
        workers = self._context.pool.workers
        first = workers[self._ask.prefer % len(workers)]
        able = [worker for worker in workers if self._can_fill(worker)]
        return sorted(able, key=lambda worker: (worker in self._context.slow, worker is not first))

    def _can_fill(self, worker: Worker) -> bool:
        return self._ask.access != "write" or worker.info.can_edit(given_files=bool(self._ask.files))

    def _filled(self) -> bool:
        return self._context.journal.find("replied", self._ask.key) is not None


def no_worker(seat: str, troubles: Mapping[Worker, WorkerError]) -> AccordError:
    causes = " ".join(f"{worker.info.name}: {describe(error)}." for worker, error in troubles.items())
    if any(error.fault == "usage_limit" for error in troubles.values()):
        return Paused(f"A provider's usage limit stopped {seat}. {causes}")
    cannot_edit = "None of the named workers can edit files (`local` can rewrite those given with -f)."
    return Unfilled(f"No worker could fill {seat}. {causes or cannot_edit}")
