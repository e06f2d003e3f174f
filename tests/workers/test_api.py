import asyncio
import base64
import json

import pytest

from accord.config.settings import config_path, load_settings
from accord.domain.errors import Refused
from accord.workers.api.providers import PROVIDERS
from accord.workers.specs import build_worker
from tests.support.calls import SCHEMA, call, complete, failure
from tests.support.model_server import Answer, ModelServer

KEY = "dummy" + "-key-0123456789"


@pytest.mark.parametrize(
    ("kind", "variable", "base", "path"),
    [
        ("openai", "OPENAI_API_KEY", "/v1", "/v1/responses"),
        ("anthropic", "ANTHROPIC_API_KEY", "", "/v1/messages"),
        ("google", "GOOGLE_API_KEY", "", "/v1beta/models/gemini-flash-latest:streamGenerateContent?alt=sse"),
        ("openrouter", "OPENROUTER_API_KEY", "/api/v1/", "/api/v1/chat/completions"),
    ],
)
async def test_each_provider_gets_its_key_and_a_native_schema(monkeypatch, kind, variable, base, path):
    with ModelServer() as server:
        monkeypatch.setenv(variable, f"{KEY}\r\n")
        monkeypatch.setenv(PROVIDERS[kind].url_variable, server.root + base)
        completion = await complete(f"{kind}:{PROVIDERS[kind].default_model}")
    [request] = server.requests
    assert (request.path, server.others) == (path, [])
    assert {KEY, f"Bearer {KEY}"} & set(request.headers.values())
    assert request.streamed
    assert "JSON Schema" not in request.prompt
    assert request.schema["properties"]["choice"]["enum"] == ["yes", "no"]
    assert json.loads(completion.text)["choice"] == "yes"
    assert completion.usage.cost_usd > 0, "a default model must have a price, or no cap on cost would hold it"


async def test_a_compatible_server_gets_nothing_meant_for_openai(monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: for-openai\nAuthorization: Bearer for-openai")
    with ModelServer() as server:
        await complete(server.spec())
        monkeypatch.setenv("ACCORD_COMPAT_API_KEY", KEY)
        await complete(server.spec())
    assert "for-openai" not in repr(server.requests)
    assert server.requests[1].headers["authorization"] == f"Bearer {KEY}"


async def test_a_login_and_a_query_in_the_url_are_sent():
    with ModelServer() as server:
        await complete(server.spec().replace("//", "//me:p%40ss@") + "/chat/completions?api-version=1")
    [request] = server.requests
    assert request.path == "/v1/chat/completions?api-version=1"
    assert request.headers["authorization"] == f"Basic {base64.b64encode(b'me:p@ss').decode()}"


async def test_a_proxy_is_not_used_for_this_machine(monkeypatch):
    with ModelServer() as proxy, ModelServer() as server:
        monkeypatch.setenv("HTTP_PROXY", proxy.root)
        await complete(server.spec())
    assert (len(server.requests), proxy.connections) == (1, 0)


async def test_a_model_is_shown_the_shape_that_its_server_only_enforces():
    with ModelServer() as server:
        await complete(server.spec())
    [request] = server.requests
    assert request.body["response_format"]["json_schema"] == {
        "name": "reply",
        "strict": True,
        "schema": SCHEMA,
    }
    outline = '{"choice": "yes"|"no", "reason": string /* One sentence */, "confidence": number from 0 to 1}'
    assert outline in request.prompt


@pytest.mark.parametrize("status", [400, 422, 500])
async def test_a_server_that_rejects_schemas_is_told_in_the_prompt_from_then_on(status):
    def script(request):
        if "response_format" in request.body:
            return Answer("This response_format type is unavailable now", status=status)
        return None

    with ModelServer(script) as server:
        worker = build_worker(server.spec())
        replies = [await worker.complete(call()) for _ in range(2)]
        await worker.close()
    assert [json.loads(reply.text)["choice"] for reply in replies] == ["yes", "yes"]
    assert len(server.requests) == 3


async def test_a_worker_keeps_its_connection_and_carries_200_calls_at_once():
    everyone = asyncio.Barrier(200)

    async def script(request):
        if request.prompt.endswith("together"):
            await everyone.wait()

    with ModelServer(script) as server:
        worker = build_worker(server.spec())
        for _ in range(2):
            await worker.complete(call())
        assert server.connections == 1
        await asyncio.gather(*(worker.complete(call(brief="together")) for _ in range(200)))
        await worker.close()
    assert server.peak == 200


@pytest.mark.parametrize(("model", "lacks"), [("gpt-6.2-sol", "/responses"), ("gpt-4o", "/completions")])
async def test_a_gateway_that_lacks_one_of_openais_apis_gets_the_other(monkeypatch, model, lacks):
    with ModelServer(lambda request: Answer(status=404) if request.path.endswith(lacks) else None) as server:
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert json.loads((await complete(f"openai:{model}")).text)["choice"] == "yes"
    assert [request.path.endswith(lacks) for request in server.requests] == [True, False]


async def test_a_server_that_refuses_or_ignores_streaming_still_answers():
    with ModelServer(
        lambda request: Answer("You may not stream", status=400) if request.streamed else None
    ) as server:
        assert "yes" in (await complete(server.spec())).text
        whole = {
            "choices": [{"message": {"content": "{}"}}],
            "usage": {"prompt_tokens": 9, "completion_tokens": 1},
        }
        server.script = lambda _: Answer(body=json.dumps(whole).encode())
        completion = await complete(server.spec())
    assert (completion.text, completion.usage.input_tokens) == ("{}", 9)


async def test_a_thinking_tag_inside_a_reply_is_left_as_it_is():
    reply = {"reason": "The parser drops <think> and </think> <|end|>."}
    with ModelServer(lambda _: reply) as server:
        assert json.loads((await complete(server.spec("qwen3"))).text) == reply


def configure(text):
    config_path().parent.mkdir(parents=True, exist_ok=True)
    config_path().write_text(text)


async def test_settings_give_a_private_model_a_price_a_window_and_an_effort():
    prices = "input_price = 2\noutput_price = 10\ncached_price = 0.5"
    configure(f'[models."ours-1.5"]\n{prices}\nwindow = 50_000\neffort = "low"')
    with ModelServer(lambda _: Answer(usage=(1000, 100, 400))) as server:
        completion = await complete(server.spec("ours-1.5"))
        assert (await failure(server.spec("ours-1.5"), brief="word " * 50_000)).fault == "too_long"
    [request] = server.requests
    assert completion.usage.cost_usd == pytest.approx((600 * 2 + 400 * 0.5 + 100 * 10) / 1e6)
    assert (request.body["reasoning_effort"], request.limit) == ("low", 16_000)
    assert build_worker(server.spec("ours-1.5")).info.window == 50_000


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[models.gpt-4.1]\nwindow = 9", "in quotes"),
        ("[models.m]\ninput_price = 1", "both"),
        ('[models.m]\neffort = "hard"', "one of minimal"),
        ("[models.m]\nprice = 1", "unknown setting"),
    ],
)
def test_a_mistake_in_a_models_settings_is_named(text, words):
    configure(text)
    with pytest.raises(Refused, match=words):
        load_settings()


@pytest.mark.parametrize("model", ["claude-haiku-4-5", "claude-sonnet-5-6"])
async def test_claude_gets_an_effort_that_leaves_room_for_the_answer(monkeypatch, model):
    configure(f'[models."anthropic:{model}"]\neffort = "high"')
    with ModelServer() as server:
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.root)
        await complete(f"anthropic:{model}")
    [request] = server.requests
    assert request.body["thinking"].get("budget_tokens", 0) < request.limit


def chat(usage):
    return Answer(
        body={"choices": [{"message": {"content": [{"type": "text", "text": "{}"}]}}], "usage": usage}
    )


@pytest.mark.parametrize(
    ("model", "usage", "expected"),
    [
        ("gpt-4o", {"prompt_tokens": 1000, "completion_tokens": 100}, 0.0035),
        ("gpt-4o", {"prompt_tokens": 1000, "prompt_tokens_details": {"cached_tokens": 800}}, 0.0015),
        ("gpt-4o", {"prompt_tokens": 1000, "completion_tokens": 1, "total_tokens": 1100}, 0.0035),
        ("unheard-of", {"prompt_tokens": 1000, "cost": 0.25}, 0.25),
        ("unheard-of", {"prompt_tokens": 1000}, None),
        ("gpt-4o", {"prompt_tokens": 1000, "cost": 0.5}, 0.5),
        ("unheard-of", None, None),
    ],
)
async def test_cost_is_billed_or_listed_or_unknown(monkeypatch, model, usage, expected):
    with ModelServer(lambda request: chat(usage)) as server:
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert (await complete(f"openai:{model}")).usage.cost_usd == pytest.approx(expected)


def test_a_compatible_url_is_priced_only_where_its_vendor_is_known():
    assert build_worker("compat:deepseek-chat@https://api.deepseek.com/v1").price(1000, 100) > 0
    assert build_worker("compat:deepseek-chat@https://models.example/v1").price(1000, 100) is None
    assert build_worker("ollama:llama3.2").price(1000, 100) == 0


async def test_a_login_that_the_server_echoes_is_masked():
    with ModelServer(lambda request: Answer(f"Bad {request.headers['authorization']}", status=400)) as server:
        error = await failure(server.spec().replace("://", "://ann:pw@"))
    assert "Bad Basic" in str(error)
    assert server.requests[0].headers["authorization"].split()[1] not in str(error)
