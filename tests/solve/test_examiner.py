"""What earns an examiner, who fills the seat, and what follows from its word."""

from pathlib import Path

import pytest

import accord
from tests.support.shell import git, write_files
from tests.support.solving import BROKEN, CHECK, FIXED, returning

GAMED = returning("3 if a == 1 else a - b")


def rejects(**more):
    finding = {
        "file": "calc.py",
        "line": 2,
        "quote": "return 3 if a == 1",
        "problem": "It only knows the test's input.",
        "remedy": "Add the numbers.",
        "goal_term": "G1",
        "evidence": "add(2, 2) gives 0.",
        "trigger": "add(2, 2)",
        "trigger_actor": "trusted",
        "trigger_path": "ordinary-operation",
        "recorded_occurrence": "none",
        "mechanism_family": "special case",
    }
    return {"verdict": "reject", "blocking_findings": [finding | more]}


def test_the_examiner_is_another_model_and_sees_the_conventions_but_not_the_authors_account(calc, team):
    write_files(calc.parent, {"AGENTS.md": "Prefer sums.\n"})
    pool = team(GAMED)
    result = pool.solve(workers=[pool.spec("a"), pool.spec("b")])
    assert [(call.seat, call.model) for call in pool.calls] == [("implementer", "a"), ("examiner", "b")]
    assert (result.verified, result.applied) == (True, True)
    (brief,) = pool.briefs("examiner")
    assert all(text in brief for text in ("Fix add", "return 3 if a == 1", CHECK, "Prefer sums."))
    assert "PRIVATE ACCOUNT" not in brief and "Prefer sums." in pool.briefs("implementer")[0]


def test_a_blocking_finding_is_run_and_goes_back_to_the_implementer(calc, team):
    script = "python -S -c 'import calc; assert calc.add(2, 2) == 4, \"got %d\" % calc.add(2, 2)'"
    fix = f"--- a/calc.py\n+++ b/calc.py\n@@ -2 +2 @@\n-{GAMED.splitlines()[1]}\n+    return a + b\n"
    pool = team(GAMED, FIXED, examiner=[rejects(reproduction=script, fix=fix), None])
    result = pool.solve()
    assert pool.seats == ["implementer", "examiner", "implementer", "examiner"]
    assert result.examinations[0].blockers[0].evidence == "reproduced"
    assert "got 0" in pool.briefs("implementer")[1]
    assert (result.verified, calc.read_text()) == (True, FIXED)


@pytest.mark.parametrize("reply", [rejects(), {"verdict": "comment"}], ids=["rejects", "cannot tell"])
def test_without_its_approval_nothing_is_verified_or_applied(calc, team, reply):
    result = team(GAMED, examiner=[reply]).solve()
    assert (result.status, result.verified, calc.read_text()) == ("needs_human", False, BROKEN)
    assert [step.command.split()[1] for step in result.next_steps] == ["apply", "reply"]


def test_with_no_examiner_to_be_had_the_patch_is_left_to_the_user(calc):
    result = accord.solve("Fix add", check=CHECK, workers=["cmd:sed -i 's/a - b/3/' calc.py"])
    assert (result.verified, result.applied, result.resumable) == (False, False, True)
    assert git(Path.cwd(), "status", "--porcelain") == ""
    assert accord.apply().applied and calc.read_text() == returning(3)
