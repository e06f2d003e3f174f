"""Review a change: [check] > the three seats > an exit that says what it covers."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

from accord.engine.run import Run
from accord.git.changes import find_again
from accord.git.checkouts import ReadOnlyCheckouts
from accord.git.store import scratch_store
from accord.git.tree_diffs import Trees
from accord.review.briefs import NO_CHECK, ReviewInput
from accord.review.check import LazySite, check_change
from accord.review.reproduce import Reproducer
from accord.review.results import COMMENTS_ONLY, FIX, PASSED, SEATS, Checked, ReviewRequest, ReviewResult
from accord.review.triplet import triplet
from accord.review.verdict.own import failed


async def protocol(
    run: Run, request: ReviewRequest, result: ReviewResult, trees: Trees | None = None
) -> None:
    """`trees` are the change's, where the caller still has them. A resume makes them again."""
    change, origin = request.change, request.origin
    result.source, result.purpose, result.terms = change.source, change.purpose, request.goal.terms
    with ExitStack() as exits:

        def find() -> Trees | None:
            if trees or not origin:
                return trees
            return find_again(exits.enter_context(scratch_store()), origin, change.tree)

        with ReadOnlyCheckouts(find, Path(origin.root).name if origin else "") as checkouts:
            site = LazySite(checkouts, Path(origin.root if origin else ""), request.grants, exits)
            runner = Reproducer(run, site, request.check, checkouts.scrubbed)
            if request.check:
                act = partial(check_change, site, runner, checkouts, request.check)
                result.check = await run.step("check", Checked, act, "Running the check")
                result.findings = failed(result.check)
            await triplet(
                run, input_of(request, result.check), checkouts, result, runner if request.check else None
            )
    _conclude(request, result)


def input_of(request: ReviewRequest, check: Checked | None = None) -> ReviewInput:
    return ReviewInput(
        change=request.change,
        goal=request.goal,
        check=f"{check.summary}\nIts output:\n{check.output}" if check else NO_CHECK,
        readable=request.origin is not None,
        context=request.context,
        part_chars=request.part_chars,
    )


def _conclude(request: ReviewRequest, result: ReviewResult) -> None:
    reviewed = len(result.reviewed)
    covered = f"Files covered: {reviewed} of {reviewed + len(result.not_reviewed)}."
    if result.check and not result.check.passed and not result.blockers:
        covered += " The check fails both with the change and without it."
    if result.exit == FIX:
        places = ", ".join(finding.place or "the check" for finding in result.blockers[:3])
        result.end("blocked", f"Blocked at {places}{' and more' * (len(result.blockers) > 3)}. {covered}")
    elif result.exit == PASSED:
        result.end("done", f"No finding blocks, and at least one seat approves. {covered}")
    elif result.exit == COMMENTS_ONLY:
        which = " one part of the change" if len(result.verdicts) > len(SEATS) else ""
        result.end("needs_human", f"No finding blocks, but no seat approves{which}. {covered}")
    else:
        result.end("needs_human", "None of the changed files could be reviewed.")
    if not request.origin:
        result.notes.append("The patch fits no repository here, so the seats had the patch alone.")
    if any(verdict.bare for verdict in result.verdicts):
        result.notes.append(
            "The files changed before the run was resumed. This is a review of the stored diff."
        )
