"""decide for each row of a table."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from accord.batch.bulk import Bulk, fingerprint
from accord.batch.options import DecideBatchOptions
from accord.batch.results import BatchResult, Trouble
from accord.batch.rows import Asker, rows_of
from accord.decide.results import DecideRequest, Decision
from accord.decide.start import KIND
from accord.domain.base import Json
from accord.domain.errors import Refused, Status
from accord.domain.options import listed
from accord.domain.workers import WorkerInfo
from accord.engine.verbs import blocking, verb
from accord.inputs.questions import COLUMNS, question_in
from accord.inputs.sheets import check_destination, digest_of, real, write_table
from accord.inputs.tables import Row, Table, read_table

RESULT_COLUMNS = (
    *("status", "choice", "outcome", "score", "chance", "conditions", "questions", "reason"),
    *("route", "calls", "cost_usd", "run_id"),
)
TROUBLES_SHOWN = 10
WRITTEN = "written"


@dataclass(slots=True)
class _Job:
    row: Row
    result: Json
    request: DecideRequest | None = None
    key: str = ""
    unfinished: bool = True


@verb(DecideBatchOptions)
async def decide_batch_async(given: DecideBatchOptions) -> BatchResult:
    """Decide each row of a table. Calling it again with the same `out` goes on from what is stored."""
    source, target = Path(given.file), Path(given.out)
    async with Bulk(given, given.concurrency, given.watcher) as bulk:
        check_destination(target, [source, *map(Path, listed(given.files))])
        table = read_table(source, COLUMNS)
        rows = rows_of(table, source)
        asker = Asker(
            bulk,
            options=given.options,
            files=given.files,
            panel=given.panel,
            quick=given.quick,
            require=given.require,
        )
        jobs = await _plan(bulk, asker, rows, target)
        result = BatchResult(rows=len(jobs), estimate=bulk.announce(), notes=asker.notes)
        if given.dry_run:
            return _dry_run(result, jobs)
        bulk.lock(target)
        try:
            await _decide(bulk, jobs, result)
        except asyncio.CancelledError:
            _write(bulk, target, table, jobs)
            raise
        if old := _write(bulk, target, table, jobs):
            result.notes.append(f"What {target} held before is kept as {old}.")
        result.out = str(target)
        return _summed_up(result, jobs, given.require)


decide_batch = blocking(decide_batch_async)


async def _plan(bulk: Bulk, asker: Asker, rows: list[Row], target: Path) -> list[_Job]:
    """A row is known by what it asks, so rows can be mended, added or moved between two runs of the command."""
    workers = await bulk.workers()
    await bulk.profile("vote")
    models = [(worker.info.kind, worker.info.model) for worker in workers]
    batch = fingerprint(str(real(target)), models, bulk.options.profile)
    waiting = _cells(_ended("needs_human", "Interrupted. The same command goes on from what is stored."))
    seen: Counter[str] = Counter()
    jobs = []
    for row in rows:
        try:
            request, asked = await asker.request(question_in(row))
        except Refused as refusal:
            jobs.append(_Job(row, _cells(_ended("refused", str(refusal))), unfinished=False))
            continue
        seen[asked] += 1
        jobs.append(_Job(row, waiting, request, fingerprint(batch, asked, seen[asked])))
        bulk.expect(jobs[-1].key, KIND, request, workers)
    return jobs


async def _decide(bulk: Bulk, jobs: list[_Job], result: BatchResult) -> None:
    workers: dict[str, WorkerInfo] = {}

    async def decide(job: _Job) -> None:
        assert job.request
        try:
            decision = await bulk.once(job.key, KIND, job.request)
        except Refused as refusal:  # its run is being resumed by hand
            decision = _ended("needs_human", str(refusal))
        workers.update((worker.name, worker) for worker in decision.workers)
        job.result, job.request, job.unfinished = _cells(decision), None, decision.resumable

    await bulk.each([job for job in jobs if job.request], decide)
    bulk.report(result, list(workers.values()))


def _write(bulk: Bulk, target: Path, table: Table, jobs: list[_Job]) -> Path | None:
    """An old file is dropped only if it is as a batch wrote it, and the new one has all of its runs."""
    side, key = bulk.ledger.side, fingerprint(str(real(target)))
    runs = {job.result["run_id"] for job in jobs} - {None}
    digest, earlier_runs = side.get(WRITTEN, key) or (None, [])
    found = digest_of(target)
    keep_old = found is not None and not (found == digest and runs.issuperset(earlier_runs))
    old = write_table(target, table, [(job.row.cells, job.result) for job in jobs], keep_old=keep_old)
    side.put(WRITTEN, key, [digest_of(target), list(runs)])
    return old


def _ended(status: Status, reason: str) -> Decision:
    return Decision(kind="decide", status=status, reason=reason, cost_usd=0)


def _cells(decision: Decision) -> Json:
    cells = {name: getattr(decision, name) for name in RESULT_COLUMNS}
    if any(worker.kind == "mock" for worker in decision.workers):
        cells["reason"] = f"{decision.reason} (mock: no model was consulted)"
    return cells


def _dry_run(result: BatchResult, jobs: list[_Job]) -> BatchResult:
    result.reason, result.cost_usd = "Dry run: nothing was sent or stored.", 0
    result.troubles = _troubles([job for job in jobs if job.request is None])
    return result


def _summed_up(result: BatchResult, jobs: list[_Job], require: str | None) -> BatchResult:
    """Rows that all ended alike give the batch their status. A mixture needs a person to look at it."""
    result.statuses = dict(Counter(job.result["status"] for job in jobs).most_common())
    result.troubles = _troubles([job for job in jobs if job.result["status"] != "done"])
    result.resumable = any(job.unfinished for job in jobs)
    mixed: Status = "blocked" if require or "blocked" in result.statuses else "needs_human"
    counts = ", ".join(f"{number:,} {status.replace('_', ' ')}" for status, number in result.statuses.items())
    result.end(next(iter(result.statuses)) if len(result.statuses) == 1 else mixed, f"Rows: {counts}.")
    return result


def _troubles(jobs: list[_Job]) -> list[Trouble]:
    return [
        Trouble(line=job.row.line, status=job.result["status"], reason=job.result["reason"])
        for job in jobs[:TROUBLES_SHOWN]
    ]
