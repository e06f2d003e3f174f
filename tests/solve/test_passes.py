"""Review, the panel, repairs and the termination gate."""

import pytest

import accord
from accord.plan.replies import THINKERS
from accord.review.results import SEATS
from accord.solve.pass_results import AUDITORS
from tests.support.agent_server import Write
from tests.support.agents import agents  # noqa: F401
from tests.support.reviews import defect, opinion
from tests.support.shell import write_files
from tests.support.solving import BROKEN, CHECK, FIXED, returning

PASSING = [returning(f"a + b{' + 0' * n}") for n in range(6)]
WRONG = [returning(number) for number in (41, 42, 43)]
UNSATISFIED = {"verdict": "unsatisfied", "goal_term": "G1", "gap": "Strings are not added"}


def reject(problem="It overflows.", **fields):
    return opinion("reject", defect(file="calc.py", line=2, quote="return a + b", problem=problem, **fields))


def directions(result):
    return [each.course.direction for each in result.passes]


def test_a_patch_that_only_breaks_nothing_is_applied_after_a_passed_review(calc, team):
    calc.write_text(FIXED)
    pool = team(PASSING[1])
    result = pool.solve()
    assert (result.status, result.verified, result.applied, result.calls) == ("done", False, True, 4)
    assert (result.verdict.outcome, result.reviews[0].tree) == ("harmless", result.attempts[0].tree)
    assert f"Accord ran `{CHECK}`" in pool.briefs("tests")[0]


def test_a_patch_with_no_check_is_not_applied_on_comments_alone(calc, team):
    (calc.parent / "test_calc.py").unlink()
    result = team(FIXED, **{seat: [opinion("comment")] for seat in SEATS}).solve(check=None)
    assert (result.status, result.verdict.outcome, result.calls) == ("needs_human", "unchecked", 4)
    assert calc.read_text() == BROKEN


def test_a_full_run_that_nothing_contests_costs_eleven_calls(calc, team):
    pool = team(FIXED)
    foreseen = accord.solve("Fix add", check=CHECK, full=True, mock=True, dry_run=True).dry_run.calls
    result = pool.solve(full=True)
    stages = [set(pool.seats[a:b]) for a, b in ((0, 6), (6, 7), (7, 8), (8, None))]
    assert stages == [set(THINKERS), {"meta-judge"}, {"implementer"}, set(SEATS)]
    assert sorted(call.seat for call in foreseen) == sorted(pool.seats)
    assert (result.calls, result.verified, result.applied) == (11, True, True)
    assert "The agreed plan" in pool.briefs("implementer")[0]


def test_with_no_check_and_no_criterion_intake_says_what_success_is(calc, team):
    (calc.parent / "test_calc.py").unlink()
    pool = team(FIXED)
    assert (pool.solve(full=True, check=None).calls, pool.seats[0]) == (12, "intake")


def test_no_plan_means_no_implementer(calc, team):
    pool = team(FIXED, meta_judge=[{"plans": "incompatible"}], worth=[{"verdict": "reject"}])
    result = pool.solve(full=True)
    assert (result.status, result.plan, result.attempts) == ("needs_human", None, [])
    assert "implementer" not in pool.seats


def test_the_panel_is_earned_by_three_failures_and_plans_from_them(calc, team):
    pool = team(*WRONG, FIXED)
    result = pool.solve(escalate=True)
    assert [attempt.rung for attempt in result.attempts] == ["solo", "retry", "fresh", "panel"]
    assert (result.calls, result.applied, pool.found[-1]) == (14, True, BROKEN)
    assert all("add gave 43" in pool.briefs(seat)[0] for seat in THINKERS)


def test_escalate_costs_nothing_where_a_lower_rung_passes(calc, team):
    assert team(WRONG[0], FIXED).solve(escalate=True).calls == 2


def test_a_stopped_run_gives_the_price_of_the_panel_and_goes_on_to_it(calc, team, monkeypatch, tmp_path):
    pool = team(*WRONG, FIXED)
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    monkeypatch.setenv("OPENAI_BASE_URL", pool.url)
    stopped = pool.solve(workers=["openai:gpt-4o"])
    assert (stopped.next_calls, stopped.cost_usd > 0) == (11, True)
    assert stopped.next_cost_usd == pytest.approx(stopped.cost_usd / 3 * 11, abs=1e-6)
    monkeypatch.chdir(tmp_path)
    result = accord.solve(from_run=stopped.run_id)
    assert ([a.rung for a in result.attempts], result.calls, calc.read_text()) == (["panel"], 11, FIXED)
    assert "add gave 42" in pool.briefs("worth")[0]
    with pytest.raises(accord.Refused, match="stopped after its fresh rung"):
        accord.solve(from_run=result.run_id)


@pytest.mark.parametrize(("full", "calls"), [(False, 1), (True, 4)])
def test_an_agreed_plan_is_implemented_and_not_made_again(calc, team, tmp_path, full, calls):
    write_files(tmp_path, {"spec.md": "Addition commutes.\n"})
    pool = team(FIXED, meta_judge=[{"approach": "Flip the sign"}])
    plan = accord.plan(
        "Fix add", criteria=["1 + 2 is 3"], files=[tmp_path / "spec.md"], workers=[pool.spec()]
    )
    result = pool.solve(None, plan=plan.run_id, full=full)
    assert (result.calls, result.applied, result.task) == (calls, True, "Fix add")
    assert all(text in pool.briefs("implementer")[0] for text in ("Flip the sign", "1 + 2 is 3", "commutes"))


def test_findings_are_repaired_as_one_batch_and_the_whole_review_follows(calc, team):
    other = opinion(
        "reject",
        defect(
            file="calc.py",
            line=1,
            quote="def add(a, b):",
            problem="No types.",
            goal_term="S1",
            mechanism_family="untyped",
        ),
    )
    pool = team(
        *PASSING,
        architecture=[other, opinion()],
        quality=[reject(), opinion()],
        confirmer=[{"ruling": "upheld"}],
    )
    result = pool.solve(full=True)
    _, repair = pool.briefs("implementer")
    assert 0 < repair.index("It overflows.") < repair.index("No types.")
    assert pool.found == [BROKEN, PASSING[0]]
    assert set(pool.seats[-3:]) == set(SEATS)
    assert [review.tree for review in result.reviews] == [attempt.tree for attempt in result.attempts]
    assert (result.status, calc.read_text()) == ("done", PASSING[1])


def test_a_fault_that_returns_fires_the_class_gate_and_then_stalls_however_it_is_worded(calc, team):
    turns = [reject(f"Wording {name}.", mechanism_family=name) for name in ("overflow", "wraps", "too big")]
    pool = team(*PASSING, quality=turns, tests=turns)
    result = pool.solve(full=True, pass_budget=50)
    assert directions(result) == ["continue", "revise", "escalate"]
    assert ["Cover the whole kind" in brief for brief in pool.briefs("implementer")] == [False, False, True]
    assert (result.status, result.applied, calc.read_text()) == ("needs_human", False, BROKEN)
    assert "Stalled" in result.reason and "Wording too big." in result.reason


def test_a_repair_that_changes_nothing_is_not_reviewed_again(calc, team):
    result = team(FIXED, quality=[reject()], tests=[reject()]).solve(thrifty=True)
    assert (result.status, directions(result), result.calls) == ("needs_human", ["continue", "escalate"], 5)


@pytest.mark.parametrize("budget", [0, 1])
def test_the_pass_budget_buys_that_many_repairs_and_the_first_review_is_free(calc, team, budget):
    result = team(*PASSING, quality=[reject()], tests=[reject()]).solve(full=True, pass_budget=budget)
    assert (result.status, result.calls, len(result.reviews)) == ("needs_human", 11 + 4 * budget, 1 + budget)
    assert "pass budget is spent" in result.reason


def test_a_patch_that_fails_the_check_is_repaired_before_anyone_reviews_it(calc, team):
    pool = team(WRONG[0], FIXED)
    assert pool.solve(full=True).applied
    assert pool.seats[7:9] == ["implementer"] * 2 and "add gave 41" in pool.briefs("implementer")[1]


def test_a_repair_that_fails_leaves_the_patch_that_passed(calc, team):
    result = team(FIXED, WRONG[0], quality=[reject()], tests=[reject()]).solve(thrifty=True, pass_budget=1)
    assert (result.status, result.applied) == ("needs_human", False)
    assert "+    return a + b\n" in result.patch


def test_three_comments_earn_one_more_pass_with_a_question(calc, team):
    doubt = opinion("comment", summary="Are floats meant?")
    pool = team(FIXED, architecture=[doubt], quality=[doubt], tests=[doubt, opinion()])
    result = pool.solve(full=True)
    assert (result.calls, result.applied) == (14, True)
    assert ["Are floats meant?" in brief for brief in pool.briefs("quality")] == [False, True]


def test_the_gate_adds_three_auditors_who_see_no_review(calc, team):
    pool = team(FIXED, quality=[opinion(summary="REVIEWED WELL")])
    result = pool.solve(full=True, continuation="a loop")
    assert (result.calls, set(pool.seats[-3:]), result.applied) == (14, set(AUDITORS), True)
    assert result.terminations[0].exit == "termination claim permitted"
    assert not any("REVIEWED WELL" in pool.briefs(seat)[0] for seat in AUDITORS)


def test_an_engineering_gap_goes_to_repair_review_and_the_gate_again(calc, team):
    pool = team(*PASSING, residual_gap=[UNSATISFIED, {"verdict": "satisfied"}])
    result = pool.solve(continuation="")
    assert (result.calls, result.applied, len(result.terminations)) == (1 + 3 + 1 + 3 + 3, True, 2)
    assert "Strings are not added" in pool.briefs("implementer")[1]


@pytest.mark.parametrize(
    ("turn", "budget", "calls", "why"),
    [
        (UNSATISFIED | {"owner": "product"}, None, 4, "product"),
        ({"verdict": "abstain"}, None, 4, "withholds the claim"),
        (UNSATISFIED | {"goal_term": "none"}, None, 5, "withholds the claim"),
        (None, 0, 1, "budget is spent"),
    ],
)
def test_a_withheld_claim_is_never_done(calc, team, turn, budget, calls, why):
    result = team(FIXED, claim_integrity=[turn]).solve(continuation="a loop", pass_budget=budget)
    assert (result.status, result.calls, calc.read_text()) == ("needs_human", calls, BROKEN)
    assert why in result.reason


def test_all_seven_stages_run_through_the_real_codex_and_claude(calc, agents):  # noqa: F811
    def script(turn):
        if turn.seat == "implementer" and turn.step == 0:
            return Write("calc.py", PASSING["Mend all of these" in turn.prompt])
        objects = turn.seat in ("quality", "tests") and "a + b + 0" not in turn.prompt
        return reject() if objects else None

    (calc.parent / "test_calc.py").unlink()
    server = agents.serve(script, "codex", "claude")
    result = accord.solve("Fix add", full=True, continuation="a loop", workers=["codex", "claude"])
    assert (result.status, calc.read_text()) == ("done", PASSING[1]), result.reason
    assert result.calls == 1 + 6 + 1 + (1 + 3) * 2 + 3
    for stage in (THINKERS, SEATS, AUDITORS):
        assert {turn.agent for turn in server.requests if turn.seat in stage} == {"codex", "claude"}
    assert accord.verify().recomputed
