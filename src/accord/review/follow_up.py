"""Replying to a review: a challenge to a finding goes to the confirmer, and other words go to the seats."""

import re

from accord.domain.context import Document, Passage
from accord.domain.errors import Refused
from accord.engine.follow_up import FollowUp
from accord.engine.session import Session
from accord.review.history import dismissed_in, memory_in
from accord.review.memory import Memory, recall, with_rulings
from accord.review.results import Challenge, ReviewRequest, ReviewResult
from accord.review.start import start


async def follow_up(given: FollowUp) -> ReviewResult:
    """The change is the one that was reviewed then. For a newer one, review again."""
    request, run = given.request(ReviewRequest), given.record.run_id
    request.parent, request.context, request.challenge = run, given.with_added(request.context), None
    async with Session(given.options) as session:
        if memory := memory_in(session.ledger, run):
            with_rulings(memory, dismissed_in(session.ledger, run), [])
            challenged = _challenged(given.text, memory, run)
            request.recalled = await recall(memory, request, None, fresh=not challenged)
            request.recalled.check = given.result(ReviewResult).check
            request.challenge = Challenge(text=given.text, findings=challenged) if challenged else None
        if not request.challenge:
            words = Document(
                name="the user's reply to an earlier review", passages=[Passage(text=given.text)]
            )
            request.context.documents.append(words)
        return await start(session, request)


def _challenged(text: str, memory: Memory, run: str) -> list[str]:
    """The findings that the text names, or else every defect that stands."""
    words = set(re.findall(r"\w+", text.upper()))
    named = [finding for finding in memory.findings if finding.id in words]
    if not named and (meant := re.match(r"F\d+\b", text)):
        raise Refused(f"Run {run} has no finding {meant[0]}. `accord show {run}` lists its findings.")
    for finding in named:
        if finding.kind in ("credential", "check", "unread"):
            raise Refused(
                f"{finding.id} was found by Accord's own code, so no model can overrule it. You can: "
                f'accord dismiss {run} {finding.id} --note "..."'
            )
    chosen = named or [finding for finding in memory.findings if finding.stands]
    return [finding.id for finding in chosen if finding.kind == "defect" and not finding.dismissal]
