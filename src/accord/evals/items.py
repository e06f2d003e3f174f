"""What replay works on: each worker's answers to a question, or its attempts at a task."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from accord.decide.verdict.stopping import Ballot

RESOLVED = "resolved"  # the gold answer of every coding task


class Sample(NamedTuple):
    ballot: Ballot
    cost: float | None


@dataclass(frozen=True)
class Item:
    gold: str
    samples: dict[str, list[Sample]]  # by worker


class Outcome(NamedTuple):
    """What one policy made of one item."""

    right: float  # a share, where a tie or a weak check leaves it to luck
    calls: float
    cost: float | None
    chance: float | None = None


def workers_of(items: Sequence[Item]) -> list[str]:
    return list(dict.fromkeys(worker for item in items for worker in item.samples))


def accuracies(items: Sequence[Item]) -> dict[str, float]:
    """Best first. Smoothing keeps a worker with a few lucky answers from the top; the cheaper wins a tie."""
    right: dict[str, float] = {}
    asked: Counter[str] = Counter()
    for item in items:
        for worker, samples in item.samples.items():
            share = sum(sample.ballot.choice == item.gold for sample in samples) / len(samples)
            right[worker] = right.get(worker, 0) + share
            asked[worker] += 1
    overall = (sum(right.values()) + 0.5) / (asked.total() + 1)
    smoothed = {worker: (right[worker] + 2 * overall) / (asked[worker] + 2) for worker in right}
    costs = mean_costs(items)
    return dict(sorted(smoothed.items(), key=lambda pair: (-pair[1], costs.get(pair[0], float("inf")))))


def mean_costs(items: Sequence[Item]) -> dict[str, float]:
    """Of one call, for each worker that has any cost on record."""
    known: dict[str, list[float]] = {}
    for item in items:
        for worker, samples in item.samples.items():
            known.setdefault(worker, []).extend(sample.cost for sample in samples if sample.cost is not None)
    return {worker: sum(costs) / len(costs) for worker, costs in known.items() if costs}


def cost_of(samples: Sequence[Sample]) -> float | None:
    costs = [sample.cost for sample in samples if sample.cost is not None]
    return sum(costs) if len(costs) == len(samples) else None
