"""A task, the attempts at it, and how it ended."""

from typing import Literal

from pydantic import Field, computed_field

from accord.domain.base import Model
from accord.domain.checks import Check
from accord.domain.goal import Goal
from accord.domain.patches import Verdict
from accord.domain.profile import Profile
from accord.domain.replies import Reply
from accord.domain.results import Request, Result
from accord.plan.replies import Plan
from accord.plan.results import Deliberation
from accord.review.results import Review
from accord.solve.pass_results import Pass, Termination

Rung = Literal["solo", "retry", "fresh", "panel"]
CHECK_PASSES = "The tests that bear on the goal pass under the project's check."


class Implemented(Reply):
    outcome: Literal["done", "cannot_be_done", "question"]
    summary: str = Field(
        default="", description="What you changed and why, why the task cannot be done, or your question."
    )
    remaining_failures_are_unrelated: bool = Field(
        default=False,
        description="True only if old failures remain, and they have nothing to do with the task.",
    )


class Try(Model):
    rung: Rung
    worker: str
    check: Verdict
    trigger: str = ""  # what earned it
    repair: int = 0  # which repair of its rung's patch it is
    summary: str = ""  # the worker's own words, which prove nothing
    tree: str = ""  # the hash of the snapshot with its patch
    repeated: bool = False  # the same patch as an earlier attempt's, so it was not checked again
    packages: list[str] = []  # that it adds to a manifest or a lock file
    patch: str = Field(default="", exclude=True)  # the record holds it, with the worker's reply
    change: str = Field(default="", exclude=True)  # the part of it that the working tree lacks


class Earlier(Model):
    """What a reply goes on from."""

    patch: str = ""  # against the working tree as that run found it
    whole: str = ""  # with the patches of the runs that it replied to
    applied: bool = False
    accepted_tests: bool = False  # it changes what tests expect, which applying it accepts
    said: str = ""  # how that run ended: its question, or what stood against its patch


class Difference(Model):
    """An input on which two solutions disagree."""

    input: str
    first: str  # the output of the run's own patch
    second: str  # that of the solution that was made blind
    right: Literal["first", "second", "either"] | None = (
        None  # by the task's words; either if they rule it out
    )
    quote: str = ""  # those words


class CrossCheck(Model):
    second: Try | None = None
    driver: str = ""
    compared: int = 0  # inputs on which both solutions gave a result
    problem: str = ""  # why nothing was compared


class SolveRequest(Request):
    goal: Goal
    root: str = ""  # the top of the user's working tree
    snapshot: str = ""  # the name of one that several runs share; otherwise the run takes its own
    folder: str = ""  # where the user started, from there
    check: Check | None = None
    check_origin: str = ""  # where the check came from, if not from the user's flag
    title: str = ""  # for the log, where the task only points at an issue
    files: list[str] = []  # the files given with -f that lie in the tree, which `local` may rewrite
    order: list[str] = []  # the workers that can edit, in the order in which the rungs ask them
    profile: Profile | None = None
    plan: Plan | None = None  # agreed in an earlier run
    plan_notes: list[str] = []  # its open questions and known gaps
    replies_to: Earlier | None = None
    earlier: list[Try] = []  # the failures of the run that this one goes on from
    origin: str = ""  # the id of either run
    escalate: bool = False
    full: bool = False
    thrifty: bool = False
    allow_test_changes: bool = False
    cross_check: bool = False
    pass_budget: int = 0
    apply: bool = True

    @property
    def starts_at_panel(self) -> bool:
        return self.full or bool(self.earlier)


class Baseline(Model):
    passed: bool
    failing: list[str] = []
    tests: int = 0  # how many gave a result of their own
    cached: bool = False


class NextStep(Model):
    to: str
    command: str


class Solution(Result):
    kind: str = "solve"
    task: str = ""
    root: str = ""
    tree: str = ""  # the hash of the snapshot that the patch is against
    branch: str = ""  # that the working tree was on
    check: str | None = None  # the first of `checks`
    checks: list[str] = []
    sandbox: str | None = None  # what confined them
    check_origin: str = ""
    profile: str | None = None
    baseline: Baseline | None = None
    attempts: list[Try] = []
    verdict: Verdict | None = None  # on `patch`
    verified: bool = False
    applied: bool = False
    undone: bool = False  # only in what `undo` returns
    patch: str | None = None
    whole_patch: str | None = None  # in a reply, `patch` with the part that the working tree held already
    packages: list[str] = []  # that the patch adds to a manifest or a lock file
    question: str | None = None  # the implementer's
    conflicts: list[str] = []
    deletes: list[str] = []  # files that the patch deletes, and that git could not bring back
    recheck: str = ""  # the check's failure on the tree as it had become
    examinations: list[Review] = []
    cross_check: CrossCheck | None = None
    differences: list[Difference] = []
    goal: Goal | None = None
    plan: Plan | None = None
    panel: Deliberation | None = None
    reviews: list[Review] = []
    passes: list[Pass] = []  # each patch that was turned down after the climb, and what followed
    terminations: list[Termination] = []
    next_command: str | None = None  # goes on to the panel from this run's failures
    next_calls: int | None = None
    next_steps: list[NextStep] = []  # the ways on from a run that has not ended with its patch applied

    @computed_field  # type: ignore[prop-decorator]
    @property
    def next_cost_usd(self) -> float | None:
        """At this run's own cost for a call, since an agent's many turns are far above any list estimate."""
        if not (self.next_calls and self.calls) or self.cost_usd is None:
            return None
        return round(self.cost_usd / self.calls * self.next_calls, 6)
