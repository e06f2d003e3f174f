"""Progress on standard error: a live line for each seat on a terminal, plain lines elsewhere."""

import os
import sys
from typing import TYPE_CHECKING, Self

from accord.domain.events import Event
from accord.reports.progress import progress_line

if TYPE_CHECKING:
    import rich.progress

_ENDINGS = ("replied", "failed", "lost", "step")


class Progress:
    def __init__(self) -> None:
        self._live: rich.progress.Progress | None = None
        self._rows: dict[tuple[str, object], rich.progress.TaskID] = {}
        self.run_id: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self._stop()
        if kind is KeyboardInterrupt and self.run_id:
            self._say(f"Interrupted. `accord resume {self.run_id}` goes on from what is stored.")

    def __call__(self, event: Event) -> None:
        self.run_id = event.run_id
        line, row = progress_line(event), (event.key, event.data.get("attempt"))
        if self._live and row in self._rows:
            if event.type == "activity":
                self._live.update(self._rows[row], description=line)
                return
            if event.type in _ENDINGS:
                self._live.remove_task(self._rows.pop(row))
        if event.type == "finished":
            self._stop()
        elif line and event.type in ("called", "began") and _can_redraw():
            self._rows[row] = self._start().add_task(line)
        elif line:
            self._say(line)

    def _say(self, line: str) -> None:
        if self._live:
            self._live.console.print(line, markup=False, emoji=False, highlight=False, style="dim")
        else:
            print(line, file=sys.stderr)

    def _start(self) -> "rich.progress.Progress":
        if self._live is None:
            from rich.console import Console
            from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

            columns = (
                SpinnerColumn("line"),
                TextColumn("{task.description}", markup=False),
                TimeElapsedColumn(),
            )
            self._live = Progress(
                *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._live.start()
        return self._live

    def _stop(self) -> None:
        if self._live:
            self._live.stop()
        self._live, self._rows = None, {}


def _can_redraw() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
