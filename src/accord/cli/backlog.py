"""accord solve --batch"""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated

import accord
from accord.batch.backlog.options import Branches, Jobs, Queue, SolveBatchOptions, Temporal
from accord.cli.shared import Output
from accord.domain.errors import Refused
from accord.domain.options import Option, PathLike, listed
from accord.solve.options import SolveOptions, WorkOptions


@dataclass(frozen=True, kw_only=True)
class BatchFlags:
    batch: Annotated[PathLike | None, Option("Solve each row of a CSV, XLSX or JSON Lines file.")] = None
    out: Annotated[PathLike | None, Option("Where --batch writes its results: .csv, .xlsx or .jsonl.")] = None
    jobs: Jobs = None
    branches: Branches = False
    temporal: Temporal = None
    queue: Queue = None


def run_batch(options: SolveOptions, flags: BatchFlags, output: Output) -> int:
    import logging

    from accord.cli.meter import Meter
    from accord.cli.output import emit
    from accord.cli.running import perform

    if flags.batch is None or flags.out is None:
        raise Refused("A batch needs both files: accord solve --batch tasks.csv --out results.csv")
    if options.task or options.plan or options.from_run or options.continuation is not None:
        raise Refused(
            "--batch takes its tasks from the table, so it takes no TASK, --plan, --from or --continuation."
        )
    if Path("-") in map(Path, listed(options.files)):
        raise Refused("--batch does not read standard input. Save it as a file, and give that with -f.")
    shared = {field.name: getattr(options, field.name) for field in fields(WorkOptions)}
    own = {name: value for name, value in vars(flags).items() if name != "batch"}
    logging.basicConfig(format="%(message)s", level=logging.ERROR)
    logging.getLogger("accord").setLevel(logging.INFO)
    with Meter() as meter:
        job = SolveBatchOptions(flags.batch, watcher=meter, **own, **shared)
        result = perform(accord.solve_batch, job, output, quiet=True)
    return emit(result, output)
