"""How to reach a person in private. A desk's address, or an author's signature on their work, is public."""

import re
from collections.abc import Iterator

from accord.screening.detectors.people import is_given_name, tagged
from accord.screening.detectors.scanning import Patterns
from accord.screening.detectors.text import CONTACT, Hit, Spans, before

EMAIL = r"(?<![\w.+-])(?P<user>[\w.+-]{1,64})@(?P<host>[\w-]{1,63}(?:\.[\w-]{1,63}){1,4})"
PHONE = (
    r"(?<![\w.,/$£€-])(?:\+\d{1,3}[ .-]?(?:\(\d{1,4}\)[ .-]?)?\d(?:[ .-]?\d){6,11}|\(\d{3}\) ?\d{3}[ .-]\d{4}"
    r"|\d{3}[.-]\d{3}[.-]\d{4}|0\d{2,4}[ -]\d{3,4}[ -]?\d{3,4})(?![\w-]|[.,]\d)"
)
STREET = (
    r"(?i:\b\d{1,5}[a-z]?,? (?:[a-z.']{1,20} ){1,3}(?:st|street|ave|avenue|rd|road|lane|ln|drive|dr|blvd|boulevard"
    r"|way|court|ct|place|terrace|close|crescent|gardens|square)\b|\b\w{3,20}(?:strasse|straße|str\.|weg|straat) \d"
    r"|\b\d{1,4},? rue \w|\bcalle \w)"
)
_REST_OF_ADDRESS = r"\w{0,20}(?:,? (?:[A-Z#\d][\w-]{0,20})){0,8}"
_ROLE_MAILBOX = (
    r"(?:info|support|sales|help|hello|contact|admin|office|team|press|billing|security|privacy|legal|hr|jobs|dev"
    r"|careers|no-?reply|accounts|service|user|name|you|your|test|example|someone|me|foo|email|mail)(?![a-z])"
)
_PRIVATE_HOST = (
    r"(?:gmail|googlemail|yahoo|hotmail|outlook|live|icloud|aol|proton(?:mail)?|gmx|yandex|qq)\.\w"
)
_SIGNED = (
    r"(?i:\bauthors?\b|copyright|\(c\)|©|maintainer|contributor|-by:|written by|credits|thanks to)"
    r"|(?:<|mailto:)$|\n\s*(?:19|20)\d\d[^\n,;\t|]{0,50}$"
)
_DETAIL = r"(?:(?:home|personal|private|mobile|cell|direct) )?(?:e-?mail|phone|telephone|mobile|cell|number|address)"
# E is an e-mail address, T a telephone number and S a street address.
PATTERNS = [
    rf"(?:[PNI]|customer|patient|applicant|candidate|tenant|employee)'s {_DETAIL}[^ETS]{{0,25}}[ETS]",
    r"W's (?:home|personal|private|mobile|cell)\b[^ETS]{0,25}[ETS]",
    r"[PNWI]\b.{0,40}\b(?:lives?|living|resides|residing) (?:at|on|in) .{0,20}S",
    r"\b(?:home|residential|private) address\b.{0,40}S",
    r"\b(?:home|personal|private) (?:phone|mobile|cell|number|e-?mail)\b.{0,40}[ET]",
    r"P\b(?:(?!office|desk|hotline|support|switchboard|fax)[^ETS]){0,40}T",
    r"N\b[^ETS]{0,20}\b(?:mobile|cell)\b[^ETS]{0,15}T",
    r"P ?[,(] ?S|P of S|\b(?:to|for) P at S",
    r"\b(?:customer|patient|applicant|candidate|tenant|employee) (?:P\b[^ETS]{0,25})?\(?[ET]",
    r"\b(?:e-?mail|phone|mobile|address)(?: address| number)? (?:of|for) [PN]\b[^ETS]{0,6}[ETS]",
]


_EMAILS = Patterns(EMAIL)
_DETAILS = Patterns(EMAIL, PHONE, STREET)


def emails(text: str) -> Iterator[re.Match[str]]:
    return (email for _, email in _EMAILS.matches(text))


def private_emails(text: str) -> Iterator[Hit]:
    """Addresses that are a person's on their face: at a private provider, or spelling out a name."""
    for email in emails(text):
        first, dot, _ = email["user"].partition(".")
        quoted = before(email, 1) in ("'", '"', "`")  # as source code has its examples
        named = dot and not quoted and is_given_name(first)
        if (named or re.match(_PRIVATE_HOST, email["host"].lower())) and _is_private(email):
            yield Hit("identifier", *email.span(), CONTACT)


def details_in(text: str) -> Spans:
    """Every telephone number, street address and e-mail address that is not a desk's."""
    spans = [email.span() for email in re.finditer(EMAIL, text) if is_personal(email)]
    return spans + [found.span() for found in re.finditer(f"{PHONE}|(?:{STREET}){_REST_OF_ADDRESS}", text)]


def states_contact(sentence: str) -> bool:
    if not _DETAILS.possible(sentence):
        return False
    marked = re.sub(EMAIL, lambda email: "\x01e" if _is_private(email) else email[0], sentence)
    marked = re.sub(STREET, "\x01s", re.sub(PHONE, "\x01t", marked))
    if marked == sentence:
        return False
    text = tagged(marked)
    return any(re.search(pattern, text) for pattern in PATTERNS)


def is_personal(email: re.Match[str]) -> bool:
    return not re.match(_ROLE_MAILBOX, email["user"].lower()) and not email["host"][-1].isdigit()


def _is_private(email: re.Match[str]) -> bool:
    return is_personal(email) and not re.search(_SIGNED, before(email, 160))
