"""A run over MCP: its conclusion, and its life apart from the server's."""

import asyncio
import os
import signal
import threading
from pathlib import Path

import psutil

import accord
from accord.mcp import follow, runs  # noqa: F401 (follow is loaded now, so that no call waits for it)
from tests.support.council import QUESTION
from tests.support.mcp_host import connected, over_stdio
from tests.support.model_server import Answer, ModelServer
from tests.support.shell import git, repository, write_files
from tests.support.waiting import alive, ended, eventually


def held_validator(release):
    async def script(request):
        while request.seat.endswith("validator") and not release.is_set():
            await asyncio.sleep(0.02)

    return script


UNUSUAL_SECONDS = f"600.{os.getpid()}"


def sleeping_check():
    found = (
        each
        for each in psutil.process_iter(["cmdline"])
        if each.info["cmdline"] == ["sleep", UNUSUAL_SECONDS]
    )
    return next((each.pid for each in found), None)


def reached_validator(server):
    return asyncio.to_thread(eventually, lambda: len(server.requests) >= 4, 120)


async def test_each_conclusion_is_compact_and_verifies(tmp_path):
    project = repository(tmp_path / "project", {"a.py": "x = 1\n", "notes.md": "The rent is due in May."})
    write_files(project, {"a.py": "x = 2\n", "accord.toml": 'check = "touch ran"', "json.py": "1 / 0\n"})
    write_files(project, {".env": "MODE=private-mode\n"})
    at = {"workspace": str(project)}
    with ModelServer() as server:
        async with connected(ACCORD_WORKERS=server.spec()) as host:
            decided = await host.finish(
                await host.start("decide", question=QUESTION, files=["notes.md"], **at)
            )
            assert all("The rent is due in May." in request.prompt for request in server.requests)
            assert host.progress
            assert await host.call("wait", run_id=decided["run_id"][:6]) == decided
            assert await host.resume(decided["run_id"]) == decided
            planned = await host.finish(
                await host.start("plan", goal="Make x a setting", workers=["mock"], **at)
            )
            reviewed = await host.finish(await host.start("review", **at))
            assert not any("private-mode" in request.prompt for request in server.requests)
    assert (decided["state"], decided["choice"], decided["calls"]) == (
        "LOCKED",
        "yes",
        accord.show(decided["run_id"]).calls,
    )
    assert planned["plan"] == accord.show(planned["run_id"]).plan.to_json()
    assert (reviewed["status"], reviewed["check"]) == ("needs_human", None)  # nobody read .env
    assert "reply" in reviewed["next"] and QUESTION in decided["memo"]
    assert [left["file"] for left in reviewed["not_reviewed"]] == [".env"]
    assert "ran" not in git(project, "status", "--short")
    for answer in (decided, planned, reviewed):
        assert len(str(answer)) < 4000
        assert (await accord.verify_async(answer["run_id"])).verified


async def test_a_run_outlives_its_server_and_a_dead_one_is_resumed_without_paying_twice():
    release = threading.Event()
    with ModelServer(held_validator(release)) as server:
        async with over_stdio(ACCORD_WORKERS=f"{server.spec()},host") as host:
            # The host's seat ends the first slice early, and is the only one that it fills.
            answer = await host.start("decide", question=QUESTION)
            run_id = answer["run_id"]
            for brief in await host.briefs(answer, 2):
                await host.call("submit", id=brief["id"], reply=(await host.read(brief)).filled())
            assert await asyncio.to_thread(eventually, lambda: len(server.requests) == 2, 120)
            children = [child for child in psutil.Process().children() if alive(child.pid)]
            (serving,) = [child for child in children if child.cmdline()[-1:] == ["mcp"]]
            for process in (*serving.children(recursive=True), serving):
                process.kill()
        async with connected() as host:
            answer = await host.call("wait", run_id=run_id, seconds=0)
            assert answer["status"] == "running" and "validator: asking" in answer["progress"]
            os.kill(accord.log()[0].pid, signal.SIGKILL)
            answer = await host.call("wait", run_id=run_id)
            assert (answer["status"], answer["resumable"]) == ("interrupted", True)
            release.set()
            answer = await host.finish(await host.resume(run_id))
    assert answer["state"] == "LOCKED"
    assert sum(request.seat.endswith("analyst") for request in server.requests) == 1
    assert (await accord.verify_async(answer["run_id"])).verified


async def test_cancel_ends_the_check_and_resume_must_show_it_again(tmp_path):
    repository(Path.cwd(), {"a.py": "x = 1\n"})
    write_files(Path.cwd(), {"a.py": "x = 2\n"})
    # The sandbox lets the check tell nobody its id, and keeps nothing from one run of it to the next.
    write_files(Path.cwd(), {".gitignore": "hold\n", "hold": ""})
    check = f"if test -e hold; then exec sleep {UNUSUAL_SECONDS}; fi"
    async with connected() as host:
        starting = asyncio.create_task(host.start("review", check=check, workers=["mock"]))
        pid = await asyncio.to_thread(eventually, sleeping_check, 120)
        Path("hold").unlink()
        answer = await host.call("cancel", run_id="last")
        assert answer["status"] == "cancelled" and answer["resumable"] and ended(pid)
        assert await host.finish(await starting) == answer
        assert check in (await host.resume(answer["run_id"], check="true"))["reason"]
        answer = await host.finish(await host.resume(answer["run_id"], check=check))
        assert await host.call("cancel", run_id="last") == answer
    assert answer["status"] == "done" and "passed" in answer["check"]


async def test_a_start_that_the_host_abandons_does_not_go_on_spending(monkeypatch):
    monkeypatch.setattr(runs, "FIRST_WAIT", 600)
    with ModelServer(held_validator(threading.Event())) as server:
        async with connected(ACCORD_WORKERS=server.spec()) as host:
            starting = asyncio.create_task(host.start("decide", question=QUESTION))
            assert await reached_validator(server)
            assert starting.cancel()
            assert await asyncio.to_thread(eventually, lambda: accord.log()[0].pid is None)
    assert accord.show().reason == "Interrupted."


async def test_a_run_that_is_slow_to_begin_has_a_name_meanwhile(monkeypatch):
    monkeypatch.setattr(runs, "FIRST_WAIT", 0)
    ask = {"workspace": str(Path.cwd()), "question": QUESTION, "workers": ["mock"]}
    async with connected() as host:
        name = (await host.call("decide", **ask))["run_id"]
        assert name.startswith("starting-")
        both = await asyncio.gather(host.call("wait", run_id=name), host.call("cancel", run_id=name))
        both.append(await host.call("cancel", run_id=name))
        assert [answer["status"] for answer in both] == ["cancelled"] * 3
        answer = await host.finish(await host.call("decide", **ask))
    assert answer["state"] == "LOCKED" and "no model was consulted" in answer["headline"]


async def test_a_project_can_lower_a_cap_and_a_usage_limit_is_no_rejection():
    repository(Path.cwd(), {"a.py": "x = 1\n", "accord.toml": "max_calls = 1"})
    write_files(Path.cwd(), {"a.py": "x = 2\n"})
    with ModelServer(
        lambda request: Answer("Slow down", status=429, headers={"Retry-After": "3600"})
    ) as server:
        async with connected(ACCORD_WORKERS=server.spec()) as host:
            capped = await host.finish(await host.start("decide", question=QUESTION, workers=["mock"]))
            (Path.cwd() / "accord.toml").write_text("")
            limited = await host.finish(await host.start("review"))
    assert (capped["status"], capped["calls"]) == ("needs_human", 1) and "max_calls" in capped["hint"]
    assert (limited["status"], limited["resumable"]) == ("needs_human", True)
    assert "usage limit" in limited["reason"] and "findings" not in limited
