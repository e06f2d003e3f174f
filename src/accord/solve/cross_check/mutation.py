"""New JSON inputs from a few given ones.

A mutation keeps the shape of its input, and stays near what the given inputs show of each place in it: a count that
is never negative stays so, and a string gains only characters like those that were seen there. A difference on an
input that the task never meant would only waste the user's time.
"""

import json
import random
import string
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

Place = tuple[str | int, ...]

LONGEST = 150  # items or characters that a mutation may grow a value to
MOST_SMALLER = 60
_ITEM = "*"
_IN_PROSE = " .,-!?_1A"


def json_text(value: Any) -> str:
    return json.dumps(value, allow_nan=False)


def complexity(value: Any) -> tuple[int, float]:
    """The length of its text, and then how large its numbers are."""
    return len(json_text(value)), sum(min(abs(leaf), 1e300) for leaf in _leaves(value) if _is_number(leaf))


class Mutator:
    """Seeded, so that the same inputs always give the same mutations."""

    def __init__(self, seeds: Sequence[Any]) -> None:
        self._seeds, self._random = list(seeds), random.Random(0)
        self._seen: dict[Place, list[Any]] = defaultdict(list)
        self._records: set[Place] = (
            set()
        )  # lists of fixed length, such as arguments, whose items differ in meaning
        self._learn((), self._seeds)

    def mutations(self, count: int) -> list[str]:
        pool, texts = list(self._seeds), dict[str, None]()
        for _ in range(count * 5):
            value = self._random.choice(self._random.choice([self._seeds, pool]))
            for _ in range(self._random.choice([1, 1, 2, 3])):
                value = self._mutated((), value)
            if (text := json_text(value)) not in texts:
                texts[text] = None
                pool.append(value)
            if len(texts) == count:
                break
        return list(texts)

    def smaller(self, value: Any) -> list[str]:
        return sorted(map(json_text, self._smaller((), value)), key=len)[:MOST_SMALLER]

    def _learn(self, place: Place, values: list[Any]) -> None:
        self._seen[place] += values
        lists = [value for value in values if isinstance(value, list)]
        if lists and _are_records(lists, top=not place):
            self._records.add(place)
        below: dict[Place, list[Any]] = defaultdict(list)
        for value in values:
            for key, part in _parts(value):
                below[self._below(place, value, key)].append(part)
        for inner, parts in below.items():
            self._learn(inner, parts)

    def _below(self, place: Place, holder: Any, key: str | int) -> Place:
        return (*place, _ITEM if isinstance(holder, list) and place not in self._records else key)

    def _like(self, place: Place, value: Any) -> list[Any]:
        """The given values of this type at this place."""
        return [each for each in self._seen[place] if type(each) is type(value)] or [value]

    def _mutated(self, place: Place, value: Any) -> Any:
        chance = self._random
        if place and self._seen[place] and (chance.random() < 0.1 or value is None):
            return chance.choice(self._seen[place])
        if isinstance(value, bool):
            return not value
        if _is_number(value):
            return self._number(place, value)
        if isinstance(value, str):
            return self._string(place, value)
        parts = _parts(value)
        if isinstance(value, list) and place not in self._records and (not parts or chance.random() < 0.6):
            return self._sequence(value, self._seen[(*place, _ITEM)], self._like(place, value))
        if not parts:
            return value
        key, part = chance.choice(parts)
        return _replaced(value, key, self._mutated(self._below(place, value, key), part))

    def _number(self, place: Place, value: float) -> float:
        chance, like = self._random, self._like(place, value)
        if abs(value) > 1e300:
            return value
        other = chance.choice(like)
        options = [
            value + 1,
            value - 1,
            -value,
            value + other,
            value * 2,
            chance.randint(-12, 12),
            value * 10,
        ]
        options += [value + chance.randint(-10, 10), chance.randint(0, 130), 0, 1]
        if isinstance(value, float):
            options = [*map(float, options), value / 2, value + 0.5, round(value + chance.uniform(-1, 1), 2)]
        largest = max(200, 10 * max(map(abs, like)))
        return chance.choice(
            [each for each in options if _has_a_fit_sign(each, place, like) and abs(each) <= largest]
            or [value]
        )

    def _string(self, place: Place, value: str) -> str:
        chance, like = self._random, self._like(place, value)
        if " " in value and chance.random() < 0.4:
            words = [word for each in like for word in each.split()]
            return " ".join(self._sequence(value.split(" "), words, [each.split(" ") for each in like]))
        seen = "".join(like)
        kinds = [
            kind
            for kind in (string.ascii_lowercase, string.ascii_uppercase, string.digits)
            if len(set(kind) & set(seen)) > 2
        ]
        letters = chance.choice([seen, seen, "".join(kinds) or seen, *[_IN_PROSE] * (" " in seen)])
        return "".join(self._sequence(list(value), list(letters), list(map(list, like))))

    def _sequence(self, items: list[Any], spare: list[Any], like: list[list[Any]]) -> list[Any]:
        chance, other = self._random, self._random.choice(like)
        if items and chance.random() < 0.1:
            return (items * LONGEST)[: chance.randint(1, LONGEST)]
        at, to = sorted(chance.randint(0, len(items)) for _ in range(2))
        new = [chance.choice(spare)] if spare else []
        options = [
            items[:at] + new + items[at:],
            items[:at] + new + items[at + 1 :],
            items[:at] + items[at + 1 :],
            items[:at] + items[at : at + 1] + items[at:],
            items[:at] + items[to:],
            items[at:to],
            items[:to] + items[at:],
            items[:at] + other[chance.randint(0, len(other)) :],
            new + items,
            items + new,
            items[::-1],
            chance.sample(items, len(items)),
        ]
        shortest, longest = min(1, *map(len, like)), max(LONGEST, *map(len, like))
        return chance.choice([each for each in options if shortest <= len(each) <= longest] or [items])

    def _smaller(self, place: Place, value: Any) -> Iterator[Any]:
        like = self._like(place, value)
        if _is_number(value):
            nearer = [0, 1, -1, int(value) // 2, int(value), value - 1 if value > 0 else value + 1]
            yield from (
                type(value)(each)
                for each in nearer
                if abs(each) < abs(value) and _has_a_fit_sign(each, place, like)
            )
        elif isinstance(value, str | list) and place not in self._records:
            half, items = len(value) // 2, list(value)
            cuts = [
                items[:half],
                items[half:],
                *(items[:at] + items[at + 1 :] for at in range(len(items))[:200]),
            ]
            kept = [each for each in cuts if min(1, *map(len, like)) <= len(each) < len(value)]
            yield from map("".join, kept) if isinstance(value, str) else kept
        for key, part in _parts(value)[:MOST_SMALLER]:
            yield from (
                _replaced(value, key, each) for each in self._smaller(self._below(place, value, key), part)
            )


def _are_records(lists: list[list[Any]], *, top: bool) -> bool:
    """Lists of one length, where that is unlikely to be chance."""
    if len({len(each) for each in lists}) > 1 or not lists[0]:
        return False
    return (
        len(lists) > 2
        or len({type(item) for item in lists[0]}) > 1
        or (top and isinstance(lists[0][0], list | dict))
    )


def _has_a_fit_sign(number: float, place: Place, like: list[Any]) -> bool:
    """A lone number is often a size or an index, while the items of a list are data."""
    return number >= 0 or _ITEM in place or min(like) < 0


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _parts(value: Any) -> list[tuple[Any, Any]]:
    return list(
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )


def _leaves(value: Any) -> Iterator[Any]:
    yield value
    for _, part in _parts(value):
        yield from _leaves(part)


def _replaced(holder: Any, key: Any, part: Any) -> Any:
    copy = holder.copy()
    copy[key] = part
    return copy
