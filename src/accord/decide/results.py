"""A decision: what is asked, and what a council makes of it."""

from collections.abc import Sequence
from typing import Literal

from accord.domain.base import Model
from accord.domain.context import Sensitive, Unread
from accord.domain.panel import Panel
from accord.domain.profile import Profile
from accord.domain.results import Request, Result
from accord.domain.signoff import Signoff

CANNOT_DECIDE, NONE_OF_THESE = "cannot_decide", "none_of_these"
ROUTER, READER, FRAMER, SUMMARIZER = "router", "reader", "framer", "council-summarizer"
REPLY = "your reply "  # with a number, the name of a reply among the documents

LockState = Literal["PROVISIONAL", "CHALLENGED", "UNDER_REVIEW", "VALIDATED", "LOCKED", "FAILED"]
Outcome = Literal["standard", "override", "advisory"]
Ruling = Literal["mitigated", "refuted", "accepted", "upheld"]
Severity = Literal["decisive", "material", "minor"]
Support = Literal["supported", "unverified", "contradicted"]
Meets = Literal["yes", "partly", "no", "not_applicable"]


class Input(Model):
    """A number in a formula: quoted, or another figure's value, or else an assumption."""

    name: str
    value: float
    quote: str | None = None
    citation: str | None = None
    figure: str | None = None


class BreakEven(Model):
    input: str
    now: float
    at: float
    unit: str = ""


class Figure(Model):
    name: str
    label: str = ""
    unit: str = ""
    formula: str
    value: float  # as code computed it
    inputs: list[Input]
    break_even_at: float | None = None  # the value at which the answer would turn, if this figure decides
    break_evens: list[BreakEven] = []  # the nearest first

    @property
    def title(self) -> str:
        return self.label or self.name.replace("_", " ")


class Premise(Model):
    id: str = ""  # given once it is part of the leading case
    claim: str
    quote: str | None = None
    citation: str | None = None  # where code found the quotation
    struck: bool = False  # the quotation is not in the material
    support: Support | None = None
    reason: str = ""
    needed: bool = True  # the case would not stand without it
    corrected: bool = False  # `claim` is the validator's correction


class Objection(Model):
    id: str
    option: str
    claim: str
    wrong_if: str
    ruling: Ruling | None = None
    severity: Severity = "decisive"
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
    figures: list[Figure] = []
    miscalculated: bool = False  # it kept a wrong value after it was given the right one
    corrected: bool = False  # the validator has put right one of its premises or figures

    def is_sound(self, case: Sequence[Premise]) -> bool:
        fallen = {each.claim for each in case if each.struck or each.support == "contradicted"}
        return not (
            self.corrected or self.miscalculated or any(each.claim in fallen for each in self.premises)
        )


class Cell(Model):
    option: str
    text: str
    meets: Meets
    citation: str | None = None
    figures: list[str] = []  # the names of those that it states


class Criterion(Model):
    """One row of the comparison."""

    name: str
    mandatory: bool
    cells: list[Cell]

    def fails(self, option: str) -> bool:
        return self.mandatory and any(cell.option == option and cell.meets == "no" for cell in self.cells)


class Summary(Model):
    """The memo's own words, in the question's language."""

    action: str = ""  # what "yes" or "no" stands for
    recommendation: str = ""
    what_changed: str = ""
    dissent: str = ""
    page: str = ""  # the recommendation and all that follows it, in the Markdown that a model wrote
    costs: list[str] = []
    risks: list[str] = []  # upheld objections that the page does not deal with
    deciding_figure: str | None = None
    headings: dict[str, str] = {}  # empty in English


class Excerpt(Model):
    """A quotation that a reading pass drew from the material, and code found there."""

    document: str
    place: str
    quote: str
    note: str = ""


class Reading(Model):
    """What became of each file, where the material was too large to be sent whole."""

    read: list[str] = []
    searched: list[str] = []
    unread: list[str] = []
    excerpts: list[Excerpt] = []
    passed: list[str] = []  # the files that a reading pass went through
    dropped: int = 0  # its quotations that did not fit


class Earlier(Model):
    """What a reply takes over from the decision that it answers."""

    choice: str | None = None
    memo: str = ""
    objections: list[Objection] = []
    reading: Reading | None = None


class DecideRequest(Request):
    question: str
    options: list[str]  # empty: the question needs framing
    panel: Panel
    quick: bool = False
    require: str | None = None
    profile: Profile | None = None
    earlier: Earlier | None = None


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
    none_of_these: bool = False  # the analysts reject every option
    conditions: list[str] = []
    summary: Summary | None = None
    comparison: list[Criterion] = []
    figures: list[Figure] = []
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
    other_objections: list[Objection] = []  # to the options that were not chosen
    flaw: str | None = None
    contested: list[str] = []  # what earned the cross-examination
    questions: list[str] = []
    unchecked_figures: list[str] = []
    unread: list[Unread] = []
    reading: Reading | None = None
    earlier_choice: str | None = None  # of the run that this one replies to
    next_command: str | None = None  # where a person is needed
    allowed: list[Sensitive] = []
    signoff: Signoff | None = None  # a person's latest ruling, which `show` adds from its own record
    posts: list[Post] = []
    artifacts: dict[str, str] = {}  # each name that a post produces, with the key of the event that holds it

    @property
    def leader(self) -> str | None:
        """What most analysts voted for."""
        return NONE_OF_THESE if self.none_of_these else self.choice
