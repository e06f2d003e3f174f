"""Taking a run from its stored request to its seal, live or as a replay."""

import asyncio

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from accord.domain.errors import AccordError, Paused, StorageError
from accord.domain.grants import Grants
from accord.engine.attempt import RunContext
from accord.engine.flight import no_worker
from accord.engine.kinds import Kind, Q, S
from accord.engine.memos import own_memo
from accord.engine.run import Run
from accord.record.accounts import calls_in, settle
from accord.record.chain import Broken
from accord.record.journal import Journal
from accord.record.records import Record
from accord.reports.stored import report_json
from accord.screening.notes import report_screening
from accord.workers.masking import without_keys


async def run_and_seal(kind: Kind[Q, S], context: RunContext, key: Ed25519PrivateKey) -> S:
    """Run the protocol, and seal whatever comes of it. A run that stopped early can be resumed."""
    try:
        return await _run_and_seal(kind, context, key)
    except StorageError as error:
        error.run_id, error.calls = context.journal.run_id, calls_in(context.journal.events)
        raise


async def _run_and_seal(kind: Kind[Q, S], context: RunContext, key: Ed25519PrivateKey) -> S:
    journal, pool = context.journal, context.pool
    result = kind.blank(journal.run_id)
    try:
        if len(journal.events) == 1 and len(pool.out) == len(pool.workers):
            raise no_worker("any seat", pool.out)
        await _play(kind, Run(journal, context), journal, result)
    except StorageError:
        raise
    except Broken as error:
        raise StorageError(f"Run {journal.run_id} cannot be resumed: {error}.") from error
    except AccordError as stop:
        _stop(result, stop)
    except asyncio.CancelledError:
        _stop(result, Paused("Interrupted."))
        _seal(result, journal, key)
        raise
    _seal(result, journal, key)
    return result


async def replay(kind: Kind[Q, S], record: Record) -> S:
    """Recompute a result from the stored replies and steps alone. Raises `Broken` if they do not suffice."""
    journal = Journal(record.events)
    result = kind.blank(record.run_id)
    await _play(kind, Run(journal), journal, result)
    settle(result, record.events)
    return result


async def _play(kind: Kind[Q, S], run: Run, journal: Journal, result: S) -> None:
    request = kind.request.model_validate(journal.events[0].data["request"])
    for resumed in (event for event in journal.events if event.type == "resumed"):
        request.grants = request.grants.plus(Grants.model_validate(resumed.data.get("grants", {})))
    result.parent = request.parent
    try:
        await kind.protocol(run, request, result)
    finally:
        report_screening(request.context, result)


def _stop(result: S, stop: AccordError) -> None:
    result.end(stop.status, without_keys(str(stop)))
    result.resumable, result.resume_with = True, stop.resume_with


def _seal(result: S, journal: Journal, key: Ed25519PrivateKey) -> None:
    settle(result, journal.events)
    journal.finish(result, key, report_json(own_memo(result)))
