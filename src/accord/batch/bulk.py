"""Many runs as one job: one bound on calls in flight, one cap on spending, and nothing paid for twice."""

import asyncio
import copy
import hashlib
import json
import math
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Protocol, Self, TypeVar

from filelock import FileLock, Timeout

from accord.batch.results import Estimate, Share
from accord.config.home import data_dir
from accord.domain.errors import AccordError, Refused, Unfilled
from accord.domain.events import Event
from accord.domain.options import RunOptions
from accord.domain.profile import Profile, ProfileKind
from accord.domain.results import Limits, Result
from accord.domain.workers import WorkerInfo
from accord.engine.attempt import RunContext, failure_text
from accord.engine.budget import Budget
from accord.engine.flight import no_worker
from accord.engine.forecast import dry_run
from accord.engine.kinds import Kind, Q, S
from accord.engine.pooling import SharedWorkerPool
from accord.engine.session import Session
from accord.engine.stored import current_kind
from accord.engine.worker_pool import WorkerPool
from accord.inputs.sheets import Pair, digest_of, real, write_table
from accord.inputs.tables import Table
from accord.record.journal import Journal
from accord.record.ledger import ledger_path
from accord.workers.base import Worker

T = TypeVar("T")

CONCURRENCY = 16
MAX_CONCURRENCY = 1000
CAP_OVER_ESTIMATE = 5  # room for contested decisions and long replies
LEAST_CAP = 3.0
OUTAGE = 50  # failed runs in a row, after which no more are begun
SCOPE = "once"
WRITTEN = "written"


class Watcher(Protocol):
    def planned(self, estimate: Estimate) -> None:
        """Called once, before anything is sent."""

    def advanced(self) -> None:
        """One more of the estimate's runs has ended, whatever its result."""


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


class Bulk(Session):
    """`max_calls` and `max_cost` cap the whole job. Each run keeps the caps that it would have alone."""

    def __init__(
        self,
        options: RunOptions,
        concurrency: int | None,
        watcher: Watcher | None,
        project: Path | None = None,
    ) -> None:
        super().__init__(replace(options, max_calls=None, max_cost=None), project or Path.cwd())
        self._lanes = CONCURRENCY if concurrency is None else concurrency
        if not 1 <= self._lanes <= MAX_CONCURRENCY:
            raise Refused(f"--concurrency must be from 1 to {MAX_CONCURRENCY:,}.")
        self.estimate = Estimate()
        self.job_budget = Budget(options.max_calls, options.max_cost, lanes=self._lanes)
        self._watcher = watcher
        self._in_flight = asyncio.Semaphore(self._lanes)
        self._failures: list[str] = []
        self._profiles: dict[ProfileKind, Profile | None] = {}

    async def profile(self, kind: ProfileKind) -> Profile | None:
        if kind not in self._profiles:
            self._profiles[kind] = await super().profile(kind)
        return self._profiles[kind]

    async def pool(self) -> WorkerPool:
        if not isinstance(pool := await super().pool(), SharedWorkerPool):
            pool = self._pool = SharedWorkerPool(pool, pool.workers, self._in_flight)
        return pool

    async def only(self, worker: Worker) -> Self:
        """The same job, with no other worker to stand in for this one."""
        pool = await self.pool()
        twin = copy.copy(self)
        twin._failures = []
        twin._pool = SharedWorkerPool(pool, [worker], self._in_flight)
        return twin

    def expect(self, key: str, kind: Kind[Q, S], request: Q, workers: Sequence[Worker]) -> None:
        """Add a run to the estimate."""
        self.estimate.runs += 1
        if self.begun(key):
            self.estimate.stored += 1
        elif plan := dry_run(kind, request, workers, self.limits(kind)).dry_run:
            billing = {worker.info.name: worker.info.billing for worker in workers}
            for call in plan.calls:
                share = self.estimate.by_worker.setdefault(call.worker, Share(billing=billing[call.worker]))
                share.chars += call.chars
                for total in (share, self.estimate):
                    total.calls += 1
                    known = total.cost_usd is not None and call.cost_usd is not None
                    total.cost_usd = round((total.cost_usd or 0) + (call.cost_usd or 0), 9) if known else None

    def announce(self) -> Estimate:
        """Settle the cap on cost, and tell the watcher what is about to be spent."""
        if self.job_budget.max_cost is None:
            likely = sum(share.cost_usd or 0 for share in self.estimate.by_worker.values())
            self.job_budget.max_cost = max(LEAST_CAP, math.ceil(CAP_OVER_ESTIMATE * likely))
        self.estimate.max_cost = self.job_budget.max_cost
        if self._watcher and not self.options.dry_run:
            self._watcher.planned(self.estimate)
        return self.estimate

    def lock(self, file: Path) -> None:
        """Two commands on one job would both pay for what neither had stored yet."""
        folder = data_dir() / "locks"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            self._exits.enter_context(FileLock(folder / fingerprint(str(real(file))), timeout=0))
        except Timeout:
            raise Refused(f"Another accord is already working on {file}.") from None

    async def who(self) -> list[tuple[str, str, str]]:
        """What a stored answer must have come from, to stand for a new one."""
        return [
            (worker.info.kind, worker.info.model, worker.info.endpoint) for worker in await self.workers()
        ]

    def write(self, target: Path, table: Table, pairs: Sequence[Pair]) -> Path | None:
        """Write each row's cells and result, and return where the old file was kept, if it was.

        An old file is dropped only if it is as a job wrote it, and the new one has all of its runs.
        """
        side, key = self.ledger.side, fingerprint(str(real(target)))
        runs = {result["run_id"] for _, result in pairs} - {None}
        digest, earlier_runs = side.get(WRITTEN, key) or (None, [])
        found = digest_of(target)
        keep_old = found is not None and not (found == digest and runs.issuperset(earlier_runs))
        old = write_table(target, table, pairs, keep_old=keep_old)
        side.put(WRITTEN, key, [digest_of(target), list(runs)])
        return old

    async def each(self, jobs: Sequence[T], work: Callable[[T], Awaitable[None]]) -> None:
        """Jobs start in order, and only so many at once, so that memory does not grow with their number."""
        waiting = iter(jobs)

        async def lane() -> None:
            for job in waiting:
                await work(job)
                if self._watcher:
                    self._watcher.advanced()
                await asyncio.sleep(0)  # stored results never wait, and Ctrl-C must get its turn

        lanes = [asyncio.create_task(lane()) for _ in range(self._affordable_lanes())]
        try:
            await asyncio.gather(*lanes)
        finally:
            for task in lanes:
                if not task.cancelling():
                    task.cancel()
            await asyncio.gather(*lanes, return_exceptions=True)

    async def once(self, key: str, kind: Kind[Q, S], request: Q) -> S:
        """The result of the run that `key` names: stored, resumed, or begun now."""
        pool = await self.pool()
        if run_id := self.begun(key):
            return await self.resume(kind, run_id)
        if stop := self.job_budget.stop or _nobody_left(pool) or self._outage():
            result = kind.blank()
            result.end(stop.status, f"Not started. {stop}")
            result.resumable, result.cost_usd = True, 0
            return result

        def remember(event: Event) -> None:
            if event.type == "started":
                self.ledger.side.put(SCOPE, key, event.run_id)

        result = await self.run(kind, request, [remember])
        self._failures = [*self._failures, result.reason] if result.status == "abstained" else []
        return result

    def _outage(self) -> AccordError | None:
        if len(self._failures) < OUTAGE:
            return None
        return Unfilled(f"The last {OUTAGE} runs all failed. {self._failures[-1]}")

    def report(self, result: Result, workers: list[WorkerInfo]) -> None:
        """Put on the job's result what this command paid, and what kept a named worker from working."""
        self.job_budget.settle(result)
        result.workers = workers
        result.notional = any(worker.billing == "subscription" for worker in workers)
        for worker, error in self._pool.out.items() if self._pool else ():
            result.notes.append(f"{worker.info.name} could not work: {failure_text(error)}.")

    def begun(self, key: str) -> str | None:
        """The id of the run that an earlier command began under this key, unless it was deleted.

        One that was paused under other rules cannot be resumed, so it is begun again.
        """
        if ("ledger" in vars(self) or ledger_path().exists()) and (run := self.ledger.side.get(SCOPE, key)):
            with suppress(Refused):
                record = self.ledger.record(run)
                return record.run_id if record.final or current_kind(record) else None
        return None

    def _affordable_lanes(self) -> int:
        """A tight cap should buy some whole runs, not the first call of many."""
        estimate, job_budget = self.estimate, self.job_budget
        shares = [(job_budget.max_calls, estimate.calls), (job_budget.max_cost, estimate.cost_usd)]
        covered = min((cap / need for cap, need in shares if cap is not None and need), default=1)
        if covered >= 1:
            return self._lanes
        return max(1, min(self._lanes, math.floor(covered * (estimate.runs - estimate.stored) / 4)))

    def _context(self, journal: Journal, pool: WorkerPool, limits: Limits) -> RunContext:
        return RunContext.of(journal, pool, limits, self.job_budget)


def _nobody_left(pool: WorkerPool) -> AccordError | None:
    return no_worker("any seat", pool.out) if len(pool.out) == len(pool.workers) else None
