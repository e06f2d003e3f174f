"""join: get a key, accept a station's terms, and create or claim a space."""

from collections.abc import Callable

from accord.domain.errors import Refused
from accord.engine.verbs import blocking
from accord.spacebase.addresses import (
    COMMONS,
    LOCAL,
    named_space,
    named_station,
    remember,
    url_origin,
    variable,
)
from accord.spacebase.errors import NotMember
from accord.spacebase.joining import Door, claim_door, commons_door, create_space, enrol, read_terms
from accord.spacebase.keys import ensure_key, key_file, load_key
from accord.spacebase.local import PRINCIPAL
from accord.spacebase.results import Address, Joined
from accord.spacebase.sessions import Session, renew, stored_session
from accord.spacebase.wire import Wire, persist


async def join_async(
    *,
    accept: Callable[[str], bool],
    station: str | None = None,
    claim: str | None = None,
    commons: bool = False,
    new: bool = False,
    mock: bool = False,
) -> Joined:
    """Enrol with a Spacebase1 station, and get a space there.

    Args:
        accept: Is shown the station's terms before any key or space is made, and returns whether you accept them.
        station: Its URL. By default SPACEBASE_URL, else the station joined last, else the public one.
        claim: The URL of a space that was prepared for you.
        commons: Work in `commons`, and create no space.
        new: Create another space. Without it, joining again keeps the one that you have.
        mock: Use the offline space on this machine.
    """
    if sum([claim is not None, commons, new]) > 1:
        raise Refused("Give one of --claim, --commons and --new at most.")
    if mock:
        reason = f"The local space, {LOCAL.space_id}, needs no key. Give --mock to any command to use it."
        return Joined(kind="join", cost_usd=0, reason=reason, principal_id=PRINCIPAL, **dict(LOCAL))
    door = None if claim is None else claim_door(claim)
    origin = door.address.station if door else named_station(station)
    if station and url_origin(station) != origin:
        raise Refused(f"The claim is for {origin}, and --station names another.")
    if commons or (not (door or new) and variable("SPACEBASE_SPACE_ID") == COMMONS):
        door = commons_door(origin)
    async with Wire(origin) as wire:
        if not (door or new) and (known := named_space(origin)) and (session := await _rejoin(wire, known)):
            return _joined(known, session, "You are a member of")
        return await _enter(wire, door, accept)


join = blocking(join_async)


async def _rejoin(wire: Wire, address: Address) -> Session | None:
    if not key_file().exists():
        return None
    try:
        return await persist(lambda: renew(wire, load_key(), address, stored_session(address)))
    except NotMember:
        return None


async def _enter(wire: Wire, door: Door | None, accept: Callable[[str], bool]) -> Joined:
    """Enrol the key in a space, and in commons too, so that it can answer the intents there."""
    commons = commons_door(wire.origin)
    terms = _accepted(await read_terms(wire, commons), accept)
    key = ensure_key()
    session = await enrol(wire, key, commons, terms)
    door = door or await create_space(wire)
    if door != commons:
        own = await read_terms(wire, door)
        session = await enrol(wire, key, door, own if own == terms else _accepted(own, accept))
    return _joined(door.address, session, "Joined")


def _accepted(terms: bytes, accept: Callable[[str], bool]) -> bytes:
    if not accept(terms.decode(errors="replace")):
        raise Refused("The terms were not accepted, so no space was joined. --yes accepts them.")
    return terms


def _joined(address: Address, session: Session, words: str) -> Joined:
    remember(address)
    named = {"SPACEBASE_URL": address.station, "SPACEBASE_SPACE_ID": address.space_id}
    return Joined(
        kind="join",
        cost_usd=0,
        reason=f"{words} {address.space_id} at {address.station}. Keep {key_file()}: no other key can post as you.",
        notes=[
            f"{name} names another, and wins until it is unset."
            for name, value in named.items()
            if variable(name).rstrip("/") not in ("", value)
        ],
        principal_id=session.principal_id,
        key_file=str(key_file()),
        **dict(address),
    )
