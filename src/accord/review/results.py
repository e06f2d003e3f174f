"""A review: what is asked, and what is reported."""

from typing import Literal

from pydantic import Field

from accord.domain.base import Model
from accord.domain.checks import Check
from accord.domain.goal import Goal
from accord.domain.justification import Justification
from accord.domain.results import Request, Result
from accord.git.change import Change, NotReviewed, Origin, version
from accord.review.replies import Verdict

SEATS = ("architecture", "quality", "tests")
CODE = "accord"  # who raises the findings that need no model

Exit = Literal["fix", "done with advisory surfaced", "explicit user decision or another bounded review pass"]
FIX: Exit = "fix"
PASSED: Exit = "done with advisory surfaced"
COMMENTS_ONLY: Exit = "explicit user decision or another bounded review pass"

Strength = Literal["reproduced", "agreed", "confirmed", "claimed"]
FindingKind = Literal[
    "defect",
    "comment",
    "credential",
    "check",
    "unread",  # source or configuration that no seat read
    "doubt",  # no seat approves, or one rejects and names no defect
    "shortfall",  # a seat was not filled as it was meant to be
]


class Echo(Model):
    """Another seat's report of the same cause."""

    seat: str
    problem: str
    remedy: str = ""
    place: str = ""
    downgraded: str | None = None


class Ran(Model):
    """One run of a seat's script."""

    passed: bool
    code: int
    timed_out: bool = False
    output: str = ""


class Trial(Model):
    """What came of running a finding's script and trying its fix."""

    on_change: Ran
    on_base: Ran | None = None
    with_fix: Ran | None = None
    steady: bool = True  # it failed on the change a second time
    patch: str = ""  # the fix as git writes it, if it applies
    tested: bool = False  # with the fix, the script passes and the check is green
    fix_fault: str = ""  # why the fix is not tested
    sandbox: str = ""

    @property
    def reproduced(self) -> bool:
        return not self.fault

    @property
    def fault(self) -> str:
        """Why the script does not show a defect of the change."""
        if self.on_change.passed:
            return "the script passes on the change"
        if not any(ran and ran.passed for ran in (self.on_base, self.with_fix)):
            return f"the script also fails without the change, and {self.fix_fault}"
        return "" if self.steady else "the script failed once on the change, and then passed"


class Dismissal(Model):
    by: str
    note: str
    at: str


class Finding(Model):
    id: str = ""
    kind: FindingKind
    file: str | None = None
    line: int | None = None
    blocking: bool = False
    undecided: str | None = None  # why a person must rule on it; it is then neither a block nor a pass
    evidence: Strength = "claimed"
    state: Literal["new", "open", "fixed", "dismissed"] = "new"
    problem: str
    quote: str = ""
    remedy: str = ""
    seats: list[str]
    rejected_by: list[str] = []  # the seats whose report of it had nothing amiss
    echoes: list[Echo] = []
    located: bool = True  # code found the file and the quotation
    grounds: Justification | None = None
    mechanism_family: str = ""
    family: str = ""  # an id for `mechanism_family` that holds across the passes of one run
    downgraded: str | None = None  # why it does not block, though a seat said that it should
    confirmation: str | None = None
    reproduction: str | None = None
    fix: str | None = None
    trial: Trial | None = None
    dismissal: Dismissal | None = None
    part: int = 0  # of the change, where a seat raised it
    files: list[str] = []  # those that a doubt or a shortfall is about
    anchor: str = ""  # a hash of the code that it is about, by which a later review sees whether that changed
    removed: bool = False  # it quotes a line that the change removes

    @property
    def by_a_seat(self) -> bool:
        return self.kind in ("defect", "comment")

    @property
    def identity(self) -> tuple[object, ...]:
        """The same in two reviews only if it is the very finding, about the very code."""
        return (
            self.kind,
            self.file,
            self.anchor,
            self.problem,
            self.line if self.kind == "credential" else None,
        )

    @property
    def term(self) -> str | None:
        return self.grounds.goal_term if self.grounds else None

    @property
    def place(self) -> str:
        return ":".join(str(piece) for piece in (self.file, self.line) if piece)

    @property
    def stands(self) -> bool:
        """It keeps the review from passing."""
        return self.blocking or self.undecided is not None

    @property
    def tested_fix(self) -> str:
        return self.trial.patch if self.trial and self.trial.tested else ""


class SeatVerdict(Model):
    seat: str
    part: int
    worker: str
    verdict: Verdict
    counted: Verdict  # after downgrades
    summary: str
    bare: bool = False  # on a resume the files had changed, so it had the stored diff alone


class Review(Model):
    """One pass of the seats over one tree."""

    exit: Exit | None = None  # None until the pass is complete, and when no file could be reviewed
    tree: str = ""
    verdicts: list[SeatVerdict] = []
    findings: list[Finding] = []
    reviewed: list[str] = []
    not_reviewed: list[NotReviewed] = []

    @property
    def blockers(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocking]

    @property
    def questions(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.undecided]


class Checked(Model):
    """The result of the user's check on the change."""

    command: str
    code: int
    timed_out: bool
    passed: bool
    passed_before: bool | None  # on the code before the change; asked only after a failure
    broken: list[str]  # the tests that fail now and did not before
    blame: Literal["change", "base", "unknown"] | None = None  # whose failure it is
    output: str
    sandbox: str = ""

    @property
    def summary(self) -> str:
        if self.passed:
            return f"The check `{self.command}` passed (exit 0)."
        how = "timed out" if self.timed_out else f"failed (exit {self.code})"
        before = (
            "passes" if self.passed_before else "also fails" if self.blame == "base" else "fails otherwise"
        )
        broken = f" Newly failing: {', '.join(self.broken)}." if self.broken else ""
        return f"The check `{self.command}` {how}. It {before} without the change.{broken}"


class Recalled(Model):
    """What earlier reviews of the same branch or pull request leave to this one."""

    run: str | None = None
    unchanged: bool = False  # the last of them judged this very change, on the same terms
    same_code: bool = False  # the same, on any terms
    check: Checked | None = None  # for a reply, which does not run it again
    reused: list[str] = []  # the files whose review still holds
    findings: list[Finding] = []  # theirs, each where its code now is
    touched: list[str] = []  # the ids of those whose code has changed
    gone: list[str] = []  # of those whose quotation is no longer there
    due: list[str] = []  # of those that the push could have mended
    dismissed: list[Finding] = []  # rulings on code that is still the same
    issued: int = 0  # how many ids have been given out


class Line(Model):
    """Which branch or pull request a review is of."""

    root: str = ""
    branch: str = ""  # or a pull request's address, or a patch's name; empty if a commit is on no branch
    since: str = ""  # what a range starts from, by name, since the commit of that name moves on
    base: str = ""  # the tree before the change
    head: str | None = None
    mock: bool = False

    @property
    def key(self) -> str:
        return version(self.root, self.branch, str(self.mock))


class Challenge(Model):
    """A person's words against findings of the run that is replied to."""

    text: str
    findings: list[str]


class ReviewRequest(Request):
    change: Change
    goal: Goal
    origin: Origin | None = None  # None for a patch that fits no tree at hand
    check: Check | None = None
    reproduce: bool = False
    conventions: str = ""
    part_chars: int
    terms_digest: str = ""  # of all that shapes a verdict besides the change
    line: Line = Field(default_factory=Line)
    recalled: Recalled = Field(default_factory=Recalled)
    challenge: Challenge | None = None


class ReviewResult(Review, Result):
    kind: str = "review"
    source: str = ""
    purpose: str = ""
    terms: dict[str, str] = {}
    check: Checked | None = None
    sandbox: str | None = None
    earlier: str | None = None  # the review that this one builds on
    reused: list[str] = []  # among `reviewed`, the files that no seat had to read again
    fixed: list[Finding] = []
    root: str | None = None
    patch: str | None = None  # the tested fixes, which `accord apply` takes
    patch_fixes: list[str] = []  # the ids of the findings that it mends
    applied: bool = False
    next_command: str | None = None
