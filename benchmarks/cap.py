"""200 seeded runs of all protocols under tight caps, with parallel tool loops, failures and kills.

    python -m benchmarks.cap [RUNS]

tests/faults/spending.py has the server, which keeps its own bill.
"""

import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

from benchmarks.harness import print_table, scrubbed
from tests.faults.spending import PROTOCOLS, spend

ROUNDING = 1e-6
HEADER = [
    "Protocol",
    "Runs",
    "Requests",
    "Failures",
    "Kills",
    "Paused",
    "Highest bill / cap",
    "Figure / bill",
]


def tally(protocol, runs):
    ends, points = [run[-1] for run in runs], [point for run in runs for point in run]
    return [
        f"`{protocol}`",
        len(runs),
        sum(end.requests for end in ends),
        sum(end.failures for end in ends),
        sum(point.killed for point in points),
        sum(end.paused for end in ends),
        max(end.bill / end.cap for end in ends),
        sum(end.figure for end in ends) / sum(end.bill for end in ends),
        sum(point.bill > point.cap + ROUNDING for point in points),
        sum(point.figure < point.bill - ROUNDING for point in points),
    ]


def main():
    seeds = range(int(sys.argv[1] if sys.argv[1:] else 200) // len(PROTOCOLS))
    with (
        tempfile.TemporaryDirectory() as scratch,
        patch.dict(os.environ, scrubbed(scratch, ACCORD_DEBUG="1"), clear=True),
        ThreadPoolExecutor(2) as pool,
    ):
        jobs = {
            name: [pool.submit(spend, name, seed, Path(scratch, f"{number}-{seed}")) for seed in seeds]
            for number, name in enumerate(PROTOCOLS)
        }
        rows = [tally(name, [job.result() for job in runs]) for name, runs in jobs.items()]
    print_table([*HEADER, "Bill over the cap", "Figure under the bill"], rows)
    sys.exit(any(over or under for *_, over, under in rows))


if __name__ == "__main__":
    main()
