"""What each seat of a council is told. Later seats get conclusions only, with no model's name."""

import json
from collections.abc import Sequence

from accord.decide.prompts import lens
from accord.decide.results import DecideRequest, Decision, Objection, Position, Premise
from accord.decide.verdict.score import standing
from accord.engine.briefs import joined, material, quoted

ANGLES = dict(line.split(": ", 1) for line in lens("analyst-angles").splitlines())
QUOTING = (
    "Where a premise rests on the material, its `quote` is a short passage copied exactly, with no ellipsis "
    "and no [place] mark; otherwise null. Code looks for it, and strikes a premise whose quotation is not there."
)


class Briefs:
    def __init__(self, request: DecideRequest) -> None:
        self._request = request
        # First in every brief, where a provider can cache it.
        self._subject = joined(material(request.context), quoted("question", request.question))

    def lens(self, name: str, again: bool = False) -> str:
        return joined(lens(name), lens(f"{name}-again") if again else "", self._request.panel.focus)

    def analyst_lens(self, angle: str, again: bool = False) -> str:
        quoting = QUOTING if self._request.context.documents else ""
        return joined(self.lens("analyst", again), quoting, f"Your lens is {angle}. {ANGLES[angle]}")

    def question(self) -> str:
        return self._subject

    def blind(self, options: Sequence[str], turn: int = 0) -> str:
        """Each turn lists another option first, so that a bias towards the first one cancels."""
        start = turn % len(options)
        return joined(self._subject, f"Options: {_json([*options[start:], *options[:start]])}")

    def case(self, decision: Decision) -> str:
        premises = "\n".join(map(_premise, standing(decision.premises)))
        objections = "\n".join(map(_objection, decision.objections))
        leading = f"The leading option: {_json(decision.choice)}"
        return joined(
            self.blind(decision.options),
            leading,
            quoted("premises", premises),
            quoted("objections", objections),
        )

    def second_thoughts(self, decision: Decision, own: Position) -> str:
        earlier = [f"Choice: {own.choice}", own.reasoning, *(premise.claim for premise in own.premises)]
        return joined(self.case(decision), quoted("your-earlier-answer", "\n".join(earlier)))

    def final_case(self, decision: Decision, answers: Sequence[str]) -> str:
        return joined(self.case(decision), quoted("analysts-answers", "\n".join(map(_json, answers))))


def _premise(premise: Premise) -> str:
    return _line(premise.id, premise.model_dump(include={"claim", "quote", "citation", "support", "reason"}))


def _objection(objection: Objection) -> str:
    return _line(objection.id, objection.model_dump(exclude={"id", "option"}))


def _line(id: str, fields: dict[str, object]) -> str:
    """As JSON, so that one seat's text cannot pose as another item or as a ruling."""
    return f"{id}: {_json({name: value for name, value in fields.items() if value})}"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
