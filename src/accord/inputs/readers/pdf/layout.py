"""A page's words as lines of text. Columns of prose follow one another, and a table's columns keep their places."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, chain, compress, groupby, pairwise
from typing import NamedTuple

from accord.inputs.readers.marks import LOWERED, RAISED, STRUCK, Span, marked

# Distances are in units of the font's size.
SPACE, WIDE_SPACE = 0.15, 0.25
CELL_GAP, FIGURE_GAP = 0.9, 0.4  # the least space between two cells, and between two that hold figures
PARAGRAPH_GAP = 1.9
MAX_WIDTH = 240  # characters that a page's width is spread over
PROSE_WORDS, PROSE_LINES = 4, 3  # the least that makes a column of prose
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_CURRENCIES = ("$", "€", "£", "¥")


class Word(NamedTuple):
    """Measured along its own direction, with heights rising up the page."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    turn: int = 0
    joined: bool = False  # no space stands before it
    unnamed: bool = False  # its font does not say which characters it draws
    rule: tuple[float, float] | None = None  # the ends of a line that runs through it


@dataclass(slots=True)
class _Phrase:
    """Words that follow one another with no wide gap: a line of prose, or of one cell."""

    words: list[Word]
    order: int
    left: float
    right: float
    baseline: float
    size: float

    def take(self, word: Word) -> bool:
        size = self.size if self.size > word.size else word.size
        if not -size * 0.6 < word.baseline - self.baseline < size * 0.6:
            return False
        last, gap = self.words[-1], (word.left - self.right) / size
        if gap > CELL_GAP or last.left - word.right > size * CELL_GAP:
            return False
        if gap > FIGURE_GAP and _is_figure(last.text) and _is_figure(word.text):
            return False
        self.words.append(word)
        self.left, self.right = min(self.left, word.left), max(self.right, word.right)
        if word.size > self.size * 1.1:
            self.baseline, self.size = word.baseline, word.size
        return True

    @property
    def is_prose(self) -> bool:
        return len(self.words) >= PROSE_WORDS or self.right - self.left > 12 * self.size


_Row = list[_Phrase]


def page_text(words: list[Word]) -> str:
    """Text in another direction, such as a watermark or a note up the margin, comes after the rest."""
    turns = Counter(word.turn for word in words).most_common()
    blocks = (block for turn, _ in turns for block in _blocks(_phrases([w for w in words if w.turn == turn])))
    return "\n\n".join(map(_block_text, blocks)).strip("\n")


def _phrases(words: list[Word]) -> list[_Phrase]:
    phrases: list[_Phrase] = []
    for word in words:
        if not (phrases and phrases[-1].take(word)):
            phrases.append(_Phrase([word], len(phrases), word.left, word.right, word.baseline, word.size))
    return phrases


def _is_figure(text: str) -> bool:
    return text.strip("()%-\u2212$€£¥").replace(",", "").replace(".", "").isdigit() and text[-1] not in ",."


def _rows(phrases: list[_Phrase]) -> list[_Row]:
    rows: list[_Row] = []
    anchor = None
    for phrase in sorted(phrases, key=lambda each: -each.baseline):
        if anchor and anchor.baseline - phrase.baseline < 0.5 * min(
            max(anchor.size, phrase.size), 2 * phrase.size
        ):
            rows[-1].append(phrase)
            anchor = phrase if phrase.size > anchor.size * 1.1 else anchor
        else:
            rows.append([anchor := phrase])
    return [sorted(row, key=lambda each: each.left) for row in rows]


def _blocks(phrases: list[_Phrase], depth: int = 0) -> Iterator[list[_Row]]:
    """The page in reading order, cut wherever columns of prose stand side by side."""
    rows = _rows(phrases)
    edges = Counter(round(phrase.left) for phrase in phrases if phrase.is_prose).most_common(
        6 if depth < 6 else 0
    )
    for edge in sorted(edge - 2 for edge, count in edges if count >= PROSE_LINES):
        runs = [(clear, list(run)) for clear, run in groupby(rows, lambda row, x=edge: _is_clear(row, x))]  # type: ignore[misc]
        sides = [
            _sides([phrase for row in run for phrase in row], edge) if clear else None for clear, run in runs
        ]
        if not any(sides):
            continue
        rest: list[_Phrase] = []
        for (_, run), split in zip(runs, sides, strict=True):
            if split:
                yield from (block for part in (rest, *split) if part for block in _blocks(part, depth + 1))
                rest = []
            else:
                rest += [phrase for row in run for phrase in row]
        yield from _blocks(rest, depth + 1) if rest else ()
        return
    yield rows


def _is_clear(row: _Row, edge: float) -> bool:
    return not any(phrase.left < edge < phrase.right for phrase in row)


def _sides(phrases: list[_Phrase], edge: float) -> tuple[list[_Phrase], list[_Phrase]] | None:
    """Prose is drawn one column after the other, whereas a table's cells alternate between the sides."""
    left, right = (
        [each for each in phrases if each.left < edge],
        [each for each in phrases if each.left >= edge],
    )
    for side in (left, right):
        prose = sum(phrase.is_prose for phrase in side)
        if prose < PROSE_LINES or prose * 4 < len(side):
            return None
    drawn = sorted(phrases, key=lambda phrase: phrase.order)
    changes = sum((one.left < edge) != (other.left < edge) for one, other in pairwise(drawn))
    return (left, right) if changes <= 2 + len(phrases) // 30 else None


def _block_text(rows: list[_Row]) -> str:
    lines = [[(phrase, _phrase_text(phrase)) for phrase in _rejoined(row)] for row in rows]
    cells = [cell for line in lines if len(line) > 1 for cell in line]
    start = min(row[0].left for row in rows)
    # The width of a narrow character, so that a cell seldom pushes the next one out of its column.
    widths = sorted((phrase.right - phrase.left) / len(text) for phrase, text in cells if len(text) > 3)
    span = max(row[-1].right for row in rows) - start
    unit = max(widths[len(widths) // 10] if widths else rows[0][0].size / 2, span / MAX_WIDTH, 0.01)
    in_place = [
        len(line) > 1 or bool(cells and line[0][0].left - start > 6 * line[0][0].size) for line in lines
    ]
    spread = iter(_squeezed([_spread(line, start, unit) for line in compress(lines, in_place)]))
    texts = []
    for above, line, is_spread in zip([None, *lines], lines, in_place, strict=False):
        first = line[0][0]
        if above and above[0][0].baseline - first.baseline > PARAGRAPH_GAP * first.size and len(line) == 1:
            texts.append("")
        texts.append(next(spread) if is_spread else line[0][1])
    return "\n".join(texts)


def _rejoined(row: _Row) -> _Row:
    """Parts of a line may be drawn far apart in time, as a footnote mark often is."""
    joined = row[:1]
    for phrase in row[1:]:
        last = joined[-1]
        size = max(last.size, phrase.size)
        if (
            len(last.words) == 1
            and last.words[0].text in _CURRENCIES
            and phrase.words[0].text.lstrip("(-")[:1].isdigit()
        ):
            # Accounts set the sign at the far edge of its figure's column.
            first = phrase.words[0]._replace(text=last.words[0].text + phrase.words[0].text)
            joined[-1] = replace(phrase, words=[first, *phrase.words[1:]], left=phrase.left - size / 2)
        elif -0.5 * size < phrase.left - last.right < 0.4 * size < min(last.size, phrase.size):
            main = max(last, phrase, key=lambda each: each.size)
            joined[-1] = _Phrase(
                last.words + phrase.words, 0, last.left, phrase.right, main.baseline, main.size
            )
        else:
            joined.append(phrase)
    return joined


def _spread(line: list[tuple[_Phrase, str]], start: float, unit: float) -> list[tuple[int, str]]:
    """Each cell with the character at which it begins."""
    cells, free = [], 0
    for phrase, text in line:
        column = max(round((phrase.left - start) / unit), free)
        cells.append((column, text))
        free = column + len(text) + 2
    return cells


def _squeezed(lines: list[list[tuple[int, str]]]) -> Iterator[str]:
    """Space that is empty from top to bottom shrinks to two characters."""
    used = bytearray(max((column + len(text) + 2 for line in lines for column, text in line), default=0))
    for column, text in chain.from_iterable(lines):
        used[column : column + len(text) + 2] = b"\1" * (len(text) + 2)
    moved = [0, *accumulate(used)]
    for line in lines:
        ends = [0, *(moved[column] + len(text) for column, text in line)]
        yield "".join(
            " " * (moved[column] - end) + text for end, (column, text) in zip(ends, line, strict=False)
        )


def _phrase_text(phrase: _Phrase) -> str:
    words = phrase.words
    first = words[0]
    if RIGHT_TO_LEFT.search(plain := " ".join(word.text for word in words)):
        words = _reading_order(words)
    elif all(w.baseline == first.baseline and not w.joined and not w.rule for w in words):
        return plain
    spans: list[Span] = []
    for last, word in zip([None, *words], words, strict=False):
        # A line that strikes text out ends where the text does. A chart's or a table's runs on.
        struck = bool(
            word.rule and word.rule[0] > phrase.left - word.size and word.rule[1] < phrase.right + word.size
        )
        shift = _shift(word, phrase)
        if last and _is_spaced(last, word):
            spans.append(Span(" ", shift * (shift == spans[-1].shift), spans[-1].mark * struck))
        spans.append(Span(word.text, shift, STRUCK * struck))
    return marked(spans)


def _reading_order(words: list[Word]) -> list[Word]:
    """Of a line with Arabic or Hebrew in it, which programs draw in either direction."""
    placed = sorted(words, key=lambda word: word.left)
    runs = [
        (leftward, list(run))
        for leftward, run in groupby(placed, lambda w: bool(RIGHT_TO_LEFT.search(w.text)))
    ]
    letters = sum(
        sum(map(str.isalpha, word.text)) * (1 if leftward else -1) for leftward, run in runs for word in run
    )
    return [
        word for leftward, run in runs[:: -1 if letters > 0 else 1] for word in run[:: -1 if leftward else 1]
    ]


def _is_spaced(last: Word, word: Word) -> bool:
    """PDFium also breaks a word where the baseline moves, so there the gap decides."""
    gap = max(word.left - last.right, last.left - word.right) / max(word.size, last.size)
    if last.baseline == word.baseline and not (
        RIGHT_TO_LEFT.search(last.text) and RIGHT_TO_LEFT.search(word.text)
    ):
        return not word.joined or gap > WIDE_SPACE
    return gap > SPACE


def _shift(word: Word, phrase: _Phrase) -> str:
    rise = (word.baseline - phrase.baseline) / phrase.size
    if word.size < phrase.size * 0.9:
        return RAISED if rise > 0.15 else LOWERED if rise < -0.1 else ""
    return RAISED if rise > 0.28 and len(word.text) < 4 else ""
