"""From the seats' replies to positions, the leading case, and the rulings on it."""

import re
from collections.abc import Iterable, Sequence

from accord.decide.replies import (
    NONE,
    Analysis,
    Attack,
    Claim,
    FinalValidation,
    QuotedClaim,
    Reconsidered,
    Validation,
)
from accord.decide.results import CANNOT_DECIDE, Decision, Objection, Position, Premise
from accord.decide.verdict.evidence import Material
from accord.decide.verdict.score import standing
from accord.domain.blocking import names_something
from accord.domain.workers import WorkerInfo


def position(lens: str, worker: WorkerInfo, reply: Analysis, material: Material) -> Position:
    return Position(
        lens=lens,
        worker=worker.name,
        model=worker.model,
        choice=reply.choice,
        first_choice=reply.choice,
        confidence=reply.confidence,
        reasoning=reply.reasoning,
        would_change_if=reply.would_change_if,
        premises=[_premise(claim, material) for claim in reply.premises if claim.claim.strip()],
        missing_facts=unique(reply.missing_facts),
    )


def reconsidered(before: Position, worker: WorkerInfo, reply: Reconsidered, material: Material) -> Position:
    """A choice changes only by naming the evidence. One that stands keeps its premises, to be ruled on again."""
    if reply.choice == before.choice or reply.moved_by == NONE or not names_something(reply.reasoning):
        return before
    after = position(before.lens, worker, reply, material)
    return after.model_copy(update={"first_choice": before.first_choice, "moved_by": reply.moved_by})


def leading_case(positions: Iterable[Position], choice: str, earlier: Sequence[Premise]) -> list[Premise]:
    """The distinct premises of those who made this choice, in the order of their ids.

    One that was in the earlier case keeps its id and its ruling. A struck one gets no id, and no seat sees it.
    """
    known = {_identity(premise): premise for premise in earlier}
    offered = {_identity(p): p for each in positions if each.choice == choice for p in each.premises}
    fresh = [premise.model_copy() for identity, premise in offered.items() if identity not in known]
    for number, premise in enumerate(standing(fresh), len(standing(earlier)) + 1):
        premise.id = f"P{number}"
    return [premise for identity, premise in known.items() if identity in offered] + fresh


def numbered(attacks: Iterable[Attack], option: str, earlier: Sequence[Objection]) -> list[Objection]:
    """The attacks that are new, with ids that go on from the earlier ones."""
    seen = {_gist(each.claim) for each in earlier if each.option == option} | {""}
    fresh = {gist: attack for attack in attacks if (gist := _gist(attack.claim)) not in seen}
    return [
        Objection(id=f"O{number}", option=option, claim=attack.claim, wrong_if=attack.wrong_if)
        for number, attack in enumerate(fresh.values(), len(earlier) + 1)
    ]


def apply_rulings(decision: Decision, reply: Validation) -> None:
    for objection in decision.objections:
        ruled = reply.objections[objection.id]
        condition = ruled.condition.strip() if names_something(ruled.condition) else None
        # Without a condition nothing has been mitigated, so the objection stands.
        objection.ruling = "upheld" if ruled.ruling == "mitigated" and not condition else ruled.ruling
        objection.condition = condition if objection.ruling == "mitigated" else None
        objection.reason = ruled.reason
    for premise in decision.premises:
        if found := reply.premises.get(premise.id):
            premise.support, premise.reason = found.support, found.reason
    decision.conditions = unique(objection.condition or "" for objection in decision.objections)
    if isinstance(reply, FinalValidation) and reply.flawed_premise != NONE and names_something(reply.flaw):
        decision.flaw = f"{reply.flawed_premise}: {reply.flaw}"


def mostly_undecided(positions: Sequence[Position]) -> bool:
    return 2 * sum(each.choice == CANNOT_DECIDE for each in positions) > len(positions)


def open_questions(positions: Sequence[Position]) -> list[str]:
    """What a person must settle: the missing facts or, where none is named, what would move each analyst."""
    missing = unique(fact for each in positions for fact in each.missing_facts)
    return missing or unique(each.would_change_if for each in positions)


def unique(texts: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for text in filter(names_something, texts):
        first.setdefault(_gist(text), text.strip())
    return list(first.values())


def _premise(claim: Claim, material: Material) -> Premise:
    quote = claim.quote if isinstance(claim, QuotedClaim) else None
    if not (quote and names_something(quote)):
        return Premise(claim=claim.claim)
    citation = material.cite(quote)
    return Premise(claim=claim.claim, quote=quote, citation=citation, struck=citation is None)


def _identity(premise: Premise) -> tuple[str, bool]:
    return _gist(premise.claim), premise.struck


def _gist(text: str) -> str:
    return re.sub(r"\s+", " ", text).strip(" .").casefold()
