"""XLS, the workbook of Excel 97 to 2003 and earlier, through xlrd."""

import io
import re
import struct
from collections.abc import Iterator
from itertools import compress
from typing import Any

import xlrd
import xlrd.formula
from xlrd.compdoc import CompDoc, CompDocError

from accord.inputs.readers.marks import LOWERED, RAISED, STRUCK, Span, marked
from accord.inputs.readers.number_formats import BUILT_IN, show_number, show_text
from accord.inputs.readers.parts import Gap
from accord.inputs.readers.symbols import in_font
from accord.inputs.readers.workbooks.margins import margin_text
from accord.inputs.readers.workbooks.model import UNKNOWN_FORMULA, Cell, Range, Sheet, Tally, cell_name
from accord.inputs.text import Unreadable

PROTECTED = "it is password-protected; save a copy without the password"
# The kinds of record that xlrd passes over, from [MS-XLS] 2.3.
FORMULA, END, HEADER, FOOTER, DRAWING, SHARED_FORMULA = 0x06, 0x0A, 0x14, 0x15, 0x5D, 0x4BC
STRINGS, STRING_CELL = 0xFC, 0xFD
COMMENT_SHAPE, LIST_SHAPE = 0x19, 0x14
# xlrd writes 2 as 2.0, and another sheet's B4 as B4:B4.
_PADDING = re.compile(r'("[^"]*")|(?<=\d)\.0(?!\d)|(?<=!)([$A-Z]+\d+):\2(?!\d)')
_SHIFTS = {1: RAISED, 2: LOWERED}


def read_xls(data: bytes, tally: Tally) -> Iterator[Sheet]:
    book = _open(data)
    for index, name in enumerate(book.sheet_names()):
        sheet = Sheet(name, bool(book._sheet_visibility[index]))
        if not sheet.hidden:
            _fill(sheet, book, index, tally)
        if len(book._all_sheets_map) > book.nsheets:
            sheet.gaps.append(Gap("sheets that hold a chart or macros"))
        yield sheet


def _fill(sheet: Sheet, book: Any, index: int, tally: Tally) -> None:
    source, formulas = book.sheet_by_index(index), _scan(book, index, sheet)
    for row in range(source.nrows):
        for column, kind in compress(enumerate(kinds := source.row_types(row)), kinds):
            if kind != xlrd.XL_CELL_BLANK:
                sheet.cells.append(_cell(book, source, row, column, formulas))
                tally.add(sheet.cells[-1])
    sheet.merge(Range(top, left, bottom - 1, right - 1) for top, bottom, left, right in source.merged_cells)
    sheet.asides += [(f"{cell_name(*at)} comment", note.text) for at, note in source.cell_note_map.items()]
    book.unload_sheet(index)


def _open(data: bytes) -> Any:
    log = io.StringIO()  # xlrd's warnings quote the file, and would reach standard output
    stream = _recounted(_workbook_stream(data, log))
    try:
        return xlrd.open_workbook(
            file_contents=stream, logfile=log, formatting_info=True, on_demand=True, ragged_rows=True
        )
    except xlrd.biffh.XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable(PROTECTED) from None
        raise


def _workbook_stream(data: bytes, log: io.StringIO) -> bytes:
    try:
        container = CompDoc(data, log, ignore_workbook_corruption=True)
    except CompDocError:
        raise Unreadable("it is damaged or password-protected") from None
    if any(entry.name == "EncryptedPackage" for entry in container.dirlist):
        raise Unreadable(PROTECTED)
    if stream := container.get_named_stream("Workbook") or container.get_named_stream("Book"):
        return bytes(stream)
    raise Unreadable("it is in an old Office format, or is an Outlook message; save it as DOCX, PPTX or EML")


def _recounted(stream: bytes) -> bytes:
    """Some programs miscount the table of strings, which Excel ignores and xlrd does not. Cells tell the true count."""
    at = table = used = 0
    while at + 14 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        if kind == STRINGS:
            table = table or at
        elif kind == STRING_CELL:
            used = max(used, struct.unpack_from("<I", stream, at + 10)[0] + 1)
        at += 4 + size
    return stream[: table + 8] + struct.pack("<I", used) + stream[table + 12 :] if table else stream


def _cell(book: Any, source: Any, row: int, column: int, formulas: dict[tuple[int, int], str]) -> Cell:
    kind, value = source.cell_type(row, column), source.cell_value(row, column)
    style = book.xf_list[source.cell_xf_index(row, column)]
    code = getattr(book.format_map.get(style.format_key), "format_str", None) or "General"
    code = (
        BUILT_IN.get(style.format_key, code)
        if code == xlrd.formatting.std_format_strings.get(style.format_key)
        else code
    )
    cell = Cell(row, column, "", formula=formulas.get((row, column), ""))
    runs = [(0, style.font_index)]
    if kind == xlrd.XL_CELL_TEXT:
        runs += source.rich_text_runlist_map.get((row, column), [])
    elif kind == xlrd.XL_CELL_BOOLEAN:
        value = "TRUE" if value else "FALSE"
    elif kind == xlrd.XL_CELL_ERROR:
        value = xlrd.error_text_from_code.get(value, "#N/A")
    else:
        shown, cell.exact = show_number(value, code, bool(book.datemode))
        cell.hidden, value = bool(value and not shown), shown
    cell.shown = _in_fonts(book, value, runs)
    if kind == xlrd.XL_CELL_TEXT:
        cell.shown = show_text(cell.shown, code)
        cell.hidden = bool(value and not cell.shown)
    lines = (source.rowinfo_map.get(row), source.colinfo_map.get(column))
    cell.hidden |= any(line.hidden for line in lines if line)
    return cell


def _in_fonts(book: Any, text: str, runs: list[tuple[int, int]]) -> str:
    spans = []
    for (start, index), (end, _) in zip(runs, [*runs[1:], (len(text), 0)], strict=True):
        font = book.font_list[index if index < len(book.font_list) else 0]
        spans.append(
            Span(
                in_font(text[start:end], font.name),
                _SHIFTS.get(font.escapement, ""),
                STRUCK * font.struck_out,
            )
        )
    return marked(spans)


def _scan(book: Any, index: int, sheet: Sheet) -> dict[tuple[int, int], str]:
    """Each cell's formula. Headers, footers and drawings are noted on the sheet."""
    written: dict[tuple[int, int], bytes] = {}
    shared: dict[bytes, bytes] = {}
    for kind, body in _records(book.mem, book._sh_abs_posn[index]):
        if kind == FORMULA:
            written[struct.unpack_from("<HH", body)] = body[22 : 22 + struct.unpack_from("<H", body, 20)[0]]
        elif kind == SHARED_FORMULA and written:  # it follows the first cell that uses it
            shared[written[next(reversed(written))]] = body[10 : 10 + struct.unpack_from("<H", body, 8)[0]]
        elif kind in (HEADER, FOOTER) and body:
            text = _string(book, body)
            sheet.asides.append(("header" if kind == HEADER else "footer", margin_text(text)))
        elif kind == DRAWING and body[4:5] not in (bytes([COMMENT_SHAPE]), bytes([LIST_SHAPE])):
            sheet.gaps.append(Gap(f"images, charts and text boxes on the sheet {sheet.name}"))
    return {
        at: _formula(book, at, shared.get(tokens, tokens), tokens in shared) for at, tokens in written.items()
    }


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    """A chart's records are nested in its sheet's, between a start and an end of their own."""
    depth = 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        depth += (kind in xlrd.biffh.bofcodes) - (kind == END)
        if depth <= 0:
            return
        if depth == 1:
            yield kind, bytes(stream[at + 4 : at + 4 + size])
        at += 4 + size


def _string(book: Any, body: bytes) -> str:
    if book.biff_version >= 80:
        return str(xlrd.biffh.unpack_unicode(body, 0))
    return str(xlrd.biffh.unpack_string(body, 0, book.encoding))


def _formula(book: Any, at: tuple[int, int], tokens: bytes, is_shared: bool) -> str:
    kind = xlrd.formula.FMLA_TYPE_SHARED if is_shared else xlrd.formula.FMLA_TYPE_CELL
    try:
        text = xlrd.formula.decompile_formula(book, tokens, len(tokens), kind, *at)
    except Exception:  # xlrd knows most of the tokens, and fails in many ways on the rest
        return UNKNOWN_FORMULA
    if not text or "SHARED FMLA" in text or "?" in "".join(text.split('"')[::2]):
        return UNKNOWN_FORMULA
    return _PADDING.sub(r"\1\2", text)
