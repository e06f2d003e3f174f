from pathlib import Path

import psutil
import pytest
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject, TextStringObject

from accord.domain.errors import Refused
from accord.inputs.context import read_context
from tests.inputs.files import drawn, places, reasons, shown, written

SIDEWAYS = "0 1 -1 0 612 0 cm "


@pytest.mark.parametrize("later", [False, True])
def test_a_raised_mark_does_not_join_its_figure(later):
    mark, rest = written(153.4, 704.5, "2", size=7), written(72, 680, "Next line")
    drawing = written(72, 700, "Revenue 4,500") + (rest + mark if later else mark + rest)
    assert shown(drawn(drawing)) == "Revenue 4,500^2\nNext line"


@pytest.mark.parametrize(("x", "heading"), [(220, "Profit"), (380, "Loss")])
@pytest.mark.parametrize("label", ["North", ""])
def test_a_figure_stays_under_its_heading(x, heading, label):
    by_column = written(72, 700, "Site") + written(72, 685, label) + written(x, 685, "450")
    top, below = shown(
        drawn(by_column + written(220, 700, "Profit") + written(380, 700, "Loss"))
    ).splitlines()
    assert below.index("450") == top.index(heading)


def test_columns_of_prose_follow_one_another_but_a_tables_rows_stay_whole():
    cells = {
        (x, row): written(x, 700 - 14 * row, f"{side} line {row} has many words")
        for x, side in ((72, "left"), (320, "right"))
        for row in range(4)
    }
    prose = shown(drawn("".join(cells.values())))
    assert prose.index("left line 3") < prose.index("right line 0")
    table = shown(drawn("".join(cells[at] for at in sorted(cells, key=lambda at: at[1]))))
    assert all(
        f"left line {row}" in line and f"right line {row}" in line
        for row, line in enumerate(table.splitlines())
    )


@pytest.mark.parametrize("rotate", [0, 90])
@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("72 504 m 92 504 l S", "[struck out: $90] $60"),
        ("72 498 m 92 498 l S", "$90 $60"),
        ("0 504 m 600 504 l S", "$90 $60"),
    ],
)
def test_only_a_line_through_the_words_strikes_them_out(line, text, rotate):
    assert shown(drawn(SIDEWAYS * bool(rotate) + written(72, 500, "$90 $60") + line, rotate=rotate)) == text


@pytest.mark.parametrize("rotate", [0, 90])
@pytest.mark.parametrize(
    "unseen",
    [
        "1 g " + written(72, 400, "floor 310"),
        "3 Tr " + written(72, 400, "floor 310"),
        written(72, 400, "floor 310") + "70 396 90 16 re f",
        written(72, 400, "floor 310") + "1 g 70 396 90 16 re f",
        written(900, 400, "floor 310"),
    ],
)
def test_text_that_cannot_be_seen_is_left_out_and_listed(unseen, rotate):
    drawing = (
        SIDEWAYS * bool(rotate)
        + "70 496 200 16 re f 1 g "
        + written(72, 500, "White on black")
        + f"0 g {unseen}"
    )
    context = read_context([drawn(drawing, rotate=rotate)])
    assert places(context) == {"page 1": "White on black"}
    assert "invisible or covered" in reasons(context)


def test_a_filled_in_field_stands_beside_its_label():
    writer = PdfWriter(clone_from=drawn(written(72, 700, "Amount") + written(72, 650, "Signed")))
    entries = {
        "/Subtype": NameObject("/Widget"),
        "/FT": NameObject("/Tx"),
        "/T": TextStringObject("f1_04"),
        "/V": TextStringObject("$900"),
        "/Rect": ArrayObject(map(NumberObject, (200, 696, 300, 712))),
    }
    writer.add_annotation(0, DictionaryObject({NameObject(key): value for key, value in entries.items()}))
    writer.write("a.pdf")
    assert shown("a.pdf").splitlines()[0].split() == ["Amount", "$900"]


def test_many_pdfs_keep_their_order_and_leave_no_process():
    Path("room").mkdir()
    for number in range(10):
        drawn(written(72, 700, f"Contract {number}"), name=f"room/{number}.pdf")
    Path("room/4.pdf").write_text("%PDF-1.4 cut short")
    before = psutil.Process().children()
    context = read_context(["room"])
    assert [each.passages[0].text for each in context.documents] == [
        f"Contract {n}" for n in range(10) if n != 4
    ]
    assert [each.name for each in context.unread] == ["room/4.pdf"]
    assert psutil.Process().children() == before


def test_the_reader_imports_nothing_from_the_working_folder():
    Path("json.py").write_text("raise SystemExit")
    assert shown(drawn(written(72, 700, "Safe"))) == "Safe"


@pytest.mark.slow
def test_a_page_that_swells_is_refused_and_the_next_file_is_read():
    drawn("0 0 m 1 1 l S " * 6_000_000, name="swells.pdf")
    with pytest.raises(Refused, match="limit"):
        shown("swells.pdf")
    assert shown(drawn(written(72, 700, "Fine"))) == "Fine"
