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


class Cell(NamedTuple):
    text: str
    start: int
    end: int


@dataclass
class Table:
    separator: str
    headings: list[str]
    fields: list[tuple[int, Field]]
    held: list[tuple[Field, Hit]] = field(default_factory=list)
    of_people: bool = False

    def hits(self) -> list[Hit]:
        """One row that names a person speaks for the column, since a rare name is not recognised."""
        return [hit for column, hit in self.held if self.of_people or not column.needs_person]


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
    separator = next((mark for mark in ("\t", "|", ";", ",", "  ", " ") if mark in row.strip()), None)
    if (
        not separator
        or (separator == " " and not re.match(rf"(?i)\W*(?:name|{STAFF})\W", row))
        or not re.search(CUE, row.lower())
        or re.search(r"[={]|: |\w\(\w{1,40},|\w\.[A-Za-z]|[.,:(]$", row.rstrip(",").rstrip())
    ):
        return None
    cells = [cell.text for cell in _cells(row, separator)]
    if separator == " " and len(cells) > 12:
        return None
    headings = [heading_of(cell) for cell in cells]
    fields = [(column, each) for column, heading in enumerate(headings) for each in fields_under(heading)]
    is_data = any(re.search(r"\d{5}|\d,\d{3}|@", cell) for cell in cells)
    return Table(separator, headings, fields) if fields and not is_data and _is_headed(headings) else None


def _is_headed(headings: list[str]) -> bool:
    """A lone word and a comma is a line of code."""
    return sum(map(bool, headings)) > 1


def _take(table: Table, row: str, at: int) -> bool:
    """Add the row's values to the table, and say whether it has any that count."""
    cells = _cells(row, table.separator)
    texts = [cell.text for cell in cells]
    if table.separator == " ":
        # The table has lost its columns, so any word after the name may be the value.
        named = len(cells) > 2 and person_in(" ".join(texts[:2])) in ("P", "N")
        held = [
            (cell, each)
            for _, each in table.fields
            for cell in cells[2:30]
            if named and each.holds(cell.text)
        ]
    else:
        ragged = table.separator in ("  ", ",") and not 0 <= len(cells) - len(table.headings) <= 2
        if len(cells) < 2 or (ragged and not person_in(texts[0])):
            return False
        filled = [(cells[column], each) for column, each in table.fields if column < len(cells)]
        held = [(cell, each) for cell, each in filled if cell.text and each.holds(cell.text)]
        named = bool(held) and (table.of_people or any(map(is_person, table.headings, texts)))
    table.held += [(each, Hit(each.kind, at + cell.start, at + cell.end, each.what)) for cell, each in held]
    table.of_people |= named and bool(held)
    return any(named or not each.needs_person for _, each in held)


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
