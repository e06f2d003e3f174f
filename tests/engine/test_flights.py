from collections import Counter

import pytest

import accord
from accord.engine import latency as latency
from tests.support.council import QUESTION, council
from tests.support.model_server import Answer, ModelServer


def first_time(seat, answer):
    seen = Counter()

    def script(request):
        seen[request.seat] += 1
        return answer(request) if (request.seat, seen[seat]) == (seat, 1) else None

    return script


def test_an_invalid_reply_is_asked_again_with_the_error():
    decision, requests = council(first_time("contrarian", lambda request: request.filled(confidence=90)))
    again = [request for request in requests if request.seat == "contrarian"][1]
    assert "confidence: Input should be less than or equal to 1" in again.prompt
    assert (decision.outcome, decision.calls) == ("standard", 5)


def test_a_worker_that_never_answers_validly_is_replaced_and_not_credited():
    decision, _ = council(lambda request: "junk" if request.model == "bad" else None, models=("good", "bad"))
    assert [worker.model for worker in decision.workers] == ["good"]
    assert any("stood in for" in note for note in decision.notes)


def test_garbage_from_everyone_abstains():
    decision, _ = council(lambda request: "junk")
    assert (decision.status, decision.choice, decision.resumable) == ("abstained", None, True)


def test_retry_after_is_honoured():
    limited = Answer(status=429, headers={"Retry-After": "1"})
    decision, requests = council(first_time("contrarian", lambda request: limited))
    first, second = (request.arrived for request in requests if request.seat == "contrarian")
    assert second - first >= 1
    assert decision.status == "done"


@pytest.mark.parametrize("status", [401, 404])
def test_a_bad_key_or_model_is_not_retried(status):
    decision, requests = council(lambda request: Answer("The model does not exist", status=status))
    assert decision.status == "abstained"
    assert len(requests) <= 3


def test_a_long_retry_after_pauses_the_run():
    decision, _ = council(lambda request: Answer(status=429, headers={"Retry-After": "3600"}))
    assert (decision.status, decision.resumable) == ("needs_human", True)


def test_a_call_past_its_timeout_falls_to_the_next_worker():
    def script(request):
        return Answer(delay=60 if request.model == "hung" else 0)

    decision, requests = council(script, models=("hung", "live"), timeout=2)
    assert decision.outcome == "standard"
    assert sum(request.model == "hung" for request in requests) == 1


def test_a_spent_budget_pauses_and_resume_pays_for_nothing_twice():
    with ModelServer() as server:
        paused = accord.decide(QUESTION, workers=[server.spec()], max_calls=2)
        assert (paused.status, paused.calls, paused.resumable) == ("needs_human", 2, True)
        assert accord.verify().verified
        assert accord.resume().calls == 2
        done = accord.resume(max_calls=9)
        assert (done.outcome, done.calls, len(server.requests)) == ("standard", 4, 4)
        assert accord.resume() == done
    assert accord.verify().recomputed


def test_a_key_that_a_worker_echoes_reaches_no_record(monkeypatch):
    key = "dummy-" + "k3y" * 8
    monkeypatch.setenv("SOME_API_KEY", key)
    decision, _ = council(lambda request: request.filled(reasoning=f"I found {key}."))
    assert key not in accord.export(decision.run_id)
