"""Reading questions as people save them, and writing cells that stay text."""

import csv
import gzip
import io
import json
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord import Refused
from accord.inputs import tables
from accord.inputs.questions import COLUMNS, Question, question_in
from accord.inputs.sheets import write_table
from accord.inputs.tables import read_table

CELLS = [
    ["id", "question", "options"],
    ["1", "Should the café open on Sundays, too?", ""],
    ["2", "Which queue should we adopt?", "SQS|Kafka"],
]
QUESTIONS = [
    Question("Should the café open on Sundays, too?", [], "", None, None),
    Question("Which queue should we adopt?", ["SQS", "Kafka"], "", None, None),
]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(rows):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(data)
    return data.getvalue()


def rows_in(data, name="in.csv"):
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return list(read_table(Path(name), COLUMNS).rows)


CLEAN = as_csv(CELLS)
OBJECTS = [{"question": each.text, "options": each.options} for each in QUESTIONS]
SAVED = {
    "clean.csv": CLEAN,
    "marked.csv": CLEAN.encode("utf-8-sig"),
    "windows.csv": CLEAN.encode("cp1252"),
    "unicode.txt": as_csv(CELLS, delimiter="\t").encode("utf-16"),
    "european.csv": "sep=;\r\n" + as_csv(CELLS, delimiter=";") + ";;\r\n;;\r\n",
    "mac.csv": as_csv(CELLS, lineterminator="\r"),
    "titled.csv": "Questions for March,,\n\n" + CLEAN,
    "joined.csv": as_csv([*CELLS[:2], CELLS[0], CELLS[2]]),
    "typed.csv": f'ID, Question , Options\n\n1, "{CELLS[1][1]}"\n2, {CELLS[2][1]} , SQS | Kafka',
    "columns.csv": as_csv([["Topic", "Option A", "Option B"], [CELLS[1][1]], [CELLS[2][1], "SQS", "Kafka"]]),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "book.xlsx": workbook(CELLS),
    "lines.jsonl": "\ufeff" + "\r\n\r\n".join(map(json.dumps, OBJECTS)),
    "array.json": json.dumps(OBJECTS, indent=2),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_gives_the_same_questions_however_it_was_saved(name):
    assert [question_in(row) for row in rows_in(SAVED[name], name)] == QUESTIONS


def test_a_plain_list_of_questions_needs_no_quotes():
    (row,) = rows_in("question\nShould we, after all, ship?\n")
    assert question_in(row).text == "Should we, after all, ship?"


@pytest.mark.parametrize("cell", ["1,000|2,000", "1,000; 2,000", "1,000, 2,000", '["1,000", "2,000"]'])
def test_options_keep_their_own_commas(cell):
    (row,) = rows_in(as_csv([["question", "options"], ["How many?", cell]]))
    assert question_in(row).options == ["1,000", "2,000"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('2,"Is it open?', "never closed"),
        ("2,Is it late, or not?", "put double quotes"),
        ("2," + "x" * tables.MAX_ROW, "longer than 1,000,000"),
    ],
    ids=["quote", "comma", "long"],
)
def test_a_bad_line_spoils_only_itself(line, cause):
    first, bad, last = rows_in(f'id,question\n1,"Is it\nfirst?"\n{line}\n3,"Is it last?"\n')
    assert (bad.line, last.line) == (4, 5)
    assert cause in bad.problem
    assert [question_in(row).text for row in (first, last)] == ["Is it\nfirst?", "Is it last?"]


def test_the_lines_of_an_overlong_cell_are_not_taken_for_questions():
    cell = ("Is it " + "x" * 1000 + "?\n") * 1000
    long, last = rows_in(f'question,context\nIs it long?,"{cell}"\nIs it last?,\n')
    assert ("longer than" in long.problem, long.cells["context"], last.line) == (True, cell, 1003)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"Should we ship?\nShould we wait?\n", "header line that names a column 'question'"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "binary"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"question" + b",x" * tables.MAX_COLUMNS, "more than 1,000 columns"),
    ],
    ids=["empty", "headless", "image", "gzip", "workbook", "wide"],
)
def test_an_unreadable_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(Refused, match=cause):
        rows_in(data)


def test_the_size_limit_holds_after_unpacking(monkeypatch):
    monkeypatch.setattr(tables, "MAX_BYTES", 1000)
    with pytest.raises(Refused, match="split it"):
        rows_in(gzip.compress(CLEAN.encode() * 100))


TEXT = st.text(st.sampled_from('=+-@\t\r\n",;| a1é'), max_size=8)


@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=4))
def test_what_a_csv_writer_wrote_is_read_back(notes):
    cells = [["Ship it?", *pair] for pair in notes]
    rows = rows_in(as_csv([["question", "a", "b"], *cells], quoting=csv.QUOTE_ALL))
    assert [list(row.cells.values()) for row in rows] == cells


@given(TEXT)
def test_no_written_cell_is_a_formula_and_none_is_lost(text):
    table = tables.Table(iter([]), {"key": text})
    write_table(Path("out.csv"), table, [({"key": text}, {"reason": text})], keep_old=False)
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        (heading, _), cells = csv.reader(file)
    for cell in (heading, *cells):
        assert cell in (text, f"'{text}")
        assert not cell.startswith(("\t", "\r"))
        assert not cell.lstrip().startswith(("=", "+", "-", "@")) or cell[1:].replace(",", "").isdigit()


def options_in(cell):
    (row,) = rows_in(as_csv([["question", "options"], ["Which?", cell]]))
    return question_in(row).options


@pytest.mark.parametrize(
    "options",
    [
        ["$1,000", "$2,500"],
        ["€1.000,50", "€2,5"],
        ["₹1,00,000", "₹2,50,000"],
        ["Lease (3 years, fixed)", "Buy"],
    ],
)
@pytest.mark.parametrize("between", [" / ", ", ", ";", " | ", "\n"])
def test_a_comma_in_a_number_or_in_brackets_parts_no_options(options, between):
    assert options_in(between.join(options)) == options


@pytest.mark.parametrize("cell", ["Acme, Inc. / Globex", "100,200,300"])
def test_options_that_read_in_two_ways_are_refused(cell):
    with pytest.raises(Refused, match="two ways"):
        options_in(cell)
