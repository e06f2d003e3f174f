"""The thinking truth table, and which round the panel has earned next."""

from collections.abc import Iterable, Sequence
from typing import Literal

from accord.domain.blocking import names_something
from accord.plan.replies import THINKERS, Merge
from accord.plan.results import Deliberation, Exit, Position, Round

MAX_ROUNDS = 5
# No count overrides a grounded objection. This is only a floor, so that abstentions cannot pass for agreement.
QUORUM = 4

Move = Literal["judge", "converge", "focus", "agree", "stall"]


def thinking_exit(positions: Sequence[Position], merge: Merge) -> Exit:
    """The first row that matches."""
    if sorted(position.seat for position in positions) != sorted(THINKERS):
        return "reject fake consensus"
    verdicts = ["revise" if position.stale else position.verdict for position in positions]
    compatible = merge.plans != "incompatible" and verdicts.count("propose") + verdicts.count("revise") >= 2
    if compatible and set(verdicts) == {"propose"} and not unmet(merge):
        return "implement"
    if compatible:
        return "meta-layer convergence"
    return "abstain/escalate with options"


def unmet(merge: Merge) -> list[str]:
    """The preconditions of `implement` that the merged plan fails."""
    failed = {
        "no concrete plan": not names_something(merge.plan.approach),
        merge.defect.replace("_", " "): merge.defect != "none",
        "an open conflict": any(c.state == "open" and c.grounded for c in merge.conflicts),
    }
    return [name for name, fails in failed.items() if fails]


def standing(rounds: Iterable[Round]) -> list[Position]:
    """Each seat's latest position."""
    return list({position.seat: position for round in rounds for position in round.positions}.values())


def drafts(rounds: Iterable[Round]) -> list[Merge]:
    return [round.merge for round in rounds if round.merge]


def chains_due(rounds: Sequence[Round]) -> list[Position]:
    """The objections that predict a failure, and that their seats held to after reading the merged plan."""
    return [
        p
        for p in rounds[-1].positions
        if p.blocks and p.objection and names_something(p.objection.prediction)
    ]


def next_move(rounds: Sequence[Round]) -> tuple[Move, str]:
    """What follows the latest round and, for a stall, why."""
    last = rounds[-1]
    if last.merge is None and last.kind != "convergence":
        return "judge", ""
    merge = drafts(rounds)[-1]
    match thinking_exit(standing(rounds), merge):
        case "implement":
            return "agree", ""
        case "meta-layer convergence":
            move, why = _after_a_draft(rounds) if last.merge else _after_the_answers(rounds, merge)
        case _ if merge.plans == "incompatible":
            return "stall", "the seats' plans cannot be merged"
        case _:
            return "stall", "fewer than two seats offer a plan"
    if move not in ("agree", "stall") and len(rounds) >= MAX_ROUNDS:
        return "stall", f"{MAX_ROUNDS} rounds did not settle it"
    return move, why


def settle_panel(outcome: Deliberation, stall: str) -> None:
    """Fill in the agreed plan or, after a stall, the user's options."""
    merge = drafts(outcome.rounds)[-1]
    held = [p.objection for p in standing(outcome.rounds) if p.blocks and p.objection]
    outcome.goal_gap = _first(*(objection.gap for objection in held), merge.goal_gap)
    outcome.next_iteration_question = _first(merge.next_question, *(each.next_question for each in held))
    if not stall:
        outcome.exit, outcome.plan = outcome.rounds[-1].exit, merge.plan
        return
    outcome.exit, outcome.stall = "abstain/escalate with options", stall
    # Only the seats' own alternatives are sure to postdate their last objection.
    offered = [*merge.options, *(objection.alternative for objection in held)]
    outcome.options = list(dict.fromkeys(filter(names_something, offered)))
    if len(outcome.options) < 2:
        draft = (
            names_something(merge.plan.approach) and f"Accept the last draft as it is: {merge.plan.approach}"
        )
        outcome.options += [draft or "Restate the goal with the facts that the seats lacked.", "Do nothing."]


def _first(*texts: str) -> str:
    return next(filter(names_something, texts), "")


def _after_a_draft(rounds: Sequence[Round]) -> tuple[Move, str]:
    *earlier, latest = map(unmet, drafts(rounds))
    if again := [fault for fault in latest if any(fault in faults for faults in earlier)]:
        return "stall", f"a second draft fails the same precondition ({again[0]})"
    return "converge", ""


def _after_the_answers(rounds: Sequence[Round], merge: Merge) -> tuple[Move, str]:
    held = [position for position in rounds[-1].positions if position.blocks]
    # An objection is known by its seat and its goal term, so new words do not make it a new one.
    heard = {_mark(p) for r in rounds[:-1] if r.kind == "convergence" for p in r.positions if p.blocks}
    if again := [position.seat for position in held if _mark(position) in heard]:
        return "stall", f"a new draft did not answer the objection of {', '.join(again)}"
    if chains_due(rounds):
        return "focus", ""
    if held or unmet(merge):
        return "judge", ""
    support = sum(position.verdict == "propose" for position in standing(rounds))
    return ("agree", "") if support >= QUORUM else ("stall", f"only {support} of six seats back the plan")


def _mark(position: Position) -> tuple[str, str | None]:
    return position.seat, position.objection.goal_term if position.objection else None
