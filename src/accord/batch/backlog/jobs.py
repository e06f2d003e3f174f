"""One row on its way to a result, and what can take it there."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from accord.batch.backlog.origin import Origin
from accord.batch.backlog.results import BacklogResult, TaskResult
from accord.batch.backlog.rows import Task
from accord.batch.bulk import Bulk
from accord.domain.errors import Paused, Status
from accord.domain.results import Result
from accord.inputs.tables import Row
from accord.process.sandbox import require_sandbox
from accord.screening.secrets import redact
from accord.solve.project import Project
from accord.solve.results import Solution, SolveRequest
from accord.solve.start import KIND
from accord.workers.base import Worker

TITLE_CHARS = 60


@dataclass(slots=True)
class Job:
    row: Row
    result: TaskResult
    task: Task | None = None
    key: str = ""
    request: SolveRequest | None = None

    def end(self, ended: Result) -> None:
        """Keep only the row's cells, so that memory does not grow with the patches."""
        verified = ended.status == "done" and getattr(ended, "verified", False)
        mock = " (mock: no model was consulted)" * any(worker.placeholder for worker in ended.workers)
        self.result = TaskResult(
            line=self.row.line,
            task=" ".join(redact(self.task.text).split())[:TITLE_CHARS] if self.task else "",
            status=ended.status,
            outcome="verified" if verified else _outcome(ended),
            verified=verified,
            reason=ended.reason + mock,
            calls=ended.calls,
            cost_usd=ended.cost_usd,
            run_id=ended.run_id,
        )


def _outcome(ended: Result) -> str:
    if ended.resumable:
        return "unfinished"
    return "refused" if ended.status == "refused" else "not verified"


def not_run(status: Status, reason: str) -> Solution:
    return Solution(status=status, reason=reason, cost_usd=0, resumable=status != "refused")


class Runner(Protocol):
    """Where a batch's tasks run."""

    def knows(self, job: Job) -> bool:
        """Whether an earlier command began this task."""

    def expect(self, job: Job) -> None:
        """Add the task to the estimate."""

    async def open(self, origin: Origin) -> None:
        """Raise now if no task could run. For a dry run, this is not called."""

    async def solve(self, job: Job) -> Result:
        """The task's result: stored, resumed, or begun now. Its record is then in the user's ledger."""

    async def passes(self, request: SolveRequest, tree: str) -> bool:
        """Whether the request's check passes on a tree in its snapshot's store."""

    def report(self, result: BacklogResult) -> None:
        """Add what only this runner knows."""


class ThisMachine:
    def __init__(self, bulk: Bulk, workers: list[Worker]) -> None:
        self._bulk, self._workers = bulk, workers

    def knows(self, job: Job) -> bool:
        return self._bulk.begun(job.key) is not None

    def expect(self, job: Job) -> None:
        assert job.request
        if job.request.check and not self._bulk.options.dry_run:
            require_sandbox(self._bulk.grants)
        self._bulk.expect(job.key, KIND, job.request, self._workers)

    async def open(self, origin: Origin) -> None:
        """The workers are checked with the first task."""

    async def solve(self, job: Job) -> Result:
        assert job.request
        return await self._bulk.once(job.key, KIND, job.request)

    async def passes(self, request: SolveRequest, tree: str) -> bool:
        return await check_passes(request.model_copy(update={"grants": self._bulk.grants}), tree)

    def report(self, result: BacklogResult) -> None:
        """The batch's own report has it all."""


async def check_passes(request: SolveRequest, tree: str) -> bool:
    assert request.check
    project = Project(request.snapshot, Path(request.root), request.check, request.grants)
    try:
        run = await project.workspace.check(tree, request.check)
    finally:
        project.close(keep_snapshot=True)
    if run.fault:
        raise Paused(f"The check could not run: {run.fault}")
    return run.green
