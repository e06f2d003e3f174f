"""Finding the smallest inputs on which two programs give different results."""

import contextlib
import json
import math
import re
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from accord.domain.base import Model
from accord.domain.checks import ScriptRun
from accord.solve.cross_check.mutation import Mutator, complexity, json_text
from accord.solve.results import Difference

Drive = Callable[[Sequence[str], float], Awaitable[ScriptRun]]  # the input lines, and a time limit

MUTATIONS = 600
MOST_SEEDS = 100
MOST_DIFFERENCES = 3
SHRINKING_ROUNDS = 8
REPEATS = 6  # of each difference, in each of two more processes
MOST_RESTARTS = 12
MOST_HANGS = 3
MOST_ALONE = 40  # inputs that get a process each, where a program prints more than its results
FIRST_LIMIT = 300.0  # seconds; the driver may have to compile
LEAST_LIMIT = 5.0
RESULT_CHARS = 2000

_ERROR = re.compile(r"""(?i)["'<\[!]*(\w*(error|exception)|err|traceback|panic(ked)?)\b""")


class Found(Model):
    compared: int = 0
    differences: list[Difference] = []
    problem: str = ""  # why nothing was compared, and on later lines what the driver said


async def search(first: Drive, second: Drive, inputs: Sequence[str]) -> Found:
    if not (seeds := _parsed(inputs)[:MOST_SEEDS]):
        return Found(problem="the examiner gave no inputs that are JSON")
    pair, mutator = _Pair(_Program(first), _Program(second)), Mutator(seeds)
    await pair.compare(list(map(json_text, seeds)))
    if not pair.compared:
        return Found(problem=f"the examiner's driver gave no result on both solutions\n{pair.complaint}")
    await pair.compare(mutator.mutations(MUTATIONS))
    for _ in range(SHRINKING_ROUNDS):
        smallest = pair.smallest()
        await pair.compare([text for each in smallest for text in mutator.smaller(json.loads(each.input))])
        if pair.smallest() == smallest:
            break
    return Found(compared=pair.compared, differences=await pair.steady())


class _Program:
    """One solution behind the driver. A result is None where the input raised, crashed or hung it."""

    def __init__(self, drive: Drive) -> None:
        self.complaint = ""
        self._drive, self._limit, self._hangs = drive, FIRST_LIMIT, 0
        self._banner: int | None = None  # lines that it prints before reading anything

    async def results(self, lines: Sequence[str]) -> list[str | None]:
        results: list[str | None] = []
        for _ in range(MOST_RESTARTS):
            if not (rest := lines[len(results) :]) or self._hangs >= MOST_HANGS:
                break
            printed, ran = await self._printed(rest)
            if len(printed) > len(rest):
                return [*results, *await self._each_alone(rest)]
            results += [*map(_result, printed), None][: len(rest)]
            if not printed and not ran.timed_out and len(results) >= 3 and not any(results):
                break
        return results + [None] * (len(lines) - len(results))

    async def steady_result(self, line: str) -> str | None:
        """The result that this input gives every time, in processes that have seen no other input."""
        seen: set[str | None] = set()
        for _ in range(2):
            printed, _ran = await self._printed([line] * REPEATS)
            step = len(printed) // REPEATS  # each result is the last line that its input printed
            seen |= set(printed[step - 1 :: step]) if step and not len(printed) % REPEATS else {"", None}
        return _result(seen.pop() or "") if len(seen) == 1 else None

    async def _each_alone(self, lines: Sequence[str]) -> list[str | None]:
        runs = [await self._printed([line]) for line in lines[:MOST_ALONE]]
        results = [_result(printed[-1]) if printed and not ran.code else None for printed, ran in runs]
        return results + [None] * (len(lines) - len(results))

    async def _printed(self, lines: Sequence[str]) -> tuple[list[str], ScriptRun]:
        if self._banner is None:
            idle = await self._drive([], self._limit)
            self._banner, self._limit = idle.stdout.count("\n"), LEAST_LIMIT + 5 * idle.seconds
        ran = await self._drive(lines, self._limit)
        self._hangs += ran.timed_out
        self.complaint = self.complaint or f"{ran.stdout[:1000]}\n{ran.stderr[-2000:]}".strip()
        printed = ran.stdout.split("\n")
        if not printed[-1] or ran.timed_out or ran.code:
            printed.pop()  # a line that was cut short is no result
        # A long output has lost its middle, so only its start is known to match the inputs.
        return printed[self._banner : len(printed) // 8 if ran.truncated else None], ran


class _Pair:
    def __init__(self, first: _Program, second: _Program) -> None:
        self.compared = 0
        self._first, self._second = first, second
        self._seen: set[str] = set()
        self._differences: list[Difference] = []

    @property
    def complaint(self) -> str:
        return "\n".join(dict.fromkeys([self._first.complaint, self._second.complaint]))

    async def compare(self, texts: Sequence[str]) -> None:
        lines = [text for text in dict.fromkeys(texts) if text not in self._seen]
        self._seen.update(lines)
        answered = [(line, a) for line, a in zip(lines, await self._first.results(lines), strict=True) if a]
        seconds = await self._second.results([line for line, _ in answered])
        for (line, a), b in zip(answered, seconds, strict=True):
            self.compared += b is not None
            if b and not _same(_value(a), _value(b)):
                self._differences.append(Difference(input=line, first=a, second=b))

    def smallest(self, most: int = MOST_DIFFERENCES) -> list[Difference]:
        """One for each pair of results, since two inputs with the same results are likely to show one fault."""
        kinds: dict[tuple[str, str], Difference] = {}
        for each in sorted(self._differences, key=lambda each: complexity(json.loads(each.input))):
            kinds.setdefault((each.first, each.second), each)
        return list(kinds.values())[:most]

    async def steady(self) -> list[Difference]:
        """Those of the smallest differences that come again. Each solution runs in turn, to spare rebuilding it."""
        kept: list[Difference] = []
        lines = [each.input for each in self.smallest(2 * MOST_DIFFERENCES)]
        for batch in (lines[:MOST_DIFFERENCES], lines[MOST_DIFFERENCES:]):
            firsts = [await self._first.steady_result(line) for line in batch]
            for line, a in zip(batch, firsts, strict=True):
                if a and (b := await self._second.steady_result(line)) and not _same(_value(a), _value(b)):
                    kept.append(Difference(input=line, first=a[:RESULT_CHARS], second=b[:RESULT_CHARS]))
            if kept:
                break
        return kept


def _parsed(texts: Sequence[str]) -> list[Any]:
    values = []
    for text in texts:
        with contextlib.suppress(ValueError, RecursionError):
            json_text(value := json.loads(text))
            values.append(value)
    return values


def _result(line: str) -> str | None:
    line = line.strip() or '""'
    value = _value(line)
    failed = value.get("error") or value.get("exception") if isinstance(value, dict) else _ERROR.match(line)
    return None if failed else line


def _value(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return line


def _same(a: Any, b: Any) -> bool:
    """Two ways of computing one number may round differently."""
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_same, a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_same(a[key], b[key]) for key in a)
    if {type(a), type(b)} in ({float}, {int, float}):
        with contextlib.suppress(OverflowError):
            return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-12) or (math.isnan(a) and math.isnan(b))
    return bool(a == b)
