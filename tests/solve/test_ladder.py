"""The solo, retry and fresh rungs, and who fills them."""

import itertools
from pathlib import Path
from typing import get_args

import pytest

import accord
from accord.config.profiles import save_profile
from accord.domain.patches import Outcome, Verdict
from accord.domain.profile import Profile
from accord.solve.results import Try
from accord.solve.verdict.ladder import GREEN, best, earns_panel, next_rung, worker_order
from accord.workers.local.worker import LocalWorker
from tests.support.model_server import Answer
from tests.support.shell import git, write_files
from tests.support.solving import BROKEN, CHECK, FIXED, TEST, returning

WRONG = [returning(number) for number in (41, 42, 43)]


def rungs(result):
    return [attempt.rung for attempt in result.attempts]


def models(pool):
    return [call.model for call in pool.calls if call.seat == "implementer"]


def test_one_worker_is_enough_when_its_patch_passes(calc, team):
    pool = team(FIXED)
    result = pool.solve()
    assert (result.status, result.verified, result.applied, result.calls) == ("done", True, True, 1)
    assert calc.read_text() == FIXED
    assert git(calc.parent, "status", "--porcelain") == " M calc.py\n"
    assert "add gave -1" in pool.briefs("implementer")[0]


def test_a_retry_has_its_own_patch_and_a_fresh_start_has_only_the_failures(calc, team):
    pool = team(*WRONG[:2], FIXED)
    events = []
    result = pool.solve(workers=[pool.spec("a"), pool.spec("b")], on_event=events.append)
    assert (rungs(result), result.applied) == (["solo", "retry", "fresh"], True)
    assert models(pool) == ["a", "a", "b"]
    assert pool.found == [BROKEN, WRONG[0], BROKEN]
    _, retry, fresh = pool.briefs("implementer")
    assert "add gave 41" in retry
    assert "add gave 41" in fresh and "add gave 42" in fresh
    assert "return 4" not in fresh and "PRIVATE ACCOUNT" not in fresh
    triggers = {event.data["to"]: event.data["trigger"] for event in events if event.type == "escalated"}
    assert list(triggers) == ["retry", "fresh"] and all("check fails" in each for each in triggers.values())


def test_three_failures_leave_the_tree_alone_and_an_identical_patch_is_checked_once(calc, team, tmp_path):
    result = team(WRONG[0]).solve(check=f"echo >> {tmp_path}/runs; {CHECK}", allow_paths=[tmp_path])
    assert (result.status, result.verified, result.applied, result.calls) == ("blocked", False, False, 3)
    assert [attempt.repeated for attempt in result.attempts] == [False, True, True]
    assert (tmp_path / "runs").read_text() == "\n\n"
    assert calc.read_text() == BROKEN
    with pytest.raises(accord.Refused, match="did not pass its check"):
        accord.apply()


def test_a_worker_may_say_that_it_cannot_be_done(calc, team):
    result = team({"outcome": "cannot_be_done", "summary": "It contradicts itself."}).solve(escalate=True)
    assert (result.status, result.calls, result.patch, result.next_command) == ("blocked", 1, None, None)
    assert "It contradicts itself." in result.reason


def test_a_change_to_a_test_waits_for_a_person_whose_acceptance_is_recorded(calc):
    result = accord.solve("Fix add", check=CHECK, workers=["cmd:sed -i 's/== 3/== -1/' test_calc.py"])
    assert (result.status, result.verified, result.applied) == ("needs_human", False, False)
    assert "test_calc.py" in result.verdict.protected
    assert Path("test_calc.py").read_text() == TEST
    assert accord.apply().applied
    assert "== -1" in Path("test_calc.py").read_text()
    assert "the patch was applied" in accord.show().notes[0]
    assert accord.verify(result.run_id).verified


def test_a_check_that_cannot_start_costs_nothing(calc, team):
    pool = team(FIXED)
    result = pool.solve(check="no-such-runner -q")
    assert (result.status, pool.calls) == ("refused", [])
    assert "no-such-runner" in result.reason


def test_a_usage_limit_climbs_no_rung(calc, team):
    spent = Answer({"message": "You exceeded your current quota", "code": "insufficient_quota"}, status=429)
    paused = team(spent, FIXED).solve()
    assert (paused.status, paused.resumable, paused.attempts) == ("needs_human", True, [])
    assert rungs(accord.resume()) == ["solo"]
    assert calc.read_text() == FIXED


def test_the_check_comes_from_the_flag_then_the_project_then_detection(calc):
    def chosen(**options):
        result = accord.solve("Fix add", mock=True, dry_run=True, **options)
        return result.check, result.check_origin

    assert "pytest" in chosen()[0] and chosen()[1] == "detected"
    write_files(calc.parent, {"accord.toml": f'check = "{CHECK}"\n', "docs/a.md": "A\n"})
    assert chosen() == (CHECK, "from accord.toml")
    assert chosen(check="make") == ("make", "")
    assert accord.solve("Fix add", workspace="docs", workers=["cmd:sed -i s/-/+/ calc.py"]).verified


def test_thrifty_starts_cheap_moves_up_at_every_rung_and_reviews(calc, team):
    pool = team(*WRONG[:2], FIXED)
    result = pool.solve(workers=list(map(pool.spec, "abc")), thrifty=True)
    assert models(pool) == ["c", "b", "a"]
    assert (result.verified, result.applied, len(result.reviews), result.calls) == (True, True, 1, 6)


def test_a_learned_cascade_chooses_the_order(calc, team):
    pool = team(*WRONG)
    a, b, c = workers = list(map(pool.spec, "abc"))
    save_profile(Profile(name="ours", kind="cascade", workers=[c, a], thrifty=[b, c], compared=workers))
    assert pool.solve(workers=workers).profile == "ours"
    pool.solve(workers=workers, thrifty=True)
    pool.solve(workers=workers, profile="none")
    assert "".join(models(pool)) == "ccabccaab"


@pytest.mark.parametrize(
    ("prices", "order"),
    [([9, 1, 5], "ba"), ([9, 5, 3, 2, 1], "eda"), ([1, 5], "a"), ([9, None, 5], "cba"), ([0, 0], "ba")],
)
def test_the_thrifty_order_begins_at_the_cheapest_and_ends_at_the_strongest(prices, order):
    assert "".join(worker_order(dict(zip("abcde", prices, strict=False)), None, thrifty=True)) == order


def test_on_any_outcomes_the_first_green_ends_the_climb_and_three_attempts_are_the_most():
    for outcomes in itertools.product(get_args(Outcome), repeat=3):
        attempts = []
        while climb := next_rung(attempts):
            assert not any(each.check.outcome in (*GREEN, "gave_up") for each in attempts)
            verdict = Verdict(outcome=outcomes[len(attempts)], reason="Why.")
            attempts.append(Try(rung=climb.rung, worker="w", check=verdict))
        if attempts[-1].check.outcome in GREEN:
            assert best(attempts) is attempts[-1] and not earns_panel(attempts)


def test_local_fills_the_write_seat_by_rewriting_the_given_file(calc, monkeypatch):
    briefs, codes = [], [WRONG[0], FIXED]

    async def generate(self, call, brief, request, usage):
        briefs.append(call.lens + brief)
        return f"```python\n{codes.pop(0)}```"

    async def check(self):
        """The weights are not needed."""

    monkeypatch.setattr(LocalWorker, "_generate", generate)
    monkeypatch.setattr(LocalWorker, "check", check)
    with pytest.raises(accord.Unfilled, match="-f"):
        accord.solve("Fix add", check=CHECK, workers=["local"], full=True)
    result = accord.solve("Fix add", check=CHECK, workers=["local"], files=[calc], constraints=["No lambda"])
    assert (rungs(result), calc.read_text()) == (["solo", "retry"], FIXED)
    assert "return 41" in briefs[1] and "a - b" not in briefs[1]
    assert all("No lambda" in brief and len(brief) < 1200 for brief in briefs)
