"""What every run is asked, and what every run reports."""

from pydantic import Field

from accord.domain.base import Model
from accord.domain.context import Context, Masked, Sensitive
from accord.domain.errors import EXIT_CODES, Status
from accord.domain.grants import Grants
from accord.domain.workers import Access, WorkerInfo


class Request(Model):
    """All that a protocol needs, screened. It is stored first, so a run can be resumed from it."""

    context: Context = Field(default_factory=Context)
    allowed: list[Sensitive] = []
    parent: str | None = None  # the run that this one replies to
    grants: Grants = Field(default_factory=Grants)  # the session fills these in, from the user's flags


class Limits(Model):
    max_calls: int
    max_cost: float
    timeout: float | None = None  # for one call


class PlannedCall(Model):
    """A call that a dry run foresees."""

    seat: str
    chars: int
    reply_chars: int = 0  # where the reply is longer than usual
    prefer: int = 0
    access: Access = "text"
    shared: int = 0  # how many of `chars` are material that other seats get too
    worker: str = ""
    cost_usd: float | None = None  # likely
    worst_usd: float | None = None  # if no cap held it


class DryRun(Model):
    calls: list[PlannedCall]
    material: list[str]
    limits: Limits
    cost_usd: float | None  # likely, if nothing is contested
    worst_usd: float | None = None  # of the whole run, under its caps


class Result(Model):
    """A protocol fills this in as it goes, so a run that stops early keeps what it had learned."""

    run_id: str | None = None
    parent: str | None = None  # the run that this one replies to
    kind: str
    status: Status = "done"
    reason: str = ""
    calls: int = 0
    cost_usd: float | None = None
    notional: bool = False  # the cost is a list price, and a subscription pays
    input_tokens: int = 0
    output_tokens: int = 0
    workers: list[WorkerInfo] = []  # those that gave a counted reply
    warnings: list[str] = []  # seats that did not get the worker or the tools meant for them; also in `notes`
    notes: list[str] = []  # what the reader must know about how the run went
    masked: list[Masked] = []  # what screening kept from the seats
    resumable: bool = False
    resume_with: str = ""  # the flags that `resume` needs
    needs_restart: bool = False  # it was paused under other rules, so `resume` needs --restart instead
    dry_run: DryRun | None = None

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]

    def end(self, status: Status, reason: str) -> None:
        self.status, self.reason = status, reason
