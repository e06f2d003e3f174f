import pytest
from hypothesis import given
from hypothesis import strategies as st

import accord
from accord.decide.framing import options_for
from accord.decide.verdict.evidence import Material
from accord.decide.verdict.locks import MOVES, gates, move
from accord.decide.verdict.score import outcome
from accord.domain.context import Document, Passage
from tests.support.council import QUESTION


@pytest.fixture
def decision():
    return accord.decide(QUESTION, mock=True)


@pytest.mark.parametrize(
    ("value", "name"), [(0.65, "standard"), (0.6499, "override"), (0.5, "override"), (0.4999, "advisory")]
)
def test_thresholds(value, name):
    assert outcome(value, small_model=False) == name
    assert outcome(value, small_model=True) == "advisory"


def test_a_lock_is_final(decision):
    for state in filter(None, MOVES):
        with pytest.raises(ValueError, match="cannot go"):
            move(decision, state)


@pytest.mark.parametrize(
    ("gate", "spoil"),
    [
        ("multiple_perspectives", lambda decision: decision.positions.pop()),
        ("evidence_provided", lambda decision: decision.premises.clear()),
        ("trace_consistency", lambda decision: setattr(decision.posts[1], "trace_id", "another")),
        ("trace_consistency", lambda decision: decision.posts.reverse()),
        ("metadata_complete", lambda decision: setattr(decision.posts[2], "agent", "")),
    ],
)
def test_the_structural_gates_can_fail(decision, gate, spoil):
    spoil(decision)
    assert [each.name for each in gates(decision) if not each.holds] == [gate]


@pytest.mark.parametrize(
    ("question", "closed"),
    [
        ("Should we ship?", True),
        ("should we ship or not", True),
        ("Sales fell 3.5%. Do we cut prices?", True),
        ("Should we use Postgres or MySQL?", False),
        ("Which plan is best?", False),
        ("Can you tell me which database we should use?", False),
        ("Could you pick a vendor for us?", False),
        ("Should we tell customers what happened?", True),
        ("Would you sign this lease?", True),
        ("Is it late? What do we cut?", False),
        ("¿Deberíamos abrir una oficina?", False),
    ],
)
def test_only_a_plain_yes_or_no_question_skips_framing(question, closed):
    assert options_for(question, []) == (["yes", "no"] if closed else [])


@pytest.mark.parametrize(
    ("question", "options"),
    [
        ("", []),
        (" ?", []),
        ("asdf", []),
        ("Which?", ["a"]),
        ("Which?", ["a", "A"]),
        ("Which?", ["a", "cannot_decide"]),
    ],
)
def test_what_cannot_be_decided_is_refused(question, options):
    with pytest.raises(accord.Refused):
        options_for(question, options)


def material(*passages):
    return Material([Document(name="doc", passages=list(passages))])


@given(st.lists(st.from_regex(r"[a-z]{1,6}|[0-9]{1,4}", fullmatch=True), min_size=1, max_size=30), st.data())
def test_any_run_of_words_is_found_and_no_other(words, data):
    start = data.draw(st.integers(0, len(words) - 1))
    quote = " ".join(words[start : data.draw(st.integers(start + 1, len(words)))])
    source = material(Passage(text="\n".join(words)))
    assert source.cite(f"“{quote.upper()}”").startswith("doc, line ")
    assert source.cite(f"{quote} nowhere") is None


@pytest.mark.parametrize("quote", ["5% growth", "margin 4%", "costs 1.2", "growth is certain", "..."])
def test_a_quotation_that_changes_the_meaning_is_not_found(quote):
    assert material(Passage(text="15% growth is not certain; margin -4%; costs 1.25")).cite(quote) is None


def test_cells_and_pages_are_cited_by_their_place():
    source = material(
        Passage(text="Rent", place="Plan!A2"),
        Passage(text="1,200", place="Plan!B2", joint="\t"),
        Passage(text="利益は増加した", place="page 4"),
    )
    assert source.cite("1,200") == "doc, Plan!B2"
    assert source.cite("Rent: 1,200") == "doc, Plan!A2 to Plan!B2"
    assert source.cite("増加") == "doc, page 4"


def test_a_word_that_a_page_breaks_may_be_quoted_whole_or_as_it_stands():
    source = material(Passage(text="The invest-\nment is sound, if long-\nterm.", place="page 2"))
    quotes = ["The investment is sound", "The invest- ment is sound", "if long-term"]
    assert {source.cite(quote) for quote in quotes} == {"doc, page 2"}


def test_a_cell_may_be_quoted_rounded_in_another_spelling_and_without_its_note():
    source = material(
        Passage(text="NPV", place="M!A7"),
        Passage(text="$288580.178137", place="M!B7", joint="\t"),
        Passage(text="[B7=NPV(B9,C5:I5)]", place="M!B7 note", joint=" "),
        Passage(text="420000", place="M!C7", joint="\t"),
    )
    assert source.cite("NPV $288,580 420.000") == "doc, M!A7 to M!C7"
    assert source.cite("[M!A7] NPV $288,580.18") == "doc, M!A7 to M!B7"
    assert source.cite("NPV $288,000") is None


def test_words_that_two_files_share_are_cited_in_the_one_that_was_named():
    source = Material(
        [Document(name=f"bids/{n}.pdf", passages=[Passage(text="SOC 2 Type II")]) for n in "ab"]
    )
    assert source.cite("SOC 2 Type II", "b.pdf") == "bids/b.pdf, line 1"
