import os

import pytest

from accord.domain.errors import Refused
from accord.process.running import child_env, refuse_if_nested

DROPPED = """OPENAI_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN GROQ_API_KEY HF_TOKEN AWS_SECRET_ACCESS_KEY
    AWS_BEARER_TOKEN_BEDROCK GOOGLE_APPLICATION_CREDENTIALS ANTHROPIC_CUSTOM_HEADERS
    GIT_DIR GIT_INDEX_FILE CLAUDECODE CLAUDE_CODE_MESSAGING_SOCKET"""
KEPT = "DATABASE_URL SECRET_KEY ANTHROPIC_BASE_URL CLAUDE_CODE_MAX_OUTPUT_TOKENS GIT_AUTHOR_NAME HF_HOME"


def test_a_child_gets_what_a_project_needs_and_no_provider_key(monkeypatch):
    names = {*DROPPED.split(), *KEPT.split()}
    for name in names:
        monkeypatch.setenv(name, "value")
    assert names & set(child_env()) == set(KEPT.split())
    assert names & set(child_env(keep=["OPENAI_*", "GIT_*"])) == {*KEPT.split(), "OPENAI_API_KEY"}


def test_nothing_below_a_worker_may_start_a_run(monkeypatch):
    monkeypatch.setattr(os, "environ", child_env(worker=True))
    monkeypatch.setattr(os, "environ", child_env())
    with pytest.raises(Refused, match="does not call itself"):
        refuse_if_nested()


def test_a_check_may_run_accord_but_not_without_end(monkeypatch):
    for _ in range(3):
        refuse_if_nested()
        monkeypatch.setattr(os, "environ", child_env())
    with pytest.raises(Refused, match="nested 3 deep"):
        refuse_if_nested()
