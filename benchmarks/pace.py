"""At 5 s a call: a decision beside conclave-cli's, and what a hung worker costs run after run. Then start-up times.

python -m benchmarks.pace [--peers BIN] [--against ACCORD]
"""

import argparse
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.caching import install_first_release
from benchmarks.councils import COUNCILS, install_peers, reply
from benchmarks.harness import ACCORD, QUESTION, medians, print_table, scrubbed, timed
from tests.support.model_server import Answer, ModelServer

CALL_SECONDS = 5.0
ROUNDS = 3


def healthy(name, folder, peers):
    with ModelServer(reply, delay=CALL_SECONDS) as server:
        tool = COUNCILS[name](server, folder, peers)
        return statistics.median(tool.decide() for _ in range(ROUNDS))


def hung(folder, seconds):
    """The seconds lost in each run, once the first-named worker accepts calls and never answers."""
    time.sleep(2 + seconds)  # so that its start-up does not fall on another's
    silent = set()
    with ModelServer(
        lambda ask: Answer(reply(ask), delay=3600 * (ask.model in silent)), delay=seconds
    ) as server:
        tool = COUNCILS["Accord"](server, folder)
        usual = min(tool.decide() for _ in range(ROUNDS))
        silent.add("m1")
        return [f"{seconds:g} s a call", *(tool.decide() - usual for _ in range(ROUNDS))]


def start_up(folder, against):
    homes = {program: scrubbed(folder / str(number)) for number, program in enumerate((against, ACCORD))}
    for program, env in homes.items():
        timed([program, "decide", QUESTION, "--mock"], env)
    for words in (["--help"], ["log"], ["show", "last"]):
        measures = {
            program: lambda command=(program, *words): timed(command, homes[command[0]]) for program in homes
        }
        before, now = medians(measures, 9).values()
        yield [f"`{words[0]}`", f"{before:.3f}", f"{now:.3f}", now / before]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, help="the bin folder of an environment that has conclave-cli")
    parser.add_argument("--against", type=Path, help="the first release's program")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(4) as pool:
        folder = Path(scratch)
        peers = args.peers or install_peers(folder / "peers")
        against = args.against or install_first_release(folder / "release")
        # These spend nearly all their time waiting, so they run side by side.
        walls = [pool.submit(healthy, name, folder / name, peers) for name in ("Accord", "conclave-cli")]
        hangs = [pool.submit(hung, folder / f"hung-{seconds}", seconds) for seconds in (1.0, CALL_SECONDS)]
        ours, theirs = (wall.result() for wall in walls)
        print_table(["Accord, s", "conclave-cli, s", "Ratio"], [[ours, theirs, ours / theirs]])
        print_table(
            ["Seconds lost to a hung worker", "First run", "Second", "Third"], [h.result() for h in hangs]
        )
        print_table(["Command", "First release, s", "Now, s", "Ratio"], start_up(folder, against))


if __name__ == "__main__":
    main()
