"""Accord's requests and its reading of replies, against exchanges that were recorded with the live providers.

They belong to pydantic-ai. These tests run where ACCORD_CASSETTES names the `tests/models` folder of its repository.
"""

import json
import re
from functools import cache
from pathlib import Path

import pytest
import yaml

from accord.domain.workers import WorkerError
from accord.workers.api.providers import PROVIDERS
from accord.workers.specs import build_worker
from tests.support.calls import call, complete
from tests.support.model_server import Answer, ModelServer

pytestmark = pytest.mark.slow

# For each worker, the addresses of the recordings that stand for it.
ROUTES = {
    "openai:gpt-6.2-sol": r"https://api\.openai\.com/v1/responses$",
    "openai:gpt-4o": r"https://api\.openai\.com/v1/chat/completions",
    "anthropic:claude-sonnet-5-6": r"https://api\.anthropic\.com/v1/messages(\?|$)",
    "google:gemini-flash-latest": r"https://generativelanguage.*:(streamG|g)enerateContent",
    "openrouter:anthropic/claude-sonnet-5.6": r"https://openrouter\.ai/api/v1/chat/completions",
    "bedrock:us.anthropic.claude-sonnet-5-6": r"https://bedrock-runtime.*/converse",
    "compat:m": r"(https://api\.(groq\.com|cerebras\.ai|deepseek\.com|mistral\.ai)|http://localhost).*/chat/completions",
}
# Features that Accord never asks for, and whose replies it need not read.
OTHER_FEATURES = re.compile(
    r"web_search|web_fetch|code_exec|code_interp|mcp|image|file_search|googleSearch|urlContext|codeExec|fileSearch"
    r"|background|context_management|advisor|tool_search|audio|systemTool|compound|IMAGE"
)
# No recording happens to hold these. Each is in its provider's SDK or API reference.
ONLY_IN_THE_DOCS = (
    *(".max_output_tokens", ".max_tokens", ".response_format"),
    *(".system.cache_control", ".tools.cache_control", ".messages.content.cachePoint.ttl"),
)
# Replies that end in an error, and ones edited by hand to a status that the API does not have.
NOT_REPLIES = re.compile(r"""['"]status['"]: ['"]complete['"]|"error": ?\{""")
FREE_FORM = {
    "schema",
    "parameters",
    "input_schema",
    "input",
    "args",
    "response",
    "json",
    "responseJsonSchema",
}


@cache
def _recordings(folder):
    files = (path for path in sorted(Path(folder).rglob("*.yaml")) if path.stat().st_size < 300_000)
    loaded = ((path.stem, yaml.load(path.read_bytes(), yaml.CSafeLoader)) for path in files)
    return [
        (name, each["request"], each["response"]) for name, file in loaded for each in file["interactions"]
    ]


@pytest.fixture(params=ROUTES)
def route(request, outer_environment, monkeypatch):
    """A server, the worker that calls it, and the recorded exchanges of its kind."""
    if not (folder := outer_environment.get("ACCORD_CASSETTES")):
        pytest.skip("ACCORD_CASSETTES is not set")
    kind = request.param.partition(":")[0]
    found = [each for each in _recordings(folder) if re.match(ROUTES[request.param], each[1]["uri"])]
    with ModelServer() as server:
        dummies = {"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy", "AWS_REGION": "us-east-1"}
        dummies |= {
            "AWS_EC2_METADATA_DISABLED": "true",
            PROVIDERS[kind].url_variable or "UNUSED": server.root,
        }
        for name, value in (
            dummies | dict.fromkeys(PROVIDERS[kind].keys[: kind != "bedrock"], "dummy")
        ).items():
            monkeypatch.setenv(name, value)
        yield server, server.spec("m") if kind == "compat" else request.param, found


def body_of(message):
    raw = message.get("parsed_body") or message.get("body") or message.get("content")
    raw = raw.get("string", raw) if isinstance(raw, dict) else raw
    try:
        return json.loads(raw) if isinstance(raw, str | bytes) else raw
    except ValueError:
        return raw.encode() if isinstance(raw, str) else raw


def paths(value, above=""):
    """The fields of a request, and the kinds of its blocks, without what a caller chooses."""
    if isinstance(value, list):
        return {path for item in value for path in paths(item, above)}
    if not isinstance(value, dict):
        return set()
    found = {f"{above}.{name}" for name in value} | {
        f"{above}.{n}={value[n]}" for n in ("type", "role") if n in value
    }
    inner = (name for name in value if not (above and (name in FREE_FORM or name.startswith("parameters"))))
    return found.union(*(paths(value[name], f"{above}.{name}") for name in inner))


async def test_every_field_that_accord_sends_has_been_accepted_live(route, tmp_path):
    server, spec, recordings = route
    server.script = lambda request: Answer(
        tools=[("list", {})] if request.tools and not request.tool_results else []
    )
    shared = "Material. " * 500
    await complete(spec)
    await complete(spec, brief=f"{shared} Ship it?", shared=len(shared))
    await complete(spec, access="read", workspace=tmp_path)
    accepted = set().union(
        *(paths(body_of(asked)) for _, asked, said in recordings if said["status"]["code"] == 200)
    )
    sent = set().union(*(paths(request.body) for request in server.requests))
    print(spec, len(sent), "fields; never recorded:", sorted(sent - accepted))
    assert not [path for path in sent - accepted if not path.startswith(ONLY_IN_THE_DOCS)]


def expected(body):
    """The input tokens and the visible text of a reply, read without the code under test."""
    whole = json.dumps(body) if isinstance(body, dict) else body.decode(errors="replace")

    def last(name):
        return int([0, *re.findall(rf'"{name}": ?(\d+)', whole)][-1])

    inputs = last("input_tokens") + last("cache_read_input_tokens") + last("cache_creation_input_tokens")
    inputs += last("inputTokens") + last("cacheReadInputTokens") + last("cacheWriteInputTokens")
    output = (
        last("output_tokens")
        + last("outputTokens")
        + last("candidatesTokenCount")
        + last("thoughtsTokenCount")
    )
    return last("prompt_tokens") or last("promptTokenCount") or inputs, last("completion_tokens") or output


async def test_recorded_replies_are_read_and_counted(route):
    server, spec, recordings = route
    worker, read, wrong = build_worker(spec), 0, []
    for name, asked, said in recordings:
        body = body_of(said)
        if said["status"]["code"] != 200 or not body or OTHER_FEATURES.search(str(body_of(asked))):
            continue
        if NOT_REPLIES.search(str(body)):
            continue
        kind = {"Content-Type": "text/event-stream"} if isinstance(body, bytes) else {}
        server.script = lambda _, body=body, kind=kind: Answer(body=body, headers=kind)
        server.requests.clear()
        try:
            usage = (await worker.complete(call())).usage
        except WorkerError as error:  # such as a tool call, or a refusal, in place of an answer
            usage = error.usage if error.fault == "invalid" else None
        if len(server.requests) == 1:  # or it was cut off, and asked for again
            read += 1
            inputs, output = expected(body)
            if not usage or (inputs and (usage.input_tokens != inputs or usage.output_tokens < output)):
                wrong.append((name, usage, inputs, output))
    await worker.close()
    print(spec, read, "replies")
    assert (wrong, read > 10) == ([], True)


async def test_recorded_errors_are_each_given_their_meaning(route):
    server, spec, recordings = route
    meanings = {
        401: {"auth"},
        403: {"auth"},
        404: {"unknown_model", "unavailable"},
        429: {"rate_limit", "usage_limit"},
    }
    for name, _, said in recordings:
        if (status := said["status"]["code"]) >= 400 and "tool_use_failed" not in name:
            server.script = lambda _, said=said, status=status: Answer(
                status=status, body=body_of(said) or b""
            )
            with pytest.raises(WorkerError) as caught:
                await complete(spec)
            assert caught.value.fault in meanings.get(status, {"unavailable", "unknown_model", "too_long"}), (
                name
            )
            assert not caught.value.usage.cost_usd
