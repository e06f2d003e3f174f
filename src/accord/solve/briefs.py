"""The implementer's brief, and what other seats are told of its attempts. It states outcomes, never steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from accord.checks.output import excerpt
from accord.domain.blocking import names_something
from accord.domain.checks import Check, CheckRun
from accord.domain.context import Context
from accord.domain.goal import BREAKS_NOTHING, Goal
from accord.domain.patches import Verdict
from accord.engine.briefs import joined, material, quoted
from accord.plan.briefs import plan_text
from accord.plan.replies import Plan
from accord.plan.results import Deliberation
from accord.reports.text import some
from accord.review.briefs import NO_CHECK
from accord.review.results import Review
from accord.screening.secrets import redact
from accord.solve.pass_results import Pass
from accord.solve.prompts import lens
from accord.solve.results import CHECK_PASSES, SolveRequest, Try
from accord.solve.verdict.green import failure_of

FAILURE_CHARS = 16_000
SHORT_FAILURE_CHARS = 1500  # a small model loses the task behind a long log


@dataclass(frozen=True)
class Job:
    request: SolveRequest
    goal: Goal
    lens: str  # a rung, "repair" or "reply"
    plan: Plan | None = None
    baseline: CheckRun | None = None
    failures: Sequence[Try] = ()
    batch: str = ""
    conventions: str = ""
    plan_notes: Sequence[str] = ()
    unplaced: str = ""  # in a reply, the earlier patch, where it no longer fits the tree


def implementer_lens(job: Job, *, toolless: bool = False) -> str:
    own = "" if job.lens == "solo" else lens(f"implementer-{job.lens}")
    return joined(lens("implementer-toolless" if toolless else "implementer"), own)


def implementer_brief(job: Job, *, toolless: bool = False) -> str:
    request, room = job.request, SHORT_FAILURE_CHARS if toolless else FAILURE_CHARS
    told = any(each.check.output for each in job.failures)
    superseded = job.batch or job.lens == "reply" or (told and (toolless or job.lens == "retry"))
    return joined(
        job.goal.render() if job.plan or job.batch else _task(job.goal),
        f"The agreed plan:\n{quoted('plan', plan_text(job.plan))}" if job.plan else "",
        _listed(
            "The plan leaves these open. Settle those that the code can, and ask about the rest",
            job.plan_notes,
        ),
        job.conventions if not toolless or len(job.conventions) <= SHORT_FAILURE_CHARS else "",
        material(_besides(request.context, request.files) if toolless else request.context),
        "" if toolless else _surroundings(request),
        "" if superseded else _baseline(job.baseline, room),
        _failures(job.failures, room),
        job.batch,
        _reply(job) if request.replies_to and not job.batch else "",
    )


def history(job: Job) -> str:
    """For the planners: the check, and how each attempt failed."""
    check = job.request.check
    plan = job.plan and job.failures and f"The attempts followed this plan:\n{plan_text(job.plan)}"
    said = _baseline(job.baseline, FAILURE_CHARS), plan or "", _failures(job.failures, FAILURE_CHARS)
    return joined(f"The check is `{check.shown}`." if check else "", *said)


def batch(latest: Pass) -> str:
    gaps = [f"{n}. Against {gap.term}: {gap.says}" for n, gap in enumerate(latest.gaps, 1)]
    classes = [
        f"A fault of one kind has blocked {gate.term} twice{f', in {some(gate.domain)}' if gate.domain else ''}. "
        "Mending one more case will not do. Cover the whole kind, by an invariant, a complete treatment or an "
        "enforced boundary, and add a test that would show the cover to be false. If you cannot, say so."
        for gate in (latest.course.classes if latest.course else [])
    ]
    return joined(f"Mend all of these, the most important first:\n{quoted('gaps', joined(*gaps))}", *classes)


def check_report(check: Check | None, verdict: Verdict) -> str:
    """The check's real result, for the tests seat and the auditors."""
    unsaid = [each for each in verdict.doubts if each not in verdict.reason]
    doubts = f"Look closely, since {'; '.join(unsaid)}." if unsaid else ""
    if not check:
        return joined(NO_CHECK, doubts)
    ran = f"Accord ran `{check.shown}` on the change: {'it passed' if verdict.passed else 'it failed'}"
    old = verdict.still_failing and f"Failing both before and after it: {some(verdict.still_failing)}."
    fixed = (
        verdict.outcome == "suspect"
        and f"Failed before the patch, and passes with it: {some(verdict.fixed)}."
    )
    return joined(
        f"{ran} (exit {verdict.exit_code}). {verdict.reason}", fixed or "", old or "", doubts, verdict.output
    )


def open_points(panel: Deliberation) -> list[str]:
    """What a panel that agreed on a plan did not settle."""
    latest = {each.seat: each for round in panel.rounds for each in round.positions}
    objections = [each.objection for each in latest.values() if each.objection]
    merges = [round.merge for round in panel.rounds if round.merge]
    conflicts = [each.about for merge in merges[-1:] for each in merge.conflicts if each.state == "open"]
    gaps = [panel.goal_gap, *conflicts, *(each.gap for each in objections)]
    questions = [panel.next_iteration_question, *(each.next_question for each in objections)]
    points = [("Known gap", text) for text in gaps] + [("Open question", text) for text in questions]
    return list(dict.fromkeys(f"{kind}: {text}" for kind, text in points if names_something(text)))


def question_from_comments(review: Review) -> str:
    """The concrete question of the pass that follows a review of comments only."""
    doubts = [f"{f.place}: {f.problem}" for f in review.findings] or [v.summary for v in review.verdicts]
    lead = (
        "The last review neither approved nor rejected. Does any of its doubts fail a goal term? Settle each."
    )
    return f"{lead}\n{quoted('doubts', joined(*doubts))}"


def _task(goal: Goal) -> str:
    """Where nothing cites a term by its id: the user's words, and the terms that the user added."""
    usual = (goal.raw_user_input, BREAKS_NOTHING, CHECK_PASSES)
    terms = [text for text in goal.terms.values() if text not in usual]
    terms += [
        f"Already provided, and not to be rebuilt: {each}" for each in goal.harness.provided_capabilities
    ]
    return "\n- ".join([f"The task:\n{goal.raw_user_input}", *terms])


def _listed(lead: str, points: Sequence[str]) -> str:
    return f"{lead}:\n{quoted('points', chr(10).join(points))}" if points else ""


def _reply(job: Job) -> str:
    said = job.request.replies_to and job.request.replies_to.said
    unplaced = "The earlier patch no longer fits the user's files, so it is not in your copy. It was:\n"
    return joined(
        f"How the earlier run ended:\n{quoted('earlier', said)}" if said else "",
        unplaced + quoted("patch", redact(job.unplaced[:FAILURE_CHARS])) if job.unplaced else "",
        f"The user replies:\n{job.goal.revisions[-1].change}",
    )


def _surroundings(request: SolveRequest) -> str:
    check = request.check
    said = [
        request.folder and f"The user is in the folder {request.folder}.",
        check and check.fix and f"Accord will run `{check.fix}` on your change, so leave to it what it does.",
        check and f"The check is `{check.shown}`{f', run in {check.folder}' if check.folder else ''}.",
        request.allow_test_changes and "The user allows the changes to old tests that the task needs.",
    ]
    return " ".join(each for each in said if each)


def _baseline(baseline: CheckRun | None, room: int) -> str:
    if not baseline:
        return ""
    if baseline.green:
        return "The check passes before any change, so only a new test can show that the task is done."
    return f"The check fails before any change:\n{quoted('output', excerpt(failure_of(baseline), room))}"


def _failures(attempts: Sequence[Try], room: int) -> str:
    """Never the patch or its author's account, which would lead the next worker the same way."""
    said = dict.fromkeys(
        joined(each.check.reason, excerpt(each.check.output, room // len(attempts))) for each in attempts
    )
    return joined(*(f"An earlier attempt was not accepted:\n{quoted('failure', text)}" for text in said))


def _besides(context: Context, files: Sequence[str]) -> Context:
    """A worker that rewrites one file is shown it as it now stands, so the original would only confuse."""
    name = PurePosixPath(files[0]).name if len(files) == 1 else None
    return Context(documents=[each for each in context.documents if PurePosixPath(each.name).name != name])
