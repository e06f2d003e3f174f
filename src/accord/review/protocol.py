"""Review a change: [check] > the three seats > [earlier findings] > an exit that says what it covers."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

from accord.engine.run import Run
from accord.git.changes import find_again
from accord.git.checkouts import ReadOnlyCheckouts
from accord.git.store import scratch_store
from accord.git.tree_diffs import Trees
from accord.reports.text import count
from accord.review.briefs import NO_CHECK, ReviewInput
from accord.review.check import LazySite, check_change
from accord.review.memory import Code
from accord.review.reconciling import Reconciler
from accord.review.reproduce import Reproducer
from accord.review.results import FIX, PASSED, Checked, Finding, ReviewRequest, ReviewResult
from accord.review.seats import Seats
from accord.review.triplet import triplet
from accord.review.verdict import own
from accord.review.verdict.table import review_exit


async def protocol(
    run: Run, request: ReviewRequest, result: ReviewResult, trees: Trees | None = None
) -> None:
    """`trees` are the change's, where the caller still has them. A resume makes them again."""
    change, origin = request.change, request.origin
    result.source, result.purpose, result.terms = change.source, change.purpose, request.goal.terms
    result.root, result.earlier = origin.root if origin else None, request.recalled.run
    with ExitStack() as exits:

        def find() -> Trees | None:
            if trees or not origin:
                return trees
            return find_again(exits.enter_context(scratch_store()), origin, change.tree)

        checkouts = exits.enter_context(ReadOnlyCheckouts(find, Path(result.root or "").name))
        site = LazySite(checkouts, Path(result.root or ""), request.grants, exits)
        runner = Reproducer(run, site, request.check, checkouts.scrubbed)
        result.check = request.recalled.check
        if request.check and not result.check:
            act = partial(check_change, site, runner, checkouts, request.check)
            result.check = await run.step("check", Checked, act, "Running the check")
        await _judge(run, request, result, checkouts, runner if request.reproduce else None)
        offer = await runner.offer([finding for finding in result.findings if finding.stands])
    result.patch, result.patch_fixes = offer.patch or None, offer.fixes
    _conclude(request, result)


async def _judge(
    run: Run,
    request: ReviewRequest,
    result: ReviewResult,
    checkouts: ReadOnlyCheckouts,
    runner: Reproducer | None,
) -> None:
    subject = input_of(request, result.check)
    result.findings = own.failed(result.check) if result.check else []
    await triplet(run, subject, checkouts, result, runner)
    result.exit, result.reused = None, [path for path in result.reviewed if path in subject.reused]
    if not (result.reviewed or any(finding.stands for finding in result.findings) or request.change.files):
        result.findings.append(own.doubt("None of the changed files could be reviewed.", []))
    await Reconciler(Seats(run, subject, checkouts, runner), request, Code(request.change, checkouts)).into(
        result
    )


def input_of(request: ReviewRequest, check: Checked | None = None) -> ReviewInput:
    recalled = request.recalled
    return ReviewInput(
        change=request.change,
        goal=request.goal,
        check=f"{check.summary}\nIts output:\n{check.output}" if check else NO_CHECK,
        readable=request.origin is not None,
        context=request.context,
        part_chars=request.part_chars,
        conventions=request.conventions,
        reused=set(recalled.reused),
        open=[finding for finding in recalled.findings if finding.stands and finding.by_a_seat],
        dismissed=[finding for finding in recalled.dismissed if finding.by_a_seat],
    )


def _conclude(request: ReviewRequest, result: ReviewResult) -> None:
    result.exit = review_exit(result.findings, result.reviewed)
    ran = [result.check, *(finding.trial for finding in (*result.findings, *result.fixed))]
    result.sandbox = next((each.sandbox for each in ran if each and each.sandbox), None)
    reviewed = len(result.reviewed)
    covered = f"Files covered: {reviewed} of {reviewed + len(result.not_reviewed)}."
    if result.check and result.check.blame == "base":
        covered += " The check fails both with the change and without it."
    if result.exit == FIX:
        result.end("blocked", f"Blocked at {_places(result.blockers)}. {covered}")
        result.next_command = f"accord apply {result.run_id}" if result.patch else None
    elif result.exit == PASSED:
        dismissed = sum(bool(finding.dismissal) for finding in result.findings)
        ruled = f" A person dismissed {count(dismissed, 'finding')}." if dismissed else ""
        result.end("done", f"No finding blocks, and none awaits a person.{ruled} {covered}")
    else:
        lead = "No finding blocks" if result.exit else "None of the changed files could be reviewed"
        result.end("needs_human", f"{lead}, and a person must rule on {_places(result.questions)}. {covered}")
        result.next_command = f'accord dismiss {result.run_id} {result.questions[0].id} --note "..."'
    if not request.origin:
        result.notes.append(
            "The change fits no repository here, so the seats had the patch alone. In a clone that has its "
            "commits, they can open the other files too."
        )
    if any(verdict.bare for verdict in result.verdicts):
        result.notes.append(
            "The files changed before the run was resumed. This is a review of the stored diff."
        )


def _places(findings: list[Finding]) -> str:
    places = ", ".join(
        each.place or ("the check" if each.kind == "check" else each.id) for each in findings[:3]
    )
    return places + " and more" * (len(findings) > 3)
