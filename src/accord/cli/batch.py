"""accord decide --batch"""

from dataclasses import fields
from pathlib import Path

import accord
from accord.batch.options import DecideBatchOptions
from accord.cli.meter import Meter
from accord.cli.output import emit
from accord.cli.running import perform
from accord.cli.shared import Output
from accord.decide.options import CouncilOptions, DecideOptions
from accord.domain.errors import Refused


def run_batch(
    options: DecideOptions, batch: Path | None, out: Path | None, concurrency: int | None, output: Output
) -> int:
    if options.live or options.root_intent:
        raise Refused("--batch cannot be combined with --live or --root-intent: a space holds about 2 MB.")
    if batch is None or out is None:
        raise Refused("A batch needs both files: accord decide --batch questions.csv --out results.csv")
    if options.question:
        raise Refused("Give a question or --batch, not both.")
    shared = {field.name: getattr(options, field.name) for field in fields(CouncilOptions)}
    with Meter() as meter:
        job = DecideBatchOptions(batch, out, concurrency=concurrency, watcher=meter, **shared)
        result = perform(accord.decide_batch, job, output, quiet=True)
    return emit(result, output)
