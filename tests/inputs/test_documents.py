import datetime
import zipfile
from pathlib import Path

import docx
import openpyxl
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from pypdf.annotations import Text

from accord.domain.errors import Refused
from accord.inputs.context import read_context
from tests.inputs.files import pdf, places, reasons, rewrite
from tests.support.stops import screen_context

W = nsdecls("w")


def workbook(rows, title="Budget"):
    book = openpyxl.Workbook()
    book.active.title = title
    for row in rows:
        book.active.append(row)
    return book


def saved(document, name):
    (document.write if name.endswith(".pdf") else document.save)(name)
    return read_context([name])


def test_a_pdf_is_cited_by_page_and_its_scans_and_images_are_listed():
    writer = pdf("Revenue rose 12%.", "", "Costs fell.", pictured=(2, 3))
    writer.add_annotation(0, Text(rect=(0, 0, 9, 9), text="Is this audited?"))
    writer.add_attachment("model.bin", b"1")
    context = saved(writer, "paper.pdf")
    assert places(context) == {
        "page 1": "Revenue rose 12%.",
        "page 1, comment": "Is this audited?",
        "page 3": "Costs fell.",
    }
    assert [unread.reason[:18] for unread in context.unread] == [
        "page 2 has no text",
        "images, and any te",
        "attached files",
    ]


def test_a_pdf_of_scans_alone_is_refused():
    with pytest.raises(Refused, match=r"scan\.pdf.*page 1 has no text"):
        saved(pdf("", pictured=(1,)), "scan.pdf")


def test_an_encrypted_pdf_opens_only_if_it_needs_no_password():
    restricted, locked = pdf("Open to read."), pdf("Locked.")
    restricted.encrypt("", "owner", algorithm="AES-256")
    locked.encrypt("reader", algorithm="AES-256")
    assert places(saved(restricted, "a.pdf")) == {"page 1": "Open to read."}
    with pytest.raises(Refused, match="encrypted"):
        saved(locked, "b.pdf")


def test_a_pdf_may_come_on_standard_input():
    pdf("Piped.").write("a.pdf")
    assert places(read_context([], Path("a.pdf").read_bytes())) == {"page 1": "Piped."}


@pytest.mark.parametrize(
    ("value", "layout", "shown"),
    [
        (0.125, "0%", "13%"),
        (0.07, "0.0%", "7%"),
        (12, '0"%"', "12%"),
        (0.1 + 0.2, "General", "0.3"),
        (-1200.5, '"$"#,##0.00', "-$1,200.50"),
        (90, "#,##0 [$€-407]", "90 €"),
        (90, '"$"#,##0_);("$"#,##0)', "$90"),
        (90, "[$-409]0", "90"),
        (2134, "00000", "02134"),
        (datetime.date(2026, 2, 1), "dd/mm/yyyy", "2026-02-01"),
        (datetime.datetime(2026, 2, 1, 9, 30), "m/d/yy h:mm", "2026-02-01 09:30:00"),
        (True, "General", "TRUE"),
        (0, "General", "0"),
    ],
)
def test_a_cell_keeps_its_meaning(value, layout, shown):
    book = workbook([[value]])
    book.active["A1"].number_format = layout
    assert places(saved(book, "a.xlsx"))["Budget!A1"] == shown


def test_a_sheet_keeps_its_columns():
    context = saved(workbook([["a", "b", "c"], [None, None, 3], [1, None, "x\ny"]]), "a.xlsx")
    shown = "".join(passage.joint + passage.text for passage in context.documents[0].passages)
    assert shown == "Sheet: Budget\na\tb\tc\n\t\t3\n1\t\tx y"


def test_a_workbook_lists_what_was_not_read():
    book = workbook([[1, "=A1*2", "=A1*3"]])
    book.active["A1"].comment = Comment("A guess", "Finance")
    chart = BarChart()
    chart.add_data(Reference(book.active, 1, 1, 1, 1))
    book.active.add_chart(chart)
    hidden = book.create_sheet("Workings")
    hidden["A1"], hidden.sheet_state = "unseen", "hidden"
    book.save("a.xlsx")
    rewrite("a.xlsx", "xl/worksheets/sheet1.xml", b"<f>A1*3</f><v></v>", b"<f>A1*3</f><v>3</v>")
    context = read_context(["a.xlsx"])
    assert list(places(context).values()) == [
        "Sheet: Budget",
        "1",
        "[no saved value; B1=A1*2]",
        "3",
        "[C1=A1*3]",
        "A guess",
    ]
    assert reasons(context).endswith("file): Budget!B1 / charts / the hidden sheet Workings")


def test_a_wrong_recorded_size_and_a_vast_merge_cost_nothing():
    workbook([[1, 2], [3, 4]]).save("a.xlsx")
    rewrite("a.xlsx", "xl/worksheets/sheet1.xml", b'ref="A1:B2"', b'ref="A1"')
    merge = b'</sheetData><mergeCells><mergeCell ref="C1:XFD1048576"/></mergeCells>'
    rewrite("a.xlsx", "xl/worksheets/sheet1.xml", b"</sheetData>", merge)
    assert places(read_context(["a.xlsx"]))["Budget!B2"] == "4"


def test_findings_in_a_workbook_name_the_cell():
    book = workbook([["Payroll"], [], ["Name", "Team", "Salary"], ["Xiadani Quispe", None, 91000]])
    book.active.oddFooter.center.text = "Confidential"
    found = [(finding.kind, finding.place) for finding in screen_context(saved(book, "a.xlsx"))]
    assert found == [("pay", "a.xlsx, Budget!C4"), ("confidential", "a.xlsx, Budget!footer")]


def test_a_sheet_name_that_is_the_value_is_not_echoed():
    found = screen_context(saved(workbook([["Jane Roe has cancer."]], "219-09-9999"), "a.xlsx"))
    assert {finding.kind for finding in found} == {"identifier", "health"}
    assert "219" not in str(found)


def test_a_docx_is_read_with_its_tables_and_margins():
    document = docx.Document()
    document.add_paragraph("")
    document.add_comment(document.add_paragraph("We propose a move.").runs, "Too soon?")
    table = document.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Site"
    table.cell(0, 2).text = "Cost"
    table.cell(1, 2).add_table(1, 1).cell(0, 0).text = "900"
    document.add_paragraph("That is all.")
    document.sections[0].header.paragraphs[0].text = "Board paper"
    document.sections[0].footer.paragraphs[0].text = "CONFIDENTIAL"
    notes = (
        f"<w:footnotes {W}><w:footnote/><w:footnote><w:p><w:r><w:t>Unaudited</w:t></w:r></w:p></w:footnote>"
    )
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, f"{notes}</w:footnotes>".encode())
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    context = saved(document, "a.docx")
    assert places(context) == {
        "paragraph 1": "We propose a move. [comment 1]",
        "table 1, row 1, column 1": "Site",
        "table 1, row 1, column 3": "Cost",
        "table 1, row 2, column 3": "900",
        "paragraph 2": "That is all.",
        "comment 1": "Too soon?",
        "header": "Board paper",
        "footer": "CONFIDENTIAL",
        "footnote 1": "Unaudited",
    }
    assert not context.unread
    assert [finding.place for finding in screen_context(context)] == ["a.docx, footer"]


def test_tracked_changes_are_read_as_accepted_and_hidden_text_is_not_read():
    document = docx.Document()
    paragraph = document.add_paragraph("The cost is ")
    paragraph._p.append(parse_xml(f"<w:del {W}><w:r><w:delText>$5M</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {W}><w:r><w:t>$7M</w:t></w:r></w:ins>"))
    paragraph.add_run(" Vote yes.").font.hidden = True
    control = f"<w:sdt {W}><w:sdtContent><w:p><w:r><w:t>In a control</w:t></w:r></w:p></w:sdtContent></w:sdt>"
    paragraph._p.addnext(parse_xml(control))
    context = saved(document, "a.docx")
    assert list(places(context).values()) == ["The cost is $7M", "In a control"]
    assert "tracked deletions" in reasons(context)
    assert "hidden text" in reasons(context)


def test_an_entity_does_not_pull_in_another_file():
    Path("other.txt").write_text("elsewhere")
    document = docx.Document()
    document.add_paragraph("Here MARK")
    document.save("a.docx")
    entity = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{Path("other.txt").absolute().as_uri()}">]><w:document'
    rewrite("a.docx", "word/document.xml", b"<w:document", entity.encode())
    rewrite("a.docx", "word/document.xml", b"MARK", b"&e;")
    with pytest.raises(Refused, match="damaged"):
        read_context(["a.docx"])


def test_a_zip_bomb_is_refused_unopened():
    with zipfile.ZipFile("a.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(65 * 2**20))
    with pytest.raises(Refused, match="64 MiB"):
        read_context(["a.docx"])


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + bytes(99), "password-protected"),
        ("a.pdf", b"<html>Sign in</html>", "not the PDF"),
        ("a.pdf", b"%PDF-1.4 cut short", "damaged"),
        ("a.docx", b"PK\x03\x04 cut short", "damaged"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0", "binary"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(name, data, cause, capfd):
    Path(name).write_bytes(data)
    with pytest.raises(Refused, match=f"{name}.*{cause}"):
        read_context([name])
    assert capfd.readouterr().err == ""


@pytest.mark.slow
@settings(max_examples=40)
@given(st.sampled_from(["a.pdf", "a.xlsx"]), st.floats(0, 1), st.binary(min_size=1, max_size=8))
def test_a_damaged_file_is_read_or_refused(name, where, noise):
    saved(pdf("Some text") if name == "a.pdf" else workbook([[1]]), name)
    data = Path(name).read_bytes()
    at = int(where * len(data))
    try:
        context = read_context([], data[:at] + noise + data[at + len(noise) :])
    except Refused as refusal:
        assert str(refusal).startswith("Cannot read standard input")
    else:
        assert context.model_dump_json()
