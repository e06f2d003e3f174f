"""Listing stored runs."""

from datetime import UTC, datetime, timedelta
from typing import get_args

from accord.config.project import current_project
from accord.domain.errors import Refused, Status
from accord.domain.signoff import SIGNOFF
from accord.engine.protocols import PROTOCOLS
from accord.record.ledger import Entry, Ledger

_UNITS = {"h": "hours", "d": "days", "w": "weeks"}


def log(
    limit: int = 20,
    *,
    everywhere: bool = False,
    kind: str | None = None,
    status: str | None = None,
    since: str | None = None,
    search: str | None = None,
    parent: str | None = None,
) -> list[Entry]:
    """The latest runs, newest first. Inside a repository, only that project's.

    Args:
        limit: How many runs at most.
        everywhere: List the runs of every project.
        kind: Only runs of this protocol.
        status: Only runs with this status. It may also be `running` or `interrupted`.
        since: Only runs begun since an ISO date or time, or since `12h`, `7d` or `2w` ago.
        search: Only runs whose title holds this text, in any case.
        parent: Only the replies to the run with this id.
    """
    with Ledger() as ledger:
        return ledger.entries(
            limit,
            "" if everywhere else current_project(),
            kind=_one_of("--kind", kind, (*PROTOCOLS, SIGNOFF)),
            status=_one_of("--status", status, (*get_args(Status), "running", "interrupted")),
            since=None if since is None else _moment(since.strip()),
            search=None if search is None else search.encode(errors="replace").decode().casefold(),
            parent=parent,
        )


def _one_of(flag: str, given: str | None, known: tuple[str, ...]) -> str | None:
    word = given and given.strip().lower().replace("-", "_").replace(" ", "_")
    if word is not None and word not in known:
        raise Refused(f"{flag} takes one of: {', '.join(known)}.")
    return word


def _moment(when: str) -> str:
    """In UTC, as the ledger writes it. A date or time without a zone is local."""
    try:
        if when[-1:] in _UNITS:
            moment = datetime.now(UTC) - timedelta(**{_UNITS[when[-1]]: float(when[:-1])})
        else:
            moment = datetime.fromisoformat(when)
        return moment.astimezone(UTC).isoformat(timespec="milliseconds")
    except (ValueError, OverflowError):
        raise Refused("--since takes a date such as 2027-01-31, or an age such as 12h, 7d or 2w.") from None
