"""The commands that go on from a run: each one that is printed works, and their flags are checked."""

import re
import shlex
from pathlib import Path

import pytest

import accord
from accord.domain.errors import Paused, Refused
from accord.engine.budget import Budget
from accord.engine.memos import memo_of
from accord.reports.markdown import to_markdown
from tests.support import shell

QUESTION = "Should we open an office?"


def test_the_command_that_a_capped_run_prints_finishes_it():
    paused = shell.accord("decide", QUESTION, "--mock", "--max-calls", 1)
    (command,) = re.findall(r"accord (resume .*)", paused.out)
    assert (paused.code, shell.accord(*shlex.split(command)).code) == (3, 0)


@pytest.mark.parametrize(("cap", "needed"), [(0, 0.001), (0.1, 3), (10, 10.5)])
def test_the_cost_cap_that_is_suggested_has_room_for_the_call(cap, needed):
    with pytest.raises(Paused) as stop:
        Budget(None, cap).require(needed)
    flag, higher = stop.value.resume_with.split()
    assert (flag, float(higher) > needed) == ("--max-cost", True)


def test_a_panel_that_a_cap_stopped_has_asked_nothing():
    shell.repository(Path.cwd(), {"a.txt": "a\n"})
    result = accord.solve("Change a", check="true", full=True, mock=True, max_calls=1)
    assert result.resumable
    assert "YOUR ANSWER" not in to_markdown(memo_of(result))


@pytest.mark.parametrize("path", ["", " ", "~no-such-user/data"])
def test_a_path_that_names_nothing_grants_nothing(path):
    with pytest.raises(Refused, match="--allow-path"):
        accord.reply(accord.decide(QUESTION, mock=True).run_id, "It is small.", allow_paths=[path])


def test_a_reply_to_a_decision_reads_the_profile_that_it_names():
    with pytest.raises(Refused, match="missing"):
        accord.reply(accord.decide(QUESTION, mock=True).run_id, "It is small.", profile="missing")
