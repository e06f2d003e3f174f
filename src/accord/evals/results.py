"""What `accord eval` reports."""

from typing import Literal

from accord.batch.results import Estimate
from accord.domain.base import Model
from accord.domain.profile import Profile
from accord.domain.results import Result

Interval = tuple[float, float]  # 95%, over the items

SOLO = "solo"
VOTE = "accord-vote"
COUNCIL = "accord-council"
CASCADE = "accord-cascade"
FIRST_TWO = "accord-cascade-two"  # as far as `solve` goes without --escalate
THRIFTY = "accord-cascade-thrifty"


class Figures(Model):
    """Means for one item. In a comparison, each is a difference on the same items and shuffles."""

    accuracy: float
    accuracy_interval: Interval
    calls: float
    calls_interval: Interval
    cost: float | None
    cost_interval: Interval | None


class Policy(Figures):
    name: str
    versus: dict[str, Figures] = {}  # this policy less the named one
    weak_check: "Policy | None" = None  # the same chain, when a quarter of wrong patches pass the check


class EvalResult(Result):
    kind: str = "eval"
    source: str = ""
    data: Literal["answers", "attempts", "questions"] | None = None
    items: int = 0
    scored: int = 0  # items that were held out in at least one split
    train: int = 0
    splits: int = 0
    seed: int = 0
    policies: list[Policy] = []
    calibration_error: float | None = None
    recommendation: str = ""
    best_worker: str | None = None
    profile: Profile | None = None  # what the first split learned
    profile_path: str | None = None  # where --learn saved it
    estimate: Estimate | None = None  # of a live eval, before it began
