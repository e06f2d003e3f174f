"""One field a line, as in a letter, YAML or JSON."""

import re
from collections.abc import Iterator

from accord.screening.detectors.fields import SURELY_PEOPLE, fields_under, heading_of, is_person
from accord.screening.detectors.people import tagged
from accord.screening.detectors.text import Hit, after, before

_ENTRY = (
    r"(?m)(?:^|(?<=[{,;.\t]))[ \t*+\"'-]{0,20}"
    r"(?P<label>[A-Za-z][\w ]{1,30})[\"'*]{0,2}[:\t][ *\"']{0,9}(?P<value>[^\n\t\"]{1,200})"
)


def forms(text: str) -> Iterator[Hit]:
    """Credentials and identity numbers need no person, and have rules of their own."""
    for entry in re.finditer(_ENTRY, text) if ":" in text or "\t" in text else []:
        value = entry["value"].rstrip(" ,.}]\r")
        signature = "@" in value  # as in a package's metadata
        for field in fields_under(heading_of(entry["label"])):
            if field.needs_person and not signature and field.holds(value) and _is_of_a_person(entry):
                yield Hit(field.kind, entry.start("value"), entry.start("value") + len(value), field.what)


def _is_of_a_person(entry: re.Match[str]) -> bool:
    around = before(entry, 300) + entry[0] + after(entry, 200)
    for label, value in set(re.findall(_ENTRY, around)):
        heading = heading_of(label)
        if re.fullmatch(f"{SURELY_PEOPLE}|(?:full )?name", heading) and _is_named(heading, value):
            return True
    # Under a letter's signature stand the office's number and address.
    above = [] if re.search(r"(?i)phone|address", entry["label"]) else before(entry, 120).split("\n")[-4:]
    return any(re.fullmatch(r"\W*P\W*", tagged(line)) for line in set(above))


def _is_named(heading: str, value: str) -> bool:
    return is_person(heading, value.split(",")[0].strip())
