"""The thinking truth table on every input, and the rounds that follow from it."""

from itertools import combinations, product
from typing import get_args

from hypothesis import given
from hypothesis import strategies as st

from accord.plan.replies import THINKERS, Conflict, Defect, Merge, Objection, Plan, Verdict
from accord.plan.results import Position, Round
from accord.plan.verdict import MAX_ROUNDS, drafts, next_move, standing, thinking_exit, unmet

VERDICTS = get_args(Verdict)


def merge(plans="compatible", defect="none", approach="Do it", conflicts=()):
    plan = Plan(approach=approach, steps=[], acceptance=[], out_of_scope=[], assumptions=[])
    empty = {"agreements": [], "goal_gap": "", "next_question": "", "options": []}
    return Merge(plans=plans, defect=defect, plan=plan, conflicts=list(conflicts), **empty)


def conflict(state="open", goal_term="G1", against="parsimony"):
    return Conflict(seat="worth", against=against, about="x", goal_term=goal_term, resolution="", state=state)


def position(seat, verdict="propose", term="G1", prediction="It will be slow", downgraded=""):
    objection = Objection.model_construct(goal_term=term, prediction=prediction)
    objects = verdict in ("revise", "reject")
    return Position(
        seat=seat, verdict=verdict, says="", objection=objection if objects else None, downgraded=downgraded
    )


def panel(**verdicts):
    return [position(seat, verdicts.get(seat, "propose")) for seat in THINKERS]


def test_every_combination_of_verdicts_and_findings_lands_on_its_row():
    cases = [
        (merge(plans, defect, approach, conflicts), plans, defect == "none" and approach and not conflicts)
        for plans, defect, approach, conflicts in product(
            ("same", "compatible", "incompatible"), get_args(Defect), ("Do it", ""), ((), (conflict(),))
        )
    ]
    seated = {(seat, verdict): position(seat, verdict) for seat in THINKERS for verdict in VERDICTS}
    for verdicts in product(VERDICTS, repeat=6):
        positions = [seated[pair] for pair in zip(THINKERS, verdicts, strict=True)]
        plans_offered = 6 - verdicts.count("reject") - verdicts.count("abstain")
        for draft, plans, preconditions in cases:
            if plans == "incompatible" or plans_offered < 2:
                expected = "abstain/escalate with options"
            elif verdicts == ("propose",) * 6 and preconditions:
                expected = "implement"
            else:
                expected = "meta-layer convergence"
            assert thinking_exit(positions, draft) == expected


def test_any_other_roster_is_fake_consensus():
    short = [seats for size in range(6) for seats in combinations(THINKERS, size)]
    for seats in [*short, ("worth",) * 6, (*THINKERS[:5], THINKERS[0]), (*THINKERS, "worth")]:
        assert thinking_exit([position(seat) for seat in seats], merge()) == "reject fake consensus"


def test_only_a_grounded_open_conflict_fails_a_precondition():
    assert unmet(merge(conflicts=[conflict()])) == ["an open conflict"]
    for harmless in (conflict(state="resolved"), conflict(goal_term="none"), conflict(against="worth")):
        assert unmet(merge(conflicts=[harmless])) == []


def test_a_held_prediction_earns_one_focused_round_and_then_goes_to_the_owner():
    rounds = [Round(kind="blind", positions=panel(worth="reject"), merge=merge())]
    assert next_move(rounds)[0] == "converge"
    rounds.append(Round(kind="convergence", positions=[position("worth", "reject")]))
    assert next_move(rounds)[0] == "focus"
    rounds.append(Round(kind="focused", positions=panel(worth="reject"), merge=merge()))
    assert next_move(rounds)[0] == "converge"
    rounds.append(Round(kind="convergence", positions=[position("worth", "revise", prediction="New words")]))
    assert next_move(rounds) == ("stall", "a new draft did not answer the objection of worth")


def test_an_objection_with_no_prediction_earns_a_new_draft_and_no_focused_round():
    rounds = [
        Round(kind="blind", positions=panel(worth="revise"), merge=merge()),
        Round(kind="convergence", positions=[position("worth", "revise", prediction="none")]),
    ]
    assert next_move(rounds)[0] == "judge"


def test_abstentions_hold_no_veto_and_cannot_pass_for_agreement():
    for abstainers, expected in ((1, "agree"), (2, "agree"), (3, "stall"), (4, "stall")):
        positions = panel(**dict.fromkeys(THINKERS[:abstainers], "abstain"))
        blind = Round(kind="blind", positions=positions, merge=merge())
        assert next_move([blind, Round(kind="convergence", positions=positions[:abstainers])])[0] == expected


@given(st.data())
def test_whatever_is_said_the_rounds_end_and_no_plan_is_agreed_over_an_objection(data):
    def said(seats):
        words = st.tuples(
            st.sampled_from(("propose", "propose", *VERDICTS)),
            st.sampled_from(["G1", "S1", "S2", "S3"]),
            st.sampled_from(["", "It fails"]),
            st.sampled_from(["", "", "advice"]),
        )
        return [position(seat, *data.draw(words)) for seat in seats]

    rounds = [Round(kind="blind", positions=said(THINKERS))]
    while (move := next_move(rounds)[0]) not in ("agree", "stall"):
        if move == "judge":
            rounds[-1].merge = merge(defect=data.draw(st.sampled_from(("none",) * 6 + get_args(Defect))))
        elif move == "focus":
            rounds.append(Round(kind="focused", positions=said(THINKERS)))
        else:
            doubters = [p.seat for p in standing(rounds) if p.verdict != "propose"]
            rounds.append(Round(kind="convergence", positions=said(doubters or THINKERS)))
        assert len(rounds) <= MAX_ROUNDS
    if move == "agree":
        assert not any(position.blocks for position in standing(rounds))
        assert not unmet(drafts(rounds)[-1])
