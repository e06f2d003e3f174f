"""When a vote has heard enough, and who leads it. `decide` and `accord eval` both run this code."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from accord.domain.profile import Profile

ANALYSTS = 7  # the most that `decide` seats
LEAD = 2
EPSILON = 1e-9  # weights are floats, and a tie must stay a tie whatever the order of the sum


class Ballot(NamedTuple):
    worker: str
    choice: str | None  # None: cannot decide, or no answer
    length: float | None = None  # of the reply, in any unit that is the same for all of a worker's ballots


def more_votes(ballots: Sequence[Ballot], cap: int, profile: Profile | None) -> int:
    """How many further analysts to seat now, at once; 0 to stop.

    It is the fewest that could end the vote by all siding with the leader, so asking them together costs
    no more than asking them in turn.
    """
    heard = len(ballots)
    cap = min(cap, len(profile.leads)) if profile and profile.leads else cap
    if 2 * sum(ballot.choice is None for ballot in ballots) > cap and not (profile and profile.leads):
        return 0  # a majority of all the seats cannot decide
    first, second = _top_two(weigh_ballots(ballots, profile))
    lead = first - second
    for seated in range(heard, cap):
        if lead > EPSILON and lead + EPSILON >= _lead_needed(seated, cap, second > 0, profile):
            return seated - heard
        lead += profile.weights.get(_seat(seated, profile), 1) if profile else 1
    return max(0, cap - heard)


def _lead_needed(heard: int, cap: int, split: bool, profile: Profile | None) -> float:
    if profile and profile.leads:
        return profile.leads[heard - 1]
    # A split marks a hard question, where an early lead is often luck. One more vote of margin is worth
    # its price only while most of the seats remain, so at a cap of seven it is never asked for.
    return LEAD + 1 if split and 3 * heard < cap else LEAD


def leader(ballots: Sequence[Ballot], profile: Profile | None) -> str | None:
    """The option that is ahead; None on a tie."""
    ahead = leaders(ballots, profile)
    return ahead[0] if len(ahead) == 1 else None


def leaders(ballots: Sequence[Ballot], profile: Profile | None) -> list[str]:
    """The options that share the first place."""
    votes = weigh_ballots(ballots, profile)
    most = max(votes.values(), default=0)
    return [choice for choice, weight in votes.items() if weight > most - EPSILON]


def weigh_ballots(ballots: Sequence[Ballot], profile: Profile | None) -> dict[str, float]:
    """The weight behind each option. Without a profile, a vote weighs 1."""
    weights = profile.weights if profile else {}
    factors = _by_length(ballots, profile.brevity) if profile and profile.brevity else None
    votes: dict[str, float] = {}
    for index, (worker, choice, _) in enumerate(ballots):
        if choice is not None:
            votes[choice] = votes.get(choice, 0) + weights.get(worker, 1) * (factors[index] if factors else 1)
    return votes


def _by_length(ballots: Sequence[Ballot], brevity: float) -> list[float] | None:
    """Factors with a mean of 1. Lengths say something only among one worker's replies to one question."""
    lengths = [ballot.length for ballot in ballots if ballot.choice is not None and ballot.length]
    cast = [ballot for ballot in ballots if ballot.choice is not None]
    if not cast or len(lengths) < len(cast) or any(ballot.worker != cast[0].worker for ballot in cast):
        return None
    # The bounds keep one freak reply from outvoting everyone.
    usual = sorted(lengths)[len(lengths) // 2]
    raw = [
        min(max((ballot.length or usual) / usual, 1 / 4), 4) ** -brevity if ballot.choice is not None else 0
        for ballot in ballots
    ]
    mean = sum(raw) / len(cast)
    return [factor / mean for factor in raw]


def chance(ballots: Sequence[Ballot], profile: Profile | None) -> float | None:
    """The calibrated chance that the leader is right. None is claimed without a profile."""
    if profile is None or profile.calibration is None or not (signs := evidence(ballots, profile)):
        return None
    log_odds = sum(slope * sign for slope, sign in zip(profile.calibration, signs, strict=True))
    return (1 + math.tanh(log_odds / 2)) / 2


def evidence(ballots: Sequence[Ballot], profile: Profile) -> tuple[float, float, float] | None:
    """What the chance is a function of: a constant, the leader's lead, and the weight that is not behind it."""
    votes = weigh_ballots(ballots, profile)
    if not votes:
        return None
    first, second = _top_two(votes)
    silent = sum(profile.weights.get(ballot.worker, 1) for ballot in ballots if ballot.choice is None)
    return 1.0, math.log1p(first - second), math.log1p(max(0, sum(votes.values()) - first) + silent)


def next_voter(index: int, workers: Sequence[str], profile: Profile | None) -> int:
    """The position in `workers` of the one that fills analyst number `index`, counted from 0."""
    if profile and (wanted := _seat(index, profile)) in workers:
        return workers.index(wanted)
    return index % len(workers)


def _seat(index: int, profile: Profile) -> str:
    order = profile.seats or profile.workers
    return order[index % len(order)]


def _top_two(votes: dict[str, float]) -> tuple[float, float]:
    first, second, *_ = [*sorted(votes.values(), reverse=True), 0, 0]
    return first, second
