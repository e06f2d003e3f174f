"""What becomes of each thing that the detectors find: it is let through, masked, or it stops the run."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from accord.domain.context import Context, Document, Masked, Passage, Sensitive, Unread
from accord.screening.detectors.identifiers import BANK_ACCOUNT, IBAN, is_test_card
from accord.screening.detectors.markings import MARKING, is_marked_name
from accord.screening.detectors.text import CONTACT, Hit, fold
from accord.screening.filings import is_report, stale_stamps
from accord.screening.hits import all_hits, credential_hits
from accord.screening.lists import is_list, other_contact_details
from accord.screening.passages import Joined
from accord.screening.policy import Policy
from accord.screening.refusal import Finding, ScreenedOut
from accord.screening.secrets import MASK, is_secret_file

PLACES_KEPT = 20  # of each thing that was masked in a file
SECRET_FILE = "a kind of file that holds secrets"

_PERSONAL = ("identifier", "pay", "health")
# The account on such a paper is where a firm asks to be paid.
_TRADE = r"(?i)\b(?:invoice|agreement|contract|quot(?:e|ation)|purchase order|remit|rechnung|facture|factura)"
_DATA_FILES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")


class Screened(NamedTuple):
    """What may be sent and stored."""

    texts: dict[str, str]
    context: Context


def screen(
    texts: Mapping[str, str], context: Context, policy: Policy, fixed: Mapping[str, str] | None = None
) -> Screened:
    """Raises `ScreenedOut` with all that stops the run. `fixed` texts, such as commands, cannot be masked."""
    screening = _Screening(policy)
    safe = {name: screening.text(name, text, can_mask=True) for name, text in texts.items()}
    for name, text in (fixed or {}).items():
        screening.text(name, text, can_mask=False)
    documents = [
        screening.document(each, f"file {number}") for number, each in enumerate(context.documents, 1)
    ]
    unread = [
        screening.unread(each, f"unread item {number}") for number, each in enumerate(context.unread, 1)
    ]
    if screening.stops:
        raise ScreenedOut(screening.stops)
    kept = {
        "documents": list(filter(None, documents)),
        "unread": unread + screening.held_back,
        "masked": context.masked + screening.masked,
        "notes": context.notes + screening.notes,
    }
    return Screened(safe, context.model_copy(update=kept))


def screen_text(text: str, name: str) -> list[Finding]:
    """All that is in a text, for a caller that offers no override."""
    joined = Joined([Passage(text=text)])
    return _findings(name, joined, all_hits(joined.text))


def require_clean(texts: Mapping[str, str]) -> None:
    screen({}, Context(), Policy(), texts)


class _Screening:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self.stops: list[Finding] = []
        self.masked: list[Masked] = []  # outside the documents that go on
        self.held_back: list[Unread] = []
        self.notes: list[str] = []
        self._marked: dict[str, Hit] = {}

    def text(self, name: str, text: str, *, can_mask: bool) -> str:
        """What a user typed is masked only on their word, since the mask may take its point away."""
        joined = Joined([Passage(text=text)])
        found = list((credential_hits if self._policy.code else all_hits)(joined.text))
        if self._policy.code and self._policy.redact and can_mask:
            # Personal data stops no coding task, but a user who asks for masking expects it to be masked.
            found = [hit for hit in all_hits(joined.text) if hit.kind in ("credential", *_PERSONAL)]
        lifted = [kind for kind in self._policy.only_in(name) if any(hit.kind == kind for hit in found)]
        self.notes += [f"Screening was overridden for {kind} in the {name}." for kind in lifted]
        hits = self._not_allowed(found, name)
        if not hits:
            return text
        # A marking or a request is about the whole text, so nothing would be left.
        maskable = can_mask and all(hit.kind in ("credential", *_PERSONAL) for hit in hits)
        if maskable and self._policy.redact:
            self.masked += _listed(name, joined, hits)
            return joined.without(hits)[0].text
        self.stops += _findings(name, joined, hits, maskable=maskable)
        return text

    def document(self, document: Document, alias: str) -> Document | None:
        """Names are screened too: seats see them, and the record keeps them."""
        joined, names = Joined(document.passages), (document.name, alias)
        strict = not self._policy.code or document.name.lower().endswith(_DATA_FILES)
        in_name = _hits_in_name(document.name)
        name = alias if in_name else document.name
        in_name = self._not_allowed(in_name + _said_by_name(document.name), *names)
        in_name = [hit for hit in in_name if strict or hit.kind == "credential"]
        hits = self._unless_filed(
            name, joined.text, self._not_allowed(all_hits(joined.text, typed=False), *names)
        )
        if strict:
            others = self._not_allowed(other_contact_details(joined.text, hits), *names)
            stopping, incidental = _in_a_paper(joined.text, hits, others, document.name)
        else:
            stopping, incidental = _in_a_report(joined.text, hits)
        if (in_name or stopping) and not self._policy.redact:
            self.stops += [Finding(hit.kind, f"the name of {name}", hit.what, name, True) for hit in in_name]
            self.stops += _findings(name, joined, stopping, file=name, maskable=True)
            return None
        if self._hold_back(document.name, name, in_name + stopping):
            return None
        masked = [Masked(name=name, kind=hit.kind, what=hit.what, places=["its name"]) for hit in in_name]
        hits = stopping + incidental
        passages = joined.without(hits) if hits else document.passages
        changed = {
            "name": name if in_name else document.name,
            "passages": [_with_safe_place(each) for each in passages] if hits else passages,
            "masked": document.masked + masked + _listed(name, joined, hits),
            "allowed": self._policy.only_in(*names),
        }
        return document.model_copy(update=changed)

    def unread(self, unread: Unread, alias: str) -> Unread:
        hits = self._not_allowed(_hits_in_name(f"{unread.name}: {unread.reason}"), unread.name, alias)
        hits = [hit for hit in hits if hit.kind == "credential" or not self._policy.code]
        if not self._policy.redact:
            self.stops += [Finding(hit.kind, f"the name of {alias}", hit.what, alias, True) for hit in hits]
        self.masked += [Masked(name=alias, kind=hit.kind, what=hit.what, places=["its name"]) for hit in hits]
        return Unread(name=alias, reason=MASK) if hits else unread

    def _unless_filed(self, name: str, text: str, hits: list[Hit]) -> list[Hit]:
        if not stale_stamps(text, [hit for hit in hits if hit.what == MARKING]):
            return hits
        self.notes.append(
            f"{name} reads as a public filing, so its confidentiality markings stopped nothing."
        )
        return [hit for hit in hits if hit.what != MARKING]

    def _hold_back(self, name: str, shown: str, hits: list[Hit]) -> bool:
        """Masking only a stamp would send all that it guards, which for a mail includes its attachments."""
        of_its_mail = (hit for mail, hit in self._marked.items() if name.startswith(f"{mail}/"))
        whole = next(chain((hit for hit in hits if hit.what in (MARKING, SECRET_FILE)), of_its_mail), None)
        if whole:
            self._marked[name] = whole
            self.held_back.append(Unread(name=shown, reason=f"--redact held it back: {whole.what}"))
            self.masked.append(
                Masked(name=shown, kind=whole.kind, what=whole.what, places=["the whole file"])
            )
        return bool(whole)

    def _not_allowed(self, hits: Iterable[Hit], *names: str) -> list[Hit]:
        allowed = {*self._policy.everywhere, *self._policy.only_in(*names)}
        return sorted((hit for hit in hits if hit.kind not in allowed), key=lambda hit: hit.start)


def _in_a_paper(text: str, hits: list[Hit], others: list[Hit], name: str) -> tuple[list[Hit], list[Hit]]:
    """The hits that stop the run, and those that are only masked."""
    of_a_firm = any(hit.what in (BANK_ACCOUNT, IBAN) for hit in hits) and re.search(_TRADE, text)
    incidental = (CONTACT, BANK_ACCOUNT, IBAN) if of_a_firm else (CONTACT,)
    details = [hit for hit in hits if hit.what in incidental]
    if (details and name.lower().endswith((".csv", ".tsv"))) or is_list(text, details + others):
        return hits + others, []
    published = ("pay", "health") if hits and is_report(text) else ()
    masked = {hit for hit in hits if hit.what in incidental or hit.kind in published}
    return [hit for hit in hits if hit not in masked], [*masked, *others]


def _in_a_report(text: str, hits: list[Hit]) -> tuple[list[Hit], list[Hit]]:
    """The same for a bug report or a log, where an address or a test card may be the very input that fails."""
    credentials = [hit for hit in hits if hit.kind == "credential"]
    personal = [hit for hit in hits if hit.kind in _PERSONAL and not _is_invented(text[hit.start : hit.end])]
    if is_list(text, personal, short=False):
        return credentials + personal, []
    return credentials, [hit for hit in personal if hit.what != CONTACT]


def _is_invented(value: str) -> bool:
    return is_test_card(value) or "@example." in value


def _said_by_name(name: str) -> list[Hit]:
    marked = [Hit("confidential", 0, 0, MARKING)] * is_marked_name(fold(name))
    return marked + [Hit("credential", 0, 0, SECRET_FILE)] * is_secret_file(name)


@lru_cache(maxsize=256)
def _hits_in_name(name: str) -> list[Hit]:
    """As written, and as words: "Jane_Roe_has_cancer.txt"."""
    plain = fold(name)
    hits = [*all_hits(plain), *all_hits(re.sub(r"[_/]|(?<=[A-Za-z])-|\.[a-z]{2,4}\b", " ", plain))]
    return list({hit.kind: hit for hit in hits if hit.kind in ("credential", *_PERSONAL)}.values())


def _safe_place(place: str) -> str:
    """A sheet's name is the user's text, and may be the very value."""
    sheet, _, cell = place.rpartition("!")
    return cell if sheet and _hits_in_name(sheet) else place


def _with_safe_place(passage: Passage) -> Passage:
    place = _safe_place(passage.place)
    return passage if place == passage.place else passage.model_copy(update={"place": place})


def _findings(
    name: str, joined: Joined, hits: Iterable[Hit], *, file: str = "", maskable: bool = False
) -> list[Finding]:
    """One for each kind in each place."""
    found: dict[tuple[Sensitive, str], Finding] = {}
    for hit in sorted(hits, key=lambda hit: hit.start):
        place = f"{name}, {_safe_place(joined.place_of(hit))}"
        found.setdefault((hit.kind, place), Finding(hit.kind, place, hit.what, file, maskable))
    return list(found.values())


def _listed(name: str, joined: Joined, hits: list[Hit]) -> list[Masked]:
    places: dict[tuple[Sensitive, str], dict[str, None]] = {}
    for hit in sorted({hit[:3]: hit for hit in hits}.values(), key=lambda hit: hit.start):
        places.setdefault((hit.kind, hit.what), {})[_safe_place(joined.place_of(hit))] = None
    return [
        Masked(
            name=name, kind=kind, what=what, places=list(at)[:PLACES_KEPT], more=max(0, len(at) - PLACES_KEPT)
        )
        for (kind, what), at in places.items()
    ]
