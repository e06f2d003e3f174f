"""Rows from CSV, JSON Lines or a workbook, as people save them. A bad row is marked, and the rest are kept."""

import csv
import gzip
import json
import re
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from accord.domain.base import Json
from accord.domain.errors import Refused
from accord.inputs.readers.workbooks import Cell, Sheet, is_workbook, read_workbook
from accord.inputs.shifts import Shift, shift_in
from accord.inputs.text import Unreadable, decode

MAX_BYTES = 200 * 2**20
MAX_ROW = 1_000_000  # characters
MAX_COLUMNS = 1000
MAX_TITLE = 30  # lines above the header
TITLE_CHARS = 100_000  # in which the header is looked for
DELIMITERS = ",;\t|"
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
FENCE = "```"  # around a table that was copied from a chat
TOO_LONG = f"it is longer than {MAX_ROW:,} characters"
TOO_BIG = f"it holds more than {MAX_BYTES // 2**20} MB; split it"

_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")


class Record(NamedTuple):
    line: int
    cells: list[str]
    problem: str
    text: str  # as it was written


@dataclass(frozen=True)
class Row:
    line: int
    cells: Json  # under the file's own column names
    problem: str = ""
    shown: dict[str, str] = field(
        default_factory=dict
    )  # where a workbook shows a cell otherwise than it holds it
    unusable: dict[str, str] = field(default_factory=dict)  # why a cell may not be sent
    shift: Shift | None = None

    def fault(self, sent: Collection[str]) -> str:
        """Why these columns of the row cannot be sent, or "" if they can."""
        unusable = (f"its {name!r} {why}" for name, why in self.unusable.items() if name in sent)
        return (
            self.problem or next(unusable, "") or (self.shift.fault(self.cells, sent) if self.shift else "")
        )


@dataclass(frozen=True)
class Table:
    rows: Iterator[Row]
    # Each key of a row, with its heading as written. Empty for JSON, where each row has keys of its own.
    columns: dict[str, str] = field(default_factory=dict)
    delimiter: str = ","


def column_key(name: str) -> str:
    """A column's name, without the differences that people do not mean."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


class NoHeader(Unreadable):
    """No line names a known column."""


def read_table(path: Path, known: Collection[str]) -> Table:
    """The header is the line that holds the most of the `known` plain names, or if none are given, the first."""
    try:
        data = _read(path)
        if is_workbook(data):
            return _from_workbook(data, known)
        text = decode(data)
        if not text or text.isspace():
            raise Unreadable("it is empty")
        return Table(_from_json(text)) if _is_json(path, text) else _from_csv(text, known)
    except Unreadable as error:
        raise (NoHeader if isinstance(error, NoHeader) else Refused)(
            f"Cannot read {path}: {error}."
        ) from None


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = (gzip.open(file) if file.peek(2)[:2] == b"\x1f\x8b" else file).read(MAX_BYTES + 1)  # noqa: SIM115
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise Unreadable("its compression is damaged") from None
    except OSError as error:
        raise Unreadable(str(error.strerror).lower()) from None
    if len(data) > MAX_BYTES:
        raise Unreadable(TOO_BIG)
    return data


def _is_json(path: Path, text: str) -> bool:
    named = {suffix.lower() for suffix in path.suffixes[-2:]} & set(JSON_SUFFIXES)
    return bool(named or re.match(r'\s*(\[\s*)?\{\s*"', text))


def _from_json(text: str) -> Iterator[Row]:
    if re.match(r"\s*\[", text) and isinstance(items := _parsed(text), list):
        return (_json_row(number, item) for number, item in enumerate(items, 1))
    lines = ((number, line[0].strip()) for number, line in enumerate(_LINE.finditer(text), 1))
    return (
        _json_line(number, line) for number, line in lines if line and not line.startswith(("#", "//", FENCE))
    )


def _json_line(number: int, line: str) -> Row:
    if len(line) > MAX_ROW:
        return Row(number, {"unread": line}, TOO_LONG)
    item = _parsed(line.removesuffix(","))
    if isinstance(item, Exception):
        return Row(number, {"unread": line}, f"it is not valid JSON ({getattr(item, 'msg', 'too large')})")
    return _json_row(number, item)


def _json_row(number: int, item: Any) -> Row:
    if isinstance(item, dict):
        return Row(number, item)
    return Row(number, {"unread": item}, "it is not a JSON object")


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, strict=False, parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        return error


def _from_csv(text: str, known: Collection[str]) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    number, start, delimiter = _find_header(text, known)
    records = _records(text, number, start, delimiter)
    _, header, _, heading_line = next(records)
    if len(header) > MAX_COLUMNS:
        raise Unreadable(f"it has more than {MAX_COLUMNS:,} columns")
    if len(header) == 1:
        # Nobody quotes the commas in a plain list of questions.
        records, delimiter = islice(_records(text, number, start, "\x1f"), 1, None), ","
    columns = _named(header)
    spaced = f"{delimiter} " in heading_line
    filled = (
        record for record in records if any(map(str.strip, record.cells)) and record.text.strip() != FENCE
    )
    rows = (_csv_row(record, columns, delimiter, spaced=spaced) for record in filled)
    return Table(_completed(rows, columns, known), columns, delimiter)


def _completed(rows: Iterator[Row], columns: dict[str, str], known: Collection[str]) -> Iterator[Row]:
    """Without repeated headers. A row that stops short has the known columns all the same, empty."""
    blank = [name for name in columns if column_key(name) in known]
    for row in rows:
        if row.cells != columns:
            row.cells.update({name: "" for name in blank if name not in row.cells})
            yield row


def _find_header(text: str, known: Collection[str]) -> tuple[int, int, str]:
    """Its line's number, where that begins, and its delimiter."""
    top = text[:TITLE_CHARS]

    def fit(place: tuple[int, int, str]) -> tuple[int, bool]:
        return _fit(next(_records(top, *place)).cells, known)

    lines = enumerate(islice(_LINE.finditer(top), MAX_TITLE), 1)
    places = [(number, line.start(), delimiter) for number, line in lines for delimiter in DELIMITERS]
    best = max(places, key=fit)
    if known and not fit(best)[0]:
        raise NoHeader(f"it needs a header line that names a column {next(iter(known))!r}")
    return best


def _fit(cells: list[str], known: Collection[str]) -> tuple[int, bool]:
    """How like a header a line is."""
    return len({column_key(cell) for cell in cells if len(cell) < 100} & set(known)), len(cells) > 1


def _records(text: str, number: int, start: int, delimiter: str) -> Iterator[Record]:
    """Strict reading keeps a stray quote from swallowing the rows below it."""
    swallowed = 0  # lines before this one were run over by a stray quote, and are not searched again
    while first := _LINE.match(text, start):
        taken: list[re.Match[str]] = []
        problem = ""
        lines = islice(_lines(text, start, taken), 1 if number < swallowed else None)
        try:
            cells = next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
        except csv.Error:
            swallowed, taken = max(swallowed, number + len(taken) - 1), [first]
            cells, problem = _one_line(first[0].rstrip("\r\n"), delimiter)
        end = taken[-1].end()
        yield Record(number, cells, TOO_LONG if end - start > MAX_ROW else problem, text[start:end])
        number, start = number + len(taken), end


def _lines(text: str, start: int, taken: list[re.Match[str]]) -> Iterator[str]:
    for line in _LINE.finditer(text, start):
        taken.append(line)
        yield line[0]


def _one_line(line: str, delimiter: str) -> tuple[list[str], str]:
    if line.count('"') % 2:
        return line.split(delimiter), "a quotation mark is opened and never closed"
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)), ""


def _named(header: list[str]) -> dict[str, str]:
    """Every column gets a name of its own, so that none is lost."""
    names: dict[str, str] = {}
    for number, cell in enumerate(header, 1):
        name = cell.strip() or f"column {number}"
        names[f"{name} ({number})" if name in names else name] = cell
    return names


def _csv_row(record: Record, columns: Collection[str], delimiter: str, *, spaced: bool) -> Row:
    line, cells, problem, text = record
    row = dict(zip(columns, cells, strict=False))
    if any(map(str.strip, cells[len(columns) :])):
        row["unread"] = delimiter.join(cells[len(columns) :])
        problem = problem or (
            f"it has {len(cells)} cells under {len(columns)} columns; "
            f"put double quotes around a cell that holds {delimiter!r}"
        )
    shift = shift_in(text, len(columns), delimiter, spaced=spaced) if len(columns) > 1 else None
    return Row(line, row, problem, shift=shift)


def _from_workbook(data: bytes, known: Collection[str]) -> Table:
    """The first visible sheet that has a header."""
    for sheet in read_workbook(data, MAX_BYTES):
        if not sheet.hidden and (table := _from_sheet(sheet, known)):
            return table
    raise NoHeader(f"no sheet has a column named {next(iter(known))!r}" if known else "it is empty")


def _from_sheet(sheet: Sheet, known: Collection[str]) -> Table | None:
    lines = [list(cells) for _, cells in groupby(sheet.cells, lambda cell: cell.row)]
    fits = [_fit([cell.shown for cell in cells], known) for cells in lines[:MAX_TITLE]]
    if not fits or (known and not max(fits)[0]):
        return None
    header, *body = lines[fits.index(max(fits)) :]
    used = sorted({cell.column for cells in (header, *body) for cell in cells})
    if len(used) > MAX_COLUMNS:
        raise Unreadable(f"it has more than {MAX_COLUMNS:,} columns")
    headings = {cell.column: cell.shown for cell in header}
    columns = _named([headings.get(column, "") for column in used])
    names = dict(zip(used, columns, strict=True))
    rows = (
        _sheet_row(cells, names)
        for cells in body
        if any(cell.shown.strip() or cell.unsaved for cell in cells)
    )
    return Table(_completed(rows, columns, known), columns)


def _sheet_row(cells: list[Cell], names: dict[int, str]) -> Row:
    named = {names[cell.column]: cell for cell in cells}
    values = {name: cell.exact or cell.shown for name, cell in named.items()}
    shown = {name: f"{cell.shown} (exactly {cell.exact})" for name, cell in named.items() if cell.exact}
    unusable = {name: "is hidden in the workbook" for name, cell in named.items() if cell.hidden}
    unsaved = "is a formula with no saved value; open the workbook and save it"
    unusable |= {name: unsaved for name, cell in named.items() if cell.unsaved}
    problem = "it is hidden in the workbook" if all(cell.hidden for cell in cells) else ""
    too_long = sum(map(len, values.values())) > MAX_ROW
    return Row(cells[0].row + 1, values, TOO_LONG if too_long else problem, shown, unusable)
