"""Records that a serving machine wrote. Its workers and its grants are not the user's, and are never used here."""

from dataclasses import replace

from accord.domain.base import Json
from accord.domain.events import Event
from accord.record.ledger import Ledger
from accord.record.records import Record

SERVED = "served"


def mark_served(ledger: Ledger, run_id: str) -> None:
    ledger.side.put(run_id, SERVED, True)


def is_served(ledger: Ledger, run_id: str) -> bool:
    return bool(ledger.side.get(run_id, SERVED))


def to_go_on_from(ledger: Ledger, run: str) -> Record:
    """The record, for reading its request. Of a served one, a copy that names no worker and grants nothing."""
    record = ledger.record(run)
    if not is_served(ledger, record.run_id):
        return record
    return Record([_without_powers(event) for event in record.events], record.seal)


def _without_powers(event: Event) -> Event:
    if event.type not in ("started", "resumed"):
        return event
    data: Json = event.data | {"workers": [], "grants": {}}
    if request := data.get("request"):
        check = request.get("check") and request["check"] | {"setup_online": False}
        data["request"] = request | {"grants": {}, "check": check}
    return replace(event, data=data)
