"""Tables of people: `name,salary` over `Jane Roe,182000`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from accord.screening.detectors.fields import CUE, STAFF, Field, fields_under, heading_of, is_person
from accord.screening.detectors.people import person_in
from accord.screening.detectors.text import Hit

LONGEST_ROW = 20_000
# Tags give way to spaces, so that every cell keeps its offset.
_MARKUP = r"(</t[dh]>)|</?[a-z]+(?: [^<>]{0,200})?>|&nbsp;"
# What a workbook's reader puts after a value.
_FORMULA = r"(?<=\S) \[.*"


class Cell(NamedTuple):
    text: str
    start: int
    end: int


@dataclass
class Table:
    separator: str
    headings: list[str]
    fields: list[tuple[int, Field]]
    # Each with its column, and whether it fits the heading.
    cells: list[tuple[int, Field, Cell, bool]] = field(default_factory=list)
    of_people: bool = False

    def hits(self) -> list[Hit]:
        """One row speaks for its whole column, since a rare name or an odd way to write a sum is not recognised."""
        counted = [entry for entry in self.cells if self.of_people or not entry[1].needs_person]
        columns = {(column, each) for column, each, _, fits in counted if fits and each.kind != "health"}
        return [
            Hit(each.kind, cell.start, cell.end, each.what)
            for column, each, cell, fits in counted
            if fits
            or (
                (column, each) in columns
                and cell.text != "[redacted]"
                and (each.kind == "credential" or re.search(r"\d", cell.text))
            )
        ]


def tables(text: str) -> Iterator[Hit]:
    if "\n" not in text:
        return
    table, at = None, 0
    for line in text.split("\n"):
        row = _without_markup(line[:LONGEST_ROW])
        if not (table and _take(table, row, at)):
            following = _header(row) or (table if table and _continues(table, row) else None)
            if table and following is not table:
                yield from table.hits()
            table = following
        at += len(line) + 1
    if table:
        yield from table.hits()


def _without_markup(row: str) -> str:
    if "</" not in row:
        return row
    return re.sub(_MARKUP, lambda tag: ("|" if tag[1] else "").ljust(len(tag[0])), row)


def _continues(table: Table, row: str) -> bool:
    """Blank rows and one-cell subheadings do not end a table; a sentence does."""
    return len(row.split()) < 6 or (table.separator in row and not row.rstrip().endswith("."))


def _header(row: str) -> Table | None:
    of_people = re.match(rf"(?i)\W{{0,9}}(?:name|{STAFF})\W", row.lstrip())
    separator = next((mark for mark in ("\t", "|", ";", ",", "  ", " ") if mark in row.strip()), None)
    if (
        not separator
        or (separator == " " and (not of_people or len(row.split()) > 12))
        or not re.search(CUE, row.lower())
        or re.search(r"[={]|: |\w\(\w{1,40},|\w\.[A-Za-z]|[.,:(]$", row.rstrip(",").rstrip())
    ):
        return None
    cells = [cell.text for cell in _cells(row, separator)]
    if _is_in_contents(cells, separator) or (not of_people and _is_prose(row, cells, separator)):
        return None
    headings = [heading_of(cell) for cell in cells]
    fields = [(column, each) for column, heading in enumerate(headings) for each in fields_under(heading)]
    is_data = any(re.search(r"\d{5}|\d,\d{3}|@", cell) for cell in cells)
    return Table(separator, headings, fields) if fields and not is_data and _is_headed(headings) else None


def _is_prose(row: str, cells: list[str], separator: str) -> bool:
    return separator in ",;" and f"{separator} " in row and max(len(cell.split()) for cell in cells) > 5


def _is_in_contents(cells: list[str], separator: str) -> bool:
    """A title and its page, as in "Executive Compensation  41"."""
    return (
        separator.isspace()
        and (len(cells) < 4 or separator == " ")
        and bool(re.fullmatch(r"\d{1,3}", cells[-1]))
    )


def _is_headed(headings: list[str]) -> bool:
    """A lone word and a comma is a line of code."""
    return sum(map(bool, headings)) > 1


def _take(table: Table, row: str, at: int) -> bool:
    """Add the row's cells to the table, and say whether any of them counts."""
    cells = [Cell(cell.text, at + cell.start, at + cell.end) for cell in _cells(row, table.separator)]
    texts = [re.sub(_FORMULA, "", cell.text) for cell in cells]
    if table.separator == " ":
        # The table has lost its columns, so any word after the name may be the value.
        named = len(cells) > 2 and not texts[0].islower() and person_in(" ".join(texts[:2])) in ("P", "N")
        pairs = [(each, cell) for _, each in table.fields for cell in cells[2:30] if named]
        taken = [(0, each, cell, True) for each, cell in pairs if each.holds(cell.text)]
    else:
        ragged = table.separator in ("  ", ",") and not 0 <= len(cells) - len(table.headings) <= 2
        if len(cells) < 2 or (ragged and not person_in(texts[0])):
            return False
        filled = [(column, each) for column, each in table.fields if column < len(cells) and texts[column]]
        taken = [(column, each, cells[column], bool(each.holds(texts[column]))) for column, each in filled]
        named = any(fits for *_, fits in taken) and (
            table.of_people or any(map(is_person, table.headings, texts))
        )
    table.cells += taken
    table.of_people |= named and bool(taken)
    return any(fits and (named or not each.needs_person) for _, each, _, fits in taken)


def _cells(row: str, separator: str) -> list[Cell]:
    if separator in (" ", "  "):
        words = r"\S+" if separator == " " else r"\S+(?: \S+)*"
        return [Cell(cell[0], *cell.span()) for cell in re.finditer(words, row)]
    mark, cells = re.escape(separator), []
    for cell in re.finditer(rf'(?:^|(?<={mark})) *+(?:"((?:[^"]|"")*+)"[^{mark}]*|([^{mark}]*))', row):
        part = 2 if cell[1] is None else 1
        text = cell[part].strip(" *`\r")
        start = cell.start(part) + cell[part].find(text)
        cells.append(Cell(text, start, start + len(text)))
    return cells
