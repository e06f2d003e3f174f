"""Reading a run's result back from its record, whichever release wrote it."""

from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from accord import __version__
from accord.domain.base import Json
from accord.domain.results import Result
from accord.domain.signoff import SIGNOFF, Signoff
from accord.engine.protocols import PROTOCOLS, RESULTS, module_of
from accord.record.accounts import settle
from accord.record.ledger import Ledger
from accord.record.records import Record
from accord.record.rulings import rulings_on
from accord.reports.stored import StoredResult, stored_result

if TYPE_CHECKING:
    from accord.engine.kinds import Kind


def show(run: str = "last") -> Result:
    """A run's result, with any person's ruling on it among the notes.

    Args:
        run: An id, a prefix of one, or `last`.
    """
    with Ledger() as ledger:
        record = ledger.record(run)
        result = result_of(record, running=ledger.entry(record.run_id).status == "running")
        rulings = rulings_on(ledger, record.run_id)
    result.needs_restart = result.resumable and not current_kind(record)
    if rulings and hasattr(result, "signoff"):
        result.signoff = rulings[-1]
    result.notes[:0] = [f"{ruling.reason} (record {ruling.run_id})" for ruling in rulings]
    return result


def kind_named(name: str) -> "Kind[Any, Any]":
    kind: Kind[Any, Any] = module_of(name, "start").KIND
    return kind


def current_kind(record: Record) -> "Kind[Any, Any] | None":
    """The record's protocol, if this release has the very rules that judged it."""
    kind = kind_named(record.kind) if record.kind in PROTOCOLS else None
    return kind if kind and kind.rules == record.start["rules"] else None


def result_of(record: Record, *, running: bool = False) -> Result:
    """The stored result or, for a run that has none yet, its costs so far.

    It has today's type where that holds all of it, and is otherwise a `StoredResult`.
    """
    if record.kind == SIGNOFF:
        return Signoff.model_validate(record.result)
    if record.result is None:
        return _unfinished(record, running)
    return _typed(record, record.result) or stored_result(record)


def _typed(record: Record, stored: Json) -> Result | None:
    # What this very release wrote was judged by its rules, so the protocol need not be loaded to ask.
    if record.kind not in RESULTS or not (record.start["accord"] == __version__ or current_kind(record)):
        return None
    try:
        result: Result = getattr(module_of(record.kind, "results"), RESULTS[record.kind]).model_validate(
            stored
        )
    except ValidationError:
        return None
    return result if _holds(result.to_json(), stored) else None


def _holds(whole: Any, part: Any) -> bool:
    if isinstance(part, dict) and isinstance(whole, dict):
        return all(key in whole and _holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list) and isinstance(whole, list):
        return len(part) == len(whole) and all(map(_holds, whole, part))
    return bool(whole == part)


def _unfinished(record: Record, running: bool) -> Result:
    known = record.kind in PROTOCOLS
    result: Result = kind_named(record.kind).blank() if known else StoredResult(kind=record.kind)
    result.end("needs_human", "Still running." if running else "Interrupted: its process has ended.")
    result.run_id, result.parent, result.resumable = record.run_id, record.parent, not running
    settle(result, record.events)
    return result
