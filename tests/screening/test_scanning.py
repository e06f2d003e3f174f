"""The quick first pass may pass over nothing that the slow one would find, and masking leaves nothing to find."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord.domain.context import Context, Document, Passage
from accord.screening.detectors import contacts, health, identifiers, markings, passwords, tokens
from accord.screening.detectors.scanning import Patterns
from accord.screening.detectors.text import fold, unfolding
from accord.screening.policy import Policy
from accord.screening.screen import screen, screen_text
from tests.screening.cases import BLOCK, PASS

TEXTS = [fold(text) for texts in (*BLOCK.values(), PASS) for text in texts]
USED = [
    each
    for module in (contacts, health, identifiers, markings, passwords, tokens)
    for each in vars(module).values()
    if isinstance(each, Patterns)
]


@pytest.mark.parametrize("patterns", USED)
def test_the_first_pass_loses_no_match(patterns):
    text = "\nNothing here.\n\n\n".join(TEXTS)
    found = {(index, match.span()) for index, match in patterns.matches(text)}
    compiled = enumerate(map(re.compile, patterns._patterns))
    assert found == {(index, match.span()) for index, each in compiled for match in each.finditer(text)}


@given(
    st.text(st.sampled_from("ab é\ufb01\u200b\u2014\u0301\u5bc6")), st.text(st.sampled_from("a\u2014\u200b"))
)
def test_a_span_of_folded_text_is_found_as_written(before, after):
    start = len(fold(before))
    assert unfolding(f"{before}X\u200bY{after}")(start, start + 2) == (len(before), len(before) + 3)


@pytest.mark.parametrize("kind", ["credential", "identifier", "pay", "health"])
def test_redact_leaves_nothing_to_find_and_keeps_the_lines(kind):
    for text in BLOCK[kind]:
        document = Document(name="a.txt", passages=[Passage(text=text)])
        texts, context = screen({"question": text}, Context(documents=[document]), Policy(redact=True))
        for masked in (texts["question"], context.documents[0].passages[0].text):
            assert not screen_text(masked, ""), masked
            assert masked.count("\n") == text.count("\n")
