"""From the seats' replies to positions, the leading case, and the rulings on it."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from itertools import pairwise

from accord.decide.replies import (
    NONE,
    Analysis,
    Attack,
    Claim,
    ItemReply,
    ObjectionRuling,
    QuotedClaim,
    Reconsidered,
    Rewording,
    Validation,
)
from accord.decide.results import CANNOT_DECIDE, Decision, Figure, Objection, Position, Premise, Ruling
from accord.decide.verdict.arithmetic import Checked, mended
from accord.decide.verdict.evidence import Material
from accord.decide.verdict.figures import Slip
from accord.decide.verdict.score import unstruck
from accord.domain.blocking import names_something
from accord.domain.workers import WorkerInfo
from accord.reports.prose import without_emphasis

_ALIKE = 0.8  # as "survey" is to "surveyed"
_SAID = 0.9
_NEGATIONS = {"no", "not", "never", "nicht", "pas"}


def position(lens: str, worker: WorkerInfo, checked: Checked[Analysis], material: Material) -> Position:
    reply = checked.reply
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
        figures=checked.own,
        miscalculated=checked.wrong,
    )


def reconsidered(before: Position, after: Position, reply: Reconsidered) -> Position:
    """The later answer replaces the earlier one whole, unless it changes the choice and names no evidence."""
    moved = after.choice != before.choice
    if not names_something(reply.reasoning) or (moved and reply.moved_by == NONE):
        return before
    moved_by = reply.moved_by if moved else None
    return after.model_copy(update={"first_choice": before.first_choice, "moved_by": moved_by})


def leading_case(positions: Iterable[Position], choice: str, earlier: Sequence[Premise]) -> list[Premise]:
    """The distinct premises of those who made this choice, in the order of their ids.

    One that was in the earlier case keeps its id and its ruling. A struck one gets no id, and no seat sees it.
    """
    known = {_identity(premise): premise for premise in earlier}
    offered = {_identity(p): p for each in positions if each.choice == choice for p in each.premises}
    fresh = [premise.model_copy() for identity, premise in offered.items() if identity not in known]
    last = max((int(premise.id[1:]) for premise in unstruck(earlier)), default=0)
    for number, premise in enumerate(unstruck(fresh), last + 1):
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
    corrections = _by_id(reply.corrections)
    for objection in decision.objections:
        _rule_on(objection, reply.objections[objection.id])
    for premise in decision.premises:
        if found := reply.premises.get(premise.id):
            premise.support, premise.reason = found.support, found.reason
            premise.needed = found.role == "needed"
            _correct(decision, premise.claim, corrections.get(premise.id, premise.claim))
    terms = reply.memo.terms
    decision.conditions = unique([*worded(terms), *uncovered(decision.objections, "mitigated", terms)])
    if reply.flawed_premise != NONE and names_something(reply.flaw):
        decision.flaw = f"{reply.flawed_premise}: {reply.flaw}"


def worded(items: Sequence[ItemReply]) -> list[str]:
    return [without_emphasis(each.text) for each in items if names_something(each.text)]


def uncovered(objections: Sequence[Objection], ruling: Ruling, items: Sequence[ItemReply] = ()) -> list[str]:
    """What the memo must say of each objection with this ruling that none of its `items` deals with."""
    covered = {name.strip().upper() for each in items if names_something(each.text) for name in each.covers}
    # What would reverse the answer is not left to the writer's word.
    covered -= {o.id for o in objections if (o.ruling, o.severity) == ("upheld", "decisive")}
    return [o.condition or o.claim for o in objections if o.ruling == ruling and o.id not in covered]


def _rule_on(objection: Objection, ruled: ObjectionRuling) -> None:
    condition = ruled.condition.strip() if names_something(ruled.condition) else None
    # Without a condition nothing has been mitigated, and what would reverse the choice is no mere price.
    stands = (
        not condition
        if ruled.ruling == "mitigated"
        else (ruled.ruling, ruled.severity) == ("accepted", "decisive")
    )
    objection.ruling = "upheld" if stands else ruled.ruling
    objection.condition = condition if objection.ruling == "mitigated" else None
    objection.severity, objection.reason = ruled.severity, ruled.reason


def _by_id(given: Sequence[Rewording] | None) -> dict[str, str]:
    return {each.id.strip().upper(): each.sentence for each in given or () if names_something(each.sentence)}


def _correct(decision: Decision, old: str, new: str) -> None:
    for premise in (*decision.premises, *(p for each in decision.positions for p in each.premises)):
        if _gist(premise.claim) == _gist(old) != _gist(new):
            premise.claim, premise.corrected = new.strip(), True
    for each in decision.positions:
        each.corrected |= any(premise.corrected for premise in each.premises)


def adopt_figures(decision: Decision, figures: Sequence[Figure], material: Material) -> None:
    """The validator's figures take the place of those that it corrected, wherever those were stated."""
    now = {each.name: each.value for each in figures}
    old = [each for each in decision.figures if now.get(each.name) != each.value]
    decision.figures = [each.model_copy() for each in figures]
    retracted = {(each.formula, each.value) for each in old}
    for position in decision.positions:
        kept = [each for each in position.figures if (each.formula, each.value) not in retracted]
        position.corrected |= len(kept) < len(position.figures)
        position.figures = kept
    if slips := [Slip(each.value, now[each.name]) for each in old if each.name in now]:
        for claim in [each.claim for each in decision.premises]:
            _correct(decision, claim, mended(claim, slips, figures, material))
        for position in decision.positions:
            position.reasoning = mended(position.reasoning, slips, figures, material)


def mostly_undecided(positions: Sequence[Position]) -> bool:
    return 2 * sum(each.choice == CANNOT_DECIDE for each in positions) > len(positions)


def open_questions(positions: Sequence[Position]) -> list[str]:
    """What a person must settle: the missing facts or, where none is named, what would move each analyst."""
    missing = unique(fact for each in positions for fact in each.missing_facts)
    return missing or unique(each.would_change_if for each in positions)


def unique(texts: Iterable[str]) -> list[str]:
    """Without blanks and near-duplicates. Of two that are alike, the fuller one takes the first one's place."""
    kept: list[str] = []
    for text in map(str.strip, filter(names_something, texts)):
        at = next((at for at, other in enumerate(kept) if _alike(text, other)), None)
        if at is None:
            kept.append(text)
        elif len(words_of(text)) > len(words_of(kept[at])):
            kept[at] = text
    return kept


def missing_from(page: str, texts: Iterable[str]) -> list[str]:
    """The texts that the page does not say in one place. It may take two lines, or lack a minor word."""
    lines = [set(words) for line in page.splitlines() if (words := words_of(line))]
    places = [one | other for one, other in pairwise([set(), *lines])]

    def is_said(words: list[str]) -> bool:
        vital = {word for word in words if word.isdecimal() or word in _NEGATIONS}
        return any(
            vital <= place and sum(word in place for word in words) >= _SAID * len(words) for place in places
        )

    return [text for text in texts if not is_said(words_of(text))]


def _alike(one: str, other: str) -> bool:
    """One only adds words to the other, or rewords a little. Another number or name makes another statement."""
    shorter, longer = sorted((one, other), key=lambda text: len(words_of(text)))
    few, many = set(words_of(shorter)), set(words_of(longer))
    particular = {word.casefold() for word in re.findall(r"\w+", shorter)[1:] if not word.islower()}
    particular |= {word for word in few if word.isdecimal()}
    if not particular <= many or _NEGATIONS & (few ^ many):
        return False
    if len(few) * 2 <= len(many) or len(few & many) < 0.7 * len(few):
        return False
    lacking = (word for word in few - many if len(word) > 3)
    return all(get_close_matches(word, list(many - few), 1, _ALIKE) for word in lacking)


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _premise(claim: Claim, material: Material) -> Premise:
    if not (isinstance(claim, QuotedClaim) and claim.quote and names_something(claim.quote)):
        return Premise(claim=claim.claim)
    citation = material.cite(claim.quote, claim.document or "")
    return Premise(claim=claim.claim, quote=claim.quote, citation=citation, struck=citation is None)


def _identity(premise: Premise) -> tuple[str, bool]:
    return _gist(premise.claim), premise.struck


def _gist(text: str) -> str:
    return re.sub(r"\s+", " ", text).strip(" .").casefold()
