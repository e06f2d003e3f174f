"""Applying never surprises, and `undo` takes a patch out again."""

import shlex
from pathlib import Path

import pytest

import accord
from tests.support.shell import git, write_files
from tests.support.solving import BROKEN, CHECK, FIXED, calculator

FIX = "cmd:sed -i s/-/+/ calc.py"
GAP = "\n" * 9


def solve(then="", **options):
    return accord.solve("Fix add", **{"check": CHECK, "workers": [f"{FIX}; {then or ':'}"]} | options)


def meanwhile(path, text):
    return f"printf %s {shlex.quote(text)} >> {path.resolve()}"


def test_an_edit_made_meanwhile_is_checked_with_the_patch_and_kept(calc):
    calc.write_text(BROKEN + GAP)
    events = []
    result = solve(meanwhile(calc, "# mine"), on_event=events.append)
    assert (result.applied, calc.read_text()) == (True, f"{FIXED}{GAP}# mine")
    assert "apply/again" in [event.key for event in events]


def test_a_change_to_another_file_that_the_patch_breaks_stops_it(calc):
    result = solve(meanwhile(Path("test_calc.py"), "assert add(5, 2) == 3, 'subtracts'\n"))
    assert (result.status, calc.read_text()) == ("needs_human", BROKEN)
    assert "subtracts" in result.recheck and result.next_steps[0].command.endswith("--force")


def test_apply_checks_again_on_another_branch_and_force_does_not(calc):
    solve(apply=False)
    git(Path.cwd(), "checkout", "-qb", "other")
    Path("test_calc.py").write_text("from calc import add\nassert add(5, 2) == 3\n")
    refused = accord.apply()
    assert (refused.exit_code, calc.read_text()) == (3, BROKEN) and "other" in refused.notes[-1]
    assert accord.apply(force=True).applied and calc.read_text() == FIXED


def test_apply_stops_where_the_patch_no_longer_makes_the_check_pass(calc):
    solve(apply=False)
    Path("test_calc.py").write_text("from calc import add\nassert add(5, 2) == 10\n")
    assert (accord.apply().exit_code, calc.read_text()) == (3, BROKEN)


def test_apply_without_a_run_never_writes_to_another_folder(tmp_path, monkeypatch):
    ours, theirs = calculator(tmp_path / "ours"), calculator(tmp_path / "theirs")
    for root in (ours, theirs):
        solve(workspace=root, apply=False)
    with pytest.raises(accord.Refused, match="name the run"):
        accord.apply()
    monkeypatch.chdir(ours)
    assert accord.apply().applied
    assert [(root / "calc.py").read_text() for root in (ours, theirs)] == [FIXED, BROKEN]


@pytest.mark.parametrize("state", ["untracked", "edited", "staged"])
def test_deleting_what_git_cannot_bring_back_needs_the_users_word(calc, state):
    write_files(calc.parent, {"draft.md": "one\n"})
    if state != "untracked":
        git(calc.parent, "add", "draft.md")
    if state == "edited":
        Path("draft.md").write_text("two\n")
    result = solve("rm draft.md")
    safe = state == "staged"
    assert (result.applied, Path("draft.md").exists(), result.deletes) == (
        safe,
        not safe,
        ["draft.md"] * (not safe),
    )
    assert accord.apply().applied and not Path("draft.md").exists()
    assert accord.undo().undone and Path("draft.md").exists()


def test_to_move_an_untracked_file_loses_nothing(calc):
    write_files(calc.parent, {"draft.md": "one\n"})
    assert solve("mv draft.md final.md").applied


def test_undo_keeps_later_edits_and_can_be_undone_by_apply(calc):
    calc.write_text(BROKEN + GAP)
    run = solve("echo new > new.py; chmod +x test_calc.py").run_id
    calc.write_text(f"{FIXED}{GAP}# mine\n")
    assert accord.undo().exit_code == 0
    assert (calc.read_text(), git(calc.parent, "status", "--porcelain")) == (
        f"{BROKEN}{GAP}# mine\n",
        " M calc.py\n",
    )
    with pytest.raises(accord.Refused, match="not applied"):
        accord.undo(run)
    assert accord.apply(run).applied and accord.undo(run).undone and accord.verify(run).verified


@pytest.mark.parametrize("path", ["calc.py", "new.py"])
def test_undo_refuses_whole_where_the_patchs_lines_were_edited(calc, path):
    solve("echo new > new.py")
    Path(path).write_text("mine\n")
    before = calc.read_text(), Path("new.py").read_text()
    result = accord.undo()
    assert (result.exit_code, result.conflicts) == (3, [path]) and result.next_steps
    assert (calc.read_text(), Path("new.py").read_text()) == before


def test_apply_takes_a_reviews_tested_fix(calc, team):
    calc.write_text(f"{FIXED}\n\ndef half(n):\n    return n * 2\n")
    finding = {
        **dict.fromkeys(("problem", "remedy", "evidence", "trigger", "mechanism_family"), "It doubles."),
        **{
            "file": "calc.py",
            "line": 6,
            "quote": "return n * 2",
            "goal_term": "G1",
            "trigger_actor": "trusted",
        },
        **{"trigger_path": "ordinary-operation", "recorded_occurrence": "none"},
        "reproduction": "python -S -c 'import calc; assert calc.half(4) == 2'",
        "fix": "--- a/calc.py\n+++ b/calc.py\n@@ -5,2 +5,2 @@\n def half(n):\n-    return n * 2\n+    return n / 2\n",
    }
    rejects = [{"verdict": "reject", "blocking_findings": [finding]}]
    review = accord.review(check=CHECK, workers=[team(quality=rejects, tests=rejects).spec()])
    assert accord.apply(findings=[review.blockers[0].id]).applied and "n / 2" in calc.read_text()
    assert accord.undo().undone and "n * 2" in calc.read_text()
