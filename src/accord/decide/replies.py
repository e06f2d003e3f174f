"""What each seat of a council replies. Reasons come before verdicts, because a model writes in order."""

from functools import lru_cache
from typing import Annotated, Any

from pydantic import Field

from accord.decide.results import CANNOT_DECIDE, Ruling, Support
from accord.domain.replies import Confidence, Reply, Text, advised, keyed, narrow, one_of

NONE = "none"
MAX_ITEMS = 12

# An empty one is valid, so that it fails a gate rather than being argued with.
Said = Annotated[str, advised(minLength=1)]
# None: no material to quote. Empty: any text. Otherwise the sentences that a small model may pick from.
Quotable = tuple[str, ...] | None


class Framing(Reply):
    options: Annotated[list[Text], Field(max_length=MAX_ITEMS), advised(minItems=2, maxItems=6)]
    question_is: str


class Claim(Reply):
    claim: Said


class QuotedClaim(Claim):
    quote: str | None


class Analysis(Reply):
    premises: list[Claim]
    reasoning: Said
    choice: str
    would_change_if: Said
    missing_facts: Annotated[list[str], Field(max_length=MAX_ITEMS), advised(maxItems=4)]
    confidence: Confidence


class Reconsidered(Analysis):
    moved_by: str


class Attack(Reply):
    claim: Said
    wrong_if: Said


class Challenge(Reply):
    objections: dict[str, list[Attack]]
    confidence: Confidence


class ObjectionRuling(Reply):
    reason: Said
    ruling: Ruling
    condition: str


class PremiseRuling(Reply):
    reason: Said
    support: Support


class Validation(Reply):
    objections: dict[str, ObjectionRuling]
    premises: dict[str, PremiseRuling]
    confidence: Confidence


class FinalValidation(Validation):
    flaw: str
    flawed_premise: str


def framing_reply() -> type[Framing]:
    return narrow(Framing, question_is=one_of(["a_decision", "not_a_decision"]))


@lru_cache(maxsize=64)
def analysis_reply(options: tuple[str, ...], quotable: Quotable) -> type[Analysis]:
    return narrow(Analysis, **_analysis_fields(options, quotable))


def reconsidered_reply(options: tuple[str, ...], quotable: Quotable, ids: list[str]) -> type[Reconsidered]:
    return narrow(Reconsidered, **_analysis_fields(options, quotable), moved_by=one_of([*ids, NONE]))


@lru_cache(maxsize=64)
def challenge_reply(options: tuple[str, ...]) -> type[Challenge]:
    return narrow(Challenge, objections=keyed(options, _some(Attack, 3)))


@lru_cache(maxsize=64)
def validation_reply(objections: tuple[str, ...], premises: tuple[str, ...], final: bool) -> type[Validation]:
    rulings = {"objections": keyed(objections, ObjectionRuling), "premises": keyed(premises, PremiseRuling)}
    if final:
        return narrow(FinalValidation, **rulings, flawed_premise=one_of([NONE, *premises]))
    return narrow(Validation, **rulings)


def _analysis_fields(options: tuple[str, ...], quotable: Quotable) -> dict[str, Any]:
    claim = Claim if quotable is None else QuotedClaim
    if quotable:
        claim = narrow(QuotedClaim, quote=Annotated[str | None, Field(json_schema_extra=_offer(quotable))])
    return {"premises": _some(claim, 3), "choice": one_of([*options, CANNOT_DECIDE])}


def _offer(sentences: tuple[str, ...]) -> dict[str, Any]:
    """Only the schema is narrowed: any other quotation is valid, and is checked like the rest."""
    return {"anyOf": [{"type": "string", "enum": list(sentences)}, {"type": "null"}]}


def _some(item: Any, most: int) -> Any:
    return Annotated[list[item], Field(max_length=MAX_ITEMS), advised(minItems=1, maxItems=most)]
