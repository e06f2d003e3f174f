"""What a memo claims is what happened."""

from pathlib import Path

import pytest

import accord
from accord.engine.memos import memo_of
from accord.reports.markdown import to_markdown
from tests.support.council import QUESTION, council, is_analyst, votes
from tests.support.model_server import ModelServer


def opening(decision):
    return to_markdown(memo_of(decision)).partition("## ")[0]


def test_the_reason_given_is_not_one_that_rests_on_a_false_quotation():
    def script(request):
        word = "invented" if "Your lens is value." in request.prompt else "sound"
        premises = [{"claim": f"It is {word}.", "quote": f"The plan is {word}"}]
        return (
            request.filled(premises=premises, reasoning=f"An {word} reason.") if is_analyst(request) else None
        )

    Path("plan.md").write_text("The plan is sound.")
    decision, _ = council(script, files=["plan.md"])
    assert "sound reason" in opening(decision) and "invented" not in opening(decision)


def test_a_failed_case_is_not_given_as_the_reason_for_the_result():
    decision, _ = council(votes("yes", wrong_if=""))
    assert "No decision" in opening(decision) and "Why." not in opening(decision)


def test_a_mock_that_finishes_a_real_run_is_named_and_is_not_a_second_model():
    with ModelServer() as server:
        accord.decide(QUESTION, workers=[server.spec()], max_calls=3)
        with pytest.raises(accord.Refused, match="no dry run"):
            accord.resume(max_calls=9, dry_run=True)
    decision = accord.resume(mock=True, max_calls=9)
    assert "(a council of one model) (mock: no model was consulted for some seats)" in opening(decision)
    assert accord.verify().verified
