"""accord decide"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

import accord
from accord.cli.commands.space import offer_held_posts
from accord.cli.options import grouped
from accord.cli.shared import Output
from accord.decide.options import DecideOptions
from accord.domain.errors import Refused

ONE_QUESTION = 'Give the question once, in quotes: accord decide "Should we ...?"'


def register(app: Typer) -> None:
    app.command()(grouped(decide))


def decide(
    given: DecideOptions,
    output: Output,
    topic: Annotated[str | None, Option(help="Another spelling of QUESTION.")] = None,
    batch: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Decide each row of a CSV, XLSX or JSON Lines file. QUESTION may hold {column}.",
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Where --batch writes its results: .csv, .xlsx or .jsonl.")
    ] = None,
    concurrency: Annotated[
        int | None, Option(metavar="N", help="Calls in flight at once with --batch (default 16).")
    ] = None,
) -> int:
    """Put a question before an adversarial council."""
    from accord.cli.output import emit
    from accord.cli.running import perform
    from accord.cli.stdin import with_stdin

    if given.question and topic:
        raise Refused(ONE_QUESTION)
    given = replace(given, question=given.question or topic or "")
    if batch or out or concurrency is not None:
        from accord.cli.batch import run_batch

        return run_batch(given, batch, out, concurrency, output)
    if given.root_intent is None and not given.question:
        raise Refused(ONE_QUESTION)
    return emit(offer_held_posts(perform(accord.decide, with_stdin(given), output)), output)
