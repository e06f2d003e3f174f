"""The verbs on stored records. RUN is an id, a prefix of one, or `last`."""

from accord.api.pages import erase_pages
from accord.domain.errors import Refused, StorageError
from accord.domain.signoff import Signoff
from accord.engine.intake import check_text
from accord.process.scratch import reap_orphans
from accord.record.ledger import Ledger, record_of
from accord.record.records import require_sealed
from accord.record.rulings import rule_on, user_name
from accord.record.served import is_served
from accord.screening.screen import require_clean


def export(run: str = "last") -> str:
    """The sealed record as JSON, which `verify` checks offline.

    Args:
        run: An id, a prefix of one, or `last`.
    """
    record = record_of(run)
    require_sealed(record)
    return record.export()


def delete(run: str) -> str:
    """Erase a run, its rulings, its snapshot and patches, and all cached pages and baselines. Returns its id.

    Args:
        run: An id, a prefix of one, or `last`.
    """
    from accord.checks.baselines import forget_baselines
    from accord.solve.snapshots import forget_snapshot

    with Ledger() as ledger:
        run_id = ledger.find(run)
        shared = _shared_snapshot(ledger, run_id)
        ledger.delete(run_id)
        if shared and not ledger.any_began_with(shared):
            forget_snapshot(shared)
    erase_pages()
    forget_baselines()
    reap_orphans()  # the copies that a killed run left
    forget_snapshot(run_id)
    return run_id


def _shared_snapshot(ledger: Ledger, run_id: str) -> str:
    """That of the run's batch. Not of a served run, whose batch may have tasks in the queue and not in the ledger."""
    if is_served(ledger, run_id):
        return ""
    try:
        return str(ledger.record(run_id).start.get("request", {}).get("snapshot", ""))
    except StorageError:  # a damaged record can still be deleted
        return ""


def sign(run: str, *, approve: bool, note: str, by: str | None = None) -> Signoff:
    """Append a person's ruling on a decision.

    Args:
        run: An id, a prefix of one, or `last`.
        approve: True to accept the decision, False to turn it down.
        note: The reason for the ruling.
        by: Who rules. By default, your login name.
    """
    by = by or user_name()
    if not note.strip():
        raise Refused("A ruling needs a --note that gives its reason.")
    check_text("note", note + by)
    require_clean({"note": note, "name": by})
    record = record_of(run)
    if record.kind != "decide" or not record.final:
        raise Refused(f"Run {record.run_id} is not a finished decision, so it takes no ruling.")
    return rule_on(record, approve=approve, note=note.strip(), by=by)
