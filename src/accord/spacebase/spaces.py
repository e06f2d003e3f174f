"""Opening a space with the best credentials at hand."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from accord.spacebase.addresses import LOCAL, named_station, variable
from accord.spacebase.client import Member, Onlooker
from accord.spacebase.errors import NotMember
from accord.spacebase.keys import key_file, load_key
from accord.spacebase.local import LocalSpace
from accord.spacebase.messages import Space
from accord.spacebase.results import Address
from accord.spacebase.sessions import renew, stored_session
from accord.spacebase.wire import Wire, persist


@asynccontextmanager
async def open_space(address: Address) -> AsyncIterator[Space]:
    """Open a space. With a stored token nothing is sent yet, so a run can start while its station is down."""
    if address.station == LOCAL.station:
        yield LocalSpace(address)
        return
    async with Wire(address.station) as wire:
        yield await _admitted(wire, address)


async def _admitted(wire: Wire, address: Address) -> Space:
    # A record may name another station than the one that the token is for.
    token = variable("SPACEBASE_STATION_TOKEN") if address.station == named_station() else ""
    try:
        return await _member(wire, address, token)
    except NotMember as missing:
        if not token:
            raise
        return Onlooker(wire, address, token, missing)


async def _member(wire: Wire, address: Address, token: str) -> Member:
    if not key_file().exists():
        lack = "SPACEBASE_STATION_TOKEN alone can only read: each post" if token else "Each request"
        raise NotMember(
            f"{lack} must be signed with the RSA private key that enrolled in {address.space_id}, "
            f"and there is none at {key_file()}. Put that key there, or run `accord join` for a key and "
            "a space of your own."
        )
    key = load_key()
    session = stored_session(address) or await persist(lambda: renew(wire, key, address, None))
    return Member(wire, address, key, session)
