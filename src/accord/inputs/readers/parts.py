"""What readers yield."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from accord.domain.context import Passage


class Gap(NamedTuple):
    """A part of a file that no seat will see."""

    reason: str


Parts = Iterator[Passage | Gap]


def row(cells: Iterable[tuple[int, str, str]]) -> Iterator[Passage]:
    """Cells, each as (column from 0, place, text), on one line. Empty ones keep their tabs, so columns align."""
    start, last = "\n", 0
    for column, place, text in cells:
        if words := " ".join(text.split()):
            yield Passage(text=words, place=place, joint=start + "\t" * (column - last))
            start, last = "", column


def some(places: list[str]) -> str:
    """The first few places of what may be thousands."""
    more = f" and {len(places) - 12:,} more" if len(places) > 12 else ""
    return ", ".join(places[:12]) + more
