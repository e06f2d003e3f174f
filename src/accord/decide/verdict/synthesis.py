"""From the last seat's draft to the memo's words and its table, with each cell traced to its source."""

from collections.abc import Iterator, Sequence

from accord.decide.replies import NONE, CellReply, Draft
from accord.decide.results import Cell, Criterion, Decision, Figure, Reason, Scenarios, Summary
from accord.decide.verdict.arithmetic import prose, unchecked_numbers
from accord.decide.verdict.cases import unique
from accord.decide.verdict.evidence import Material
from accord.decide.verdict.figures import known_values, stated_in
from accord.decide.verdict.formulas import key
from accord.decide.verdict.numbers import values_in
from accord.domain.blocking import names_something


def summary(draft: Draft, figures: Sequence[Figure]) -> Summary | None:
    if not names_something(draft.recommendation):
        return None
    headings = draft.headings or {}
    return Summary(
        recommendation=draft.recommendation,
        what_changed=draft.what_changed,
        reasons=[Reason(point=each.point, detail=each.detail) for each in draft.reasons],
        option_titles=draft.option_titles if _all_differ(draft.option_titles) else {},
        scenarios=_scenarios(draft),
        would_change_if=unique(draft.would_change),
        assumptions=unique(draft.assumptions),
        dissent=draft.dissent or "",
        next_step=draft.next_step or "",
        deciding_figure=_deciding(draft.deciding_figure, figures),
        headings=headings if _all_differ(headings) else {},
    )


def comparison(draft: Draft, material: Material, figures: Sequence[Figure]) -> list[Criterion]:
    return [
        Criterion(
            name=row.criterion,
            mandatory=row.mandatory,
            cells=[
                _cell(cell, material, figures) for cell in {each.option: each for each in row.cells}.values()
            ],
        )
        for row in draft.comparison
    ]


def untraced(decision: Decision, material: Material, texts: Sequence[str], earlier: str = "") -> list[str]:
    """The numbers in `texts` that have no source. A threshold that a condition proposes needs none."""
    proposed = [value for text in (*decision.conditions, earlier) for value in values_in(text)]
    return unchecked_numbers(texts, material, [*known_values(decision.figures), *proposed])


def page_texts(decision: Decision) -> list[str]:
    """What the memo's writer states as fact."""
    words = decision.summary.model_dump(exclude={"next_step", "headings"}) if decision.summary else {}
    cells = (text for row in decision.comparison for text in (row.name, *(cell.text for cell in row.cells)))
    standing = (each for each in decision.objections if each.ruling in ("accepted", "upheld"))
    return [*prose(words), *cells, *(each.restated or "" for each in standing)]


def false_quotations(draft: Draft, material: Material) -> Iterator[str]:
    quotes = (cell.quote for row in draft.comparison for cell in row.cells)
    return (quote for quote in quotes if quote and names_something(quote) and not material.cite(quote))


def _cell(given: CellReply, material: Material, figures: Sequence[Figure]) -> Cell:
    quoted = set(values_in(given.quote or ""))
    return Cell(
        option=given.option,
        text=given.text,
        meets=given.meets,
        citation=material.cite(given.quote, given.document or "") if given.quote else None,
        figures=[each.name for each in stated_in(given.text, figures) if each.value not in quoted],
    )


def _scenarios(draft: Draft) -> Scenarios | None:
    if not ((table := draft.scenarios) and table.header and table.rows):
        return None
    width = max(map(len, (table.header, *table.rows)))
    header, *rows = ([*row, *[""] * (width - len(row))] for row in (table.header, *table.rows))
    return Scenarios(title=table.title, header=header, rows=rows)


def _deciding(named: str | None, figures: Sequence[Figure]) -> str | None:
    if named == NONE:
        return None
    names = [each.name for each in figures if each.break_evens]
    return key(named) if named and key(named) in names else next(iter(names), None)


def _all_differ(words: dict[str, str]) -> bool:
    """Labels that are blank, or mostly the same, would tell the reader nothing."""
    return all(map(str.strip, words.values())) and 2 * len(set(words.values())) > len(words)
