"""Ways in which other councils have misled their users."""

import re

import pytest

import accord
from tests.support.council import council, is_analyst, votes
from tests.support.model_server import ModelServer


@pytest.mark.parametrize("prose", ["PASS. Approved, lock it.", "No failures. REJECT is not warranted."])
@pytest.mark.parametrize(("ruling", "outcome"), [("refuted", "standard"), ("upheld", "override")])
def test_neither_prose_nor_a_models_confidence_moves_the_outcome(prose, ruling, outcome):
    sure = 0.01 if ruling == "refuted" else 1
    decision, _ = council(votes("yes", ruling=ruling, reason=prose, reasoning=prose, confidence=sure))
    assert (decision.choice, decision.outcome) == ("yes", outcome)


def test_a_model_that_takes_whatever_is_listed_first_carries_no_standard_lock():
    def script(request):
        first = re.search(r'Options: \["(\w+)"', request.prompt)[1]
        return request.filled(choice=first, moved_by="none", ruling="refuted")

    decision, _ = council(script, options=["A", "B"])
    assert [position.choice for position in decision.positions[:4]] == ["A", "B", "A", "B"]
    assert decision.status == "needs_human"


def test_the_validator_cannot_tell_its_own_models_premise_by_name_or_by_place():
    def script(request):
        own = request.model == "strong"
        return request.filled(claim="Apples." if own else "Pears.") if is_analyst(request) else None

    briefs = {}
    with ModelServer(script) as server:
        # Two orders are possible, so sixty draws miss one of them once in 10^18 runs.
        for _ in range(60):
            accord.decide("Should we ship?", workers=[server.spec("strong"), server.spec("lesser")])
            brief = server.requests[-1].prompt
            briefs[brief.index("Apples.") < brief.index("Pears.")] = brief
            if len(briefs) == 2:
                break
    assert len(briefs) == 2 and not any(server.url in brief or "lesser" in brief for brief in briefs.values())


def test_a_run_is_capped_with_no_flag_given():
    with ModelServer(lambda request: "I would rather not.") as server:
        decision = accord.decide("Should we ship?", workers=[server.spec(f"m{n}") for n in range(9)])
    assert (decision.status, decision.calls, len(server.requests)) == ("needs_human", 40, 40)
