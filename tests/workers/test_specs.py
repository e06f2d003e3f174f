import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord.domain.errors import Refused
from accord.workers.specs import build_worker

SECRET = "hunter2" + "-correct-horse"


@pytest.mark.parametrize(
    ("spec", "advice"),
    [
        ("opnai:gpt-4o", "Did you mean openai:MODEL"),
        ("", "The kinds are"),
        ("openai", "Name one model"),
        ("ollama:two words", "Name one model"),
        ("openai:m@http://127.0.0.1:1", "takes no URL"),
        ("compat:m", "compat:MODEL@URL"),
        ("compat:m@localhost:8080", "compat:MODEL@URL"),
        ("compat:m@http://127.0.0.1:port", "not a valid"),
        ("compat:m@http://", "not a valid"),
        ("cmd:", "Name the command"),
        ("cmd:echo 'open", "no closing quotation"),
        ("mock:big", "takes no model"),
        ("cmd:a\0b", "plain text"),
        ("cmd:" + "a" * 9000, "at most 8,000"),
    ],
)
def test_a_bad_spec_is_refused_with_advice(spec, advice):
    with pytest.raises(Refused, match=advice):
        build_worker(spec)


def test_a_key_pasted_as_a_worker_is_not_echoed():
    with pytest.raises(Refused) as caught:
        build_worker(SECRET)
    assert SECRET not in str(caught.value)


@given(
    st.sampled_from(["", "openai:", "ollama:", "compat:", "compat:m@http://", "cmd:", "local:"]),
    st.text(st.sampled_from("ab1 :/@[]?#%.'\"\\~$;\n\té=-"), max_size=20),
)
def test_any_spec_gives_a_worker_or_a_refusal(kind, rest):
    try:
        worker = build_worker(kind + rest)
    except Refused as refusal:
        assert str(refusal)
    else:
        assert worker.info.kind == kind.partition(":")[0]


@pytest.mark.parametrize(
    "spec",
    [
        f"compat:m@http://user:{SECRET}@127.0.0.1:1/v1",
        f"compat:m@http://{SECRET}@127.0.0.1:1/v1",
        f"compat:m@http://127.0.0.1:1/v1?api-version=1&api_key={SECRET}",
        f"cmd:MY_TOKEN={SECRET} cat",
        f"cmd:tool --api-key {SECRET}",
        f"cmd:tool --password='{SECRET} too'",
        f"cmd:tool -H 'Authorization: Bearer {SECRET}'",
        f'cmd:tool -H "x-api-key: {SECRET}"',
    ],
)
def test_a_credential_in_a_spec_is_masked_and_must_be_named_again(spec):
    info = build_worker(spec).info
    assert "hunter2" not in info.model_dump_json()
    with pytest.raises(Refused, match="Name it again"):
        build_worker(info.name)


@pytest.mark.parametrize(
    "spec",
    [
        "cmd:tool --api-key $MY_KEY --max-tokens 5",
        "compat:org/m@v2@http://127.0.0.1:1/v1?api-version=1",
        "local",
    ],
)
def test_a_spec_without_a_credential_is_its_own_name(spec):
    assert build_worker(spec).info.name == spec


def test_two_routes_to_one_model_are_one_model():
    def models(*specs):
        return {build_worker(spec).info.model for spec in specs}

    assert len(models("anthropic:claude-haiku-4-5-20251001", "openrouter:anthropic/claude-haiku-4.5")) == 1
    assert len(models("ollama:qwen3:latest", "compat:Qwen3@http://127.0.0.1:1")) == 1
    assert len(models("ollama:qwen3:8b", "ollama:qwen3:32b")) == 2


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434/v1"),
        ("box", "http://box:11434/v1"),
        (":9", "http://127.0.0.1:9/v1"),
        ("[::1]:9", "http://[::1]:9/v1"),
        ("https://box/ollama/v1/", "https://box/ollama/v1"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert build_worker("ollama:m").info.endpoint == url


def test_building_a_worker_imports_no_sdk():
    code = (
        "import sys; from accord.workers.specs import build_worker as b;"
        "b('compat:m@http://127.0.0.1:1').price(1, 1); b('local');"
        "assert 'genai_prices' not in sys.modules; b('anthropic:m');"
        "print({'openai', 'anthropic', 'pydantic_ai', 'mistralrs'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
