"""A long job on standard error: its estimate, then a bar on a terminal, or a line for each tenth elsewhere."""

import contextlib
import sys
from typing import TYPE_CHECKING, Self

from accord.batch.report import columns_line, estimate_line
from accord.batch.results import Estimate
from accord.reports.text import one_line

if TYPE_CHECKING:
    import rich.progress

WIDTH = 20


class Meter:
    def __init__(self) -> None:
        self._total = self._done = 0
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if self._bar:
            self._bar.stop()
        if kind is KeyboardInterrupt and self._total:
            _say("Interrupted. The same command goes on from what is stored.")

    def planned(self, estimate: Estimate) -> None:
        self._total = estimate.runs
        for line in filter(None, (columns_line(estimate), estimate_line(estimate))):
            _say(one_line(line))
        if sys.stderr.isatty() and self._total:
            self._bar = self._start()

    def advanced(self) -> None:
        self._done += 1
        if self._bar:
            self._bar.advance(self._bar.task_ids[0])
        elif 10 * self._done // self._total > 10 * (self._done - 1) // self._total:
            filled = "#" * (WIDTH * self._done // self._total)
            _say(f"[{filled:<{WIDTH}}] {self._done}/{self._total}")

    def _start(self) -> "rich.progress.Progress":
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

        columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(elapsed_when_finished=True)
        bar = Progress(*columns, console=Console(stderr=True), redirect_stdout=False, refresh_per_second=4)
        bar.add_task("", total=self._total)
        bar.start()
        return bar


def _say(line: str) -> None:
    with contextlib.suppress(OSError):
        print(line, file=sys.stderr, flush=True)
