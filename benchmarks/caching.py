"""What `decide` and `review` pay for input, with one model and 100,000 tokens of context.

    python -m benchmarks.caching [--against ACCORD]

tests/support/billing.py has the provider's caching rules. ACCORD is another release's program. Without it, the first
release is installed from this repository's history.
"""

import argparse
import asyncio
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import ACCORD, QUESTION, print_table, scrubbed
from tests.support import billing, reviews
from tests.support.model_server import Answer, ModelServer

FIRST_RELEASE = "a114cd9"
CONTEXT_CHARS = 400_000
SECONDS_TO_FIRST_TOKEN = 0.5
READS = 2  # turns with a tool call, in each seat that has tools
WORDS = [
    "the",
    "order",
    "service",
    "stores",
    "each",
    "record",
    "once",
    "and",
    "our",
    "team",
    "reads",
    "it",
    "daily",
]


def context():
    draw = random.Random(0)
    return "".join(f"{' '.join(draw.choices(WORDS, k=14))}.\n" for _ in range(CONTEXT_CHARS // 50))[
        :CONTEXT_CHARS
    ]


def paid(program, words, worker, folder):
    """Dollars for input, and the requests that were made."""
    bill = billing.Bill()

    async def script(request):
        usage, begin = bill.charge(request, 300)
        await asyncio.sleep(SECONDS_TO_FIRST_TOKEN)
        begin()
        reading = request.tools and len(request.tool_results) < READS
        return Answer(tools=[("list", {})] if reading else [], usage=usage)

    project, notes = reviews.shop(folder / "shop"), folder / "notes.txt"
    notes.write_text(context())
    with ModelServer(script) as server:
        command = [program, *words, "-f", notes, "--worker", worker, "--json"]
        env = scrubbed(folder / "home", **billing.variables(server))
        done = subprocess.run(command, cwd=project, env=env, stdin=subprocess.DEVNULL, capture_output=True)
    result = json.loads(done.stdout)
    if result["resumable"] or not result["run_id"]:
        raise SystemExit(f"{command} did not finish: {result['reason']}")
    return bill.input_dollars, len(server.requests)


def install_first_release(folder):
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    source = f"git+{Path(__file__).parents[1].as_uri()}@{FIRST_RELEASE}"
    subprocess.run([folder / "bin/pip", "install", "--quiet", source], check=True, stdout=sys.stderr)
    return folder / "bin/accord"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path)
    against, rows = parser.parse_args().against, []
    with tempfile.TemporaryDirectory() as scratch:
        against = against or install_first_release(Path(scratch, "release"))
        for words in (["decide", QUESTION], ["review"]):
            for worker in billing.MODELS.values():
                (before, asked), (now, requests) = (
                    paid(program, words, worker, Path(tempfile.mkdtemp(dir=scratch)))
                    for program in (against, ACCORD)
                )
                rows.append(
                    [f"`{words[0]}`", f"`{worker}`", f"{asked}, {requests}", before, now, now / before]
                )
    print_table(
        ["Protocol", "Worker", "Requests before, now", "Input $ before", "Input $ now", "Ratio"], rows
    )


if __name__ == "__main__":
    main()
