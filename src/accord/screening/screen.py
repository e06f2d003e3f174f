"""What must not be sent or stored. A finding names a kind and a place, and never the value."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from accord.domain.context import Context, Document, Sensitive
from accord.domain.errors import Refused
from accord.screening.detectors.contacts import private_emails, states_contact
from accord.screening.detectors.forms import forms
from accord.screening.detectors.health import states_health
from accord.screening.detectors.identifiers import identifiers
from accord.screening.detectors.markings import is_marked_name, markings
from accord.screening.detectors.pay import states_pay
from accord.screening.detectors.requests import asks_to_disclose
from accord.screening.detectors.tables import tables
from accord.screening.detectors.text import Hit, fold, sentences
from accord.screening.secrets import find_credentials, is_secret_file

PLACES_SHOWN = 5  # of each kind

SENTENCE_RULES = [
    (states_pay, Hit("pay", 0, "a person's pay")),
    (states_health, Hit("health", 0, "a person's health")),
    (states_contact, Hit("identifier", 0, "a person's contact details")),
    (asks_to_disclose, Hit("disclosure", 0, "a request to disclose personal data or credentials")),
]


class Finding(NamedTuple):
    kind: Sensitive
    place: str
    what: str


def require_clean(texts: Mapping[str, str], context: Context, allowed: Collection[Sensitive]) -> None:
    found = [finding for name, text in texts.items() for finding in screen_text(text, name)]
    if stopped := [finding for finding in found + screen_context(context) if finding.kind not in allowed]:
        raise Refused(_refusal(stopped))


def screen_text(text: str, name: str) -> list[Finding]:
    return _screen(name, [("", "", text)])


def screen_context(context: Context) -> list[Finding]:
    """Names are screened too: seats see them, and the record keeps them."""
    found = []
    for number, document in enumerate(context.documents, 1):
        found += _screen_document(document, f"file {number}")
    for number, unread in enumerate(context.unread, 1):
        hits = _hits_in_name(f"{unread.name}: {unread.reason}")
        found += [Finding(hit.kind, f"the name of unread item {number}", hit.what) for hit in hits]
    return found


def _screen_document(document: Document, alias: str) -> list[Finding]:
    hits = _hits_in_name(document.name)
    name = alias if hits else document.name
    if is_marked_name(fold(document.name)):
        hits.append(Hit("confidential", 0, "a confidentiality marking"))
    if is_secret_file(document.name):
        hits.append(Hit("credential", 0, "a kind of file that holds secrets"))
    passages = [(passage.place, passage.joint, passage.text) for passage in document.passages]
    return [Finding(hit.kind, f"the name of {name}", hit.what) for hit in hits] + _screen(name, passages)


def _hits_in_name(name: str) -> list[Hit]:
    """As written, and as words: "Jane_Roe_has_cancer.txt"."""
    plain = fold(name)
    hits = [*_hits(plain), *_hits(re.sub(r"[_/]|(?<=[A-Za-z])-|\.[a-z]{2,4}\b", " ", plain))]
    return list({hit.kind: hit for hit in hits if hit.kind not in ("confidential", "disclosure")}.values())


def _screen(name: str, passages: list[tuple[str, str, str]]) -> list[Finding]:
    """Passages are screened as one text, so that a cell is read with its row and its column's heading."""
    pieces = [joint + fold(text) for _, joint, text in passages]
    starts = [0, *accumulate(map(len, pieces))]
    whole = "".join(pieces)
    breaks = [match.start() for match in re.finditer("\n", whole)]
    found: dict[tuple[Sensitive, str], Finding] = {}
    for hit in sorted(_hits(whole), key=lambda hit: hit.start):
        index = min(bisect_right(starts, hit.start), len(passages)) - 1
        place, joint, _ = passages[index]
        line = bisect_right(breaks, hit.start - 1) - bisect_right(breaks, starts[index] + len(joint) - 1) + 1
        place = f"{name}, {_safe_place(place) or f'line {line}'}"
        found.setdefault((hit.kind, place), Finding(hit.kind, place, hit.what))
    return list(found.values())


def _safe_place(place: str) -> str:
    """A sheet's name is the user's text, and may be the very value."""
    sheet, _, cell = place.rpartition("!")
    return cell if sheet and _is_sensitive(sheet) else place


@lru_cache(maxsize=64)
def _is_sensitive(name: str) -> bool:
    return bool(_hits_in_name(name))


def _hits(text: str) -> Iterator[Hit]:
    yield from (Hit("credential", found.start, found.what) for found in find_credentials(text))
    yield from identifiers(text)
    yield from private_emails(text)
    yield from markings(text)
    yield from tables(text)
    yield from forms(text)
    for start, sentence in sentences(text):
        indent = len(sentence) - len(sentence.lstrip())
        if len(sentence) - indent > 8:
            yield from (
                hit._replace(start=start + indent) for holds, hit in SENTENCE_RULES if holds(sentence)
            )


def _refusal(findings: list[Finding]) -> str:
    kinds = list(dict.fromkeys(finding.kind for finding in findings))
    lines = ["Screening stopped this run. Nothing was sent or stored."]
    for kind in kinds:
        of_kind = [finding for finding in findings if finding.kind == kind]
        lines += [f"  {finding.place}: {finding.what} ({kind})" for finding in of_kind[:PLACES_SHOWN]]
        if len(of_kind) > PLACES_SHOWN:
            lines.append(f"  and {len(of_kind) - PLACES_SHOWN:,} more ({kind})")
    flags = " ".join(f"--allow {kind}" for kind in kinds)
    return "\n".join([*lines, f"Take it out or, if the workers may see it, pass {flags}."])
