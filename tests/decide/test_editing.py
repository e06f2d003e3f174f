"""Two analysts draft the memo, the validator edits it, and code adds what the page must not leave out."""

import re

import pytest

import accord
from accord.decide.verdict.cases import missing_from
from tests.decide.test_memo import ROWS, bids, opening
from tests.support.council import council, is_analyst, is_second_round, votes
from tests.support.model_server import ModelServer
from tests.support.shell import ROOT

PAPERS = [ROOT / "examples" / "solar.md"]
TABLE = """## The bids

| | Acme | Bolt |
|---|---|---|
| Extra cost | $378,000 | None |
| Real-time sync | Real-time | **Nightly** |
"""


def drafting(*choices):
    def script(request):
        lens = request.prompt.partition("Your lens is ")[2].partition(".")[0]
        return votes(*choices, draft=f"A draft from {lens}.", moved_by="none")(request)

    return script


def drafters(requests):
    return [each for each in requests if "draft" in each.schema["properties"]]


def test_only_the_editor_sees_the_drafts_and_no_reader_does():
    decision, requests = council(drafting("yes"), files=PAPERS)
    *blind, editor = requests
    assert all(f"A draft from {lens}." in editor.prompt for lens in ("value", "downside"))
    shown = accord.page_of(decision) + decision.model_dump_json()
    assert "A draft from" not in shown + "".join(each.prompt for each in blind)


def test_a_split_vote_pays_for_two_drafts_and_only_its_last_ruling_reads_them():
    _, requests = council(drafting("yes", "no", "yes"), files=PAPERS)
    assert len(drafters(requests)) == 2 < sum(map(is_analyst, requests))
    assert [each for each in requests if "A draft from" in each.prompt] == requests[-1:]


@pytest.mark.parametrize("options", [{"quick": True}, {"models": ("tiny-1b", "big-70b")}])
def test_no_draft_is_asked_for_where_nobody_would_edit_it(options):
    _, requests = council(files=PAPERS, **options)
    assert requests and not drafters(requests)


@pytest.mark.parametrize(("facts", "drafts"), [("", 0), (" The old one is slow at month end." * 10, 2)])
def test_a_question_without_papers_gets_drafts_only_if_it_holds_the_facts_itself(facts, drafts):
    decision, requests = council(question=f"Should we move the database?{facts}")
    assert len(drafters(requests)) == drafts and decision.summary.page
    assert ("have each drafted" in requests[-1].prompt) == bool(drafts)


def test_the_prompts_stay_short_with_drafts_too():
    _, requests = council(question=f"Should we move the database?{' It is slow.' * 25}")
    assert len(drafters(requests)) == 2 and sum(len(each.prompt) for each in requests) < 24_000


def test_the_page_keeps_the_writers_headings_bold_and_numbers():
    body = "## Do this\n\n1. Sign by **May**, not later.\n2. Pay $4.25.\n"
    decision, _ = bids(recommendation="**Sign with Acme.** It syncs.", body=body)
    assert f"**Sign with Acme.** It syncs.\n\n{body}" in opening(decision)
    assert decision.summary.recommendation == "Sign with Acme. It syncs."
    assert "Sign by <b>May</b>, not later." in accord.page_of(decision)


def test_code_marks_and_cites_the_cells_of_the_writers_own_table():
    decision, _ = bids(body=TABLE)
    assert opening(decision).count("|---|") == 2 and "| Real-time | ✗ **Nightly** |" in opening(decision)
    html = accord.page_of(decision)
    assert "Real-time <small>a.md, line 2" in html and "$378,000 <small>computed" in html


def test_cells_with_the_same_words_each_get_their_own_source():
    cells = [
        {"option": "Acme", "text": "Per order", "quote": "charges $4.25"},
        {"option": "Bolt", "text": "Per order", "quote": "charges $3.35"},
    ]
    body = "| Bid | Pricing |\n|---|---|\n| Bolt | Per order |\n| Acme | Per order |"
    decision, _ = bids(body=body, comparison=[{"criterion": "Pricing", "cells": cells}])
    rows = accord.page_of(decision).split('<th scope="row">')[1:3]
    assert [(row[:4], row.partition("<small>")[2][:4]) for row in rows] == [
        ("Bolt", "b.md"),
        ("Acme", "a.md"),
    ]


@pytest.mark.parametrize(("cell", "added"), [("Slow", True), ("FAILS", False)])
def test_a_mandatory_failure_that_the_writers_table_does_not_show_is_added(cell, added):
    decision, _ = bids(body=TABLE.replace("**Nightly**", cell), comparison=ROWS)
    assert ("**✗ Bolt.** Real-time sync (mandatory): Nightly" in opening(decision)) == added


def test_a_condition_is_printed_once_whether_or_not_the_writer_put_it_on_the_page():
    said, unsaid = "Legal checks the exit clause first.", "IT runs a trial of the sync."
    terms = [{"text": said, "covers": ["O1"]}, {"text": unsaid}]
    decision, _ = bids(body="## Terms\n\n- **Legal** checks the exit clause first.", terms=terms)
    page = opening(decision)
    assert (page.count("checks the exit clause"), page.count(unsaid)) == (1, 1)
    assert page.startswith("# Acme, on conditions\n")


def test_words_that_are_scattered_over_a_page_do_not_say_a_condition():
    page = "Get the lease.\n\nIt is a fixed term.\n\nThey bid low.\n\nPay for the floor."
    assert missing_from(page, ["Get a fixed bid for the floor.", "pay for the floor"]) == [
        "Get a fixed bid for the floor."
    ]


@pytest.mark.parametrize(
    ("ruling", "heading"), [("accepted", "Costs that we accept"), ("upheld", "Risks that remain")]
)
def test_the_writer_cannot_leave_out_an_objection_that_stands(ruling, heading):
    decision, _ = bids(body=TABLE, ruling=ruling, severity="minor", claim="The warehouse floods.")
    assert f"## {heading}\n\n- The warehouse floods." in opening(decision)


def test_a_page_that_uses_no_computed_figure_is_given_the_break_evens():
    plain, computed = (opening(bids(body=body)[0]) for body in ("It syncs.", "It costs $378,000 more."))
    assert "555,556" in plain and "555,556" not in computed


def test_a_wrong_sum_in_bold_is_sent_back_and_never_shown():
    decision, requests = bids(body="So 420,000 x $4.25 = **$1,885,000** a year.")
    assert "it comes to 1785000" in requests[-1].prompt
    assert "**$1,785,000**" in opening(decision) and "1,885,000" not in accord.page_of(decision)


@pytest.mark.parametrize(("sentences", "calls"), [(200, 4), (400, 5)])
def test_a_memo_far_over_a_page_is_sent_back_once(sentences, calls):
    decision, requests = bids(body="It is a sound bid. " * sentences)
    assert (decision.calls, "Shorten it." in requests[-1].prompt) == (calls, calls == 5)


def test_a_memo_that_awaits_a_ruling_opens_with_its_advice_and_ends_with_the_reason():
    decision, _ = bids(ruling="upheld", severity="decisive")
    headline, _, advice, *rest = opening(decision).split("\n\n")
    assert (headline, advice) == ("# For a person to confirm: Acme", "Sign with Acme.")
    assert "a decisive objection stands" in "".join(rest)


def test_a_cross_examination_that_ends_in_a_tie_still_gives_a_memo_and_no_verdict():
    def script(request):
        ballots = ("yes", "no", "no", "yes") if is_second_round(request) else ("yes", "no", "yes", "yes")
        body = "## It turns on the load\n\nMeasure it."
        return votes(*ballots, moved_by="O1", body=body, missing_facts=["What is the load?"])(request)

    decision, requests = council(script)
    assert (decision.status, decision.choice, decision.score, decision.calls) == (
        "needs_human",
        None,
        None,
        12,
    )
    assert "No option leads" in requests[-1].prompt and decision.questions == ["What is the load?"]
    assert re.findall("^#.*", opening(decision), re.MULTILINE) == [
        "# No decision: this needs a person",
        "## It turns on the load",
        "## The options compared",
        "## To go on",
    ]
    assert "What is the load?" in accord.page_of(decision)


def test_a_writers_own_footnote_is_not_taken_for_an_unchecked_number():
    page = opening(bids(body="It costs $378,000†. †My estimate.")[0])
    assert "$378,000‡" in page and "†" not in page


@pytest.mark.parametrize(
    "above", ["## Cost in 2027", "- Orders a year: 420,000", "| Year | 2027 |\n|---|---|\n"]
)
def test_the_dash_of_a_list_is_no_minus(above):
    decision, _ = bids(body=f"{above}\n- 420,000 x $3.35 = $1,407,000\n- It syncs.")
    assert (decision.calls, decision.unchecked_figures) == (4, []) and "= $1,407,000\n" in opening(decision)


@pytest.mark.parametrize(
    "written",
    [
        "- Acme: 420,000 x $4.25 = $378,000\n- It syncs.",
        "420,000 \\* $4.25 = $1,885,000",
        "420,000 x $4.25 = `$1,885,000`",
        "420,000 x $4.25 = _$1,885,000_",
        "| Bid | Sum |\n|---|---|\n| 2 | 420,000 x $4.25 = $1,885,000 |",
    ],
)
def test_a_wrong_sum_is_put_right_however_it_is_set(written):
    assert "= $1,785,000" in opening(bids(body=written)[0])


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("500,000 - 122,000 = -**$388,000**", "= **$378,000**"),
        ("122,000 - 500,000 = **+$388,000**", "= **\\-$378,000**"),
    ],
)
def test_a_corrected_sum_has_the_right_sign(written, shown):
    assert shown in opening(bids(body=f"The gap is {written}.")[0])


@pytest.mark.parametrize("other", ["✗ Dearer", "Fails over in minutes"])
def test_a_mark_on_another_option_does_not_stand_for_a_mandatory_failure(other):
    decision, _ = bids(body=TABLE.replace("**Nightly**", "Batch").replace("$378,000", other))
    assert "**✗ Bolt.** Real-time sync (mandatory): Nightly" in opening(decision)


def test_the_same_words_in_another_place_get_no_mark():
    decision, _ = bids(body=f"{TABLE}\n| Job | When |\n|---|---|\n| Our backups | Nightly |")
    assert "| Our backups | Nightly |" in opening(decision) and "✗ **Nightly**" in opening(decision)


def test_columns_for_yes_and_no_are_found_by_what_they_hold():
    def row(name, yes, no, **fields):
        return {"criterion": name, "cells": [{"option": "yes", **yes}, {"option": "no", **no}], **fields}

    rows = [
        row("Downtime", {"text": "An hour", "meets": "no"}, {"text": "None"}, mandatory=True),
        row("Effort", {"text": "A month"}, {"text": "Slight"}),
    ]
    body = "| | Stay | Move |\n|---|---|---|\n| Downtime | None | An hour |\n| Effort | Slight | A month |"
    decision, _ = council(votes("no", body=body, comparison=rows))
    assert "| Downtime | None | ✗ An hour |" in opening(decision)


def test_the_writer_cannot_claim_to_have_dealt_with_a_decisive_objection():
    costs = [{"text": "It syncs.", "covers": ["O1"]}]
    decision, _ = bids(
        body="It syncs.", ruling="upheld", severity="decisive", claim="It floods.", costs=costs
    )
    assert "## Risks that remain\n\n- It floods." in opening(decision)


@pytest.mark.parametrize(("old", "new"), [("Never sign", "Sign"), ("3%", "8%")])
def test_a_condition_that_the_page_turns_round_is_not_on_it(old, new):
    term = "Never sign the contract with Acme before legal has checked the exit clause and the 3% price cap."
    assert (missing_from(term, [term]), missing_from(term.replace(old, new), [term])) == ([], [term])


@pytest.mark.parametrize(
    "fields",
    [
        {"recommendation": "", "body": "Sign with Acme.\n\n## Why\n\nIt syncs."},
        {"body": "Sign with Acme.\n\n## Why\n\nIt syncs."},
        {"body": "## Why\\n\\nIt syncs."},
    ],
)
def test_a_page_in_the_wrong_field_or_escaped_twice_reads_as_a_clean_one(fields):
    assert "Which carrier?\n\nSign with Acme.\n\n## Why\n\nIt syncs.\n" in opening(bids(**fields)[0])


def test_a_dry_run_counts_the_drafts_and_the_memo():
    with ModelServer() as server:
        full, quick = (
            accord.decide(
                "Should we ship?", workers=[server.spec("gpt-4o")], files=PAPERS, dry_run=True, quick=quick
            ).dry_run
            for quick in (False, True)
        )
    assert [bool(each.reply_chars) for each in full.calls] == [True, True, False, True]
    assert not any(each.reply_chars for each in quick.calls)


def test_a_number_gets_no_source_from_being_in_a_condition():
    term = "Procurement confirms the $77,700 saving."
    decision, _ = bids(body=term, terms=[{"text": term, "covers": ["O1"]}])
    assert (decision.calls, decision.unchecked_figures) == (5, ["$77,700"])


def test_a_blank_action_leaves_the_headline_to_code():
    assert opening(council(votes("no", action=" "))[0]).startswith("# No\n")
