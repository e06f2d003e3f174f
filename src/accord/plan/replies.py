"""What the intake seat, the six thinking seats and the meta-judge reply."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from accord.domain.goal import NO_TERM
from accord.domain.justification import Justification
from accord.domain.replies import Reply, Text, advised

Thinker = Literal[
    "teleology", "parsimony", "fidelity", "natural-ownership", "proportional-containment", "worth"
]
THINKERS: tuple[Thinker, ...] = get_args(Thinker)

Verdict = Literal["propose", "revise", "reject", "abstain"]
Chain = Literal["does_not_hold", "holds", "cannot_tell"]
Defect = Literal["none", "ugly", "not_worth_its_cost", "rebuilds_a_capability", "takes_an_owners_decision"]


class Intake(Reply):
    normalized_goal: Text
    constraints: Annotated[list[str], advised(maxItems=6)]
    success_criteria: Annotated[list[str], advised(minItems=1, maxItems=5)]


class Objection(Justification):
    """Read only when the verdict is `revise` or `reject`."""

    gap: str = Field(description="What the goal term asks for and would not get")
    prediction: str = Field(description="What will go wrong and why, and what would prove that false")
    alternative: str = Field(description="The best thing to do instead")
    next_question: str


class Premise(Reply):
    claim: str
    source: str
    support: Literal["supported", "unverified", "contradicted"]


class Proposal(Reply):
    """A seat's conclusion in the blind round."""

    root_cause: str
    examined: str
    premises: Annotated[list[Premise], advised(maxItems=4)]
    approach: str
    defect: Defect
    note: str
    verdict: Verdict
    objection: Objection


class Stance(Reply):
    """A seat's answer to the merged plan."""

    reason: str
    verdict: Verdict
    objection: Objection


class FocusedStance(Reply):
    """A seat's answer to the merged plan, and to the causal chains that are held against it."""

    reason: str
    chains: dict[str, Chain]  # by the seat that raised each
    remedy: str
    verdict: Verdict
    objection: Objection


class Step(Reply):
    action: str
    goal_term: str


class Plan(Reply):
    approach: str
    steps: list[Step]
    acceptance: Annotated[list[str], advised(minItems=1, maxItems=12)]
    out_of_scope: Annotated[list[str], advised(maxItems=5)]
    assumptions: Annotated[list[str], advised(maxItems=6)]


class Agreement(Reply):
    seats: Annotated[list[Thinker], advised(minItems=2, maxItems=6)]
    point: str


class Conflict(Reply):
    seat: Thinker
    against: Thinker
    about: str
    goal_term: str
    resolution: str
    state: Literal["resolved", "open"]

    @property
    def grounded(self) -> bool:
        return self.seat != self.against and self.goal_term != NO_TERM


class Merge(Reply):
    """The meta-judge's proposal. It has no verdict: the truth table gives that."""

    agreements: Annotated[list[Agreement], advised(maxItems=5)]
    conflicts: list[Conflict]
    plans: Literal["same", "compatible", "incompatible"]
    plan: Plan
    defect: Defect
    goal_gap: str
    next_question: str
    options: Annotated[list[str], advised(maxItems=4)]


class Amendment(Merge):
    """The meta-judge's new draft after the user has replied to the last one."""

    changed: str = ""
    reread: list[Thinker] = list(THINKERS)
