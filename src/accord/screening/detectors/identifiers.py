"""Numbers that identify a person or their money."""

import re
from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from itertools import chain

from accord.screening.detectors.scanning import Patterns
from accord.screening.detectors.text import Hit, after, before
from accord.screening.detectors.words import word_list

LABEL = (
    r"ssn|social[ _]security|social[ _]insurance|national[ _](?:insurance|id(?:entity|entification)?)|nino"
    r"|ni[ _](?:number|no)|passport|driv(?:er'?s?|ing)[ _]licen[cs]e|nhs[ _](?:number|no)|medicare|mrn"
    r"|medical[ _]record[ _](?:number|no)|patient[ _](?:id|number)|aadhaa?r|itin|tax[ _]file|taxpayer[ _]id"
    r"|personal[ _](?:tax[ _])?(?:id|number)|(?:id|identity)[ _]card|cpf|dni|nric|bsn|pesel|curp|personnummer"
    r"|steuer-?id|codice[ _]fiscale|securite[ _]sociale|bank[ _]account|(?:checking|savings)[ _]account"
    r"|(?:credit|debit)[ _]card[ _](?:number|no)|iban"
)
# Also lines of a budget or a balance sheet, where a short number is an amount.
LEDGER_LINE = (
    r"social[ _]security|(?:social|national)[ _]insurance|medicare|(?:bank|checking|savings)[ _]account"
)
BANK_ACCOUNT, IBAN = "a bank account", "an IBAN"
BIRTH = r"dob|d\.o\.b|date[ _]of[ _]birth|birth[ _]?date"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
DATE = (
    rf"\d{{1,4}}[/.-]\d\d?[/.-]\d{{2,4}}|\d\d?(?:\w\w)? {_MONTH},? \d{{4}}|{_MONTH} \d\d?(?:\w\w)?,? \d{{4}}"
)

_LINK = (
    r"(?:(?:[ _]|, | \()(?:number|num|no|id|card))?\b\.?(?: (?:for|of|on)(?: [\w']{1,20}){1,3}?)?"
    r"(?: is| was| on)?[\s\"':=#.(*,-]{1,6}"
)
# Anything has an account or a licence number; these are someone's.
_OWN = r"(?:his|her|my) (?:social|(?:account|licen[cs]e|card|id|insurance|tax) (?:number|no))"
_LABELLED = (
    rf"(?:(?i:(?<![a-z])(?:{LABEL}|{_OWN}))|\bSIN|\bTFN|\bNI)(?i:{_LINK})"
    rf"(?P<value>[A-Z]{{0,6}}[ -]?\d(?:[ .-]?[A-Z\d]){{5,24}})"
)
_OF_A_BANK = r"(?i)bank|iban"
_BORN = rf"(?i)(?<![a-z])(?:{BIRTH}|born){_LINK}(?P<value>{DATE})"
_ACCOUNT = (
    r"(?i)\b(?:sort code|routing(?: number"
    r"| no)?)\W{1,4}(?:is )?\d[\d -]{5,10}\W{0,3}(?:and )?acc\w{0,5}\D{1,12}\d{6,17}"
    r"|\bacc\w{0,5}\D{1,12}\d{6,17}\W{1,3}(?:and )?(?:sort code|routing)(?:\D{1,12}\d[\d -]{4,9}\d)?"
)
_SSN = r"(?<![\w./-])(?!000|666)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\w-]|\.\d)"
_SPACED_SSN = (
    r"(?i)\b(?:social|ss|applicant|employee|patient)(?: is)?[ :#,(]{1,3}(?P<value>\d{3}[ .]\d\d[ .]\d{4})\b"
)
_NINO = r"\b[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] ?\d\d ?\d\d ?\d\d ?[A-D]\b"
_CARD = r"(?<![\w./+=-])[2-6]\d{3}(?:\d{9,15}|([ .-]{1,3}|\n)\d{4,6}(?:\1\d{3,5}){1,2})(?![\w]|[.-]\d)"
_ISSUER = r"4\d{12}|4\d{15}|(?:5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13}|3[068]\d{12}|62\d{17}"
_OTHER_NUMBER = (
    r"(?i)\b(?:part|sku|serial|model|item|ticket|imei|isbn|tracking|trace|timestamp|build|lot|batch|catalog\w*"
    r"|seed|version|product|invoice|p/n|po|ref|reference)(?:[ _](?:number|no|id|code))?(?: is)?\W{1,4}$"
)
_IBAN = r"(?i)\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b"
# Shapes that need no label, each with the python-stdnum module that knows its check digits.
_NATIONAL = {
    "br.cpf": r"\b\d{3}\.\d{3}\.\d{3}-\d\d\b",
    "es.dni": r"(?<![\w.-])\d{8}-?[A-Z](?![\w-])",
    "it.codicefiscale": r"\b[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]\b",
    "mx.curp": r"\b[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d\b",
    "cn.ric": r"(?<![\d.])[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dX](?!\d)",
    "fr.nir": r"\b[12] \d\d [01]\d \d[\dAB] \d{3} \d{3} \d\d\b",
    "ch.ssn": r"\b756\.\d{4}\.\d{4}\.\d\d\b",
    "se.personnummer": r"(?<![\w.-])(?:19|20)?\d\d[01]\d[0-3]\d-\d{4}(?![\w-])",
}

Matches = Iterator[re.Match[str]]


_SHAPES = [_LABELLED, _BORN, _ACCOUNT, _SSN, _SPACED_SSN, _NINO, _CARD, _IBAN, *_NATIONAL.values()]
_PATTERNS = Patterns(*_SHAPES)


def identifiers(text: str) -> Iterator[Hit]:
    matched: dict[str, list[re.Match[str]]] = {}
    for index, match in _PATTERNS.matches(text):
        matched.setdefault(_SHAPES[index], []).append(match)

    def find(pattern: str) -> Matches:
        return iter(matched.get(pattern, []))

    labelled = list(filter(_holds_a_number, find(_LABELLED)))
    found: dict[str, Matches] = {
        "an identity or account number": (each for each in labelled if not re.match(_OF_A_BANK, each[0])),
        "a date of birth": find(_BORN),
        BANK_ACCOUNT: chain(find(_ACCOUNT), (each for each in labelled if re.match(_OF_A_BANK, each[0]))),
        "a Social Security number": chain(_unlabelled(find(_SSN)), find(_SPACED_SSN)),
        "a National Insurance number": filter(_is_nino, _unlabelled(find(_NINO))),
        "a payment card number": _cards(_unlabelled(find(_CARD))),
        IBAN: filter(_is_iban, find(_IBAN)),
        "a national identity number": (
            match for module, pattern in _NATIONAL.items() for match in _national(module, find(pattern))
        ),
    }
    for what, matches in found.items():
        yield from (Hit("identifier", *_value_of(match), what) for match in matches)


def _value_of(match: re.Match[str]) -> tuple[int, int]:
    return match.span("value" if "value" in match.re.groupindex else 0)


def is_number(value: str) -> bool:
    """Enough digits for an identifier, and not a blanked one such as 000-00-0000."""
    digits = re.findall(r"\d", value)
    return len(digits) >= 6 and set(digits) != {"0"}


def is_test_card(number: str) -> bool:
    return re.sub(r"[ .-]", "", number) in word_list("test_cards")


def is_amount(value: str) -> bool:
    return bool(
        re.fullmatch(r"[-($£€]{0,2}(?:[1-9]\d{0,6}|[1-9]\d{4}000|[\d,.]+[.,](?:\d\d|\d{3}))\)?", value)
    )


def _holds_a_number(match: re.Match[str]) -> bool:
    label = match[0].removesuffix(match["value"])
    if is_amount(match["value"]) and re.fullmatch(rf"(?i)(?:{LEDGER_LINE})(?: is| was)?[^\w#]+", label):
        return False
    period_or_amount = r"^(?:19|20)\d\d[ .-]\d\d(?:\d\d|[.-]\d\d)?$|\.\d\d$"
    return is_number(match["value"]) and not re.search(period_or_amount, match["value"])


def _unlabelled(matches: Matches) -> Matches:
    return (match for match in matches if not re.search(_OTHER_NUMBER, before(match, 30)))


def _is_nino(match: re.Match[str]) -> bool:
    """Without its spaces it looks like any part number, so in a longer text it needs a word that tells."""
    told = re.search(r"(?i)\bni\b|insurance|employ|payroll|\btax|hmrc|\b(?:his|her|my)\b", before(match, 200))
    return " " in match[0] or len(match.string) < 500 or bool(told)


def _cards(matches: Matches) -> Matches:
    for match in _beyond_chance([(match, _is_card(match[0])) for match in matches]):
        years = re.fullmatch(r"(?:20\d\d\W*){4}", match[0])
        in_a_series = match[1] and re.match(r"(?: \d{4}){2}", after(match, 10))
        if not years and not in_a_series:
            yield match


def _is_card(number: str) -> bool:
    digits = re.sub(r"\D", "", number)
    return bool(re.fullmatch(_ISSUER, digits)) and _is_valid("luhn", digits)


def _national(module: str, matches: Matches) -> Matches:
    return _beyond_chance([(match, _is_valid(module, match[0])) for match in _unlabelled(matches)])


def _beyond_chance(checked: list[tuple[re.Match[str], bool]]) -> Matches:
    """One order number in ten has a valid check digit by luck. Among many that fail, only a label tells."""
    counts = Counter((len(match[0]), valid) for match, valid in checked)
    for match, valid in checked:
        lucky = counts[len(match[0]), False] >= max(5, 2 * counts[len(match[0]), True])
        if valid and (not lucky or re.search(r"(?i)card|visa|amex|\bcc\b|\bpan\b", before(match, 40))):
            yield match


def _is_iban(match: re.Match[str]) -> bool:
    """The pattern may have taken in the short words that follow the number."""
    groups = match[0].split()
    candidates = ("".join(groups[:count]) for count in range(len(groups), 0, -1))
    return any(len(number) >= 15 and _is_valid("iban", number, check_country=False) for number in candidates)


def _is_valid(module: str, number: str, **options: bool) -> bool:
    return bool(import_module(f"stdnum.{module}").is_valid(number, **options))
