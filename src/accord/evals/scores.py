"""Outcomes on held-out items, as means with 95% intervals. The item is the unit: its shuffles are averaged."""

import math
from collections.abc import Sequence

import numpy as np

from accord.evals.fitting import Array
from accord.evals.items import Outcome
from accord.evals.results import SOLO, Figures, Interval, Policy

Z = 1.959964
BINS = 10


class Scores:
    def __init__(self) -> None:
        self._sums: dict[str, dict[int, list[float]]] = {}
        self._claims: list[Array] = []  # for each split and bin: the chances given, and their summed error

    def begin_split(self) -> None:
        self._claims.append(np.zeros((BINS, 2)))

    def add(self, policy: str, item: int, outcome: Outcome) -> None:
        right, calls, cost, chance = outcome
        sums = self._sums.setdefault(policy, {}).setdefault(item, [0, 0, 0, 0])
        sums[0] += right
        sums[1] += calls
        sums[2] += math.nan if cost is None else cost
        sums[3] += 1
        if chance is not None:
            self._claims[-1][min(int(chance * BINS), BINS - 1)] += 1, chance - right

    @property
    def items(self) -> list[int]:
        return sorted(self._sums[SOLO])

    def calibration_error(self) -> float | None:
        """The mean gap between the chance claimed and the share that was right, over ten equal bins.

        It is taken in each split, since a user keeps one profile: pooled, the errors of many would cancel.
        """
        gaps = [np.abs(bins[:, 1]).sum() / bins[:, 0].sum() for bins in self._claims if bins.any()]
        return float(np.mean(gaps)) if gaps else None

    def policies(self) -> list[Policy]:
        """Each rival is set against `solo`, and each of ours against everything else."""
        items = self.items
        context = {
            name: _context(sums, items) for name, sums in self._sums.items() if len(sums) == len(items)
        }
        return [_policy(name, context) for name in context]


def _context(sums: dict[int, list[float]], items: Sequence[int]) -> Array:
    table = np.array([sums[item] for item in items], dtype=float)
    return np.asarray(table[:, :3] / table[:, 3:], dtype=float)


def _policy(name: str, context: dict[str, Array]) -> Policy:
    others = [other for other in context if other != name and (other == SOLO or name.startswith("accord"))]
    versus = {other: _figures(context[name] - context[other], paired=True) for other in others}
    return Policy(name=name, versus=versus, **dict(_figures(context[name], paired=False)))


def _figures(table: Array, *, paired: bool) -> Figures:
    right, calls, cost = table.T
    priced, floor = not np.isnan(cost).any(), -math.inf if paired else 0
    return Figures(
        accuracy=right.mean(),
        accuracy_interval=_of_difference(right) if paired else _wilson(right.mean(), len(right)),
        calls=calls.mean(),
        calls_interval=_student(calls, floor),
        cost=cost.mean() if priced else None,
        cost_interval=_student(cost, floor) if priced else None,
    )


def _wilson(share: float, size: int) -> Interval:
    centre, half = share + Z**2 / (2 * size), Z * math.sqrt((share * (1 - share) + Z**2 / (4 * size)) / size)
    scale = 1 + Z**2 / size
    return max(0, min(share, (centre - half) / scale)), min(1, max(share, (centre + half) / scale))


def _of_difference(differences: Array) -> Interval:
    """Half a win and half a loss are added to the spread, so that a few items in agreement prove nothing."""
    mean, size = differences.mean(), len(differences)
    half = _t(size) * math.sqrt(((differences - mean) ** 2).sum() + 1) / size
    return max(-1, mean - half), min(1, mean + half)


def _student(values: Array, floor: float) -> Interval:
    half = _t(len(values)) * values.std() / math.sqrt(max(1, len(values) - 1))
    return max(floor, values.mean() - half), values.mean() + half


def _t(size: int) -> float:
    """Student's 97.5th percentile: exact for the smallest samples, then by Fisher's expansion."""
    freedom = max(1, size - 1)
    series = Z + (Z**3 + Z) / (4 * freedom) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * freedom**2)
    return {1: 12.706, 2: 4.303, 3: 3.182}.get(freedom, series)
