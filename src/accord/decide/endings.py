"""The ways in which a council ends. Code gives the verdict, whatever the memo's writer thought of it."""

from accord.decide.council import Council
from accord.decide.results import SUMMARIZER, Decision
from accord.decide.verdict import cases, stopping
from accord.decide.verdict.locks import gates
from accord.decide.verdict.score import STANDARD, outcome


def no_decision(decision: Decision) -> None:
    decision.end("needs_human", "The text asks for no choice. Ask a question, or name each --option.")


def undecided(council: Council) -> None:
    decision = council.decision
    if decision.none_of_these:
        why = "None of these: the analysts reject every option"
    elif not cases.mostly_undecided(decision.positions):
        why = "A tie"
    elif any(each.missing_facts for each in decision.positions):
        why = "Most analysts lack the facts to decide"
    else:
        why = "Most analysts chose none of these options, and asked for nothing more"
    decision.questions = [] if decision.none_of_these else cases.open_questions(decision.positions)
    decision.end("needs_human", f"{why} ({council.vote_summary()}).")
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
        # The score sets the exit, so a lock that only a small model lowers is done.
        decision.end("done" if (decision.score or 0) >= STANDARD else "needs_human", _standing(council))
    _summarize(council)


def conclude(required: str | None, decision: Decision) -> None:
    if decision.status == "needs_human":
        decision.next_command = f'accord reply {decision.run_id} "..."'
    if required is not None and (decision.outcome, decision.choice) != ("standard", required):
        decision.end(
            "blocked", f"Required a standard lock on {required!r}, and did not get it. {decision.reason}"
        )


def _standing(council: Council) -> str:
    decision, votes = council.decision, council.vote_summary()
    if decision.outcome == "standard":
        return f"A standard lock ({votes})."
    if (decision.score or 0) >= STANDARD:
        return "A small model sat on the council, so the lock is lowered to advisory."
    doubts = "; ".join(decision.terms.capped_by if decision.terms else []) or "its support is too thin"
    if decision.outcome == "override":
        return f"An override lock, which awaits a person's ruling: {doubts} ({votes})."
    return f"The case did not hold: {doubts} ({votes}){', and a small model sat on the council' * council.small_model}."


def _summarize(council: Council) -> None:
    decision = council.decision
    if decision.choice is not None and decision.choice == council.blind_leader():
        decision.chance = stopping.chance(council.blind_ballots, council.request.profile)
    untraced = [*council.untraced_on_page(decision), *council.untraced_in_case()]
    decision.unchecked_figures = list(dict.fromkeys(untraced))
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
