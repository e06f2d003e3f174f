"""The score, and the outcome that it earns. It is not a probability."""

from collections.abc import Sequence
from fractions import Fraction

from accord.decide.results import Decision, Objection, Outcome, Premise, ScoreTerms

STANDARD, CAP, OVERRIDE = 0.65, 0.64, 0.50

# In tenths, so that a score on a threshold falls on the right side of it.
_OBJECTION_WORTH = {
    "refuted": {"minor": 10, "material": 10, "decisive": 10},
    "mitigated": {"minor": 9, "material": 8, "decisive": 8},
    "accepted": {"minor": 9, "material": 8, "decisive": 0},
    "upheld": {"minor": 7, "material": 2, "decisive": 0},
}
_PREMISE_WORTH = {"supported": 10, "unverified": 6, "contradicted": 0}


def unstruck(premises: Sequence[Premise]) -> list[Premise]:
    return [premise for premise in premises if not premise.struck]


def score(decision: Decision, blind_leader: str, doubts: Sequence[str] = ()) -> tuple[float, ScoreTerms]:
    """Rounded down to four places, so that it never reads as a threshold that it missed.

    `doubts` are reasons, from outside the argument, to withhold a standard lock.
    """
    backers = [each for each in decision.positions if each.choice == decision.choice]
    agreement = Fraction(len(backers), len(decision.positions))
    objections = _mean(
        [_OBJECTION_WORTH[o.ruling][o.severity] if o.ruling else 0 for o in decision.objections]
    )
    premises = _mean([_PREMISE_WORTH[p.support] if p.support else 0 for p in unstruck(decision.premises)])
    value = int(agreement * (objections + premises) / 2 * 10_000) / 10_000
    caps = [
        *open_faults(decision),
        *(["the leading option changed"] if decision.choice != blind_leader else []),
        *(["an analyst kept to a wrong sum"] if any(each.miscalculated for each in backers) else []),
        *doubts,
    ]
    terms = ScoreTerms(
        agreement=float(agreement), objections=float(objections), premises=float(premises), capped_by=caps
    )
    return min(value, CAP) if caps else value, terms


def open_faults(decision: Decision) -> list[str]:
    """What no standard lock may carry."""
    failed = [each.name for each in decision.comparison if each.fails(decision.choice or "")]
    fallen = [each for each in decision.premises if each.support == "contradicted" and each.needed]
    return [
        *(f"a decisive objection stands ({each.id})" for each in _upheld(decision, "decisive")),
        *(f"a premise that the case needs is contradicted ({each.id})" for each in fallen),
        *(f"the option fails a mandatory criterion ({name})" for name in failed),
    ]


def is_split(decision: Decision) -> bool:
    return len({position.choice for position in decision.positions}) > 1


def contested(decision: Decision) -> list[str]:
    """What earns a cross-examination; empty when nothing does. No argument would lift any other cap."""
    triggers = [
        *(["the vote is split"] if is_split(decision) else []),
        *open_faults(decision),
        *(f"a material objection stands ({each.id})" for each in _upheld(decision, "material")),
    ]
    terms = decision.terms
    argued = round(terms.agreement * (terms.objections + terms.premises) / 2, 9) if terms else 0
    return triggers or ([f"the score is under {STANDARD}"] if argued < STANDARD else [])


def outcome(value: float, *, small_model: bool) -> Outcome:
    if small_model or value < OVERRIDE:
        return "advisory"
    return "standard" if value >= STANDARD else "override"


def _upheld(decision: Decision, severity: str) -> list[Objection]:
    return [each for each in decision.objections if (each.ruling, each.severity) == ("upheld", severity)]


def _mean(tenths: Sequence[int]) -> Fraction:
    return Fraction(sum(tenths), 10 * max(1, len(tenths)))
