"""accord review"""

import sys
from dataclasses import replace

from typer import Typer

import accord
from accord.cli.options import grouped
from accord.cli.shared import ReviewOutput
from accord.domain.errors import Refused
from accord.review.options import ReviewOptions


def register(app: Typer) -> None:
    app.command()(grouped(review))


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
