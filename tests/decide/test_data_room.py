"""Material that fits no window."""

from pathlib import Path

import pytest

import accord
from accord.decide.data_room import DataRoom
from accord.decide.results import DecideRequest
from accord.domain.context import Context, Document, Passage
from accord.domain.panel import Panel
from accord.domain.workers import WorkerInfo
from accord.engine.memos import memo_of
from accord.reports.markdown import to_markdown
from accord.workers.specs import build_worker
from tests.decide.contracts import CLAUSE, QUESTION, characters_sent, seats, write_contracts
from tests.support.council import council
from tests.support.model_server import ModelServer


@pytest.mark.slow
@pytest.mark.parametrize(("use_tools", "planted"), [(True, 17), (False, 29)])
def test_a_planted_clause_is_cited_and_the_material_is_not_sent_over_and_over(use_tools, planted):
    size = write_contracts(Path("room"), planted)
    decision, requests = council(seats(use_tools=use_tools), QUESTION, files=["room"])
    assert (decision.choice, decision.outcome) == ("no", "standard")
    assert decision.premises[0].citation.startswith(f"room/contract-{planted}.txt, line ")
    assert characters_sent(requests) <= 1.5 * size
    assert max(len(request.prompt) for request in requests) < 200_000 * 3
    reading = decision.reading
    assert (len(reading.read), len(reading.searched), reading.unread) == (
        (1, 29, []) if use_tools else (30, 0, [])
    )
    assert ("Only searched (29)" if use_tools else "Read (30)") in to_markdown(memo_of(decision))


@pytest.mark.slow
def test_a_reply_does_not_pay_for_the_reading_pass_again():
    write_contracts(Path("room"), 2, files=5, characters=500_000)
    with ModelServer(seats(use_tools=False)) as server:
        accord.decide(QUESTION, files=["room"], workers=[server.spec()])
        again = accord.reply("last", "The price has come down.")
    assert (again.choice, again.calls) == ("no", 3)


@pytest.mark.slow
def test_workers_without_tools_share_one_reading_pass_from_the_start(monkeypatch):
    def without_tools(spec):
        worker = build_worker(spec)
        worker.info.access, worker.info.window = "text", 20_000
        return worker

    monkeypatch.setattr("accord.engine.session.build_worker", without_tools)
    write_contracts(Path("room"), 3, files=6, characters=180_000)
    planned = accord.decide(QUESTION, files=["room"], mock=True, dry_run=True).dry_run.calls
    decision, requests = council(seats(use_tools=False), QUESTION, files=["room"])
    assert [each.seat for each in requests].count("reader") == decision.calls - 4 == len(planned) - 4 == 6
    assert decision.choice == "no" and not any(each.tools for each in requests)
    assert len({each.prompt.partition("Seat: ")[0] for each in requests[6:]}) == 1


def room(text, access="text", window=8000):
    context = Context(documents=[Document(name="../a b.txt", passages=[Passage(text=text)])])
    request = DecideRequest(
        question=QUESTION, options=[], panel=Panel(name="p", analyst="a"), context=context
    )
    worker = WorkerInfo(
        name="w", kind="k", model="m", access=access, billing="free", endpoint="e", window=window
    )
    return DataRoom(request, [worker])


def test_the_window_decides_what_is_large_and_only_a_worker_without_tools_needs_the_pass():
    text = "Some words. " * 2000
    assert [room(text, *worker).needs_pass for worker in (("text",), ("read",), ("text", 100_000))] == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize("before", range(11_100, 11_300, 40))
def test_a_clause_on_the_boundary_of_two_parts_is_whole_in_one(before):
    readers = room("é" * (before // 2) + CLAUSE + "." * 20_000).readers()
    assert len(readers) > 1 and any(CLAUSE in ask.brief for ask in readers)


async def test_the_folder_holds_each_file_under_a_plain_name_and_is_removed():
    data_room = room("Some words. " * 2000, "read")
    folder = await data_room.open()
    assert [path.name for path in folder.iterdir()] == ["1-a_b.txt.txt"]
    data_room.close()
    assert not folder.exists()
