"""Running every detector over a text."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from accord.domain.context import Sensitive
from accord.screening.detectors.contacts import details_in, private_emails, states_contact
from accord.screening.detectors.forms import forms
from accord.screening.detectors.health import conditions_in, states_health
from accord.screening.detectors.identifiers import identifiers
from accord.screening.detectors.markings import markings
from accord.screening.detectors.pay import amounts_in, states_pay
from accord.screening.detectors.requests import asks_to_disclose
from accord.screening.detectors.tables import tables
from accord.screening.detectors.text import CONTACT, Hit, Spans, sentences
from accord.screening.secrets import find_credentials

LONGEST_REQUEST, SHORT_SENTENCE = 2000, 120  # characters


class SentenceRule(NamedTuple):
    kind: Sensitive
    what: str
    holds: Callable[[str], bool]
    values: Callable[[str], Spans]  # what to mask; the whole sentence if it finds nothing


SENTENCE_RULES = [
    SentenceRule("pay", "a person's pay", states_pay, amounts_in),
    SentenceRule("health", "a person's health", states_health, conditions_in),
    SentenceRule("identifier", CONTACT, states_contact, details_in),
    SentenceRule(
        "disclosure", "a request to disclose personal data or credentials", asks_to_disclose, lambda _: []
    ),
]


def credential_hits(text: str) -> Iterator[Hit]:
    return (Hit("credential", found.start, found.end, found.what) for found in find_credentials(text))


def all_hits(text: str, *, typed: bool = True) -> Iterator[Hit]:
    """Of folded text. In a long file that was not `typed`, a long statement is the author's, and no request."""
    statements = SENTENCE_RULES if typed or len(text) <= LONGEST_REQUEST else SENTENCE_RULES[:-1]
    for detector in (credential_hits, identifiers, private_emails, markings, tables, forms):
        yield from detector(text)
    for at, sentence in sentences(text):
        if len(sentence.lstrip()) > 8:
            for rule in SENTENCE_RULES if "?" in sentence or len(sentence) < SHORT_SENTENCE else statements:
                if rule.holds(sentence):
                    whole = (len(sentence) - len(sentence.lstrip()), len(sentence.rstrip()))
                    for start, end in rule.values(sentence) or [whole]:
                        yield Hit(rule.kind, at + start, at + end, rule.what)
