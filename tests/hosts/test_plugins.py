"""The manifests and the skills."""

import json
import os
import re
import subprocess
import tomllib
import zipfile

import pytest

import accord
from accord.mcp.tools import TOOLS
from accord.process.environment import DEPTH, INSIDE_WORKER
from accord.workers.api.providers import PROVIDERS
from tests.support.shell import ROOT

SKILLS = sorted((ROOT / "skills").iterdir())
MANIFESTS = {
    ".claude-plugin/plugin.json": "${CLAUDE_PLUGIN_ROOT}/",
    ".codex-plugin/plugin.json": "",
    ".cursor-plugin/plugin.json": "${CURSOR_PLUGIN_ROOT}/",
    "gemini-extension.json": "${extensionPath}/",
}


def read(name):
    return json.loads((ROOT / name).read_text())


@pytest.mark.parametrize(("name", "root"), MANIFESTS.items())
def test_every_manifest_has_the_packages_version_and_starts_its_own_copy(name, root):
    project, manifest = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"], read(name)
    assert manifest["version"] == project["version"] == accord.__version__
    assert manifest["mcpServers"]["accord"]["args"] == [f"{root}scripts/plugin-server"]


def test_codex_passes_on_what_the_workers_and_the_nesting_guard_read():
    passed = read(".codex-plugin/plugin.json")["mcpServers"]["accord"]["env_vars"]
    needed = {name for each in PROVIDERS.values() for name in (*each.keys, each.url_variable) if name}
    assert needed | {DEPTH, INSIDE_WORKER} <= set(passed)


@pytest.mark.parametrize("skill", SKILLS, ids=lambda skill: skill.name)
def test_a_skill_is_valid_and_short_and_names_real_tools(skill):
    subprocess.run(["agentskills", "validate", skill], check=True)
    text = (skill / "SKILL.md").read_text()
    assert len(text) < 3000
    assert set(re.findall(r"`(\w+)` tool", text)) <= set(TOOLS)


def test_claude_accepts_the_marketplace_and_the_plugin(agents, clone):
    agents.serve(None, "claude")
    for target in (clone, clone / ".claude-plugin/plugin.json"):
        subprocess.run(["claude", "plugin", "validate", "--strict", target], check=True)


def test_the_wheel_holds_the_skills(clone, uv_offline):
    subprocess.run(["uv", "build", "-q", "--wheel"], cwd=clone, env=os.environ | uv_offline, check=True)
    with zipfile.ZipFile(next(clone.glob("dist/*.whl"))) as wheel:
        assert {f"accord/skills/{skill.name}/SKILL.md" for skill in SKILLS} <= set(wheel.namelist())
