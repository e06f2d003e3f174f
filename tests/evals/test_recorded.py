"""`accord eval` on recorded answers and coding attempts."""

import random
from pathlib import Path
from xml.etree import ElementTree

import pytest

import accord
from accord.config.profiles import choose_profile, save_profile
from accord.domain.profile import Profile
from accord.workers.specs import build_worker
from tests.evals.recordings import answers, attempts, policies, save
from tests.support import shell

PEERS = dict.fromkeys(["m1", "m2", "m3", "m4", "m5"], 0.7)


def test_peers_who_err_apart_earn_a_vote_with_a_calibrated_chance():
    result = accord.eval(save(answers(PEERS, 700)), splits=2)
    rows = policies(result)
    assert list(rows) == ["solo", "majority-5", "beta-0.95", "esc-5", "accord-vote"]
    assert rows["accord-vote"].accuracy > rows["solo"].accuracy + 0.1
    assert rows["accord-vote"].cost == pytest.approx(2 * rows["accord-vote"].calls)
    assert result.recommendation.startswith("Use a vote")
    assert (result.train, result.calls, result.profile_path) == (300, 0, None)
    assert result.calibration_error < 0.05


def test_one_strong_worker_among_weak_ones_is_advised_alone():
    result = accord.eval(save(answers({"w1": 0.3, "w2": 0.3, "strong": 0.97, "w3": 0.3})), splits=3)
    rows = policies(result)
    assert result.recommendation.startswith("Use one model: strong.")
    assert rows["accord-vote"].accuracy >= rows["solo"].accuracy > rows["majority-5"].accuracy
    assert rows["accord-vote"].calls < 1.5


def test_nothing_is_scored_on_an_item_that_it_was_learned_from():
    """Each worker is right on one question only, so the best in training is wrong on all that are held out."""
    rows = [
        {
            "gold": "a",
            "samples": [{"model": f"m{m}", "answer": "a" if m == item else None} for m in range(12)],
        }
        for item in range(12)
    ]
    result = accord.eval(save(rows), train=6, splits=1)
    assert result.scored == 6
    assert {(policy.accuracy, policy.cost) for policy in result.policies} == {(0, None)}


def test_a_seed_fixes_the_figures():
    name = save(answers(PEERS, 20))
    first, again, other = (accord.eval(name, seed=seed, splits=1).policies for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("shorter_is_right", [True, False])
def test_length_counts_only_where_it_tells_right_from_wrong(shorter_is_right):
    rows, luck = answers({"m": 0.5}, 100, each=12), random.Random(2)
    for sample in (sample for row in rows for sample in row["samples"]):
        sample["cost"] = luck.uniform(100, 200) + 50 * (shorter_is_right and sample["answer"] != "a")
    assert (accord.eval(save(rows), splits=1).profile.brevity != 0) == shorter_is_right


def test_cascades_are_reported_under_a_perfect_and_a_weak_check():
    name = save(attempts({"cheap": (0.45, 0.05), "best": (0.8, 1), "good": (0.6, 0.5), "poor": (0.05, 0.9)}))
    result = accord.eval(name, splits=3)
    rows = policies(result)
    alone, strongest, thrifty = rows["solo"], rows["accord-cascade"], rows["accord-cascade-thrifty"]
    assert (result.profile.workers, result.profile.thrifty[0]) == (["best", "good", "cheap"], "cheap")
    assert strongest.accuracy > strongest.weak_check.accuracy > alone.accuracy == alone.weak_check.accuracy
    assert thrifty.cost < alone.cost and thrifty.weak_check.accuracy < thrifty.accuracy
    assert result.calibration_error is None


def test_either_order_of_a_cascade_is_enough_to_use_its_profile():
    save_profile(Profile(name="p", kind="cascade", workers=["a", "b"], thrifty=["c", "b"], recorded=True))

    def chosen(models):
        return choose_profile("cascade", "p", [build_worker(f"openai:{model}").info for model in models])

    assert (chosen("ba").workers, chosen("ba").thrifty) == (["openai:a", "openai:b"], [])
    assert chosen("bc").thrifty == ["openai:c", "openai:b"]
    with pytest.raises(accord.Refused, match="asks a,"):
        chosen("b")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"samples": [{"model": "m", "answer": "a"}]}, "no `gold`"),
        ({"gold": "a", "samples": []}, "at least one entry"),
        ({"gold": "a", "samples": [{"answer": "a"}]}, "names its `model`"),
        ({"gold": "a", "samples": [{"model": "m"}]}, "needs an `answer`"),
        ({"gold": "a", "samples": [{"model": "m", "answer": "a", "cost": -1}]}, "`cost` must be"),
        ("text", "not a JSON object"),
    ],
)
def test_one_bad_line_refuses_the_file(row, cause):
    with pytest.raises(accord.Refused, match=f"line 3 .*{cause}"):
        accord.eval(save([*answers(PEERS, 2), row]))


@pytest.mark.parametrize(
    "options",
    [
        {"train": 4},
        {"train": -1},
        {"train": 0, "learn": True},
        {"splits": 0},
        {"learn": True, "name": "../up"},
    ],
)
def test_a_design_that_cannot_work_is_refused(options):
    with pytest.raises(accord.Refused):
        accord.eval(save(answers(PEERS, 4)), **options)


@pytest.mark.parametrize("items", [1, 2, 3])
@pytest.mark.parametrize("answer", ["a", "b", None])
def test_a_tiny_file_shows_no_gain(items, answer):
    rows = [
        {"gold": "a", "samples": [{"model": model, "answer": answer, "cost": 0} for model in "xy"]}
    ] * items
    assert accord.eval(save(rows), splits=1).recommendation.startswith("Use one model")


def test_the_command_reports_plots_and_names_its_limits():
    name = save(answers(PEERS, 20), "a<b>.jsonl")
    ran = shell.accord("eval", name, "--splits", 1, "--json", "--out-md", "e.md", "--out-svg", "e.svg")
    assert ran.code == 0
    assert all({"name", "accuracy", "calls", "cost"} <= set(policy) for policy in ran.json["policies"])
    assert "no measure of the whole of" in Path("e.md").read_text()
    assert {"accord-vote", f"Accuracy on {name}"} <= set(ElementTree.parse("e.svg").getroot().itertext())
    refused = shell.accord("eval", name, "--json", "--out-json", name)
    assert (refused.code, refused.json["policies"]) == (2, [])


def test_the_rivals_reproduce_their_published_figures():
    rows = policies(accord.eval(shell.shared("data/replay/qwen3-4b-contest-math.jsonl.gz"), train=0))
    published = {"solo": (59.1, 1), "majority-5": (65.8, 5), "beta-0.95": (68.1, 13.1), "esc-5": (68.1, 20)}
    for name, figures in published.items():
        assert (100 * rows[name].accuracy, rows[name].calls) == pytest.approx(figures, abs=0.5)
