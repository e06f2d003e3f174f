"""`accord eval` on labelled questions, and the profile that `decide` then uses."""

import json
import re
from pathlib import Path

import pytest

import accord
from tests.evals.recordings import answers, policies, save
from tests.support.model_server import Answer, ModelServer


def labelled(count, labels=("Yes", "No")):
    lines = (f"Should team {number} ship?,{labels[number % 2]}\n" for number in range(count))
    Path("shipping.csv").write_text("Question,Answer\n" + "".join(lines))
    return "shipping.csv"


def team_of(request):
    return int(re.search(r"team (\d+)", request.prompt)[1])


def knows(request):
    """`strong` is always right, and any other model always says yes."""
    return request.filled(choice="no" if request.model == "strong" and team_of(request) % 2 else "yes")


@pytest.fixture
def server():
    with ModelServer(knows) as served:
        yield served


def evaluate(server, name, models=("weak", "strong"), **options):
    return accord.eval(name, workers=[server.spec(model) for model in models], splits=2, **options)


def test_the_council_is_compared_too_and_nothing_is_paid_for_twice(server):
    first = evaluate(server, labelled(4), ["strong"])
    rows = policies(first)
    assert (rows["accord-council"].accuracy, rows["accord-council"].calls) == (1, 4)
    assert (rows["accord-vote"].calls, rows["beta-0.95"].calls, rows["majority-5"].calls) == (2, 4, 5)
    assert first.calls == first.estimate.calls == len(server.requests) == 4 * (7 + 4)

    relabelled = evaluate(server, labelled(4, ("FALSE", "TRUE")), ["strong"], seed=5)
    assert (relabelled.calls, policies(relabelled)["solo"].accuracy) == (0, 0)
    assert evaluate(server, labelled(5), ["strong"]).calls == 7 + 4
    assert evaluate(server, labelled(5), ["strong"], samples=8).calls == 5


def test_free_text_is_compared_loosely_and_its_label_is_never_sent(server):
    server.script = lambda request: request.filled(choice=f"port  {team_of(request)}.")
    rows = [{"question": f"Where does team {n} sit?", "gold": f"Port {n}"} for n in range(3)]
    result = evaluate(server, save(rows), ["any"], samples=2, council=False)
    assert policies(result)["solo"].accuracy == 1
    assert not any("Port" in json.dumps(request.body) for request in server.requests)


def test_a_label_may_be_an_options_letter(server):
    server.script = lambda request: request.filled(choice="Kafka")
    Path("in.csv").write_text("question,options,gold\nWhich one?,SQS|Kafka,B\nAnd now?,Kafka|SQS,b\n")
    assert (
        policies(evaluate(server, "in.csv", ["any"], samples=1, council=False, train=0))["solo"].accuracy
        == 0.5
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Should we wait?,,", "no label"),
        ("Which one?,SQS|Kafka,Redis", "none of its options"),
        ("Should we ship?,,no", "another label"),
        ("Is SSN 536-90-4399 ours?,,no", "Line 3"),
    ],
)
def test_a_bad_row_refuses_the_file_before_any_call(server, line, cause):
    Path("in.csv").write_text(f"question,options,gold\nShould we ship?,,yes\n{line}\n")
    with pytest.raises(accord.Refused, match=cause):
        evaluate(server, "in.csv")
    assert not server.requests


def test_a_cap_pauses_it_without_figures_and_it_goes_on(server):
    options = {"samples": 2, "council": False, "learn": True}
    paused = evaluate(server, labelled(4), max_calls=5, **options)
    assert (paused.status, paused.policies, paused.profile_path) == ("needs_human", [], None)
    assert evaluate(server, labelled(4), **options).status == "done"
    assert len(server.requests) == 4 * 2 * 2


def test_no_worker_is_credited_with_anothers_answers(server):
    server.script = lambda request: Answer("No.", status=400) if request.model == "weak" else knows(request)
    result = evaluate(server, labelled(3), samples=1, council=False)
    assert (result.status, result.policies) == ("abstained", [])
    assert sum(request.model == "strong" for request in server.requests) == 3


def test_decide_uses_and_records_a_learned_profile(server):
    question, workers = "Should team 99 ship?", [server.spec("weak"), server.spec("strong")]
    learned = evaluate(server, labelled(16), samples=1, council=False, learn=True)
    assert (learned.profile.name, learned.profile.workers[0]) == ("shipping", workers[1])

    server.requests.clear()
    quick = accord.decide(question, workers=workers, quick=True)
    assert (quick.choice, quick.profile, [each.model for each in server.requests]) == (
        "no",
        "shipping",
        ["strong"],
    )
    assert 0.5 < quick.chance < 1
    assert accord.decide(question, profile="shipping").chance is not None

    unlearned = accord.decide(question, workers=workers, quick=True, profile="none")
    stranger = accord.decide(question, workers=[*workers, server.spec("new")], quick=True)
    assert (unlearned.profile, unlearned.chance, stranger.profile, stranger.chance) == (None,) * 4

    Path(learned.profile_path).unlink()
    assert accord.verify(quick.run_id).verified


def test_a_profile_from_recordings_matches_models_and_adds_no_worker(server):
    models = {"weak": 0.5, "Acme/Strong-2026-01-31": 0.9}
    accord.eval(save(answers(models, 60)), splits=1, learn=True, name="recorded")
    workers = [server.spec(model) for model in models]
    assert accord.decide("Should team 0 ship?", workers=workers, quick=True).positions[0].worker == workers[1]
    with pytest.raises(accord.Refused, match="asks Acme/Strong"):
        accord.decide("Should team 0 ship?", workers=workers[:1], profile="recorded")
