"""The cap, retries of one turn, caching and the dry run, through whole runs on a server that keeps its own bill."""

import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import accord
from accord.domain.errors import Paused
from accord.domain.workers import Completion, Usage, WorkerError
from accord.engine import retries
from accord.engine.budget import Budget
from accord.reports.progress import progress_line
from accord.workers import mock
from accord.workers.limits import OUTPUT_TOKENS
from tests.support import billing, reviews
from tests.support.council import QUESTION
from tests.support.model_server import Answer, ModelServer
from tests.support.shell import write_files

CLAUDE = billing.MODELS["anthropic"]
NOTES = "The order service keeps each record once, and the team reads it daily.\n" * 1500


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(retries, "FIRST_WAIT", 0.001)
    with ModelServer() as server:
        for name, value in billing.variables(server).items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(reviews.shop(tmp_path / "shop"))
    return tmp_path / "shop"


def reads(turns, **more):
    def script(request):
        going = len(request.tool_results) < turns and "No more tools" not in "".join(request.tool_results)
        return Answer(tools=[("read", {"path": "cart.py"})] * going, **more)

    return script


def test_a_cap_too_small_for_all_seats_at_once_makes_them_wait_and_shortens_their_replies(server):
    server.delay = 0.02
    decision = accord.decide(QUESTION, workers=[CLAUDE], max_cost=0.12)
    assert (decision.outcome, server.peak) == ("standard", 1)
    assert all(1000 <= request.limit < OUTPUT_TOKENS for request in server.requests)


def test_a_request_that_cannot_fit_under_the_cap_is_not_sent(server):
    decision = accord.decide(QUESTION, workers=[CLAUDE], max_cost=0.005)
    assert (decision.status, decision.calls, decision.cost_usd, server.requests) == ("needs_human", 0, 0, [])
    assert accord.resume(max_cost=3).outcome == "standard"


@pytest.mark.parametrize("failure", [Answer(status=429), Answer(status=500), Answer(cut=True)])
def test_only_the_turn_that_failed_is_sent_again(server, shop, failure):
    failures = [failure] * 6
    server.script = lambda request: (
        failures.pop() if failures and len(request.tool_results) == 8 else reads(9)(request)
    )
    result = accord.review(workers=[CLAUDE])
    assert (result.status, len(server.requests)) == ("done", result.calls * 10 + 6)


def test_a_turn_that_keeps_failing_is_not_replayed_from_the_start(server, shop):
    server.script = lambda request: Answer(status=429) if request.tool_results else reads(1)(request)
    result = accord.review(workers=[CLAUDE])
    assert (result.status, len(server.requests)) == ("abstained", result.calls * (1 + retries.PATIENT_TRIES))


def test_a_malformed_answer_after_reading_is_mended_without_reading_again(server, shop):
    def script(request):
        return (
            "Looks fine"
            if request.tool_results and "not accepted" not in request.prompt
            else reads(1)(request)
        )

    server.script = script
    result = accord.review(workers=[CLAUDE])
    assert (result.status, len(server.requests)) == ("done", 3 * result.calls)


def test_a_review_that_lost_its_tools_does_not_pass(server, shop):
    server.script = lambda request: Answer("No tools here", status=400) if request.tools else None
    result = accord.review(workers=[server.spec()])
    assert (result.status, "lost its tools" in result.warnings[0]) == ("needs_human", True)
    assert accord.verify().recomputed
    assert accord.doctor([server.spec()], probe=True).workers[0].state == "warning"


def test_seats_that_near_the_cap_answer_early_and_do_not_pass(server, shop):
    server.script = reads(30, usage=(20_000, 100))
    result = accord.review(workers=[CLAUDE], max_cost=1)
    assert (result.status, result.resumable, "cost cap" in result.warnings[0]) == ("needs_human", False, True)
    assert 0.5 < result.cost_usd <= 1


def test_progress_shows_what_is_read_and_the_cost_so_far(server, shop):
    server.script, events = reads(1), []
    accord.review(workers=[CLAUDE], on_event=events.append)
    lines = [progress_line(event) for event in events if event.type == "activity"]
    assert lines and all("reading cart.py ($0.0" in line for line in lines)


@pytest.mark.parametrize("worker", billing.MODELS.values())
def test_shared_material_is_paid_for_once(server, tmp_path, worker):
    bill = billing.Bill()

    async def script(request):
        usage, begin = bill.charge(request, 100)
        await asyncio.sleep(0.05)
        begin()
        return Answer(usage=usage)

    server.script = script
    write_files(tmp_path, {"notes.txt": NOTES})
    decision = accord.decide(QUESTION, files=[tmp_path / "notes.txt"], workers=[worker])
    once = len(NOTES) / 4 * billing.CACHE_WRITE / 1e6
    assert (decision.calls >= 4, decision.cost_usd) == (True, pytest.approx(bill.dollars, abs=1e-6))
    assert once < bill.input_dollars < 1.7 * once


def test_claude_is_marked_for_the_cache_through_openrouter(server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "dummy")
    monkeypatch.setenv("OPENROUTER_BASE_URL", server.url)
    write_files(tmp_path, {"notes.txt": NOTES})
    accord.decide(
        QUESTION, files=[tmp_path / "notes.txt"], workers=["openrouter:anthropic/claude-sonnet-5.6"]
    )
    [shared] = {json.dumps(request.body["messages"][1]["content"][0]) for request in server.requests}
    assert "cache_control" in shared and len(shared) > len(NOTES)


def test_a_seat_that_needs_an_enforced_schema_gets_one_on_its_second_try(server, tmp_path):
    server.script = lambda request: None if request.wire.schema(request.body) else "Yes."
    write_files(tmp_path, {"notes.txt": NOTES})
    decision = accord.decide(QUESTION, files=[tmp_path / "notes.txt"], workers=[CLAUDE])
    enforced = [bool(request.wire.schema(request.body)) for request in server.requests]
    assert (decision.status, enforced.count(True)) == ("done", enforced.count(False))


def test_a_dry_run_counts_tool_use_and_warns_of_a_window(server, shop):
    plan = accord.review(workers=[CLAUDE], dry_run=True).dry_run
    server.script = reads(5, usage=None)
    assert accord.review(workers=[CLAUDE]).cost_usd < plan.cost_usd < plan.worst_usd == plan.limits.max_cost
    write_files(shop, {"notes.txt": NOTES})
    warned = accord.plan("Add a tax", files=["notes.txt"], workers=["openai:gpt-4"], dry_run=True)
    assert "cannot fit the window of openai:gpt-4" in warned.warnings[0]


class Agent(mock.MockWorker):
    """It takes a budget, and each call costs `needs`."""

    def __init__(self, needs, spending):
        super().__init__()
        self.info.spending, self.needs, self.allowances = spending, needs, []

    async def complete(self, call):
        self.allowances.append(call.max_cost)
        needs = self.needs.get(call.seat, 0.01)
        if call.max_cost is not None and needs > call.max_cost:
            raise WorkerError("over_budget", "Out of money", usage=Usage(cost_usd=call.max_cost))
        for _ in range(10):
            await asyncio.sleep(0.001)
            call.meter.charge(Usage(cost_usd=needs / 10))
        return Completion(json.dumps(mock.fill(call.schema)), Usage(cost_usd=needs))


@pytest.mark.parametrize(("needs", "status"), [(0.9, "done"), (5, "needs_human")])
def test_agents_share_what_is_left_and_one_that_needs_more_gets_it(monkeypatch, needs, status):
    agent = Agent({"contrarian": needs}, "allowance")
    monkeypatch.setattr(mock, "build", lambda _: agent)
    decision = accord.decide(QUESTION, workers=["mock"], max_cost=3)
    assert (decision.status, decision.cost_usd <= 3) == (status, True)
    assert 1.5 < sum(agent.allowances[:3]) <= 3


def test_an_agent_that_takes_no_budget_is_stopped_when_its_turns_reach_the_cap(monkeypatch):
    monkeypatch.setattr(mock, "build", lambda _: Agent({"contrarian": 10}, "estimate"))
    decision = accord.decide(QUESTION, workers=["mock"], max_cost=3)
    assert (decision.status, decision.resumable, 3 < decision.cost_usd < 7) == ("needs_human", True, True)


@given(
    wants=st.lists(st.tuples(st.floats(0, 1), st.floats(0, 3), st.floats(0, 1), st.booleans()), max_size=12)
)
def test_no_order_of_reservations_passes_a_runs_cap_or_its_jobs(wants):
    job = Budget(None, 4, lanes=2)
    runs = [Budget(None, 3, within=job) for _ in range(2)]

    async def request(least, more, used, which):
        run, holder = runs[which], object()
        try:
            granted = await run.reserve(holder, least, least + more)
        except Paused:
            assert least > run.left, "it paused with room left"
            return
        assert granted >= least - 1e-9
        await asyncio.sleep(0)
        run.charge(Usage(cost_usd=granted * used))
        run.release(holder)

    async def together():
        await asyncio.gather(*(request(*want) for want in wants))

    asyncio.run(together())
    assert job.spent <= 4 + 1e-6 and all(run.spent <= 3 + 1e-6 for run in runs)
