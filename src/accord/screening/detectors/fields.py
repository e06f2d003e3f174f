"""What a heading says of the bare value under or beside it, in a table or a form."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from accord.domain.context import Sensitive
from accord.screening.detectors import contacts, identifiers, values
from accord.screening.detectors.health import CONDITION
from accord.screening.detectors.passwords import KEY
from accord.screening.detectors.pay import PAY
from accord.screening.detectors.people import person_in
from accord.screening.detectors.text import CONTACT
from accord.screening.detectors.words import word_list


class Field(NamedTuple):
    kind: Sensitive
    what: str
    heading: str
    holds: Callable[[str], object]
    needs_person: bool = True


def _is_amount(cell: str) -> object:
    return re.fullmatch(r"\D{0,8}[1-9][\d,.' ]{1,15}(?:[Ee]\+?\d\d?|[^\d%]{0,12})", cell)


def _is_filled(cell: str) -> object:
    return re.search(r"[A-Za-z]", cell) and not re.fullmatch(
        r"(?i)none|n/?a|no|null|str(?:ing)?|\[redacted\]?", cell
    )


def _is_identifier(cell: str) -> bool:
    return identifiers.is_number(cell) and len(cell) < 40


def _is_contact(cell: str) -> object:
    email = re.search(contacts.EMAIL, cell)
    return (
        contacts.is_personal(email)
        if email
        else re.search(rf"{contacts.STREET}|^\+?[\d ().-]{{8,20}}$", cell)
    )


def _is_password(cell: str) -> object:
    return (
        " " not in cell
        and not values.is_stand_in(cell)
        and (values.is_mixed(cell) or values.is_odd_word(cell))
    )


_AMOUNT = rf"(?!.*\b(?:range|band|min|max|budget|average|avg|median|grade|year$|date))(?:.* )?(?:{PAY}|pay)"
_ILLNESS = r"(?:\w+ )?(?:diagnos[ie]s|illness|medications?|disability|(?:medical|health) (?:condition|history|notes?))"
_NUMBER = r"(?: (?:number|no|num|id))?"
_LEDGER_LINE = rf"(?:\w+ )?(?:{identifiers.LEDGER_LINE})"
FIELDS = [
    Field("pay", "a person's pay", rf"{_AMOUNT}(?: .*)?|(?:annual )?income", _is_amount),
    Field("health", "a person's health", _ILLNESS, _is_filled),
    Field(
        "health",
        "a person's health",
        r"(?:\w+ )?(?:condition|reason|notes?|comments?|health|medical|treatment|status|absence)(?: for \w+)?",
        lambda cell: len(cell) < 80 and re.search(CONDITION, cell.lower()),
    ),
    Field(
        "identifier",
        "an identity or account number",
        rf"(?!{_LEDGER_LINE}$)(?:\w+ )?(?:{identifiers.LABEL}|sin){_NUMBER}",
        _is_identifier,
        needs_person=False,
    ),
    Field(
        "identifier",
        "an identity or account number",
        _LEDGER_LINE,
        lambda cell: _is_identifier(cell) and not identifiers.is_amount(cell),
        needs_person=False,
    ),
    Field(
        "identifier",
        "a date of birth",
        identifiers.BIRTH,
        lambda cell: re.search(identifiers.DATE, cell.lower()),
    ),
    Field(
        "credential",
        "a password",
        r"(?:\w+ )?(?:password|passwd|passphrase)",
        _is_password,
        needs_person=False,
    ),
    Field("credential", "a secret key", rf"(?:\w+ )?(?:{KEY})", values.is_random, needs_person=False),
    Field(
        "identifier",
        CONTACT,
        rf"(?:\w+ )?(?:e ?mail|(?:tele)?phone|mobile|cell|address)(?: address)?{_NUMBER}",
        _is_contact,
    ),
]
CUE = (
    r"salar|wage|bonus|comp|remun|sever|pay|earn|rate|base|income|gehalt|salai|sueldo|diagnos|ill|medic|disab|health"
    r"|condition|reason|note|comment|status|ssn|social|nation|pass|licen|number|dob|birth|secret|token|key|mail"
    r"|phone|mobile|cell|address|ni\b|iban|account|mrn|patient|aadh|cpf|dni|bsn|sin\b"
)
STAFF = r"employee|emp|staff|patient|person|worker|applicant|candidate|executive|mitarbeiter"
SURELY_PEOPLE = rf"(?:{STAFF})(?: (?:name|id|no|number))?|(?:first|last|given|family) ?name|surname"
# Towns and shops have given names too.
_OF_A_THING = (
    r"(?:.* )?(?:(?:store|site|branch|property|company|entity|product|project) name|city|town|state|location)"
)
_MAYBE_PEOPLE = r"(?:\w+ )?name|who|nom|nombre|customer|member|director|e ?mail|user"
# Such a column names who is in charge of a budget's line, not who is paid by it.
_ANSWERS_FOR_IT = r"owner|manager|lead|head|approv|responsible|contact|holder|author|\bby\b"


def heading_of(cell: str) -> str:
    """ "annualSalary (USD)" and "ANNUAL_SALARY" both begin "annual salary"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell[:60])
    return " ".join(re.findall(r"[a-z']+|\d+", spaced.lower()))


@lru_cache(maxsize=1024)
def fields_under(heading: str) -> list[Field]:
    if heading.count(" ") > 4 or not re.search(CUE, heading):
        return []
    return [field for field in FIELDS if re.fullmatch(field.heading, heading)]


def is_person(heading: str, cell: str) -> bool:
    cell = re.sub(r"[^\w\s,.'()@-]", "", cell).strip()
    if not cell or len(cell) > 60 or cell.lower().startswith(("total", "all", "average")):
        return False
    if re.fullmatch(SURELY_PEOPLE, heading):
        return bool(person_in(cell) or re.search(r"\d", cell) or heading.endswith("name"))
    if heading in ("name", "full name"):
        return bool(person_in(cell)) or _could_be_a_name(cell)
    if re.fullmatch(_OF_A_THING, heading):
        return False
    if re.fullmatch(_MAYBE_PEOPLE, heading):
        return person_in(cell) in ("P", "N")
    return person_in(cell) == "P" and not re.search(_ANSWERS_FOR_IT, heading)


def _could_be_a_name(cell: str) -> bool:
    """In another script, or in words that only look abstract, as "Sterling" does."""
    words = cell.lower().split()
    unknown = word_list("things").isdisjoint(words) and word_list("plain").isdisjoint(words)
    return (
        unknown
        and all(map(str.isalpha, words))
        and (len(words) == 2 or (len(words) < 4 and not cell.isascii()))
    )
