"""accord decide --batch"""

import os
from dataclasses import fields
from pathlib import Path

import accord
from accord.batch.options import DecideBatchOptions
from accord.cli.meter import Meter
from accord.cli.output import emit
from accord.cli.running import perform
from accord.cli.shared import Output
from accord.cli.stdin import with_stdin
from accord.decide.options import CouncilOptions, DecideOptions
from accord.domain.errors import Refused


def run_batch(
    options: DecideOptions, batch: Path | None, out: Path | None, concurrency: int | None, output: Output
) -> int:
    if options.live or options.root_intent:
        raise Refused("--batch cannot be combined with --live or --root-intent: a space holds about 2 MB.")
    if batch is None or out is None:
        raise Refused("A batch needs both files: accord decide --batch questions.csv --out results.csv")
    if str(batch) == "-":
        batch = Path("/dev/stdin")
    if not _is_standard_input(batch):
        options = with_stdin(options)
    shared = {field.name: getattr(options, field.name) for field in fields(CouncilOptions)}
    shared |= {"question": options.question, "stdin": options.stdin}
    with Meter() as meter:
        job = DecideBatchOptions(batch, out, concurrency=concurrency, watcher=meter, **shared)
        result = perform(accord.decide_batch, job, output, quiet=True)
    return emit(result, output)


def _is_standard_input(path: Path) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(0))
    except OSError:
        return False
