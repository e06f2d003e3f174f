"""The stopping, weighting and cascade rules on recorded outputs: baselines, targets and the frontier.

python -m benchmarks.replay [DATA_FOLDER] [--seeds N] [--svg FILE]
"""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from accord.evals import voting
from accord.evals.compare import Design, compare_cascades, compare_votes
from accord.evals.items import Item, accuracies
from accord.evals.recorded import read_items
from accord.evals.results import CASCADE, FIRST_TWO, SOLO, THRIFTY, VOTE
from accord.inputs.tables import read_table
from accord.reports.plot import Plot, Series, to_svg
from benchmarks.harness import DATA, print_table

ONE_MODEL = ["qwen3-4b-contest-math", "qwen3-1.7b-contest-math"]
MIXED = ["zeroeval-crux", "zeroeval-gsm8k"]
WEAKENED = (5, 15)
CODING = "swebench-verified-bash-only"
BETA, MAJORITY, UNLEARNED = "beta-0.95", "majority-5", "accord-vote, no profile"


def lead(margin):
    return voting.until(lambda first, second: first - second >= margin)


def capped(cap):
    return lambda deal: voting.accord_vote(replace(deal, deck=deal.deck[:cap]))


def unlearned(policy):
    return lambda deal: policy(replace(deal, profile=None))


CURVES = {
    "majority": {size: voting.majority(size) for size in (1, 3, 5, 10, 20)},
    "beta": {mass: voting.beta(mass) for mass in (0.8, 0.9, 0.95, 0.99)},
    "lead of": {margin: lead(margin) for margin in (2, 3, 4)},
    "accord, no profile, cap": {cap: unlearned(capped(cap)) for cap in (3, 7, 15, 40)},
    "accord, profile, cap": {cap: capped(cap) for cap in (3, 7, 15, 40)},
}


class Means:
    """Each figure averaged over several seeds of `accord eval`'s own comparison."""

    def __init__(self, results):
        self.results = results

    def of(self, name, figure, weak=False):
        rows = [policy for result in self.results for policy in result.policies if policy.name == name]
        return fmean(getattr(row.weak_check if weak else row, figure) for row in rows)

    def points(self, name, weak=False):
        return 100 * self.of(name, "accuracy", weak)

    def cell(self, name):
        return f"{self.points(name):.1f} ({self.of(name, 'calls'):.2f})"


def table(title, header, rows):
    print(f"{title}\n")
    print_table(header, rows)


def met(holds):
    return "met" if holds else "missed"


def baselines(data):
    policies = {**voting.POLICIES, "majority-40": voting.majority(40), "lead 2": lead(2)}
    del policies[VOTE]
    rows = []
    for name in [*ONE_MODEL, *MIXED]:
        means = Means([compare_votes(data[name], Design(train=0), policies)])
        rows.append([name, *map(means.cell, policies)])
    table(
        "Baselines, with nothing learned and every model drawn: accuracy % (calls)", ["Data", *policies], rows
    )


def one_model(data, seeds):
    curves = {f"{curve} {x}": policy for curve, points in CURVES.items() for x, policy in points.items()}
    policies = {SOLO: voting.solo, BETA: voting.beta(0.95), VOTE: voting.accord_vote}
    policies[UNLEARNED] = unlearned(voting.accord_vote)
    rows, frontiers = [], {}
    for name in ONE_MODEL:
        means = Means([compare_votes(data[name], Design(seed=seed), policies) for seed in seeds])
        frontiers[name] = Means([compare_votes(data[name], Design(), {SOLO: voting.solo, **curves})])
        for ours in (VOTE, UNLEARNED):
            gain = means.points(ours) - means.points(BETA)
            fewer = means.of(BETA, "calls") / means.of(ours, "calls")
            figures = [means.cell(BETA), means.cell(ours), f"{gain:+.2f}", f"{fewer:.2f}"]
            rows.append([name, ours, *figures, met(gain >= -0.5 and fewer >= 2)])
    header = ["Data", "Policy", BETA, "Ours", "Points", "Times fewer calls", "Target"]
    table("One model: half of beta-0.95's calls, within 0.5 points", header, rows)
    rows = [[point, *(means.cell(point) for means in frontiers.values())] for point in curves]
    table("The frontier: accuracy % (calls)", ["Policy", *frontiers], rows)
    return frontiers[ONE_MODEL[0]]


def without_best(items, count):
    """A stand-in for harder data, on which the models disagree more."""
    rest = list(accuracies(items))[count:]
    return [
        Item(item.gold, {name: item.samples[name] for name in rest if name in item.samples}) for item in items
    ]


def mixed(data, seeds):
    pools = {name: data[name] for name in MIXED}
    pools |= {f"{name}, less its best {n}": without_best(data[name], n) for name in MIXED for n in WEAKENED}
    rows = []
    for name, items in pools.items():
        means = Means([compare_votes(items, Design(seed=seed)) for seed in seeds])
        error = fmean(result.calibration_error for result in means.results)
        accurate = means.points(VOTE) >= max(means.points(SOLO), means.points(MAJORITY) - 0.3)
        verdict = met(accurate and means.of(VOTE, "calls") <= 2.5 and error <= 0.05)
        rows.append([name, *map(means.cell, voting.POLICIES), f"{error:.3f}", verdict])
    title = (
        "Mixed models: no worse than solo, within 0.3 points of majority-5, 2.5 calls, calibration error 0.05"
    )
    table(title, ["Data", *voting.POLICIES, "Calibration error", "Target"], rows)


def coding(items, seeds):
    means = Means([compare_cascades(items, Design(seed=seed)) for seed in seeds])
    rows = []
    for name in (SOLO, FIRST_TWO, CASCADE, THRIFTY):
        gain, price = means.points(name) - means.points(SOLO), means.of(name, "cost") / means.of(SOLO, "cost")
        holds = gain >= 0 and price <= 0.5 if name == THRIFTY else gain >= 5
        both = [f"{means.points(name, w):.1f} (${means.of(name, 'cost', w):.3f})" for w in (False, True)]
        rows.append([name, *both, f"{gain:+.1f}", f"{price:.2f}", "" if name == SOLO else met(holds)])
    header = [
        "Policy",
        "Perfect check",
        "A quarter of wrong patches pass",
        "Points",
        "Times the cost",
        "Target",
    ]
    table("Coding agents: resolved % (cost of a task)", header, rows)


def frontier_plot(means):
    def points(curve):
        return [(means.of(f"{curve} {x}", "calls"), means.points(f"{curve} {x}")) for x in CURVES[curve]]

    series = [Series(curve.removesuffix(", cap").removesuffix(" of"), points(curve)) for curve in CURVES]
    return Plot("Qwen3-4B on contest mathematics, held-out questions", "calls for one question", series)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DATA)
    parser.add_argument("--seeds", type=int, default=4, help="each averages up to 30 splits")
    parser.add_argument("--svg", type=Path, help="write the frontier here")
    args = parser.parse_args()
    paths = {name: args.data / "replay" / f"{name}.jsonl.gz" for name in [*ONE_MODEL, *MIXED, CODING]}
    if missing := [path for path in paths.values() if not path.exists()]:
        print(f"Skipped: {missing[0]} is not there.")
        return
    data = {
        name: read_items(read_table(path, []).rows, "attempts" if name == CODING else "answers", name)
        for name, path in paths.items()
    }
    seeds = range(args.seeds)
    baselines(data)
    frontier = one_model(data, seeds)
    mixed(data, seeds)
    coding(data[CODING], seeds)
    if args.svg:
        args.svg.write_text(to_svg(frontier_plot(frontier)), encoding="utf-8")


if __name__ == "__main__":
    main()
