import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord.decide.replies import Shape, analysis_reply, validation_reply
from accord.domain.replies import Confidence, Reply, schema_of
from accord.engine.parsing import parse_reply


class Vote(Reply):
    choice: str
    confidence: Confidence


YES, NO = '{"choice": "yes", "confidence": 0.9}', '{"choice": "no", "confidence": 0.9}'


@pytest.mark.parametrize(
    "text",
    [
        YES,
        f"\ufeff```json\n{YES}\n```",
        f"Here it is {{as asked}}:\n{YES}\nThanks!",
        f"<think>A draft: {NO}</think>{YES}",
        f"A draft: {NO}</think>\n{YES}",
        f'<THINKING>an open {{"a": "</THINKING>{YES}',
        f"{YES}\n{YES}",
    ],
)
def test_the_answer_is_found(text):
    assert parse_reply(text, Vote).choice == "yes"


@pytest.mark.parametrize(
    ("opens", "closes"),
    [
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
        (
            "<|channel|>commentary<|message|>",
            "<|end|><|start|>assistant<|channel|>final <|constrain|>JSON<|message|>",
        ),
        ("analysisWe need JSON. ", "assistantfinal"),
        ("[THINK]", "[/THINK]"),
        ("<seed:think>", "</seed:think>"),
        ("◁think▷", "◁/think▷"),
        ("<|channel>thought\n", "<channel|>"),
        ("<|START_THINKING|>", "<|END_THINKING|>"),
    ],
)
def test_a_draft_in_a_reasoning_channel_is_never_the_answer(opens, closes):
    assert parse_reply(f"{opens}{NO}{closes}{YES}", Vote).choice == "yes"
    assert parse_reply(json.dumps({"choice": opens + closes, "confidence": 1}), Vote).choice == opens + closes
    for text in (f"{opens}{NO}{closes}Yes.", f"{opens}{NO}", f"{NO}{closes}Yes."):
        with pytest.raises(ValueError, match="no complete JSON"):
            parse_reply(text, Vote)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (" ", "empty"),
        ("I cannot help with that.", "no complete JSON"),
        (YES[:-5], "no complete JSON"),
        (f"<think>A draft: {YES}", "no complete JSON"),
        (YES.replace("0.9", "90"), "confidence"),
        (YES.replace("0.9", "NaN"), "confidence"),
        (YES.replace("0.9", "true"), "confidence"),
        (YES.replace("yes", "\\ud800"), "(?i)unicode"),
        (f"{YES} or perhaps {NO}", "more than one"),
        ('{"a":' * 100_000, "no complete JSON"),
        ("x" * 1_000_001, "over"),
    ],
    ids=range(11),
)
def test_a_bad_reply_is_explained(text, problem):
    with pytest.raises(ValueError, match=problem):
        parse_reply(text, Vote)


PIECES = st.lists(
    st.sampled_from(["<think>", "</think>", "{", "}", '"', "```", "\\", NO]) | st.text(max_size=4)
)


@given(PIECES)
def test_text_inside_a_string_is_only_text(pieces):
    choice = "".join(pieces)
    assert parse_reply(json.dumps({"choice": choice, "confidence": 1}), Vote).choice == choice


@given(PIECES)
def test_any_text_gives_its_answer_or_a_value_error(pieces):
    with contextlib.suppress(ValueError):
        assert parse_reply("".join(pieces), Vote).choice == "no"


def test_schemas_are_closed_and_name_options_and_ids():
    analysis = schema_of(analysis_reply(("a", "b"), Shape(("One sentence.",))))
    rulings = schema_of(validation_reply(("O1", "O2"), ("P1",), Shape()))["properties"]["objections"]
    assert analysis["properties"]["choice"]["enum"] == ["a", "b", "none_of_these", "cannot_decide"]
    assert (rulings["required"], rulings["additionalProperties"]) == (["O1", "O2"], False)
    assert "$ref" not in json.dumps(analysis)
    assert "One sentence." in json.dumps(analysis)
