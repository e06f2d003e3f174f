"""`solve --batch` on one machine, with a scripted worker and a check that waits."""

import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.harness import ACCORD, print_table, scrubbed
from tests.support.backlog import Backlog

TASKS, JOBS, CALL, CHECK = 40, 8, 2, 6


def main():
    with tempfile.TemporaryDirectory() as name:
        backlog = Backlog(Path(name), seconds=CALL)
        backlog.tasks(*((f"Write f{n}.py: done", "") for n in range(TASKS)))
        flags = ["--worker", backlog.worker, "--jobs", JOBS, "--check", f"sleep {CHECK}; ls f*.py"]
        began = time.perf_counter()
        command, env = [ACCORD, *backlog.arguments(*flags)], scrubbed(Path(name, "home"))
        subprocess.run(command, cwd=backlog.root, env=env, check=True, capture_output=True)
        seconds = time.perf_counter() - began
        verified = sum(row["outcome"] == "verified" for row in backlog.rows)
    # The check also runs as the baseline, once more to confirm that it fails, and on all the patches together.
    ideal = TASKS // JOBS * (CALL + CHECK) + 3 * CHECK
    print_table(
        [
            "Tasks",
            "Verified",
            "--jobs",
            "Call, s",
            "Check, s",
            "Ideal, s",
            "Took, s",
            "Ratio",
            "Ratio, baseline and tasks only",
        ],
        [
            [
                TASKS,
                verified,
                JOBS,
                CALL,
                CHECK,
                ideal,
                seconds,
                seconds / ideal,
                seconds / (ideal - 2 * CHECK),
            ]
        ],
    )


if __name__ == "__main__":
    main()
