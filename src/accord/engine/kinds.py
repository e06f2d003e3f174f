"""What the engine needs to know about a protocol."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from accord.domain.results import PlannedCall, Request, Result
from accord.domain.workers import WorkerInfo
from accord.engine.run import Run

Q = TypeVar("Q", bound=Request)
S = TypeVar("S", bound=Result)


@dataclass(frozen=True, kw_only=True)
class Kind(Generic[Q, S]):
    """One protocol.

    Attributes:
        request: What a run is asked. It is stored first, so a run can be resumed from it.
        result: What a run reports. Every field but `kind` has a default.
        rules: Raise it when the same stored replies would give another verdict, or could not be replayed.
        verdict: The result's fields that `verify` recomputes, besides the status and the bill. A dotted path
            reaches into objects and lists. Never list a sentence, or rewording it would make records look forged.
        title: The run's line in `accord log`.
        root: The repository that the run works on, where that may not be the current one.
        forecast: For --dry-run: the calls of a run that nothing contests, given its workers.
    """

    name: str
    request: type[Q]
    result: type[S]
    protocol: Callable[[Run, Q, S], Awaitable[None]]
    rules: int
    verdict: tuple[str, ...]
    title: Callable[[Q], str]
    root: Callable[[Q], str | None] = lambda _: None
    forecast: Callable[[Q, list[WorkerInfo]], list[PlannedCall]]
    max_calls: int
    max_cost: float

    def blank(self, run_id: str | None = None) -> S:
        return self.result(kind=self.name, run_id=run_id)
