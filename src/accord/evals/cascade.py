"""Coding attempts in the order of `solve`'s ladder, and learning that order."""

import random
from collections.abc import Sequence
from functools import cache

import numpy as np

from accord.domain.profile import Profile
from accord.evals.fitting import Array
from accord.evals.items import Item, Outcome, Sample, mean_costs
from accord.evals.results import CASCADE, FIRST_TWO, SOLO, THRIFTY
from accord.solve.results import Rung, Try
from accord.solve.verdict import ladder

FALSE_PASS = 0.25  # of wrong patches, under a weak check
RUNGS: tuple[Rung, ...] = ("solo", "fresh", "panel")
CANDIDATES = 40
THRIFT = 0.4  # of the best worker's cost: half, less a margin for the luck of the training items


def learn_cascade(train: Sequence[Item], accuracy: dict[str, float]) -> Profile:
    """`accuracy` is each worker's on `train`, the best first."""
    return Profile(
        name="", kind="cascade", workers=list(accuracy)[: len(RUNGS)], thrifty=_thrifty(train, accuracy)
    )


def _thrifty(train: Sequence[Item], accuracy: dict[str, float]) -> list[str]:
    """Of the chains that grow stronger and match the best worker: the best cheap one, or else the cheapest."""
    prices = mean_costs(train)
    best = next(iter(accuracy))
    if best not in prices:
        return []
    cheaper = [worker for worker in accuracy if prices.get(worker, np.inf) < prices[best]]
    workers = [best, *cheaper[:CANDIDATES]]
    rate, cost = _all_chains(train, workers)
    first, second, third = np.indices(rate.shape)
    none = len(workers)
    stronger = (second < first) & ((third < second) | (third == none)) | (second == none) & (third == none)
    matching = stronger & (first != none) & (rate >= rate[0, none, none])
    cheap = matching & (cost <= THRIFT * cost[0, none, none])
    merit = (
        np.where(cheap, rate - 1e-9 * cost / cost.max(), -1)
        if cheap.any()
        else -np.where(matching, cost, np.inf)
    )
    return [workers[index] for index in np.unravel_index(merit.argmax(), merit.shape) if index != none]


def _all_chains(train: Sequence[Item], workers: list[str]) -> tuple[Array, Array]:
    """The resolve rate and cost of each chain of three. A last column, which fails for free, stands for nobody."""
    fails, costs = np.ones((len(train), len(workers) + 1)), np.zeros((len(train), len(workers) + 1))
    for row, item in enumerate(train):
        for column, worker in enumerate(workers):
            if attempts := item.samples.get(worker):
                fails[row, column] = sum(ballot.choice is None for ballot, _ in attempts) / len(attempts)
                costs[row, column] = sum(cost or 0 for _, cost in attempts) / len(attempts)
    rate = 1 - np.einsum("qa,qb,qc->abc", fails, fails, fails) / len(train)
    later = (fails.T @ costs)[:, :, None] + np.einsum("qa,qb,qc->abc", fails, fails, costs)
    return rate, costs.mean(axis=0)[:, None, None] + later / len(train)


def attempts_by_policy(item: Item, profile: Profile, luck: random.Random) -> dict[str, list[Sample]]:
    strongest = _climb(item, _order(tuple(profile.workers), thrifty=False), luck)
    chains = {SOLO: strongest[:1], FIRST_TWO: strongest[:2], CASCADE: strongest}
    if profile.thrifty:
        chains[THRIFTY] = _climb(item, _order(tuple(profile.thrifty), thrifty=True), luck)
    return chains


def _climb(item: Item, order: list[str], luck: random.Random) -> list[Sample]:
    """A worker that is asked again takes another of its recorded attempts, if it has one."""
    hands = {worker: luck.sample(hand, len(hand)) for worker in order if (hand := item.samples.get(worker))}
    return [hands[worker].pop() for worker in order if hands.get(worker)]


@cache
def _order(workers: tuple[str, ...], *, thrifty: bool) -> list[str]:
    """Whom the ladder asks at each clean start. Its retry, which sees the failure, cannot be replayed."""
    tried: list[Try] = []
    for rung in RUNGS:
        worker = workers[ladder.seat_for(rung, tried, workers, thrifty=thrifty)]
        tried.append(Try.model_construct(worker=worker))
    return [attempt.worker for attempt in tried]


def expected_outcome(attempts: Sequence[Sample], false_pass: float) -> Outcome:
    """The first patch to pass the check ends the climb. The result is the mean over which wrong ones pass."""
    reached, calls, cost = 1.0, 0.0, 0.0
    priced = all(attempt.cost is not None for attempt in attempts)
    for attempt in attempts:
        calls, cost = calls + reached, cost + reached * (attempt.cost or 0)
        if attempt.ballot.choice is not None:
            return Outcome(reached, calls, cost if priced else None)
        reached *= 1 - false_pass
    return Outcome(0, calls, cost if priced else None)
