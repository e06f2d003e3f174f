"""The options of a batch of decisions."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from accord.decide.options import CouncilOptions
from accord.domain.options import Option, PathLike, Stdin

Concurrency = Annotated[int | None, Option("Calls in flight at once (default 16).", metavar="N")]
Progress = Annotated[
    Any, Option("An object whose `planned(estimate)` and `advanced()` are told of progress.", cli=False)
]


@dataclass(frozen=True)
class DecideBatchOptions(CouncilOptions):
    file: Annotated[PathLike, Option("A CSV, XLSX or JSON Lines file with a row for each decision.")]
    out: Annotated[PathLike, Option("Where the results go: .csv, .xlsx or .jsonl.")]
    _: KW_ONLY
    question: Annotated[str, Option("One question for every row, with {column} for the row's values.")] = ""
    stdin: Stdin = None
    concurrency: Concurrency = None
    watcher: Progress = None
