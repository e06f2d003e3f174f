"""The ask for each seat of a council."""

from accord.decide import replies
from accord.decide.briefs import ANGLES, Briefs
from accord.decide.framing import distinct
from accord.decide.prompts import lens
from accord.decide.replies import Analysis, Challenge, Framing, Quotable, Reconsidered, Validation
from accord.decide.results import FRAMER, DecideRequest, Decision
from accord.decide.verdict.score import standing
from accord.decide.verdict.stopping import next_voter
from accord.engine.asks import Ask

MAX_ANALYSTS = len(ANGLES)


class Seating:
    def __init__(self, request: DecideRequest, workers: list[str], quotable: Quotable) -> None:
        self._request, self._workers, self._quotable = request, workers, quotable
        self._briefs, self._panel = Briefs(request), request.panel
        best = request.profile.workers[0] if request.profile else None
        self._judge = workers.index(best) if best in workers else 0
        # Without a track record, the contrarian goes to a worker that is not also its judge.
        self._critic = self._judge if best else min(2, len(workers) - 1)

    def framer(self) -> Ask[Framing]:
        return Ask(
            stage="frame",
            seat=FRAMER,
            prefer=self._judge,
            lens=lens("framer"),
            brief=self._briefs.question(),
            reply=replies.framing_reply(),
            check=_needs_alternatives,
        )

    def analyst(self, index: int, options: list[str]) -> Ask[Analysis]:
        return Ask(
            stage="blind",
            seat=self._panel.analyst,
            part=angle_of(index),
            prefer=next_voter(index, self._workers, self._request.profile),
            lens=self._briefs.analyst_lens(angle_of(index)),
            brief=self._briefs.blind(options, index),
            reply=replies.analysis_reply(tuple(options), self._quotable),
        )

    def analyst_again(self, index: int, decision: Decision) -> Ask[Reconsidered]:
        own = decision.positions[index]
        ids = [*(each.id for each in decision.objections), *(each.id for each in standing(decision.premises))]
        return Ask(
            stage="cross",
            seat=self._panel.analyst,
            part=own.lens,
            prefer=self._workers.index(own.worker) if own.worker in self._workers else 0,
            lens=self._briefs.analyst_lens(own.lens, again=True),
            brief=self._briefs.second_thoughts(decision, own),
            reply=replies.reconsidered_reply(tuple(decision.options), self._quotable, ids),
        )

    def contrarian(self, options: list[str], case: Decision | None = None) -> Ask[Challenge]:
        return Ask(
            stage="cross" if case else "blind",
            seat=self._panel.contrarian,
            prefer=self._critic,
            lens=self._briefs.lens("contrarian", again=bool(case)),
            brief=self._briefs.case(case) if case else self._briefs.blind(options),
            reply=replies.challenge_reply(tuple(options)),
        )

    def validator(self, decision: Decision, answers: list[str]) -> Ask[Validation]:
        """`answers` are the analysts' words in a cross-examination, after which the ruling is final."""
        final = bool(answers)
        objections = tuple(each.id for each in decision.objections)
        premises = tuple(each.id for each in standing(decision.premises))
        return Ask(
            stage="validate",
            round=2 if final else 1,
            seat=self._panel.validator,
            prefer=self._judge,
            lens=self._briefs.lens("validator", again=final),
            brief=self._briefs.final_case(decision, answers) if final else self._briefs.case(decision),
            reply=replies.validation_reply(objections, premises, final),
        )


def angle_of(index: int) -> str:
    return list(ANGLES)[index]


def _needs_alternatives(reply: Framing) -> None:
    if reply.question_is == "a_decision" and len(distinct(reply.options)) < 2:
        raise ValueError("`options` must hold at least two that differ")
