"""ODS. A cell stores the text that it shows beside its value, so no format needs to be applied."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from xml.etree.ElementTree import Element

from accord.inputs.readers.marks import LOWERED, RAISED, STRUCK, Span, marked
from accord.inputs.readers.number_formats import general, iso_date
from accord.inputs.readers.package import Package, number
from accord.inputs.readers.parts import Gap
from accord.inputs.readers.symbols import in_font
from accord.inputs.readers.wording import IMAGES
from accord.inputs.readers.workbooks.model import MAX_COLUMNS, Cell, Range, Sheet, Tally, cell_name
from accord.inputs.text import Unreadable

_REFERENCE = re.compile(r'"[^"]*"|\[([^\[\]]*)\]')
_SPACING = {"s": " ", "tab": "\t", "line-break": "\n"}
_GROUPS = ("table-row-group", "table-header-rows", "table-rows")
Look = dict[str, str]  # a style's properties


def read_ods(package: Package, tally: Tally) -> Iterator[Sheet]:
    if package.tree("META-INF/manifest.xml").find(".//encryption-data") is not None:
        raise Unreadable("it is password-protected; save a copy without the password")
    content, common = package.tree("content.xml"), package.tree("styles.xml")
    book = _Book(common, content)
    for table in content.iterfind("body/spreadsheet/table"):
        yield _SheetReader(book, table, tally).read()


class _Book:
    def __init__(self, common: Element, content: Element) -> None:
        self.pages = {page.get("name"): page for page in common.iter("master-page")}
        self._styles = {
            style.get("name"): style for root in (common, content) for style in root.iter("style")
        }
        self._looks: dict[str | None, Look] = {}

    def look(self, name: str | None) -> Look:
        if name not in self._looks:
            self._looks[name] = {}  # in case a style is its own ancestor
            if name and (style := self._styles.get(name)) is not None:
                own = {key: value for part in style.iter() for key, value in part.items()}
                self._looks[name] = self.look(style.get("parent-style-name")) | own
        return self._looks[name]

    def text(self, holder: Element, look: Look) -> str:
        return "\n".join(marked(self._spans(line, look)) for line in holder if line.tag in ("p", "h"))

    def _spans(self, element: Element, look: Look) -> Iterator[Span]:
        look = look | self.look(element.get("style-name"))
        height = look.get("text-position", "0").split()[0].rstrip("%")
        shift = LOWERED if height == "sub" or number(height) < 0 else RAISED if number(height, 1) else ""
        struck = _strike(look)
        font = look.get("font-name", "")
        yield Span(_SPACING.get(element.tag) or in_font(element.text or "", font), shift, struck)
        for child in element:
            if child.tag not in ("page-number", "page-count", "sheet-name"):
                yield from self._spans(child, look)
            yield Span(in_font(child.tail or "", font), shift, struck)


class _SheetReader:
    def __init__(self, book: _Book, table: Element, tally: Tally) -> None:
        self._book, self._table, self._tally = book, table, tally
        self._look = book.look(table.get("style-name"))
        self._sheet = Sheet(table.get("name", ""), self._look.get("display") == "false")
        self._merged: list[Range] = []
        self._columns: list[Element] = []
        for column in table.iter("table-column"):
            self._columns += [column] * min(_repeats(column, "columns"), MAX_COLUMNS - len(self._columns))

    def read(self) -> Sheet:
        if self._sheet.hidden:
            return self._sheet
        at = 0
        for row in _rows(self._table):
            repeats, cells = _repeats(row, "rows"), []
            for cell in self._cells(row, at):
                self._tally.add(cell, repeats)
                cells.append(cell)
            self._sheet.cells += cells
            if cells:
                self._sheet.cells += [
                    replace(cell, row=at + down) for down in range(1, repeats) for cell in cells
                ]
            at += repeats
        self._sheet.merge(self._merged)
        self._add_asides()
        return self._sheet

    def _cells(self, row: Element, at: int) -> Iterator[Cell]:
        column = 0
        for each in row:
            repeats = min(_repeats(each, "columns"), MAX_COLUMNS - column)
            if len(each) or each.get("value-type") or each.get("formula"):
                yield from self._repeated(self._cell(each, row, at, column), row, repeats)
            if note := "\n".join(self._book.text(found, {}) for found in each.iterfind("annotation")):
                self._sheet.asides.append((f"{cell_name(at, column)} comment", note))
            if each.get("number-rows-spanned") or each.get("number-columns-spanned"):
                down, across = (
                    number(each.get(f"number-{way}-spanned"), 1) - 1 for way in ("rows", "columns")
                )
                self._merged.append(Range(at, column, at + down, column + max(across, 0)))
            column += repeats

    def _repeated(self, cell: Cell, row: Element, repeats: int) -> Iterator[Cell]:
        for column in (
            range(cell.column, cell.column + repeats) if cell.shown or cell.formula or cell.hidden else ()
        ):
            hidden = any(
                line.get("visibility", "visible") != "visible" for line in (row, self._heading(column))
            )
            yield replace(cell, column=column, hidden=cell.hidden or hidden)

    def _heading(self, column: int) -> Element:
        return self._columns[column] if column < len(self._columns) else Element("")

    def _cell(self, source: Element, row: Element, at: int, column: int) -> Cell:
        inherited = row.get("default-cell-style-name") or self._heading(column).get("default-cell-style-name")
        look = self._book.look(source.get("style-name") or inherited)
        cell = Cell(at, column, self._book.text(source, look), formula=_formula(source.get("formula", "")))
        if date := source.get("date-value"):
            shown = iso_date(datetime.fromisoformat(date)) if date[4:5] == "-" else date
            cell.shown = marked([Span(shown, mark=_strike(look))])
        elif value := source.get("value"):
            self._add_exact(cell, float(value), source)
        elif source.find("p") is None:
            cell.shown = source.get("string-value") or source.get("boolean-value", "").upper()
            cell.shown = cell.shown or source.get("time-value", "")
            cell.unsaved = bool(cell.formula) and not source.get("value-type")
        return cell

    @staticmethod
    def _add_exact(cell: Cell, value: float, source: Element) -> None:
        """The shown text may be in any locale's form, so the value is given unless that text plainly is the value."""
        percent = source.get("value-type") == "percentage"
        exact = general(value * 100 if percent else value)
        digits = "".join(each for each in cell.shown if each in "0123456789.,")
        plain = re.fullmatch(r"(\d{1,3}(,\d{3})+|\d+)(\.\d+)?", digits)
        same = plain and math.isclose(float(digits.replace(",", "")), abs(float(exact)), rel_tol=1e-14)
        if source.find("p") is None:
            cell.shown = exact + "%" * percent
        elif not cell.shown:
            cell.hidden = bool(value)
        elif source.get("value-type") != "error" and not (
            same and (value >= 0 or {*"-(\u2212"} & {*cell.shown})
        ):
            cell.exact = exact + "%" * percent

    def _add_asides(self) -> None:
        sheet, book = self._sheet, self._book
        for margin in book.pages.get(self._look.get("master-page-name"), ()):
            if margin.get("display") != "false" and margin.tag in ("header", "footer"):
                text = "\t".join(book.text(part, {}) for part in (margin, *margin)).strip()
                sheet.asides += [(margin.tag, text)] if sheet.cells and text.strip("/ \t") else []
        for tag in ("text-box", "custom-shape"):
            sheet.asides += [("text box", book.text(box, {})) for box in self._table.iter(tag)]
        for tag, reason in (("image", IMAGES), ("object", "charts and embedded files")):
            sheet.gaps += [Gap(reason)] if self._table.find(f".//{tag}") is not None else []


def _strike(look: Look) -> str:
    return "" if look.get("text-line-through-style", "none") == "none" else STRUCK


def _rows(parent: Element) -> Iterator[Element]:
    for child in parent:
        if child.tag == "table-row":
            yield child
        elif child.tag in _GROUPS:
            yield from _rows(child)


def _repeats(element: Element, way: str) -> int:
    return max(number(element.get(f"number-{way}-repeated"), 1), 1)


def _formula(written: str) -> str:
    """As the formula bar shows it: `of:=SUM([.A1:.B2])` is `SUM(A1:B2)`."""

    def reference(found: re.Match[str]) -> str:
        return found[0] if found[1] is None else found[1].removeprefix(".").replace(":.", ":")

    return _REFERENCE.sub(reference, written.partition("=")[2]).replace("$$", "")
