"""A space on a station: as a member, who signs each request, or as an onlooker, who has only a token."""

import json
import time

from accord.spacebase.errors import NoReply, NotMember, SpaceFull, StationError
from accord.spacebase.frames import Frame, FrameError, parse_frame
from accord.spacebase.keys import StationKey
from accord.spacebase.messages import Act, Page, read_page
from accord.spacebase.results import Address
from accord.spacebase.sessions import Session, renew, stored_session
from accord.spacebase.wire import Reply, Wire, back_off, persist

# Another machine with the same key cancels each token that this one gets, so one renewal may not be enough.
RENEWALS = 10


class Member:
    def __init__(self, wire: Wire, address: Address, key: StationKey, session: Session) -> None:
        self.address = address
        self._wire, self._key, self._session = wire, key, session

    def principal(self) -> str:
        return self._session.principal_id

    async def scan(self, parent: str, since: int = 0) -> Page:
        async def attempt() -> Page:
            frame = await self._exchange("scan", Frame("SCAN", {"space": parent, "since": str(since)}))
            return read_page(frame.body, frame.headers.get("latest-seq", ""))

        return await persist(attempt)

    async def post(self, act: Act) -> int:
        headers = {
            "sender": self.principal(),
            "parent": act.parent,
            "intent": act.intent,
            "promise": act.promise,
        }
        headers |= {"timestamp": str(int(time.time() * 1000)), "payload-hint": "application/json"}
        body = json.dumps(act.payload, ensure_ascii=False, separators=(",", ":")).encode()
        echo = await self._exchange("itp", Frame(act.type, {k: v for k, v in headers.items() if v}, body))
        if not echo.headers.get("seq", "").isdecimal():
            raise NoReply("The station's reply has no sequence number.")
        return int(echo.headers["seq"])

    async def fence(self) -> None:
        """Renew the token, so that the station rejects any post that is still on its way."""
        self._session = await persist(lambda: self._renew(stored_session(self.address)))

    async def _renew(self, stale: Session | None) -> Session:
        return await renew(self._wire, self._key, self.address, stale)

    async def _exchange(self, endpoint: str, frame: Frame) -> Frame:
        reply = await self._authorised(f"/spaces/{self.address.space_id}/{endpoint}", frame.encode())
        if reply.status == 413 or (reply.status == 400 and "too big" in reply.complaint):
            raise SpaceFull(f"The space {self.address.space_id} is full.")
        try:
            return parse_frame(reply.accepted())
        except FrameError as error:
            raise NoReply(f"The station's reply is not an ITP frame: {error}.") from error

    async def _authorised(self, path: str, body: bytes) -> Reply:
        """A 401 means that nothing was stored, so even a post can be sent again with a new token."""
        for number in range(RENEWALS):
            session = self._session
            headers = {
                "Authorization": f"DPoP {session.station_token}",
                "DPoP": self._key.proof("POST", self._wire.origin + path, session.station_token),
                "Content-Type": "application/itp",
            }
            reply = await self._wire.request("POST", path, headers=headers, content=body)
            if reply.status != 401 or "station token" not in reply.complaint.lower():
                break
            if number:
                await back_off(number - 1)
            self._session = await self._renew(session)
        return reply


class Onlooker:
    """Reads through /observe, the one endpoint that needs no proof."""

    def __init__(self, wire: Wire, address: Address, token: str, missing: NotMember) -> None:
        self.address = address
        self._wire, self._token, self._missing = wire, token, missing

    def principal(self) -> str:
        raise self._missing

    async def scan(self, parent: str, since: int = 0) -> Page:
        path, query = f"/spaces/{self.address.space_id}/observe", {"space": parent, "since": since}
        reply = await persist(lambda: self._wire.request("GET", path, params=query | {"token": self._token}))
        if reply.status == 401:
            raise StationError(
                f"The station refused SPACEBASE_STATION_TOKEN: {reply.complaint}. A token reads one space "
                "for 12 hours, and only the private key that enrolled can renew it."
            )
        return read_page(reply.accepted())

    async def post(self, act: Act) -> int:
        raise self._missing

    async def fence(self) -> None:
        raise self._missing
