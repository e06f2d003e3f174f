"""`solve` on HumanEval: one attempt, plain retry and the ladder, the last two capped at three attempts.

python -m benchmarks.humaneval [HumanEval.jsonl.gz] [--tasks 30] [--worker local] [--out FILE]

All three arms share the first attempt. Plain retry then asks the same brief again under a new seed, on a clean
tree and with no feedback. A task is solved when the patch passes the check, and no examiner is paid. The check is the
task's own test, so a worker sees the assertion that fails. Each finished run is kept in FILE, and is not run again.
"""

import argparse
import gzip
import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import AsyncMock, patch

import accord
from accord.evals.items import Outcome
from accord.evals.scores import Scores
from accord.solve.passes import Passes
from accord.solve.seat import implementer
from accord.solve.verdict.green import cleared
from benchmarks.harness import DATA, print_table

ATTEMPTS = 3
CHECK = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {shlex.quote(sys.executable)} -m pytest -q --tb=short"
TEST = "from solution import *\n{test}\n\ndef test_solution():\n    check({entry_point})\n"


def solve(task, worker):
    """One run in a new repository. The model stays loaded from one to the next."""
    called = []
    with tempfile.TemporaryDirectory() as folder, patch.object(Passes, "settle", AsyncMock(return_value="")):
        subprocess.run(["git", "init", "-q", folder], check=True)
        Path(folder, "solution.py").write_text(task["prompt"])
        Path(folder, "test_solution.py").write_text(TEST.format(**task))
        result = accord.solve(
            f"Write the body of {task['entry_point']} in solution.py, so that it does what its docstring says.",
            check=CHECK,
            check_timeout=30,
            files=[Path(folder, "solution.py")],
            workspace=folder,
            workers=[worker],
            profile="none",
            on_event=lambda event: event.type == "called" and called.append(event.key),
        )
    # A model that never gives a whole reply has failed the task. Any other stop is no measurement.
    if result.status == "refused" or (result.resumable and "until it was cut off" not in result.reason):
        raise SystemExit(f"{task['task_id']}: {result.reason}")
    outcomes = [cleared(attempt.check).outcome for attempt in result.attempts]
    first = {"solved": outcomes[:1] == ["verified"], "calls": called.count(called[0])}
    trees = [attempt.tree for attempt in result.attempts]
    return {
        "solved": "verified" in outcomes,
        "calls": result.calls,
        "first": first,
        "outcomes": outcomes,
        "trees": trees,
    }


def resample(task, worker, number):
    """The solo rung alone. A call's seed follows from its key, so another key draws another sample."""

    def rekeyed(*given):
        return replace(implementer(*given), part=f"sample-{number}")

    with (
        patch("accord.solve.verdict.ladder.RUNGS", ("solo",)),
        patch("accord.solve.attempts.implementer", rekeyed),
    ):
        return solve(task, worker)


class Kept:
    def __init__(self, file, worker):
        self._file, self._worker = file, worker
        rows = map(json.loads, file.read_text().splitlines()) if file.exists() else []
        self._rows = {row["name"]: row for row in rows if row["worker"] == worker}

    def run(self, name, act, task, *more):
        name = f"{task['task_id']} {name}"
        if name not in self._rows:
            self._rows[name] = row = {"name": name, "worker": self._worker, **act(task, self._worker, *more)}
            with self._file.open("a") as out:
                print(json.dumps(row), file=out)
            print(name, *row["outcomes"], file=sys.stderr, flush=True)
        return self._rows[name]


def arms(task, kept):
    """Each arm's runs, and how many of plain retry's samples repeated an earlier one."""
    ladder = kept.run("ladder", solve, task)
    plain, trees = [ladder["first"]], ladder["trees"][:1]
    while len(plain) < ATTEMPTS and not plain[-1]["solved"]:
        plain.append(kept.run(f"sample {len(plain) + 1}", resample, task, len(plain) + 1))
        trees += plain[-1]["trees"]
    return {"solo": plain[:1], "plain retry": plain, "accord ladder": [ladder]}, len(trees) - len(set(trees))


def report(tasks, kept):
    scores, repeats = Scores(), 0
    for number, task in enumerate(tasks):
        found, repeated = arms(task, kept)
        repeats += repeated
        for arm, runs in found.items():
            scores.add(
                arm, number, Outcome(runs[-1]["solved"], sum(run["calls"] for run in runs), None, None)
            )
    policies, size = scores.policies(), len(tasks)
    rows = [
        [p.name, f"{p.accuracy * size:.0f} of {size}", f"{p.calls * size:.0f}", p.calls] for p in policies
    ]
    print_table(["Arm", "Solved", "Calls", "Calls a task"], rows)
    rows = [
        [
            f"{p.name} - {other}",
            _interval(gap.accuracy, gap.accuracy_interval, 100, 0),
            _interval(gap.calls, gap.calls_interval, 1, 2),
        ]
        for p in policies
        for other, gap in p.versus.items()
    ]
    print_table(["Paired difference", "Solved, in points (95%)", "Calls a task (95%)"], rows)
    print(f"Samples of plain retry that repeated an earlier patch: {repeats}")


def _interval(mean, bounds, scale, digits):
    return "{} ({} to {})".format(*(f"{value * scale:+.{digits}f}" for value in (mean, *bounds)))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="?", type=Path, default=DATA / "HumanEval.jsonl.gz")
    parser.add_argument(
        "--tasks", type=int, default=30, help="how many, from the start of one seeded shuffle"
    )
    parser.add_argument("--worker", default="local")
    parser.add_argument("--out", type=Path, default=Path(tempfile.gettempdir(), "accord-humaneval.jsonl"))
    given = parser.parse_args()
    tasks = [json.loads(line) for line in gzip.decompress(given.data.read_bytes()).splitlines()]
    random.Random(0).shuffle(tasks)
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, ACCORD_HOME=home):
        report(tasks[: given.tasks], Kept(given.out, given.worker))


if __name__ == "__main__":
    main()
