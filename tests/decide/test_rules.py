import pytest
from hypothesis import given
from hypothesis import strategies as st

import accord
from accord.decide.framing import options_for
from accord.decide.results import Objection, Premise
from accord.decide.verdict.evidence import Material
from accord.decide.verdict.locks import MOVES, gates, move
from accord.decide.verdict.score import outcome, score
from accord.domain.context import Document, Passage
from tests.support.council import QUESTION

RULINGS = {"refuted": 1, "mitigated": 0.7, "upheld": 0}
SUPPORT = {"supported": 1, "unverified": 0.5, "contradicted": 0}


@pytest.fixture
def decision():
    return accord.decide(QUESTION, mock=True)


@given(
    st.lists(st.sampled_from(["yes", "no", "cannot_decide"]), min_size=2, max_size=7),
    st.lists(st.sampled_from(list(RULINGS)), min_size=1, max_size=6),
    st.lists(st.sampled_from(list(SUPPORT)), min_size=1, max_size=9),
    st.sampled_from(["yes", "no"]),
)
def test_the_score_is_its_formula_under_its_caps(decision, choices, rulings, supports, blind_leader):
    decision.positions = [decision.positions[0].model_copy(update={"choice": choice}) for choice in choices]
    decision.objections = [
        Objection(id="O", option="yes", claim="c", wrong_if="w", ruling=r) for r in rulings
    ]
    decision.premises = [Premise(claim="c", support=support) for support in supports]
    means = sum(map(RULINGS.get, rulings)) / len(rulings) + sum(map(SUPPORT.get, supports)) / len(supports)
    expected = choices.count("yes") / len(choices) * means / 2
    if "upheld" in rulings or "contradicted" in supports or blind_leader != "yes":
        expected = min(expected, 0.64)
    assert score(decision, blind_leader)[0] == pytest.approx(expected, abs=1e-4)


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


def test_figures_that_the_material_lacks_are_unchecked():
    source = material(Passage(text="Price 480000, saving $96,000.00"))
    claims = ["$480,000 over $96,000 is 5 years, a 20% return by Q3 2029, or $1.9M; see O1."]
    assert source.unchecked(claims) == ["20%", "$1.9M"]


def test_a_short_figure_needs_its_unit_in_the_material():
    source = material(Passage(text="4. Over 12 months: $3 million, then 7,000,000, at 6 percent or 9.0%."))
    assert source.unchecked(["$4M at 12%, against $3M, $7M, 6% and 9%, in 12 months"]) == ["$4M", "12%"]


def test_a_word_that_a_page_breaks_may_be_quoted_whole_or_as_it_stands():
    source = material(Passage(text="The invest-\nment is sound, if long-\nterm.", place="page 2"))
    quotes = ["The investment is sound", "The invest- ment is sound", "if long-term"]
    assert {source.cite(quote) for quote in quotes} == {"doc, page 2"}
