import asyncio
from itertools import product

import psutil
import pytest

from accord.domain.errors import Refused
from accord.workers.agent_faults import classify
from accord.workers.specs import build_worker
from tests.agents.calls import ask, every_agent, failure
from tests.support.agent_server import Answer, Read, Shell, steps
from tests.support.agents import KEY
from tests.support.waiting import ended, eventually

FAULTS = {401: "auth", 404: "unknown_model", 429: "rate_limit", 500: "transient"}


# Gemini is slow to start, and reports a 401 and a 500 as it does a 429: by its exit code.
@pytest.mark.parametrize(
    ("name", "status"), [*product(["codex", "claude"], FAULTS), ("gemini", 404), ("gemini", 429)]
)
async def test_an_http_error_is_named_after_one_request(name, status, agents):
    server = agents.serve(lambda turn: Answer(f"No, {KEY}", status=status), name)
    error = await failure(name)
    tries = 2 if (name, status) == ("claude", 404) else 1  # it tries again without streaming
    assert (error.fault, len(server.requests)) == (FAULTS[status], tries), error
    assert KEY not in str(error)


SPENT = {
    "codex": Answer({"type": "usage_limit_reached", "message": "Spent", "plan_type": "plus"}, status=429),
    "claude": Answer(
        {"type": "invalid_request_error", "message": "Your credit balance is too low"}, status=400
    ),
    "gemini": Answer("You have exhausted your daily quota on this model.", status=429),
}


@every_agent
async def test_a_spent_quota_is_a_usage_limit(name, agents):
    agents.serve(lambda turn: SPENT[name], name)
    assert (await failure(name)).fault == "usage_limit"


@every_agent
async def test_a_dropped_connection_fails_at_once(name, agents):
    server = agents.serve(lambda turn: Answer(drop=True), name)
    assert (await failure(name)).fault == "transient"
    assert len(server.requests) <= 3


@pytest.mark.parametrize("name", ["claude", "codex"])
async def test_an_empty_answer_behind_exit_0_is_invalid(name, agents):
    agents.serve(lambda turn: " ", name)
    assert (await failure(name)).fault == "invalid"


async def test_claude_is_not_left_to_retry_a_reply_that_breaks_the_schema(agents):
    server = agents.serve(lambda turn: {"choice": "perhaps"}, "claude")
    error = await failure("claude")
    assert error.fault == "invalid" and error.usage.cost_usd > 0 and len(server.requests) == 2


async def test_claude_stops_a_long_seat_at_the_cost_cap(agents, tmp_path):
    server = agents.serve(lambda turn: Answer(Read("a.txt"), usage=(100_000, 1000)), "claude")
    error = await failure("claude", "read", tmp_path, max_cost=1.0)
    assert error.fault == "over_budget" and error.usage.cost_usd >= 0.5 and len(server.requests) < 10


async def test_a_brief_too_long_for_codex_is_not_sent(agents):
    server = agents.serve(None, "codex")
    assert (await failure("codex", brief="x" * 1_100_000)).fault == "too_long"
    assert not server.requests


@every_agent
async def test_cancelling_a_call_that_hangs_leaves_nothing(name, agents, tmp_path, home):
    server = agents.serve(steps(Shell("sleep 300 &"), Answer(delay=300)), name)
    task = asyncio.create_task(ask(name, "write", tmp_path))
    assert await asyncio.to_thread(eventually, lambda: len(server.requests) == 2, 100)
    children = psutil.Process().children(recursive=True)
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    assert children and all(ended(child.pid) for child in children)
    assert not list(home.glob("cache/scratch/*/*"))


@pytest.mark.parametrize(
    ("message", "status", "fault"),
    [
        ("You've hit your limit · resets 3pm", 429, "usage_limit"),
        ("Server is temporarily limiting requests (not your usage limit)", 429, "rate_limit"),
        ("Quota exceeded for metric: requests per minute", 429, "rate_limit"),
        ("Prompt is too long", 400, "too_long"),
        ("Codex ran out of room in the model's context window.", None, "too_long"),
        ("API key not valid. Please pass a valid API key.", 400, "auth"),
        ('{"type": "invalid_request_error"}', 401, "auth"),
        ('{"type": "invalid_request_error", "code": "invalid_json_schema"}', None, "unavailable"),
        ("error: unknown option '--restricted'", None, "unavailable"),
        ("listening on port 401", None, "transient"),
    ],
)
def test_words_name_the_fault(message, status, fault):
    assert classify(message, status) == fault


@pytest.mark.parametrize("spec", ["claude:", "codex:--oss", "gemini:two words", "oracle:pool"])
def test_a_model_that_is_not_a_name_is_refused(spec):
    with pytest.raises(Refused, match="Write this worker as"):
        build_worker(spec)
