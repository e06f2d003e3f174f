"""One seeded run under a tight cap, on a server that fails, thinks at length and kills it, and keeps its own bill.

The server bills a whole reply as soon as it takes a request, even if it then drops the connection or the run dies.
"""

import asyncio
import multiprocessing
import os
import random
import signal
from dataclasses import dataclass

import accord
from accord.engine import retries
from tests.faults.kills import CHECK, TASK
from tests.support import billing, reviews
from tests.support.council import QUESTION
from tests.support.model_server import Answer, ModelServer
from tests.support.shell import write_files

PROTOCOLS = {
    "decide": lambda **options: accord.decide(QUESTION, files=["notes.txt"], **options),
    "plan": lambda **options: accord.plan(TASK, workspace=".", **options),
    "review": lambda **options: accord.review(**options),
    "solve": lambda **options: accord.solve(TASK, check=CHECK, **options),
    "solve --full": lambda **options: accord.solve(TASK, check=CHECK, full=True, **options),
}
FIX = ("edit", {"path": "cart.py", "old": "1 + discount", "new": "1 - discount"})
NOTES = "".join(
    f"Order {n} was shipped on time, and the customer paid {n * 7} in full.\n" for n in range(400)
)

# Runs are forked from a process that has done the imports, which would otherwise take most of the time.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [__name__, "accord.workers.api.loop", "pydantic_ai.models.anthropic", "pydantic_ai.models.openai"]
    + [f"accord.{name}.start" for name in ("decide", "plan", "review", "solve")]
)


@dataclass
class Outcome:
    cap: float
    bill: float
    figure: float  # Accord's
    requests: int
    failures: int
    killed: bool
    paused: bool


class Provider:
    def __init__(self, draw):
        self.bill, self.victim, self.failures = billing.Bill(chars_per_token=3), None, 0
        self._draw, self._turns = draw, draw.randint(1, 6)
        self.killed = None
        self._until_kill = draw.randint(1, 12) if draw.random() < 0.5 else -1

    async def __call__(self, request):
        draw, fate = self._draw, self._draw.random()
        if fate < 0.08:
            self.failures += 1
            return Answer(status=draw.choice([429, 500, 529]), headers={"Retry-After": "0"})
        wanted = draw.choice([200, 200, 800, 800, 3000, 20_000])
        usage, begin = self.bill.charge(request, min(wanted, request.limit))
        self._until_kill -= 1
        if self._until_kill == 0:
            self.killed = self.victim
            os.kill(self.victim, signal.SIGKILL)
        await asyncio.sleep(draw.random() * 0.02)
        begin()
        if wanted > request.limit:
            return Answer("", finish="length", thinks=0.001, usage=usage)
        if fate < 0.17:
            self.failures += 1
            return draw.choice([Answer(drop=True), Answer(cut=True), Answer("Not JSON", usage=usage)])
        reading = request.tools and len(request.tool_results) < 2 * self._turns
        if reading and "No more tools" not in "".join(request.tool_results):
            second = FIX if "edit" in request.tools else ("list", {})
            return Answer(tools=[("read", {"path": "notes.txt"}), second], usage=usage)
        return Answer(usage=usage)


def spend(protocol, seed, folder):
    """The outcome as the run ended or was killed and, after a kill, again after a resume under the same cap."""
    draw = random.Random(f"{protocol} {seed}")
    cap, workers = (
        draw.choice([0.1, 0.3, 0.6, 1.5, 3]),
        draw.sample(list(billing.MODELS.values()), draw.randint(1, 2)),
    )
    project, provider = reviews.shop(folder / "shop"), Provider(draw)
    write_files(project, {"notes.txt": NOTES})
    outcomes = []
    with ModelServer(provider) as server:
        env = {**os.environ, **billing.variables(server), "ACCORD_HOME": str(folder / "home")}
        for step in (protocol, "resume"):
            ended = _in_child(provider, env, project, step, {"workers": workers, "max_cost": cap})
            killed = ended is None
            figure, resumable = ended or _in_child(provider, env, project, "show", {})
            counts = len(server.requests), provider.failures
            outcomes.append(
                Outcome(cap, provider.bill.dollars, figure, *counts, killed, resumable and not killed)
            )
            if not killed:
                break
    return outcomes


def _in_child(provider, *arguments):
    """Its cost and whether it can be resumed, or None if it was killed."""
    ours, theirs = PROCESSES.Pipe()
    child = PROCESSES.Process(target=_act, args=(theirs, *arguments))
    child.start()
    provider.victim = child.pid
    ours.send("go")
    theirs.close()
    child.join()
    # Not by its exit code: another thread that starts a child can read that first, and leave 255 in its place.
    try:
        return ours.recv()
    except EOFError:
        assert provider.killed == child.pid
        return None


def _act(pipe, env, project, step, options):
    os.environ.clear()
    os.environ.update(env)
    os.chdir(project)
    retries.FIRST_WAIT = 0.001
    pipe.recv()
    result = (PROTOCOLS | {"resume": accord.resume, "show": accord.show})[step](**options)
    pipe.send((result.cost_usd, result.resumable))
