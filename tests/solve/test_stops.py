"""Caps, Ctrl-C, kill -9, a tree that changes meanwhile, and a record that has been altered."""

import signal
import subprocess
from pathlib import Path

import psutil
import pytest

import accord
from accord.engine.lifecycle import replay
from accord.record.chain import Broken
from accord.record.journal import Journal
from accord.record.ledger import record_of
from accord.solve.start import KIND
from tests.support.reviews import opinion
from tests.support.shell import ACCORD, git
from tests.support.solving import BROKEN, CHECK, FIXED, calculator, returning
from tests.support.waiting import alive, ended, eventually, pid_in

FIX = "cmd:sed -i s/-/+/ calc.py"
# Gives 41 at first, and mends that on the retry.
TWO_STEPS = "cmd:sed -i -e 's/41/a + b/' -e 's/a - b/41/' calc.py"


def leftovers(home):
    """Every copy of the project, and every snapshot."""
    return [*home.rglob("calc.py"), *home.glob("**/snapshots/*")]


def outcome(result):
    return result.status, result.reason, result.applied, result.patch, [a.rung for a in result.attempts]


class Died(BaseException):
    """Like kill -9, it leaves the run unsealed."""


def test_a_run_that_dies_before_any_event_resumes_to_the_same_outcome(tmp_path, home, monkeypatch):
    def run(name):
        return accord.solve(
            "Fix add", check=CHECK, workers=[TWO_STEPS], workspace=calculator(tmp_path / name)
        )

    whole, write = run("whole"), Journal._write
    for fatal in range(1, len(record_of(whole.run_id).events)):

        def dying(journal, *event, fatal=fatal):
            if len(journal.events) == fatal:
                raise Died
            return write(journal, *event)

        with monkeypatch.context() as patch, pytest.raises(Died):
            patch.setattr(Journal, "_write", dying)
            run(str(fatal))
        assert (tmp_path / f"{fatal}/calc.py").read_text() in (BROKEN, FIXED)
        assert outcome(accord.resume()) == outcome(whole)
        assert git(tmp_path / str(fatal), "status", "--porcelain") == " M calc.py\n"
        assert accord.verify().recomputed
    assert eventually(lambda: not leftovers(home))


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("during", ["worker", "check"])
def test_a_stopped_run_leaves_no_process_or_copy_and_resumes(calc, home, tmp_path, stop, during):
    pid = tmp_path / "pid"
    hang = f"[ -e {pid} ] || {{ sleep 600 & echo $! > {pid}; wait; }}"
    worker = f"{FIX}; {hang}" if during == "worker" else FIX
    check = f"{CHECK} && {{ {hang}; }}" if during == "check" else CHECK
    command = [*ACCORD, "solve", "Fix add", "--check", check, "--worker", worker, "--allow-path", tmp_path]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        pid_in(pid)  # a sandbox numbers its processes for itself
        below = psutil.Process(process.pid).children
        (child,) = eventually(lambda: [each.pid for each in below(recursive=True) if each.name() == "sleep"])
        process.send_signal(stop)
    assert calc.read_text() == BROKEN
    if stop == signal.SIGINT:
        assert process.returncode == 130 and not alive(child)
        assert eventually(lambda: not list(home.rglob("calc.py")))
    result = accord.resume()
    assert (result.verified, calc.read_text(), result.calls) == (True, FIXED, 1 + (during == "worker"))
    assert ended(child) and eventually(lambda: not leftovers(home))


def test_a_cap_pauses_a_full_run_at_any_stage_and_nothing_is_paid_twice(calc, team):
    pool = team(FIXED)
    result = pool.solve(full=True, continuation="a loop", max_calls=3)
    for cap in (7, 8, 10, 12, 14):
        assert (result.status, result.resumable, calc.read_text()) == ("needs_human", True, BROKEN)
        result = accord.resume(max_calls=cap)
    assert (result.status, len(pool.calls), calc.read_text()) == ("done", 14, FIXED)


def test_a_resume_works_from_the_snapshot_and_keeps_what_the_user_did_since(calc):
    accord.solve("Fix add", check=CHECK, workers=[TWO_STEPS], max_calls=1)
    calc.write_text(returning("sum((a, b))"))
    result = accord.resume(max_calls=2)
    assert (result.status, result.verified, result.conflicts) == ("needs_human", True, ["calc.py"])
    assert result.next_steps[0].command == f"accord apply {result.run_id}"
    assert (accord.apply().exit_code, calc.read_text()) == (3, returning("sum((a, b))"))
    calc.write_text(BROKEN)
    assert (accord.apply().exit_code, calc.read_text()) == (0, FIXED)
    assert "already" in accord.apply().notes[-1]


def test_delete_erases_the_snapshot_and_the_patch(calc, home):
    paused = accord.solve(
        "Fix add", check=CHECK, workers=["cmd:echo '# MARKER' | tr A-Z a-z >> calc.py"], max_calls=1
    )
    assert leftovers(home) and "# marker" in paused.patch
    accord.delete(paused.run_id)
    assert eventually(lambda: not leftovers(home))
    assert not any(b"# marker" in file.read_bytes() for file in home.rglob("*") if file.is_file())


@pytest.mark.parametrize(
    ("key", "part", "change"),
    [
        ("check/1/whole", "value", {"code": 1}),
        ("review/1/", "reply", opinion("comment")),
        ("termination/1/residual-gap", "reply", {"verdict": "abstain"}),
    ],
)
async def test_the_outcome_is_recomputed_from_the_stored_runs_and_replies(calc, team, key, part, change):
    workers = [team(FIXED).spec()]
    result = await accord.solve_async("Fix add", check=CHECK, workers=workers, thrifty=True, continuation="")
    record = record_of(result.run_id)
    assert (await replay(KIND, record)).applied
    for event in record.events:
        if event.key.startswith(key) and part in event.data:
            event.data[part].update(change)
    try:
        assert not (await replay(KIND, record)).applied
    except Broken as missing:
        assert "implement/2" in str(missing)
    assert Path("calc.py").read_text() == FIXED
