import datetime
from decimal import Decimal

import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from accord.domain.errors import Refused
from accord.inputs.context import read_context
from accord.inputs.readers.number_formats import show_number
from tests.inputs.files import calc, excel, places, reasons, shown

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("value", "code", "text", "exact"),
    [
        (480, '"R$"\\ #,##0.00', "R$ 480", ""),
        (480.5, "[$CHF-807] #,##0.00", "CHF 480.50", ""),
        (480, '"$"#,##0.0"M"', "$480M", ""),
        (480_250_000, '"$"#,##0.0,,"M"', "$480.3M", "480250000"),
        (2_000_000, "#,##0,", "2,000", "2000000"),
        (-1200.5, ACCOUNTING, "$(1,200.50)", ""),
        (0, ACCOUNTING, "-", ""),
        (-5, "0;[Red]0", "-5", ""),
        (2.675, "0.00", "2.68", "2.675"),
        (0.125, "0%", "13%", "12.5%"),
        (8.5, "0.0x", "8.5x", ""),
        (8.5, "0.0M", "8.5M", ""),
        (1.5, "# ?/?", "1 1/2", ""),
        (0.3, "?/4", "1/4", "0.3"),
        (12345, "0.00E+00", "1.23E+04", "12345"),
        (2125550142, "(000) 000-0000", "(212) 555-0142", ""),
        (1500, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "1.5K", "1500"),
        (1, '"Yes";;"No"', "Yes", "1"),
        (12, 'General" units"', "12 units", ""),
        (1e16, "General", "10000000000000000", ""),
        (46054, "dd/mm/yy", "2026-02-01", ""),
        (46054, "mmm-yy", "2026-02", ""),
        (46054, '"FY"yyyy"E"', "FY2026E", ""),
        (0.75, "h:mm AM/PM", "18:00:00", ""),
        (1.5, "[h]:mm", "36:00:00", ""),
        (5, ";;;", "", ""),
    ],
)
def test_a_number_reads_as_its_format_shows_it(value, code, text, exact):
    assert show_number(value, code) == (text, exact)


@settings(derandomize=True)
@given(
    st.decimals(-(10**9), 10**9, places=4),
    st.sampled_from(["0", "#,##0.00", '"kr" #,##0.0;"kr" -#,##0.0', "0.###"]),
)
def test_the_value_is_never_lost(value, code):
    text, exact = show_number(float(value), code)
    assert Decimal(exact or text.replace(",", "").removeprefix("kr ")) == value


@settings(derandomize=True, max_examples=300)
@given(st.floats(), st.text('0#?.,%;"\\[]<>=$-Ee+/_*@ymdhs1 ', max_size=12))
def test_no_format_makes_a_workbook_unreadable(value, code):
    assert all(isinstance(part, str) for part in show_number(value, code))


def test_a_formula_stands_beside_its_value_so_that_a_typed_number_shows():
    cells = (
        '<row><c><v>2</v></c><c><f t="shared" si="0" ref="B1:B3">A1*$A$1</f><v>4</v></c></row>'
        "<row><c><v>3</v></c><c><v>7</v></c></row>"
        '<row><c><v>4</v></c><c><f t="shared" si="0"/><v>8</v></c></row>'
    )
    assert shown(excel(f"<sheetData>{cells}</sheetData>")).splitlines()[1:] == [
        "2\t4 [B1=A1*$A$1]",
        "3\t7",
        "4\t8 [B3=A3*$A$1]",
    ]
    assert places(read_context(["a.xlsx"]))["S!B3"] == "8"


def test_what_a_sheet_hides_is_left_out_and_listed():
    styles = '<numFmts><numFmt numFmtId="164" formatCode=";;;"/></numFmts><cellXfs><xf/><xf numFmtId="164"/></cellXfs>'
    sheet = (
        '<cols><col min="2" max="2" hidden="true"/></cols><sheetData>'
        '<row><c><v>1</v></c><c><v>91</v></c><c s="1"><v>92</v></c><c><v>2</v></c><c><v>93</v></c></row>'
        '<row hidden="1"><c><v>94</v></c></row></sheetData><mergeCells><mergeCell ref="D1:E1"/></mergeCells>'
    )
    context = read_context([excel(sheet, styles=styles)])
    assert list(places(context).values())[1:] == ["1", "2", "[merged D1:E1]"]
    assert reasons(context).endswith("S!B1, S!C1, S!E1, S!A2")


def test_text_in_a_cell_keeps_its_marks_and_loses_its_escapes():
    strings = (
        '<si><r><t>$40</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>1</t></r><rPh><t>aid</t></rPh></si>'
        "<si><t>one_x000D_two _x005F_x0041_</t></si>"
    )
    fonts = '<fonts><font/><font><strike/></font><font><color theme="0"/></font></fonts>'
    styles = f'{fonts}<cellXfs><xf/><xf fontId="1"/><xf fontId="2"/></cellXfs>'
    cells = '<c t="s"><v>0</v></c><c t="s"><v>1</v></c><c s="1"><v>90</v></c><c s="2"><v>5</v></c>'
    text = shown(excel(f"<sheetData><row>{cells}</row></sheetData>", sharedStrings=strings, styles=styles))
    assert text.splitlines()[1].split("\t") == [
        "$40^1",
        "one two _x0041_",
        "[struck out: 90]",
        "5 [white text]",
    ]


def test_one_long_text_in_many_cells_is_refused():
    cells = '<row><c t="s"><v>0</v></c></row>' * 1000
    with pytest.raises(Refused, match="4,000,000 characters"):
        shown(excel(f"<sheetData>{cells}</sheetData>", sharedStrings=f"<si><t>{'x' * 30_000}</t></si>"))


def test_an_xls_reads_as_an_xlsx_does():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Costs")
    sheet.write(0, 0, 1200.5, xlwt.easyxf(num_format_str='"HK$"#,##0.00'))
    sheet.write(0, 1, "Old", xlwt.easyxf("font: struck_out on"))
    sheet.write(0, 2, datetime.date(2026, 2, 1), xlwt.easyxf(num_format_str="dd/mm/yy"))
    sheet.write(0, 3, xlwt.Formula("A1*2"))
    sheet.write(1, 0, 310)
    sheet.row(1).hidden = True
    sheet.header_str, sheet.footer_str = b"", b"&CConfidential"
    book.add_sheet("Workings").visibility = 1
    book.save("a.xls")
    context = read_context(["a.xls"])
    assert list(places(context).values())[1:] == [
        "HK$1,200.50",
        "[struck out: Old]",
        "2026-02-01",
        "[D1=A1*2]",
        "Confidential",
    ]
    assert reasons(context).endswith("Costs!A2 / the hidden sheet Workings")


def cell(text, more=""):
    return f"<table:table-cell {more}><text:p>{text}</text:p></table:table-cell>"


def test_an_ods_reads_as_an_xlsx_does():
    styles = (
        '<style:style style:name="up"><style:text-properties style:text-position="super 58%"/></style:style>'
    )
    cells = (
        cell("1.200,50 €", 'office:value-type="currency" office:value="1200.5"')
        + cell("4", 'office:value="4" table:formula="of:=SUM([.A2:.B2])"')
        + '<table:table-cell table:number-columns-repeated="2"/>'
        + cell(
            '10<text:span text:style-name="up">6</text:span><text:s/>units',
            'table:number-columns-repeated="2"',
        )
        + '<table:table-cell table:number-columns-repeated="16000"/>'
    )
    rows = (
        f"<table:table-row>{cells}</table:table-row>"
        f'<table:table-row table:visibility="collapse">{cell("310")}</table:table-row>'
        '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>'
    )
    context = read_context([calc(rows, styles)])
    assert list(places(context).items())[1:] == [
        ("S!A1", "1.200,50 €"),
        ("S!A1 note", "[exact 1200.5]"),
        ("S!B1", "4"),
        ("S!B1 note", "[B1=SUM(A2:B2)]"),
        ("S!E1", "10^6 units"),
        ("S!F1", "10^6 units"),
    ]
    assert reasons(context).endswith("S!A2")


def test_an_ods_that_repeats_a_cell_across_the_whole_sheet_is_refused():
    everywhere = cell("1", 'table:number-columns-repeated="16384"')
    with pytest.raises(Refused, match="limit"):
        shown(calc(f'<table:table-row table:number-rows-repeated="1048576">{everywhere}</table:table-row>'))
