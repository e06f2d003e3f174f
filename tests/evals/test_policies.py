"""Each policy on samples in a known order, and the properties of the product's own rule."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord.decide.verdict import stopping
from accord.decide.verdict.stopping import Ballot
from accord.domain.profile import Profile
from accord.evals import cascade
from accord.evals.items import Outcome, Sample
from accord.evals.scores import Scores
from accord.evals.voting import POLICIES, Deal


def ballots(choices):
    return [Ballot("m", None if choice == "-" else choice) for choice in choices]


def dealt(choices):
    deck = [Sample(ballot, 2) for ballot in ballots(choices)]
    return Deal("a", {"m": deck}, deck, None)


@pytest.mark.parametrize(
    ("policy", "choices", "right", "calls"),
    [
        ("solo", "abbb", 0.25, 1),
        ("majority-5", "aabbbaaa", 0, 5),
        ("majority-5", "aabb-aaa", 0.5, 5),
        ("beta-0.95", "aaaaaaaa", 1, 4),
        ("beta-0.95", "a-aaaaaa", 1, 5),
        ("beta-0.95", "baaaaaaaa", 1, 7),
        ("esc-5", "aaaaabbbbbb", 1, 5),
        ("esc-5", "aaaabbbbbbaaaaa", 0, 10),
        ("esc-5", "-----aaaaabb", 1, 10),
        ("accord-vote", "aabbbbb", 1, 2),
        ("accord-vote", "abaabbb", 1, 4),
        ("accord-vote", "abababb", 0, 7),
        ("accord-vote", "----aaa", 0, 4),
    ],
)
def test_a_policy_stops_where_its_rule_says(policy, choices, right, calls):
    assert POLICIES[policy](dealt(choices)) == Outcome(right, calls, 2 * calls)


@given(st.text("abc-", min_size=7, max_size=7))
def test_at_the_cap_of_decide_the_default_rule_is_a_lead_of_two(choices):
    def settled(heard):
        first, second, *_ = sorted(map(heard.count, "abc"), reverse=True)
        return first - second >= 2

    expected = next((size for size in range(7) if settled(choices[:size])), 7)
    calls = POLICIES["accord-vote"](dealt(choices)).calls
    assert calls == expected or choices[:calls].count("-") > 3


@given(st.text("abc", max_size=12), st.integers(1, 40))
def test_analysts_asked_together_cost_no_more_than_in_turn(choices, cap):
    more = stopping.more_votes(ballots(choices), cap, None)
    assert more <= max(0, cap - len(choices))
    for fewer in range(more):
        assert all(stopping.more_votes(ballots(choices + each * fewer), cap, None) for each in "abc")


def test_a_heavy_vote_beats_two_light_ones_and_no_chance_is_claimed_without_calibration():
    profile = Profile(name="p", workers=["x", "y", "z"], weights={"x": 3})
    cast = [Ballot("x", "a"), Ballot("y", "b"), Ballot("z", "b")]
    assert (stopping.leader(cast, profile), stopping.leader(cast, None)) == ("a", "b")
    assert stopping.chance(cast, profile) is stopping.chance(cast, None) is None


def test_a_weak_check_lets_a_wrong_patch_end_the_climb():
    chain = [Sample(Ballot("cheap", None), 1), Sample(Ballot("strong", "resolved"), 8)]
    assert cascade.expected_outcome(chain, 0) == Outcome(1, 2, 9)
    assert cascade.expected_outcome(chain, 0.25) == Outcome(0.75, 1.75, 7)


def test_paired_intervals_cover_the_true_difference_and_cancel_shared_luck():
    luck, covered = np.random.default_rng(0), 0
    for _ in range(200):
        scores = Scores()
        for item, draw in enumerate(luck.random(80)):
            scores.add("solo", item, Outcome(draw < 0.5, 1, 1))
            scores.add("accord-vote", item, Outcome(draw < 0.6, 2, 2))
        vote = scores.policies()[1]
        low, high = vote.versus["solo"].accuracy_interval
        covered += low <= 0.1 <= high
        assert high - low < vote.accuracy_interval[1] - vote.accuracy_interval[0]
    assert covered >= 185


def test_calibration_errors_in_different_bins_do_not_cancel():
    scores = Scores()
    scores.begin_split()
    for item, (right, chance) in enumerate([(1, 0.75), (1, 0.75), (0, 0.25), (0, 0.25)]):
        scores.add("accord-vote", item, Outcome(right, 1, 1, chance))
    assert scores.calibration_error() == 0.25
