"""What marks a run as one that a host started. The tools reach no other run."""

from accord.domain.base import Model
from accord.domain.errors import Refused
from accord.record.ledger import Ledger


class Ticket(Model):
    workspace: str
    check: str
    pid: int = 0  # the last process that the server started for it, and so the only one that it may stop
    fault: str = ""  # why that process ended without a result
    cancelled: bool = False


def find(ledger: Ledger, run: str) -> tuple[str, Ticket]:
    run_id = ledger.find(run, everywhere=True)  # the server's own folder says nothing of the workspace
    if not (stored := ledger.side.get(run_id, "ticket")):
        raise Refused(
            f"Run {run_id} was not started through these tools. The user can read it with `accord show`."
        )
    return run_id, Ticket.model_validate(stored)


def keep(ledger: Ledger, run_id: str, ticket: Ticket, **changes: object) -> None:
    ledger.side.put(run_id, "ticket", ticket.to_json() | changes)
