import json

import pytest

from accord.workers.api.providers import PROVIDERS
from accord.workers.limits import MAX_TOOL_OUTPUT, MAX_TURNS
from accord.workers.tools import MAX_RESULT
from tests.support.calls import complete, failure
from tests.support.model_server import Answer, ModelServer
from tests.support.shell import write_files

MODELS = {kind: PROVIDERS[kind].default_model for kind in ("openai", "anthropic", "google", "openrouter")}


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as server:
        for kind in MODELS:
            monkeypatch.setenv(f"{kind.upper()}_API_KEY", "dummy")
            monkeypatch.setenv(PROVIDERS[kind].url_variable, server.url)
        yield server


def reads_until_stopped(request):
    return (
        None
        if request.body["tool_choice"] == "none"
        else Answer(tools=[("read", {"path": "a"})], usage=(1000, 0))
    )


@pytest.mark.parametrize("kind", MODELS)
async def test_one_loop_reads_and_edits_through_every_provider(server, tmp_path, kind):
    write_files(tmp_path, {"src/app.py": "a = 1\nb = 2\n"})
    turns = [
        [("list", {}), ("search", {"text": "B ="})],
        [("read", {"path": "src/app.py"})],
        [("edit", {"path": "src/app.py", "old": "b = 2", "new": "b = 3"})],
        [],
    ]
    server.script = lambda _: Answer(tools=turns.pop(0), usage=(100, 10))
    completion = await complete(f"{kind}:{MODELS[kind]}", access="write", workspace=tmp_path)
    last = server.requests[-1]
    assert last.tools == ["list", "search", "read", "edit"]
    assert last.tool_results == ["src/app.py", "src/app.py:2: b = 2", "1\ta = 1\n2\tb = 2", "Done."]
    assert (tmp_path / "src/app.py").read_text() == "a = 1\nb = 3\n"
    assert (completion.usage.input_tokens, completion.usage.output_tokens, completion.remark) == (400, 40, "")


async def test_a_text_seat_has_no_tools_and_a_read_seat_cannot_edit(server, tmp_path):
    await complete(server.spec())
    edit = Answer(tools=[("edit", {"path": "a", "new": "b"})])
    server.script = lambda request: None if request.tool_results else edit
    await complete(server.spec(), access="read", workspace=tmp_path)
    assert [request.tools for request in server.requests[:2]] == [[], ["list", "search", "read"]]
    assert not list(tmp_path.iterdir())


async def test_no_grammar_keeps_a_compatible_model_from_editing(server, tmp_path):
    await complete(server.spec(), access="write", workspace=tmp_path)
    assert "response_format" not in server.requests[0].body
    assert "choice" in server.requests[0].schema["properties"]


async def test_the_last_turn_must_be_an_answer(server, tmp_path):
    server.script = reads_until_stopped
    completion = await complete(server.spec(), access="read", workspace=tmp_path)
    assert len(server.requests) == MAX_TURNS
    assert "reached its limit" in completion.remark


async def test_a_model_that_never_stops_is_stopped_and_billed(server, tmp_path):
    server.script = lambda _: Answer(tools=[("list", {})], usage=(10, 1))
    error = await failure(server.spec(), access="read", workspace=tmp_path)
    assert (error.fault, error.usage.input_tokens) == ("invalid", 10 * MAX_TURNS)


@pytest.mark.parametrize("kind", MODELS)
async def test_the_output_limit_is_raised_when_thinking_used_it_up(server, kind):
    def script(request):
        short = request.limit <= 16_000
        return (
            Answer("", finish="length", thinks=0.01, usage=(10, request.limit))
            if short
            else Answer(usage=(10, 5))
        )

    server.script = script
    completion = await complete(f"{kind}:{MODELS[kind]}")
    assert [request.limit for request in server.requests] == [16_000, 64_000]
    assert completion.usage.output_tokens == 16_005


async def test_a_call_that_the_model_wrote_badly_does_not_cost_it_its_tools(server, tmp_path):
    said = {
        "code": "tool_use_failed",
        "message": "Tool call validation failed: parameters did not match schema",
    }
    server.script = lambda _: Answer(said, status=400)
    assert (await failure(server.spec(), access="read", workspace=tmp_path)).fault == "transient"
    assert len(server.requests) == 1


async def test_a_gateway_that_rejects_marks_for_the_cache_gets_none(server, tmp_path):
    refusal = Answer("Unknown field: cache_control", status=400)
    server.script = lambda request: refusal if "cache_control" in json.dumps(request.body) else None
    shared = {"brief": "x" * 5000, "shared": 5000}
    completion = await complete(
        f"anthropic:{MODELS['anthropic']}", access="read", workspace=tmp_path, **shared
    )
    assert (len(server.requests), completion.lost_tools) == (2, "")


async def test_a_limit_that_the_model_cannot_take_is_lowered(server):
    server.script = lambda request: (
        Answer("max_tokens is too large", status=400) if request.limit > 4096 else None
    )
    await complete("openai:gpt-4-turbo")
    assert [request.limit for request in server.requests] == [16_000, 8000, 4000]


async def test_a_write_seat_with_a_shell_can_run_commands(server, tmp_path):
    async def shell(command):
        return f"ran {command}"

    said = []
    server.script = lambda request: (
        None if request.tool_results else Answer(tools=[("run", {"command": "make"})])
    )
    await complete(server.spec(), access="write", workspace=tmp_path, shell=shell, on_activity=said.append)
    await complete(server.spec(), access="read", workspace=tmp_path, shell=shell)
    assert (server.requests[1].tool_results, list(filter(None, said))) == (["ran make"], ["running make"])
    assert "the only tools are list, search, read" in server.requests[3].tool_results[0]


async def test_tool_output_is_bounded_even_within_one_turn(server, tmp_path):
    write_files(tmp_path, {"a": "a line of text\n" * 10_000})
    server.script = lambda request: (
        None if request.tool_results else Answer(tools=[("read", {"path": "a"})] * 99)
    )
    await complete(server.spec(), access="read", workspace=tmp_path)
    assert sum(map(len, server.requests[-1].tool_results)) < MAX_TOOL_OUTPUT + 2 * MAX_RESULT


async def test_without_tools_a_read_seat_says_so_and_a_write_seat_fails(server, tmp_path):
    server.script = lambda request: Answer("m1 does not support tools", status=400) if request.tools else None
    completion = await complete(server.spec(), access="read", workspace=tmp_path)
    assert "saw its brief alone" in completion.lost_tools
    assert (await failure(server.spec(), access="write", workspace=tmp_path)).fault == "unavailable"


async def test_a_providers_own_fields_go_back_with_the_tool_results(server, tmp_path):
    use = {"id": "1", "function": {"name": "list", "arguments": "{oops"}, "extra_content": {"signature": "s"}}
    first = Answer(body={"choices": [{"message": {"content": None, "tool_calls": [use]}}]})
    server.script = lambda request: None if request.tool_results else first
    completion = await complete(server.spec(), access="read", workspace=tmp_path)
    assert server.requests[1].body["messages"][2]["tool_calls"][0]["extra_content"] == use["extra_content"]
    assert "Invalid JSON" in server.requests[1].tool_results[0]
    assert json.loads(completion.text)["choice"] == "yes"
