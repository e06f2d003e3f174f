"""What users of other councils complain of, each as a whole decision over HTTP."""

import json

import pytest

import accord as library
from accord.domain.errors import Refused
from tests.support.council import QUESTION, council
from tests.support.model_server import Answer, ModelServer
from tests.support.shell import accord

THREE = ("m1", "m2", "m3")
FAILING = Answer(status=500, headers={"Retry-After": "0"})


def thought_only(request):
    message = {"content": "", "reasoning_content": json.dumps(request.filled())}
    return Answer(body={"choices": [{"message": message, "finish_reason": "stop"}]})


BROKEN = {
    "server error": lambda request: FAILING,
    "garbage": lambda request: "choice: [yes",
    "empty": lambda request: "",
    "reasoning and no answer": thought_only,
    "retired model": lambda request: Answer("The model `m1` has been deprecated", status=404),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_the_chair_is_replaced_and_not_counted(fault):
    decision, _ = council(
        lambda request: BROKEN[fault](request) if request.model == "m1" else None, models=THREE
    )
    assert decision.outcome == "standard"
    assert {worker.model for worker in decision.workers} == {"m2", "m3"}
    assert any("stood in for compat:m1" in note for note in decision.notes)


def test_a_council_that_is_down_to_one_model_says_so_first():
    with ModelServer(lambda request: None if request.model == "m3" else FAILING) as server:
        ran = accord("decide", QUESTION, *(f"--worker={server.spec(model)}" for model in THREE))
    top = " ".join(ran.out.partition("\n\n")[0].split())
    assert (ran.code, top.count("which failed") >= 2) == (0, True)


def test_a_council_that_is_down_decides_nothing():
    decision, _ = council(lambda request: FAILING)
    assert (decision.status, decision.exit_code, decision.choice) == ("abstained", 4, None)
    assert "HTTP 500" in decision.reason


@pytest.mark.parametrize("opening", ["<think>", ""], ids=["tagged", "opened by the chat template"])
def test_a_draft_in_a_models_thinking_is_neither_counted_nor_kept(opening):
    def script(request):
        draft, final = (json.dumps(request.filled(choice=choice)) for choice in ("yes", "no"))
        return f"{opening}MUSING {draft}</think>\n```json\n{final}\n```"

    decision, _ = council(script)
    assert (decision.choice, decision.calls) == ("no", 4)
    assert "MUSING" not in library.export(decision.run_id)


def test_a_bad_key_a_spent_balance_and_a_timeout_are_told_apart():
    answers = {"m1": Answer(status=401), "m2": Answer(status=402), "m3": Answer(delay=60)}
    decision, _ = council(lambda request: answers[request.model], models=THREE, timeout=2)
    for words in ("ACCORD_COMPAT_API_KEY", "Add credit", "--timeout"):
        assert words in decision.reason


def test_a_model_is_asked_for_by_the_name_given_and_never_guessed():
    _, requests = council(models=["pro"])
    assert {request.model for request in requests} == {"pro"}
    with pytest.raises(Refused, match="Unknown worker 'pro'"):
        library.decide(QUESTION, workers=["pro"])
