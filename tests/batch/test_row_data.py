"""A batch decides on each row's data, and sends no column that it was not asked to."""

import json
from pathlib import Path

import openpyxl
import pytest

import accord
from accord.batch import rows
from tests.batch.test_batch import batch, written
from tests.support import shell
from tests.support.model_server import ModelServer

INVOICES = "id,Vendor Name,amount,private\n007,Acme,1200,CANARY\n008,{amount} Ltd,98000.50,\n"
PAY = "Should we pay {vendor name} {Amount}?"


@pytest.fixture
def server():
    with ModelServer() as served:
        yield served


def write(files):
    shell.write_files(Path.cwd(), files)


def sent(server):
    return "\n".join(request.prompt for request in server.requests)


def test_one_question_serves_every_row_and_the_start_names_the_columns(server):
    write({"in.csv": INVOICES})
    command = ["decide", PAY, "--batch", "in.csv", "--out", "out.csv", "--quick", "--worker", server.spec()]
    columns = "Columns sent: Vendor Name, amount. Not sent: id, private."
    assert columns in shell.accord(*command, "--dry-run").out
    ran = shell.accord(*command, stdin="POLICY pay nothing over 50,000")
    assert (ran.code, columns in ran.err) == (0, True)
    assert "pay Acme 1200?" in sent(server) and "pay {amount} Ltd 98000.50?" in sent(server)
    assert all("POLICY" in request.prompt for request in server.requests)
    assert "CANARY" not in sent(server)


def test_the_table_may_come_on_standard_input():
    ran = shell.accord(
        "decide", PAY, "--batch", "-", "--out", "o.csv", "--mock", "--quick", "--json", stdin=INVOICES
    )
    assert ran.json["statuses"] == {"done": 2}


def test_placeholders_in_options_blanks_and_braces(server):
    write({"in.jsonl": '{"a": "SQS", "b": "Kafka", "note": null}\n{"c": 1}\n'})
    question = 'Which of {{a}} and {b} suits /users/{{id}} and {"x": 1}? Note: {note}'
    batch(server, "in.jsonl", question=question, options=["{a}", "{b}"], quick=True)
    assert 'Which of SQS and Kafka suits /users/{id} and {"x": 1}? Note: (blank)' in sent(server)
    assert [(row["status"], row["choice"]) for row in written()] == [("done", "SQS"), ("refused", "")]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (INVOICES.replace("amount", "sum"), "names no column.*Vendor Name, sum"),
        ("vendor name,Amount,Amount\na,1,2", "any"),
    ],
)
def test_a_placeholder_must_name_one_column(server, table, cause):
    write({"in.csv": table})
    with pytest.raises(accord.Refused, match=cause):
        batch(server, question=PAY)


@pytest.mark.parametrize("question", ["Should we pay it?", "Should we pay {amont}?", ""])
def test_a_question_that_names_no_column_is_refused_with_the_cure(server, question):
    write({"in.csv": "vendor,amount\nAcme,1200\n"})
    with pytest.raises(accord.Refused, match=r"vendor, amount|\{amount\}"):
        batch(server, question=question)


def test_lines_of_units_and_totals_are_not_decided(server):
    write({"in.csv": "```csv\nid,vendor name,amount\n,,USD\n1,Total,1200\n2,Acme,\nTotal,,1200\n```\n"})
    batch(server, question=PAY, quick=True)
    assert [row["status"] for row in written()] == ["refused", "done", "done", "refused"]


def test_rows_that_differ_only_in_what_is_not_sent_are_refused_with_the_cure(server):
    lines = [
        "id,question,amount",
        "1,Should we pay?,5",
        "2,Should we pay?,9000",
        "3,Is it late?,1",
        "4,Is it late?,1",
    ]
    write({"in.csv": "\n".join(lines)})
    assert [each.line for each in batch(server, dry_run=True).troubles] == [2, 3]
    batch(server, quick=True)
    assert [row["status"] for row in written()] == ["refused", "refused", "done", "done"]
    assert "{amount}" in written()[0]["reason"]
    assert batch(server, question="{question} It is for {amount}.", quick=True).statuses == {"done": 4}


def test_a_files_column_gives_a_row_its_own_documents(server):
    table = 'vendor,files\nAcme,a.md; docs\\b.md\nGlobex,"c, final.md"\nInitech,missing.md\nHooli,pay.md\n'
    files = {
        "a.md": "ALPHA",
        "docs/b.md": "BETA",
        "c, final.md": "GAMMA",
        "pay.md": "Jane Roe earns $182,000.",
    }
    write({f"deals/{name}": text for name, text in {**files, "in.csv": table}.items()} | {"all.md": "SHARED"})

    def run(**options):
        return batch(
            server, "deals/in.csv", question="Sign with {vendor}?", files=["all.md"], quick=True, **options
        )

    run()
    assert [row["status"] for row in written()] == ["done", "done", "refused", "refused"]
    for prompt in (request.prompt for request in server.requests):
        words = [word for word in ("ALPHA", "BETA", "GAMMA", "SHARED") if word in prompt]
        assert words == (["ALPHA", "BETA", "SHARED"] if "Acme" in prompt else ["GAMMA", "SHARED"])
    assert run().calls == 0
    write({"deals/a.md": "ALPHA, amended"})
    assert run().estimate.stored == 1
    assert run(allow=["pay:deals/in.csv"]).statuses["refused"] == 2
    assert run(allow=["pay:deals/pay.md"]).statuses["refused"] == 1


def test_the_output_may_not_be_a_rows_file_and_the_files_have_a_limit(server, monkeypatch):
    write({"in.csv": "question,files\nIs it right?,facts.csv\n", "facts.csv": "a,b\n1,2\n"})
    with pytest.raises(accord.Refused, match="overwrite"):
        batch(server, out="facts.csv")
    monkeypatch.setattr(rows, "MAX_FILE_CHARS", 3)
    with pytest.raises(accord.Refused, match="Split"):
        batch(server)


def test_a_value_is_screened_under_its_heading(server):
    write({"in.csv": "name,salary,team\nJane Roe,182417,Ops\n"})
    question = "Should we keep {name} in {team}, given {salary}?"
    assert "--allow pay:in.csv" in batch(server, question=question).troubles[0].reason
    result = batch(server, question=question, redact=True, quick=True)
    assert [(each.name, each.places) for each in result.masked] == [("row (line 2)", ["column salary"])]
    assert "Jane Roe in Ops" in sent(server)
    assert "182417" not in sent(server) + accord.export()
    batch(server, question="Is {name}'s salary of {salary} fair?", allow=["pay:./in.csv"], quick=True)
    assert "182417" in sent(server)


@pytest.mark.parametrize(
    "line",
    [
        "Should we open in Paris, France?,CANARY,",
        "Should we open in Paris,France?,CANARY,",
        "Should we open in Paris, France?,CANARY",
        "Should we open in Paris, France,CANARY",
        "Should we pay $1,000?,CANARY",
        "Should we open?,drop Lyon, CANARY",
        "Should we open?,drop Lyon,CANARY,",
        "Should we open in Paris, France?",
    ],
)
def test_a_shifted_row_is_refused(server, line):
    write({"in.csv": f"question,private notes,context\n{line}\nShould we ship?, a note, some context\n"})
    batch(server, quick=True)
    assert [row["status"] for row in written()] == ["refused", "done"]
    assert "CANARY" not in sent(server)


def test_a_blank_question_is_not_filled_from_a_column_that_is_not_sent(server):
    write({"in.csv": "topic,question\nCANARY is it wise?,\n"})
    assert batch(server).statuses == {"refused": 1}


def test_answers_from_another_endpoint_are_not_reused(server):
    write({"in.csv": "question\nShould we ship?\n"})
    batch(server, quick=True)
    with ModelServer(lambda request: request.filled(choice="no")) as other:
        batch(other, quick=True)
    assert written()[0]["choice"] == "no"


def test_a_workbook_is_sent_as_it_shows(server):
    book = openpyxl.Workbook()
    for line in [["Invoices"], ["vendor", "amount"], ["Acme", 1249.6], ["Hidden Ltd", 5], ["Globex", "=1+1"]]:
        book.active.append(line)
    book.active["B3"].number_format = '"$"#,##0'
    book.active.row_dimensions[4].hidden = True
    book.save("in.xlsx")
    batch(server, "in.xlsx", question="Should we pay {vendor} {amount}?", quick=True)
    assert "pay Acme $1,250 (exactly 1249.6)?" in sent(server)
    assert [(row["amount"], row["status"]) for row in written()] == [
        ("1249.6", "done"),
        ("5", "refused"),
        ("", "refused"),
    ]


def test_a_workbook_comes_out_with_numbers_and_no_formulas(server):
    server.script = lambda request: request.filled(condition="=HYPERLINK(1)")
    cells = {
        "id": "007",
        "amount": "1200",
        "long": "1" * 18,
        "note": "=1+1",
        "odd": "a\x01b",
        "big": "x" * 40_000,
    }
    write({"in.jsonl": json.dumps({"question": "Should we pay?", **cells})})
    batch(server, "in.jsonl", "out.xlsx")
    header, line = openpyxl.load_workbook("out.xlsx").active.iter_rows()
    row = {name.value: cell for name, cell in zip(header, line, strict=True)}
    assert [row[name].value for name in ("id", "amount", "long", "note")] == ["007", 1200, "1" * 18, "=1+1"]
    assert (row["status"].value, row["calls"].data_type) == ("done", "n")
    assert "f" not in {cell.data_type for cell in line}
    assert "cut" in row["big"].value[-40:]
    assert (batch(server, "in.jsonl", "out.xlsx").calls, list(Path().glob("out.*"))) == (
        0,
        [Path("out.xlsx")],
    )
