import json
import time
from email.utils import formatdate

import pytest

from tests.support.calls import complete, failure
from tests.support.model_server import Answer, ModelServer

KEY = "dummy" + "-key-0123456789"


@pytest.fixture(params=["openai", "anthropic"])
def fails(request, monkeypatch):
    """The fault that an answer becomes through each SDK, which must not try again by itself."""

    async def run(answer):
        with ModelServer(lambda _: answer) as server:
            monkeypatch.setenv(f"{request.param.upper()}_API_KEY", KEY)
            monkeypatch.setenv(f"{request.param.upper()}_BASE_URL", server.url)
            error = await failure(f"{request.param}:m1")
        assert len({request.path for request in server.requests}) == len(server.requests)
        assert KEY not in str(error)
        return error

    return run


@pytest.mark.parametrize(
    ("status", "said", "fault", "words"),
    [
        (401, f"Incorrect API key provided: {KEY}", "auth", "_API_KEY to a valid key"),
        (400, "API key not valid. Please pass a valid API key.", "auth", "rejected the API key"),
        (403, f"{KEY} may not do that", "auth", "may not do that"),
        (404, "The model `m1` does not exist", "unknown_model", "Unknown model m1"),
        (404, {"type": "not_found_error", "message": "model: m1"}, "unknown_model", "Check its name"),
        (400, "m1 is not a valid model ID", "unknown_model", "Unknown model"),
        (404, "Not Found", "unavailable", "ends in /v1"),
        (429, {"code": "insufficient_quota", "message": "No more"}, "usage_limit", "Add credit"),
        (400, "Your credit balance is too low", "usage_limit", "balance"),
        (402, "Pay", "usage_limit", "balance"),
        (429, "Slow down", "rate_limit", "rate limit"),
        (429, "Request too large for m1 on tokens per min", "too_long", "less context"),
        (400, "prompt is too long: 250000 tokens > 200000 maximum", "too_long", "larger window"),
        (400, "This model's maximum context length is 8192 tokens", "too_long", "8192"),
        (400, "Something \x1b[2J odd", "unavailable", "Something [2J odd"),
        (500, f"Crashed on {KEY}", "transient", "HTTP 500"),
        (529, "Overloaded", "rate_limit", "Overloaded"),
        (429, "Too many tokens, please wait before trying again.", "rate_limit", "rate limit"),
        (429, "Tokens per minute limit exceeded - too many tokens processed.", "rate_limit", "rate limit"),
    ],
)
async def test_each_failure_has_its_own_fault_and_remedy(fails, status, said, fault, words):
    error = await fails(Answer(said, status=status))
    assert error.fault == fault
    assert words in str(error)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "3"}, 3),
        ({"retry-after-ms": "1500"}, 1.5),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"Retry-After": "soon"}, None),
        ({"Retry-After": "nan"}, None),
    ],
)
async def test_retry_after_is_passed_on(fails, headers, seconds):
    assert (await fails(Answer(status=429, headers=headers))).retry_after == seconds


async def test_retry_after_may_be_a_date(fails):
    answer = Answer(status=503, headers={"Retry-After": formatdate(time.time() + 1000, usegmt=True)})
    assert 900 < (await fails(answer)).retry_after <= 1000


async def test_googles_quota_for_the_minute_is_a_rate_limit(fails):
    body = b'[{"error": {"message": "You exceeded your current quota", "details": [{"retryDelay": "7s"}]}}]'
    error = await fails(Answer(status=429, body=body))
    assert (error.fault, error.retry_after) == ("rate_limit", 7)


@pytest.mark.parametrize(
    ("answer", "fault", "words"),
    [
        (Answer(drop=True), "transient", "connection"),
        (Answer(body=b"<html>Sign in</html>"), "transient", "did not answer as a model API does"),
        (Answer(body=b""), "transient", "empty body"),
        (Answer(body=b"[" * 100_000), "transient", "did not answer"),
        (Answer(body=b'{"choices": 7}'), "transient", "did not answer"),
        (Answer(cut=True), "transient", "connection"),
        (Answer(body=b"x" * 5_000_000), "invalid", "over the limit of 4 MB"),
        (Answer("x" * 5_000_000, status=500), "invalid", "over the limit"),
    ],
)
async def test_a_broken_response_is_a_fault(fails, answer, fault, words):
    error = await fails(answer)
    assert error.fault == fault
    assert words in str(error)


async def test_googles_quota_for_the_day_is_a_usage_limit_despite_its_short_delay(monkeypatch):
    details = [
        {"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]},
        {"retryDelay": "7s"},
    ]
    error = {"code": 429, "message": "You exceeded your current quota", "details": details}
    with ModelServer(lambda _: Answer(error, status=429)) as server:
        monkeypatch.setenv("GEMINI_API_KEY", KEY)
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.root)
        assert (await failure("google:gemini-flash-latest")).fault == "usage_limit"
        del details[0]
        assert (await failure("google:gemini-flash-latest")).retry_after == 7
    assert len(server.requests) == 2


async def test_a_routers_failure_inside_a_200_is_that_failure():
    with ModelServer(
        lambda _: Answer(body={"error": {"code": 429, "message": "Upstream is busy"}})
    ) as server:
        error = await failure(server.spec())
    assert (error.fault, "Upstream" in str(error)) == ("rate_limit", True)


async def test_a_stream_that_is_refused_costs_its_input_and_one_that_breaks_costs_its_reservation(
    monkeypatch,
):
    error = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    event = f"event: error\ndata: {json.dumps(error)}\n\n".encode()
    refusal = Answer(body=event, headers={"Content-Type": "text/event-stream"})
    with ModelServer(lambda _: refusal) as server:
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.root)
        refused = await failure("anthropic:claude-sonnet-5-6")
        server.script = lambda _: Answer(cut=True)
        broken = await failure("anthropic:claude-sonnet-5-6")
    assert (refused.fault, refused.usage.output_tokens, broken.usage.output_tokens) == (
        "rate_limit",
        0,
        16_000,
    )
    assert 0 < refused.usage.cost_usd < broken.usage.cost_usd


async def test_a_redirect_is_not_followed(fails):
    with ModelServer() as elsewhere:
        error = await fails(Answer(status=307, headers={"Location": f"{elsewhere.url}/chat/completions"}))
    assert (error.fault, elsewhere.connections) == ("unavailable", 0)


@pytest.mark.parametrize(
    ("message", "finish", "words"),
    [
        ({"content": " "}, "stop", "empty"),
        ({"content": None, "reasoning_content": '{"choice": "yes"}'}, "stop", "reasoning and no answer"),
        ({"content": None, "refusal": "I cannot."}, "stop", "refused: I cannot."),
        ({"content": '{"choice": "yes"}'}, "length", "cut off"),
        ({"content": "{}"}, "content_filter", "content filter"),
    ],
)
async def test_a_reply_that_is_no_answer_is_invalid_and_still_counted(message, finish, words):
    body = {"choices": [{"message": message, "finish_reason": finish}], "usage": {"prompt_tokens": 12}}
    with ModelServer(lambda _: Answer(body=body)) as server:
        error = await failure(server.spec())
    assert (error.fault, error.usage.input_tokens) == ("invalid", 12)
    assert words in str(error)


@pytest.mark.parametrize("finish", ["max_tokens", "refusal"])
async def test_anthropics_stop_reasons_are_heeded(monkeypatch, finish):
    with ModelServer(lambda _: Answer(finish=finish)) as server:
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.root)
        error = await failure("anthropic:claude-haiku-4-5")
    assert error.fault == "invalid"
    assert error.usage.cost_usd > 0


@pytest.mark.parametrize(("key", "words"), [("", "Set OPENAI_API_KEY"), ("“quoted”", "Paste it again")])
async def test_a_missing_or_mangled_key_is_found_without_a_call(monkeypatch, key, words):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1")
    error = await failure("openai:m1")
    assert error.fault == "auth"
    assert words in str(error)


async def test_a_credential_from_the_url_is_masked_where_the_server_echoes_it():
    with ModelServer(lambda request: Answer(request.path, status=500)) as server:
        assert KEY not in str(await failure(f"{server.spec()}?key={KEY}"))
        server.script = lambda request: request.path
        assert KEY not in (await complete(f"{server.spec()}?key={KEY}")).text
