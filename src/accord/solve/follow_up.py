"""A reply to `solve`: a correction or an answer. The implementer goes on from its patch, which is checked afresh."""

from pathlib import Path

from accord.domain.goal import Revision
from accord.engine.briefs import joined
from accord.engine.follow_up import FollowUp
from accord.engine.intake import allowed_kinds
from accord.engine.session import Session
from accord.solve.apply import is_applied
from accord.solve.results import Earlier, Solution, SolveRequest
from accord.solve.start import run_request, seat_workers
from accord.solve.tasks import Start
from accord.solve.verdict.direction import usual_budget


async def follow_up(given: FollowUp) -> Solution:
    request, earlier, run = given.request(SolveRequest), given.result(Solution), given.record.run_id
    revision = Revision(
        change=f"To the question '{earlier.question}': {given.text}" if earlier.question else given.text,
        authorization_source=f"the user, replying to run {run}",
        invalidated_completed_work="none",
    )
    request.goal = (earlier.goal or request.goal).revised(revision)
    request.context, request.parent, request.snapshot = given.with_added(request.context), run, ""
    request.allowed = list(dict.fromkeys([*request.allowed, *allowed_kinds(given.options)]))
    request.replies_to = _earlier(earlier, request.replies_to)
    # A panel that agreed is not asked again, nor a second solver. One that did not agree has its answer now.
    request.full |= bool(earlier.panel and not earlier.plan)
    request.plan, request.earlier = earlier.plan, []
    request.cross_check &= not (earlier.cross_check and earlier.cross_check.compared)
    request.pass_budget = request.pass_budget and max(request.pass_budget, usual_budget(request))
    start = Start.at(Path(request.root, request.folder))
    request.files += [name for name in start.within(given.files) if name not in request.files]
    async with Session(given.options, start.folder) as session:
        await seat_workers(session, request)
        return await run_request(session, request)


def _earlier(result: Solution, before: Earlier | None) -> Earlier:
    said = joined(result.reason, result.verdict.output if result.verdict else "", *_what_stood(result))
    if not result.patch:  # it changed nothing, so the patch that it was itself to go on from still stands
        return (before or Earlier()).model_copy(update={"said": said})
    return Earlier(
        patch=result.patch,
        whole=result.whole_patch or result.patch,
        applied=is_applied(result),
        accepted_tests=bool(result.verdict and result.verdict.protected),
        said=said,
    )


def _what_stood(result: Solution) -> list[str]:
    if result.status == "done":
        return []
    reviews = [*result.examinations[-1:], *result.reviews[-1:]]
    findings = [
        f"{each.place}: {each.problem}" for review in reviews for each in review.findings if each.stands
    ]
    differences = [
        f"For {each.input}, your patch (the first) gives {each.first}, and a second solution gives {each.second}."
        for each in result.differences
    ]
    return [*findings, *differences, result.recheck]
