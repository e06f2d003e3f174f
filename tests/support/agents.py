"""The `agents` fixture: the real agent binaries from tests/agents, pointed at a scripted server as a user would.

Import the fixture in a conftest.py: `from tests.support.agents import agents  # noqa: F401`.
"""

import contextlib
import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.agent_server import AgentServer
from tests.support.shell import ROOT, write_files

BINARIES = ROOT / "tests/agents/node_modules/.bin"
NAMES = ("codex", "claude", "gemini")
KEY = "dummy" + "-key-for-loopback"

CODEX_CONFIG = """model_provider = "scripted"
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "{url}"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
"""
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
}
QWEN_SETTINGS = {
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
    "memory": {"enableManagedAutoMemory": False},
}


class Agents:
    def __init__(self, monkeypatch, folder, servers):
        self.home = Path.home()
        self._monkeypatch, self._folder, self._servers = monkeypatch, folder, servers

    def serve(self, script=None, *names):
        """Start a server, put these agents (by default all) on the PATH, and point them at it."""
        server = self._servers.enter_context(AgentServer(script))
        # The server is also the proxy, and refuses: whatever an agent would send elsewhere ends in `others`.
        self.setenv(HTTPS_PROXY=server.root, HTTP_PROXY=server.root, NO_PROXY="127.0.0.1,localhost")
        for name in names or NAMES:
            self._install(name)
            getattr(self, f"_point_{name}")(server)
        return server

    def setenv(self, **values):
        for name, value in values.items():
            self._monkeypatch.delenv(name, False) if value is None else self._monkeypatch.setenv(name, value)

    def _install(self, name):
        if not shutil.which("node") or not (BINARIES / name).exists():
            pytest.skip(f"the real {name} needs Node and `npm install --prefix tests/agents`")
        if not (self._folder / name).exists():
            (self._folder / name).symlink_to(BINARIES / name)

    def _point_codex(self, server):
        write_files(self.home, {".codex/config.toml": CODEX_CONFIG.format(url=server.url)})
        self.setenv(SCRIPTED_API_KEY=KEY)

    def _point_claude(self, server):
        self.setenv(
            ANTHROPIC_BASE_URL=server.root,
            ANTHROPIC_API_KEY=KEY,
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
        )

    def _point_gemini(self, server):
        write_files(self.home, {".gemini/settings.json": json.dumps(GEMINI_SETTINGS)})
        self.setenv(GOOGLE_GEMINI_BASE_URL=server.root, GEMINI_API_KEY=KEY)

    def _point_qwen(self, server):
        write_files(self.home, {".qwen/settings.json": json.dumps(QWEN_SETTINGS)})
        self.setenv(OPENAI_BASE_URL=server.url, OPENAI_API_KEY=KEY, OPENAI_MODEL="scripted")
        self.setenv(HTTPS_PROXY=None, HTTP_PROXY=None)  # it ignores NO_PROXY, and would not reach the server


@pytest.fixture
def agents(home, monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("agents")
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    with contextlib.ExitStack() as servers:
        yield Agents(monkeypatch, folder, servers)


def fake_program(folder, monkeypatch, name, source):
    """Put a Python script first on the PATH under this name."""
    write_files(folder, {name: f"#!{sys.executable}\n{source}"})
    (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
