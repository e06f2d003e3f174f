"""Documents that were filed with the SEC, and so are public, whatever stamps their pages still bear."""

import re

from accord.screening.detectors.scanning import Patterns
from accord.screening.detectors.text import Hit

COVER = 3000  # characters

_COVER = r"(?is)securities\s+and\s+exchange\s+commission.{0,200}?\b(?:form\s+(?:10-[KQ]|[68]-K|20-F)|schedule\s+14A)"
# Material contracts are numbered 10, and press releases 99.
_EXHIBIT = r"(?i)\bexhibit\s+(?:10|99)\s?[.(-]\s?\w"
# The notice on a copy from which the secrets have been cut so that it can be published.
_LEGENDS = Patterns(
    r"(?i)confidential\s+treatment\s+(?:has\s+been\s+|is\s+being\s+)?requested",
    r"(?i)filed\s+separately\s+with\s+the\s+(?:securities|commission|sec\b)",
    r"(?i)\bnot\s+material\s+and\s[^.]{0,80}(?:competitive(?:ly)?\s+harm|private\s+or\s+confidential)",
)


def is_report(text: str) -> bool:
    """An annual, quarterly or current report, or a proxy statement."""
    return bool(re.search(_COVER, _opening(text)[:COVER]))


def stale_stamps(text: str, stamps: list[Hit]) -> bool:
    """Whether filing has overtaken these markings. A draft, or a copy that was stamped afterwards, is still secret."""
    if not stamps or not re.search(r"\w", text[: stamps[0].start].rpartition("\n")[0]):
        return False
    if any(re.search(r"(?i)\bdraft\b", text[max(0, hit.start - 80) : hit.end + 80]) for hit in stamps):
        return False
    if is_report(text):
        # A stamp in a header or a footer is on every page; one in an attached contract is not.
        return stamps[0].start > COVER and stamps[-1].end < len(text) - 200
    return bool(re.search(_EXHIBIT, _opening(text)[:500]) or any(_LEGENDS.matches(text)))


def _opening(text: str) -> str:
    """Without the padding and the rules that lay out a title page."""
    return re.sub(r"[\s_]+", " ", text[: 10 * COVER])
