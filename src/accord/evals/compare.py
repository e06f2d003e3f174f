"""Learn on some items, score on the others, and repeat over seeded splits."""

import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from accord.domain.errors import Refused
from accord.domain.profile import Profile
from accord.evals import cascade
from accord.evals.items import Item, Outcome, accuracies, workers_of
from accord.evals.learning import learn_vote
from accord.evals.results import EvalResult
from accord.evals.scores import Scores
from accord.evals.voting import POLICIES, Policy, deal

MOST_TRAIN = 300
MOST_SPLITS = 1000
USUAL_SPLITS = 30
REPLAYS = 15_000  # of a question, in all: the noise of shuffling is then far below that of the items
MOST_SHUFFLES = 300


class Plan(NamedTuple):
    train: int
    splits: int
    shuffles: int  # of each held-out item, in each split
    seed: int


@dataclass(frozen=True)
class Design:
    """What the user asked for; None stands for the default."""

    train: int | None = None
    splits: int | None = None
    seed: int = 0
    learn: bool = False

    def sized(self, items: int) -> Plan:
        train = min(items // 2, MOST_TRAIN) if self.train is None else self.train
        if not 0 <= train < items:
            raise Refused(
                f"--train must be from 0 to {items - 1:,}, to leave some of the {items:,} to score."
            )
        if self.learn and not train:
            raise Refused("--learn needs at least one item to train on, and another to score.")
        if self.splits is not None and not 1 <= self.splits <= MOST_SPLITS:
            raise Refused(f"--splits must be from 1 to {MOST_SPLITS:,}.")
        splits = (self.splits or max(1, min(USUAL_SPLITS, 2 * REPLAYS // items))) if train else 1
        shuffles = math.ceil(min(REPLAYS / (items - train), MOST_SHUFFLES) / splits)
        return Plan(train, splits, shuffles, self.seed)


def compare_votes(
    items: Sequence[Item],
    design: Design,
    policies: Mapping[str, Policy] = POLICIES,
    fixed: Mapping[str, Sequence[Outcome]] | None = None,
) -> EvalResult:
    """`fixed` holds, for each item, the outcome of a policy that was run live and learns nothing."""
    plan, scores, learned = design.sized(len(items)), Scores(), []
    for train, held_out, luck in _splits(items, plan):
        accuracy = accuracies(train)
        profile = learn_vote(train, accuracy, luck) if train else None
        learned.append((profile, next(iter(accuracy), None)))
        ranking = list(accuracy)
        scores.begin_split()
        for index in held_out * plan.shuffles:
            dealt = deal(items[index], ranking, profile, luck)
            for name, policy in policies.items():
                scores.add(name, index, policy(dealt))
    for name, outcomes in (fixed or {}).items():
        for index in scores.items:
            scores.add(name, index, outcomes[index])
    return _result(items, plan, scores, learned)


def compare_cascades(items: Sequence[Item], design: Design) -> EvalResult:
    plan, perfect, weak, learned = design.sized(len(items)), Scores(), Scores(), []
    # With nothing to learn from, the file's order stands for the user's: the strongest first.
    listed = Profile(name="", kind="cascade", workers=workers_of(items))
    for train, held_out, luck in _splits(items, plan):
        profile = cascade.learn_cascade(train, accuracies(train)) if train else None
        learned.append((profile, (profile or listed).workers[0]))
        for index in held_out * plan.shuffles:
            for name, attempts in cascade.attempts_by_policy(items[index], profile or listed, luck).items():
                perfect.add(name, index, cascade.expected_outcome(attempts, 0))
                weak.add(name, index, cascade.expected_outcome(attempts, cascade.FALSE_PASS))
    result = _result(items, plan, perfect, learned)
    for policy, weaker in zip(result.policies, weak.policies(), strict=True):
        policy.weak_check = weaker
    return result


def _splits(items: Sequence[Item], plan: Plan) -> Iterator[tuple[list[Item], list[int], random.Random]]:
    for split in range(plan.splits):
        luck = random.Random(f"{plan.seed}/{split}")
        order = luck.sample(range(len(items)), len(items))
        yield [items[index] for index in order[: plan.train]], order[plan.train :], luck


def _result(
    items: Sequence[Item], plan: Plan, scores: Scores, learned: Sequence[tuple[Profile | None, str | None]]
) -> EvalResult:
    workers = workers_of(items)
    best, _ = Counter(worker for _, worker in learned).most_common(1)[0]
    if profile := learned[0][0]:
        profile.compared, profile.trained_on = workers, plan.train
    return EvalResult(
        items=len(items),
        scored=len(scores.items),
        train=plan.train,
        splits=plan.splits,
        seed=plan.seed,
        policies=scores.policies(),
        calibration_error=scores.calibration_error(),
        best_worker=workers[0] if len(workers) == 1 else best,
        profile=profile,
    )
