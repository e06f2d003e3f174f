"""decide for each row of a table."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from accord.batch.bulk import Bulk, fingerprint
from accord.batch.columns import Columns
from accord.batch.options import DecideBatchOptions
from accord.batch.results import BatchResult, Trouble
from accord.batch.rows import Asker, TooMuch, rows_of
from accord.decide.results import DecideRequest, Decision
from accord.decide.start import KIND
from accord.domain.base import Json
from accord.domain.context import Context
from accord.domain.errors import Refused, Status
from accord.domain.options import listed
from accord.domain.workers import WorkerInfo
from accord.engine.verbs import blocking, verb
from accord.inputs.questions import COLUMNS
from accord.inputs.sheets import check_destination, real, require_apart
from accord.inputs.tables import NoHeader, Row, Table, read_table
from accord.inputs.templates import listing, names_in
from accord.screening.notes import report_screening

RESULT_COLUMNS = (
    *("status", "choice", "outcome", "score", "chance", "conditions", "questions", "reason"),
    *("route", "calls", "cost_usd", "run_id"),
)
TROUBLES_SHOWN = 10


@dataclass(slots=True)
class _Job:
    row: Row
    result: Json
    request: DecideRequest | None = None
    key: str = ""
    unfinished: bool = True

    def refuse(self, reason: str) -> None:
        self.result, self.request, self.unfinished = _cells(_ended("refused", reason)), None, False


@verb(DecideBatchOptions)
async def decide_batch_async(given: DecideBatchOptions) -> BatchResult:
    """Decide each row of a table: its own question, or `question` filled in from its columns.

    Calling it again with the same `out` goes on from what is stored.
    """
    source, target = Path(given.file), Path(given.out)
    async with Bulk(given, given.concurrency, given.watcher) as bulk:
        check_destination(target, [source, *map(Path, listed(given.files))])
        question, shared_options = given.question.strip(), listed(given.options)
        table = _read(source, question)
        rows = rows_of(table, source, "rows" if question else "questions")
        columns = Columns(table, rows, question, shared_options)
        asker = Asker(
            bulk,
            table=source,
            question=question,
            template=columns.template,
            options=shared_options,
            files=given.files,
            stdin=given.stdin,
            panel=given.panel,
            quick=given.quick,
            require=given.require,
        )
        jobs = await _plan(bulk, asker, columns, rows, target)
        require_apart([target], asker.files)
        bulk.estimate.sent, bulk.estimate.unsent = columns.sent, columns.unsent
        result = BatchResult(rows=len(jobs), estimate=bulk.announce(), notes=asker.notes)
        _report_material(result, asker.context, jobs)
        if given.dry_run:
            return _dry_run(result, jobs)
        bulk.lock(target)
        try:
            await _decide(bulk, jobs, result)
        except asyncio.CancelledError:
            bulk.write(target, table, [(job.row.cells, job.result) for job in jobs])
            raise
        if old := bulk.write(target, table, [(job.row.cells, job.result) for job in jobs]):
            result.notes.append(f"What {target} held before is kept as {old}.")
        result.out = str(target)
        return _summed_up(result, jobs, given.require)


decide_batch = blocking(decide_batch_async)


def _read(source: Path, question: str) -> Table:
    try:
        return read_table(source, [*names_in([question]), *COLUMNS])
    except NoHeader as error:
        if question and source.is_file():
            return read_table(source, [])  # so that the refusal can list the columns
        cure = 'Or ask one question of every row: accord decide "Should we pay {amount}?" --batch FILE'
        raise Refused(str(error) if question else f"{error} {cure}") from None


async def _plan(bulk: Bulk, asker: Asker, columns: Columns, rows: list[Row], target: Path) -> list[_Job]:
    """A row is known by what it asks, so rows can be mended, added or moved between two runs of the command."""
    workers = await bulk.workers()
    await bulk.profile("vote")
    batch = fingerprint(str(real(target)), await bulk.who(), bulk.options.profile)
    waiting = _cells(_ended("needs_human", "Interrupted. The same command goes on from what is stored."))
    jobs = [_Job(row, waiting) for row in rows]
    alike: dict[str, list[_Job]] = {}
    for job in jobs:
        try:
            job.request, asked = await asker.request(columns.question_in(job.row))
        except TooMuch:
            raise
        except Refused as refusal:
            job.refuse(str(refusal))
        else:
            alike.setdefault(asked, []).append(job)
        await asyncio.sleep(0)  # reading never waits, and Ctrl-C must get its turn
    for asked, group in alike.items():
        blind = columns.why_blind([job.row for job in group])
        for number, job in enumerate(group, 1):
            if blind:
                job.refuse(blind)
            elif job.request:
                job.key = fingerprint(batch, asked, number)
                bulk.expect(job.key, KIND, job.request, workers)
    return jobs


def _report_material(result: BatchResult, shared: Context, jobs: list[_Job]) -> None:
    """What was masked or not read: once for what rows share, and by its line for each row's own."""
    known, masked = {id(each) for each in (*shared.all_masked(), *shared.unread)}, []
    unread: list[str] = []
    for line, context in ((job.row.line, job.request.context) for job in jobs if job.request):
        if context is not shared:
            own = [each for each in context.all_masked() if id(each) not in known]
            masked += [each.model_copy(update={"name": f"{each.name} (line {line})"}) for each in own]
            unread += [f"{each.name} ({each.reason})" for each in context.unread if id(each) not in known]
    report_screening(shared.model_copy(update={"masked": [*shared.masked, *masked]}), result)
    if unread:
        result.notes.append(f"Not read, of the rows' own files: {listing(dict.fromkeys(unread))}.")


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


def _ended(status: Status, reason: str) -> Decision:
    return Decision(kind="decide", status=status, reason=reason, cost_usd=0)


def _cells(decision: Decision) -> Json:
    cells = {name: getattr(decision, name) for name in RESULT_COLUMNS}
    if any(worker.placeholder for worker in decision.workers):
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
