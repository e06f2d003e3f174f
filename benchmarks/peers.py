"""A decision beside conclave-cli and the-llm-council, at 1.0 s a call: healthy, with a hung member, and with stalls."""

import argparse
import random
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

from benchmarks.councils import COUNCILS, install_peers, reply
from benchmarks.harness import medians, print_table
from tests.support.model_server import Answer, ModelServer

CALL_SECONDS = 1.0
RIVAL = "conclave-cli"


def healthy(folder, peers, rounds=7):
    with ExitStack() as stack:
        servers = {name: stack.enter_context(ModelServer(reply, delay=CALL_SECONDS)) for name in COUNCILS}
        tools = {name: build(servers[name], folder / name, peers) for name, build in COUNCILS.items()}
        wall = medians({name: tool.decide for name, tool in tools.items()}, rounds)
        helps = medians({name: tool.help for name, tool in tools.items()}, rounds)
    rows = []
    for name, server in servers.items():
        last = server.requests[-len(server.requests) // (rounds + 1) :]
        sent = len(last), _rounds(last), f"{sum(len(request.prompt) for request in last):,}"
        rows.append(
            [name, *sent, wall[name], wall[name] / wall[RIVAL], helps[name], helps[name] / helps[RIVAL]]
        )
    print_table(
        ["Tool", "Calls", "Rounds", "Prompt characters", "Wall s", "Ratio", "`--help` s", "Ratio"], rows
    )


def _rounds(requests):
    times = [request.arrived for request in requests]
    return 1 + sum(later - earlier > CALL_SECONDS * 0.8 for earlier, later in pairwise(times))


def hung(folder, peers):
    """The first member, who also judges, accepts calls and never answers."""

    def lost(name, known):
        silent = set()

        def script(request):
            return Answer(reply(request), delay=3600 if request.model.split("/")[-1] in silent else 0)

        with ModelServer(script, delay=CALL_SECONDS) as server:
            usual = COUNCILS[name](server, folder / f"{name}-{known}", peers)
            seconds = min(usual.decide() for _ in range(3))
            # the-llm-council cannot finish without its first member, so its second one hangs.
            silent.add("m1" if name == "Accord" else "m2")
            tool = usual if known else COUNCILS[name](server, folder / f"{name}-new", peers)
            return tool.decide() - seconds

    cases = [("Accord", True), ("Accord", False), (RIVAL, True), ("the-llm-council", True)]
    with ThreadPoolExecutor(len(cases)) as pool:
        seconds = list(pool.map(lambda case: lost(*case), cases))
    names = ["Accord, usual time known", "Accord, new ledger", RIVAL, "the-llm-council"]
    rows = [[name, each, each / seconds[2]] for name, each in zip(names, seconds, strict=True)]
    print_table(["One member hangs", "Seconds lost", "Ratio"], rows)


def stalls(folder, peers, decisions=100):
    def measure(name):
        draws = random.Random(1)

        def script(request):
            return Answer(reply(request), delay=30 - CALL_SECONDS if draws.random() < 0.05 else 0)

        with ModelServer(script, delay=CALL_SECONDS) as server, ThreadPoolExecutor(3) as pool:
            tool = COUNCILS[name](server, folder / name, peers)
            seconds = list(pool.map(lambda _: tool.decide(), range(decisions)))
        return (
            statistics.median(seconds),
            statistics.quantiles(seconds, n=20)[-1],
            len(server.requests) / decisions,
        )

    found = {name: measure(name) for name in ("Accord", RIVAL)}
    rows = [[name, mid, p95, p95 / found[RIVAL][1], calls] for name, (mid, p95, calls) in found.items()]
    print_table(["5% of calls take 30 s", "Median s", "95th percentile s", "Ratio", "Calls a decision"], rows)


def main():
    parts = {"healthy": healthy, "hung": hung, "stalls": stalls}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--peers", type=Path, help="the bin folder of an environment that has the peers")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        peers = args.peers or install_peers(Path(scratch, "peers"))
        for name in args.only or parts:
            parts[name](Path(scratch, name), peers)


if __name__ == "__main__":
    main()
