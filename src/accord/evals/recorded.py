"""Recorded answers and coding attempts, read into items."""

import json
import sys
from collections.abc import Iterable
from typing import Any, Literal

from accord.decide.verdict.stopping import Ballot
from accord.domain.base import Json
from accord.domain.errors import Refused
from accord.evals.items import RESOLVED, Item, Sample, mean_costs
from accord.inputs.tables import Row, column_key

Recorded = Literal["answers", "attempts"]
MAX_COST = 1e15


def recorded_kind(row: Row) -> Recorded | None:
    lists = {column_key(key) for key, value in row.cells.items() if isinstance(value, list)}
    return "answers" if "samples" in lists else "attempts" if "attempts" in lists else None


def read_items(rows: Iterable[Row], kind: Recorded, source: str) -> list[Item]:
    """One bad line refuses the file: figures from a part of it would pass for figures from the whole."""
    items = []
    for row in rows:
        try:
            if row.problem:
                raise ValueError(row.problem)
            items.append(_item({column_key(key): value for key, value in row.cells.items()}, kind))
        except ValueError as problem:
            raise Refused(f"Cannot use line {row.line} of {source}: {problem}.") from None
    return items


def fill_costs(items: list[Item]) -> int:
    """Give a sample without a cost its worker's mean, where there is one. Returns how many got one."""
    context, filled = mean_costs(items), 0
    for item in items:
        for worker, samples in item.samples.items():
            for index, sample in enumerate(samples):
                if sample.cost is None and worker in context:
                    samples[index] = sample._replace(cost=context[worker])
                    filled += 1
    return filled


def _item(cells: Json, kind: Recorded) -> Item:
    key = "samples" if kind == "answers" else "attempts"
    gold = _text(cells.get("gold")) if kind == "answers" else RESOLVED
    if gold is None:
        raise ValueError("it has no `gold` answer")
    if not isinstance(entries := cells.get(key), list) or not entries:
        raise ValueError(f"`{key}` must be a list with at least one entry")
    samples: dict[str, list[Sample]] = {}
    for entry in entries:
        if not isinstance(entry, dict) or not (model := _text(entry.get("model"))):
            raise ValueError(f"each entry of `{key}` must be an object that names its `model`")
        cost = _cost(entry.get("cost"))
        ballot = Ballot(model, _answer(entry) if kind == "answers" else _resolution(entry), cost)
        samples.setdefault(model, []).append(Sample(ballot, cost))
    return Item(gold, samples)


def _answer(entry: Json) -> str | None:
    if "answer" not in entry:
        raise ValueError("each sample needs an `answer`, which may be null")
    return _text(entry["answer"])


def _resolution(entry: Json) -> str | None:
    if entry.get("resolved") not in (True, False):
        raise ValueError("each attempt needs `resolved`, as true or false")
    return RESOLVED if entry["resolved"] else None


def _text(value: Any) -> str | None:
    if value is None:
        return None
    text = value if isinstance(value, str) else json.dumps(value)
    return sys.intern(text if text.isascii() else text.encode(errors="replace").decode())


def _cost(value: Any) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= MAX_COST:
        raise ValueError(f"a `cost` must be a number from 0 up, or null, not {str(value)[:40]!r}")
    return float(value)
