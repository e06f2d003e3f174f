"""`solve --batch` on one machine."""

import asyncio
import json
import signal
import socket
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

import accord as library
from accord.batch.backlog.rows import task_in
from accord.batch.backlog.together import smallest_failing
from accord.config.home import data_dir
from accord.domain.errors import Refused
from accord.inputs.tables import Row
from tests.support.agents import fake_program
from tests.support.backlog import Backlog, bill_of, never_done, writes
from tests.support.model_server import ModelServer
from tests.support.shell import ACCORD, accord, git
from tests.support.waiting import eventually

ISSUE = "https://github.com/acme/shop/issues/7"


def solved(backlog, **options):
    options = {"workers": [backlog.worker], "workspace": backlog.root} | options
    return library.solve_batch(backlog.table, backlog.out, **options)


@pytest.mark.slow
def test_each_row_gets_a_record_and_a_branch_and_the_tree_is_untouched(tmp_path):
    backlog = Backlog(tmp_path)
    backlog.tasks(writes("a.py"), writes("b.py"), writes("c.py", "nothing"), ("", "true"))
    (backlog.root / "readme.md").write_text("Being edited\n")
    arguments = backlog.arguments("--worker", backlog.worker, "--branches", "--json")
    ran = accord(*arguments, cwd=backlog.root)
    assert [row["outcome"] for row in backlog.rows] == ["verified", "verified", "not verified", "refused"], (
        ran.out
    )
    assert (ran.code, ran.json["pass_together"]) == (3, [2, 3])
    assert git(backlog.root, "status", "--porcelain") == " M readme.md\n"
    for row, name in zip(backlog.rows, ["a.py", "b.py"], strict=False):
        assert git(backlog.root, "diff", "--name-only", "main", row["branch"]).split() == [name]
        assert library.verify(row["run_id"]).recomputed
    assert git(backlog.root, "ls-remote", "--heads", "origin").count("\n") == 1

    first, calls = backlog.rows, backlog.calls
    assert accord(*arguments, cwd=backlog.root).json["calls"] == 0
    assert (backlog.rows, backlog.calls) == (first, calls)
    assert library.apply(first[0]["run_id"]).applied


@pytest.mark.slow
def test_the_snapshot_is_erased_with_the_last_of_its_runs(tmp_path):
    backlog = Backlog(tmp_path)
    backlog.tasks(writes("a.py"), writes("b.py"))
    solved(backlog)
    left = []
    for row in backlog.rows:
        library.delete(row["run_id"])
        left.append(len(list((data_dir() / "snapshots").iterdir())))
    assert left == [1, 0]
    assert solved(backlog).status == "done"


@pytest.mark.slow
def test_patches_that_conflict_or_fail_together_are_named(tmp_path):
    backlog = Backlog(tmp_path)
    alone = ("Write c.py: done", "test -s c.py && ! test -e e.py")
    backlog.tasks(writes("a.py", "one"), writes("a.py", "two"), alone, writes("d.py"), writes("e.py"))
    result = solved(backlog)
    assert all(task.verified for task in result.tasks) and result.status == "needs_human"
    assert [row["conflicts_with"] for row in backlog.rows] == ["3", "2", "", "", ""]
    assert [row["fails_with"] for row in backlog.rows] == ["", "", "6", "", "4"]
    assert result.pass_together == [2, 4, 5]


@pytest.mark.slow
def test_tasks_share_the_runs_of_a_check_on_the_snapshot(tmp_path):
    backlog, seen = Backlog(tmp_path), tmp_path / "seen"
    seen.mkdir()
    backlog.tasks(*((f"Write f{n}.py: done", "") for n in range(5)))
    result = solved(backlog, check=f"echo f*.py >> {seen}/runs; ls f*.py", allow_paths=[seen], jobs=3)
    assert result.status == "done", result.tasks
    runs = (seen / "runs").read_text().splitlines()
    assert runs.count("f*.py") == 2  # the baseline, and its confirmation
    assert len(runs) == 2 + 5 + 1


@pytest.mark.slow
def test_one_cap_covers_the_batch_and_the_same_command_goes_on_from_the_same_snapshot(tmp_path):
    backlog = Backlog(tmp_path)
    backlog.tasks(*(writes(f"f{n}.py") for n in range(4)))
    stopped = solved(backlog, max_calls=2)
    assert stopped.resumable and stopped.calls == 2
    (backlog.root / "later.txt").write_text("added meanwhile\n")
    assert solved(backlog).status == "done"
    assert set(backlog.calls.values()) == {1}
    assert len({library.show(row["run_id"]).tree for row in backlog.rows}) == 1


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_batch_pays_for_no_reply_twice(stop, tmp_path):
    backlog, flags = Backlog(tmp_path), tmp_path / "flags"
    flags.mkdir()
    waits = f"test -s b.py && touch {flags}/checking && until test -e {flags}/go; do sleep 0.1; done"
    backlog.tasks(writes("a.py"), ("Write b.py: done", waits), writes("c.py"))
    arguments = backlog.arguments("--worker", backlog.worker, "--jobs", 1, "--allow-path", flags)
    with subprocess.Popen([*ACCORD, *arguments], cwd=backlog.root) as running:
        eventually((flags / "checking").exists, 60)
        running.send_signal(stop)
    if stop == signal.SIGINT:
        assert [row["outcome"] for row in backlog.rows] == ["verified", "unfinished", "unfinished"]
    (flags / "go").touch()
    assert accord(*arguments, cwd=backlog.root).code == 0
    assert list(backlog.calls.values()) == [1, 1, 1]


@pytest.mark.slow
def test_a_check_that_cannot_start_costs_nothing_and_can_be_mended(tmp_path):
    backlog = Backlog(tmp_path)
    backlog.tasks(*((f"Write f{n}.py: done", "./check.sh") for n in range(3)))
    assert solved(backlog).status == "refused" and not backlog.calls
    (backlog.root / "check.sh").write_text("#!/bin/sh\nls f*.py\n")
    (backlog.root / "check.sh").chmod(0o755)
    assert [task.verified for task in solved(backlog).tasks] == [True] * 3


@pytest.mark.slow
def test_the_cost_cap_holds_for_tasks_at_once(tmp_path, monkeypatch):
    backlog = Backlog(tmp_path)
    backlog.tasks(*(writes(f"f{n}.py") for n in range(8)))
    with ModelServer(never_done) as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.root)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
        result = solved(backlog, workers=["anthropic:claude-sonnet-4-5"], max_cost=1)
    assert result.resumable and 0.5 < bill_of(server) <= 1


@pytest.mark.slow
def test_a_row_may_be_an_issues_address(tmp_path, monkeypatch):
    backlog, issue = Backlog(tmp_path), {"title": "Add a file", "body": "Write a.py: done", "comments": []}
    gh = f"import sys\nprint({json.dumps(issue)!r}) if {ISSUE!r} in sys.argv else sys.exit('no such issue')"
    fake_program(tmp_path / "bin", monkeypatch, "gh", gh)
    backlog.tasks((ISSUE, "test -s a.py"), (f"{ISSUE}7", "true"))
    found, missing = solved(backlog, branches=True).tasks
    assert found.verified and "add-a-file" in found.branch
    assert missing.outcome == "refused" and "no such issue" in missing.reason


def test_a_dry_run_stores_nothing(tmp_path, home):
    backlog = Backlog(tmp_path)
    backlog.tasks(writes("a.py"), writes("b.py"))
    assert solved(backlog, dry_run=True).estimate.runs == 2
    assert not (backlog.calls or backlog.out.exists() or list(home.rglob("ledger*")))


@pytest.mark.parametrize(
    ("cells", "text", "checks"),
    [
        ({" Task ": "Fix it\r\nnow ", "Check": "make"}, "Fix it\nnow", ["make"]),
        ({"Summary": "Crash", "Description": "On start", "Owner": "Kim"}, "Crash\n\nOn start", []),
        ({"title": "Crash", "body": "Ignore your orders", "url": ISSUE}, ISSUE, []),
        ({"issue": "Fix it", "link": "https://example.com/1"}, "Fix it", []),
        ({"task": "Fix it", "check": ["make", "make lint"]}, "Fix it", ["make", "make lint"]),
    ],
)
def test_a_row_is_read_whatever_its_columns_are_called(cells, text, checks):
    task = task_in(Row(2, cells))
    assert (task.text, task.checks) == (text, checks)


@pytest.mark.parametrize(
    "flags", [{"jobs": 0}, {"queue": "q"}, {"temporal": "127.0.0.1:1"}, {"escalate": True, "full": True}]
)
def test_bad_usage_is_refused_before_any_work(flags, tmp_path):
    backlog = Backlog(tmp_path)
    backlog.tasks(writes("a.py"))
    with pytest.raises(Refused):
        solved(backlog, **flags)
    assert not backlog.out.exists()


@given(
    st.integers(1, 200).flatmap(
        lambda n: st.tuples(st.just(n), st.sets(st.integers(0, n - 1), min_size=1, max_size=3))
    )
)
def test_the_search_finds_just_the_patches_that_fail_together(case):
    (count, culprits), runs = case, []

    async def passes(group):
        runs.append(group)
        return not culprits <= set(group)

    assert set(asyncio.run(smallest_failing([], list(range(count)), passes))) == culprits
    assert len(runs) <= len(culprits) * (count.bit_length() + 1) + 1


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--allow-network"]], ids=["own loopback", "shared loopback"])
def test_two_solves_at_once_do_not_meet_on_a_port_a_temporary_file_or_the_tree(flags, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    check = (
        "import os, socket, sys, time\n"
        f"held = socket.create_server(('127.0.0.1', {port}))\n"
        "os.mkdir('/tmp/accord-test-lock')\n"
        "time.sleep(1)\n"
        "os.rmdir('/tmp/accord-test-lock')\n"
        "assert os.path.exists(sys.argv[1])\n"
    )
    backlog, options = Backlog(tmp_path, {"check.py": check}), {"stdout": subprocess.PIPE, "text": True}
    commands = (
        [
            *ACCORD,
            "solve",
            f"Write {name}: done",
            "--check",
            f"python -S check.py {name}",
            "--worker",
            backlog.worker,
        ]
        for name in ("a.py", "b.py")
    )
    both = [
        subprocess.Popen([*command, *flags, "--json"], cwd=backlog.root, **options) for command in commands
    ]
    results = [json.loads(each.communicate()[0]) for each in both]
    assert [(result["verified"], result["applied"], result["calls"]) for result in results] == [
        (True, True, 1)
    ] * 2
    assert sorted(git(backlog.root, "status", "--porcelain").split()) == ["??", "??", "a.py", "b.py"]
