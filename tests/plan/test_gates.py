"""The termination truth table on every input, and the gates before a repair."""

from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord.solve.pass_results import AUDITORS, Audit, Gap, Pass
from accord.solve.verdict.direction import by_priority, course
from accord.solve.verdict.termination import counted, gaps_named, termination_exit

RESULTS = ("satisfied", "unsatisfied", "abstain", None)


@pytest.mark.parametrize("verdicts", list(product(RESULTS, repeat=3)), ids=str)
def test_the_termination_table(verdicts):
    rows = [
        (verdicts == ("satisfied",) * 3, "termination claim permitted"),
        ("unsatisfied" in verdicts, "withhold claim; continue against the named goal gap"),
        (True, "withhold claim; escalate with the unresolved evidence gap"),
    ]
    expected = next(exit for matches, exit in rows if matches)
    assert termination_exit(dict(zip(AUDITORS, verdicts, strict=True))) == expected


def test_any_other_roster_is_fake_termination_consensus():
    short = [seats for size in range(3) for seats in combinations(AUDITORS, size)]
    for seats in [*short, ("architecture", "quality", "tests"), ("caller",), (*AUDITORS, "meta-judge")]:
        for verdict in RESULTS:
            assert termination_exit(dict.fromkeys(seats, verdict)) == "reject fake termination consensus"


def test_unsatisfied_with_no_term_counts_as_an_abstention():
    audit = Audit(evidence="", verdict="unsatisfied", goal_term="none", gap="Feels off", owner="engineering")
    assert counted(audit) == "abstain"
    assert gaps_named({"residual-gap": audit}) == []


def gap(term="G1", family="off by one", file="a.py", quote="", **more):
    return Gap(term=term, says="Wrong", family=family, file=file, quote=quote, **more)


def direction(*gaps, units=9):
    return course([Pass(tree=f"t{n}", gaps=[each]) for n, each in enumerate(gaps)], units)


def test_a_new_gap_continues_a_second_fires_the_class_gate_and_a_third_stalls():
    assert direction(gap()).direction == "continue"
    second = direction(gap(), gap(file="b.py"))
    assert second.direction == "revise"
    assert [(c.term, c.family, c.domain) for c in second.classes] == [("G1", "off by one", ["a.py", "b.py"])]
    third = direction(gap(), gap(), gap())
    assert (third.direction, third.responsible) == ("escalate", "user")
    assert "stalled" in third.reason


@given(st.lists(st.text(), min_size=3, max_size=3))
def test_no_rewording_evades_a_stall(names):
    assert direction(*(gap(family=name) for name in names)).direction == "escalate"
    recast = [gap(term=f"S{n}", family=name, quote=f"x{' ' * (n + 1)}= 1") for n, name in enumerate(names)]
    assert direction(*recast).direction == "escalate"


def test_two_faults_that_take_turns_stall():
    one, other = gap(), gap("S1", "race", "b.py")
    assert direction(one, other, one, other).direction == "continue"
    assert direction(one, other, one, other, one).direction == "escalate"


def test_unrelated_faults_are_progress_until_the_budget_is_spent():
    gaps = [gap(family=f"kind {n}", file=f"{n}.py") for n in range(5)]
    assert direction(*gaps, units=1).direction == "continue"
    assert direction(*gaps, units=0).direction == "stop"


def test_a_patch_that_was_already_turned_down_is_a_stall():
    passes = [Pass(tree="t", gaps=[gap()]), Pass(tree="t", gaps=[gap("S1", "race", "b.py")])]
    assert course(passes, 9).direction == "escalate"


@pytest.mark.parametrize("owner", ["orchestration", "product", "governance", "boundary", "unclear"])
def test_only_engineering_gaps_are_repaired(owner):
    assert direction(gap(owner=owner)).direction == "escalate"


def test_a_batch_is_ordered_by_goal_priority():
    batch = by_priority([gap("S1"), gap("G1"), gap("C1")], ["G1", "C1", "S1"])
    assert [each.term for each in batch] == ["G1", "C1", "S1"]
