"""Rows of a CSV that an unquoted comma may have pushed to the right, into columns that are not their own.

A row with more filled cells than columns is plainly wrong. One that ends in an empty or missing cell has room to
shift unseen, and then a private column can land in one that is sent.
"""

import re
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from accord.domain.base import Json


class Shift(NamedTuple):
    delimiter: str
    after: int  # the first cell that may have lost its end to the next
    likely: bool  # two cells read as one; otherwise there are only more delimiters than columns
    cut: bool = False  # that cell is surely cut short, as in the middle of a question or a price

    def fault(self, cells: Json, sent: Collection[str]) -> str:
        names = list(cells)[self.after :]
        moved = [
            name
            for last, name in pairwise(names)
            if last not in sent and name in sent and cells[name].strip()
        ]
        if not self.likely:  # a whole question is where it belongs
            moved = [name for name in moved if not ("question" in name.lower() and cells[name].endswith("?"))]
        if not moved and not (self.cut and names[0] in sent):
            return ""
        sign = (
            f"its {names[0]!r} seems to run on into the next cell"
            if self.likely
            else "it has a cell too many"
        )
        return f"{sign}; put double quotes around a cell that holds {self.delimiter!r}, or around every cell"


def shift_in(line: str, columns: int, delimiter: str, *, spaced: bool) -> Shift | None:
    """`spaced` says that the header has a space after its delimiters, so that a space tells nothing."""
    if delimiter not in ",;":
        return None
    cells = re.sub(r'"(?:[^"]|"")*+"', '"', line).rstrip("\r\n").split(delimiter)
    all_spaced = spaced or all(cell.startswith(" ") for cell in cells[1:] if cell)
    for at, (left, right) in enumerate(pairwise(cells[:columns])):
        if not left.strip() or not right.strip() or left.rstrip()[-1] in '"?' or right.lstrip()[0] == '"':
            continue
        runs_on = right.startswith(" ") and not spaced
        thousands = (
            delimiter == "," and re.search(r"[\s$£€]\d{1,3}$", left[-5:]) and re.match(r"\d{3}\b", right)
        )
        priced = thousands and (
            re.search(r"[$£€] ?\d+$", left[-6:]) or not right[-1].isdigit() or right[0] == "0"
        )
        cut = bool((runs_on or thousands) and " " in left.strip() and "?" not in left and right.endswith("?"))
        if cut or priced or (runs_on and not all_spaced):
            return Shift(delimiter, at, likely=True, cut=cut or bool(priced))
    if len(cells) > columns and not all(cell.strip() in ("", '"') for cell in cells):
        return Shift(delimiter, 0, likely=False)
    return None
