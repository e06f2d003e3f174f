"""How text that is raised, lowered or struck out is written for a seat. It is the same in every format."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

RAISED, LOWERED = "^", "_"
STRUCK, WHITE = "struck out", "white text"
APART = " "  # for an equation, which must not run into a digit beside it
# These mean the same on the line as above it.
_NO_MARK = {"st", "nd", "rd", "th", "®", "™", "©", "°", "*", "**", "†", "‡"}


class Span(NamedTuple):
    text: str
    shift: str = ""  # RAISED, LOWERED, APART or none
    mark: str = ""  # STRUCK, WHITE or none


def marked(spans: Iterable[Span]) -> str:
    """Neighbours that look alike share one mark, since programs split runs of text at any point."""
    spans = list(spans)
    if not any(span.shift or span.mark for span in spans):
        return "".join(span.text for span in spans)
    runs = groupby((span for span in spans if span.text), lambda span: span.mark)
    return "".join(with_mark(_shifted(run), mark) for mark, run in runs)


def with_mark(text: str, mark: str) -> str:
    """Each line has its own mark, so that none can be taken for live text when it is read alone."""
    return "\n".join(_around(line, f"[{mark}: ", "]") for line in text.split("\n")) if mark else text


def _shifted(spans: Iterable[Span]) -> str:
    runs = [(shift, "".join(span.text for span in run)) for shift, run in groupby(spans, lambda s: s.shift)]
    padded = [("", ""), *runs, ("", "")]
    around = zip(padded, runs, padded[2:], strict=False)
    return "".join(
        _shift(shift, text, before[-1:], after[:1]) for (_, before), (shift, text), (_, after) in around
    )


def _shift(shift: str, text: str, before: str, after: str) -> str:
    if shift == APART:
        return " " * before.isalnum() + text + " " * after.isalnum()
    core = text.strip()
    if not shift or core in _NO_MARK:
        return text
    stands_alone = core.isalnum() and not (after.isalnum() and text == text.rstrip())
    bracketed = core.startswith(("(", "[")) and core.endswith((")", "]"))
    return _around(text, shift, "") if stands_alone or bracketed else _around(text, f"{shift}(", ")")


def _around(text: str, before: str, after: str) -> str:
    core = text.strip()
    return text.replace(core, f"{before}{core}{after}", 1) if core else text
