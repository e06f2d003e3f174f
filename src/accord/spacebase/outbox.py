"""Posting each act exactly once, to a station that stores whatever it is sent again."""

import hashlib
from collections.abc import Sequence

from accord.record.side import Side
from accord.spacebase.addresses import file_of
from accord.spacebase.errors import NoReply
from accord.spacebase.locks import held
from accord.spacebase.messages import Act, Space
from accord.spacebase.wire import ATTEMPTS, back_off

IN_DOUBT = 0  # the receipt of an act that may or may not have arrived; sequence numbers start at 1


class Outbox:
    """Posts each act once. It stores a receipt before sending, and completes the receipt afterwards."""

    def __init__(self, space: Space, side: Side, owner: str) -> None:
        self._space, self._side = space, side
        self._scope = f"{owner}/receipts/{space.address.space_id}"
        # Owners share a few lock files, so that runs leave none behind.
        self._lock = file_of(space.address, f"{hashlib.sha256(owner.encode()).hexdigest()[0]}.lock")

    def unposted(self, acts: Sequence[Act]) -> list[Act]:
        return [act for act in acts if not self._side.get(self._scope, _name(act))]

    async def deliver(self, acts: Sequence[Act]) -> None:
        """Post the acts in order, stopping at the first that cannot be posted."""
        async with held(self._lock):
            for act in self.unposted(acts):
                in_doubt = not self._side.add(self._scope, _name(act), IN_DOUBT)
                self._side.put(self._scope, _name(act), await post_once(self._space, act, in_doubt=in_doubt))


async def post_once(space: Space, act: Act, *, in_doubt: bool = False) -> int:
    attempt = 0
    while True:
        if in_doubt and (seq := await _arrived(space, act)):
            return seq
        try:
            return await space.post(act)
        except NoReply:
            if attempt == ATTEMPTS - 1:
                raise
        await back_off(attempt)
        attempt, in_doubt = attempt + 1, True


async def _arrived(space: Space, act: Act) -> int | None:
    """Look in the space for our own copy of an act whose fate is unknown."""
    await space.fence()
    page, wanted = await space.scan(act.parent), (space.principal(), act.identity)
    return next((found.seq for found in page.messages if (found.sender, found.identity) == wanted), None)


def _name(act: Act) -> str:
    return f"{act.type} {act.promise or act.intent}"
