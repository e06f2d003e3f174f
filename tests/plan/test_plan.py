"""`plan` from the goal to the sealed record, on a scripted server."""

from collections import Counter
from pathlib import Path

import pytest

import accord
from accord.plan.replies import THINKERS
from tests.plan.scripts import panel, seats
from tests.support import shell
from tests.support.model_server import Answer, ModelServer

GOAL = "Make the price lookup faster"


def planned(script, workers=("m1",), **options):
    with ModelServer(script) as server:
        options = {"criteria": ["A lookup takes under 5 ms"], **options}
        result = accord.plan(GOAL, workers=[server.spec(name) for name in workers], **options)
    assert accord.verify(result.run_id).recomputed == (not result.resumable)
    return result, server


def kinds(result):
    return [round.kind for round in result.rounds]


def test_an_uncontested_plan_costs_six_seats_and_a_judge():
    result, server = planned(panel())
    assert (result.status, result.exit, result.calls, result.options) == ("done", "implement", 7, [])
    assert (sorted(seats(server)[:6]), seats(server)[6:]) == (sorted(THINKERS), ["meta-judge"])
    assert all("S1: A lookup takes under 5 ms" in request.prompt for request in server.requests)


def test_without_criteria_an_intake_seat_adds_terms_and_drops_none():
    def script(request):
        if request.seat == "intake":
            return {
                "normalized_goal": "Lookups are fast",
                "constraints": ["No cache", " "],
                "success_criteria": ["p99"],
            }
        return None

    result, server = planned(script, criteria=[], constraints=["No new service"])
    assert (result.calls, seats(server)[0]) == (8, "intake")
    assert result.goal.terms == {
        "G1": "Lookups are fast",
        "C1": "No new service",
        "C2": "No cache",
        "S1": "p99",
    }
    assert GOAL in server.requests[-1].prompt


def test_only_the_doubter_is_asked_again_and_its_consent_ends_the_run():
    result, server = planned(panel(fidelity=["revise", "propose"]))
    assert [round.exit for round in result.rounds] == ["meta-layer convergence", "implement"]
    assert (result.status, seats(server)[7:]) == ("done", ["fidelity"])


def test_a_held_prediction_gets_a_focused_round_of_all_six():
    result, server = planned(panel(worth=["reject", "reject", "propose"]))
    assert (result.status, kinds(result)) == ("done", ["blind", "convergence", "focused"])
    assert sorted(seats(server)[8:14]) == sorted(THINKERS)
    assert all("An old price is charged" in request.prompt for request in server.requests[8:14])


def test_five_seats_cannot_outvote_a_grounded_objection_however_it_is_reworded():
    reworded = [{"verdict": "reject", "gap": f"Wording {n}", "prediction": f"Story {n}"} for n in range(9)]
    result, _ = planned(panel(worth=reworded))
    assert (result.status, result.exit, result.plan) == ("needs_human", "abstain/escalate with options", None)
    assert kinds(result) == ["blind", "convergence", "focused", "convergence"]
    assert "Add an index instead" in result.options
    assert result.goal_gap == "Wording 3"


@pytest.mark.parametrize(
    "flaw",
    [
        {"goal_term": "none"},
        {"evidence": "none"},
        {"trigger_path": "malicious", "recorded_occurrence": "none"},
    ],
)
def test_an_ungrounded_objection_is_kept_as_advice(flaw):
    result, _ = planned(panel(worth=[{"verdict": "reject", **flaw}]))
    assert (result.status, result.exit) == ("done", "meta-layer convergence")
    assert result.rounds[-1].positions[0].downgraded
    assert "5 of six" in result.reason


@pytest.mark.parametrize("verdict", ["revise", "reject", "abstain"])
def test_a_panel_that_never_proposes_ends_with_options(verdict):
    result, _ = planned(panel(**{seat: [verdict] for seat in THINKERS}))
    assert (result.status, result.plan) == ("needs_human", None)
    assert len(result.options) >= 2


@pytest.mark.parametrize(
    "judge", [{"defect": "rebuilds_a_capability"}, {"plans": "incompatible"}, {"approach": "None."}]
)
def test_six_proposals_do_not_carry_a_plan_that_fails_a_precondition(judge):
    result, _ = planned(panel(judge))
    assert (result.status, result.plan) == ("needs_human", None)


def test_a_stage_with_an_unfilled_seat_abstains_and_resumes_without_paying_twice():
    broken = {"worth"}
    with ModelServer(lambda request: Answer("Not JSON") if request.seat in broken else None) as server:
        result = accord.plan(GOAL, criteria=["Fast"], workers=[server.spec()])
        assert (result.status, result.plan) == ("abstained", None)
        assert "meta-judge" not in seats(server)
        broken.clear()
        paid = len(server.requests)
        assert accord.resume(result.run_id).status == "done"
    assert seats(server)[paid:] == ["worth", "meta-judge"]


def test_seats_are_spread_and_a_focused_round_is_seated_afresh():
    result, server = planned(panel(worth=["reject", "reject", "propose"]), workers=("m1", "m2", "m3"))
    assert Counter(request.model for request in server.requests[:6]) == {"m1": 2, "m2": 2, "m3": 2}
    blind, _, focused = ([position.worker for position in round.positions] for round in result.rounds)
    assert blind != focused
    assert not any("compat:" in request.prompt for request in server.requests)


def test_a_revision_is_appended_and_the_next_panel_sees_the_options():
    first, _ = planned(panel(worth=["reject"]))
    with ModelServer() as server:
        second = accord.plan("Take option 1", revise=first.run_id, workers=[server.spec()])
    assert second.goal.terms == first.goal.terms | {"R1": "Take option 1"}
    assert first.run_id in second.goal.revisions[0].authorization_source
    assert "Option 1: Add an index instead" in server.requests[0].prompt


def test_a_revision_keeps_the_earlier_files_and_replaces_one_that_is_given_again():
    Path("load.md").write_text("Lookups peak at noon.")
    Path("prices.md").write_text("Prices change daily.")
    first, _ = planned(panel(), files=["load.md", "prices.md"])
    Path("prices.md").write_text("Prices change hourly.")
    with ModelServer() as server:
        accord.plan("Mind the prices", revise=first.run_id, files=["prices.md"], workers=[server.spec()])
    prompt = server.requests[0].prompt
    assert ("at noon" in prompt, "hourly" in prompt, "change daily" in prompt) == (True, True, False)


def test_the_report_says_how_each_conflict_and_objection_ended():
    judge = {
        "agreements": [{"seats": ["teleology", "parsimony"], "point": "The query is the cost"}],
        "conflicts": [
            {
                "seat": "natural-ownership",
                "against": "proportional-containment",
                "about": "Where \x1b[2Jit lives",
            }
            | {"goal_term": "G1", "resolution": "In the store, as it has three callers", "state": "resolved"}
        ],
    }
    with ModelServer(panel(judge, worth=["reject", "reject", "propose"])) as server:
        ran = shell.accord("plan", GOAL, "--worker", server.spec(), "--out-md", "plan.md")
    page = Path("plan.md").read_text()
    for words in (
        "Resolved: In the store",
        "worth against the plan (G1)",
        "Withdrawn:",
        "accord solve --plan",
    ):
        assert words in ran.out
    assert "\x1b" not in ran.out + page
