"""What a run of `solve` says of itself, at its start and at each way in which it can end."""

from collections.abc import Iterator, Sequence

from accord.domain.patches import Application
from accord.reports.text import some
from accord.solve.results import NextStep, Solution, SolveRequest, Try
from accord.solve.seat import forecast
from accord.solve.verdict.ladder import earns_panel, fit_to_accept


def fill_from_request(request: SolveRequest, result: Solution) -> None:
    result.task, result.root = request.title or request.goal.raw_user_input, request.root
    result.goal, result.plan = request.goal, request.plan
    result.checks, result.check_origin = request.check.commands if request.check else [], request.check_origin
    result.check = next(iter(result.checks), None)
    result.profile = request.profile.name if request.profile else None


def stand_on(result: Solution, attempt: Try) -> None:
    result.verdict, result.patch, result.packages = attempt.check, attempt.change or None, attempt.packages
    result.whole_patch = attempt.patch if attempt.change and attempt.patch != attempt.change else None
    result.verified = attempt.check.outcome == "verified"
    result.question = attempt.summary if attempt.check.outcome == "asked" else None


def unsolved(request: SolveRequest, result: Solution, attempt: Try) -> None:
    _unapplied(result, f"{attempt.check.reason} Nothing was applied.")
    if earns_panel(result.attempts):
        result.next_command = f"accord solve --from {result.run_id} --escalate"
        result.next_calls = len(
            forecast(request.model_copy(update={"earlier": result.attempts}), request.order)
        )


def no_plan(result: Solution) -> None:
    result.end(
        "needs_human", f"No plan was agreed: {result.panel and result.panel.stall}. Nothing was applied."
    )


def turned_down(result: Solution, why: str) -> None:
    if verdict := result.verdict:
        standing = "" if verdict.reason in why else f" Of the patch that is kept: {verdict.reason}"
        stop = "" if why.endswith((".", "?")) else "."
        _unapplied(result, f"Nothing was applied. {why[0].upper()}{why[1:]}{stop}{standing}")


def accepted(result: Solution, application: Application, *, asked: bool) -> None:
    """`asked` says whether the patch was to be applied."""
    standing = " ".join(_standing(result))
    if asked:
        applied(result, application, standing)
    else:
        result.deletes = application.deletes
        result.end("done", f"{standing} It was not applied, as asked.")


def applied(result: Solution, application: Application, standing: str) -> None:
    result.applied, result.conflicts, result.recheck = (
        application.applied,
        application.conflicts,
        application.failure,
    )
    result.deletes = application.deletes or result.deletes
    if application.branch:
        result.notes.append(
            f"The patch was made on {result.branch}, and the tree is now on {application.branch}."
        )
    if application.applied:
        again = " Your tree had changed, so the check ran again on the two together." * application.rechecked
        return result.end("done", f"{standing}{again} It is in your working tree, uncommitted.".strip())
    return result.end("needs_human", f"Nothing was applied: {_hindrance(application)}. {standing}".strip())


def name_next_steps(result: Solution, findings: Sequence[str] | None = None) -> None:
    """`findings` is given after `accord apply`, and holds the ids that it named."""
    result.next_steps = [NextStep(to=to, command=command) for to, command in _ways_on(result, findings)]


def _ways_on(result: Solution, findings: Sequence[str] | None) -> Iterator[tuple[str, str]]:
    run, is_solve = result.run_id, bool(result.attempts or result.panel)
    if result.applied:
        yield "take it out again", f"accord undo {run}"
    elif result.patch and (fit_to_accept(result.verdict) or not is_solve):
        apply = " ".join([f"accord apply {run}", *(f"--finding {each}" for each in findings or ())])
        if result.conflicts:
            yield "try again, once those edits are out of the way", apply
        elif result.recheck or (findings is not None and result.deletes):
            yield "apply it all the same", f"{apply} --force"
        else:
            yield (
                f"accept the patch{f', which deletes {some(result.deletes)}' if result.deletes else ''}",
                apply,
            )
    disagreed = not result.plan and result.panel and result.panel.stall
    asks = result.question or disagreed or any(not each.right for each in result.differences)
    if is_solve and asks:
        yield "answer", f'accord reply {run} "YOUR ANSWER"'
    elif is_solve:
        yield "have it changed", f'accord reply {run} "WHAT TO CHANGE"'


def _standing(result: Solution) -> Iterator[str]:
    if result.verdict:
        yield result.verdict.reason
    if result.examinations:
        yield "An examiner approved it."
    if result.reviews:
        yield "It passed review."
    if left := [each.file for review in result.reviews[-1:] for each in review.not_reviewed]:
        yield f"The review does not cover {some(left)}."
    if (cross := result.cross_check) and cross.problem:
        yield f"The cross-check compared nothing: {cross.problem}."
    elif cross and result.differences:
        yield "Where a second solution differs, the task's words side with this one."
    elif cross:
        yield f"A second solution agrees with it on {cross.compared:,} inputs."
    if result.terminations:
        yield "The termination gate permits the claim that the goal is met."


def _hindrance(application: Application) -> str:
    if application.deletes:
        return f"the patch deletes {some(application.deletes)}, which git could not bring back"
    if application.failure:
        return "your tree has changed, and the check fails with the patch on it as it now is"
    return application.error or f"{some(application.conflicts)} changed in your tree meanwhile"


def _unapplied(result: Solution, reason: str) -> None:
    result.end("needs_human" if fit_to_accept(result.verdict) or result.question else "blocked", reason)
