"""1,000 decisions in one batch, at 5 s a call with 200 calls in flight, beside the ideal time."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import ACCORD, measure, print_table, scrubbed

ROWS, IN_FLIGHT, SECONDS = 1000, 200, 5.0


def main():
    serve = [sys.executable, "-m", "tests.support.model_server", str(SECONDS)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen(serve, cwd=Path(__file__).parents[1], **pipes) as server,
        tempfile.TemporaryDirectory() as home,
    ):
        questions = (f"{n},Should team {n} move its order service this quarter?\n" for n in range(ROWS))
        Path(home, "in.csv").write_text("id,question\n" + "".join(questions))
        command = [ACCORD, "decide", "--batch", "in.csv", "--out", "out.csv", "--json"]
        command += [
            "--concurrency",
            str(IN_FLIGHT),
            "--worker",
            f"compat:m1@{server.stdout.readline().strip()}",
        ]
        result, wall, cpu, megabytes = measure(command, scrubbed(home))
    ideal = result["calls"] * SECONDS / IN_FLIGHT
    header = ["Decisions", "Calls", "Wall, s", "Times the ideal", "CPU, s", "Peak MB"]
    print_table(header, [[ROWS, result["calls"], wall, wall / ideal, cpu, round(megabytes)]])


if __name__ == "__main__":
    main()
