"""A reply to a plan: an answer or a correction, which becomes one more term of its goal."""

from pathlib import Path

from accord.engine.follow_up import FollowUp
from accord.engine.intake import allowed_kinds
from accord.engine.session import Session
from accord.plan.briefs import last_word
from accord.plan.goals import revised
from accord.plan.results import PlanRequest, PlanResult
from accord.plan.start import KIND
from accord.plan.verdict import drafts, standing


async def follow_up(given: FollowUp) -> PlanResult:
    request, earlier = given.request(PlanRequest), given.result(PlanResult)
    request.goal = revised(earlier.goal or request.goal, earlier, given.text)
    request.context, request.parent = given.with_added(request.context), given.record.run_id
    request.allowed = list(dict.fromkeys([*request.allowed, *allowed_kinds(given.options)]))
    # A run that stopped before its first draft has nothing to amend, so the whole panel sits.
    if drafts(earlier.rounds) and not earlier.resumable:
        request.earlier = last_word(earlier)
        request.positions = standing(earlier.rounds)
    async with Session(given.options, Path(request.root) if request.root else None) as session:
        return await session.run(KIND, request)
