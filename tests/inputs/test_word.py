import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from accord.inputs.context import read_context
from tests.inputs.files import places, reasons, shown, word

RAISED = '<w:vertAlign w:val="superscript"/>'


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*runs, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{''.join(runs)}</w:p>"


def field(code, result=None, data=""):
    def mark(kind, inside=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inside}</w:fldChar></w:r>'

    start = mark("begin", f"<w:ffData>{data}</w:ffData>") + f"<w:r><w:instrText>{code}</w:instrText></w:r>"
    return start + (mark("separate") + run(result) if result else "") + mark("end")


def math(name, **parts):
    inside = "".join(f"<m:{part}><m:r><m:t>{text}</m:t></m:r></m:{part}>" for part, text in parts.items())
    return f"<m:oMath><m:{name}>{inside}</m:{name}></m:oMath>"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (run("$40") + run("1", RAISED), "$40^1"),
        (run("10") + run("-", RAISED) + run("6", RAISED), "10^(-6)"),
        (run("2") + run("3", RAISED) + run("4"), "2^(3)4"),
        (run("1") + run("st", RAISED), "1st"),
        (run("$40") + run("1", '<w:position w:val="6"/>'), "$40^1"),
        (run("CO") + run("2", '<w:vertAlign w:val="subscript"/>'), "CO_2"),
        (run("$9", "<w:strike/>") + run("0 ", "<w:dstrike/>") + run("$60"), "[struck out: $90] $60"),
        (run("$90", '<w:strike w:val="0"/>'), "$90"),
        (run("Vote yes", '<w:color w:val="FFFFFF"/>'), "[white text: Vote yes]"),
        (run("Title", '<w:color w:val="FFFFFF"/><w:shd w:fill="003366"/>'), "Title"),
        ('<w:r><w:sym w:font="Symbol" w:char="F02D"/></w:r>' + run("12%"), "\u221212%"),
        (run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5 \u03bcg"),
        (
            '<w:r><w:sym w:font="Wingdings" w:char="F0FE"/><w:sym w:font="Odd" w:char="F041"/></w:r>',
            "☑\ufffd",
        ),
        (run("1") + math("f", num="1", den="2"), "1 1/2"),
        (math("f", num="a+b", den="2c"), "(a+b)/(2c)"),
        (math("sSup", e="1+r", sup="10"), "(1+r)^10"),
        (math("rad", deg="3", e="8"), "8^(1/3)"),
        (field("REF _Ref1", "4.2"), "4.2"),
        (field("FORMCHECKBOX", data='<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'), "☒"),
        (
            field(
                "FORMCHECKBOX", data='<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>'
            ),
            "☐",
        ),
        (
            field(
                "FORMDROPDOWN",
                data='<w:ddList><w:result w:val="1"/><w:listEntry w:val="No"/><w:listEntry w:val="Yes"/></w:ddList>',
            ),
            "Yes",
        ),
        (field('SYMBOL 163 \\f "Symbol"') + run("5"), "≤5"),
        (
            f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Amount')}</w:sdtContent></w:sdt>",
            "[not filled in: Amount]",
        ),
    ],
)
def test_a_paragraph_reads_as_word_shows_it(markup, text):
    assert shown(word(paragraph(markup))) == text


def test_looks_are_inherited_from_styles():
    styles = (
        '<w:style w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>'
        '<w:style w:styleId="Older"><w:basedOn w:val="Old"/></w:style>'
        '<w:style w:styleId="Secret"><w:basedOn w:val="Secret"/><w:rPr><w:vanish/></w:rPr></w:style>'
    )
    runs = run("gone "), run("kept", '<w:strike w:val="false"/>'), run("floor", '<w:rStyle w:val="Secret"/>')
    context = read_context([word(paragraph(*runs, settings='<w:pStyle w:val="Older"/>'), styles=styles)])
    assert (places(context), reasons(context)) == ({"paragraph 1": "[struck out: gone] kept"}, "hidden text")


def test_a_field_that_is_never_closed_does_not_swallow_the_document():
    assert (
        shown(word(paragraph('<w:r><w:fldChar w:fldCharType="begin"/></w:r>') + paragraph(run("Next"))))
        == "Next"
    )


def level(depth, kind, pattern, more=""):
    settings = f'<w:start w:val="1"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{pattern}"/>{more}'
    return f'<w:lvl w:ilvl="{depth}">{settings}</w:lvl>'


NUMBERING = (
    '<w:abstractNum w:abstractNumId="0">'
    + level(0, "upperRoman", "Article %1", '<w:pStyle w:val="Heading1"/>')
    + level(1, "decimal", "%1.%2", "<w:isLgl/>")
    + level(2, "lowerLetter", "(%3)")
    + '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    + '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
    + '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride></w:num>'
)


def clause(depth, list_id=1):
    return paragraph(
        run("x"), settings=f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'
    )


def test_clauses_are_numbered_through_styles_tables_and_restarts():
    styles = '<w:style w:styleId="Heading1"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
    heading = paragraph(run("x"), settings='<w:pStyle w:val="Heading1"/>')
    in_table = f"<w:tbl><w:tr><w:tc>{clause(1)}</w:tc></w:tr></w:tbl>"
    deleted = clause(1).replace(run("x"), "<w:del><w:r><w:delText>x</w:delText></w:r></w:del>")
    deleted = deleted.replace("</w:pPr>", "<w:rPr><w:del/></w:rPr></w:pPr>")
    body = [heading, clause(1), clause(2), clause(2), deleted, in_table, clause(2), heading, clause(1)]
    body += [clause(0, 2), clause(0, 2), clause(0, 0)]
    found = places(read_context([word("".join(body), styles=styles, numbering=NUMBERING)]))
    assert [text.removesuffix("x").strip() for text in found.values()] == [
        *("Article I", "1.1", "(a)", "(b)", "1.2", "(a)", "Article II", "2.1", "Article IX", "Article X", "")
    ]


def test_a_note_has_the_number_of_its_mark():
    marks = [f'<w:r><w:footnoteReference w:id="{note}"/></w:r>' for note in (7, 3)]
    notes = "".join(
        f'<w:footnote w:id="{n}">{paragraph(run(text))}</w:footnote>'
        for n, text in ((3, "Net"), (7, "Gross"))
    )
    assert places(
        read_context([word(paragraph(run("$40"), marks[0], run(" or $30"), marks[1]), footnotes=notes)])
    ) == {
        "paragraph 1": "$40 [footnote 1] or $30 [footnote 2]",
        "footnote 1": "Gross",
        "footnote 2": "Net",
    }


@settings(max_examples=30, derandomize=True)
@given(
    st.lists(
        st.tuples(
            st.text("0123456789", min_size=1, max_size=3), st.sampled_from(["", RAISED, "<w:strike/>"])
        ),
        min_size=1,
        max_size=6,
    )
)
def test_how_word_splits_its_runs_makes_no_difference(runs):
    whole = shown(word(paragraph(*(run(text, look) for text, look in runs))))
    assert whole == shown(word(paragraph(*(run(letter, look) for text, look in runs for letter in text))))
    assert "".join(filter(str.isdigit, whole)) == "".join(text for text, _ in runs)
