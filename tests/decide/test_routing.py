import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord.config.panels import built_in_panels
from accord.config.settings import load_settings
from accord.decide.routing import route
from accord.domain.errors import Refused
from tests.support.shell import shared, write_files

PANELS = built_in_panels()
CASES = {
    "Is the ROI, after tax, enough?": "finance",
    "Should we keep refinancing our loans?": "finance",
    "Should we take venture capital?": "finance",
    "Should we approve the grant?": "finance",
    "Is the interest on the overdraft too high?": "finance",
    "Should we cut the büdget?": "finance",
    "Should we approve the $1.2M palletising line?": "finance",
    "Should we spend 400,000 euros on a second oven?": "finance",
    "Is this capital spending justified?": "finance",
    "Should we automate packing at the Leeds plant?": "finance",
    "Should we give Acme a 15% discount to renew?": "finance",
    "Should we acquire them for $5M?": "strategy",
    "Should we enter the Japanese market?": "strategy",
    "Should we start a joint venture?": "strategy",
    "Should we double R&D?": "strategy",
    "Should we adopt a three-year plan?": "strategy",
    "Should we investigate the second fundamental flaw?": "general",
    "Should we move production to Postgres?": "general",
    "Should we grant the interns read access?": "general",
    "": "general",
}


@pytest.mark.parametrize("question", CASES)
def test_the_subject_picks_the_panel(question):
    assert route(question, PANELS).name == CASES[question]


@given(
    st.sampled_from(list(CASES)), st.lists(st.sampled_from(["should", "best", "decide", "option", "vote"]))
)
def test_words_of_deciding_never_outweigh_the_subject(question, words):
    assert route(" ".join([*words, question.upper()]), PANELS).name == CASES[question]


def test_the_reference_questions():
    for case in map(json.loads, shared("data/screening.jsonl").read_text().splitlines()):
        if case["expect"] in PANELS:
            assert route(case["question"], PANELS).name == case["expect"], case


def test_an_added_panel_wins_a_tie(home):
    write_files(home, {"config.toml": '[panels.security]\nkeywords = ["pen test", "c++", "安全"]'})
    panels = load_settings().panels
    for question in ("Budget for pen-tests?", "Invest in C++?", "这个安全吗"):
        assert route(question, panels).name == "security"
    assert route("Invest in C?", panels).name == "finance"


def test_a_named_panel_is_used_or_refused():
    assert route("Budget?", PANELS, "Strategy").name == "strategy"
    with pytest.raises(Refused, match="finance, general, strategy"):
        route("Budget?", PANELS, "legal")
