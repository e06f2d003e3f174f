"""The ways to vote that are compared: the published rivals, and the product's own rule."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice, zip_longest
from math import comb

from accord.decide.verdict import stopping
from accord.decide.verdict.stopping import Ballot
from accord.domain.profile import Profile
from accord.evals.items import Item, Outcome, Sample, cost_of
from accord.evals.results import SOLO, VOTE

CAP = 40  # calls for one question, as in the papers of the rivals
POOL = 5  # a vote is among the best five workers: a long tail of weak ones would make the rivals easy to beat


@dataclass(frozen=True)
class Deal:
    """One shuffle of one question's samples. Every policy meets the same one, so they compare in pairs."""

    gold: str
    hands: dict[str, list[Sample]]  # by worker, the best first
    deck: list[Sample]  # from each hand in turn, in a random order of the hands
    profile: Profile | None


Policy = Callable[[Deal], Outcome]


def deal(item: Item, ranking: Sequence[str], profile: Profile | None, luck: random.Random) -> Deal:
    """Without a ranking, nothing is known of the workers, and any of them may be drawn."""
    pool = list(islice((worker for worker in ranking if worker in item.samples), POOL))
    pool = pool or luck.sample(list(item.samples), min(CAP, len(item.samples)))
    hands = {name: luck.sample(item.samples[name], min(CAP, len(item.samples[name]))) for name in pool}
    turns = zip_longest(*luck.sample(list(hands.values()), len(hands)))
    return Deal(item.gold, hands, list(islice(filter(None, chain.from_iterable(turns)), CAP)), profile)


def solo(deal: Deal) -> Outcome:
    """The best worker's samples are all averaged, which is the mean over every shuffle."""
    hand = next(iter(deal.hands.values()))
    cost = cost_of(hand)
    right = sum(sample.ballot.choice == deal.gold for sample in hand) / len(hand)
    return Outcome(right, 1, None if cost is None else cost / len(hand))


def majority(size: int) -> Policy:
    return lambda deal: _plurality(deal.deck[:size], deal.gold)


def beta(mass: float) -> Policy:
    """Adaptive-Consistency: stop once Beta(leader + 1, runner-up + 1) has this much of its mass above 1/2."""
    return until(lambda first, second: _mass_above_half(first, second) >= mass)


def until(enough: Callable[[int, int], bool]) -> Policy:
    """Draw one at a time until the counts of the leader and the runner-up are enough."""

    def policy(deal: Deal) -> Outcome:
        stops = (drawn for drawn, counts in enumerate(_running_top_two(deal.deck), 1) if enough(*counts))
        return _plurality(deal.deck[: next(stops, CAP)], deal.gold)

    return policy


def esc(window: int) -> Policy:
    """Early-stopping self-consistency: draw a window at a time, and stop at one that is unanimous."""

    def policy(deal: Deal) -> Outcome:
        for end in range(window, len(deal.deck), window):
            choices = {sample.ballot.choice for sample in deal.deck[end - window : end]}
            if len(choices) == 1 and None not in choices:
                return _plurality(deal.deck[:end], deal.gold)
        return _plurality(deal.deck, deal.gold)

    return policy


def accord_vote(deal: Deal) -> Outcome:
    ballots, paid = hold_vote(deal, len(deal.deck))
    right = _credit(stopping.leaders(ballots, deal.profile), deal.gold)
    return Outcome(right, len(paid), cost_of(paid), stopping.chance(ballots, deal.profile))


def hold_vote(deal: Deal, cap: int) -> tuple[list[Ballot], list[Sample]]:
    """The loop of `decide`'s blind round, with recorded samples in the place of workers."""
    analysts = _analysts(deal)
    ballots: list[Ballot] = []
    paid: list[Sample] = []
    while more := stopping.more_votes(ballots, cap, deal.profile):
        for sample in islice(analysts, more):
            ballots.append(sample.ballot)
            paid.append(sample)
    return ballots, paid


def _analysts(deal: Deal) -> Iterator[Sample]:
    """As in a run, a seat whose worker has no answer to give passes to the next worker that has."""
    if deal.profile is None:
        yield from deal.deck
        return
    hands = {worker: iter(hand) for worker, hand in deal.hands.items()}
    workers = deal.profile.workers
    for index in range(CAP):
        wanted = workers[stopping.next_voter(index, workers, deal.profile)]
        yield next(chain(hands.get(wanted, ()), *hands.values()))


def _plurality(samples: Sequence[Sample], gold: str) -> Outcome:
    leaders = stopping.leaders([sample.ballot for sample in samples], None)
    return Outcome(_credit(leaders, gold), len(samples), cost_of(samples))


def _credit(leaders: Sequence[str], gold: str) -> float:
    """A tie is broken at random, for every policy alike."""
    return 1 / len(leaders) if gold in leaders else 0


def _running_top_two(deck: Sequence[Sample]) -> Iterator[tuple[int, int]]:
    counts: dict[str, int] = {}
    leader, first, second = None, 0, 0
    for (_, choice, _), _ in deck:
        if choice is not None:
            count = counts[choice] = counts.get(choice, 0) + 1
            if choice == leader or count > first:
                leader, first = choice, count
            else:
                second = max(second, count)
        yield first, second


@cache
def _mass_above_half(first: int, second: int) -> float:
    """For whole parameters, the tail of a Beta distribution is a binomial sum."""
    draws = first + second + 1
    return sum(comb(draws, heads) for heads in range(first + 1)) / (1 << draws)


POLICIES: dict[str, Policy] = {
    SOLO: solo,
    "majority-5": majority(5),
    "beta-0.95": beta(0.95),
    "esc-5": esc(5),
    VOTE: accord_vote,
}
