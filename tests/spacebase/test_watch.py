import signal
import subprocess

import pytest

import accord
from tests.support.members import on_posts
from tests.support.model_server import Answer, ModelServer
from tests.support.shell import ACCORD
from tests.support.shell import accord as cli

QUESTION = "Should we open a second office?"


def watch(worker="mock", **caps):
    return accord.watch(workers=[worker], once=True, **(caps or {"max_cost": 1}))


def verbs(person, intent):
    return [
        act.type for act in person.read(intent) if act.type != "INTENT" and act.sender == person.principal
    ]


def start(*options):
    command = [*ACCORD, "watch", "--worker", "mock", "--max-cost", "1", "--interval", "0.05", *options]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def until(process, words):
    assert any(words in line for line in iter(process.stderr.readline, ""))


def test_a_cap_is_required(me):
    ran = cli("watch", "--worker", "mock")
    assert (ran.code, "--max-cost" in ran.err) == (2, True)


def test_intents_are_answered_as_they_come_through_an_outage_and_one_watch_runs_at_a_time(me, station):
    with start() as process:
        try:
            until(process, "Watching")
            with pytest.raises(accord.Refused, match="Another process"):
                watch()
            station.meddle = lambda request, serve: None
            until(process, "Trying again")
            station.meddle = lambda request, serve: serve()
            intent = me.ask(QUESTION)
            until(process, f"Answered {intent}")
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 130
    assert watch().intents == []
    assert verbs(me, intent) == ["PROMISE", "COMPLETE"]


def test_strangers_intents_are_answered_declined_or_left_alone(own_station, commoner, stranger):
    secret = "412-55-" + "7391"
    fair, promised = stranger.ask("Should we claim more office space?"), stranger.ask(QUESTION)
    unfit = [
        stranger.ask(text) for text in (f"Is Jane Roe's SSN {secret}?", "Why " * 3000, "hello", "Is \0 it?")
    ]
    stranger.send("PROMISE", promised, {}, intent=promised, promise="idle")
    stranger.send("INTENT", "commons", {"content": "Should we ask twice?"}, intent=fair)
    stranger.ask("A home space, please.", requestedSpace={"kind": "home"})
    with stranger.acting():
        accord.decide(QUESTION, workers=["mock"], live=True, max_calls=1)
    with ModelServer() as server:
        result = watch(server.spec("m1"))
        assert secret not in str([request.prompt for request in server.requests])
    expected = [(fair, "answered"), (promised, "answered"), *((intent, "declined") for intent in unfit)]
    assert [(handled.intent_id, handled.action) for handled in result.intents] == expected
    [declined] = commoner.read(unfit[0])
    assert ("Screened out" in declined.text, secret in declined.text) == (True, False)
    assert not set(unfit) & {row.intent_id for row in accord.scan().intents}


@pytest.mark.parametrize("number", [1, 8])
def test_a_watch_killed_in_the_middle_answers_once_after_a_restart(me, station, number):
    intent = me.ask(QUESTION)
    station.meddle = on_posts(lambda serve: serve() and process.kill(), number)
    with start("--once") as process:
        assert process.wait() == -9
    watch()
    assert verbs(me, intent) == ["PROMISE", "COMPLETE"]
    assert len(accord.log()) == 1
    assert accord.verify(room=True).verified


def test_a_lost_ledger_does_not_make_it_answer_again(me):
    intents = [me.ask(QUESTION), me.ask("hello")]
    watch()
    for path in me.home.glob("ledger.*"):
        path.unlink()
    assert watch().intents == []
    assert [verbs(me, intent) for intent in intents] == [["PROMISE", "COMPLETE"], ["DECLINE"]]


def test_the_cap_covers_all_intents_and_outlasts_restarts_and_deleted_runs(me):
    _, second = me.ask(QUESTION), me.ask(QUESTION)
    first = watch(max_calls=6)
    assert (first.status, first.calls, len(first.intents)) == ("needs_human", 4, 1)
    accord.delete("last")
    assert (watch(max_calls=6).calls, verbs(me, second)) == (4, [])
    assert (watch(max_calls=8).status, verbs(me, second)) == ("done", ["PROMISE", "COMPLETE"])


def test_dollars_are_capped_and_a_stopped_run_goes_on_under_a_higher_cap(me, monkeypatch):
    intents = [me.ask(QUESTION) for _ in range(3)]
    with ModelServer(lambda request: Answer(request.filled(), usage=(40_000, 1000))) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "dummy")
        spec = "openai:gpt-4o"
        stopped = watch(spec, max_cost=0.7)
        assert (stopped.status, len(stopped.intents)) == ("needs_human", 1)
        assert watch(spec, max_cost=0.7).calls == stopped.calls < 8
        assert watch(spec, max_cost=2).calls == len(server.requests) == 12
    assert [verbs(me, intent) for intent in intents] == [["PROMISE", "COMPLETE"]] * 3


def test_a_worker_without_a_price_is_capped_in_calls(me, monkeypatch):
    monkeypatch.setattr("accord.spacebase.watch.UNPRICED_CALLS", 4)
    me.ask(QUESTION), me.ask(QUESTION)
    with ModelServer() as server:
        result = watch(server.spec("m1"))
    assert (result.status, result.calls, result.cost_usd) == ("needs_human", 4, None)


def test_a_question_that_models_refuse_is_declined_and_a_bad_key_stops_the_watch(me):
    poison, fair = me.ask("Should we say the forbidden word?"), me.ask(QUESTION)
    with ModelServer(lambda request: Answer("Bad key", status=401)) as server:
        assert watch(server.spec("m1")).status == "abstained"
    assert verbs(me, poison) == ["PROMISE"]
    with ModelServer(lambda request: "I refuse." if "forbidden" in request.prompt else None) as server:
        assert watch(server.spec("m1")).status == "done"
    assert (verbs(me, poison), verbs(me, fair)) == (["PROMISE", "DECLINE"], ["PROMISE", "COMPLETE"])


def test_a_full_space_stops_the_spending(me):
    me.ask(QUESTION), me.ask(QUESTION)
    me.fill_space(leaving=500)
    result = watch()
    assert (result.status, result.calls, "is full" in result.reason) == ("needs_human", 4, True)
