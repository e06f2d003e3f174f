"""Accord's own time for `review` and `plan` in a large repository, and what a later push costs.

The worker is `mock`, which answers at once and is given the readers' copy like any other. The code is this Python's
standard library, cut into files. Input is counted as the characters of every brief in the run's record.
"""

import json
import random
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.harness import ACCORD, measure, medians, print_table, scrubbed, timed
from benchmarks.review_prepare import GIT, commit, source_lines, write

FILES, LINES_PER_FILE, ROUNDS = 10_000, 60, 3
HERE = ["env", "-C", "project", ACCORD]
COMMANDS = {"review": ["review", "--fresh"], "plan": ["plan", "Add a cache"]}


def modules(home, number, length, seed):
    chance, lines = random.Random(seed), source_lines()
    starts = [chance.randrange(len(lines) - length) for _ in range(number)]
    return {
        Path(home, f"project/pkg{n // 50}/m{n}.py"): lines[at : at + length] for n, at in enumerate(starts)
    }


def own_time():
    with tempfile.TemporaryDirectory() as home:
        env, files = scrubbed(home), modules(home, FILES, LINES_PER_FILE, 1)
        write(files)
        timed([*GIT, "init", "-q"], env)
        timed([*GIT, "config", "gc.auto", "0"], env)
        commit(env)
        timed([*GIT, "gc", "-q"], env)
        write({path: [*files[path], b"extra = 1\n"] for path in list(files)[:3]})
        runs = {name: [*HERE, *words, "--mock", "--json"] for name, words in COMMANDS.items()}
        wall = medians({name: partial(timed, command, env) for name, command in runs.items()}, ROUNDS)
        rows = [[name, f"{FILES:,}", wall[name], measure(command, env)[2]] for name, command in runs.items()]
    print_table(["Command", "Files", "Wall, s", "CPU, s"], rows)


def sent(env):
    """The characters that one review sends, and how many files it reads."""
    run = partial(subprocess.run, env=env, cwd=env["HOME"], capture_output=True)
    result = json.loads(run([*HERE, "review", "main...topic", "--mock", "--json"]).stdout)
    events = json.loads(run([*HERE, "export", result["run_id"]]).stdout)["events"]
    chars = sum(event["data"]["brief_chars"] for event in events if event["type"] == "called")
    return chars, len(result["reviewed"]) - len(result["reused"])


def later_push(length):
    with tempfile.TemporaryDirectory() as home:
        env, files = scrubbed(home), modules(home, 50, length, length)
        write({Path(home, "project/README"): [b"Start\n"]})
        timed([*GIT, "init", "-q", "-b", "main"], env)
        commit(env)
        timed([*GIT, "checkout", "-qb", "topic"], env)
        write(files)
        commit(env)
        first, shares, reads = sent(env)[0], [], []
        for path in list(files)[:5]:
            files[path][length // 2] = files[path][length // 2].rstrip() + b"  # changed\n"
            write({path: files[path]})
            commit(env)
            chars, read = sent(env)
            shares, reads = [*shares, chars / first], [*reads, read]
        percent = [f"{share:.0%}" for share in (sorted(shares)[2], max(shares))]
        return [length, f"{first:,}", *percent, max(reads), sent(env)[0]]


def main():
    own_time()
    header = [
        "Lines in each of 50 files",
        "First review, characters",
        "A push to one file, median",
        "Worst of five",
    ]
    print_table([*header, "Most files read", "Unchanged head"], [later_push(n) for n in (5, 20, 100)])


if __name__ == "__main__":
    main()
