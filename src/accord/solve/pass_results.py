"""What follows a review in `solve`: repair passes, their gates, and the termination gate."""

from typing import Literal, get_args

from accord.domain.base import Model
from accord.domain.replies import Reply

Direction = Literal["continue", "revise", "stop", "escalate"]
Owner = Literal["engineering", "orchestration", "product", "governance", "boundary", "unclear"]

Auditor = Literal["criterion-evidence", "residual-gap", "claim-integrity"]
AUDITORS: tuple[Auditor, ...] = get_args(Auditor)
Satisfaction = Literal["satisfied", "unsatisfied", "abstain"]
TerminationExit = Literal[
    "reject fake termination consensus",
    "termination claim permitted",
    "withhold claim; continue against the named goal gap",
    "withhold claim; escalate with the unresolved evidence gap",
]


class Gap(Model):
    """One thing that stands between a patch and the goal, whoever found it."""

    term: str
    says: str
    family: str = ""
    file: str = ""
    quote: str = ""
    owner: Owner = "engineering"

    @property
    def headline(self) -> str:
        return self.says.partition("\n")[0]


class ClassGate(Model):
    """A kind of fault that came back, so that the next repair must cover the whole kind."""

    term: str
    family: str
    domain: list[str]


class Course(Model):
    """The direction gate's answer."""

    direction: Direction
    responsible: str
    reason: str
    classes: list[ClassGate] = []


class Pass(Model):
    """One candidate patch, and what was held against it."""

    tree: str
    gaps: list[Gap]
    course: Course | None = None


class Audit(Reply):
    """A termination seat's conclusion. The last three fields are read only when it is unsatisfied."""

    evidence: str
    verdict: Satisfaction
    goal_term: str
    gap: str
    owner: Owner


class Termination(Model):
    tree: str
    exit: TerminationExit
    audits: dict[str, Audit]
    downgrades: list[str] = []
