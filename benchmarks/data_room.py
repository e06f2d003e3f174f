"""Thirty contracts, 1.4 million characters, and a window of 200,000 tokens: is a planted clause cited?

The seats are scripted, and can report only what reaches them. So this measures the delivery, not a model's reading.
"""

import tempfile
from pathlib import Path

from benchmarks.harness import ACCORD, measure, print_table, scrubbed
from tests.decide.contracts import QUESTION, characters_sent, seats, write_contracts
from tests.support.model_server import Answer, ModelServer

WINDOW_CHARS = 200_000 * 4


def windowed(script):
    def within(request):
        too_long = len(str(request.body)) > WINDOW_CHARS
        return Answer("maximum context length exceeded", status=400) if too_long else script(request)

    return within


def main():
    rows = []
    for name, use_tools in (("search and read", True), ("never use their tools", False)):
        for planted in (0, 14, 29):
            with (
                tempfile.TemporaryDirectory() as home,
                ModelServer(windowed(seats(use_tools=use_tools))) as server,
            ):
                size = write_contracts(Path(home, "room"), planted)
                command = [ACCORD, "decide", QUESTION, "-f", "room", "--worker", server.spec(), "--json"]
                result, _, cpu, megabytes = measure(command, scrubbed(home))
            cited = any(f"contract-{planted:02}" in (each["citation"] or "") for each in result["premises"])
            sent = characters_sent(server.requests) / size
            rows.append(
                [name, planted + 1, "yes" if cited else "NO", result["calls"], sent, cpu, round(megabytes)]
            )
    print_table(["Seats", "Clause in file", "Cited", "Calls", "Sent ÷ material", "CPU s", "MB"], rows)


if __name__ == "__main__":
    main()
