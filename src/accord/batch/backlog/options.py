"""The options of a batch of tasks."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from accord.batch.options import Progress
from accord.domain.options import Option, PathLike
from accord.solve.options import WorkOptions

LOCAL_JOBS, QUEUED_JOBS = 4, 200

Jobs = Annotated[int | None, Option("Tasks at once (default 4, or 200 with --temporal).", metavar="N")]
Branches = Annotated[bool, Option("Put each verified patch on a branch of its own. Nothing is pushed.")]
Temporal = Annotated[
    str | None, Option("Send the tasks to `accord serve` through this Temporal server.", metavar="ADDRESS")
]
Queue = Annotated[str | None, Option("The Temporal task queue (default `accord`).", metavar="NAME")]


@dataclass(frozen=True)
class SolveBatchOptions(WorkOptions):
    file: Annotated[PathLike, Option("A CSV, XLSX or JSON Lines file with a row for each task.")]
    out: Annotated[PathLike, Option("Where the results go: .csv, .xlsx or .jsonl.")]
    _: KW_ONLY
    jobs: Jobs = None
    branches: Branches = False
    temporal: Temporal = None
    queue: Queue = None
    watcher: Progress = None


def jobs_of(given: SolveBatchOptions) -> int:
    return given.jobs or (QUEUED_JOBS if given.temporal else LOCAL_JOBS)
