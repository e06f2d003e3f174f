"""What passes between the engine and a worker."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import model_validator

from accord.domain.base import Json, Model

Access = Literal["text", "read", "write"]
# What code may do with each path. The nearest folder above a path decides, and under none it may read.
Reach = dict[Path, Literal["none", "read", "write"]]

Fault = Literal[
    "auth",  # a bad or missing key or login: never retried
    "unknown_model",  # never retried
    "unavailable",  # not installed, cannot start, or rejects the request: never retried
    "too_long",  # the brief does not fit the window: never retried, never cut
    "usage_limit",  # a spent quota or balance: the next worker is tried, else the run pauses
    "rate_limit",  # or an overloaded service: retried patiently, after `retry_after` if that is given
    "transient",  # 5xx, a dropped connection, a crash: retried with back-off
    "timeout",  # the next worker is tried
    "invalid",  # empty, refused, truncated or off-schema: asked again with the error
    "over_budget",  # it stopped at `Call.max_cost`: asked again with more, else the run pauses
]

# Records of 0.1.0 give a worker's kind, and not these facts about it.
_IMPLIED_BY_KIND: dict[str, Json] = {
    "mock": {"placeholder": True, "seeded": True},
    "local": {"rewrites": True, "seeded": True},
    "heca": {"stoppable": False},
}


class WorkerInfo(Model):
    """A worker as the record describes it. The engine goes by what it can do, not by `kind`. It holds no key."""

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
    window: int | None = None  # the tokens that one request may hold, where that is known
    cache_saving: float = 0  # dollars saved on a million input tokens that its provider has cached
    placeholder: bool = False  # it consults no model
    seeded: bool = False  # the same call gets the same reply
    rewrites: bool = False  # without tools, it can still rewrite `Call.files` in a write seat
    stoppable: bool = True  # cancelling a call ends the work
    # How its cost is held under the cap:
    #   "estimate": the engine reserves the likely cost of the call.
    #   "allowance": the engine reserves a share of what is left, and the worker stays within `Call.max_cost`.
    #   "turns": the worker reserves each request through `Call.meter`.
    spending: Literal["estimate", "allowance", "turns"] = "estimate"

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, data: Any) -> Any:
        return _IMPLIED_BY_KIND.get(str(data.get("kind")), {}) | data if isinstance(data, dict) else data

    def can_edit(self, *, given_files: bool) -> bool:
        """Whether it can fill a write seat."""
        return self.access == "write" or (self.rewrites and given_files)


class Usage(Model):
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None

    def __add__(self, other: "Usage") -> "Usage":
        """One unknown cost makes the sum unknown, rather than too low."""
        mine, theirs = self.cost_usd, other.cost_usd
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost_usd=None if mine is None or theirs is None else mine + theirs,
        )


class Meter:
    """A call's account with the run's budget. This one has no cap and keeps no record."""

    async def reserve(self, least: float, most: Usage) -> float | None:
        """Set money aside for one request, waiting for other seats if need be. Raises `Paused` at the cap.

        Args:
            least: The fewest dollars with which the request is worth sending.
            most: The most that it could use.

        Returns:
            The dollars that it may cost, from `least` up to `most.cost_usd`.
        """
        return most.cost_usd

    def charge(self, usage: Usage, *, estimated: bool = False) -> None:
        """Record what one turn used, as soon as it is known. It still counts if the call is then killed.

        The engine stops a call whose charges reach the cap. The `usage` that a call ends with is its total.
        """

    def covers(self, own: float, each_seat: float) -> bool:
        """Whether the cap leaves `own` dollars for this call, and `each_seat` for every seat being filled."""
        return True


async def _never_retry(error: "WorkerError", tries: int) -> None:
    raise error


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
    shared: int = 0  # how many characters at the start of `brief` other seats get too
    max_cost: float | None = None  # the dollars reserved for this call alone, if `spending` is "allowance"
    meter: Meter = field(default_factory=Meter)
    workspace: Path | None = None  # None in a text seat
    reach: Callable[[], Awaitable[Reach]] | None = None  # as `Ask.reach`
    env: Mapping[str, str] = field(default_factory=dict)  # for a program that works in the workspace
    files: tuple[str, ...] = ()  # what a text-only worker may rewrite in a write seat, within the workspace
    shell: Callable[[str], Awaitable[str]] | None = None  # as `Ask.shell`
    # A worker calls this whenever it shows life, with what it is doing ("reading a.py") or "" for plain output.
    on_activity: Callable[[str], None] = lambda _: None
    # It calls this once the model's reply has begun, since the provider has then cached the shared material.
    on_reply_begun: Callable[[], None] = lambda: None
    # Waits before a request is sent again, given its error and its tries so far. Raises the error to give up.
    wait_to_retry: Callable[["WorkerError", int], Awaitable[None]] = _never_retry
    # What is wrong with the form of a reply, or "", so that a long call can mend it without starting over.
    fault_in: Callable[[str], str] = lambda _: ""


@dataclass(frozen=True)
class Completion:
    """A worker's raw reply. The engine finds the JSON in it and validates it."""

    text: str
    usage: Usage = field(default_factory=Usage)
    remark: str = ""  # something that the user must be told, such as unresolved housekeeping
    lost_tools: str = ""  # why it could not use its tools to the end, such as "the server rejected them"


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
