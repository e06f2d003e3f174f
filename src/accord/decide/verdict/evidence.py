"""Checking a seat's quotations and figures against the material."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from accord.domain.context import Document

# Words, signed numbers, and the symbols that change a meaning. Other punctuation and spacing may differ.
_CJK = "\u2e80-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"(?:(?<![\w-])-)?\d+(?:[.,]\d+)*|[{_CJK}]|[^\W\d_{_CJK}]+|[%$€£¥<>=≤≥]")
# A year, an id such as Q3 or O1, and a single digit with no unit are not what a reader would rely on.
FIGURE = re.compile(r"(?<![\w.,])[$€£¥]?(\d+(?:[.,]\d+)*)(?:\s?%|(?:[kKmMbBx]|bn)\b)?(?!\w)")
_TRIVIAL = re.compile(r"\d|(?:19|20)\d\d")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
# Any text holds a 4 or a 12 somewhere, so that is no source for "$4M" or "12%".
_SHORT_AMOUNT = re.compile(
    r"(?i)(?<![\d.,])(\d\d?)(?:\.0+)?\s?(%|per ?cent|(?:[kmbx]|mm|bn|thousand|million|billion|times)\b)"
)
_UNITS = {"percent": "%", "per cent": "%", "thousand": "k", "times": "x"}
_ZEROS = {"k": 3, "m": 6, "b": 9}
_BROKEN_WORD = re.compile(r"(?<=[^\W\d_])[-\u00ad]\n(?=[a-z])")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*(?:\n|(?=[-*#|]))")


class Material:
    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents

    def cite(self, quote: str) -> str | None:
        """Where the quotation stands, or None if it stands nowhere."""
        wanted = _words(quote)
        if not wanted:
            return None
        return next(filter(None, (index.cite(wanted) for index in self._indexes)), None)

    def unchecked(self, texts: Iterable[str]) -> list[str]:
        """The figures in these texts that the material does not state."""
        figures = (
            found for text in texts for found in FIGURE.finditer(text) if not _TRIVIAL.fullmatch(found[0])
        )
        return list(dict.fromkeys(found[0] for found in figures if not self._states(found)))

    def sentences(self) -> list[str]:
        parts = (part for document in self._documents for part in _SENTENCE_END.split(_whole(document)))
        tidy = (" ".join(part.split()).lstrip("-*# ") for part in parts)
        return list(dict.fromkeys(sentence for sentence in tidy if len(sentence.split()) > 3))

    def _states(self, figure: re.Match[str]) -> bool:
        if not (short := _SHORT_AMOUNT.search(figure[0])):
            return _plain_number(figure[1]) in self._numbers
        number, unit = _amount(short)
        in_full = unit in _ZEROS and number + "0" * _ZEROS[unit] in self._numbers
        return in_full or (number, unit) in self._amounts

    @cached_property
    def _indexes(self) -> list["_Index"]:
        """A seat may mend a word that a page breaks across lines, so such a document is searched both ways."""
        mended = [_Index(each, mend=True) for each in self._documents if _BROKEN_WORD.search(_whole(each))]
        return [*map(_Index, self._documents), *mended]

    @cached_property
    def _amounts(self) -> set[tuple[str, str]]:
        return {_amount(found) for each in self._documents for found in _SHORT_AMOUNT.finditer(_whole(each))}

    @cached_property
    def _numbers(self) -> set[str]:
        found = (_NUMBER.findall(_whole(document)) for document in self._documents)
        # "10,20" is one number in prose and two in a CSV.
        return {_plain_number(part) for numbers in found for n in numbers for part in (n, *n.split(","))}


class _Index:
    """A document as one string of words, with the place where each stretch starts."""

    def __init__(self, document: Document, mend: bool = False) -> None:
        self._name = document.name
        self._starts: list[int] = []
        self._places: list[str] = []
        parts, length = [], 0
        for place, text in _stretches(document):
            if words := _words(_BROKEN_WORD.sub("", text) if mend else text):
                self._starts.append(length)
                self._places.append(place)
                parts.append(words)
                length += len(words) + 1
        self._text = f" {' '.join(parts)} "

    def cite(self, words: str) -> str | None:
        at = self._text.find(f" {words} ")
        if at < 0:
            return None
        first, last = (
            self._places[bisect_right(self._starts, spot) - 1] for spot in (at, at + len(words) - 1)
        )
        return f"{self._name}, {first if first == last else f'{first} to {last}'}"


def _stretches(document: Document) -> Iterator[tuple[str, str]]:
    for passage in document.passages:
        if passage.place:
            yield passage.place, passage.text
        else:
            yield from ((f"line {n}", line) for n, line in enumerate(passage.text.split("\n"), 1))


def _words(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().replace("\u2212", "-").replace("\u00ad", "")
    return " ".join(_TOKEN.findall(text))


def _whole(document: Document) -> str:
    return "".join(passage.joint + passage.text for passage in document.passages)


def _amount(found: re.Match[str]) -> tuple[str, str]:
    unit = found[2].lower()
    return found[1], _UNITS.get(unit, unit[0])


def _plain_number(number: str) -> str:
    number = number.replace(",", "")
    return number.rstrip("0").rstrip(".") if "." in number else number
