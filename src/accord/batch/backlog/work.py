"""A batch from its table to its results."""

import asyncio
from collections import Counter
from dataclasses import fields, replace
from functools import partial
from pathlib import Path

from accord.batch.backlog.branches import put_on_branch
from accord.batch.backlog.jobs import Job, Runner, not_run
from accord.batch.backlog.options import SolveBatchOptions, jobs_of
from accord.batch.backlog.origin import Origin, head_of, origin_of
from accord.batch.backlog.results import BacklogResult, TaskResult
from accord.batch.backlog.rows import COLUMNS, SENT, task_in
from accord.batch.backlog.together import Combiner, Patch
from accord.batch.bulk import SCOPE, Bulk, fingerprint
from accord.batch.rows import rows_of
from accord.domain.base import Json
from accord.domain.errors import Paused, Refused, Status, Unfilled
from accord.domain.options import RunOptions, SandboxOptions, listed
from accord.domain.workers import WorkerInfo
from accord.engine.run import together
from accord.inputs.sheets import check_destination, real
from accord.inputs.tables import Row, column_key, read_table
from accord.process.git import GitError
from accord.record.ledger import ledger_path
from accord.screening.encryption import decrypted
from accord.solve.options import SolveOptions, WorkOptions
from accord.solve.results import SolveRequest
from accord.solve.snapshots import KEPT_DAYS, forget_snapshot, stored_snapshot, take_snapshot
from accord.solve.start import KIND, prepare
from accord.solve.tasks import Start

ORIGINS = "backlog"
READ_AT_ONCE = 8  # issues, through gh
CAP_FOR_UNPRICED_TASK = 1.0
INTERRUPTED = "Interrupted. The same command goes on from what is stored."
# A row stays the same task when these change, so that a stopped batch can go on with other caps, workers or grants.
_NOT_ASKED = {field.name for kind in (RunOptions, SandboxOptions) for field in fields(kind)} - {"mock"} | {
    "workspace"
}


class Backlog:
    def __init__(self, given: SolveBatchOptions, start: Start, bulk: Bulk, runner: Runner) -> None:
        self._given, self._start, self._bulk, self._runner = given, start, bulk, runner
        self._source, self._target = Path(given.file), Path(given.out)
        self._id = fingerprint(str(real(self._target)), str(start.folder))
        self._shared = {field.name: getattr(given, field.name) for field in fields(WorkOptions)}
        self._result = BacklogResult()
        self._workers: dict[str, WorkerInfo] = {}
        self._obstacles: dict[str, str] = {}  # for each check whose baseline stopped a task

    async def work(self) -> BacklogResult:
        given, bulk, result = self._given, self._bulk, self._result
        check_destination(self._target, [self._source, *map(Path, listed(given.files))])
        table = read_table(self._source, COLUMNS)
        every = [_job(row) for row in rows_of(table, self._source, "tasks")]
        if not given.dry_run:
            bulk.lock(self._target)
        origin, is_new = self._origin([job for job in every if job.task])
        jobs = await self._prepare(every, origin)
        if given.branches and not origin.commit:
            raise Refused("--branches needs a commit to start from, and this repository has none yet.")
        if not given.dry_run:
            await self._runner.open(origin)
        for name in table.columns or dict.fromkeys(name for job in every for name in job.row.cells):
            (bulk.estimate.sent if column_key(name) in SENT else bulk.estimate.unsent).append(name)
        self._announce(jobs)
        if given.dry_run:
            result.tasks = [job.result for job in every if not job.request]
            result.rows, result.reason, result.cost_usd = (
                len(every),
                "Dry run: nothing was sent or stored.",
                0,
            )
            return result
        if is_new:
            await self._begin(origin)
        try:
            await bulk.each(jobs, self._solve)
            await self._combine([job for job in jobs if job.result.verified], origin)
        finally:
            if old := bulk.write(self._target, table, [(job.row.cells, _cells(job.result)) for job in every]):
                result.notes.append(f"What {self._target} held before is kept as {old}.")
        return self._summed_up([job.result for job in every])

    def _origin(self, jobs: list[Job]) -> tuple[Origin, bool]:
        """That of the earlier command with this --out, if it began any of these tasks. Otherwise a new one."""
        remote = bool(self._given.temporal)
        if earlier := self._earlier():
            self._name(jobs, earlier)
            if any(map(self._runner.knows, jobs)):
                self._require_usable(earlier, remote)
                return earlier, False
        origin = origin_of(self._start.root, [self._source, self._target], remote=remote)
        self._name(jobs, origin)
        return origin, True

    def _earlier(self) -> Origin | None:
        stored = ledger_path().exists() and self._bulk.ledger.side.get(ORIGINS, self._id)
        return Origin.model_validate(stored) if stored else None

    def _name(self, jobs: list[Job], origin: Origin) -> None:
        """A row is known by what it asks, so rows can be mended, added or moved between two runs of the command."""
        terms = {name: _as_strings(value) for name, value in self._shared.items() if name not in _NOT_ASKED}
        seen: Counter[str] = Counter()
        for job in jobs:
            assert job.task
            asked = fingerprint(job.task.text, terms | {"check": job.task.checks or terms["check"]})
            seen[asked] += 1
            job.key = fingerprint(origin.snapshot, asked, seen[asked])

    def _require_usable(self, origin: Origin, remote: bool) -> None:
        began, again = (
            f"The batch in {self._target} began on {origin.day}",
            "name another --out to start again",
        )
        if origin.remote != remote:
            how = "with" if origin.remote else "without"
            raise Refused(f"{began}, {how} --temporal. Go on that way, or {again}.")
        try:
            stored_snapshot(origin.snapshot)
        except Paused:
            raise Refused(
                f"{began}, and its snapshot is gone (one is kept for {KEPT_DAYS} days): {again}."
            ) from None
        if origin.commit != head_of(self._start.root):
            self._result.notes.append(f"{began}. Its tasks start from the code as it was then; {again}.")

    async def _prepare(self, every: list[Job], origin: Origin) -> list[Job]:
        """Those that can run. A row that is refused is left out, unless they all are."""
        reading = asyncio.Semaphore(READ_AT_ONCE)

        async def one(job: Job) -> None:
            try:
                async with reading:
                    job.request = await self._request(job, origin)
            except Refused as refusal:
                job.end(not_run("refused", str(refusal)))

        await together(*(one(job) for job in every if job.task))
        if not (jobs := [job for job in every if job.request]):
            raise Refused(f"No row of {self._source} can be run. {every[0].result.reason}")
        return jobs

    async def _request(self, job: Job, origin: Origin) -> SolveRequest:
        assert job.task
        if run_id := self._bulk.begun(job.key):
            return SolveRequest.model_validate(self._bulk.ledger.read(run_id).start["request"])
        given = SolveOptions(job.task.text, apply=False, **self._shared)
        request = await prepare(self._bulk, replace(given, check=job.task.checks or given.check), self._start)
        request.snapshot = origin.snapshot
        return request

    def _announce(self, jobs: list[Job]) -> None:
        bulk, estimate = self._bulk, self._bulk.estimate
        for job in jobs:
            self._runner.expect(job)
        if bulk.job_budget.max_cost is None:
            unpriced = (estimate.runs - estimate.stored) * CAP_FOR_UNPRICED_TASK * (estimate.cost_usd is None)
            bulk.job_budget.max_cost = max(
                bulk.limits(KIND).max_cost, unpriced, round(3 * (estimate.cost_usd or 0))
            )
        self._result.estimate = bulk.announce()

    async def _begin(self, origin: Origin) -> None:
        await asyncio.to_thread(take_snapshot, origin.snapshot, self._start.root)
        if earlier := self._earlier():
            forget_snapshot(earlier.snapshot)
        self._bulk.ledger.side.put(ORIGINS, self._id, origin.to_json())

    async def _solve(self, job: Job) -> None:
        assert job.request
        check = job.request.check.model_dump_json() if job.request.check else ""
        if check in self._obstacles and not self._runner.knows(job):
            return job.end(not_run("refused", self._obstacles[check]))
        try:
            ended = await self._runner.solve(job)
        except Refused as refusal:  # its run is being resumed by hand
            ended = not_run("needs_human", str(refusal))
        if ended.status == "refused" and not ended.calls:
            # Nothing was paid, and the user is about to mend the cause, so the next command begins it afresh.
            self._bulk.ledger.side.remove(SCOPE, job.key)
            self._obstacles[check] = ended.reason
        self._workers |= {worker.name: worker for worker in ended.workers}
        return job.end(ended)

    async def _combine(self, verified: list[Job], origin: Origin) -> None:
        verified = list(filter(self._is_usable, verified))
        patches = [
            Patch(job.result, job.request, job.request.check, partial(self._patch_of, job.result))
            for job in verified
            if job.request and job.request.check
        ]
        if self._given.branches:
            await self._branch(verified, origin)
        try:
            await Combiner(origin.snapshot, self._runner, jobs_of(self._given)).examine(patches, self._result)
        except (Paused, Refused, Unfilled) as stop:
            self._result.notes.append(f"The patches have not all been checked together. {stop}")
            self._result.resumable = True

    def _is_usable(self, job: Job) -> bool:
        try:
            return bool(self._patch_of(job.result))
        except Refused as refusal:
            self._result.notes.append(f"Line {job.row.line} was not tried with the others: {refusal}")
            return False

    async def _branch(self, verified: list[Job], origin: Origin) -> None:
        if lacking := ", ".join([*origin.modified, *origin.untracked][:3]):
            self._result.notes.append(
                f"The patches were verified with your uncommitted work, such as {lacking}. The branches do not hold it."
            )
        for job in verified:
            assert job.request and job.result.run_id
            commit = (origin.commit, self._patch_of(job.result), KIND.title(job.request), job.result.run_id)
            try:
                job.result.branch = await asyncio.to_thread(put_on_branch, self._start.root, *commit)
            except GitError as error:
                self._result.notes.append(f"Line {job.row.line} has no branch: {error}")

    def _patch_of(self, row: TaskResult) -> str:
        """Raises `Refused` if it holds a credential that another machine's key encrypted."""
        return decrypted((self._bulk.ledger.read(row.run_id or "").result or {})["patch"])

    def _summed_up(self, rows: list[TaskResult]) -> BacklogResult:
        """Rows that all ended alike give the batch their status. A mixture, or a clash, needs a person."""
        result = self._result
        self._bulk.report(result, list(self._workers.values()))
        result.out, result.rows, result.tasks = str(self._target), len(rows), rows
        result.statuses = dict(Counter(row.status for row in rows).most_common())
        clashing = sum(bool(row.conflicts_with or row.fails_with) for row in rows)
        alike = len(result.statuses) == 1 and not (clashing or result.resumable)
        status: Status = rows[0].status if alike else "needs_human"
        result.resumable |= any(row.outcome == "unfinished" for row in rows)
        counts = ", ".join(
            f"{n:,} {outcome}" for outcome, n in Counter(row.outcome for row in rows).most_common()
        )
        clashes = f" {clashing:,} of the patches conflict or fail with another." if clashing else ""
        result.end(status, f"Tasks: {counts}.{clashes}")
        self._runner.report(result)
        return result


def _job(row: Row) -> Job:
    job = Job(row, TaskResult(line=row.line, status="needs_human", outcome="unfinished", reason=INTERRUPTED))
    try:
        job.task = task_in(row)
    except Refused as refusal:
        job.end(not_run("refused", str(refusal)))
    return job


def _cells(row: TaskResult) -> Json:
    cells = row.model_dump(mode="json", exclude={"task"})
    return cells | {name: list(map(str, cells[name])) for name in ("conflicts_with", "fails_with")}


def _as_strings(option: object) -> list[str]:
    """An option's value, however a caller spelled it."""
    return list(map(str, option if isinstance(option, list | tuple) else [option] * bool(option)))
