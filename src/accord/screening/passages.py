"""A document's passages as one text, so that a cell is screened with its row and its column's heading."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate

from accord.domain.context import Passage
from accord.screening.detectors.text import Hit, fold, unfolding
from accord.screening.secrets import blanked, merged


class Joined:
    """`text` is folded, and hits are spans of it."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages
        self._written = "".join(passage.joint + passage.text for passage in passages)
        self.text = fold(self._written)

    def place_of(self, hit: Hit) -> str:
        start, _ = self._as_written(hit.start, hit.end)
        index = max(0, bisect_right(self._starts, start) - 1)
        line = bisect_right(self._breaks, start - 1) - bisect_right(self._breaks, self._starts[index] - 1) + 1
        return self._passages[index].place or f"line {max(1, line)}"

    def without(self, hits: Iterable[Hit]) -> list[Passage]:
        """The same passages, with the same lines, and a mask in place of each hit."""
        spans: dict[int, list[tuple[int, int]]] = {}
        for start, end, _ in merged([(*self._as_written(hit.start, hit.end), hit.what) for hit in hits]):
            for index in range(
                max(0, bisect_right(self._starts, start) - 1), bisect_right(self._starts, end - 1)
            ):
                offset, length = self._starts[index], len(self._passages[index].text)
                if (first := max(0, start - offset)) < (last := min(length, end - offset)):
                    spans.setdefault(index, []).append((first, last))
        return [
            passage.model_copy(update={"text": blanked(passage.text, spans[index])})
            if index in spans
            else passage
            for index, passage in enumerate(self._passages)
        ]

    @cached_property
    def _as_written(self) -> Callable[[int, int], tuple[int, int]]:
        return unfolding(self._written)

    @cached_property
    def _starts(self) -> list[int]:
        """Where each passage's own text begins."""
        ends = accumulate(len(passage.joint) + len(passage.text) for passage in self._passages)
        return [end - len(passage.text) for end, passage in zip(ends, self._passages, strict=True)]

    @cached_property
    def _breaks(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self._written)]
