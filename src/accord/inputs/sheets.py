"""Writing a table's rows back with results beside them, so that no cell can run as a formula."""

import csv
import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

from accord.domain.base import Json
from accord.domain.errors import Refused, StorageError
from accord.inputs.tables import JSON_SUFFIXES, Table, column_key

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NUMBER = re.compile(r"[+-]?\d[\d.,]*%?")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?")
_NOT_XML = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
MAX_CELL = 32_767  # characters, in a workbook
MAX_DIGITS = 15  # that a workbook's number keeps

Pair = tuple[Json, Json]  # a row's own cells, and its result


def check_destination(out: Path, inputs: Iterable[Path]) -> None:
    if out.suffix.lower() not in (*JSON_SUFFIXES, ".csv", ".tsv", ".txt", ".xlsx", ""):
        raise Refused(f"Cannot write {out}: name it .csv, .xlsx or .jsonl.")
    require_apart([out], inputs)
    # A file is replaced whole, which takes the right to write in its folder as well.
    replaceable = _is_stream(out) or os.access(real(out).parent, os.W_OK)
    if out.is_dir() or not replaceable or (out.exists() and not os.access(out, os.W_OK)):
        raise Refused(f"Cannot write {out}: it is a folder, its folder is missing, or permission is denied.")


def require_apart(outputs: Iterable[Path | None], kept: Iterable[Path]) -> None:
    kept = list(kept)
    for out in filter(None, outputs):
        for path in kept:
            if real(out) == real(path) or (out.exists() and path.exists() and out.samefile(path)):
                raise Refused(f"Writing {out} would overwrite {path}. Name another file.")


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def digest_of(out: Path) -> str | None:
    """None where there is nothing that writing could lose."""
    if not out.is_file() or not out.stat().st_size:
        return None
    try:
        with out.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"


def write_table(out: Path, table: Table, pairs: Sequence[Pair], *, keep_old: bool) -> Path | None:
    """A full disk leaves the old file as it was. With `keep_old` it gets a numbered name, which is returned."""
    target = real(out)
    draft = out if _is_stream(out) else target.with_name(f".{target.name}.{os.getpid()}")
    try:
        if draft != out:
            draft.touch(target.stat().st_mode & 0o777 if target.exists() else 0o666)
        _write(draft, out.suffix.lower(), table, pairs)
        if draft == out:
            return None
        old = target.rename(_numbered(target)) if keep_old else None
        draft.replace(target)
        return old
    except OSError as error:
        if draft != out:
            draft.unlink(missing_ok=True)
        raise StorageError(
            f"Cannot write {out}: {error.strerror}. The same command writes it again without paying again."
        ) from error


def _is_stream(out: Path) -> bool:
    return out.exists() and not out.is_file()


def _numbered(path: Path) -> Path:
    names = (path.with_name(f"{path.stem}.{number}{path.suffix}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _write(path: Path, suffix: str, table: Table, pairs: Sequence[Pair]) -> None:
    """Input columns come first, as they were. A result column gives way to an input column of its name."""
    columns = table.columns | {key: table.columns.get(key, key) for cells, _ in pairs for key in cells}
    added = _free_names(pairs[0][1], columns)
    blank = dict.fromkeys(table.columns, "")

    def rows(flat: bool) -> Iterator[Json]:
        for cells, result in pairs:
            yield (
                blank
                | cells
                | {added[name]: _joined(each) if flat else each for name, each in result.items()}
            )

    headings = columns | {name: name for name in added.values()}
    lines: Iterable[list[Any]] = chain(
        [list(headings.values())], ([row.get(key) for key in headings] for row in rows(flat=True))
    )
    if suffix == ".xlsx":
        _write_workbook(path, lines)
        return
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        if suffix in JSON_SUFFIXES:
            opening, between, closing = ("[\n", ",\n", "\n]\n") if suffix == ".json" else ("", "\n", "\n")
            for index, row in enumerate(rows(flat=False)):
                file.write((between if index else opening) + json.dumps(row, ensure_ascii=False))
            file.write(closing)
            return
        if not all(json.dumps(pair, ensure_ascii=False).isascii() for pair in chain([headings], pairs)):
            file.write("\ufeff")  # without it, Excel misreads UTF-8
        delimiter = "\t" if suffix == ".tsv" else ";" if table.delimiter == ";" else ","
        csv.writer(file, delimiter=delimiter).writerows(map(_cell, line) for line in lines)


def _write_workbook(path: Path, lines: Iterable[list[Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Results")
    sheet.freeze_panes = "A2"

    def cell_of(value: Any) -> Any:
        cell = WriteOnlyCell(sheet, value := _typed(value))
        if isinstance(value, str):
            cell.data_type = "s"  # or a leading "=" would make it a formula
        return cell

    for line in lines:
        sheet.append([cell_of(value) for value in line])
    book.save(path)


def _typed(value: Any) -> Any:
    """A number only where it reads back as it was written, so that "007" and a long id stay text."""
    if value is None or value == "" or isinstance(value, bool | float):
        return None if value == "" else value
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if len(text) <= MAX_DIGITS and _PLAIN_NUMBER.fullmatch(text) and text != "-0":
        return float(text) if "." in text else int(text)
    text = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    return text if len(text) <= MAX_CELL else text[: MAX_CELL - 30] + " [cut: too long for a cell]"


def _joined(value: Any) -> Any:
    return " | ".join(value) if isinstance(value, list) else value


def _free_names(names: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
    used, free = set(map(column_key, taken)), {}
    for name in names:
        free[name] = name
        while free[name] in used:
            free[name] = f"accord_{free[name]}"
    return free


def _cell(value: Any) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
