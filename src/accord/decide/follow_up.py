"""A reply to a decision: answers to its questions, or new facts.

The analysts answer afresh, and are not told what was decided. The options, the objections and any reading pass
are taken over, so those seats are not paid for again.
"""

from pathlib import Path

from accord.decide.report import front_page
from accord.decide.results import REPLY, DecideRequest, Decision, Earlier, Reading
from accord.decide.start import KIND
from accord.domain.context import Document, Passage
from accord.engine.follow_up import FollowUp
from accord.engine.intake import allowed_kinds
from accord.engine.session import Session
from accord.reports.markdown import to_markdown


async def follow_up(given: FollowUp) -> Decision:
    before, decision = given.request(DecideRequest), given.result(Decision)
    context = given.with_added(before.context)
    number = 1 + sum(each.name.startswith(REPLY) for each in context.documents)
    context.documents.append(Document(name=f"{REPLY}{number}", passages=[Passage(text=given.text)]))
    added = {each.name for each in given.added.documents}
    earlier = Earlier(
        choice=decision.choice,
        memo=to_markdown(front_page(decision)),
        # New papers may hold new reasons to object.
        objections=[] if added else [*decision.objections, *decision.other_objections],
        reading=decision.reading and _without(decision.reading, added),
    )
    changes = {
        "parent": given.record.run_id,
        "context": context,
        "earlier": earlier,
        # After "none of these", the reply may name another option.
        "options": [] if decision.none_of_these else decision.options or before.options,
        "allowed": list(dict.fromkeys([*before.allowed, *allowed_kinds(given.options)])),
    }
    async with Session(given.options, Path.cwd()) as session:
        if given.options.profile:
            before.profile = await session.profile("vote")
        return await session.run(KIND, before.model_copy(update=changes))


def _without(reading: Reading, replaced: set[str]) -> Reading:
    return Reading(
        read=[name for name in reading.read if name not in replaced],
        passed=[name for name in reading.passed if name not in replaced],
        excerpts=[each for each in reading.excerpts if each.document not in replaced],
    )
