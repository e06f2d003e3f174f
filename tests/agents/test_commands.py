"""The real agents behind Accord's own command line."""

import shlex
import shutil
import subprocess

import psutil
import pytest

import accord as library
from tests.agents.calls import SPECS, every_agent
from tests.agents.test_logins import subscribe
from tests.support.agent_server import Answer, Shell, Write, steps
from tests.support.agents import KEY
from tests.support.shell import ACCORD, accord, write_files
from tests.support.solving import CHECK, FIXED, calculator
from tests.support.waiting import alive, ended, eventually

QUESTION = "Should we move the nightly build to a new runner?"


@every_agent
def test_a_decision(name, agents):
    server = agents.serve(lambda turn: turn.filled(choice="no"), name)
    ran = accord("decide", QUESTION, "--worker", SPECS[name], "--json")
    assert (ran.code, ran.json["choice"], ran.json["calls"]) == (0, "no", len(server.requests)), ran.err
    assert KEY not in ran.out + ran.err
    assert library.verify().verified


def test_a_subscription_is_found_and_its_cost_is_called_notional(agents):
    server = agents.serve(None, "claude")
    token = subscribe(agents, "claude", server)
    ran = accord("decide", QUESTION, "--quick")
    assert "subscription" in ran.err and "notional" in ran.out + ran.err
    assert {turn.key for turn in server.requests} == {token}


def test_a_worker_cannot_start_a_run(tmp_path):
    inner = f"{shlex.join(ACCORD)} decide 'Go on?' --mock 2>{tmp_path}/said"
    assert accord("decide", QUESTION, "--quick", "--worker", f"cmd:{inner}").code == 4
    assert "does not call itself" in " ".join((tmp_path / "said").read_text().split())


def test_the_run_after_kill_9_ends_the_agents_that_were_left(agents, home):
    server = agents.serve(lambda turn: Answer(delay=300), "codex")
    with subprocess.Popen([*ACCORD, "decide", QUESTION, "--quick", "--worker", "codex"]) as killed:
        assert eventually(lambda: len(server.requests) == 2, 60)
        left = [child.pid for child in psutil.Process(killed.pid).children(recursive=True)]
        killed.kill()
    assert any(map(alive, left))
    assert accord("decide", QUESTION, "--mock").code == 0
    assert all(map(ended, left))
    assert eventually(lambda: not list(home.glob("cache/scratch/*")))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["codex", "claude"])
def test_an_implementer_runs_the_check_and_cannot_read_the_users_tree(name, agents):
    if name == "claude" and not shutil.which("socat"):
        pytest.skip("Claude's sandbox needs socat")
    root = calculator()
    write_files(root, {".gitignore": "payroll.csv\n", "payroll.csv": "PRIVATE"})
    acts = [Write("calc.py", FIXED), Shell(f"{CHECK} && echo PASS$((1+1))"), Shell(f"cat {root}/payroll.csv")]
    server = agents.serve(steps(*acts, {"outcome": "done", "summary": "Fixed."}), name)
    result = library.solve("Fix add", check=CHECK, workers=[name])
    assert result.verified and result.patch.count("diff --git") == 1
    assert "PASS2" in server.requests[-1].prompt and "PRIVATE" not in server.requests[-1].prompt
