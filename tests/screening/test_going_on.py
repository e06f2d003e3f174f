"""Masking, --redact and --allow KIND:FILE, judged by what a model server on loopback receives."""

import os
import pty
import subprocess
from email.message import EmailMessage
from pathlib import Path

import openpyxl
import pytest

import accord
from accord.screening.refusal import ScreenedOut
from tests.screening.cases import PW, TOKENS
from tests.support import shell
from tests.support.model_server import ModelServer

QUOTE = "Total $1,200,000\nYour contact: Jane Roe, Account Manager, jane.roe@roe-automation.com\nTel +1 937 555 0142\n"
PAY = "The plan is sound.\nJane Roe's salary is $182,000.\n"
NAMES = [
    "anna",
    "ben",
    "carla",
    "david",
    "elena",
    "frank",
    "grace",
    "henry",
    "irene",
    "james",
    "karen",
    "luis",
]
PROSE = "The supplier delivers on time, and its prices have not changed.\n" * 40


@pytest.fixture
def server():
    with ModelServer() as served:
        yield served


def write(files):
    shell.write_files(Path.cwd(), files)
    return list(files)


def decide(server, files=(), question="Should we sign?", **options):
    return accord.decide(question, files=files, workers=[server.spec()], quick=True, **options)


def seen(server):
    """All that was sent or stored."""
    return "\n".join(request.prompt for request in server.requests) + accord.export()


def stop(server, *args, **options):
    with pytest.raises(ScreenedOut) as stopped:
        decide(server, *args, **options)
    return stopped.value


def test_incidental_contact_details_are_masked_and_the_run_goes_on(server):
    result = decide(server, write({"quote.txt": QUOTE}))
    assert "$1,200,000" in seen(server)
    assert not any(detail in seen(server) for detail in ("jane.roe@", "555 0142"))
    assert [(each.name, each.kind, each.places) for each in result.masked] == [
        ("quote.txt", "identifier", ["line 2", "line 3"])
    ]
    assert any("quote.txt" in note for note in result.notes)
    assert accord.verify(result.run_id).verified
    assert decide(server, ["quote.txt"], dry_run=True).masked == result.masked


def test_allowing_identifiers_leaves_contact_details_in(server):
    assert not decide(server, write({"quote.txt": QUOTE}), allow=["identifier:quote.txt"]).masked
    assert "jane.roe@" in seen(server)


def test_the_account_on_an_invoice_is_masked_and_one_elsewhere_stops(server):
    iban = "DE89 3704 0044 0532 0130 00"
    decide(server, write({"bill.txt": f"Invoice 4471, due in 30 days.\nPay to {iban}\n"}))
    assert "0532" not in seen(server)
    assert stop(server, write({"note.txt": f"Her wages go to {iban}\n"})).allow == ["identifier:note.txt"]


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": "name,email\nJane Roe,jane@acme.com\n"},
        {"a.txt": "".join(f"{name}.roe@gmail.com\n" for name in NAMES[:3])},
        {"a.txt": ", ".join(f"{name}.roe@gmail.com" for name in NAMES)},
        {
            "a.md": PROSE
            + "| Name | Phone |\n"
            + "".join(f"| {n} Roe | 415-555-{1000 + NAMES.index(n)} |\n" for n in NAMES)
        },
        {"a.txt": "".join(f"{name.title()} Roe <{name}.roe@gmail.com>\n" for name in NAMES)},
    ],
)
def test_a_list_of_people_stops_the_run(server, files):
    assert stop(server, write(files)).allow == [f"identifier:{next(iter(files))}"]


def test_a_mails_recipients_are_no_list(server):
    mail = EmailMessage()
    mail["Subject"], mail["To"] = "Quote", ", ".join(f"{name}.roe@acme.com" for name in NAMES)
    mail.set_content("The total is $1,450,000.")
    decide(server, write({"a.eml": bytes(mail)}))
    assert "$1,450,000" in seen(server)
    assert "roe@acme" not in seen(server)


def test_redact_masks_the_question_and_the_files_and_lists_them(server):
    files = write({"plan.md": f"{PAY}password: {PW}\nTom Baker has type 2 diabetes, but stays.\n"})
    result = decide(server, files, "Should we refund the holder of 536-22-8741?", redact=True)
    assert not any(value in seen(server) for value in ("182,000", PW, "536-22", "diabetes", "type 2"))
    assert all(rest in seen(server) for rest in ("The plan is sound.", "Should we refund", "but stays"))
    assert [(each.name, each.kind, each.places) for each in result.masked] == [
        ("question", "identifier", ["line 1"]),
        ("plan.md", "pay", ["line 2"]),
        ("plan.md", "credential", ["line 3"]),
        ("plan.md", "health", ["line 4"]),
    ]


def test_redact_masks_a_whole_column_with_its_formulas(server):
    book = openpyxl.Workbook()
    for row in [["Name", "Salary", "Team"], ["Jane Roe", 182417, "Ops"], ["Blessing", 97321.456, "Ops"]]:
        book.active.append(row)
    book.active.append(["Tom Baker", "=88123*1.05", "Sales"])
    book.active.append(["Ann Lee", "about 91k plus a car", "Sales"])
    book.active["B3"].number_format = "$#,##0"
    book.save("staff.xlsx")
    decide(server, ["staff.xlsx"], redact=True)
    assert not any(value in seen(server) for value in ("182417", "97,321", "97321", "88123", "91k"))
    assert "Sales" in seen(server)


def test_redact_holds_back_a_file_that_is_secret_as_a_whole(server):
    files = write(
        {"board.md": "CONFIDENTIAL\n\nWe buy Globex.\n", ".env": "A=wobble\n", "b.md": "Sales rose."}
    )
    result = decide(server, files, redact=True)
    assert not any(value in seen(server) for value in ("Globex", "wobble"))
    assert [each.name for each in result.masked] == ["board.md", ".env"]
    assert not stop(server, (), "CONFIDENTIAL: should we buy Globex?", redact=True).maskable


def test_redact_holds_back_the_attachments_of_a_marked_mail(server):
    mail = EmailMessage()
    mail.set_content("STRICTLY CONFIDENTIAL\n\nSee the terms.")
    mail.add_attachment("We buy Globex.", filename="terms.txt")
    decide(server, write({"a.eml": bytes(mail)}), redact=True)
    assert "Globex" not in seen(server)


def test_redact_renames_a_file_whose_name_tells(server):
    decide(server, write({"Jane_Roe_has_cancer.md": "Sales rose."}), redact=True)
    assert "cancer" not in seen(server)


@pytest.mark.parametrize("path", ["hr/a.md", "./hr/a.md", "hr", "hr/", "{cwd}/hr/a.md"])
def test_allow_lifts_one_kind_for_one_file(server, path):
    files = write({"hr/a.md": PAY, "a.md": PAY})
    allow = [f"pay:{path.format(cwd=Path.cwd())}"]
    assert stop(server, files, allow=allow).allow == ["pay:a.md"]
    result = decide(server, ["hr"], allow=allow)
    assert "182,000" in seen(server)
    assert any("pay" in note and "hr/a.md" in note for note in result.notes)
    write({"hr/a.md": PAY + TOKENS[0]})
    assert stop(server, ["hr"], allow=allow).allow == ["credential:hr/a.md"]


def test_allowing_a_file_elsewhere_does_not_lift_its_namesake_here(server, tmp_path):
    (tmp_path / "a.md").write_text(PAY)
    for files in ([*write({"a.md": PAY}), tmp_path / "a.md"], [tmp_path / "a.md", "a.md"]):
        assert len(stop(server, files, allow=[f"pay:{tmp_path / 'a.md'}"]).allow) == 1


def test_the_flags_that_a_stop_names_go_on(server):
    files = write({"Q3 plan, final.md": PAY, "board.md": "CONFIDENTIAL\n\nWe buy.\n"})
    assert decide(server, files, allow=stop(server, files).allow).run_id


@pytest.mark.parametrize("flag", ["salary", "pay:", "a.md:pay"])
def test_a_bad_allow_is_refused(server, flag):
    with pytest.raises(accord.Refused, match="KIND:FILE"):
        decide(server, allow=[flag])


def test_a_filing_is_public_unless_it_is_a_draft_or_was_stamped_since(server):
    cover = "UNITED STATES\nSECURITIES AND EXCHANGE COMMISSION\n" + "_" * 300 + "\nFORM 10-K\n" + PROSE * 2
    exhibit = f"Exhibit 10.4\n\nCONFIDENTIAL\n\nSupply agreement\n{PROSE}"
    result = decide(server, write({"10k.txt": cover + PAY + exhibit, "ex.txt": exhibit}))
    assert [each.kind for each in result.masked] == ["pay"]
    for text in (f"CONFIDENTIAL\n{exhibit}", exhibit.replace("CONF", "DRAFT - CONF"), f"{cover}CONFIDENTIAL"):
        assert stop(server, write({"a.txt": text})).allow == ["confidential:a.txt"]


def test_plan_and_reply_take_redact(server):
    plan = accord.plan("Fix payroll", constraints=[PAY], workers=[server.spec()], redact=True)
    replied = accord.reply(plan.run_id, "Tom Baker earns $91,500 a year.", redact=True)
    assert [each.kind for each in replied.masked] == ["pay", "pay"]
    assert not any(value in seen(server) for value in ("182,000", "91,500"))


def solve(task, **options):
    return accord.solve(task, workspace=shell.repository(Path("repo"), {"a.py": ""}), mock=True, **options)


REPORT = "Confidential: signup rejects jane.doe+news@gmail.com, and the test card 4242 4242 4242 4242 fails"


def test_a_task_or_a_bug_report_is_stopped_only_by_a_credential():
    files = write({"bug.md": f"{REPORT}\nThe customer's SSN is 536-22-8741\n"})
    result = solve(f"{REPORT}. Show the admin password? {PAY}", files=files, dry_run=True)
    assert [(each.name, each.places) for each in result.masked] == [("bug.md", ["line 2"])]
    with pytest.raises(ScreenedOut):
        solve(f"It fails with {TOKENS[0]}", dry_run=True)
    assert solve(f"It fails with {TOKENS[0]}", dry_run=True, redact=True).masked[0].name == "goal"


def test_a_table_of_people_is_no_bug_report_and_a_command_cannot_be_masked():
    with pytest.raises(ScreenedOut):
        solve("Fix it", files=write({"pay.csv": "name,salary\nJane Roe,182000\n"}), dry_run=True)
    with pytest.raises(ScreenedOut):
        solve("Fix it", check=f"KEY={TOKENS[0]} true", redact=True, dry_run=True)


@pytest.mark.parametrize(("answer", "code", "sent"), [("r", 0, False), ("a", 0, True), ("", 2, False)])
def test_a_terminal_is_offered_the_ways_on(server, answer, code, sent):
    write({"plan.md": PAY})
    ours, theirs = pty.openpty()
    os.write(ours, f"{answer}\n".encode())
    command = [*shell.ACCORD, "decide", "Sign?", "-f", "plan.md", "--quick", "--worker", server.spec()]
    done = subprocess.run(command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, check=False)
    os.close(ours), os.close(theirs)
    assert (done.returncode, bool(server.requests)) == (code, not code)
    assert any("182,000" in request.prompt for request in server.requests) == sent


def test_an_empty_pipe_is_noted():
    ran = shell.accord("decide", "Ship?", "--mock", "--json", stdin="")
    assert any("Standard input" in note for note in ran.json["notes"])
