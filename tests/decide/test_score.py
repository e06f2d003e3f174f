"""The score accepts a trade-off, and nothing that should stop a decision."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import accord
from accord.decide.results import Objection, Premise
from accord.decide.verdict.score import STANDARD, score
from accord.engine.memos import memo_of
from accord.engine.run import Run
from tests.support.council import QUESTION, council, votes

SEVERITIES = ["decisive", "material", "minor"]


@pytest.mark.parametrize("severity", SEVERITIES)
def test_unanimous_on_forecasts_with_every_objection_mitigated_is_standard(severity):
    decision, _ = council(votes("yes", support="unverified", ruling="mitigated", severity=severity))
    assert (decision.outcome, decision.exit_code, decision.calls) == ("standard", 0, 4)


@pytest.mark.parametrize("ruling", ["mitigated", "accepted"])
def test_three_to_one_on_supported_premises_is_standard(ruling):
    decision, _ = council(votes("yes", "no", "yes", support="supported", ruling=ruling, severity="material"))
    assert [each.choice for each in decision.positions].count("yes") == 3
    assert decision.outcome == "standard"


@pytest.mark.parametrize("support", ["supported", "unverified"])
@pytest.mark.parametrize(("ruling", "severity"), [("upheld", "minor"), ("accepted", "material")])
def test_unanimous_with_a_minor_objection_or_an_accepted_price_is_standard(ruling, severity, support):
    decision, _ = council(votes("yes", ruling=ruling, severity=severity, support=support))
    assert (decision.outcome, decision.calls) == ("standard", 4)


@pytest.mark.parametrize(
    "fields",
    [
        {"ruling": "upheld", "severity": "decisive"},
        {"ruling": "accepted", "severity": "decisive"},
        {"ruling": "refuted", "support": "contradicted", "role": "needed"},
        {"ruling": "refuted", "mandatory": True, "meets": "no"},
    ],
)
def test_what_would_reverse_the_choice_is_never_standard(fields):
    decision, _ = council(votes("yes", **fields))
    assert (decision.outcome, decision.exit_code) == ("override", 3)


@pytest.fixture
def mocked():
    return accord.decide(QUESTION, mock=True)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["refuted", "mitigated", "accepted", "upheld"]), st.sampled_from(SEVERITIES)
        )
    ),
    st.lists(st.tuples(st.sampled_from(["supported", "unverified", "contradicted"]), st.booleans())),
)
def test_no_weight_of_good_points_outweighs_a_decisive_fault(mocked, objections, premises):
    decision = mocked.model_copy()
    decision.objections = [
        Objection(id="O", option="yes", claim="c", wrong_if="w", ruling=ruling, severity=severity)
        for ruling, severity in [*objections, *[("refuted", "minor")] * 40]
    ]
    decision.premises = [
        Premise(claim="c", support=support, needed=needed)
        for support, needed in [*premises, *[("supported", True)] * 40]
    ]
    fatal = ("upheld", "decisive") in objections or ("contradicted", True) in premises
    assert (score(decision, "yes")[0] < STANDARD) == fatal


def test_a_worker_that_gives_no_severity_cannot_wave_an_objection_through():
    def script(request):
        if request.seat == "validator":
            return request.filled() | {
                "objections": {"O1": {"reason": "So.", "ruling": "upheld", "condition": ""}}
            }
        return None

    assert council(script)[0].outcome == "override"


def test_analysts_who_reject_every_option_say_so_and_the_memo_compares_them():
    decision, _ = council(votes("none_of_these"), options=["A", "B"])
    assert (decision.choice, decision.none_of_these, decision.exit_code, decision.calls) == (None, True, 3, 4)
    assert decision.reason.startswith("None of these") and decision.comparison and not decision.questions


def test_a_score_of_nothing_needs_a_person_and_names_the_command():
    decision, _ = council(votes("yes", ruling="upheld", support="contradicted"))
    assert (decision.score, decision.outcome, decision.exit_code) == (0, "advisory", 3)
    assert decision.next_command.startswith(f"accord reply {decision.run_id} ")


@pytest.mark.parametrize(("ruling", "exit_code"), [("refuted", 0), ("upheld", 3)])
def test_a_small_model_behind_compat_gets_simple_replies_and_an_advisory_lock(ruling, exit_code):
    decision, requests = council(votes("yes", ruling=ruling), models=["qwen3-1.7b"])
    assert (decision.outcome, decision.exit_code, decision.calls) == ("advisory", exit_code, 4)
    assert not any(word in str(each.schema) for each in requests for word in ("figures", "memo", "severity"))
    assert max(len(each.prompt) for each in requests[:4]) < 2000


def test_a_person_can_rule_on_a_standard_lock(mocked):
    ruling = accord.sign(mocked.run_id, approve=False, note="Not this quarter.", by="Dana")
    assert accord.show(mocked.run_id).signoff == ruling
    assert memo_of(accord.show(mocked.run_id)).headline.startswith("Rejected by Dana")


def test_an_answer_from_a_lesser_worker_that_outran_the_one_meant_carries_no_standard_lock(monkeypatch):
    monkeypatch.setattr(Run, "shortfalls", ["m2 outran m1."])
    decision, _ = council(votes("yes", ruling="refuted"), require="yes")
    assert (decision.outcome, decision.exit_code, decision.calls) == ("override", 1, 4)
