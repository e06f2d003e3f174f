"""Azure, Bedrock and Vertex, each with a dummy login, and with its search for a cloud's own login turned off."""

import json
import os

import pytest

from accord.config.settings import config_path
from accord.domain.errors import Refused
from accord.workers.specs import build_worker
from tests.support.calls import complete, failure
from tests.support.model_server import Answer, ModelServer

pytestmark = pytest.mark.slow  # each loads an SDK
KEY = "dummy" + "-key-0123456789"
CLAUDE_ON_BEDROCK = "bedrock:us.anthropic.claude-sonnet-5-6"


@pytest.fixture
def server(monkeypatch):
    def script(request):
        return Answer(tools=[("list", {})]) if request.tools and not request.tool_results else None

    with ModelServer(script) as server:
        variables = {
            "HTTPS_PROXY": "http://127.0.0.1:1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_GCE_CHECK": "true",
            "AZURE_TOKEN_CREDENTIALS": "AzureCliCredential",
            "AWS_REGION": "us-east-1",
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": server.root,
            "GOOGLE_VERTEX_BASE_URL": server.root,
            "AZURE_OPENAI_ENDPOINT": f"{server.root}/openai/deployments/ours/chat/completions?api-version=1",
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield server


async def reads(server, spec, folder):
    """A priced tool loop. Returns its last request."""
    completion = await complete(spec, access="read", workspace=folder)
    assert (json.loads(completion.text)["choice"], completion.lost_tools) == ("yes", "")
    assert completion.usage.cost_usd > 0
    assert len(server.requests[-1].tool_results) == 1
    return server.requests[-1]


async def test_an_azure_deployment_is_priced_as_the_model_behind_it(server, monkeypatch, tmp_path):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    config_path().parent.mkdir(parents=True)
    config_path().write_text('[models."azure:ours"]\nsame_as = "gpt-6.2-sol"\neffort = "high"')
    request = await reads(server, "azure:ours", tmp_path)
    assert (request.path, request.model) == ("/openai/v1/responses", "ours")
    assert (request.headers["authorization"], request.body["reasoning"]["effort"]) == (
        f"Bearer {KEY}",
        "high",
    )
    assert build_worker("azure:ours").info.model == "gpt-6.2-sol"


async def test_azure_takes_the_login_of_its_cli(server, monkeypatch, tmp_path):
    pytest.importorskip("azure.identity")
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    (tmp_path / "az").write_text("#!/bin/sh\necho 'Please run az login' >&2; exit 1\n")
    (tmp_path / "az").chmod(0o755)
    assert "az login" in str(await failure("azure:gpt-4o"))
    (tmp_path / "az").write_text(
        f"#!/bin/sh\necho '{json.dumps({'accessToken': KEY, 'expires_on': 2**32})}'\n"
    )
    assert (await reads(server, "azure:gpt-4o", tmp_path)).headers["authorization"] == f"Bearer {KEY}"


def test_azure_needs_an_endpoint():
    with pytest.raises(Refused, match="AZURE_OPENAI_ENDPOINT"):
        build_worker("azure:ours")


@pytest.fixture
def aws_keys(monkeypatch):
    pytest.importorskip("boto3")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", KEY)


async def test_bedrock_signs_its_requests_and_marks_them_for_the_cache(server, aws_keys, tmp_path):
    request = await reads(server, CLAUDE_ON_BEDROCK, tmp_path)
    assert request.headers["authorization"].startswith("AWS4-HMAC-SHA256 Credential=dummy/")
    assert "cachePoint" in json.dumps(request.body)


async def test_bedrock_needs_a_login_and_sends_an_api_key_only_over_https(server, monkeypatch):
    pytest.importorskip("boto3")
    assert "There is no AWS login" in str(await failure(CLAUDE_ON_BEDROCK))
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", KEY)
    error = await failure(CLAUDE_ON_BEDROCK)
    assert ("requires an HTTPS endpoint" in str(error), error.usage.cost_usd, server.requests) == (
        True,
        0,
        [],
    )


async def test_bedrocks_throttling_is_a_rate_limit_that_costs_nothing(server, aws_keys):
    said = {"message": "Too many tokens, please wait before trying again."}
    server.script = lambda _: Answer(
        status=429, body=said, headers={"x-amzn-ErrorType": "ThrottlingException"}
    )
    error = await failure(CLAUDE_ON_BEDROCK)
    assert (error.fault, error.usage.cost_usd, len(server.requests)) == ("rate_limit", 0, 1)


@pytest.mark.parametrize(
    ("model", "publisher"), [("gemini-flash-latest", "google"), ("claude-sonnet-5-6", "anthropic")]
)
async def test_vertex_takes_application_default_credentials(server, monkeypatch, tmp_path, model, publisher):
    # With this set, even to a missing file, the library looks nowhere else.
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "login.json"))
    assert "gcloud auth" in str(await failure(f"vertex:{model}"))
    login = dict.fromkeys(("client_id", "client_secret", "refresh_token"), "dummy")
    login |= {"type": "authorized_user", "token": KEY, "expiry": "2999-01-01T00:00:00Z"}
    (tmp_path / "login.json").write_text(json.dumps(login))
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "ours")
    request = await reads(server, f"vertex:{model}", tmp_path)
    assert f"/projects/ours/locations/global/publishers/{publisher}/models/{model}:" in request.path
    assert request.headers["authorization"] == f"Bearer {KEY}"
