"""A review: what is asked, what the seats reply, and what is reported."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from accord.domain.base import Model
from accord.domain.checks import Check
from accord.domain.goal import Goal
from accord.domain.justification import Justification
from accord.domain.replies import Reply, Text
from accord.domain.results import Request, Result
from accord.git.change import Change, NotReviewed, Origin

SEATS = ("architecture", "quality", "tests")
CODE = "accord"  # who raises the findings that need no model

Verdict = Literal["approve", "comment", "reject"]
Exit = Literal["fix", "done with advisory surfaced", "explicit user decision or another bounded review pass"]
FIX: Exit = "fix"
PASSED: Exit = "done with advisory surfaced"
COMMENTS_ONLY: Exit = "explicit user decision or another bounded review pass"


class Citation(Reply):
    file: str
    # A record holds no number that JSON cannot carry exactly, and no file is this long.
    line: Annotated[int, AfterValidator(lambda line: max(0, min(line, 10**9)))]
    quote: str = Field(description="The code at that line, copied exactly")


class Comment(Citation):
    problem: Text
    remedy: str


# Bases are listed last first, so that a seat finds the code before it says what is wrong with it.
class Defect(Justification, Comment):
    mechanism_family: str = Field(description="The kind of mistake, in two to four words")


class Opinion(Reply):
    summary: str = Field(description="What you checked, and what you could not")
    blocking_findings: list[Defect]
    comments: list[Comment]
    verdict: Verdict


class Evidence(Reply):
    evidence: str


class Confirmation(Citation, Evidence):
    ruling: Literal["upheld", "refuted"]


class Echo(Model):
    """Another seat's words for a finding that was merged."""

    seat: str
    problem: str
    downgraded: str | None = None


class Finding(Model):
    id: str = ""
    kind: Literal["defect", "comment", "credential", "check"]
    file: str | None
    line: int | None
    blocking: bool
    problem: str
    quote: str = ""
    remedy: str = ""
    seats: list[str]
    rejected_by: list[str] = []  # the seats for which it passed every rule for blocking
    echoes: list[Echo] = []
    located: bool = True  # code found the file, the line and the quotation
    grounds: Justification | None = None
    mechanism_family: str = ""
    family: str = ""  # an id for `mechanism_family` that holds across the passes of one run
    downgraded: str | None = None  # why it does not block, though a seat said that it should
    confirmation: str | None = None

    @property
    def term(self) -> str | None:
        return self.grounds.goal_term if self.grounds else None

    @property
    def place(self) -> str:
        return ":".join(str(piece) for piece in (self.file, self.line) if piece)


class SeatVerdict(Model):
    seat: str
    part: int
    worker: str
    verdict: Verdict
    counted: Verdict  # after downgrades
    summary: str
    bare: bool = False  # on a resume the files had changed, so it had the stored diff alone


class Review(Model):
    """One pass of the three seats over one tree."""

    exit: Exit | None = None  # None until the pass is complete, and when no file could be reviewed
    tree: str = ""
    verdicts: list[SeatVerdict] = []
    findings: list[Finding] = []
    reviewed: list[str] = []
    not_reviewed: list[NotReviewed] = []

    @property
    def blockers(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocking]


class Checked(Model):
    """The result of the user's check on the change."""

    command: str
    code: int
    timed_out: bool
    passed: bool
    passed_before: bool | None  # on the code before the change; asked only after a failure
    broken: list[str]  # the tests that fail now and did not before
    output: str

    @property
    def summary(self) -> str:
        if self.passed:
            return f"The check `{self.command}` passed (exit 0)."
        how = "timed out" if self.timed_out else f"failed (exit {self.code})"
        before = "passes" if self.passed_before else "also fails"
        broken = f" Newly failing: {', '.join(self.broken)}." if self.broken else ""
        return f"The check `{self.command}` {how}. It {before} without the change.{broken}"


class ReviewRequest(Request):
    change: Change
    goal: Goal
    origin: Origin | None = None  # None for a patch that fits no tree at hand
    check: Check | None = None
    part_chars: int


class ReviewResult(Review, Result):
    kind: str = "review"
    source: str = ""
    purpose: str = ""
    terms: dict[str, str] = {}
    check: Checked | None = None
