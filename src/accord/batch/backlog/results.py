"""What came of a batch of tasks."""

from accord.batch.results import Estimate
from accord.domain.base import Model
from accord.domain.errors import Status
from accord.domain.results import Result


class TaskResult(Model):
    """One row. Rows are named by their line in the table."""

    line: int
    task: str = ""  # its first words
    status: Status
    outcome: str  # `verified`, `unfinished`, `refused`, or why the patch is not verified
    verified: bool = False
    reason: str = ""
    files: list[str] = []  # that a verified patch changes
    conflicts_with: list[int] = []
    fails_with: list[int] = []
    branch: str | None = None
    calls: int = 0
    cost_usd: float | None = 0
    run_id: str | None = None


class BacklogResult(Result):
    """`calls` and `cost_usd` are what this command paid."""

    kind: str = "backlog"
    out: str | None = None
    rows: int = 0
    statuses: dict[Status, int] = {}
    tasks: list[TaskResult] = []
    pass_together: list[int] = []  # lines whose patches were seen to pass all of their checks as one change
    signers: list[str] = []  # the keys of the serving machines that sealed the records
    estimate: Estimate | None = None
