"""XLSX, cited by cell. Sheets are streamed: a full load makes an object for every cell of a merged range."""

import html
import io
import re
from collections.abc import Iterator
from datetime import date, datetime, time
from typing import Any
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring  # type: ignore[import-untyped]
from openpyxl import load_workbook
from openpyxl.comments.comment_sheet import CommentSheet
from openpyxl.packaging.relationship import get_dependents

from accord.domain.context import Passage
from accord.inputs.readers.parts import Gap, Parts, row, some
from accord.inputs.text import Unreadable

MAX_CELLS = 300_000
MAX_GRID = 20_000_000  # cells of a sheet, with the empty ones between them
_PAGE_MARGIN = rb"<(?:\w+:)?(?:odd|even|first)(Header|Footer)(?: [^<>]*)?>([^<]+)"
_MARGIN_CODES = r'&"[^"]*"|&K\w{6}|&\d+|&[A-Z]'


def read_xlsx(data: bytes) -> Parts:
    values, formulas = (
        load_workbook(io.BytesIO(data), read_only=True, data_only=saved, keep_links=False)
        for saved in (True, False)
    )
    archive = ZipFile(io.BytesIO(data))
    for sheet, written in zip(values.worksheets, formulas.worksheets, strict=True):
        if sheet.sheet_state == "visible":
            yield from _sheet(sheet, written, archive)
        else:
            yield Gap(f"the hidden sheet {sheet.title}")
    for folder, reason in (("xl/media/", "images, and any text in them"), ("xl/charts/", "charts")):
        if any(name.startswith(folder) for name in archive.namelist()):
            yield Gap(reason)


def _sheet(sheet: Any, written: Any, archive: ZipFile) -> Parts:
    path = sheet._worksheet_path
    markup = archive.read(path)
    if markup.count(b"</c>") > MAX_CELLS:
        raise Unreadable(f"a sheet has more than the limit of {MAX_CELLS:,} filled cells")
    title = [Passage(text=f"Sheet: {sheet.title}", place=f"{sheet.title}!name", joint="\n\n")]
    for passage in _cells(sheet):
        yield from title
        yield passage
        title = []
    if re.search(rb"<(?:\w+:)?f[ >]", markup) and (missing := _uncomputed(sheet, written)):
        yield Gap(f"formulas with no saved value (open the file and save it again): {some(missing)}")
    yield from _margins(markup, sheet.title)
    yield from _attachments(archive, path, sheet.title)


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut the sheet short
    visited = 0
    for cells in sheet.iter_rows():
        if (visited := visited + len(cells) + 1) > MAX_GRID:
            raise Unreadable(f"a sheet spans more than the limit of {MAX_GRID:,} cells")
        yield cells


def _cells(sheet: Any) -> Iterator[Passage]:
    for cells in _rows(sheet):
        filled = (cell for cell in cells if cell.value is not None)
        yield from row((cell.column - 1, f"{sheet.title}!{cell.coordinate}", _shown(cell)) for cell in filled)


def _uncomputed(sheet: Any, written: Any) -> list[str]:
    """A formula that gave empty text has no value either, but its type is "str"."""
    return [
        f"{sheet.title}!{formula.coordinate}"
        for values, formulas in zip(_rows(sheet), _rows(written), strict=True)
        for value, formula in zip(values, formulas, strict=True)
        if formula.data_type == "f" and value.value is None and value.data_type != "str"
    ]


def _shown(cell: Any) -> str:
    """With the unit that its format gives it, but never rounded."""
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return date.isoformat(value)
    if isinstance(value, int | float):
        return _number(value, cell.number_format.partition(";")[0])
    return str(value)


def _number(value: float, layout: str) -> str:
    if "%" in re.sub(r'"[^"]*"|[\\_*].', "", layout):
        return f"{value * 100:.13g}%"
    digits = str(abs(value)) if isinstance(value, int) else f"{abs(value):.15g}"
    if re.fullmatch(r"0[0\\ -]+", layout) and digits.isdigit():  # a code with leading zeros
        digits = digits.zfill(layout.count("0"))
    # "[$€-407]" names a currency and a locale, and "[$-409]" a locale alone.
    currency = re.search(r"(?<=\[\$)[^\]-]+|(?<![\[_])[$£€¥₹]", layout)
    typed_percent = "%" if "%" in layout else ""  # a literal sign, which does not scale the value
    return ("-" if value < 0 else "") + (currency[0] if currency else "") + digits + typed_percent


def _margins(markup: bytes, title: str) -> Iterator[Passage]:
    """What is printed above and below each page, where a confidentiality marking usually stands."""
    for kind, codes in re.findall(_PAGE_MARGIN, markup[markup.rfind(b"sheetData") :]):
        pieces = html.unescape(re.sub(r"_x000[aAdD]_", "\n", codes.decode())).split("&&")
        if text := "&".join(re.sub(_MARGIN_CODES, "\t", piece) for piece in pieces).strip():
            yield Passage(text=text, place=f"{title}!{kind.decode().lower()}")


def _attachments(archive: ZipFile, path: str, title: str) -> Parts:
    folder, _, name = path.rpartition("/")
    links = f"{folder}/_rels/{name}.rels"
    for link in get_dependents(archive, links) if links in archive.namelist() else []:
        if link.Type.endswith("/comments"):
            tree: Any = fromstring(archive.read(link.target))
            notes: Any = CommentSheet.from_tree(tree)
            yield from (Passage(text=note.text, place=f"{title}!{at} comment") for at, note in notes.comments)
        elif link.Type.endswith("/drawing") and b"txBody" in archive.read(link.target):
            yield Gap(f"text boxes on the sheet {title}")
