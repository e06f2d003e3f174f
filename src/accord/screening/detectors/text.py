"""Text as the detectors see it."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from accord.domain.context import Sensitive

LONGEST_SENTENCE = 600
OVERLAP = 150
CONTACT = "a person's contact details"

Spans = list[tuple[int, int]]

# Cyrillic and Greek letters that pass for Latin ones, then typographic punctuation and blank letters.
_TWINS = dict(
    zip(
        "\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0456\u0455\u0458\u0501\u0410\u0412\u0415\u041a\u041c"
        "\u041d\u041e\u0420\u0421\u0422\u0425\u0406\u0405\u0391\u0392\u0395\u0399\u039a\u039c\u039d\u039f"
        "\u03a1\u03a4\u03bf\u03b1\u2018\u2019\u02bc\u201c\u201d\u201e\u00ab\u00bb\u2212\u2028\u2029\u3164",
        'aeopcyxisjdABEKMHOPCTXISABEIKMNOPToa\'\'\'"""""-   ',
        strict=True,
    )
)
_NOT_ASCII = r"[^\x00-\x7f]+"
_LEGAL = r"(?i)\b(?:shall(?! (?:we|i)\b)|here(?:by|under|in)|in the event|his or her|he or she|agrees to)\b"
_SENTENCE_END = (
    r"[.!?](?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Mx|Dr|St|No|no)\.)(?<!\bMrs\.)(?<!\bProf\.)\s+"
    # A line break ends a sentence unless the line looks wrapped.
    r"|\n(?! {0,8}[a-z$£€])(?<![^\n\t|]{45}[a-z]\n)|\n\s*\n"
)


class Hit(NamedTuple):
    kind: Sensitive
    start: int
    end: int
    what: str


def fold(text: str) -> str:
    """Without accents, widths, invisible characters and look-alike letters. Line breaks survive."""
    return (
        text
        if text.isascii()
        else re.sub(_NOT_ASCII, lambda run: "".join(map(_folded_character, run[0])), text)
    )


def unfolding(text: str) -> Callable[[int, int], tuple[int, int]]:
    """A function from a span of `fold(text)` to the same span in `text`."""
    # After each character that folding makes longer or shorter: its offset in the folded text, and as written.
    folded, written = [0], [0]
    for run in re.finditer(_NOT_ASCII, text):
        for at, character in enumerate(run[0], run.start()):
            if (length := len(_folded_character(character))) != 1:
                folded.append(folded[-1] + at - written[-1] + length)
                written.append(at + 1)

    def source(at: int) -> int:
        mark = bisect_right(folded, at) - 1
        found = written[mark] + at - folded[mark]
        return min(found, written[mark + 1] - 1) if mark + 1 < len(written) else found

    return lambda start, end: (source(start), source(max(start, end - 1)) + 1)


@lru_cache(maxsize=4096)
def _folded_character(character: str) -> str:
    if "\U000e0020" <= character <= "\U000e007e":  # tag characters are invisible, but a model reads them
        return chr(ord(character) - 0xE0000)
    if character in "\u2013\u2014":
        return "-" if character == "\u2013" else " - "
    parts = _TWINS.get(character) or unicodedata.normalize("NFKD", character)
    return "".join(map(_folded_part, parts))


def _folded_part(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Nd":
        return str(unicodedata.digit(character))
    return {"Mn": "", "Cf": "", "Pd": "-"}.get(category, _TWINS.get(character, character))


def sentences(text: str) -> Iterator[tuple[int, str]]:
    """Each with its offset. An endless one comes in overlapping pieces."""
    start = 0
    for end in [*(match.end() for match in re.finditer(_SENTENCE_END, text)), len(text)]:
        for at in range(start, max(start + 1, end - OVERLAP), LONGEST_SENTENCE - OVERLAP):
            yield at, text[at : min(end, at + LONGEST_SENTENCE)]
        start = end


def is_a_clause(sentence: str) -> bool:
    """A contract's or a policy's terms say what is to happen to anyone, not what is so of someone."""
    return bool(re.search(_LEGAL, sentence))


def before(match: re.Match[str], length: int) -> str:
    return match.string[max(0, match.start() - length) : match.start()]


def after(match: re.Match[str], length: int) -> str:
    return match.string[match.end() : match.end() + length]
