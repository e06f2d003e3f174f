"""Telling the user what screening did to the input of a run that went on."""

from accord.domain.context import Context, Masked
from accord.domain.results import Result

MOST_NOTES = 10
PLACES_NAMED = 3


def report_screening(context: Context, result: Result) -> None:
    result.masked = context.all_masked()
    result.notes = list(dict.fromkeys([*result.notes, *screening_notes(context)]))


def screening_notes(context: Context) -> list[str]:
    masked = context.all_masked()
    notes = [_note(each) for each in masked[:MOST_NOTES]]
    if len(masked) > MOST_NOTES:
        notes.append(f"{len(masked) - MOST_NOTES:,} more things were masked. `--json` lists them all.")
    lifted: dict[str, list[str]] = {}
    for document in context.documents:
        for kind in document.allowed:
            lifted.setdefault(kind, []).append(document.name)
    notes += [f"Screening was overridden for {kind} in {_some(names)}." for kind, names in lifted.items()]
    return [*context.notes, *notes]


def _note(masked: Masked) -> str:
    return f"Screening masked {masked.what} ({masked.kind}) in {masked.name}: {_some(masked.places, masked.more)}."


def _some(names: list[str], more: int = 0) -> str:
    more += len(names[PLACES_NAMED:])
    return ", ".join(names[:PLACES_NAMED]) + (f" and {more:,} more" if more else "")
