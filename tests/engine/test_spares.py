"""A slow worker keeps its seat. Patience is cut to tenths of a second, so that nothing here waits long."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import accord
from accord.domain.workers import WorkerInfo
from accord.engine import attempt, flight
from accord.engine.latency import LatencyStats, Patience
from accord.engine.memos import memo_of
from accord.record.ledger import Ledger
from tests.support import billing
from tests.support.council import QUESTION, council
from tests.support.model_server import Answer, ModelServer

BOTH = ("strong", "weak")
INFO = WorkerInfo(name="w", kind="cmd", model="w", access="write", billing="unknown", endpoint="w")


@pytest.fixture
def impatient(monkeypatch):
    """With any worker but the one named `weak`."""
    monkeypatch.setattr(flight, "WATCH_SECONDS", 0.05)
    short = Patience(0.8, 1.6)
    monkeypatch.setattr(
        LatencyStats, "patience", lambda _, info, *rest: None if info.model == "weak" else short
    )


def spares():
    events = json.loads(accord.export())["events"]
    return [event["data"]["worker"].split("@")[0] for event in events if event["data"].get("spare")]


def test_a_stalled_call_is_made_good_by_the_same_worker(impatient):
    stalls = [Answer(delay=60)]
    decision, _ = council(
        lambda request: stalls.pop() if stalls and request.model == "strong" else None,
        models=BOTH,
    )
    assert (spares(), decision.warnings, decision.outcome) == (["compat:strong"], [], "standard")


@pytest.mark.slow
def test_a_worker_that_is_outrun_is_named_at_the_top_and_no_standard_lock_is_given(impatient):
    decision, _ = council(lambda request: Answer(delay=60 * (request.model == "strong")), models=BOTH)
    assert spares() == ["compat:strong", "compat:weak"]
    assert decision.outcome != "standard"
    assert memo_of(decision).standing.startswith(decision.warnings[0])
    assert all("in place of compat:strong" in each and "had not failed" in each for each in decision.warnings)
    with Ledger() as ledger:
        assert ledger.side.get("latency", f"hangs {decision.workers[0].name.replace('weak', 'strong')}") == 1


def test_a_worker_that_failed_is_named_at_the_top_and_the_lock_stands():
    decision, _ = council(
        lambda request: Answer(status=401) if request.model == "strong" else None, models=BOTH
    )
    assert decision.outcome == "standard"
    assert decision.warnings and all(each.endswith("which failed.") for each in decision.warnings)


@pytest.mark.slow
@pytest.mark.parametrize("worker", [*billing.MODELS.values(), None])
def test_a_worker_that_is_visibly_thinking_gets_no_spare(impatient, monkeypatch, worker):
    with ModelServer(lambda _: Answer(thinks=2)) as server:
        for name, value in billing.variables(server).items():
            monkeypatch.setenv(name, value)
        decision = accord.decide(QUESTION, workers=[worker or server.spec(), server.spec("weak")], quick=True)
    assert (decision.status, spares(), decision.warnings) == ("done", [], [])


@pytest.mark.slow
def test_the_default_time_limit_stretches_for_a_worker_that_is_thinking_and_a_given_one_does_not(monkeypatch):
    monkeypatch.setitem(attempt.TIMEOUTS, "text", 2)
    stretched, _ = council(lambda _: Answer(thinks=2.5), quick=True)
    held, _ = council(lambda _: Answer(thinks=2.5), quick=True, timeout=1)
    assert (stretched.status, held.status) == ("done", "abstained")


def test_patience_follows_a_workers_own_pace():
    with Ledger() as ledger:
        known = LatencyStats(ledger.side)
        assert known.patience(INFO, "text", 100) is None
        assert known.patience(INFO.model_copy(update={"spares": "always"}), "text", 100).same_worker < 60
        for seconds in (40, 50, 45, 600):
            known.observe(INFO, "text", seconds, 100)
        known.save()
        later = LatencyStats(ledger.side)
        assert (100, 100) < later.patience(INFO, "text", 100) < later.patience(INFO, "text", 10_000)
        assert later.patience(INFO, "write", 100) is None


@given(usual=st.floats(0.01, 5.2))
def test_a_hang_costs_under_ten_seconds_and_less_each_time_until_a_reply(usual):
    with Ledger() as ledger:
        stats, waits = LatencyStats(ledger.side), []
        for _ in range(6):
            stats.observe(INFO, "text", usual, 100)
        for _ in range(6):
            waits.append(stats.patience(INFO, "text", 100))
            stats.hung(INFO)
        stats.observe(INFO, "text", usual, 100)
        assert stats.patience(INFO, "text", 100) == waits[0]
    assert waits[0].other_worker < 10
    assert waits == sorted(set(waits), reverse=True)
    assert all(usual < wait.same_worker < wait.other_worker for wait in waits)
