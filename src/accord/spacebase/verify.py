"""Checking a room, as read back from its space, against its seal."""

from collections.abc import Collection

from accord.domain.verification import Verification
from accord.record.chain import Broken
from accord.record.ledger import Ledger
from accord.record.records import Record
from accord.reports.text import count
from accord.spacebase.acts import root_id
from accord.spacebase.attestation import Attestation
from accord.spacebase.audit import check_room, outcome_in
from accord.spacebase.errors import NoSuchIntent
from accord.spacebase.live import destination_of
from accord.spacebase.results import Address
from accord.spacebase.rooms import find_intent, from_steward, without_repeats
from accord.spacebase.spaces import open_space


async def examine_room_of(record: Record, trusted: Collection[str | None], found: Verification) -> None:
    """Check that the room which a record names carries that record's seal."""
    with Ledger() as ledger:
        room = destination_of(record, ledger.side)
    try:
        claim = await examine_room(room, root_id(record.run_id, room), trusted, found, record.run_id)
    except NoSuchIntent:
        advice = f"If its posts are held or stalled, `accord publish {record.run_id}` goes on with them"
        raise Broken(f"its intent is not in {room.space_id}. {advice}") from None
    if claim.seal != record.seal:
        raise Broken("it carries another seal than the record's")


async def examine_room(
    address: Address,
    intent_id: str,
    trusted: Collection[str | None],
    found: Verification,
    run_id: str | None = None,
) -> Attestation:
    async with open_space(address) as space:
        root = await find_intent(space, intent_id)
        interior = without_repeats((await space.scan(root.intent)).messages)
    claim = outcome_in(interior, trusted, run_id)
    check_room(root, interior, claim)
    if others := [act for act in interior if act.sender != claim.sender and not from_steward(act)]:
        found.notes.append(f"Ignored {count(len(others), 'message')} that other members posted in the room.")
    found.run_id, found.signer, found.room = claim.seal.run_id, claim.key, root.intent
    found.reason = (
        f"The room {root.intent} verifies: its question, its {count(len(claim.posts), 'post')} and its outcome "
        f"are as a trusted key signed them. The outcome: {claim.summary}. {found.reason}"
    ).strip()
    return claim
