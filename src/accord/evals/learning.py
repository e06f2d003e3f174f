"""Learning a vote's profile from training items. The settings here are the same for all data."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from statistics import median_low

import numpy as np

from accord.decide.verdict import stopping
from accord.domain.profile import Profile
from accord.evals.fitting import conditional_logit, logistic
from accord.evals.items import Item
from accord.evals.voting import POOL, deal, hold_vote

PRIOR_STRENGTH = 20  # how firmly a weight is held to what the worker's accuracy alone suggests
LEAST_WEIGHT = 0.01
CLEAR_EFFECT = 3  # standard errors
MAX_BREVITY = 3
CALIBRATION_VOTES = 300


def learn_vote(train: Sequence[Item], accuracy: dict[str, float], luck: random.Random) -> Profile:
    """`accuracy` is each worker's on `train`, the best first."""
    pool = dict(list(accuracy.items())[:POOL])
    profile = _several_workers(train, pool) if len(pool) > 1 else None
    profile = profile or _one_worker(train, next(iter(pool)))
    profile.calibration = _calibration(train, list(accuracy), profile, luck)
    return profile


def _one_worker(train: Sequence[Item], worker: str) -> Profile:
    """Equal votes under the default stopping rule, tilted by length where the data clearly says so."""
    return Profile(name="", workers=[worker], brevity=_brevity(train, worker))


def _brevity(train: Sequence[Item], worker: str) -> float:
    """By how much the log-odds of being right fall with log length, among replies to the same question."""
    effects, information = [], 0.0
    for item in train:
        cast = [ballot for ballot, _ in item.samples.get(worker, []) if ballot.length and ballot.choice]
        if len(cast) > 1:
            length = np.log([ballot.length or 1 for ballot in cast])
            right = np.array([ballot.choice == item.gold for ballot in cast], dtype=float)
            effects.append((length - length.mean()) @ (right - right.mean()))
            information += length.var(ddof=1) * right.var() * len(cast)
    total = float(sum(effects))
    if information < 1e-9 or abs(total) <= CLEAR_EFFECT * math.hypot(*effects):
        return 0
    return round(float(np.clip(-total / information, -MAX_BREVITY, MAX_BREVITY)), 3)


def _several_workers(train: Sequence[Item], pool: dict[str, float]) -> Profile | None:
    """Ask in order of weight, and stop once two agree or the rest cannot overturn the lead."""
    depth = {name: median_low(len(i.samples[name]) for i in train if name in i.samples) for name in pool}
    weights = _weights(train, pool, Counter(_apportion(dict.fromkeys(pool, 1.0), depth)))
    seats = _apportion(weights, depth)
    if len(set(seats)) == 1:
        return None
    each = [weights[worker] for worker in seats]
    # Between the first vote and the first two, so that agreement ends the vote and a lone voice does not.
    decisive = each[0] + each[1] / 2
    leads = [round(min(sum(each[heard:]), decisive), 4) for heard in range(1, len(seats) + 1)]
    workers = list(dict.fromkeys(seats))
    return Profile(name="", workers=workers, seats=seats, weights=weights, leads=leads)


def _apportion(weights: dict[str, float], depth: dict[str, int]) -> list[str]:
    """D'Hondt's method: a worker is asked again only when that is worth more than a new voice."""
    turns = [(worker, turn) for worker in weights for turn in range(1, min(depth[worker], POOL) + 1)]
    return [worker for worker, _ in sorted(turns, key=lambda pair: -weights[pair[0]] / pair[1])[:POOL]]


def _weights(train: Sequence[Item], pool: dict[str, float], seats: Counter[str]) -> dict[str, float]:
    """Fitted together, so that two workers who make the same mistakes do not count twice."""
    log_odds = np.array([math.log(accuracy / (1 - accuracy)) for accuracy in pool.values()])
    prior = np.maximum(log_odds - log_odds.mean() + 1, LEAST_WEIGHT)
    contests = []
    for item in train:
        votes: dict[str, list[int]] = {}
        for column, worker in enumerate(pool):
            for ballot, _ in item.samples.get(worker, [])[: seats[worker]]:
                if ballot.choice is not None:
                    votes.setdefault(ballot.choice, [0] * len(pool))[column] += 1
        if item.gold in votes and len(votes) > 1:
            contests.append([votes.pop(item.gold), *votes.values()])
    fitted = conditional_logit(contests, prior, PRIOR_STRENGTH)
    return {worker: round(max(float(fit), LEAST_WEIGHT), 4) for worker, fit in zip(pool, fitted, strict=True)}


def _calibration(
    train: Sequence[Item], ranking: list[str], profile: Profile, luck: random.Random
) -> tuple[float, float, float]:
    """Fitted to how votes really ended, at `decide`'s cap and at the comparison's."""
    shuffles = math.ceil(CALIBRATION_VOTES / len(train))
    signs, right = [], []
    for item in list(train) * shuffles:
        dealt = deal(item, ranking, profile, luck)
        for cap in (min(stopping.ANALYSTS, len(dealt.deck)), len(dealt.deck)):
            ballots, _ = hold_vote(dealt, cap)
            if evidence := stopping.evidence(ballots, profile):
                leaders = stopping.leaders(ballots, profile)
                signs.append(evidence)
                right.append((item.gold in leaders) / len(leaders))
    # However often a question is replayed, it is one observation.
    constant, lead, dissent = logistic(np.reshape(signs, (-1, 3)), np.array(right), 1 / (2 * shuffles))
    return round(constant, 4), round(lead, 4), round(dissent, 4)
