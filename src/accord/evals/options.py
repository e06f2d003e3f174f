"""The options of `eval`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from accord.batch.options import Concurrency, Progress
from accord.domain.options import Files, Option, PathLike, RunOptions


@dataclass(frozen=True)
class EvalOptions(RunOptions):
    file: Annotated[PathLike, Option("Labelled questions, recorded answers or recorded coding attempts.")]
    _: KW_ONLY
    train: Annotated[int | None, Option("Items to learn from (default: half, at most 300).", metavar="N")] = (
        None
    )
    seed: Annotated[int, Option("Seeds the splits and shuffles.", metavar="N")] = 0
    splits: Annotated[int | None, Option("Splits to average (default: up to 30).", metavar="N")] = None
    learn: Annotated[bool, Option("Save a profile for decide or solve.")] = False
    name: Annotated[str | None, Option("The profile's name (default: the file's).")] = None
    options: Annotated[
        Sequence[str] | None, Option("A choice, for rows that list none; repeat.", "--option")
    ] = ()
    files: Files = ()
    samples: Annotated[
        int | None, Option("Answers from each worker (default: seven, shared out).", metavar="N")
    ] = None
    council: Annotated[
        bool, Option("Also run the full council on each question.", "--council/--no-council")
    ] = True
    concurrency: Concurrency = None
    watcher: Progress = None
