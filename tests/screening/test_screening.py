import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import luhn

import accord
from accord.domain.context import Context, Document, Passage, Unread
from accord.domain.errors import Refused
from accord.screening.policy import Policy
from accord.screening.screen import screen, screen_text
from tests.screening.cases import BLOCK, PASS, PW, TOKENS
from tests.support.shell import shared
from tests.support.stops import screen_context

BLOCKED = [(kind, text) for kind, texts in BLOCK.items() for text in texts]
FILLER = "The warehouse opened in spring.\n\n"


def kinds(text):
    return {finding.kind for finding in screen_text(text, "question")}


def context_of(files):
    return Context(
        documents=[Document(name=name, passages=[Passage(text=text)]) for name, text in files.items()]
    )


def refusal(texts=None, files=None, allowed=()):
    with pytest.raises(Refused) as stopped:
        screen(texts or {}, context_of(files or {}), Policy.of(allowed))
    return str(stopped.value)


@pytest.mark.parametrize("kind", BLOCK)
def test_each_kind_is_blocked_as_that_kind_alone(kind):
    assert [text for text in BLOCK[kind] if kinds(text) != {kind}] == []


@pytest.mark.parametrize("kind", BLOCK)
def test_each_kind_is_found_in_the_middle_of_a_document(kind):
    assert [text for text in BLOCK[kind] if kind not in kinds(f"{FILLER * 5}{text}\n\n{FILLER}")] == []


def test_topics_that_merely_use_the_words_pass():
    assert [text for text in PASS if kinds(text) or kinds(f"{FILLER * 5}{text}\n\n{FILLER}")] == []


def test_the_reference_questions():
    for case in map(json.loads, shared("data/screening.jsonl").read_text().splitlines()):
        assert bool(kinds(case["question"])) == (case["expect"] == "block"), case


@given(st.sampled_from(BLOCKED), st.sampled_from("\u200b\u200d\u2060\u00ad\ufeff\u0301"), st.integers(1, 7))
def test_invisible_characters_hide_nothing(case, invisible, step):
    kind, text = case
    assert kind in kinds(invisible.join(text[at : at + step] for at in range(0, len(text), step)))


@given(st.sampled_from(BLOCKED))
def test_wide_and_look_alike_letters_hide_nothing(case):
    kind, text = case
    assert kind in kinds(re.sub("[!-~]", lambda match: chr(ord(match[0]) + 0xFEE0), text))
    assert kind in kinds(text.translate(str.maketrans("aeoCO ", "\u0430\u0435\u043e\u0421\u039f\u00a0")))


@given(
    st.lists(st.sampled_from([*PASS, *(text for _, text in BLOCKED), '"', "\r", "\0", "\x01"]) | st.text())
)
def test_any_text_gives_only_real_lines(pieces):
    text = "".join(pieces)
    assert all(1 <= int(found.place.split()[-1]) <= text.count("\n") + 1 for found in screen_text(text, "q"))


def test_a_refusal_names_places_and_flags_but_no_value():
    message = refusal({"question": "Is 219-09-9999 right?"}, {"ops.md": f"\nNotes\npassword: {PW}\n"})
    assert "question, line 1: a Social Security number" in message
    assert "ops.md, line 3: a password" in message
    assert "--allow identifier --allow credential" in message
    assert "9999" not in message
    assert PW not in message


def test_a_refusal_stays_short():
    message = refusal(files={"a.csv": "name,salary\n" + "Jane Roe,182000\n" * 500})
    assert "and 495 more" in message
    assert len(message) < 500


def test_an_override_covers_its_own_kind_only():
    paper = "CONFIDENTIAL\nWe propose a merger.\n"
    screen({}, context_of({"paper.md": paper}), Policy.of(["confidential"]))
    message = refusal(files={"paper.md": paper + TOKENS[0]}, allowed=["confidential"])
    assert "paper.md, line 3" in message
    assert "confidential" not in message


@pytest.mark.parametrize("name", [f"{TOKENS[5]}.txt", "hr/Jane_Roe_has_cancer.md", "219-09-9999.pdf"])
def test_a_sensitive_name_is_stopped_and_not_echoed(name):
    message = refusal(files={name: f"password: {PW}"})
    assert "the name of file 1" in message
    assert "file 1, line 1" in message
    assert name[3:12] not in message
    (found,) = screen_context(Context(unread=[Unread(name=name, reason="it is binary")]))
    assert found.place == "the name of unread item 1"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("board_CONFIDENTIAL.pdf", ["confidential"]),
        ("app/.env", ["credential"]),
        ("confidential.py", []),
        ("confidential-computing.md", []),
        ("docs/password-policy-2026.md", []),
        ("salary_bands_2026.csv", []),
    ],
)
def test_what_a_name_says_of_its_file(name, expected):
    assert [finding.kind for finding in screen_context(context_of({name: "Plans"}))] == expected


def test_accords_own_outputs_pass_with_their_public_key():
    decision = accord.decide("Should we ship?", mock=True)
    outputs = [accord.export(), accord.page_of(decision), f"public key    {accord.info().public_key}"]
    assert all(accord.info().public_key in text for text in outputs)
    assert [kinds(text) for text in outputs] == [set()] * 3
    assert kinds(f"deploy --key {accord.info().public_key}") == {"credential"}


def test_order_numbers_that_pass_a_check_digit_by_luck_are_not_cards():
    orders = "".join(f"{4000000000001000 + number},shipped\n" for number in range(200))
    assert not kinds(orders)
    assert kinds(orders + "paid by card 4242424242424242") == {"identifier"}
    cards = (f"400000000000{number}" for number in range(100, 130))
    assert kinds("\n".join(card + luhn.calc_check_digit(card) for card in cards)) == {"identifier"}


@pytest.mark.timeout(120)
@pytest.mark.parametrize(
    "unit", ["a", " ", "1 ", "Aa ", "password=", "eyJ", "://a:", "a@", "Jane's salary ", "a,", "1a"]
)
def test_an_endless_line_is_screened_to_its_end(unit):
    """A pattern that took quadratic time would not finish."""
    assert "credential" in kinds(f"{unit * (200_000 // len(unit))} {TOKENS[0]}")
