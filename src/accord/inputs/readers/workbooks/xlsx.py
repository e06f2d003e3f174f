"""XLSX. Sheets are streamed, and only filled cells cost anything.

openpyxl refuses a workbook for markup that holds no data and misses Strict ones, and calamine gives no number formats.
"""

from collections.abc import Iterator
from datetime import datetime
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import Element

from accord.inputs.readers.drawings import Drawings
from accord.inputs.readers.marks import STRUCK, Span, marked
from accord.inputs.readers.number_formats import BUILT_IN, iso_date, show_number, show_text
from accord.inputs.readers.package import Package, is_on, number
from accord.inputs.readers.parts import Gap
from accord.inputs.readers.wording import IMAGES
from accord.inputs.readers.workbooks.margins import margin_text
from accord.inputs.readers.workbooks.model import (
    MAX_COLUMNS,
    UNKNOWN_FORMULA,
    Cell,
    Range,
    Sheet,
    Tally,
    check_count,
    row_and_column,
)
from accord.inputs.readers.workbooks.xlsx_text import Font, TextReader, font_of, in_fonts, unescaped

MAX_FORMULA = 8192  # Excel's own limit


class Style(NamedTuple):
    code: str = "General"
    font: Font = Font()
    filled: bool = False


def read_xlsx(package: Package, tally: Tally) -> Iterator[Sheet]:
    main = package.main()
    book = package.tree(main)
    shared = _Shared(package, main, book)
    for entry in book.iterfind("sheets/sheet"):
        sheet = Sheet(unescaped(entry.get("name", "")), entry.get("state", "visible") != "visible")
        if not (path := package.target(main, entry.get("id"))):
            sheet.gaps.append(Gap(f"the sheet {sheet.name}, which is missing from the file"))
        elif not sheet.hidden:
            _SheetReader(sheet, shared, tally).read(package.open(path))
            _add_asides(sheet, package, path)
        if any(cell.formula for cell in sheet.cells):
            sheet.asides += shared.take_names()
        yield sheet


class _Shared:
    """What all the sheets of a workbook use."""

    def __init__(self, package: Package, main: str, book: Element) -> None:
        self.from_1904 = any(is_on(each.get("date1904")) for each in book.iter("workbookPr"))
        styles = package.part(main, "styles")
        self.styles = _styles(styles)
        rules = enumerate(styles.iterfind("dxfs/dxf"))
        self.changing_rules = {
            at for at, rule in rules if rule.find("numFmt") is not None or font_of(rule).struck
        }
        self._names = [
            ("named range", f"{each.get('name')} = {each.text}")
            for each in book.iter("definedName")
            if each.text and not (is_on(each.get("hidden")) or each.get("name", "_xl").startswith("_xl"))
            if "#REF!" not in each.text
        ]
        strings = TextReader()
        if (path := next(package.linked(main, "sharedStrings"), "xl/sharedStrings.xml")) in package:
            strings.read(package.open(path))
        self.strings = strings.found

    def take_names(self) -> list[tuple[str, str]]:
        """What the names in formulas stand for. They are given once."""
        names, self._names = self._names, []
        return names


def _styles(root: Element) -> list[Style]:
    codes = BUILT_IN | {
        number(each.get("numFmtId")): each.get("formatCode", "") for each in root.iterfind("numFmts/*")
    }
    fonts = dict(enumerate(map(font_of, root.iterfind("fonts/font"))))
    return [
        Style(
            codes.get(number(each.get("numFmtId")), "General"),
            fonts.get(number(each.get("fontId")), Font()),
            number(each.get("fillId")) > 0,
        )
        for each in root.iterfind("cellXfs/xf")
    ]


class _SheetReader(TextReader):
    def __init__(self, sheet: Sheet, shared: _Shared, tally: Tally) -> None:
        super().__init__()
        self._sheet, self._shared, self._tally = sheet, shared, tally
        self._row = self._column = -1
        self._row_hidden = False
        self._hidden_columns = bytearray(MAX_COLUMNS)
        self._merged: list[Range] = []
        self._cell: dict[str, str] = {}
        self._value: str | None = None
        self._formula = ""
        self._formula_kind: dict[str, str] = {}
        self._first_formulas: dict[str, tuple[str, int, int]] = {}
        self._translators: dict[str, Any] = {}
        self._copies: list[tuple[Cell, str]] = []

    def read(self, part: IO[bytes]) -> None:
        super().read(part)
        for cell, group in self._copies:
            cell.formula = self._copied(cell, group)
            self._tally.add_text(len(cell.formula), cell.hidden)
        self._sheet.cells.sort(key=lambda cell: (cell.row, cell.column))
        self._sheet.merge(self._merged)

    def start_col(self, given: dict[str, str]) -> None:
        if is_on(given.get("hidden")) or given.get("width") in ("0", "0.0"):
            first, last = max(number(given.get("min")), 1), min(number(given.get("max")), MAX_COLUMNS)
            self._hidden_columns[first - 1 : last] = b"\1" * (last - first + 1)

    def start_row(self, given: dict[str, str]) -> None:
        self._row, self._column = number(given.get("r"), self._row + 2) - 1, -1
        self._row_hidden = is_on(given.get("hidden")) or given.get("ht") in ("0", "0.0")

    def start_c(self, given: dict[str, str]) -> None:
        self._row, self._column = (
            row_and_column(given["r"]) if given.get("r") else (self._row, self._column + 1)
        )
        self._cell, self._value, self._formula, self._formula_kind, self.text = given, None, "", {}, []

    def end_v(self) -> None:
        self._value = "".join(self.characters)

    def start_f(self, given: dict[str, str]) -> None:
        self._formula_kind = given

    def end_f(self) -> None:
        self._formula = unescaped("".join(self.characters)).replace("_xlfn.", "").replace("_xlws.", "")
        kind = self._formula_kind
        if kind.get("t") == "shared" and self._formula:
            self._first_formulas[kind.get("si", "")] = (self._formula, self._row, self._column)
        elif kind.get("t") == "dataTable":
            self._formula = f"TABLE({kind.get('r1', '')},{kind.get('r2', '')})"
        if kind.get("t") in ("array", "dataTable") and ":" in kind.get("ref", ""):
            self._formula += f", which fills {kind['ref']}"

    def end_c(self) -> None:
        copies = not self._formula and self._formula_kind.get("t") == "shared"
        if not (self._value or self.text or self._formula or copies):
            return
        cell = Cell(self._row, self._column, "", formula=self._formula)
        # A formula that gave empty text has no value either, but its type says so.
        cell.unsaved = not (self._value or self.text) and (
            self._cell.get("t") != "str" or self._value is None
        )
        if not cell.unsaved:
            self._fill(cell)
        cell.hidden |= self._row_hidden or any(self._hidden_columns[cell.column : cell.column + 1])
        if copies:
            self._copies.append((cell, self._formula_kind.get("si", "")))
        self._sheet.cells.append(cell)
        self._tally.add(cell)

    def start_cfRule(self, given: dict[str, str]) -> None:
        if number(given.get("dxfId"), -1) in self._shared.changing_rules:
            self._sheet.gaps.append(
                Gap(f"conditional formats that change how values read on {self._sheet.name}")
            )

    def start_mergeCell(self, given: dict[str, str]) -> None:
        first, _, last = given.get("ref", "").partition(":")
        if last[-1:].isdigit() and last[0].isalpha():
            self._merged.append(Range(*row_and_column(first), *row_and_column(last)))
            check_count(len(self._merged), "merged ranges")

    def _fill(self, cell: Cell) -> None:
        kind, value, styles = self._cell.get("t", "n"), self._value or "", self._shared.styles
        style = styles[at] if 0 <= (at := number(self._cell.get("s"))) < len(styles) else Style()
        cell.white = style.font.white and not style.filled
        if kind == "s" and value:
            self.text = self._shared.strings[int(value)]
        if self.text or kind in ("s", "str", "inlineStr"):
            words = in_fonts(self.text or [(unescaped(value) * (kind != "s"), None)], style.font)
            cell.shown = show_text(words, style.code)
            cell.hidden = bool(words and not cell.shown)
            return
        if kind == "b":
            cell.shown = "TRUE" if is_on(value) else "FALSE"
        elif kind == "d":
            cell.shown = iso_date(datetime.fromisoformat(value)) if value[4:5] == "-" else value
        else:
            cell.shown, cell.exact = self._number(value, style)
            cell.hidden = not cell.shown and bool(value.strip("0. "))
        if style.font.struck or style.font.shift:
            cell.shown = marked([Span(cell.shown, style.font.shift, STRUCK * style.font.struck)])

    def _number(self, value: str, style: Style) -> tuple[str, str]:
        try:
            amount = float(value)
        except ValueError:  # an error such as #DIV/0!
            return value, ""
        return show_number(amount, style.code, self._shared.from_1904)

    def _copied(self, cell: Cell, group: str) -> str:
        """A formula that was filled down or across is stored once, with the references of its first cell."""
        from openpyxl.formula.tokenizer import TokenizerError
        from openpyxl.formula.translate import Translator, TranslatorError

        first, row, column = self._first_formulas.get(group, ("", 0, 0))
        if not 0 < len(first) <= MAX_FORMULA:
            return UNKNOWN_FORMULA
        try:
            if group not in self._translators:
                self._translators[group] = Translator(f"={first}", "A1")
            moved = self._translators[group].translate_formula(
                row_delta=cell.row - row, col_delta=cell.column - column
            )
        except (TokenizerError, TranslatorError, ValueError, IndexError):
            return UNKNOWN_FORMULA
        return str(moved)[1:]

    def end_oddHeader(self) -> None:
        self._add_margin("header")

    def end_oddFooter(self) -> None:
        self._add_margin("footer")

    end_evenHeader = end_firstHeader = end_oddHeader
    end_evenFooter = end_firstFooter = end_oddFooter

    def _add_margin(self, edge: str) -> None:
        self._sheet.asides.append((edge, margin_text(unescaped("".join(self.characters)))))


def _add_asides(sheet: Sheet, package: Package, path: str) -> None:
    threads = [(each.get("ref"), each.findtext("text", "")) for each in package.part(path, "threadedComment")]
    threaded = {at for at, _ in threads}  # each also has an old kind of comment, with a copy of its text
    notes = [
        (
            each.get("ref"),
            "".join(run.text or "" for run in [*each.iterfind("text/t"), *each.iterfind("text/r/t")]),
        )
        for each in package.part(path, "comments").iter("comment")
        if each.get("ref") not in threaded
    ]
    sheet.asides += [(f"{at} comment", unescaped(text)) for at, text in threads + notes]
    gaps: set[str] = set()
    for drawing in package.linked(path, "drawing"):
        drawings = Drawings(package, drawing, gaps)
        sheet.asides += drawings.texts(package.tree(drawing))
    kinds = {link.kind for link in package.links(path).values()}
    gaps |= {"embedded files"} if kinds & {"oleObject", "package"} else set()
    gaps |= {"buttons, boxes and other form controls"} if kinds & {"ctrlProp", "control"} else set()
    gaps |= {IMAGES} if "xl/richData/richValueRel.xml" in package else set()
    sheet.gaps += map(Gap, sorted(gaps))
