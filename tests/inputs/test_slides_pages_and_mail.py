import base64
from email.message import EmailMessage
from pathlib import Path

import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from accord.domain.errors import Refused
from accord.inputs.context import read_context
from tests.inputs.files import drawn, places, reasons, shown, written

INCH = 914_400


def test_a_deck_is_read_from_top_to_bottom_with_its_tables_charts_and_notes():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).element.set("show", "0")
    deck.slides[0].shapes.title.text = "Floor price"
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    data = CategoryChartData(number_format="0%")
    data.categories = ["Q1", "Q2"]
    data.add_series("Margin", [0.1, 0.25])
    slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 4 * INCH, INCH, INCH, data)
    slide.shapes.add_table(1, 2, 0, 3 * INCH, INCH, INCH).table.cell(0, 1).text = "450"
    line = slide.shapes.add_group_shape().shapes.add_textbox(0, 2 * INCH, INCH, INCH).text_frame.paragraphs[0]
    for text, look in (("$90", {"strike": "sngStrike"}), (" $40", {}), ("1", {"baseline": "30000"})):
        run = line.add_run()
        run.text = text
        run._r.get_or_add_rPr().attrib.update(look)
    slide.shapes.title.text = "Prices"
    slide.notes_slide.notes_text_frame.text = "Ask for more."
    deck.save("a.pptx")
    context = read_context(["a.pptx"])
    assert [(each.place, each.text) for each in context.documents[0].passages] == [
        ("slide 2", "Prices"),
        ("slide 2", "[struck out: $90] $40^1"),
        ("slide 2, row 1, column 2", "450"),
        ("slide 2, chart", "Margin: Q1 = 10%; Q2 = 25%"),
        ("slide 2, notes", "Ask for more."),
    ]
    assert reasons(context) == "the hidden slide 1"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>A &amp;\n  <b> B</b>&#8364;<br>C<script>x()</script><!-- no -->", "A & B€\nC"),
        ("$40<sup>1</sup> <del>$90</del>", "$40^1 [struck out: $90]"),
        ('$40<span style="position:relative; top:-3pt; font-size:6pt">1</span>', "$40^1"),
        ("<style>.old, .x {text-decoration: line-through}</style><i class=old>$90</i>", "[struck out: $90]"),
        ('<span style="margin-right:9pt">1.1</span>30 days', "1.1 30 days"),
        ("<ol start=7><li>A<ol type=i><li>B<li value=4>C</ol><li><p>D</ol>", "7. A\n\ni. B\n\niv. C\n\n8. D"),
        ("<table><tr><td rowspan=2>N<td colspan=2>A<td>B<tr><td><td>450</table>", "N\tA\t\tB\n\t\t450"),
        ("<table><tr><td><p>Intro<table><tr><td>A<td>1</table></table>", "Intro\nA\t1"),
        ("<input type=checkbox checked>Yes <select><option>A<option selected>B</select>", "☒ Yes B"),
        (
            '<font color="#FFFFFF">A</font><p style="background:navy"><b style="color:white">B',
            "[white text: A]\n\nB",
        ),
        ("<pre>a\n  b</pre>", "a\n  b"),
        pytest.param("<font>" * 3000 + "deep", "deep", id="unclosed"),
    ],
)
def test_a_page_reads_as_a_browser_shows_it(markup, text):
    Path("a.html").write_text(markup)
    assert shown("a.html") == text


@pytest.mark.parametrize(
    "hiding",
    ["hidden", "class=gone", 'style="display: none"', 'style="font-size:0"', 'style="visibility:hidden"'],
)
def test_hidden_text_on_a_page_is_left_out_and_listed(hiding):
    context = read_context(
        [], f"<html><style>.gone{{display:none}}</style><p>Offer<p {hiding}>floor <b>310".encode()
    )
    assert (places(context), reasons(context)) == ({"paragraph 1": "Offer"}, "hidden text")


def test_a_page_is_read_in_the_encoding_that_it_names_and_source_code_stays_as_it_is():
    Path("a.htm").write_bytes('<meta charset="koi8-r"><p>Да'.encode("koi8-r"))
    Path("a.jinja").write_text("<html>{{ name }}</html>")
    assert (shown("a.htm"), shown("a.jinja")) == ("Да", "<html>{{ name }}</html>")
    Path("app.html").write_text('<div id="root"></div>')
    assert places(read_context(["app.html"], code=True)) == {"": '<div id="root"></div>'}


def mail(text, subject="Quote", **how):
    message = EmailMessage()
    message["Subject"] = subject
    message.set_content(text, **how)
    return message


@pytest.mark.parametrize(
    "how", [{"cte": "base64"}, {"cte": "quoted-printable", "charset": "iso-8859-15"}, {"cte": "8bit"}]
)
def test_a_mail_is_decoded_even_on_standard_input(how):
    context = read_context([], bytes(mail("Now €1,450.\n\nRegards", subject="Büro", **how)))
    assert places(context) == {
        "Subject line": "Subject: Büro",
        "paragraph 1": "Now €1,450.",
        "paragraph 2": "Regards",
    }


def test_a_mails_attachments_are_documents_of_their_own():
    message = mail("Plain copy")
    message.add_alternative("<p>Was <s>$90</s>", subtype="html")
    quote = Path(drawn(written(72, 700, "Total 450"))).read_bytes()
    for name, data in (("../q.pdf", quote), ("q.pdf", quote), (".env", b"A=1"), ("a.bin", b"\0")):
        message.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
    message.add_attachment(mail("Earlier: £5", cte="base64"))
    Path("a.eml").write_bytes(bytes(message))
    context = read_context(["a.eml"])
    assert {each.name: each.passages[-1].text for each in context.documents} == {
        "a.eml": "Was [struck out: $90]",
        "a.eml/q.pdf": "Total 450",
        "a.eml/2/q.pdf": "Total 450",
        "a.eml/message.eml": "Earlier: £5",
    }
    assert [each.name for each in context.unread] == ["a.eml/.env", "a.eml/a.bin"]


def test_each_mail_of_a_mailbox_is_decoded():
    start = b"From a@example.com Mon Feb  2 09:00:00 2026\n"
    Path("a.mbox").write_bytes(b"\n".join(start + bytes(mail(text, cte="base64")) for text in ("One", "Two")))
    assert [each.passages[-1].text for each in read_context(["a.mbox"]).documents] == ["One", "Two"]


def test_mails_inside_mails_stop_at_the_limit():
    message = mail("Innermost")
    for _ in range(9):
        message, inner = mail("See below"), message
        message.add_attachment(inner)
    assert "limit of 8" in reasons(read_context([], bytes(message)))


def test_base64_and_markup_never_reach_a_seat():
    picture = base64.b64encode(bytes(range(256))).decode()
    context = read_context([], f"![plan](data:image/png;base64,{picture}) Done".encode())
    assert places(context) == {"": "![plan](data:image/png;base64,[embedded data, not read]) Done"}
    assert "base64" in reasons(context)
    with pytest.raises(Refused, match="RTF"):
        read_context([], b"{\\rtf1\\ansi {\\strike $90}}")


def test_a_page_of_endless_nesting_is_refused():
    with pytest.raises(Refused, match="never closed"):
        read_context([], b"<html>" + b"<div></b>x" * 200_000)


def test_a_mail_whose_parts_cannot_be_found_is_not_sent_raw():
    message = mail("Secret", cte="base64")
    message.add_attachment("Also secret", cte="base64")
    context = read_context([], bytes(message).replace(b'boundary="', b'boundary="other'))
    assert (list(places(context)), "damaged" in reasons(context)) == (["Subject line"], True)
