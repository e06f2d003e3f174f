"""A page before it is parsed: its encoding, and whether it is small enough."""

import re
from collections import Counter

from accord.inputs.text import Unreadable, decode

MAX_TAGS = 1_000_000
MAX_NESTED_TAGS = 1_000_000_000  # tags times their depth
_CHARSET = re.compile(rb"""(?i)<meta[^<>]{1,200}charset=["']?([\w-]+)""")
_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*)")
_SELF_CLOSING = {
    "br",
    "dd",
    "dt",
    "col",
    "hr",
    "img",
    "input",
    "li",
    "link",
    "meta",
    "option",
    "p",
    "td",
    "th",
    "tr",
}


def html_text(data: bytes, declared: str | None = None) -> str:
    """Pages often name an encoding and are then saved in another, so valid UTF-8 overrules the name."""
    named = _CHARSET.search(data[:4096])
    if len(data.decode(errors="ignore").encode()) == len(data):
        return decode(data)
    return decode(data, declared or (named[1].decode() if named else None))


def check_size(text: str) -> None:
    """A parser looks through all the open elements for each new one."""
    still_open: Counter[str] = Counter()
    tags = depth = work = 0
    for found in _TAG.finditer(text):
        closes, name = found[1], found[2].lower()
        if name not in _SELF_CLOSING and (not closes or still_open[name]):
            still_open[name] += (step := -1 if closes else 1)
            depth += step
        tags, work = tags + (not closes), work + depth
        if tags > MAX_TAGS or work > MAX_NESTED_TAGS:
            raise Unreadable(
                f"it passes the limit of {MAX_TAGS:,} elements, or tens of thousands are never closed"
            )
