"""A sheet, whichever format it came from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from accord.inputs.readers.parts import Gap
from accord.inputs.text import Unreadable

MAX_CELLS = 2_000_000  # filled ones, in a workbook
MAX_TEXT = 200_000_000  # characters, with those of hidden cells
MAX_COLUMNS = 16_384
UNKNOWN_FORMULA = "(a formula that could not be read)"


@dataclass(slots=True)
class Cell:
    row: int  # from 0
    column: int  # from 0
    shown: str  # as the spreadsheet shows it, except that dates are in ISO form
    exact: str = ""  # the value that the cell holds, where `shown` is rounded or scaled
    formula: str = ""  # without its "="
    hidden: bool = False  # by its row, its column, its format or a merged range
    unsaved: bool = False  # a formula that was never computed
    white: bool = False  # white text with no fill behind it
    merged_to: str = ""  # the last cell of the merged range that this one starts

    @property
    def name(self) -> str:
        return cell_name(self.row, self.column)


class Range(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Sheet:
    name: str
    hidden: bool = False  # and then its cells are not read
    cells: list[Cell] = field(default_factory=list)  # the filled ones, in row order
    # What stands outside the grid, each with its place, such as "B4 comment" or "footer".
    asides: list[tuple[str, str]] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)

    def merge(self, ranges: Iterable[Range]) -> None:
        """A merged range shows its first cell only. No range is expanded, since one may span the whole sheet."""
        waiting = sorted(ranges, reverse=True)
        if not waiting:
            return
        over = [Range(-1, -1, -1, -1)] * (max((cell.column for cell in self.cells), default=0) + 1)
        for cell in self.cells:
            while waiting and waiting[-1].top <= cell.row:
                new = waiting.pop()
                if new.left < len(over) and over[new.left].bottom < new.top:
                    end = min(new.right + 1, len(over))
                    over[new.left : end] = [new] * (end - new.left)
            if (found := over[cell.column]).bottom < cell.row:
                continue
            if (found.top, found.left) != (cell.row, cell.column):
                cell.hidden = True
            elif (found.bottom, found.right) != (cell.row, cell.column):
                cell.merged_to = cell_name(found.bottom, found.right)


class Tally:
    """Stops a workbook as soon as it is too large. A small file can repeat one long text in any number of cells."""

    def __init__(self, max_characters: int) -> None:
        self._max_characters = max_characters
        self._cells = self._shown = self._all = 0

    def add(self, cell: Cell, times: int = 1) -> None:
        self._cells += times
        check_count(self._cells, "filled cells")
        self.add_text((len(cell.shown) + len(cell.exact) + len(cell.formula) + 1) * times, cell.hidden)

    def add_text(self, size: int, hidden: bool) -> None:
        self._all += size
        self._shown += 0 if hidden else size
        if self._shown > self._max_characters or self._all > MAX_TEXT:
            limit = self._max_characters if self._shown > self._max_characters else MAX_TEXT
            raise Unreadable(f"its cells hold more than the limit of {limit:,} characters")


def check_count(count: int, what: str) -> None:
    if count > MAX_CELLS:
        raise Unreadable(f"it has more than the limit of {MAX_CELLS:,} {what}")


def cell_name(row: int, column: int) -> str:
    return f"{column_name(column)}{row + 1}"


@cache
def column_name(column: int) -> str:
    return (column_name(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


@cache
def column_number(letters: str) -> int:
    if not (letters.isascii() and letters.isalpha() and len(letters) <= 3):
        raise ValueError("not a column")
    return (column_number(letters[:-1]) + 1 if letters[1:] else 0) * 26 + ord(letters[-1].upper()) - ord("A")


def row_and_column(name: str) -> tuple[int, int]:
    """The row and column of "B4"."""
    letters = name.rstrip("0123456789")
    return int(name[len(letters) :]) - 1, column_number(letters.strip("$"))
