"""What the page says of each kind of ending, and the commands that write it."""

import html
import re
import shlex
import stat
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import pytest

import accord
from accord.engine.memos import memo_of
from accord.engine.protocols import PROTOCOLS
from accord.engine.stored import kind_named
from accord.record.ledger import record_of
from accord.record.records import Record
from accord.reports.html.page import to_html
from accord.reports.html.timeline import timeline_of
from accord.reports.markdown import to_markdown
from tests.reports import runs
from tests.reports.solar import decide_solar
from tests.support.council import council, votes
from tests.support.model_server import Answer
from tests.support.shell import accord as cli


def words(page):
    return " ".join(html.unescape(re.sub(r"<style>.*?</style>|<[^>]+>", " ", page, flags=re.DOTALL)).split())


def test_the_commands_on_the_page_verify_it_for_a_stranger(tmp_path, monkeypatch):
    assert cli("decide", "Should we?", "--mock", "--out-html", "report.html").code == 0
    page = Path("report.html").read_text()
    assert "Mock run" in page
    assert page == accord.page_of(accord.show())
    export, verify = (shlex.split(line) for line in re.findall(r"^accord ([^<\n]+)", page, re.MULTILINE))
    assert cli(*export).code == 0
    monkeypatch.setenv("ACCORD_HOME", str(tmp_path / "stranger"))
    assert cli(*verify).code == 0


def test_open_gives_the_browser_a_private_page_which_delete_erases(home, monkeypatch):
    monkeypatch.setenv("BROWSER", "sh -c 'echo $0 > opened' %s")
    run = accord.decide("Should we buy the lighthouse?", mock=True).run_id
    ran = cli("show", run, "--open", "--json")
    [page] = home.rglob("*.html")
    assert (ran.json["run_id"], Path("opened").read_text().strip()) == (run, page.as_uri())
    assert (stat.S_IMODE(page.stat().st_mode), str(page) in ran.err) == (0o600, True)
    accord.delete(run)
    assert not [path for path in home.rglob("*") if path.is_file() and b"lighthouse" in path.read_bytes()]


def test_a_persons_ruling_stands_beside_the_answer():
    ruling = runs.signoff("The risk is ours to take.")
    top = words(accord.page_of(accord.show(ruling.about)).partition("</header>")[0])
    assert "override lock" in top
    assert ruling.reason in top


def test_an_advisory_lock_is_not_dressed_as_a_success():
    decision, _ = council(votes("yes", ruling="upheld", support="unverified"))
    assert (decision.status, decision.outcome) == ("needs_human", "advisory")
    assert "--verdict: var(--warn)" in accord.page_of(decision)


def test_the_timeline_names_a_failure_and_the_bill_is_split_by_worker():
    def script(request):
        return Answer("No such key", status=401) if request.model == "m2" else Answer(usage=(1000, 10))

    decision, _ = council(script, models=("m1", "m2"))
    page = words(accord.page_of(decision))
    assert re.search(r"blind round · m2 .{,20} Failed \(auth\)", page)
    assert re.search(r"compat:m1@\S+ 4 4,000 40 unknown compat:m2@\S+ \d 0 0", page)


def test_a_pause_takes_no_room_on_the_timeline():
    paused = runs.stopped("")
    assert f"accord resume {paused.run_id}" in accord.page_of(paused)
    events = record_of(accord.resume(max_calls=9).run_id).events
    resumed = next(event.seq for event in events if event.type == "resumed")
    later = [replace(e, at=(datetime.fromisoformat(e.at) + timedelta(days=3)).isoformat()) for e in events]
    overnight = timeline_of(events[:resumed] + later[resumed:])
    assert overnight.seconds == pytest.approx(timeline_of(events).seconds)
    assert [row.name for row in overnight.rows].index("Resumed") == 2


@pytest.mark.parametrize("kind", PROTOCOLS)
def test_a_run_that_was_killed_has_a_page_and_claims_no_seal(kind):
    events = record_of(accord.decide("Should we?", mock=True).run_id).events
    called = next(event.seq for event in events if event.type == "called")
    result = kind_named(kind).blank(events[0].run_id)
    result.status, result.resumable = "needs_human", True
    page = words(to_html(result, memo_of(result), Record(events[: called + 1], None)))
    assert all(said in page for said in ("Should we?", "No end was recorded", "has no seal", "accord resume"))


def test_a_long_diff_is_cut_after_the_files_that_findings_cite(monkeypatch):
    monkeypatch.setattr("accord.reports.html.evidence.MOST_DIFF_LINES", 12)
    page = words(accord.page_of(runs.review("A line.\n" * 20)))
    assert "+ return sum(prices) * (1 + discount)" in page
    assert re.search(r"The exported record has the other \d+ lines", page)


def test_a_batch_has_a_page_without_a_record():
    page = words(accord.page_of(runs.batch("twice")))
    assert "1 done, 1 refused" in page
    assert "How to verify" not in page


def test_what_only_the_page_has_stays_out_of_the_memo():
    decision = decide_solar()
    assert "Every contribution" in accord.page_of(decision)
    assert "Every contribution" not in to_markdown(memo_of(decision))
