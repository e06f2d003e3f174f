"""A workbook as a seat gets it: each sheet row by row, cited by cell."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from accord.domain.context import Passage
from accord.inputs.readers.parts import Gap, Parts, row
from accord.inputs.readers.wording import first_places
from accord.inputs.readers.workbooks.model import Cell, Sheet


def workbook_parts(sheets: Iterable[Sheet]) -> Parts:
    gaps: list[Gap] = []
    for sheet in sheets:
        if sheet.hidden:
            gaps.append(Gap(f"the hidden sheet {sheet.name}"))
            continue
        title = [Passage(text=f"Sheet: {sheet.name}", place=f"{sheet.name}!name", joint="\n\n")]
        for passage in _passages(sheet):
            yield from title
            yield passage
            title = []
        if unsaved := [
            f"{sheet.name}!{cell.name}" for cell in sheet.cells if cell.unsaved and not cell.hidden
        ]:
            gaps.append(
                Gap(
                    f"the values of formulas that have none saved (open and save the file): {first_places(unsaved)}"
                )
            )
        if hidden := [f"{sheet.name}!{cell.name}" for cell in sheet.cells if cell.hidden]:
            gaps.append(Gap(f"hidden rows, columns or cells: {first_places(hidden)}"))
        gaps += sheet.gaps
    yield from dict.fromkeys(gaps)


def _passages(sheet: Sheet) -> Iterator[Passage]:
    for _, cells in groupby((cell for cell in sheet.cells if not cell.hidden), lambda cell: cell.row):
        yield from row(part for cell in cells for part in _cell(cell, sheet.name))
    unseen = {f"{cell.name} comment" for cell in sheet.cells if cell.hidden}
    for place, text in dict.fromkeys(sheet.asides):
        if text.strip() and place not in unseen:
            yield Passage(text=text.strip(), place=f"{sheet.name}!{place}")


def _cell(cell: Cell, sheet: str) -> Iterator[tuple[int, str, str]]:
    """The value is a passage apart from its note, so that it can be quoted as the sheet shows it."""
    name = cell.name
    yield cell.column, f"{sheet}!{name}", cell.shown
    if cell.exact or cell.formula or ((cell.merged_to or cell.white) and cell.shown):
        notes = (
            cell.unsaved and "no saved value",
            cell.white and "white text",
            cell.exact and f"exact {cell.exact}",
            cell.formula and f"{name}={cell.formula}",
            cell.merged_to and f"merged {name}:{cell.merged_to}",
        )
        yield cell.column, f"{sheet}!{name} note", f"[{'; '.join(note for note in notes if note)}]"
