"""What passes between the engine and a worker."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from accord.domain.base import Json, Model

Access = Literal["text", "read", "write"]

Fault = Literal[
    "auth",  # a bad or missing key or login: never retried
    "unknown_model",  # never retried
    "unavailable",  # not installed, cannot start, or rejects the request: never retried
    "too_long",  # the brief does not fit the window: never retried, never cut
    "usage_limit",  # a spent quota or balance: the next worker is tried, else the run pauses
    "rate_limit",  # retried after `retry_after`
    "transient",  # 5xx, a dropped connection, a crash: retried with back-off
    "timeout",  # the next worker is tried
    "invalid",  # empty, refused, truncated or off-schema: asked again with the error
]


class WorkerInfo(Model):
    """A worker as the record describes it. It never holds a key."""

    name: str  # the spec, with any credential in it masked
    kind: str
    model: str  # workers with the same `model` are one model, in any claim of diversity
    access: Access  # the most that it can do
    billing: Literal["key", "subscription", "free", "unknown"]
    endpoint: str  # workers with the same endpoint share one bound on concurrency
    concurrency: int = 8
    toolless: bool = False  # in a text seat it has no tools at all
    small: bool = False  # too weak for a lock to be acted on
    spares: Literal["always", "once_known", "never"] = "once_known"
    isolation: Literal["enforced", "claimed"] = "enforced"
    timeout: float | None = None  # its own default for one call, where the seat's would be wrong
    note: str = ""  # what the reader must know of any run that names it


class Usage(Model):
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None


@dataclass(frozen=True)
class Call:
    """One attempt at one seat."""

    run_id: str
    key: str  # stage/round/seat: the same for each attempt, and after a resume
    seat: str
    lens: str  # the system prompt
    brief: str
    schema: Json
    access: Access
    timeout: float  # the engine enforces it by cancelling the call
    seed: int  # differs by seat and attempt, and is the same in every run
    max_cost: float | None = None  # dollars left for this call, for a worker that takes many turns
    workspace: Path | None = None  # None in a text seat
    files: tuple[str, ...] = ()  # what a text-only worker may rewrite in a write seat, within the workspace
    shell: Callable[[str], Awaitable[str]] | None = None  # as `Ask.shell`
    # A worker calls this whenever it shows life, with what it is doing ("reading a.py") or "" for plain output.
    on_activity: Callable[[str], None] = lambda _: None


@dataclass(frozen=True)
class Completion:
    """A worker's raw reply. The engine finds the JSON in it and validates it."""

    text: str
    usage: Usage = field(default_factory=Usage)
    remark: str = ""  # something that the user must be told, such as unresolved housekeeping


class WorkerError(Exception):
    """A failed call. The message says what failed and how to mend it, and never holds a key."""

    def __init__(
        self, fault: Fault, message: str, *, retry_after: float | None = None, usage: Usage | None = None
    ) -> None:
        super().__init__(message)
        self.fault: Fault = fault
        self.retry_after = retry_after
        self.usage = usage
        self.remark = ""  # as in `Completion`
