import shutil
from pathlib import Path

import pytest

import accord
from accord.decide.results import Decision
from accord.engine.memos import memo_of
from accord.record.records import parse_record
from accord.reports.markdown import to_markdown
from tests.support.council import QUESTION, is_analyst
from tests.support.model_server import ModelServer
from tests.support.shell import ROOT

FACT = "The load is 9,000 writes a second."


def script(request):
    told = FACT in request.prompt
    if is_analyst(request):
        return request.filled(
            choice="no" if told else "cannot_decide", missing_facts=[] if told else ["What load?"]
        )
    return request.filled(what_changed="The load is too high.")


def test_an_answer_settles_the_question_without_paying_for_the_contrarian_again():
    with ModelServer(script) as server:
        first = accord.decide(QUESTION, workers=[server.spec()])
        assert f"accord reply {first.run_id}" in to_markdown(memo_of(first)).partition("# Appendix")[0]
        del server.requests[:]
        second = accord.reply(first.run_id, FACT)
    assert [each.seat for each in server.requests] == ["analyst", "analyst", "validator"]
    assert (second.parent, second.choice, second.outcome) == (first.run_id, "no", "standard")
    assert "**no decision → No.** The load is too high." in to_markdown(memo_of(second))
    assert accord.verify(second.run_id).verified


def test_the_analysts_are_not_told_the_earlier_answer_and_the_options_are_not_framed_again():
    with ModelServer(lambda r: r.filled(options=["A", "B"], recommendation="Earlier words.")) as server:
        first = accord.decide("Which queue should we use?", workers=[server.spec()])
        del server.requests[:]
        accord.reply(first.run_id, "We have two engineers.")
    assert ["Earlier words." in each.prompt for each in server.requests] == [False, False, True]


def test_new_papers_earn_new_objections_and_replies_add_up():
    Path("load.md").write_text("Measured on Monday.")
    with ModelServer(script) as server:
        accord.decide(QUESTION, workers=[server.spec()])
        accord.reply("last", FACT)
        del server.requests[:]
        third = accord.reply("last", "Here is the proof.", files=["load.md"])
    assert third.calls == 4
    assert all(FACT in each.prompt and "Measured on Monday." in each.prompt for each in server.requests)


def test_after_none_of_these_a_reply_may_name_another_option():
    def another(request):
        return request.filled(
            options=["A", "B", "C"], choice="C" if "offers C" in request.prompt else "none_of_these"
        )

    with ModelServer(another) as server:
        accord.decide("Which queue?", options=["A", "B"], workers=[server.spec()])
        assert accord.reply("last", "A new vendor offers C.").choice == "C"


@pytest.mark.parametrize("name", ["decide", "decide-contested", "decide-paused", "decide-live"])
def test_a_decision_of_release_one_is_still_a_decision_and_takes_a_reply(home, name):
    release = ROOT / "tests/stored/0.1.0"
    record = parse_record((release / f"{name}.json").read_bytes())
    assert Decision.model_validate(record.result).question == record.start["request"]["question"]
    home.mkdir()
    shutil.copyfile(release / "ledger.sqlite", home / "ledger.sqlite")
    assert accord.reply(record.run_id, FACT, mock=True).outcome == "standard"
