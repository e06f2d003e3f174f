"""What a memo claims is what happened."""

import re
from pathlib import Path

import pytest

import accord
from accord.decide.replies import HEADINGS, Shape, memo_reply, validation_reply
from accord.decide.verdict.cases import unique
from accord.domain.replies import schema_of
from accord.engine.memos import memo_of
from accord.reports.markdown import to_markdown
from tests.support.council import QUESTION, council, is_analyst, votes
from tests.support.model_server import ModelServer
from tests.support.shell import write_files


def opening(decision):
    return to_markdown(memo_of(decision)).partition("# Appendix")[0]


def test_the_reason_given_is_not_one_that_rests_on_a_false_quotation():
    def script(request):
        word = "invented" if "Your lens is value." in request.prompt else "sound"
        premises = [{"claim": f"It is {word}.", "quote": f"The plan is {word}"}]
        return (
            request.filled(premises=premises, reasoning=f"An {word} reason.") if is_analyst(request) else None
        )

    Path("plan.md").write_text("The plan is sound.")
    decision, _ = council(script, files=["plan.md"], quick=True)
    assert "sound reason" in opening(decision) and "invented" not in opening(decision)


def test_a_failed_case_is_not_given_as_the_reason_for_the_result():
    decision, _ = council(votes("yes", wrong_if=""))
    assert "No decision" in opening(decision) and "## Why" not in opening(decision)


def test_a_mock_that_finishes_a_real_run_is_named_and_is_not_a_second_model():
    with ModelServer() as server:
        accord.decide(QUESTION, workers=[server.spec()], max_calls=3)
        with pytest.raises(accord.Refused, match="no dry run"):
            accord.resume(max_calls=9, dry_run=True)
    decision = accord.resume(mock=True, max_calls=9)
    assert "(mock: no model was consulted for some seats)" in opening(decision)
    assert "a council of one model" in to_markdown(memo_of(decision))
    assert accord.verify().verified


BIDS = {
    "a.md": "Acme charges $4.25 an order.\nReal-time sync.",
    "b.md": "Bolt charges $3.35 an order.\nNightly CSV only.",
}
TOTAL = {
    "name": "gap",
    "label": "Acme's extra cost",
    "formula": "orders * (acme - bolt)",
    "value": 378_000,
    "unit": "$",
    "break_even_at": 500_000,
    "inputs": [
        {"name": "orders", "value": 420_000, "quote": None},
        {"name": "acme", "value": 4.25, "quote": "charges $4.25"},
        {"name": "bolt", "value": 3.35, "quote": "charges $3.35"},
    ],
}
ROWS = [
    {
        "criterion": "Extra cost",
        "cells": [{"option": "Acme", "text": "$378,000"}, {"option": "Bolt", "text": "None"}],
    },
    {
        "criterion": "Real-time sync",
        "mandatory": True,
        "cells": [
            {"option": "Acme", "text": "Real-time", "quote": "Real-time sync", "meets": "yes"},
            {"option": "Bolt", "text": "Nightly", "quote": "Nightly CSV only", "meets": "no"},
        ],
    },
]


def bids(*ballots, **fields):
    def script(request):
        if is_analyst(request):
            return votes(*ballots or ["Acme"], figures=[TOTAL], moved_by="none")(request)
        return request.filled(**{"comparison": ROWS, "recommendation": "Sign with Acme.", **fields})

    write_files(Path(), BIDS)
    return council(script, "Which carrier?", options=["Acme", "Bolt"], files=list(BIDS))


def test_the_page_compares_the_options_and_marks_one_that_fails_a_mandatory_criterion():
    decision, _ = bids()
    cost, sync = decision.comparison
    assert (decision.outcome, decision.calls, cost.cells[0].figures) == ("standard", 4, ["gap"])
    assert [cell.citation for cell in sync.cells] == ["a.md, line 2", "b.md, line 2"]
    assert "| Real-time sync (mandatory) | Real-time | ✗ Fails: Nightly |" in opening(decision)
    assert "Orders rises from 420,000 to 555,556" in opening(decision)


def test_scores_states_seats_and_ids_stay_in_the_appendix():
    decision, _ = bids(
        ruling="accepted", severity="material", costs=[{"text": "It costs $378,000 more.", "covers": ["O1"]}]
    )
    html = accord.page_of(decision).partition("<main")[2].partition('id="appendix"')
    for front, back in (to_markdown(memo_of(decision)).partition("# Appendix")[::2], html[::2]):
        assert "It costs $378,000 more." in front
        for noise in ("0.90", "LOCKED", "analyst", "O1", "P1"):
            assert noise not in front and noise in back


def test_the_writer_cannot_change_the_verdict():
    decision, _ = bids(recommendation="Bolt is the one.", action="Take Bolt", body="# Bolt\n\nTake it.")
    assert (decision.choice, memo_of(decision).headline) == ("Acme", "Acme, on 1 condition")


def test_a_number_with_no_source_is_sent_back_once_and_then_marked():
    decision, requests = bids(recommendation="Acme saves $77,700.")
    assert (decision.calls, decision.unchecked_figures) == (5, ["$77,700"])
    assert "$77,700 is neither" in requests[-1].prompt and "$77,700†" in opening(decision)


def test_the_memo_is_in_the_questions_language():
    german = {name: f"Überschrift {number}" for number, name in enumerate(HEADINGS)}
    decision, _ = bids(
        headings=german, body="## Überschrift 0\n\nEs lohnt sich.", costs=[{"text": "Teurer."}]
    )
    headings = re.findall(r"^## (.*)", opening(decision), re.MULTILINE)
    assert len(headings) > 2 and set(headings) <= set(german.values())


def test_only_the_last_ruling_of_a_split_vote_writes_the_memo_and_it_carries_the_dissent():
    decision, requests = bids("Acme", "Bolt", "Acme", dissent="Bolt is cheaper.")
    assert ["memo" in each.schema["properties"] for each in requests if each.seat == "validator"] == [
        False,
        True,
    ]
    assert "## Dissent\n\nBolt is cheaper." in opening(decision)


def test_a_corrected_premise_replaces_the_old_one_everywhere():
    def script(request):
        old = "The lease ends in May."
        return (
            request.filled(claim=old, reasoning=old)
            if is_analyst(request)
            else request.filled(corrections=[{"id": "P1", "sentence": "It ends in June."}])
        )

    decision, _ = council(script)
    shown = to_markdown(memo_of(decision)) + accord.page_of(decision)
    assert "ends in June" in shown and "ends in May" not in shown


@pytest.mark.parametrize(
    ("other", "kept"),
    [
        ("Get a structural survey of the roof, before signing", 1),
        ("Before signing, get a full structural survey of the roof.", 1),
        ("Get a structural survey of the floor before signing.", 2),
        ("Do not get a structural survey of the roof before signing.", 2),
    ],
)
def test_conditions_have_no_near_duplicates(other, kept):
    assert len(unique(["Get a structural survey of the roof before signing.", other])) == kept


def test_conditions_that_differ_in_a_number_or_a_name_are_both_kept():
    assert (
        len(
            unique(["Cap the fee of Acme at 5%.", "Cap the fee of Acme at 9%.", "Cap the fee of Bolt at 5%."])
        )
        == 3
    )


def test_a_reply_as_release_one_gave_it_still_makes_a_memo():
    new = {"figures", "memo", "severity", "draft", "role", "corrections"}

    def old(value):
        return {k: old(v) for k, v in value.items() if k not in new} if isinstance(value, dict) else value

    decision, _ = council(lambda request: old(request.filled(reasoning="It is cheaper.")))
    assert (decision.outcome, decision.calls) == ("standard", 4) and "It is cheaper." in opening(decision)


def test_the_largest_reply_has_no_more_nullable_fields_than_anthropic_takes():
    options, ids = tuple("ABCDEFGHIJKL"), tuple(f"X{n}" for n in range(28))
    reply = validation_reply(
        ids, ids, Shape((), tools=True), final=True, memo=memo_reply(options, replying=True)
    )
    assert str(schema_of(reply)).count("anyOf") <= 16


@pytest.mark.parametrize(("covers", "also"), [(["O1"], []), ([], ["Get a fixed bid for the floor."])])
def test_the_memo_lists_conditions_of_its_own_and_cannot_drop_a_mitigation(covers, also):
    own = "Prove the sync first. IT runs a trial before we sign."

    def script(request):
        reply = request.filled(ruling="mitigated", condition="Get a fixed bid for the floor.")
        if "memo" in reply:
            reply["memo"]["terms"] = [{"text": own, "covers": covers}]
        return reply

    decision, _ = council(script)
    assert decision.conditions == [own, *also]
    assert all(f"- {each}" in opening(decision) for each in decision.conditions)
