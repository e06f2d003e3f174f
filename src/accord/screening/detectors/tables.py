"""Tables of people: `name,salary` over `Jane Roe,182000`."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from accord.screening.detectors.fields import CUE, STAFF, Field, fields_under, heading_of, is_person
from accord.screening.detectors.people import person_in
from accord.screening.detectors.text import Hit

LONGEST_ROW = 20_000


class Table(NamedTuple):
    separator: str
    headings: list[str]
    fields: list[tuple[int, Field]]


def tables(text: str) -> Iterator[Hit]:
    if "\n" not in text:
        return
    table, at = None, 0
    for line in text.split("\n"):
        row = _without_markup(line[:LONGEST_ROW])
        hits: list[Hit] = list(_row(table, row, at)) if table else []
        yield from hits
        if not hits:
            table = _header(row) or (table if table and _continues(table, row) else None)
        at += len(line) + 1


def _without_markup(row: str) -> str:
    if "</" not in row:
        return row
    return re.sub(r"</?[a-z]+(?: [^<>]*)?>|&nbsp;", "", re.sub(r"</t[dh]>", "|", row))


def _continues(table: Table, row: str) -> bool:
    """Blank rows and one-cell subheadings do not end a table; a sentence does."""
    return len(row.split()) < 6 or (table.separator in row and not row.rstrip().endswith("."))


def _header(row: str) -> Table | None:
    separator = next((mark for mark in ("\t", "|", ";", ",", "  ", " ") if mark in row.strip()), None)
    if (
        not separator
        or not re.search(CUE, row.lower())
        or re.search(r"[={]|: |\w\(\w+,|\w\.[A-Za-z]|[.,:(]\s*$", row.rstrip(","))
    ):
        return None
    cells = _cells(row, separator)
    headings = [heading_of(cell) for cell in cells]
    if separator == " " and not (len(cells) <= 12 and re.fullmatch(rf"name|{STAFF}", headings[0])):
        return None
    fields = [(column, field) for column, heading in enumerate(headings) for field in fields_under(heading)]
    is_data = any(re.search(r"\d{5}|\d,\d{3}|@", cell) for cell in cells)
    return Table(separator, headings, fields) if fields and not is_data and _is_headed(headings) else None


def _is_headed(headings: list[str]) -> bool:
    """A lone word and a comma is a line of code."""
    return sum(map(bool, headings)) > 1


def _row(table: Table, row: str, at: int) -> Iterator[Hit]:
    if table.separator == " ":
        yield from _unaligned_row(table, row, at)
        return
    cells = _cells(row, table.separator)
    ragged = table.separator in ("  ", ",") and not 0 <= len(cells) - len(table.headings) <= 2
    if len(cells) < 2 or (ragged and not person_in(cells[0])):
        return
    filled = [(cells[column], field) for column, field in table.fields if column < len(cells)]
    held = [(cell, field) for cell, field in filled if cell and field.holds(cell)]
    of_a_person = bool(held) and any(map(is_person, table.headings, cells))
    for cell, field in held:
        if of_a_person or not field.needs_person:
            yield Hit(field.kind, at + _offset(cell, row), field.what)


def _offset(cell: str, row: str) -> int:
    """Of the whole cell where that can be told, since "900" is also part of "E900"."""
    return max(0, f"{row}\t".find(f"\t{cell}\t") + 1 or row.find(cell))


def _unaligned_row(table: Table, row: str, at: int) -> Iterator[Hit]:
    """A PDF's table comes without its columns, so any word after the name may be the value."""
    words = row.split()[:30]
    if person_in(" ".join(words[:2])) in ("P", "N"):
        for _, field in table.fields:
            if any(map(field.holds, words[2:])):
                yield Hit(field.kind, at, field.what)


def _cells(row: str, separator: str) -> list[str]:
    if separator.isspace() and separator != "\t":
        return re.split(f"{separator} *", row.strip())
    cells = next(csv.reader([row.replace("\r", "")], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip(" *`") for cell in cells]
