"""A person's word on a run, sealed as a record that is linked to it."""

import getpass
from datetime import UTC, datetime

from accord.domain.errors import Refused
from accord.domain.signoff import SIGNOFF, Signoff
from accord.record.journal import Journal
from accord.record.ledger import Ledger
from accord.record.records import Record, require_sealed
from accord.record.seal import signing_key


def rule_on(
    record: Record, *, approve: bool, note: str, by: str | None = None, finding: str | None = None
) -> Signoff:
    """Seal a person's word on a run, or on one finding of a review, as a record that is linked to it."""
    by, key, at = by or user_name(), signing_key(), datetime.now(UTC).isoformat(timespec="seconds")
    word = f"{finding} dismissed" if finding else "Approved" if approve else "Rejected"
    reason = f"{word} by {by} on {at[:10]}: {note}"
    link = {"about": record.run_id, "head": require_sealed(record).head}
    facts = {"approved": approve, "note": note, "by": by, "at": at, "reason": reason, "cost_usd": 0}
    with Ledger() as ledger:
        journal = Journal.begin(
            ledger, SIGNOFF, reason, link | {"rules": 1}, ledger.entry(record.run_id).project
        )
        ruling = Signoff.model_validate(
            {"kind": SIGNOFF, "run_id": journal.run_id, "finding": finding, **link, **facts}
        )
        journal.finish(ruling, key)
    return ruling


def rulings_on(ledger: Ledger, run_id: str) -> list[Signoff]:
    return [Signoff.model_validate(ledger.record(each).result) for each in ledger.linked(run_id)]


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise Refused("This account has no name. Say who rules with --by NAME.") from None
