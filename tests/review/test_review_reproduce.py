"""Findings that are run: real scripts, in the sandbox, on a real repository."""

import pytest

import accord
from accord.review import fixes
from tests.support.reviews import AFTER, BEFORE, FIX, SCRIPT, defect, in_turn, opinion, ruling
from tests.support.shell import git, write_files


def rejecting(*others, **fields):
    return opinion("reject", defect(**{"reproduction": SCRIPT, "fix": FIX} | fields), *others)


def test_a_reproduced_finding_shows_the_confirmer_its_output_and_offers_a_tested_fix(repo, seated):
    server = seated(quality=rejecting())
    result = server.review(check="python main.py")
    (finding,) = result.findings
    assert (finding.blocking, finding.evidence, result.calls) == (True, "reproduced", 4) and result.sandbox
    assert server.requests[-1].seat == "confirmer" and "got 15.0" in server.requests[-1].prompt
    assert result.next_command == f"accord apply {result.run_id}" and accord.verify().recomputed
    assert (repo / "cart.py").read_text() == AFTER
    assert accord.apply(result.run_id).applied and (repo / "cart.py").read_text() == BEFORE


def test_nothing_is_asked_for_or_run_without_the_option(repo, seated):
    server = seated(quality=rejecting())
    result = server.review()
    assert (result.findings[0].evidence, result.findings[0].trial, result.sandbox) == (
        "confirmed",
        None,
        None,
    )
    assert not any("reproduction" in str(request.schema) for request in server.requests)


@pytest.mark.parametrize(
    ("fix", "check", "fault"),
    [
        (None, "true", "no fix"),
        (FIX.replace("return 0", "return 7"), "true", "does not apply"),
        (FIX.replace("1 - discount", "1 * discount + 1"), "true", "still fails"),
        (FIX, "grep -q '1 + discount' cart.py", "check fails"),
        (FIX + "--- /dev/null\n+++ b/.env\n@@ -0,0 +1 @@\n+A=1\n", "true", "secret"),
        (FIX, None, "no --check"),
    ],
)
def test_a_fix_is_tested_only_if_it_mends_the_script_and_keeps_the_check_green(
    repo, seated, fix, check, fault
):
    result = seated(quality=rejecting(fix=fix)).review(reproduce=True, check=check)
    (finding,) = result.findings
    assert finding.evidence == "reproduced" and fault in finding.trial.fix_fault and result.patch is None


@pytest.mark.parametrize(
    "fix", [f"```diff\n{FIX}```", FIX.replace("@@ -9,9 +9,9 @@", "@@"), FIX.replace(" a/", " ")]
)
def test_a_fix_is_taken_as_models_write_them(repo, seated, fix):
    assert (
        "+    return sum(prices) * (1 - discount)"
        in seated(quality=rejecting(fix=fix)).review(check="true").patch
    )


def test_in_new_code_the_fix_is_what_makes_the_script_pass(repo, seated):
    git(repo, "rm", "-q", "--cached", "cart.py")
    git(repo, "commit", "-qm", "No cart yet")
    for fix, evidence in ((FIX, "reproduced"), (None, "confirmed")):
        assert seated(quality=rejecting(fix=fix)).review(reproduce=True).findings[0].evidence == evidence


@pytest.mark.parametrize(("second", "evidence"), [(SCRIPT, "reproduced"), ("echo fine", "confirmed")])
def test_a_script_that_does_not_fail_goes_back_once(repo, seated, second, evidence):
    server = seated(quality=in_turn(rejecting(reproduction="echo fine"), rejecting(reproduction=second)))
    result = server.review(reproduce=True)
    asked = [request.prompt for request in server.requests if request.seat == "quality"]
    assert [finding.evidence for finding in result.findings] == [evidence] and len(asked) == 2
    assert "passes on the change" in asked[1]


def test_two_seats_whose_scripts_show_nothing_do_not_block_by_agreeing(repo, seated):
    idle = rejecting(reproduction="true")
    assert (
        seated(quality=idle, tests=idle, confirmer=ruling("refuted")).review(reproduce=True).status == "done"
    )


@pytest.mark.parametrize(("said", "status"), [("refuted", "done"), ("cannot_tell", "needs_human")])
def test_a_script_that_only_sees_that_the_code_changed_does_not_block_by_itself(repo, seated, said, status):
    server = seated(quality=rejecting(reproduction="grep -q '1 - discount' cart.py"), confirmer=ruling(said))
    result = server.review(reproduce=True)
    assert result.status == status and result.findings[0].trial.reproduced


def test_fixes_are_offered_together_only_as_far_as_they_hold_together(repo, seated):
    write_files(repo, {"a.py": "a = 0\n", "b.py": "b = 0\n"})
    others = [
        defect(file=f"{name}.py", line=1, quote=f"{name} = 0", problem=f"{name} is zero")
        | {"reproduction": f"python -c 'import {name}; assert {name}.{name}'"}
        | {"fix": f"--- {name}.py\n+++ {name}.py\n@@ -1 +1 @@\n-{name} = 0\n+{name} = 1\n"}
        for name in "ab"
    ]
    result = seated(quality=rejecting(*others)).review(check="python -c 'import a, b; assert a.a + b.b < 2'")
    assert all(finding.tested_fix for finding in result.findings) and result.patch_fixes == ["F1", "F3"]
    assert "b.py" not in fixes.tested_patch(result) and "+b = 1" in fixes.tested_patch(result, ["f2"])


def test_a_script_cannot_touch_the_users_files(repo, seated):
    seated(quality=rejecting(reproduction=f"echo x > {repo}/cart.py; {SCRIPT}")).review(reproduce=True)
    assert (repo / "cart.py").read_text() == AFTER


def test_a_script_cannot_carry_secret_or_ignored_files_to_a_model(repo, seated):
    write_files(repo, {".env": "DB=plain-words-7\n", ".gitignore": "data/\n", "data/pay.csv": "Ana,91000\n"})
    git(repo, "add", ".env", ".gitignore")
    git(repo, "commit", "-qm", "Settings")
    server = seated(quality=rejecting(reproduction=f"cat .env data/pay.csv; {SCRIPT}"))
    server.review(reproduce=True)
    for text in (server.requests[-1].prompt, accord.export()):
        assert "got 15" in text and "plain-words-7" not in text and "91000" not in text
