"""`decide --batch`, against a model server on loopback."""

import asyncio
import csv
import json
import re
import signal
import subprocess
from pathlib import Path

import pytest

import accord
from accord.batch import bulk, rows
from tests.support import shell
from tests.support.model_server import Answer, ModelServer
from tests.support.waiting import eventually


def questions(count, name="in.csv"):
    lines = (f"{number:03},Should team {number} ship this week?,note {number}\n" for number in range(count))
    Path(name).write_text("id,question,note\n" + "".join(lines))


def team_of(request):
    return int(re.search(r"team (\d+)", request.prompt)[1])


def by_parity(request):
    return request.filled(choice="no" if team_of(request) % 2 else "yes")


def written(name="out.csv"):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def batch(server, source="in.csv", out="out.csv", **options):
    return accord.decide_batch(source, out, workers=[server.spec()], **options)


@pytest.fixture
def server():
    with ModelServer(by_parity) as served:
        yield served


def test_rows_keep_their_order_and_columns_whichever_ends_first(server):
    async def first_row_last(request):
        while team_of(request) == 0 and len(server.requests) < 4 * 6 - 1:
            await asyncio.sleep(0.01)
        return by_parity(request)

    server.script = first_row_last
    questions(6)
    result = batch(server)
    assert (result.status, result.rows, result.calls) == ("done", 6, 24)
    assert list(written()[0])[:5] == ["id", "question", "note", "status", "choice"]
    assert [(row["id"], row["note"], row["choice"]) for row in written()] == [
        (f"{n:03}", f"note {n}", "no" if n % 2 else "yes") for n in range(6)
    ]
    assert not any("note 1" in request.prompt for request in server.requests)
    assert accord.verify(written()[3]["run_id"]).verified


def test_calls_in_flight_stay_within_the_bound(server):
    server.delay = 0.02
    questions(5)
    batch(server, concurrency=2)
    assert server.peak <= 2


def test_json_lines_keep_their_values_and_a_column_of_the_same_name(server):
    row = {"id": 7, "question": "Should team 1 ship?", "status": "open", "tags": {"a": [1.5, None]}}
    Path("in.jsonl").write_text(json.dumps(row) + "\n{broken\n")
    batch(server, "in.jsonl", "out.jsonl")
    good, bad = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert good.items() >= {**row, "accord_status": "done", "choice": "no"}.items()
    assert (bad["unread"], bad["accord_status"]) == ("{broken", "refused")


def test_a_rows_context_and_options_reach_only_its_own_seats(server):
    server.script = lambda request: None
    Path("in.csv").write_text(
        "question,options,context\nFor team 1?,SQS|Kafka,Low volume\nIs team 2 ready?,,\n"
    )
    batch(server)
    assert [row["choice"] for row in written()] == ["SQS", "yes"]
    assert {team_of(request) for request in server.requests if "Low volume" in request.prompt} == {1}


def test_bad_rows_stop_nothing_and_mending_them_pays_for_them_alone(server):
    server.script = lambda request: Answer("No.", status=400) if team_of(request) == 3 else by_parity(request)
    lines = [
        "id,question",
        "0,Is team 0 ready?",
        "1,",
        "2,Is team 2 safe with SSN 536-90-4399?",
        "3,Is team 3 ready?",
    ]
    Path("in.csv").write_text("\n".join(lines))
    result = batch(server)
    assert [row["status"] for row in written()] == ["done", "refused", "refused", "abstained"]
    assert (result.status, [trouble.line for trouble in result.troubles]) == ("needs_human", [3, 4, 5])
    assert {team_of(request) for request in server.requests} == {0, 3}

    server.script = by_parity
    Path("in.csv").write_text("\n".join([lines[0], "1,Is team 1 ready?", lines[4], lines[1]]))
    assert (batch(server).calls, [row["choice"] for row in written()]) == (8, ["no", "no", "yes"])
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "out.csv"]


def test_a_cap_pauses_the_batch_and_the_same_command_finishes_it(server):
    questions(6)
    paused = batch(server, max_calls=10)
    assert (paused.status, paused.resumable, paused.statuses["done"]) == ("needs_human", True, 2)
    assert len(written()) == 6
    assert batch(server).status == "done"
    before = Path("out.csv").read_bytes()
    Path("out.csv").unlink()
    assert batch(server).calls == 0
    assert (len(server.requests), Path("out.csv").read_bytes()) == (24, before)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_batch_pays_again_only_for_the_call_in_flight(server, stop):
    server.script = lambda request: Answer(by_parity(request), delay=600 * (len(server.requests) == 10))
    questions(4)
    command = ["decide", "--batch", "in.csv", "--out", "out.csv", "--concurrency", "1"]
    with subprocess.Popen([*shell.ACCORD, *command, "--worker", server.spec()]) as child:
        try:
            assert eventually(lambda: len(server.requests) == 10, 60)
            with pytest.raises(accord.Refused, match="already working"):
                batch(server)
        finally:
            child.send_signal(stop)
    if stop == signal.SIGINT:
        assert [row["status"] for row in written()] == ["done", "done", "needs_human", "needs_human"]
    assert batch(server).status == "done"
    assert len(server.requests) == 4 * 4 + 1
    assert [row["choice"] for row in written()] == ["yes", "no", "yes", "no"]


def test_an_outage_starts_no_more_rows(server, monkeypatch):
    monkeypatch.setattr(bulk, "OUTAGE", 2)
    server.script = lambda request: Answer("No.", status=400)
    questions(5)
    assert batch(server, concurrency=1).status == "abstained"
    assert {team_of(request) for request in server.requests} == {0, 1}


def test_an_old_output_that_holds_anything_else_is_kept(server):
    questions(2)
    Path("out.csv").write_text("last year's figures")
    assert "out.1.csv" in batch(server).notes[0]
    annotated = Path("out.csv").read_text() + "checked by finance\n"
    Path("out.csv").write_text(annotated)
    batch(server)
    questions(1)
    batch(server)
    assert Path("out.1.csv").read_text() == "last year's figures"
    assert Path("out.2.csv").read_text() == annotated
    assert (len(written("out.3.csv")), len(written())) == (2, 1)


@pytest.mark.parametrize("out", ["in.csv", "link.csv", "facts.csv", "missing/out.csv", "out.pdf", "."])
def test_a_bad_destination_is_refused_before_any_call(server, out):
    questions(1)
    Path("link.csv").symlink_to("in.csv")
    Path("facts.csv").write_text("a,b\n1,2\n")
    with pytest.raises(accord.Refused):
        batch(server, out=out, files=["facts.csv"])
    assert not server.requests


def test_too_many_rows_are_refused(server, monkeypatch):
    monkeypatch.setattr(rows, "MAX_ROWS", 3)
    questions(4)
    with pytest.raises(accord.Refused, match="more than 3 rows"):
        batch(server)


def test_a_dry_run_prices_the_batch_and_stores_nothing(home):
    questions(10)
    result = accord.decide_batch("in.csv", "out.csv", workers=["openai:gpt-4o"], dry_run=True)
    assert result.estimate.calls == 40
    assert 0.4 < result.estimate.cost_usd < 0.8  # 1,000 tokens out at $10 a million, and a short brief
    assert not Path("out.csv").exists()
    assert not list(home.rglob("*.sqlite"))


def test_the_command_gives_an_estimate_progress_and_safe_cells(server):
    server.script = lambda request: request.filled(condition="=HYPERLINK(1)")
    Path("in.csv").write_text("id;question\n@SUM(1);Should the café open?\n-5;Should it close?\n")
    command = ["decide", "--batch", "in.csv", "--out", "out.csv", "--worker", server.spec(), "--json"]
    ran = shell.accord(*command)
    assert (ran.code, ran.json["calls"]) == (0, 8)
    assert re.search(r"Estimate.* 8 calls.*\n.*1/2\n.*2/2", ran.err)
    header, first, second = Path("out.csv").read_text().splitlines()
    assert header.startswith("\ufeffid;question;status")
    assert first.startswith("'@SUM(1);") and ";'=HYPERLINK(1);" in first and second.startswith("-5;")
    assert "would overwrite" in shell.accord(*command, "--out-json", "in.csv").json["reason"]
