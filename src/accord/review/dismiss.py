"""A person's ruling on a finding."""

from accord.domain.errors import Refused
from accord.domain.signoff import Signoff
from accord.engine.intake import check_text
from accord.process.environment import refuse_if_nested
from accord.record.ledger import Ledger
from accord.record.rulings import rule_on, user_name
from accord.review.history import memory_in
from accord.screening.screen import require_clean


def dismiss(run: str, finding: str, *, note: str, by: str | None = None) -> Signoff:
    """Rule that a review's finding shall not stand, until the code that it is about changes.

    The run's own verdict stays as it was sealed. The next review heeds the ruling, and an unchanged one costs no call.

    Args:
        run: An id, a prefix of one, or `last` for this project's last review.
        finding: The finding's id, such as `F1`.
        note: The reason.
        by: Who rules. By default, your login name.
    """
    refuse_if_nested()
    by, finding = by or user_name(), finding.strip().upper()
    if not note.strip():
        raise Refused("A ruling needs a --note that gives its reason.")
    check_text("note", note + by)
    require_clean({"note": note, "name": by})
    with Ledger() as ledger:
        record = ledger.record(ledger.find(run, kind="review"))
        memory = memory_in(ledger, record.run_id) if record.kind == "review" else None
    if record.kind != "review":
        raise Refused(f"Run {record.run_id} is a {record.kind}, so it has no findings to dismiss.")
    if not memory:
        raise Refused(
            f"Run {record.run_id} is unfinished, or from another release or key. Review the change again."
        )
    if finding not in (ids := [each.id for each in memory.findings]):
        raise Refused(f"Run {record.run_id} has no finding {finding}. It has: {', '.join(ids) or 'none'}.")
    return rule_on(record, approve=True, note=note.strip(), by=by, finding=finding)
