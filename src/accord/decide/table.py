"""The options against the criteria: code's marks and sources on the writer's table, or a table of code's own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from accord.decide.results import Cell as Entry
from accord.decide.results import Criterion, Decision
from accord.decide.verdict.cases import words_of
from accord.decide.verdict.figures import stated_in
from accord.reports.blocks import Block, Bullets, Cell, Comparison, Item, Tone, WithBold, bold_parts

MOST_COLUMNS = 5
_NAMED = 2  # a heading that names an option counts for as much as two of its cells, and that much is needed
_TONES: dict[str, Tone] = {"yes": "", "partly": "warn", "no": "warn", "not_applicable": ""}

Place = tuple[int, int, int]  # a block, a row and a column


class _Spot(NamedTuple):
    place: Place
    text: str
    across: str  # the heading that crosses its line


class _Line(NamedTuple):
    """A row or a column of one of the writer's tables, either of which may stand for an option."""

    heading: str
    spots: list[_Spot]


def option_name(option: str, words: Mapping[str, str]) -> str:
    return words[option] if option in ("yes", "no") else option


class OptionsTable:
    """The comparison of one decision.

    Args:
        written: The writer's page.
        words: The memo's fixed words, in its language.
        marked: Marks the numbers in a text that have no source.
    """

    def __init__(
        self,
        decision: Decision,
        written: Sequence[Block],
        words: Mapping[str, str],
        marked: Callable[[str], str],
    ) -> None:
        self._decision, self._written, self._words, self._marked = decision, written, words, marked
        self._entries = [(row, cell) for row in decision.comparison for cell in row.cells]
        lines = list(_lines(written))
        self._spots = {option: self._spots_of(option, lines) for option in decision.options}
        self._judged = {
            spot.place: (row, entry) for row, entry in self._entries if (spot := self._spot_of(row, entry))
        }

    def annotated(self) -> list[Block]:
        """The writer's page, with a verdict and a source on each cell that code can trace."""
        blocks = list(self._written)
        for at, block in enumerate(blocks):
            if isinstance(block, Comparison):
                rows = [
                    [self._annotated(cell, (at, down, along)) for along, cell in enumerate(row)]
                    for down, row in enumerate(block.rows)
                ]
                blocks[at] = replace(block, rows=rows)
        return blocks

    def unmarked_failures(self) -> Bullets:
        """Each failure of a mandatory criterion by an option whose own cells show none."""
        shown = {entry.option for row, entry in self._judged.values() if row.fails(entry.option)}
        shown |= {option for option, spots in self._spots.items() if any(map(self._says_it_fails, spots))}
        return Bullets(
            [
                Item(
                    self._marked(f"{self._criterion(row)}: {entry.text}"),
                    f"✗ {option_name(entry.option, self._words)}.",
                )
                for row, entry in self._entries
                if row.fails(entry.option) and entry.option not in shown
            ]
        )

    def whole(self, chosen: str | None) -> Comparison:
        criteria, options = self._decision.comparison, self._decision.options
        names = [Cell(self._marked(self._criterion(each))) for each in criteria]
        rows = [[self._own_cell(criterion, option) for option in options] for criterion in criteria]
        marks = {chosen: "✓ "} | {
            entry.option: "✗ " for row, entry in self._entries if row.fails(entry.option)
        }
        titles = [marks.get(each, "") + option_name(each, self._words) for each in options]
        if len(options) > MOST_COLUMNS and criteria:
            columns = zip(titles, zip(*rows, strict=True), strict=True)
            return Comparison(
                ["", *(each.text for each in names)], [[Cell(title), *row] for title, row in columns]
            )
        return Comparison(["", *titles], [[name, *row] for name, row in zip(names, rows, strict=True)])

    def _spots_of(self, option: str, lines: Sequence[_Line]) -> list[_Spot]:
        """The cells of the line that fits the option best. None, if no line clearly does."""
        texts = [self._marked(entry.text) for _, entry in self._entries if entry.option == option]
        name = set() if option in ("yes", "no") else set(words_of(option))

        def fit(line: _Line) -> int:
            heading = set(words_of(line.heading))
            is_named = bool(name and heading) and (name <= heading or heading <= name)
            return _NAMED * is_named + sum(
                any(_repeats(spot.text, text) for spot in line.spots) for text in texts
            )

        fits = list(map(fit, lines))
        best = max(fits, default=0)
        return lines[fits.index(best)].spots if best >= _NAMED and fits.count(best) == 1 else []

    def _spot_of(self, criterion: Criterion, entry: Entry) -> _Spot | None:
        text, name = self._marked(entry.text), set(words_of(criterion.name))
        alike = [spot for spot in self._spots.get(entry.option, []) if text and spot.text == text]
        return max(alike, key=lambda spot: len(name.intersection(words_of(spot.across))), default=None)

    def _says_it_fails(self, spot: _Spot) -> bool:
        return spot.text.casefold().startswith(("✗", self._words["fails"].casefold()))

    def _annotated(self, cell: Cell, place: Place) -> Cell:
        if place in self._judged:
            return _with_verdict(cell.text, *self._judged[place])
        return replace(cell, source="computed") if stated_in(cell.text, self._decision.figures) else cell

    def _own_cell(self, criterion: Criterion, option: str) -> Cell:
        if not (entry := next((each for each in criterion.cells if each.option == option), None)):
            return Cell("")
        text, fails = self._marked(entry.text), self._words["fails"]
        if criterion.fails(option) and not text.casefold().startswith(fails.casefold()):
            text = f"{fails}: {text}"
        return _with_verdict(text, criterion, entry)

    def _criterion(self, criterion: Criterion) -> str:
        must = self._words["must"]
        is_unsaid = criterion.mandatory and must.casefold() not in criterion.name.casefold()
        return f"{criterion.name} ({must})" if is_unsaid else criterion.name


def _lines(written: Sequence[Block]) -> Iterator[_Line]:
    for at, table in enumerate(written):
        if isinstance(table, Comparison):
            rows, columns = list(enumerate(table.rows)), list(enumerate(table.header))[1:]
            for down, row in rows:
                yield _Line(row[0].text, [_Spot((at, down, n), row[n].text, name) for n, name in columns])
            for n, name in columns:
                yield _Line(name, [_Spot((at, down, n), row[n].text, row[0].text) for down, row in rows])


def _repeats(cell: str, entry: str) -> bool:
    """An entry may join two cells of the page."""
    return cell == entry or (len(cell) > 3 and cell in entry)


def _with_verdict(text: str, criterion: Criterion, entry: Entry) -> Cell:
    sources = ["computed" * bool(entry.figures), (entry.citation or "").rpartition("/")[2]]
    source = "; ".join(filter(None, sources))
    if not criterion.fails(entry.option):
        return Cell(text, _TONES[entry.meets], source)
    first, *rest = bold_parts(text)
    return Cell(text if "✗" in text else WithBold([f"✗ {first}", *rest]), "bad", source)
