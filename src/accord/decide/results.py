"""A decision: what is asked, and what a council makes of it."""

from typing import Literal

from accord.domain.base import Model
from accord.domain.context import Sensitive, Unread
from accord.domain.panel import Panel
from accord.domain.profile import Profile
from accord.domain.results import Request, Result
from accord.domain.signoff import Signoff

CANNOT_DECIDE = "cannot_decide"
ROUTER, FRAMER, SUMMARIZER = "router", "framer", "council-summarizer"

LockState = Literal["PROVISIONAL", "CHALLENGED", "UNDER_REVIEW", "VALIDATED", "LOCKED", "FAILED"]
Outcome = Literal["standard", "override", "advisory"]
Ruling = Literal["mitigated", "refuted", "upheld"]
Support = Literal["supported", "unverified", "contradicted"]


class DecideRequest(Request):
    question: str
    options: list[str]  # empty: the question needs framing
    panel: Panel
    quick: bool = False
    require: str | None = None
    profile: Profile | None = None


class Premise(Model):
    id: str = ""  # given once it is part of the leading case
    claim: str
    quote: str | None = None
    citation: str | None = None  # where code found the quotation
    struck: bool = False  # the quotation is not in the material
    support: Support | None = None
    reason: str = ""


class Objection(Model):
    id: str
    option: str
    claim: str
    wrong_if: str
    ruling: Ruling | None = None
    reason: str = ""
    condition: str | None = None


class Position(Model):
    """Where one analyst stands."""

    lens: str
    worker: str
    model: str
    choice: str
    first_choice: str
    confidence: float
    reasoning: str
    would_change_if: str
    premises: list[Premise]
    missing_facts: list[str]
    moved_by: str | None = None  # the objection or premise that changed its choice


class Gate(Model):
    name: str
    holds: bool
    why: str


class ScoreTerms(Model):
    agreement: float
    objections: float
    premises: float
    capped_by: list[str]


class Post(Model):
    id: str
    agent: str
    title: str
    body: str
    confidence: float
    lock_state: LockState
    trace_id: str
    produces: list[str]
    consumes: list[str]
    worker: str | None = None  # None where code wrote it


class Decision(Result):
    question: str = ""
    options: list[str] = []
    route: str | None = None
    choice: str | None = None
    conditions: list[str] = []
    score: float | None = None
    terms: ScoreTerms | None = None
    outcome: Outcome | None = None
    profile: str | None = None
    chance: float | None = None  # calibrated by the profile; never claimed without one
    state: LockState | None = None
    states: list[LockState] = []
    gates: list[Gate] = []
    positions: list[Position] = []
    premises: list[Premise] = []
    objections: list[Objection] = []
    flaw: str | None = None
    contested: list[str] = []  # what earned the cross-examination
    questions: list[str] = []
    unchecked_figures: list[str] = []
    unread: list[Unread] = []
    allowed: list[Sensitive] = []
    signoff: Signoff | None = None  # a person's latest ruling, which `show` adds from its own record
    posts: list[Post] = []
    artifacts: dict[str, str] = {}  # each name that a post produces, with the key of the event that holds it
