"""What `plan` is asked, and what it reports."""

from typing import Literal

from accord.domain.base import Json, Model
from accord.domain.goal import Goal
from accord.domain.results import Request, Result
from accord.plan.replies import Merge, Objection, Plan, Thinker, Verdict

Exit = Literal[
    "reject fake consensus", "implement", "meta-layer convergence", "abstain/escalate with options"
]
RoundKind = Literal[
    "blind", "convergence", "focused", "earlier"
]  # earlier: taken from the run that is replied to


class Position(Model):
    """Where one seat stands."""

    seat: Thinker
    verdict: Verdict
    says: str
    worker: str = ""
    tree: str | None = None  # the hash of the tree that it could read
    objection: Objection | None = None
    downgraded: str = ""  # why the objection is only advice
    stale: bool = False  # the user's reply bears on it, so the seat must read the new draft
    detail: Json = {}  # the rest of its reply: premises, or its view of each causal chain

    @property
    def blocks(self) -> bool:
        return self.objection is not None and not self.downgraded


class Round(Model):
    kind: RoundKind
    positions: list[Position]  # of the seats that were asked
    chains: list[Position] = []  # the objections that a focused round examined
    merge: Merge | None = None  # absent where the plan on the table was left as it was
    exit: Exit | None = None


class Deliberation(Model):
    """The thinking panel's work, in `plan` and in `solve` alike."""

    goal: Goal | None = None
    exit: Exit | None = None
    plan: Plan | None = None
    options: list[str] = []
    goal_gap: str = ""
    next_iteration_question: str = ""
    rounds: list[Round] = []
    stall: str = ""  # why there is no plan
    changed: str = ""  # after a reply: what differs from the earlier draft, and why


class Conventions(Model):
    text: str


class PlanRequest(Request):
    goal: Goal
    root: str | None = None  # the repository that the seats may read a copy of
    earlier: str = ""  # where a revised goal's last panel had got to
    positions: list[Position] = []  # in a reply, where that panel's seats stood; they replace the blind round


class PlanResult(Deliberation, Result):
    kind: str = "plan"
