"""The tools' definitions, and what their arguments may name."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import accord
from accord.config.home import cache_dir
from accord.mcp.guards import named_workers, paths_inside, workspace_at
from tests.support.council import QUESTION
from tests.support.mcp_host import connected
from tests.support.shell import repository, write_files


async def test_definitions_are_short_and_whatever_runs_a_command_asks_first():
    async with connected() as host:
        tools = (await host.client.list_tools()).tools
        instructions = host.client.instructions
    sent = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
    assert len(json.dumps(sent)) + len(instructions) < 7000
    checking = [tool for tool in tools if "check" in tool.input_schema["properties"]]
    assert {tool.name for tool in checking} == {"review", "solve", "resume", "reply"}
    assert all(tool.annotations.destructive_hint and not tool.annotations.read_only_hint for tool in checking)
    assert "check" in next(tool for tool in tools if tool.name == "solve").input_schema["required"]
    arguments = {name for tool in tools for name in tool.input_schema["properties"]}
    assert not arguments & {"live", "root_intent", "allow", "setup", "diff", "profile"}


async def test_bad_calls_are_refused_in_words_and_store_nothing(tmp_path):
    write_files(tmp_path, {"outside.md": "Private."})
    elsewhere = accord.decide(QUESTION, mock=True).run_id
    ask = {"workspace": str(Path.cwd()), "question": QUESTION, "workers": ["mock"]}
    cases = [
        ("decide", {**ask, "workers": ["cmd:touch ran"]}, "only by the user"),
        ("decide", {**ask, "files": [str(tmp_path / "outside.md")]}, "not inside the workspace"),
        ("decide", {**ask, "context": "Her SSN is 536-90-4399."}, "like --allow, is only for the user"),
        ("decide", {**ask, "workers": ["heca"]}, "heca is off"),
        ("decide", {**ask, "workers": None}, 'workers ["host"]'),
        ("decide", {**ask, "live": True}, "live: extra inputs are not permitted"),
        ("decide", {"question": QUESTION}, "workspace: field required"),
        ("solve", {"workspace": ask["workspace"], "task": "Fix it", "check": " "}, "check is empty"),
        ("decide", {**ask, "files": ["x" * 90_000]}, "too long"),
        ("wait", {"run_id": "x" * 90_000}, "No run matches"),
        ("wait", {"run_id": elsewhere}, "not started through these tools"),
        ("submit", {"id": "nothing", "reply": "{}"}, "No open brief"),
        ("publish", {}, "no such tool"),
    ]
    async with connected() as host:
        for tool, arguments, words in cases:
            answer = await host.begun(await host.call(tool, **arguments))
            said = answer["reason"] + answer.get("hint", "")
            assert host.failed and words in said and len(said) < 5000, answer
    assert [entry.run_id for entry in accord.log()] == [elsewhere]


@pytest.mark.parametrize(
    "spec",
    [
        "cmd:true",
        " cmd:true",
        "compat:m@http://127.0.0.1:1/v1",
        "openai:http://127.0.0.1:1",
        "ollama:m@127.0.0.1:1",
        "local:/some/folder",
        "claude:--settings",
        "mock,cmd:true",
        "mock\ncmd:true",
    ],
)
def test_no_command_address_or_folder_is_a_worker(spec):
    with pytest.raises(accord.Refused, match="only by the user"):
        named_workers(["mock", spec])


def test_models_can_be_named():
    specs = ["claude:opus[1m]", "codex", "ollama:qwen3:8b", "openrouter:meta/llama-3.3:free", "host"]
    assert named_workers(specs) == specs


def test_files_stay_in_the_workspace(tmp_path):
    write_files(tmp_path, {"project/a b.md": "In.", "project/.env": "A=1", "project-2/out.md": "Out."})
    workspace = workspace_at(str(tmp_path / "project"))
    (workspace / "link").symlink_to(tmp_path / "project-2")
    assert paths_inside(workspace, ["a b.md", str(workspace / "a b.md")]) == [str(workspace / "a b.md")] * 2
    for name in ("../project-2/out.md", "link/out.md", "link", ".env", "", "a\0"):
        with pytest.raises(accord.Refused):
            paths_inside(workspace, [name])


@given(st.lists(st.sampled_from(["..", ".", "", "a", "~", "-", "project"]), min_size=1).map("/".join))
def test_any_name_is_refused_or_inside(name):
    workspace = Path.cwd().resolve()
    try:
        (path,) = paths_inside(workspace, [name])
    except accord.Refused:
        return
    assert Path(path).resolve().is_relative_to(workspace)


def test_a_workspace_is_a_project_folder():
    (checkout := cache_dir() / "scratch/desk").mkdir(parents=True)
    for given_path in ("", ".", "/", "/no/such/folder", "/" + "x" * 5000, str(checkout)):
        with pytest.raises(accord.Refused):
            workspace_at(given_path)


@pytest.mark.parametrize("kind", ["host", "heca"])
def test_the_host_workers_exist_only_over_mcp(kind):
    with pytest.raises(accord.Refused, match="only through `accord mcp`"):
        accord.decide(QUESTION, workers=[kind])


async def test_a_reply_goes_on_from_a_run_of_these_tools_with_files_from_its_workspace(tmp_path):
    write_files(tmp_path, {"project/notes.md": "Only the tests.", "outside.md": "Private."})
    async with connected() as host:
        at = {"workspace": str(tmp_path / "project"), "workers": ["mock"]}
        first = await host.finish(await host.start("plan", goal="Tidy up", **at))
        reply = {"run_id": first["run_id"], "text": "See the notes"}
        second = await host.finish(await host.begun(await host.call("reply", **reply, files=["notes.md"])))
        assert (second["status"], second["parent"]) == ("done", first["run_id"])
        await host.begun(await host.call("reply", **reply, files=["../outside.md"]))
        assert host.failed
    assert "Only the tests." in accord.export(second["run_id"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("decide", {"question": QUESTION}),
        ("review", {}),
        ("solve", {"task": "Change a", "check": "true"}),
    ],
)
async def test_a_reply_can_itself_be_replied_to(tmp_path, tool, arguments):
    project = repository(tmp_path / "project", {"a.py": "a = 1\n"})
    write_files(project, {"a.py": "a = 2\n"})
    check = {"check": arguments.get("check")}
    async with connected() as host:
        run = await host.finish(await host.start(tool, workspace=str(project), workers=["mock"], **arguments))
        for text in ("Keep it small", "And cheap"):
            parent = run["run_id"]
            run = await host.finish(
                await host.begun(await host.call("reply", run_id=parent, text=text, **check))
            )
            assert (run["kind"], run["parent"]) == (tool, parent)
