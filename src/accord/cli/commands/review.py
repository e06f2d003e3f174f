"""accord review and dismiss"""

import sys
from dataclasses import replace
from typing import Annotated

from typer import Argument, Option, Typer

import accord
from accord.cli.options import grouped
from accord.cli.shared import AsJson, Output, ReviewOutput, RunName
from accord.domain.errors import Refused
from accord.review.options import ReviewOptions


def register(app: Typer) -> None:
    app.command()(grouped(review))
    app.command()(grouped(dismiss))


def review(given: ReviewOptions, output: ReviewOutput) -> int:
    """Put a code change before the architecture, quality and tests seats."""
    from accord.cli.output import emit
    from accord.cli.running import perform
    from accord.git.diffs import MAX_DIFF_BYTES

    if any(str(path) == "-" for path in given.files or []):
        raise Refused("review reads standard input only as a patch, with --diff -. Give context in a file.")
    if str(given.diff) == "-":
        given = replace(given, diff=sys.stdin.buffer.read(MAX_DIFF_BYTES + 1))
    return emit(perform(accord.review, given, output), output)


def dismiss(
    run: RunName,
    finding: Annotated[str, Argument(help="The finding's id, such as F1.", metavar="FINDING")],
    note: Annotated[str, Option(help="The reason for the ruling.")],
    by: Annotated[str | None, Option(help="Who rules; by default, your login name.")] = None,
    as_json: AsJson = False,
) -> int:
    """Rule that a review's finding shall not stand, until its code changes."""
    from accord.cli.output import emit

    return emit(accord.dismiss(run, finding, note=note, by=by), Output(json=as_json))
