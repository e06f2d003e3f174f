from pathlib import Path

import pytest

import accord
from tests.support.council import QUESTION, council, is_analyst, is_second_round, votes

CONTESTED = ["PROVISIONAL", "CHALLENGED", "UNDER_REVIEW", "CHALLENGED", "UNDER_REVIEW"]


def test_an_uncontested_decision_costs_four_calls():
    decision, requests = council(votes("no", ruling="refuted"))
    assert (decision.choice, decision.outcome, decision.score, decision.calls) == ("no", "standard", 1, 4)
    assert decision.states == ["PROVISIONAL", "CHALLENGED", "UNDER_REVIEW", "VALIDATED", "LOCKED"]
    assert sum(len(request.prompt) for request in requests) < 24_000


@pytest.mark.parametrize(
    ("question", "route", "analyst", "validator"),
    [
        ("Should we invest $5M in solar?", "finance", "financial-analyst", "compliance-validator"),
        ("Should we pivot from B2B to B2C?", "strategy", "strategic-analyst", "validator"),
        ("Is this an interesting book?", "general", "analyst", "validator"),
    ],
)
def test_posts_name_their_seats_and_real_artifacts(question, route, analyst, validator):
    decision, _ = council(question=question)
    agents = ["router", analyst, analyst, "contrarian", validator, "council-summarizer"]
    assert (decision.route, [post.agent for post in decision.posts]) == (route, agents)
    produced = set()
    for post in decision.posts:
        assert post.trace_id == decision.run_id
        assert set(post.consumes) <= produced
        produced |= set(post.produces)
    assert produced == set(decision.artifacts)


def test_a_seat_sees_no_peer_of_its_round_and_no_model_name():
    def script(request):
        mark = f"mark-{request.seat}-{request.model}-{len(request.prompt)}".replace("model", "")
        return request.filled(claim=mark, reasoning=mark)

    _, requests = council(script, models=("model-a", "model-b", "model-c"))
    *blind, validator = requests
    assert {request.model for request in blind} == {"model-a", "model-b", "model-c"}
    assert not any("mark-" in request.prompt for request in blind)
    assert validator.prompt.count("mark-") == 6  # two premises, two answers and two objections
    assert "model-" not in validator.prompt


def test_a_condition_becomes_part_of_the_decision():
    decision, _ = council(votes("yes", ruling="mitigated", condition="Rehearse the rollback first."))
    assert (decision.conditions, decision.score) == (["Rehearse the rollback first."], 0.9)


@pytest.mark.parametrize("condition", ["", "none", " N/A "])
def test_an_objection_is_not_mitigated_without_a_condition(condition):
    decision, _ = council(votes("yes", ruling="mitigated", condition=condition))
    assert {objection.ruling for objection in decision.objections} == {"upheld"}
    assert decision.outcome == "override"


@pytest.mark.parametrize(
    ("ruling", "support", "score", "outcome", "status"),
    [
        ("upheld", "supported", 0.5, "override", "needs_human"),
        ("refuted", "contradicted", 0.5, "override", "needs_human"),
        ("upheld", "unverified", 0.3, "advisory", "needs_human"),
    ],
)
def test_a_contested_case_is_cross_examined_once(ruling, support, score, outcome, status):
    decision, _ = council(votes("yes", ruling=ruling, support=support))
    assert (decision.score, decision.outcome, decision.status, decision.calls) == (score, outcome, status, 8)
    assert decision.states == [*CONTESTED, "LOCKED"]
    assert decision.contested


def test_a_split_adds_analysts_until_one_option_leads_by_two():
    decision, _ = council(votes("yes", "no", "yes", ruling="refuted"))
    assert [position.choice for position in decision.positions] == ["yes", "no", "yes", "yes"]
    assert (decision.score, decision.outcome, decision.contested) == (0.75, "standard", ["the vote is split"])
    assert '"escalated"' in accord.export(decision.run_id)


def test_a_tie_needs_a_person():
    script = votes(
        "yes", "no", "yes", "no", "yes", "no", "cannot_decide", missing_facts=["What is the load?"]
    )
    decision, _ = council(script)
    assert (decision.status, decision.choice, decision.calls) == ("needs_human", None, 8)
    assert decision.questions == ["What is the load?"]


def test_analysts_who_cannot_decide_are_not_outvoted_by_one_who_can():
    decision, _ = council(votes("yes", "cannot_decide", missing_facts=["What is the load?"]))
    assert (decision.status, decision.choice, decision.outcome) == ("needs_human", None, None)


def switching(moved_by):
    def script(request):
        if not is_second_round(request):
            return request.filled(choice="yes", ruling="upheld")
        return request.filled(choice="no", moved_by=moved_by, ruling="refuted")

    return script


def test_a_changed_leader_is_ruled_on_afresh_and_capped():
    decision, _ = council(switching("O1"))
    assert (decision.choice, decision.score, decision.outcome) == ("no", 0.64, "override")
    assert {objection.option for objection in decision.objections} == {"no"}


def test_a_change_of_mind_that_names_no_evidence_is_not_counted():
    decision, _ = council(switching("none"))
    assert (decision.choice, decision.outcome) == ("yes", "standard")
    assert "Value: keeps yes, since its move to no names no evidence" in [p.title for p in decision.posts]


@pytest.mark.parametrize(
    ("gate", "fields"),
    [
        ("adversarial_challenge", {"wrong_if": ""}),
        ("challenge_addressed", {"reason": " "}),
        ("no_fallacies", {"ruling": "upheld", "flaw": "It is circular.", "flawed_premise": "P1"}),
    ],
)
def test_a_failed_gate_blocks_the_lock(gate, fields):
    decision, _ = council(votes("yes", **fields))
    assert (decision.status, decision.state, decision.outcome) == ("blocked", "FAILED", None)
    assert [each.name for each in decision.gates if not each.holds] == [gate]


def with_premises(*premises):
    def script(request):
        listed = [{"claim": claim, "quote": quote} for claim, quote in premises]
        return request.filled(premises=listed) if is_analyst(request) else None

    Path("brief.md").write_text("# Costs\n\nThe move costs $40,000\nand takes six weeks.\n")
    return council(script, files=["brief.md"])


def test_quotations_are_cited_or_struck_and_derived_figures_marked():
    decision, requests = with_premises(
        ("At $40,000 it saves 35% a year.", "costs $40,000 and takes six weeks"),
        ("It is free.", "The move costs nothing"),
    )
    cited, struck = decision.premises
    assert (cited.citation, struck.struck) == ("brief.md, line 3 to line 4", True)
    assert decision.unchecked_figures == ["35%"]
    assert "It is free." not in requests[-1].prompt


def test_a_case_of_false_quotations_fails_without_a_cross_examination():
    decision, _ = with_premises(("It is free.", "The move costs nothing"))
    assert (decision.state, decision.calls) == ("FAILED", 4)
    assert "evidence_provided" in decision.reason


def test_an_open_question_is_framed_first():
    def script(request):
        return request.filled(options=["Postgres", "postgres", "MySQL"], choice="MySQL")

    decision, _ = council(script, "Which database should we use?")
    assert (decision.options, decision.choice, decision.calls) == (["Postgres", "MySQL"], "MySQL", 5)


def test_noise_is_not_locked():
    decision, _ = council(lambda request: request.filled(question_is="not_a_decision"), "asdf qwer")
    assert (decision.status, decision.state, decision.calls) == ("needs_human", "PROVISIONAL", 1)


def test_quick_asks_the_analysts_alone():
    decision, requests = council(quick=True)
    assert (decision.status, decision.states, decision.outcome) == ("done", ["PROVISIONAL"], None)
    assert [request.seat for request in requests] == ["analyst", "analyst"]


@pytest.mark.parametrize(
    ("script", "status"),
    [(votes("yes"), "done"), (votes("no"), "blocked"), (votes("yes", ruling="upheld"), "blocked")],
)
def test_require_wants_a_standard_lock_on_that_choice(script, status):
    assert council(script, require="YES")[0].status == status


def test_screening_comes_before_anything_is_sent_or_stored(home):
    Path("paper.md").write_text("CONFIDENTIAL - do not distribute\n\nThe admin password is Tr0ub4dor&3.\n")
    with pytest.raises(accord.Refused, match=r"paper\.md") as refusal:
        accord.decide(QUESTION, files=["paper.md"], allow=["confidential"], mock=True)
    assert "Tr0ub4dor" not in str(refusal.value)
    assert not home.exists()


def test_an_override_of_screening_is_recorded():
    decision, _ = council(question=f"CONFIDENTIAL - do not distribute. {QUESTION}", allow=["confidential"])
    assert decision.allowed == ["confidential"]


async def test_both_twins_work_inside_a_running_loop():
    first, second = await accord.decide_async(QUESTION, mock=True), accord.decide(QUESTION, mock=True)
    assert (first.state, second.state) == ("LOCKED", "LOCKED")
