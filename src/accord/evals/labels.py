"""Labelled questions: the options that each is asked with, and whether an answer is its label."""

import re
import string
from collections.abc import Sequence
from dataclasses import replace

from accord.decide.framing import MAX_OPTIONS
from accord.domain.errors import Refused
from accord.inputs.questions import Question

_YES_OR_NO = {"yes": "yes", "y": "yes", "true": "yes", "no": "no", "n": "no", "false": "no"}
_BITS = {"1": "yes", "0": "no"}


def normal(answer: str) -> str:
    """Case, spacing, a closing full stop and a spreadsheet's `.0` do not make two answers differ."""
    text = " ".join(answer.casefold().split())
    return re.sub(r"^(-?\d+)\.0+$", r"\1", text.removesuffix(".") or text)


def options_from_labels(questions: Sequence[Question]) -> list[str]:
    """For the rows that list none: the labels, if they are a few classes that recur."""
    labels = [question.gold for question in questions if question.gold and not question.options]
    classes = {normal(label): label for label in reversed(labels)}
    if classes and set(classes) <= set(_YES_OR_NO):
        return ["yes", "no"]
    recurring = 2 <= len(classes) <= min(MAX_OPTIONS, len(labels) / 2)
    numbers = all(re.fullmatch(r"[-\d.,]+", label) for label in classes)
    return sorted(classes.values()) if recurring and not numbers else []


def label_of(question: Question, options: Sequence[str]) -> str:
    """The label in the form that `normal` gives an answer. It may be an option's letter."""
    if question.gold is None:
        raise Refused("It has no label: put the right answer in a column named `gold`.")
    gold, known = normal(question.gold), [normal(option) for option in options]
    if not options or gold in known:
        return gold
    if (word := (_YES_OR_NO | _BITS).get(gold)) and set(known) == {"yes", "no"}:
        return word
    if letter := dict(zip(string.ascii_lowercase, known, strict=False)).get(gold):
        return letter
    raise Refused(f"Its label is none of its options ({', '.join(options)}).")


def with_options(question: Question, fallback: list[str]) -> Question:
    return question if question.options else replace(question, options=fallback)
