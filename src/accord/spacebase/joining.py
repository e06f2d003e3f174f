"""Enrolling a key: reading the terms, making a space, and claiming it."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from accord.domain.errors import Refused
from accord.spacebase.addresses import COMMONS, file_of, url_origin
from accord.spacebase.errors import NotMember, StationError
from accord.spacebase.keys import StationKey
from accord.spacebase.locks import held
from accord.spacebase.results import Address
from accord.spacebase.sessions import Session, renew, store_session, stored_session
from accord.spacebase.wire import Wire, persist

HANDLE = "accord"
MAX_TERMS_BYTES = 100_000
# A claim URL with anything after it, or the page that a new space's creator is sent to.
CLAIM = re.compile(
    r"/(?:claim/(\w[\w.-]*)/|(?:spaces|api/bundle)/(\w[\w.-]*)\?token=)(\w+)(?:[/&?].*)?", re.ASCII
)


@dataclass(frozen=True)
class Door:
    """Where a space takes signups. A claim's path is a secret until it is used."""

    address: Address
    path: str


def commons_door(station: str) -> Door:
    return Door(Address(station=station, space_id=COMMONS), f"/{COMMONS}")


def claim_door(url: str) -> Door:
    station, parts = url_origin(url), urlsplit(url.strip())
    if parts.path.split("/")[1:2] == [COMMONS]:
        return commons_door(station)
    if not (found := CLAIM.fullmatch(f"{parts.path}?{parts.query}")):
        raise Refused("A claim URL looks like https://STATION/claim/SPACE/TOKEN.")
    space_id = found[1] or found[2]
    return Door(Address(station=station, space_id=space_id), f"/claim/{space_id}/{found[3]}")


async def read_terms(wire: Wire, door: Door) -> bytes:
    reply = await persist(lambda: wire.request("GET", f"{door.path}/tos"))
    if reply.status != 200 or len(reply.body) > MAX_TERMS_BYTES:
        moved = f" It redirects to {url_origin(reply.location)}." if reply.location.startswith("http") else ""
        raise StationError(
            f"{wire.origin} gave no terms ({reply.status}). Is it a Spacebase1 station?{moved}"
        )
    return reply.body


async def create_space(wire: Wire) -> Door:
    """Create a space by the station's API. A home space would need posts in commons."""
    reply = await persist(lambda: wire.request("POST", "/create-space", json={"intendedAgentLabel": HANDLE}))
    if reply.status != 303:
        raise StationError(f"The station made no space ({reply.status}): {reply.complaint}")
    moved = urlsplit(reply.location)
    return claim_door(f"{wire.origin}{moved.path}?{moved.query}")


async def enrol(wire: Wire, key: StationKey, door: Door, terms: bytes) -> Session:
    session = await persist(lambda: _sign_up(wire, key, door, terms))
    if session:
        return session
    try:
        # The space is claimed already: by this key, if an earlier reply was lost.
        return await persist(lambda: renew(wire, key, door.address, stored_session(door.address)))
    except NotMember:
        raise Refused(f"The space {door.address.space_id} has been claimed by another key.") from None


async def _sign_up(wire: Wire, key: StationKey, door: Door, terms: bytes) -> Session | None:
    path = f"{door.path}/signup"
    async with held(file_of(door.address, "lock")):
        proof = {"DPoP": key.proof("POST", wire.origin + path)}
        reply = await wire.request("POST", path, headers=proof, json=key.signup(HANDLE, wire.origin, terms))
        if reply.status in (403, 404):
            raise Refused(f"The station does not know this claim ({reply.complaint}). Check the URL.")
        return None if reply.status == 409 else store_session(door.address, reply)
