"""`acp:` workers: the real Qwen Code and Gemini CLI against the scripted server, and a scripted agent."""

import asyncio
import json
import shlex
import sys
from pathlib import Path

import pytest

from accord.domain.errors import Refused
from accord.workers.specs import build_worker
from tests.agents.calls import ask, failure, tree
from tests.support.agent_server import Read, Shell, Write, steps
from tests.support.shell import accord, repository
from tests.support.waiting import ended

REAL = {
    "qwen": "acp:qwen --acp --auth-type openai",
    "gemini": "acp:gemini --acp -m gemini-2.5-pro --skip-trust",
}
every_real_agent = pytest.mark.parametrize("name", REAL)


def scripted(*acts):
    return "acp:" + shlex.join(
        [sys.executable, str(Path(__file__).with_name("acp_agent.py")), json.dumps(acts)]
    )


@pytest.mark.slow
@every_real_agent
async def test_a_write_seat_edits_its_folder_and_runs_nothing(name, agents, tmp_path):
    folder, outside, said = repository(tmp_path / "my copy", {"a.txt": "old\n"}), tmp_path / "outside.txt", []
    file = str(folder / "a.txt")
    agents.serve(
        steps(Read(file), Write(file, "new\n"), Write(str(outside), "x"), Shell("touch ran.txt")), name
    )
    reply = await ask(REAL[name], "write", folder, on_activity=said.append)
    assert json.loads(reply.text) == {"choice": "yes"}
    assert tree(folder) == {"a.txt": "new\n"} and not outside.exists()
    assert {"reading a.txt", "editing a.txt"} <= set(said)


@pytest.mark.slow
async def test_a_read_seat_changes_nothing(agents, tmp_path):
    folder = repository(tmp_path / "copy", {"a.txt": "FIRST\n"})
    server = agents.serve(steps(Read(str(folder / "a.txt")), Write(str(folder / "a.txt"), "x\n")), "qwen")
    await ask(REAL["qwen"], "read", folder)
    assert "FIRST" in server.requests[1].tool_results[0]
    assert tree(folder) == {"a.txt": "FIRST\n"}


@pytest.mark.slow
def test_a_decision(agents):
    agents.serve(lambda turn: turn.filled(choice="no"), "qwen")
    ran = accord("decide", "Should we move the build?", "--quick", "--worker", REAL["qwen"], "--json")
    assert (ran.code, ran.json["choice"]) == (0, "no"), ran.err


@pytest.mark.parametrize(
    ("access", "allowed"), [("text", []), ("read", ["read a"]), ("write", ["read a", "edit a", "delete d/b"])]
)
async def test_permissions_follow_the_seat(access, allowed, tmp_path):
    (folder := tmp_path / "copy").mkdir()
    (folder / "link").symlink_to(tmp_path)
    asked = ["read a", "read ../a", "edit a", "edit ", "edit link/a", "edit .git/config", "delete d/b"]
    asked += ["execute a", "fetch a", "switch_mode a", "other a"]
    reply = await ask(scripted(*(["ask", *each.split(" ")] for each in asked)), access, folder)
    assert json.loads(reply.text) == allowed


@pytest.mark.parametrize(("access", "kind"), [("read", "edit"), ("write", "execute")])
async def test_an_agent_that_acts_without_asking_is_stopped(access, kind, tmp_path):
    error = await failure(scripted(["do", kind, "a"], ["hang", str(tmp_path / "pid")]), access, tmp_path)
    assert error.fault == "unavailable" and "without asking" in str(error)


async def test_a_reported_cost_is_counted():
    assert (await ask(scripted(["cost", 0.25]), max_cost=1)).usage.cost_usd == 0.25


@pytest.mark.parametrize(
    ("act", "fault"), [(["logged_out"], "auth"), (["crash"], "transient"), (["stop", "refusal"], "invalid")]
)
async def test_failures_are_named(act, fault):
    assert (await failure(scripted(act))).fault == fault


async def test_a_cancelled_call_leaves_no_process(tmp_path):
    pid = tmp_path / "pid"
    call = asyncio.create_task(ask(scripted(["hang", str(pid)])))
    while not (call.done() or (pid.exists() and pid.read_text())):
        await asyncio.sleep(0.05)
    call.cancel()
    await asyncio.gather(call, return_exceptions=True)
    assert ended(int(pid.read_text()))


async def test_a_command_that_cannot_start():
    assert (await failure("acp:no-such-agent --acp")).fault == "unavailable"
    for spec in ("acp:", "acp:'open"):
        with pytest.raises(Refused):
            build_worker(spec)


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["", " --exclude-tools run_shell_command"])
async def test_qwen_keeps_no_shell_that_it_uses_without_asking(flags, agents, tmp_path):
    agents.serve(steps(Shell("ls")), "qwen")
    if flags:
        assert json.loads((await ask(REAL["qwen"] + flags, "write", tmp_path)).text) == {"choice": "yes"}
    else:
        assert "without asking" in str(await failure(REAL["qwen"], "write", tmp_path))
