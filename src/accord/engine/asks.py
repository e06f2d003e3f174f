"""What a protocol asks of a seat, and what it gets back."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic

from accord.domain.base import Json
from accord.domain.replies import R
from accord.domain.workers import Access, Reach, WorkerInfo


@dataclass(frozen=True, kw_only=True)
class Ask(Generic[R]):
    """One seat in one round. None of the callables runs in a replay."""

    stage: str
    seat: str
    lens: str
    brief: str
    reply: type[R]
    # Material that other seats of the run get too, byte for byte. It is sent first, so a provider can cache it.
    shared: str = ""
    round: int = 1
    part: str = ""  # tells apart seats of one name in one round
    prefer: int = 0  # the worker to try first, as an index into `Run.workers`; it wraps around
    access: Access = "text"
    # The folder of a read or write seat. `open` runs before each attempt, so in a write seat it resets the copy.
    open: Callable[[], Awaitable[Path]] | None = None
    # Runs after a valid reply. What it returns (the patch) is stored in the same event, as `Answer.work`.
    collect: Callable[[], Awaitable[Json]] | None = None
    # Added to the brief of a worker that cannot read that folder.
    inline: Callable[[], Awaitable[str]] | None = None
    # In a write seat: runs a command in the sandbox, in the folder that `open` gave, and returns what it printed.
    shell: Callable[[str], Awaitable[str]] | None = None
    # What that sandbox lets a command touch, for an agent that confines its shell by itself.
    reach: Callable[[], Awaitable[Reach]] | None = None
    # The variables that point a worker's own tools at that folder, in place of the user's.
    env: Callable[[], Mapping[str, str]] = dict
    files: tuple[str, ...] = ()  # what `local` may rewrite in a write seat
    default: R | None = None  # stands in for an off-schema reply, where the work is what counts
    check: Callable[[R], None] | None = None  # raises ValueError to have the seat asked again

    @property
    def key(self) -> str:
        return "/".join(filter(None, (self.stage, str(self.round), self.seat, self.part)))


@dataclass(frozen=True)
class Answer(Generic[R]):
    key: str
    reply: R
    worker: WorkerInfo
    work: Json
    output_tokens: int
    lost_tools: bool = (
        False  # the seat was meant to read, and its worker could not, or had to stop for the cap
    )
    activity: tuple[str, ...] = ()  # what the worker said it did, such as "reading a.txt"; the first 200
    outran: bool = (
        False  # it is from a lower-listed worker than the one meant, which was slow and never failed
    )
