"""The ways in which a council ends. Code composes the summary from the replies."""

from accord.decide.council import Council
from accord.decide.results import SUMMARIZER, Decision
from accord.decide.verdict import cases, stopping
from accord.decide.verdict.locks import gates
from accord.decide.verdict.score import OVERRIDE, STANDARD, outcome


def no_decision(decision: Decision) -> None:
    decision.end("needs_human", "The text asks for no choice. Ask a question, or name each --option.")


def undecided(council: Council) -> None:
    decision = council.decision
    decision.questions = cases.open_questions(decision.positions)
    why = "Most analysts lack the facts to decide" if cases.mostly_undecided(decision.positions) else "A tie"
    decision.end("needs_human", f"{why}: {council.vote_summary()}.")
    _summarize(council)


def quick(council: Council) -> None:
    council.decision.end("done", f"A quick answer ({council.vote_summary()}), neither challenged nor locked.")
    _summarize(council)


def lock(council: Council) -> None:
    decision = council.decision
    decision.gates = gates(decision)
    if failed := [f"{gate.name} ({gate.why})" for gate in decision.gates if not gate.holds]:
        council.room.move("FAILED")
        decision.end("blocked", f"Not locked. Failed: {'; '.join(failed)}.")
    else:
        decision.outcome = outcome(decision.score or 0, small_model=council.small_model)
        if decision.outcome == "standard":
            council.room.move("VALIDATED")
        council.room.move("LOCKED")
        decision.end("needs_human" if decision.outcome == "override" else "done", _standing(council))
    _summarize(council)


def enforce(required: str | None, decision: Decision) -> None:
    if required is not None and (decision.outcome, decision.choice) != ("standard", required):
        decision.end(
            "blocked", f"Required a standard lock on {required!r}, and did not get it. {decision.reason}"
        )


def _standing(council: Council) -> str:
    decision = council.decision
    doubts = "; ".join([council.vote_summary(), *(decision.terms.capped_by if decision.terms else [])])
    if decision.outcome == "standard":
        return f"A standard lock ({council.vote_summary()})."
    if decision.outcome == "override":
        return f"An override lock, which awaits a person's ruling: the score is under {STANDARD} ({doubts})."
    if (decision.score or 0) < OVERRIDE:
        return f"Not enough to act on: the score is under {OVERRIDE:.2f} ({doubts})."
    return "Not enough to act on: a small model sat on the council, so the lock is lowered to advisory."


def _summarize(council: Council) -> None:
    decision = council.decision
    if decision.choice is not None and decision.choice == council.blind_leader():
        decision.chance = stopping.chance(council.blind_ballots, council.request.profile)
    decision.unchecked_figures = council.material.unchecked(_claims(decision))
    answer = [f"Answer: {decision.choice}"] if decision.choice else []
    conditions = [f"Condition: {condition}" for condition in decision.conditions]
    questions = [f"To answer: {question}" for question in decision.questions]
    council.room.post(
        SUMMARIZER,
        "Summary",
        "\n".join([*answer, decision.reason, *conditions, *questions]),
        produces=["decision"],
        consumes=council.room.produced("analysis", "objections", "rulings", "answer"),
        confidence=decision.score or 0,
    )


def _claims(decision: Decision) -> list[str]:
    """What the seats state as fact. A threshold in a condition or a test is a proposal, and needs no source."""
    return [
        *(position.reasoning for position in decision.positions),
        *(text for premise in decision.premises for text in (premise.claim, premise.reason)),
        *(text for objection in decision.objections for text in (objection.claim, objection.reason)),
    ]
