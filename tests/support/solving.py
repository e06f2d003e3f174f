"""A small broken project, and a scripted model that works on it through the API workers' own tools."""

from collections import Counter
from pathlib import Path

import accord
from tests.support.model_server import Answer
from tests.support.shell import repository

BROKEN = "def add(a, b):\n    return a - b\n"
FIXED = "def add(a, b):\n    return a + b\n"
TEST = "from calc import add\n\nassert add(1, 2) == 3, f'add gave {add(1, 2)}'\n"
CHECK = "python -S test_calc.py"


def calculator(folder=None, code=BROKEN):
    return repository(folder or Path.cwd(), {"calc.py": code, "test_calc.py": TEST})


def returning(expression):
    return f"def add(a, b):\n    return {expression}\n"


class Team:
    """A script. Each seat takes its turns in order and then repeats the last; any other gives the mock's reply.

    An implementer's turn is the new calc.py, which it writes after reading the old one, or else an `Answer`.
    Another seat's turn is its reply, some fields of it, or a function from the request to it.
    """

    def __init__(self, *implementer, **seats):
        self.turns = {"implementer": implementer} | {name.replace("_", "-"): t for name, t in seats.items()}
        self.calls = []  # the first request of each call
        self.found = []  # calc.py as each implementer found it
        self._asked = Counter()

    @property
    def seats(self):
        return [call.seat for call in self.calls]

    def briefs(self, seat):
        return [call.prompt for call in self.calls if call.seat == seat]

    def __call__(self, request):
        seat, results = request.seat, request.tool_results
        if not results:
            self.calls.append(request)
            self._asked[seat] += 1
        turns = self.turns.get(seat) or [None]
        turn = turns[min(self._asked[seat], len(turns)) - 1]
        if callable(turn):
            return turn(request)
        if not isinstance(turn, str):
            return request.filled(**turn) if isinstance(turn, dict) else turn
        if not results:
            return Answer(tools=[("read", {"path": "calc.py"})])
        if len(results) > 1:
            return {"outcome": "done", "summary": "PRIVATE ACCOUNT"}
        self.found.append("".join(line.partition("\t")[2] + "\n" for line in results[0].split("\n")))
        return Answer(tools=[("edit", {"path": "calc.py", "old": self.found[-1], "new": turn})])


def solved(server, task="Fix add", **options):
    """Run `solve`, and make sure that `verify` recomputes its result."""
    result = accord.solve(task, **{"check": CHECK, "workers": [server.spec()]} | options)
    verification = accord.verify(result.run_id)
    assert verification.verified, verification.reason
    assert verification.recomputed != result.resumable
    return result
