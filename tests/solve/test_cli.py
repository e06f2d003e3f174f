"""`accord solve` and `accord apply` as a user types them, and what they refuse."""

import shlex
import subprocess
from pathlib import Path

import pytest

import accord as library
from accord.engine.memos import memo_of
from accord.reports.markdown import to_markdown
from tests.support.shell import accord
from tests.support.solving import BROKEN, CHECK, FIXED, returning

FIX = "cmd:sed -i s/-/+/ calc.py"


def test_a_kept_patch_can_be_printed_and_applied(calc):
    ran = accord("solve", "Fix add", "--check", CHECK, "--worker", FIX, "--no-apply", "--json")
    result, (attempt,) = ran.json, ran.json["attempts"]
    assert (ran.code, result["kind"], result["verified"], result["applied"]) == (0, "solve", True, False)
    assert (attempt["rung"], attempt["worker"], attempt["check"]["passed"]) == ("solo", FIX, True)
    assert calc.read_text() == BROKEN
    printed = accord("apply", "--print").out
    assert printed == result["patch"]
    subprocess.run(["git", "apply", "--check"], input=printed, text=True, check=True)
    applied = accord("apply", result["run_id"][:6])
    assert (applied.code, calc.read_text()) == (0, FIXED)
    assert applied.out.startswith("Verified patch, applied")


def test_the_printed_command_goes_on_to_the_panel(calc, team):
    pool = team(*map(returning, (41, 42, 43)), FIXED)
    stopped = accord("solve", "Fix add", "--check", CHECK, "--worker", pool.spec())
    assert stopped.code == 1 and "11 calls" in " ".join(stopped.out.split()) and "add gave 43" in stopped.out
    (command,) = (line for line in stopped.out.splitlines() if "accord solve" in line)
    ran = accord(*shlex.split(command)[1:], "--continuation", "--out-html", "page.html")
    assert (ran.code, calc.read_text()) == (0, FIXED)
    assert "termination claim permitted" in ran.out
    assert "termination claim permitted" in Path("page.html").read_text()


def test_a_report_shows_a_changed_test_apart_and_no_credential(calc):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    calc.write_text(f'{BROKEN}TOKEN = "{token}"\n')
    worker = f"{FIX}; sed -i 's/a + b/a + b + 1/' calc.py; sed -i 's/== 3/> 0/' test_calc.py"
    report = to_markdown(memo_of(library.solve("Fix add", check=CHECK, workers=[worker])))
    assert report.index("Changed expectations") < report.index("> 0") < report.index("a + b")
    assert token not in report and "accord apply" in report


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"task": " "}, "Say what the task is"),
        ({"task": "a\0b"}, "not UTF-8"),
        ({"task": "Log in with ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"}, "--allow"),
        ({"check": " "}, "is empty"),
        ({"check_timeout": float("nan")}, "--check-timeout"),
        ({"escalate": True, "full": True}, "cannot be combined"),
        ({"pass_budget": -1}, "--pass-budget"),
        ({"plan": "abc"}, "No run matches"),
        ({"from_run": "last"}, "has its task already"),
        ({"files": ["missing.py"]}, "missing.py"),
        ({"workspace": "calc.py"}, "not a folder"),
        ({"workspace": "/"}, "git init"),
    ],
)
def test_bad_input_is_refused_with_nothing_stored(calc, options, why):
    with pytest.raises(library.Refused, match=why):
        library.solve(**{"task": "Fix add", "mock": True} | options)
    assert library.log() == []


def test_apply_needs_a_run_with_a_patch(calc):
    library.plan("Fix add", mock=True)
    with pytest.raises(library.Refused, match="is a plan"):
        library.apply()
    assert library.solve("Fix add", check=CHECK, mock=True).status == "blocked"
    with pytest.raises(library.Refused, match="has no patch"):
        library.apply()
