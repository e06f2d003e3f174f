"""Going on with a run that was interrupted, paused or left without a worker."""

from dataclasses import replace
from typing import TypeVar

from accord.api.options import ResumeOptions
from accord.domain.errors import Refused
from accord.domain.options import RunOptions
from accord.domain.results import Result
from accord.engine.follow_up import read_as
from accord.engine.session import Session, last_terms
from accord.engine.stored import kind_named, result_of
from accord.engine.verbs import blocking, verb
from accord.process.scratch import reap_orphans
from accord.record.ledger import Ledger
from accord.record.records import Record
from accord.record.served import is_served

Options = TypeVar("Options", bound=RunOptions)


@verb(ResumeOptions)
async def resume_async(given: ResumeOptions) -> Result:
    """Go on with a run that stopped, paying for no stored reply again.

    `workers` replaces the run's own, and the caps may be raised. A live decision also posts what it has yet to post.
    """
    if given.dry_run:
        raise Refused("resume has no dry run. `accord show` tells how far a run has got.")
    with Ledger() as ledger:
        record = ledger.record(given.run)
        if is_served(ledger, record.run_id) and not record.final:
            raise Refused(
                f"Run {record.run_id} is a serving machine's. Its `solve --batch` command goes on with it."
            )
    live = "room" in record.start.get("request", {})
    if record.final and not live:
        reap_orphans()  # a kill just after the seal leaves its folders behind
        return result_of(record)
    async with Session(with_workers_of(record, given)) as session:
        if given.restart and not record.final:
            return await _restart(session, record)
        if live:
            from accord.spacebase.live import resume_live

            return await resume_live(session, record)
        result: Result = await session.resume(kind_named(record.kind), record.run_id)
        return result


resume = blocking(resume_async)


def with_workers_of(record: Record, options: Options) -> Options:
    """The same options, with the workers that the run last had unless the user named others."""
    if options.workers or options.mock:
        return options
    return replace(options, workers=[info["name"] for info in last_terms(record)["workers"]])


async def _restart(session: Session, record: Record) -> Result:
    kind = kind_named(record.kind)
    result: Result = await session.run(kind, read_as(kind.request, record.start["request"], record))
    if "room" in record.start["request"]:
        result.notes.append("The new run was not posted in the space.")
    return result
