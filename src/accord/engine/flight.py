"""Filling one seat: retries on a worker, fallback to the next, and spares for a call that is overdue."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from typing import Any

from accord.domain.base import Json
from accord.domain.errors import AccordError, Paused, Unfilled
from accord.domain.workers import WorkerError
from accord.engine.asks import Ask
from accord.engine.attempt import Attempt, RunContext, failure_text
from accord.engine.retries import seconds_before_retry
from accord.workers.base import Worker

ATTEMPTS = 3
WATCH_SECONDS = 2.0  # polled, because a peer's reply may be what first tells us a worker's usual time
LEAST_WATCH_SECONDS = 0.05


class Flight:
    def __init__(self, context: RunContext, ask: Ask[Any]) -> None:
        self._context, self._ask = context, ask
        self._current: Attempt | None = None
        self._spares: list[Attempt] = []  # for the current attempt
        self._troubles: dict[Worker, WorkerError] = {}

    async def fly(self) -> None:
        """Store one valid reply, or raise `Unfilled` or `Paused`."""
        with self._context.budget.seat():
            main = asyncio.create_task(self._down_the_line())
            tasks = [main]
            try:
                while not self._filled() and (running := [task for task in tasks if not task.done()]):
                    if not main.done() and (spare := self._spare_due()):
                        tasks.append(asyncio.create_task(self._make_spare(spare)))
                        continue
                    wait = min(WATCH_SECONDS, max(LEAST_WATCH_SECONDS, self._seconds_to_spare()))
                    await asyncio.wait(running, timeout=wait, return_when=asyncio.FIRST_COMPLETED)
                if not self._filled():
                    main.result()
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

    def _seconds_to_spare(self) -> float:
        """The first spare goes to the same worker. The second goes to another, unless the first shows life."""
        late = self._current
        if not (late and late.clock.silence and len(self._spares) < 2 and (patience := late.patience())):
            return LEAST_WATCH_SECONDS * 10 if late is None else WATCH_SECONDS
        if not self._spares:
            return patience.same_worker - late.clock.silence
        first = self._spares[0]
        if not self._others(late.worker):
            return WATCH_SECONDS
        working = first.clock.heard and not first.error
        return patience.other_worker - (first if working else late).clock.silence

    def _spare_due(self) -> Attempt | None:
        if not self._current or self._seconds_to_spare() > 0:
            return None
        late = self._current.worker
        worker = self._others(late)[0] if self._spares else late
        self._spares.append(Attempt(self._context, self._ask, worker, self._standing, spare=True))
        return self._spares[-1]

    async def _make_spare(self, spare: Attempt) -> None:
        late = self._current
        with suppress(WorkerError, Paused):
            await spare.make()
            if late and late.worker is not spare.worker:
                self._demote(late, self._context.outrun)

    async def _down_the_line(self) -> None:
        context = self._context
        demoted = context.failing | context.outrun
        for worker in sorted(self._line(), key=demoted.__contains__):
            try:
                return await self._with_retries(worker)
            except WorkerError as error:
                self._troubles[worker] = error
                if error.fault in ("auth", "unknown_model", "usage_limit"):
                    context.pool.out[worker] = error
                elif error.fault == "timeout" and self._current:
                    self._demote(self._current, context.failing)
                elif error.fault in ("transient", "rate_limit"):
                    context.failing.add(worker)
        raise no_worker(f"the {self._ask.seat} seat", self._troubles)

    def _demote(self, late: Attempt, among: set[Worker]) -> None:
        if late.worker not in self._context.failing | self._context.outrun and not late.clock.heard:
            self._context.pool.latency.hung(late.worker.info)
        among.add(late.worker)

    async def _with_retries(self, worker: Worker) -> None:
        attempt = None
        for tries in count(1):
            attempt = Attempt(self._context, self._ask, worker, self._standing, after=attempt)
            self._current, self._spares = attempt, []
            try:
                await attempt.make()
                return
            except WorkerError as error:
                await self._prepare_retry(attempt, error, tries)

    async def _prepare_retry(self, attempt: Attempt, error: WorkerError, tries: int) -> None:
        """Wait as long as the failure calls for, or raise if asking this worker again cannot help."""
        name = attempt.worker.info.name
        if error.fault == "timeout" and not attempt.worker.info.stoppable:
            # No other worker may take a seat that this one might still be working on.
            raise Paused(
                f"The {name} agent for {self._ask.key} was not collected. Stop it before you resume."
            )
        if error.fault == "over_budget":
            # Its share was too small. The next attempt asks for twice that, and pauses the run if there is less.
            if tries >= ATTEMPTS or not attempt.allowance:
                raise Paused(f"{name} used up its share of the cost cap. Resume with a higher --max-cost.")
            return
        wait = seconds_before_retry(error, tries)
        self._context.pool.cool(attempt.worker, error.retry_after or 0)
        retried = error.fault in ("invalid", "transient", "rate_limit")
        if not retried or tries >= ATTEMPTS or attempt.out_of_patience:
            raise error
        if error.fault != "invalid":
            await asyncio.sleep(wait)

    def _standing(self, filler: Worker) -> Json:
        """Which higher-listed worker the seat was meant for, and whether that one was only slow."""
        context, line = self._context, self._line()
        rank = context.pool.workers.index
        passed = [worker for worker in line[: line.index(filler)] if rank(worker) < rank(filler)]
        failed = {*self._troubles, *context.failing, *context.pool.out}
        outrun = [worker for worker in passed if worker not in failed]
        if rank(line[0]) >= rank(filler) and not outrun:
            return {}
        return {"meant_for": (outrun or passed)[0].info.name, "outran": bool(outrun)}

    def _line(self) -> list[Worker]:
        """Those that can fill the seat: the preferred worker, then the others, strongest first."""
        workers, ask = self._context.pool.workers, self._ask
        first = workers[ask.prefer % len(workers)]
        able = [
            each
            for each in workers
            if ask.access != "write" or each.info.can_edit(given_files=bool(ask.files))
        ]
        return sorted(able, key=lambda worker: worker is not first)

    def _others(self, late: Worker) -> list[Worker]:
        context = self._context
        others = [each for each in self._line() if each not in (late, *context.pool.out, *self._troubles)]
        return sorted(others, key=(context.failing | context.outrun).__contains__)

    def _filled(self) -> bool:
        return self._context.journal.find("replied", self._ask.key) is not None


def no_worker(seat: str, troubles: Mapping[Worker, WorkerError]) -> AccordError:
    causes = " ".join(f"{worker.info.name}: {failure_text(error)}." for worker, error in troubles.items())
    if any(error.fault == "usage_limit" for error in troubles.values()):
        return Paused(f"A provider's usage limit stopped {seat}. {causes}")
    cannot_edit = "None of the named workers can edit files (`local` can rewrite those given with -f)."
    return Unfilled(f"No worker could fill {seat}. {causes or cannot_edit}")
