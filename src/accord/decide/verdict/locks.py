"""The lock machine, and the gates that stand before a lock."""

from collections.abc import Callable

from accord.decide.results import Decision, Gate, LockState, Objection
from accord.decide.verdict.score import unstruck
from accord.domain.blocking import names_something

MOVES: dict[LockState | None, tuple[LockState, ...]] = {
    None: ("PROVISIONAL",),
    "PROVISIONAL": ("CHALLENGED",),
    "CHALLENGED": ("UNDER_REVIEW",),
    "UNDER_REVIEW": ("CHALLENGED", "VALIDATED", "LOCKED", "FAILED"),
    "VALIDATED": ("LOCKED",),
    "LOCKED": (),
    "FAILED": (),
}


def move(decision: Decision, to: LockState) -> None:
    if to not in MOVES[decision.state]:
        raise ValueError(f"a decision cannot go from {decision.state} to {to}")
    decision.state = to
    decision.states.append(to)


def gates(decision: Decision) -> list[Gate]:
    faults = {name: fault(decision) for name, fault in _GATES.items()}
    return [Gate(name=name, holds=not fault, why=fault) for name, fault in faults.items()]


def _falsifiable(decision: Decision) -> list[Objection]:
    return [
        each for each in decision.objections if names_something(each.claim) and names_something(each.wrong_if)
    ]


def _one_voice(decision: Decision) -> str:
    return "" if len(decision.positions) >= 2 else "fewer than two analysts gave a valid reply"


def _unchallenged(decision: Decision) -> str:
    return (
        "" if _falsifiable(decision) else "no objection to the leading option says what would prove it wrong"
    )


def _unanswered(decision: Decision) -> str:
    ids = [each.id for each in _falsifiable(decision) if not (each.ruling and names_something(each.reason))]
    return f"no reasoned ruling on {', '.join(ids)}" if ids else ""


def _groundless(decision: Decision) -> str:
    if unstruck(decision.premises):
        return ""
    return "every premise rests on a false quotation" if decision.premises else "the case states no premise"


def _flawed(decision: Decision) -> str:
    return f"the whole case rests on a flaw in {decision.flaw}" if decision.flaw else ""


def _untraceable(decision: Decision) -> str:
    produced: set[str] = set()
    for post in decision.posts:
        if post.trace_id != decision.run_id:
            return f"post {post.id} belongs to another run"
        if missing := set(post.consumes) - produced:
            return f"post {post.id} consumes {min(missing)}, which nothing had produced"
        produced.update(post.produces)
    return ""


def _incomplete(decision: Decision) -> str:
    for post in decision.posts:
        if not (
            post.agent and post.trace_id and post.produces and set(post.produces) <= set(decision.artifacts)
        ):
            return f"post {post.id} lacks an agent, a trace id or an artifact"
    return ""


# Each returns why the gate fails, or nothing.
_GATES: dict[str, Callable[[Decision], str]] = {
    "multiple_perspectives": _one_voice,
    "adversarial_challenge": _unchallenged,
    "challenge_addressed": _unanswered,
    "evidence_provided": _groundless,
    "no_fallacies": _flawed,
    "trace_consistency": _untraceable,
    "metadata_complete": _incomplete,
}
