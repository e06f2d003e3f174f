"""From the last seat's reply to the memo's words and its table, with each cell traced to its source."""

from collections.abc import Sequence

from accord.decide.replies import NONE, CellReply, MemoReply
from accord.decide.results import Cell, Criterion, Decision, Figure, Summary
from accord.decide.verdict.arithmetic import prose, unchecked_numbers
from accord.decide.verdict.cases import uncovered, unique, worded
from accord.decide.verdict.evidence import Material
from accord.decide.verdict.figures import known_values, stated_in
from accord.decide.verdict.formulas import key
from accord.decide.verdict.numbers import values_in
from accord.domain.blocking import names_something
from accord.reports.prose import without_emphasis

PAGE_CHARS = 4000  # what a printed sheet holds
TOO_LONG = 5500  # a smaller overrun is not worth a call


def summary(memo: MemoReply, decision: Decision) -> Summary | None:
    if not names_something(memo.page):
        return None
    headings, objections = memo.headings or {}, decision.objections
    return Summary(
        action=without_emphasis(memo.action).strip(),
        recommendation=without_emphasis(memo.recommendation),
        what_changed=without_emphasis(memo.what_changed),
        dissent=without_emphasis(memo.dissent or ""),
        page=memo.page,
        costs=unique([*worded(memo.costs), *uncovered(objections, "accepted", memo.costs)]),
        risks=uncovered(objections, "upheld", memo.costs),
        deciding_figure=_deciding(memo.deciding_figure, decision.figures),
        headings=headings if _all_differ(headings) else {},
    )


def comparison(memo: MemoReply, material: Material, figures: Sequence[Figure]) -> list[Criterion]:
    return [
        Criterion(
            name=without_emphasis(row.criterion),
            mandatory=row.mandatory,
            cells=[
                _cell(cell, material, figures) for cell in {each.option: each for each in row.cells}.values()
            ],
        )
        for row in memo.comparison
    ]


def untraced(
    decision: Decision, material: Material, texts: Sequence[str], sources: Sequence[str]
) -> list[str]:
    """The numbers in `texts` that are not in the material, the figures or these further `sources`."""
    stated = [value for text in sources for value in values_in(text)]
    return unchecked_numbers(texts, material, [*known_values(decision.figures), *stated])


def page_texts(decision: Decision) -> list[str]:
    """What the memo's writer states as fact."""
    words = decision.summary.model_dump(exclude={"headings", "recommendation"}) if decision.summary else {}
    cells = (text for row in decision.comparison for text in (row.name, *(cell.text for cell in row.cells)))
    return [*prose(words), *cells]


def lapses(memo: MemoReply, untraced_numbers: Sequence[str], material: Material) -> list[str]:
    """What the memo's writer is asked to mend: anything on the page without a source, and too long a page."""
    quotes = (cell.quote for row in memo.comparison for cell in row.cells)
    false = (quote for quote in quotes if quote and names_something(quote) and not material.cite(quote))
    unsourced = "is neither in the material nor a figure. Add its formula, or do without it."
    faults = [f"{each} {unsourced}" for each in untraced_numbers]
    faults += [f"“{each}” is not in the material. Copy it exactly, or give null." for each in false]
    if (length := len(memo.page)) > TOO_LONG:
        faults.append(f"The memo has {length:,} characters, and a page holds {PAGE_CHARS:,}. Shorten it.")
    return faults


def _cell(given: CellReply, material: Material, figures: Sequence[Figure]) -> Cell:
    quoted = set(values_in(given.quote or ""))
    return Cell(
        option=given.option,
        text=without_emphasis(given.text),
        meets=given.meets,
        citation=material.cite(given.quote, given.document or "") if given.quote else None,
        figures=[each.name for each in stated_in(given.text, figures) if each.value not in quoted],
    )


def _deciding(named: str | None, figures: Sequence[Figure]) -> str | None:
    if named == NONE:
        return None
    names = [each.name for each in figures if each.break_evens]
    return key(named) if named and key(named) in names else next(iter(names), None)


def _all_differ(words: dict[str, str]) -> bool:
    """Labels that are blank, or mostly the same, would tell the reader nothing."""
    return all(map(str.strip, words.values())) and 2 * len(set(words.values())) > len(words)
