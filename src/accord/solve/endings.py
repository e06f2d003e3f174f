"""What a run of `solve` says of itself, at its start and at each way in which it can end."""

from accord.domain.patches import Application
from accord.reports.text import some
from accord.solve.results import Solution, SolveRequest, Try
from accord.solve.seat import forecast
from accord.solve.verdict.ladder import earns_panel, fit_to_accept


def describe(request: SolveRequest, result: Solution) -> None:
    result.task, result.root = request.goal.raw_user_input, request.root
    result.goal, result.plan = request.goal, request.plan
    result.check, result.check_origin = request.check.command if request.check else None, request.check_origin
    result.profile = request.profile.name if request.profile else None


def stand_on(result: Solution, attempt: Try) -> None:
    result.verdict, result.patch = attempt.check, attempt.patch or None
    result.verified = attempt.check.outcome == "verified"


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
        _unapplied(result, f"Nothing was applied. {why[0].upper()}{why[1:].rstrip('.')}.{standing}")


def accepted(result: Solution, application: Application | None) -> None:
    standing = (result.verdict.reason if result.verdict else "") + " It passed review." * bool(result.reviews)
    if left := [each.file for review in result.reviews[-1:] for each in review.not_reviewed]:
        standing += f" The review does not cover {some(left)}."
    if result.terminations:
        standing += " The termination gate permits the claim that the goal is met."
    if application:
        applied(result, application, standing)
    else:
        result.end("done", f"{standing} It was not applied, as asked.")


def applied(result: Solution, application: Application, standing: str) -> None:
    result.applied, result.conflicts = application.applied, application.conflicts
    if application.applied:
        return result.end("done", f"{standing} It is in your working tree, uncommitted.")
    why = application.error or f"{some(application.conflicts)} changed in your tree meanwhile"
    again = f"The patch is kept: `accord apply {result.run_id}` tries again."
    return result.end("needs_human", f"Nothing was applied: {why}. {again} {standing}")


def _unapplied(result: Solution, reason: str) -> None:
    result.end("needs_human" if fit_to_accept(result.verdict) else "blocked", reason)
