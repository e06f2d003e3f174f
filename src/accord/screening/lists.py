"""Telling a list of people from the contact details that any letter, quote or contract has."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from accord.screening.detectors.contacts import PHONE, emails, is_personal
from accord.screening.detectors.text import CONTACT, Hit, before

FEWEST = 3  # people who make a list, if they fill half of the file
MANY = 10  # people who make a list anywhere, if they follow one another
APART = 200  # the most characters between two entries of a list
SIGNATURE = 120  # characters around a contact detail in which the others belong to the same person

# Those whom a mail is between, and the authors of a package.
_RECIPIENTS = r"(?im)^\W{0,4}(?:from|to|cc|bcc|reply-to|(?:author|maintainer)[\w-]{0,9}):.*(?:\n[ \t]+.*@.*)*"


def is_list(text: str, hits: list[Hit], *, short: bool = True) -> bool:
    """Whether these hits are the entries of a list of people. `short` lists count too."""
    if not hits:
        return False
    edges = [edge for header in re.finditer(_RECIPIENTS, text) for edge in header.span()]
    entries = sorted(
        (hit for hit in hits if not bisect_right(edges, hit.start) % 2), key=lambda hit: hit.start
    )
    breaks = [found.start() for found in re.finditer("\n", text)]
    lines = {bisect_right(breaks, hit.start) for hit in entries}
    filled = sum(bool(line.strip()) for line in text.split("\n"))
    if short and 2 * len(lines) >= filled and _people(text, entries, breaks) >= FEWEST:
        return True
    return any(_people(text, run, breaks) >= MANY for run in _runs(entries))


def other_contact_details(text: str, hits: list[Hit]) -> Iterator[Hit]:
    """Those that would stop nothing, but are masked with the rest: anyone's e-mail, and the numbers in a signature."""
    for email in emails(text):
        in_an_address = before(email, 1) in (":", "/") and not before(email, 7).endswith(("mailto:", "ail:"))
        if is_personal(email) and not in_an_address and not email["host"].startswith("example."):
            yield Hit("identifier", *email.span(), CONTACT)
    done = 0
    for hit in hits:
        if hit.what == CONTACT and hit.end + SIGNATURE // 2 > done:
            done = hit.end + SIGNATURE
            for phone in re.compile(PHONE).finditer(text, max(0, hit.start - SIGNATURE), done + SIGNATURE):
                if phone.start() < done:
                    yield Hit("identifier", *phone.span(), CONTACT)


def _runs(hits: list[Hit]) -> Iterator[list[Hit]]:
    run: list[Hit] = []
    for hit in hits:
        if run and hit.start - run[-1].end > APART:
            yield run
            run = []
        run.append(hit)
    yield run


def _people(text: str, hits: list[Hit], breaks: list[int]) -> int:
    """Each has an e-mail address of their own, or else a line. One number that a log repeats is one person."""
    emails = {value.lower() for hit in hits if "@" in (value := text[hit.start : hit.end])}
    lines = {bisect_right(breaks, hit.start) for hit in hits}
    return len(emails) or min(len(lines), len({text[hit.start : hit.end] for hit in hits}))
