"""The ask for each seat of a council."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from accord.decide import briefs, replies
from accord.decide.data_room import DataRoom
from accord.decide.framing import distinct
from accord.decide.prompts import lens
from accord.decide.replies import Analysis, Challenge, Framing, Quotable, Reconsidered, Shape, Validation
from accord.decide.results import FRAMER, DecideRequest, Decision, Position
from accord.decide.verdict.evidence import Material
from accord.decide.verdict.score import unstruck
from accord.decide.verdict.stopping import next_voter
from accord.domain.replies import R
from accord.domain.workers import WorkerInfo
from accord.engine.asks import Ask

# The order of the seats is part of the rules, so it stands here and not in the prompt that describes each lens.
LENSES = ("value", "downside", "feasibility", "reversibility", "evidence", "stakeholders", "horizon")
MAX_ANALYSTS = len(LENSES)
DRAFTERS = 2  # later analysts only break a tie, so their drafts would be paid for and not used
BARE_QUESTION_CHARS = 300
MOST_QUOTABLE = 80


class Seating:
    def __init__(self, request: DecideRequest, workers: Sequence[WorkerInfo]) -> None:
        self._request, self._workers, self._panel = request, workers, request.panel
        self._names = [worker.name for worker in workers]
        self.data_room = DataRoom(request, workers)
        best = request.profile.workers[0] if request.profile else None
        self._judge = self.place_of(best)
        # Without a track record, the contrarian goes to a worker that is not also its judge.
        self._critic = self._judge if best else min(2, len(workers) - 1)

    @property
    def wants_drafts(self) -> bool:
        """Drafts are paid for by what they find in the facts, so a bare question gets none."""
        request = self._request
        has_facts = bool(request.context.documents) or len(request.question) > BARE_QUESTION_CHARS
        return has_facts and not (request.quick or self._shape(self._judge).simple)

    def place_of(self, worker: str | None) -> int:
        return self._names.index(worker) if worker in self._names else 0

    def framer(self) -> Ask[Framing]:
        return self._ask(
            replies.framing_reply(),
            stage="frame",
            seat=FRAMER,
            prefer=self._judge,
            lens=lens("framer"),
            brief="List the options.",
            check=_needs_alternatives,
        )

    def analyst(self, index: int, options: list[str]) -> Ask[Analysis]:
        prefer = next_voter(index, self._names, self._request.profile)
        shape = self._shape(prefer)
        drafts = index < DRAFTERS and self.wants_drafts and not shape.simple
        return self._ask(
            replies.analysis_reply(tuple(options), shape, drafts=drafts),
            stage="blind",
            seat=self._panel.analyst,
            part=angle_of(index),
            prefer=prefer,
            lens=self._lens("analyst", shape, briefs.drafting(index) * drafts, briefs.angle(angle_of(index))),
            brief=briefs.blind(options, index),
        )

    def analyst_again(self, index: int, decision: Decision) -> Ask[Reconsidered]:
        own = decision.positions[index]
        ids = [*(each.id for each in decision.objections), *(each.id for each in unstruck(decision.premises))]
        shape = self._shape(self.place_of(own.worker))
        return self._ask(
            replies.reconsidered_reply(tuple(decision.options), shape, ids),
            stage="cross",
            seat=self._panel.analyst,
            part=own.lens,
            prefer=self.place_of(own.worker),
            lens=self._lens("analyst", shape, lens("analyst-again"), briefs.angle(own.lens)),
            brief=briefs.second_thoughts(decision, own),
        )

    def contrarian(self, options: list[str], case: Decision | None = None) -> Ask[Challenge]:
        shape = self._shape(self._critic)
        return self._ask(
            replies.challenge_reply(tuple(options), shape),
            stage="cross" if case else "blind",
            seat=self._panel.contrarian,
            prefer=self._critic,
            lens=self._lens("contrarian", shape, lens("contrarian-again") if case else ""),
            brief=briefs.case(case) if case else briefs.blind(options),
        )

    def validator(
        self,
        decision: Decision,
        positions: Sequence[Position],
        drafts: Mapping[str, str],
        *,
        final: bool = False,
        writes: bool = True,
    ) -> Ask[Validation]:
        """It writes the memo too, unless it is a small model, or is sure to speak again."""
        shape, earlier = self._shape(self._judge), self._request.earlier
        writes = writes and not shape.simple
        memo = replies.memo_reply(tuple(decision.options), replying=bool(earlier)) if writes else None
        objections = tuple(each.id for each in decision.objections)
        premises = tuple(each.id for each in unstruck(decision.premises))
        more = (
            lens("validator-again") * final,
            briefs.writing(editing=self.wants_drafts, replying=bool(earlier)) * writes,
        )
        return self._ask(
            replies.validation_reply(objections, premises, shape, final=final, memo=memo),
            stage="validate",
            round=2 if final else 1,
            seat=self._panel.validator,
            prefer=self._judge,
            lens=self._lens("validator", shape, *more),
            brief=briefs.whole_case(decision, positions, drafts, earlier)
            if writes
            else briefs.case(decision),
        )

    def _ask(self, reply: type[R], **fields: Any) -> Ask[R]:
        if self.data_room.has_tools:
            fields |= {"access": "read", "open": self.data_room.open}
        return Ask(reply=reply, shared=self.data_room.shared, **fields)

    def _lens(self, role: str, shape: Shape, *more: str) -> str:
        replied = lens("replied") if self._request.earlier else ""
        return briefs.instructions(role, shape, self._panel.focus, replied, *more)

    def _shape(self, prefer: int) -> Shape:
        worker = self._workers[prefer % len(self._workers)]
        quotable: Quotable = (
            (self._sentences if worker.small else ()) if self._request.context.documents else None
        )
        return Shape(quotable, worker.small, self.data_room.has_tools and worker.access != "text")

    @cached_property
    def _sentences(self) -> tuple[str, ...]:
        """A small model cannot copy a sentence faithfully, but it can pick one."""
        sentences = [] if self.data_room.is_large else Material(self._request.context.documents).sentences()
        return tuple(sentences) if len(sentences) <= MOST_QUOTABLE else ()


def angle_of(index: int) -> str:
    return LENSES[index]


def _needs_alternatives(reply: Framing) -> None:
    if reply.question_is == "a_decision" and len(distinct(reply.options)) < 2:
        raise ValueError("`options` must hold at least two that differ")
