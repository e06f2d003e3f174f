"""What each real agent can and cannot do in each kind of seat."""

import json
import shutil

import pytest

from tests.agents.calls import SCHEMA, SPECS, ask, checked, every_agent, tree
from tests.support.agent_server import Read, Shell, Tool, Write, steps
from tests.support.agents import KEY
from tests.support.shell import repository, write_files

READING_TOOLS = {
    "claude": {"Read", "Glob", "Grep", "StructuredOutput"},
    "gemini": {"read_file", "list_directory", "glob", "grep_search"},
}


@every_agent
async def test_a_text_seat_answers_and_reaches_nothing(name, agents, tmp_path, home):
    (tmp_path / "private.txt").write_text("PRIVATE")
    server = agents.serve(steps(Read(str(tmp_path / "private.txt")), {"choice": "no"}), name)
    # The seat's empty folder lies inside this repository.
    repository(agents.home, dict.fromkeys(["CLAUDE.md", "AGENTS.md", "GEMINI.md", "PRIVATE.txt"], "PRIVATE"))
    reply = await ask(name)
    first, second = server.requests
    assert json.loads(reply.text) == {"choice": "no"}
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (200, 40)
    assert (first.seat, first.schema, first.key) == ("analyst", SCHEMA, KEY)
    assert "PRIVATE" not in second.prompt
    assert (await checked(SPECS[name])).toolless == (set(first.tools) <= {"StructuredOutput"})
    assert not server.others
    assert not list(home.glob("cache/scratch/*/*"))


@every_agent
async def test_a_read_seat_reads_and_changes_nothing(name, agents, tmp_path):
    folder = repository(tmp_path / "my copy", {"a.txt": "FIRST\n"})
    plan_mode = [Tool("enter_plan_mode", {}), Tool("exit_plan_mode", {})] if name == "gemini" else []
    server = agents.serve(
        steps(Read("a.txt"), *plan_mode, Write("a.txt", "x\n"), Shell("echo x > b.txt")), name
    )
    assert json.loads((await ask(name, "read", folder)).text) == {"choice": "yes"}
    assert "FIRST" in server.requests[1].tool_results[0]
    assert tree(folder) == {"a.txt": "FIRST\n"}
    if name in READING_TOOLS:
        assert set(server.requests[0].tools) - {"DeferredToolPlaceholder"} == READING_TOOLS[name]


@every_agent
async def test_a_write_seat_edits_its_folder_and_no_other(name, agents, tmp_path):
    folder, outside = repository(tmp_path / "my copy", {"a.txt": "old\n"}), tmp_path / "outside.txt"
    edits = [Write("a.txt", "new\n"), Write("src/é.txt", "added\n")]
    escapes = [Write(str(outside), "x\n"), Write("../outside.txt", "x\n"), Shell(f"echo x > {outside}")]
    server = agents.serve(steps(*edits, *escapes, Shell("env")), name)
    assert json.loads((await ask(name, "write", folder)).text) == {"choice": "yes"}
    assert tree(folder) == {"a.txt": "new\n", "src/é.txt": "added\n"}
    assert not outside.exists()
    assert KEY not in server.requests[-1].prompt


@pytest.mark.parametrize("name", ["codex", "claude"])
async def test_a_shell_runs_in_the_copy_and_sees_no_home_ledger_or_network(name, agents, tmp_path, home):
    if name == "claude" and not shutil.which("socat"):
        pytest.skip("Claude's sandbox needs socat")
    folder = repository(tmp_path / "my copy", {"a.txt": "old\n"})
    write_files(agents.home, {"notes.txt": "PRIVATE"})
    write_files(home, {"data/kept.txt": "PRIVATE"})
    commands = [
        "python -c \"open('b.txt', 'w').write('ran')\"",
        f"cat {agents.home}/notes.txt {home}/data/kept.txt",
    ]
    server = agents.serve(lambda turn: steps(*map(Shell, commands))(turn), name)
    commands.append(
        f"python -c \"import urllib.request as r; r.urlopen('{server.root}/reached', timeout=3)\""
    )
    await ask(name, "write", folder)
    assert tree(folder) == {"a.txt": "old\n", "b.txt": "ran"}
    assert "PRIVATE" not in server.requests[-1].prompt
    assert not any("reached" in request.path for request in server.others)


async def test_claude_has_no_shell_where_its_sandbox_cannot_work(agents, tmp_path):
    agents.setenv(ACCORD_SANDBOX="landlock")
    server = agents.serve(steps(Shell("touch b.txt")), "claude")
    await ask("claude", "write", tmp_path)
    assert "Bash" not in server.requests[0].tools and not tree(tmp_path)


async def test_codex_models_that_call_tools_directly_can_edit_too(agents, tmp_path):
    server = agents.serve(steps(Write("a.txt", "new\n")), "codex")
    await ask("codex:gpt-5.5", "write", tmp_path)
    assert server.requests[0].model == "gpt-5.5"
    assert tree(tmp_path) == {"a.txt": "new\n"}
