"""A job of many runs: what it is expected to cost, and what came of a batch of decisions."""

from accord.domain.base import Model
from accord.domain.errors import Status
from accord.domain.results import Result


class Share(Model):
    """The calls that one worker would get."""

    billing: str
    calls: int = 0
    chars: int = 0
    cost_usd: float | None = 0


class Estimate(Model):
    """What is still to pay, if nothing is contested."""

    runs: int = 0
    stored: int = 0  # runs that an earlier command began, and that are left out of the figures
    calls: int = 0
    cost_usd: float | None = 0
    max_cost: float = 0
    by_worker: dict[str, Share] = {}
    sent: list[str] = []  # the columns that workers see
    unsent: list[str] = []  # and those that are only copied to the output


class Trouble(Model):
    line: int
    status: Status
    reason: str


class BatchResult(Result):
    """`calls` and `cost_usd` are what this command paid."""

    kind: str = "batch"
    out: str | None = None
    rows: int = 0
    statuses: dict[Status, int] = {}
    troubles: list[Trouble] = []  # the first few rows that are not done
    estimate: Estimate | None = None
