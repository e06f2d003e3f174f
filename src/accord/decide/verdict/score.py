"""The score, and the outcome that it earns. It is not a probability."""

from collections.abc import Sequence
from fractions import Fraction

from accord.decide.results import Decision, Outcome, Premise, ScoreTerms

STANDARD, CAP, OVERRIDE = 0.65, 0.64, 0.50

# Exact, so that a score on a threshold falls on the right side of it.
_WORTH = {
    "refuted": Fraction(1),
    "mitigated": Fraction(7, 10),
    "upheld": Fraction(0),
    "supported": Fraction(1),
    "unverified": Fraction(1, 2),
    "contradicted": Fraction(0),
}


def standing(premises: Sequence[Premise]) -> list[Premise]:
    return [premise for premise in premises if not premise.struck]


def score(decision: Decision, blind_leader: str) -> tuple[float, ScoreTerms]:
    """Rounded down to four places, so that it never reads as a threshold that it missed."""
    agreement = Fraction(
        sum(p.choice == decision.choice for p in decision.positions), len(decision.positions)
    )
    objections = _mean([objection.ruling for objection in decision.objections])
    premises = _mean([premise.support for premise in standing(decision.premises)])
    value = int(agreement * (objections + premises) / 2 * 10_000) / 10_000
    caps = [
        *open_faults(decision),
        *(["the leading option changed"] if decision.choice != blind_leader else []),
    ]
    terms = ScoreTerms(
        agreement=float(agreement), objections=float(objections), premises=float(premises), capped_by=caps
    )
    return min(value, CAP) if caps else value, terms


def open_faults(decision: Decision) -> list[str]:
    upheld = [f"objection {o.id} is upheld" for o in decision.objections if o.ruling == "upheld"]
    return upheld + [
        f"premise {p.id} is contradicted" for p in decision.premises if p.support == "contradicted"
    ]


def contested(decision: Decision) -> list[str]:
    """What earns a cross-examination; empty when nothing does."""
    split = any(position.choice != decision.choice for position in decision.positions)
    triggers = [*(["the vote is split"] if split else []), *open_faults(decision)]
    return triggers or ([f"the score is under {STANDARD}"] if (decision.score or 0) < STANDARD else [])


def outcome(value: float, *, small_model: bool) -> Outcome:
    if small_model or value < OVERRIDE:
        return "advisory"
    return "standard" if value >= STANDARD else "override"


def _mean(words: Sequence[str | None]) -> Fraction:
    return sum((_WORTH[word] for word in words if word), Fraction(0)) / max(1, len(words))
