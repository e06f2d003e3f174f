"""accord solve and apply"""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Option, Typer
from typer.core import TyperCommand

import accord
from accord.cli.backlog import BatchFlags, run_batch
from accord.cli.options import grouped
from accord.cli.shared import Output, RunName
from accord.solve.options import SolveOptions

Into = Annotated[Path | None, Option(metavar="FOLDER", help="Another checkout. By default, the run's own.")]


class _Solve(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Typer has no option whose value may be left out."""
        bare = (
            f"{word}=" if word == "--continuation" and after.startswith("-") else word
            for word, after in zip(args, [*args[1:], "-"], strict=False)
        )
        return super().parse_args(ctx, list(bare))


def register(app: Typer) -> None:
    app.command(cls=_Solve)(grouped(solve))
    app.command()(grouped(apply))
    app.command()(grouped(undo))


def solve(given: SolveOptions, batch: BatchFlags, output: Output) -> int:
    """Get a patch that Accord itself saw pass, adding agents only after a failure."""
    from accord.cli.output import emit
    from accord.cli.running import perform
    from accord.cli.stdin import with_stdin

    if batch != BatchFlags():
        return run_batch(given, batch, output)
    return emit(perform(accord.solve, with_stdin(given), output), output)


def apply(
    output: Output,
    run: RunName = "last",
    into: Into = None,
    finding: Annotated[
        list[str] | None,
        Option(metavar="ID", help="Of a review, take only this finding's fix; repeat for each."),
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Do not check again, and delete even what git cannot bring back.")
    ] = False,
    print_only: Annotated[
        bool, Option("--print", help="Print the patch, for `git apply`, and change nothing.")
    ] = False,
) -> int:
    """Accept the patch that a run kept, or a review's tested fixes, and put it in the working tree."""
    from accord.cli.output import emit
    from accord.record.ledger import record_of
    from accord.reports.text import plain
    from accord.screening.encryption import decrypted
    from accord.solve.apply import kept

    if print_only:
        patch = decrypted(kept(record_of(run), finding or ()).patch or "")
        sys.stdout.buffer.write((plain(patch) if sys.stdout.isatty() else patch).encode())
        return 0
    return emit(accord.apply(run, workspace=into, findings=finding, force=force), output)


def undo(output: Output, run: RunName = "last", into: Into = None) -> int:
    """Take an applied patch out of the working tree again, keeping later edits."""
    from accord.cli.output import emit

    return emit(accord.undo(run, workspace=into), output)
