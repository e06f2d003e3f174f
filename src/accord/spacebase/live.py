"""A decision that is posted in a space as it proceeds, and finishing that after any failure."""

from collections.abc import Sequence
from dataclasses import replace

from accord.decide.options import DecideOptions
from accord.decide.results import DecideRequest, Decision
from accord.decide.start import KIND, prepare
from accord.domain.errors import Refused
from accord.domain.events import Listener
from accord.domain.options import RunOptions, listed
from accord.engine.session import Session
from accord.engine.stored import result_of
from accord.engine.verbs import blocking
from accord.record.records import Record
from accord.record.side import Side
from accord.spacebase.addresses import current_address, named_space
from accord.spacebase.messages import Space
from accord.spacebase.publisher import Publisher
from accord.spacebase.questions import options_of, why_unfit
from accord.spacebase.report import publication_line
from accord.spacebase.results import Destination, LiveDecision, LiveRequest, Publication
from accord.spacebase.rooms import find_intent
from accord.spacebase.spaces import open_space

NO_OVERRIDE = "A space is public and permanent, so screening has no override there."


async def decide_live(session: Session, given: DecideOptions) -> Decision:
    question, options, root_intent = given.question, listed(given.options), given.root_intent
    if session.options.allow:
        raise Refused(f"--allow cannot be combined with --live or --root-intent. {NO_OVERRIDE}")
    if question and root_intent is not None:
        raise Refused("--root-intent takes its question from the space, so give no other.")
    address = current_address(mock=bool(session.options.mock))
    if root_intent is None:
        request = await _prepared(session, given)
    else:
        await require_toolless(session)
    async with open_space(address) as space:
        space.principal()  # someone who can only read is told so before any model is paid
        if root_intent is not None:
            intent = await find_intent(space, root_intent.strip())
            asked = replace(given, question=intent.text, options=options or options_of(intent))
            request = await _prepared(session, asked)
            root_intent = intent.intent
        return await run_live(session, space, request, root_intent)


async def run_live(
    session: Session,
    space: Space,
    request: DecideRequest,
    root: str | None,
    listeners: Sequence[Listener] = (),
) -> Decision:
    room = Destination(station=space.address.station, space_id=space.address.space_id, root_intent=root)
    if session.options.dry_run:
        plan = await session.run(KIND, request)
        plan.notes.append(f"The deliberation would be posted for good in {room.space_id} at {room.station}.")
        return plan
    publisher = Publisher(space, session.ledger.side, room)
    async with publisher.following() as listener:
        decision = await session.run(KIND, LiveRequest(**dict(request), room=room), [*listeners, listener])
    record = session.ledger.record(decision.run_id or "")
    return _reported(record, await publisher.finish(record))


async def resume_live(session: Session, record: Record) -> LiveDecision:
    """Go on with the run if it had stopped, and with its publishing in any case."""
    side = session.ledger.side
    room = destination_of(record, side)
    if not record.final:
        if room.root_intent:
            await require_toolless(session)
        async with (
            open_space(room) as space,
            Publisher(space, side, room).following(record.events) as listener,
        ):
            await session.resume(KIND, record.run_id, [listener])
        record = session.ledger.record(record.run_id)
    return await _published(record, side)


async def publish_async(run: str = "last", *, confirm: str | None = None) -> LiveDecision:
    """Post what a live run has yet to post, and call no model.

    Args:
        run: An id, a prefix of one, or `last`.
        confirm: The posts of a run that read files are held. Read `room.preview`, then pass `room.code` here.
    """
    async with Session(RunOptions()) as session:
        decision = await _published(session.ledger.record(run), session.ledger.side, confirm)
    if confirm is not None and decision.room.state == "held":
        raise Refused(f"That is not the code of these posts. `accord publish {decision.run_id}` shows both.")
    return decision


publish = blocking(publish_async)


def destination_of(record: Record, side: Side | None) -> Destination:
    if not (room := record.start.get("request", {}).get("room")):
        raise Refused(f"Run {record.run_id} was not a --live decision, so it has no room in a space.")
    return Destination.model_validate((side and side.get(f"{record.run_id}/space", "moved")) or room)


async def require_toolless(session: Session) -> None:
    if armed := [worker.info.name for worker in await session.workers() if not worker.info.toolless]:
        raise Refused(
            f"The tools of {', '.join(armed)} cannot be switched off altogether. Strangers write these intents "
            "and the replies are public, so name a worker that has none, such as an API worker or claude."
        )


async def _prepared(session: Session, given: DecideOptions) -> DecideRequest:
    if reason := why_unfit(given.question, listed(given.options)):
        advice = f" {NO_OVERRIDE}" if reason.startswith("Screened") else ""
        raise Refused(f"{reason}{advice} Nothing was sent or posted.")
    try:
        return await prepare(session, given)
    except Refused as refusal:
        findings, _, advice = str(refusal).rpartition("\n")
        raise Refused(f"{findings}\n{NO_OVERRIDE}") if "--allow" in advice else refusal from None


async def _published(record: Record, side: Side, code: str | None = None) -> LiveDecision:
    room = destination_of(record, side)
    async with open_space(room) as space:
        report = await Publisher(space, side, room).finish(record, code)
    if report.state == "full" and (other := _other_space(room)):
        side.put(f"{record.run_id}/space", "moved", other.to_json())
        return await _published(record, side)
    return _reported(record, report)


def _other_space(room: Destination) -> Destination | None:
    """The space joined since this one filled up, if any. A room inside another member's intent cannot move."""
    address = None if room.root_intent else named_space(room.station)
    return Destination(**dict(address)) if address and address.space_id != room.space_id else None


def _reported(record: Record, report: Publication) -> LiveDecision:
    decision = LiveDecision.model_validate({**result_of(record).to_json(), "room": report})
    line = publication_line(report, record.run_id)
    if report.state in ("published", "open"):
        decision.notes.append(line)
    else:
        decision.end(
            "needs_human" if decision.status == "done" else decision.status, f"{line} {decision.reason}"
        )
    return decision
