"""Checking a seat's quotations and numbers against the material."""

import csv
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from accord.decide.verdict.numbers import Values, readings_of, values_in
from accord.domain.context import Document, Passage

QUESTION = "the question"  # its name, where it is quoted

# Signed numbers, words, and the symbols that change a meaning. Other punctuation and spacing may differ.
_CJK = "\u2e80-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"((?<![\w-])-)?(\d+(?:[.,]\d+)*)|([{_CJK}]|[^\W\d_{_CJK}]+|[%$€£¥<>=≤≥])")
_RAISED = re.compile("[⁰¹²³⁴-⁹]+")
_BROKEN_WORD = re.compile(r"(?<=[^\W\d_])[-\u00ad]\n(?=[a-z])")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*(?:\n|(?=[-*#|]))")
_PLACE_MARK = re.compile(r"^\s*\[[^\]\n]{1,60}\]", re.MULTILINE)


class Source(NamedTuple):
    document: str
    place: str

    def __str__(self) -> str:
        return f"{self.document}, {self.place}"


class Material:
    def __init__(
        self, documents: Sequence[Document], question: str = "", options: Sequence[str] = ()
    ) -> None:
        asked = Document(name=QUESTION, passages=[Passage(text="\n".join([question, *options]))])
        self._documents = [*documents, asked]
        self._found: dict[tuple[str, str], Source | None] = {}

    def find(self, quote: str, document: str = "") -> Source | None:
        """Where the quotation stands. Of several places, one in `document` is taken."""
        if (quote, document) not in self._found:
            spellings = (quote, _PLACE_MARK.sub("", quote), _as_cells(quote))
            wanted = [_Words.of(text) for text in dict.fromkeys(spellings)]
            indexes = sorted(
                self._indexes, key=lambda index: (index.name != document, not is_named(index.name, document))
            )
            sources = (index.find(words) for words in wanted if words.pattern for index in indexes)
            self._found[quote, document] = next(filter(None, sources), None)
        return self._found[quote, document]

    def cite(self, quote: str, document: str = "") -> str | None:
        return str(source) if (source := self.find(quote, document)) else None

    @cached_property
    def values(self) -> Values:
        return Values(value for each in self._documents for value in values_in(_whole(each)))

    def sentences(self) -> list[str]:
        parts = (part for document in self._documents for part in _SENTENCE_END.split(_whole(document)))
        tidy = (" ".join(part.split()).lstrip("-*# ") for part in parts)
        return list(dict.fromkeys(sentence for sentence in tidy if len(sentence.split()) > 3))

    @cached_property
    def _indexes(self) -> list["_Index"]:
        """A seat may mend a word that a page breaks, or leave out a cell's note, so those are searched both ways."""
        indexes = []
        for document in self._documents:
            stretches = list(_stretches(document))
            tidy = [(at, _BROKEN_WORD.sub("", text)) for at, text in stretches if not at.endswith(" note")]
            readings = [stretches, *[tidy] * (tidy != stretches)]
            if _is_csv(document):
                readings.append([(at, _as_cells(text)) for at, text in stretches])
            indexes += [_Index(document.name, each) for each in readings]
        return indexes


def _is_csv(document: Document) -> bool:
    """By its name or, if it was piped or saved as plain text, by first lines with the same number of cells."""
    lines = document.passages[0].text.split("\n", 3)[:3] if document.passages else []
    widths = {len(row) for row in csv.reader(line[:10_000].replace("\r", "") for line in lines)}
    return document.name.lower().endswith(".csv") or (
        len(lines) == 3 and len(widths) == 1 and min(widths) > 1
    )


def _as_cells(text: str) -> str:
    """In a CSV row a comma outside quotes ends a cell, so `60000,1200` is two numbers, and either may be quoted."""
    parts = text.split('"')
    parts[::2] = [part.replace(",", " ") for part in parts[::2]]
    return '"'.join(parts)


def is_named(document: str, said: str) -> bool:
    """A seat may give a file's name without its folder, or the name of its copy in a data room."""
    return said.removesuffix(".txt").endswith(document.rpartition("/")[2].removesuffix(".txt"))


class _Words(NamedTuple):
    """A text as its words, with `#` for each number, so that a number may be spelled in another way."""

    pattern: str
    numbers: list[str]

    @classmethod
    def of(cls, text: str) -> "_Words":
        if not text.isascii():
            # Folded as it stands, "$40¹" would read as $401.
            text = unicodedata.normalize("NFKC", _RAISED.sub(r" \g<0>", text))
            text = text.replace("\u2212", "-").replace("\u00ad", "")
        tokens = _TOKEN.findall(text.casefold())
        pattern = " ".join(word or f"{sign}#" for sign, _, word in tokens)
        return cls(pattern, [digits for _, digits, _ in tokens if digits])


class _Index:
    """A document as one string of words, with the place where each stretch starts."""

    def __init__(self, name: str, stretches: Sequence[tuple[str, str]]) -> None:
        self.name = name
        self._starts: list[int] = []
        self._places: list[str] = []
        self._numbers: list[str] = []
        parts, length = [], 0
        for place, text in stretches:
            if (words := _Words.of(text)).pattern:
                self._starts.append(length)
                self._places.append(place)
                self._numbers += words.numbers
                parts.append(words.pattern)
                length += len(words.pattern) + 1
        self._text = f" {' '.join(parts)} "
        self._number_starts = [found.start() for found in re.finditer("#", self._text)]

    def find(self, words: _Words) -> Source | None:
        at = -1
        while (at := self._text.find(f" {words.pattern} ", at + 1)) >= 0:
            nth = bisect_left(self._number_starts, at)
            if all(map(_same_number, words.numbers, self._numbers[nth : nth + len(words.numbers)])):
                ends = (at, at + len(words.pattern) - 1)
                first, last = (self._places[bisect_right(self._starts, spot) - 1] for spot in ends)
                return Source(self.name, first if first == last else f"{first} to {last}")
        return None


def _same_number(quoted: str, stated: str) -> bool:
    """A value with many decimals, as in a computed cell, may be quoted rounded. A price may not."""
    if quoted == stated:
        return True
    return any(
        said.value == exact.value
        or (exact.decimals > 3 and abs(said.value - exact.value) <= 0.5 / 10**said.decimals)
        for said in readings_of(quoted)
        for exact in readings_of(stated)[:1]
    )


def _stretches(document: Document) -> Iterator[tuple[str, str]]:
    for passage in document.passages:
        if passage.place:
            yield passage.place, passage.text
        else:
            yield from ((f"line {n}", line) for n, line in enumerate(passage.text.split("\n"), 1))


def _whole(document: Document) -> str:
    return "".join(passage.joint + passage.text for passage in document.passages)
